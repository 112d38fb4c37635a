"""Clones of one repository meet, however each reaches it."""

import json

import pytest

from tests.compatibility.conftest import release  # noqa: F401
from tests.support.doctor import findings
from tests.support.hooks import HookedSession

NAME = "github.com/acme/shop"
SSH_CONFIG = """\
Host github-work github.com-work work.github.com
    HostName github.com
Host over-443
    HostName ssh.github.com
Host by-address
    HostName 192.0.2.1
"""
INSTEAD_OF = {
    "gh:": "git@github-work:",
    "https://github.com/": "git@github-work:",
    "git://github.com/": "https://mirror.example.com/github/",
}


@pytest.fixture(autouse=True)
def _settings(machine):
    (machine.home / ".ssh").mkdir()
    (machine.home / ".ssh/config").write_text(SSH_CONFIG)
    for written, fetched in INSTEAD_OF.items():
        machine.run("git", "config", "--global", "--add", f"url.{fetched}.insteadOf", written)


def named(machine, folder):
    """Its name, and doctor's doubt about that."""
    name, *notes = findings(machine, folder, "repository")
    return name["detail"], " ".join(f"{each['detail']} {each['fix']}" for each in notes)


@pytest.mark.parametrize(
    "remote",
    [
        "git@github-work:acme/shop.git",
        "github.com-work:acme/shop",
        "ssh://git@over-443:443/acme/shop",
        "gh:acme/shop",
        "https://github.com/acme/shop",
    ],
)
def test_an_alias_or_a_rewriting_is_seen_through(machine, remote):
    assert named(machine, machine.enabled_repository(remote=remote)) == (NAME, "")


@pytest.mark.parametrize("remote", ["git@192.0.2.1:acme/shop", "https://gitea/acme/shop", None])
def test_what_is_no_alias_raises_no_doubt(machine, remote):
    assert named(machine, machine.enabled_repository(remote=remote))[1] == ""


@pytest.mark.parametrize(
    ("remote", "name", "advised"),
    [
        ("git@unknown:acme/shop", "unknown/acme/shop", "NAME"),
        ("git@by-address:acme/shop", "by-address/acme/shop", "NAME"),
        ("git@work.github.com:acme/shop", "work.github.com/acme/shop", NAME),
        ("git://github.com/acme/shop", NAME, "mirror.example.com/github/acme/shop"),
    ],
)
def test_a_name_in_doubt_is_warned_of(machine, remote, name, advised):
    shop = machine.repository(remote=remote)
    said = machine.iacp("setup", "--yes", cwd=shop).stdout
    found, doubt = named(machine, shop)
    assert (found, f"`iacp setup --name {advised}`" in doubt, doubt in said) == (name, True, True)


def test_a_chosen_name_lasts_and_its_leases_meet_the_others(hub, machine):
    shop, other = machine.enabled_repository(), machine.enabled_repository("other", "git@unknown:acme/shop")
    machine.iacp("setup", "--name", "https://github.com/Acme/shop.git", cwd=other)
    machine.iacp("setup", cwd=other)
    assert named(machine, other) == (NAME, "")
    machine.iacp("lease", "acquire", "src/cart.py", cwd=shop)
    assert "is leased" in HookedSession(machine, other).edit("src/cart.py")


@pytest.mark.parametrize(
    ("name", "cause"), [("", "is named like"), ("//", "is named like"), pytest.param("x" * 5000, "bytes", id="long")]
)
def test_what_is_no_name_is_refused_before_anything_changes(machine, name, cause):
    done = machine.iacp("setup", "--name", name, cwd=machine.repository(), check=False)
    assert (done.returncode, cause in done.stderr, machine.data.exists()) == (2, True, False), done.stderr


def test_a_changed_remote_is_noticed_and_followed(machine):
    shop = machine.enabled_repository(remote="git@github.com:acme/old")
    machine.run("git", "remote", "set-url", "origin", "gh:acme/shop", cwd=shop)
    assert f"A new clone would be {NAME}." in named(machine, shop)[1]
    machine.iacp("setup", cwd=shop)
    assert named(machine, shop) == (NAME, "")


def test_a_clone_that_a_release_named_after_an_alias_keeps_that_name_and_is_told(machine, release):  # noqa: F811
    shop = machine.repository(remote="git@github-work:acme/shop")
    machine.run(release.iacp, "setup", "--yes", cwd=shop)
    assert f"`iacp setup --name {NAME}`" in machine.iacp("setup", cwd=shop).stdout
    assert named(machine, shop)[0] == "github-work/acme/shop"


def test_a_stored_name_and_wish_for_a_commit_check_still_open(machine):
    shop = machine.repository(remote="git@unknown:acme/shop")
    sample = {"name": NAME, "is_named": True, "checks_commits": True}
    machine.data.mkdir()
    (machine.data / "machine.json").write_text(json.dumps({"host": "mac", "repositories": {f"{shop}/.git": sample}}))
    machine.iacp("setup", "--yes", cwd=shop)
    assert named(machine, shop) == (NAME, "")
    assert [each["status"] for each in findings(machine, shop, "commits")] == ["fail"]

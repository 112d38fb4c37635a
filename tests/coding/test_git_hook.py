import os
import shutil
import sys

import pytest

from tests.support.doctor import findings
from tests.support.hooks import HookedSession


@pytest.fixture
def shop(machine):
    shop = machine.repository()
    machine.iacp("setup", "--yes", "--git", cwd=shop)
    return shop


def commit(machine, shop, env=None):
    (shop / "src/cart.py").write_text(os.urandom(4).hex())
    return machine.run("git", "commit", "-qam", "Change", cwd=shop, env=env, check=False)


def inside(session):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.id}


def test_a_commit_of_anothers_leased_file_is_refused_and_of_ones_own_is_not(hub, machine, shop):
    holder, other = HookedSession(machine, shop), HookedSession(machine, shop)
    holder.edit("src/cart.py")
    for env in (inside(other), None):
        refused = commit(machine, shop, env)
        assert (refused.returncode, holder.identity in refused.stderr) == (1, True)
    machine.iacp("lease", "acquire", "src", cwd=shop, env=inside(holder))
    assert commit(machine, shop, inside(holder)).returncode == 0
    machine.run("git", "mv", "src/cart.py", "moved.py", cwd=shop)
    assert machine.run("git", "commit", "-qm", "Move", cwd=shop, check=False).returncode == 1


def test_an_edit_in_another_worktree_stops_no_commit(hub, machine, shop):
    machine.run("git", "worktree", "add", "-q", "../tree", cwd=shop)
    HookedSession(machine, machine.root / "tree").edit("src/cart.py")
    assert commit(machine, shop).returncode == 0


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("trouble", ["hub down", "unknown agent"])
def test_when_it_cannot_check_it_warns_and_allows(hub, machine, shop, trouble):
    HookedSession(machine, shop).edit("src/cart.py")
    if trouble == "hub down":
        machine.iacp("stop")
    done = commit(machine, shop, {"CLAUDECODE": "1"} if trouble == "unknown agent" else None)
    assert (done.returncode, "not checked" in done.stderr) == (0, True)


@pytest.mark.parametrize(
    "theirs", ['#!/bin/sh\necho "ran $(basename "$0")" >&2\nexit 1\n', f"#!{sys.executable}\nexit('ran pre-commit')\n"]
)
def test_a_hook_that_was_there_still_runs_and_is_put_back(hub, machine, theirs):
    shop = machine.repository()
    hook = shop / ".git/hooks/pre-commit"
    hook.write_text(theirs)
    hook.chmod(0o755)
    for _ in range(2):
        machine.iacp("setup", "--yes", "--git", cwd=shop)
    assert hook.read_text().count("precommit") == 1
    done = commit(machine, shop)
    assert (done.returncode, done.stderr) == (1, "ran pre-commit\n")
    machine.iacp("setup", "--remove", cwd=shop)
    assert (hook.read_text(), list(hook.parent.glob("*iacp*"))) == (theirs, [])


@pytest.fixture
def global_hooks(machine):
    machine.run("git", "config", "--global", "core.hooksPath", "~/hooks")
    return machine.home / "hooks"


@pytest.mark.promise("harmless")
def test_a_hook_that_repositories_share_stays_until_the_last_of_them_leaves(hub, machine, global_hooks, shop):
    web, gone = (machine.repository(name, f"git@github.com:acme/{name}") for name in ("web", "gone"))
    for folder in (web, gone):
        machine.iacp("setup", "--git", cwd=folder)
    shutil.rmtree(gone)
    holder = HookedSession(machine, shop)
    holder.edit("src/cart.py")
    for folder in (web, machine.repository("never-enabled")):
        machine.iacp("setup", "--remove", cwd=folder)
        assert holder.identity in commit(machine, shop).stderr
    machine.iacp("setup", "--remove", cwd=shop)
    assert list(global_hooks.iterdir()) == []


@pytest.mark.promise("harmless")
def test_leaving_everywhere_takes_out_every_check(machine, shop):
    machine.iacp("setup", "--remove")
    assert not (shop / ".git/hooks/pre-commit").exists()


def test_a_relative_hooks_path_is_followed_into_each_worktree(machine):
    shop, tree = machine.repository(), machine.root / "tree"
    machine.run("git", "config", "core.hooksPath", ".hooks", cwd=shop)
    machine.iacp("setup", "--yes", "--git", cwd=shop)
    machine.run("git", "worktree", "add", "-q", tree, cwd=shop)
    (_, missing) = findings(machine, shop, "commits")
    assert (missing["status"], missing["fix"]) == ("fail", "Run `iacp setup --git` there.")
    assert f"Commits in {tree} are not checked" in missing["detail"]
    machine.iacp("setup", "--git", cwd=tree)
    assert [each["status"] for each in findings(machine, shop, "commits")] == ["ok", "ok"]
    machine.iacp("setup", "--remove", cwd=shop)
    assert list(machine.root.glob("*/.hooks/*")) == []


def test_doctor_misses_a_check_only_where_one_was_wanted(machine, shop):
    assert findings(machine, machine.enabled_repository("web"), "commits") == []
    (shop / ".git/hooks/pre-commit").unlink()
    machine.iacp("setup", cwd=shop)
    assert [each["status"] for each in findings(machine, shop, "commits")] == ["fail"]


def test_a_tracked_hook_is_left_alone_and_the_line_for_it_works(hub, machine):
    shop = machine.repository()
    hook = shop / "src/pre-commit"
    hook.write_text("#!/bin/sh\n")
    hook.chmod(0o755)
    machine.run("git", "config", "core.hooksPath", "src", cwd=shop)
    machine.run("git", "add", ".", cwd=shop)
    line = machine.iacp("setup", "--yes", "--git", cwd=shop, check=False).stderr.splitlines()[-1]
    assert hook.read_text() == "#!/bin/sh\n"
    hook.write_text(f"#!/bin/sh\n{line}\ntrue\n")
    holder = HookedSession(machine, shop)
    holder.edit("src/cart.py")
    on_path = {"PATH": f"{machine.command.parent}:{machine.env['PATH']}"}
    assert str(hook) in machine.iacp("setup", "--git", cwd=shop, env=on_path).stdout
    refused = commit(machine, shop, on_path)
    assert (refused.returncode, holder.identity in refused.stderr) == (1, True)

"""The commit check beside the real Husky and Lefthook."""

import os

import pytest

from tests.support.doctor import findings
from tests.support.hooks import HookedSession
from tests.support.machine import PROJECT

pytestmark = [pytest.mark.slow, pytest.mark.promise("harmless")]

# Each with its install command, its file, and what a team has in there.
MANAGERS = {
    "husky": (["husky"], ".husky/pre-commit", "true\n"),
    "lefthook": (["lefthook", "install"], "lefthook.yml", "commit-msg:\n  commands:\n    lint:\n      run: 'true'\n"),
    "lefthook in TOML": (["lefthook", "install"], ".lefthook.toml", "[pre-commit.commands.lint]\nrun = 'true'\n"),
    "lefthook in JSON": (["lefthook", "install"], "lefthook.json", ""),
}


class Managed:
    def __init__(self, machine, name):
        self.machine = machine
        self.command, file, theirs = MANAGERS[name]
        self.without_iacp = {"PATH": f"{PROJECT}/tests/hook_managers/node_modules/.bin:{machine.env['PATH']}"}
        machine.env["PATH"] = f"{machine.command.parent}:{self.without_iacp['PATH']}"
        self.shop = machine.repository()
        self.file = self.shop / file
        self.file.parent.mkdir(exist_ok=True)
        self.add(theirs)

    def add(self, text):
        with self.file.open("a") as file:
            file.write(text)
        self.machine.run("git", "add", self.file, cwd=self.shop)
        self.machine.run("git", "commit", "-qm", "Hooks", "--no-verify", cwd=self.shop)

    def follow(self, advice):
        where, _, entry = advice.partition("Add this to ")[2].partition(":\n")
        assert where == str(self.file)
        self.add(f"{entry}\n")

    def install(self, folder=None):
        self.machine.run(*self.command, cwd=folder or self.shop)

    def commit(self, folder=None, env=None):
        folder = folder or self.shop
        (folder / "src/cart.py").write_text(os.urandom(4).hex())
        return self.machine.run("git", "commit", "-qam", "Change", cwd=folder, env=env, check=False)

    def doctor(self, **how):
        return [(each["status"], each["fix"]) for each in findings(self.machine, self.shop, "commits", **how)]


def is_refused(done, holder):
    return done.returncode == 1 and holder.identity in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["husky", "lefthook in TOML"])
def test_doctor_tells_of_a_check_that_an_install_dropped_and_its_line_lasts(hub, machine, name):
    managed = Managed(machine, name)
    managed.install()
    machine.iacp("setup", "--yes", "--git", cwd=managed.shop)
    holder = HookedSession(machine, managed.shop)
    holder.edit("src/cart.py")
    assert is_refused(managed.commit(), holder)
    assert [status for status, _ in managed.doctor()] == ["note"]

    managed.install()
    assert managed.commit().returncode == 0
    ((status, advice),) = managed.doctor()
    assert status == "fail"
    managed.follow(advice)
    managed.install()
    assert is_refused(managed.commit(), holder)
    assert managed.doctor() == [("ok", "")]

    # As for a teammate who does not use IACP.
    passed = managed.commit(env=managed.without_iacp)
    assert (passed.returncode, "not found" in passed.stdout + passed.stderr) == (0, False)
    assert managed.doctor(env=managed.without_iacp) == [("fail", "Put `iacp` on your PATH.")]
    machine.iacp("stop")
    assert managed.commit().returncode == 0


@pytest.mark.parametrize("name", ["lefthook", "lefthook in JSON"])
def test_set_up_gives_the_line_at_once_and_removal_finds_the_hook_that_was_put_aside(hub, machine, name):
    managed = Managed(machine, name)
    managed.follow(machine.iacp("setup", "--yes", "--git", cwd=managed.shop).stdout)
    managed.install()
    holder = HookedSession(machine, managed.shop)
    holder.edit("src/cart.py")
    assert is_refused(managed.commit(), holder)
    machine.run("git", "rm", "-qf", "src/cart.py", cwd=managed.shop)
    assert is_refused(machine.run("git", "commit", "-qm", "Delete", cwd=managed.shop, check=False), holder)
    assert str(managed.file) in machine.iacp("setup", "--git", cwd=managed.shop).stdout
    machine.iacp("setup", "--remove", cwd=managed.shop)
    assert [file for file in (managed.shop / ".git/hooks").iterdir() if "iacp precommit" in file.read_text()] == []


def test_doctor_tells_of_a_worktree_in_which_husky_has_no_hooks(hub, machine):
    managed, tree = Managed(machine, "husky"), machine.root / "tree"
    managed.install()
    managed.follow(machine.iacp("setup", "--yes", "--git", cwd=managed.shop).stdout)
    machine.run("git", "worktree", "add", "-q", tree, cwd=managed.shop)
    assert managed.doctor() == [("ok", ""), ("fail", "Run `npx husky` there.")]
    managed.install(tree)
    holder = HookedSession(machine, tree)
    holder.edit("src/cart.py")
    assert is_refused(managed.commit(tree), holder)
    assert managed.doctor() == [("ok", "")] * 2

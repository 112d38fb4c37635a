import os
import sys

import pytest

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

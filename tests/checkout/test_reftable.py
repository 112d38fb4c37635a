import json
import os

import pytest

from tests.support.hooks import HookedSession, context
from tests.support.machine import PROJECT
from tests.support.relay import RelayClient

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(machine):
    machine.env["PATH"] = f"{PROJECT / '.venv/git/bin'}{os.pathsep}{machine.env['PATH']}"
    machine.env["GIT_DEFAULT_REF_FORMAT"] = "reftable"
    shop = machine.enabled_repository()
    assert (shop / ".git/reftable").is_dir(), "This takes git 2.45 or later, which scripts/test installs."
    return shop


def branches(hub):
    return {agent.id: agent.checkout.branch for agent in hub.admin.agents.list().agents}


def test_each_worktree_has_its_real_branch_or_none(hub, machine, shop):
    machine.run("git", "worktree", "add", "-q", "-b", "fix/cart", "../fix", cwd=shop)
    machine.run("git", "worktree", "add", "-q", "--detach", "../detached", cwd=shop)
    main, fix, detached = (HookedSession(machine, machine.root / name) for name in ("shop", "fix", "detached"))
    assert "on branch main" in context(main.fire("SessionStart"))
    fix.prompt()
    detached.prompt()
    assert branches(hub) == {main.identity: "main", fix.identity: "fix/cart", detached.identity: None}


def test_a_relay_that_lives_on_sees_a_switch(hub, machine, shop):
    session = HookedSession(machine, shop)
    relay = RelayClient(machine, shop, env={"CLAUDE_CODE_SESSION_ID": session.id})
    for branch in ("one", "two"):
        machine.run("git", "switch", "-qc", branch, cwd=shop)
        payload = json.loads(session.payload("PostToolUse", tool_name="Read"))
        relay.ask("tools/call", name="hook", arguments=payload | {"client": "claude-code"})
        assert branches(hub) == {session.identity: branch}


@pytest.mark.promise("harmless")
def test_without_git_the_hook_works_and_names_no_branch(hub, machine, shop):
    session = HookedSession(machine, shop)
    assert session.identity in session.prompt(env={"PATH": ""})
    assert branches(hub) == {session.identity: None}

"""Nothing can wake a headless run, so its last hook waits for what it was denied."""

import json
import subprocess

import pytest

from iacp.coding import clients, hook
from tests.support.hooks import HookedSession
from tests.support.machine import eventually

pytestmark = pytest.mark.promise("live")
HEADLESS = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}


def stopping(session):
    process = session.machine.start(*session.command(), cwd=session.folder, env=HEADLESS, stdin=subprocess.PIPE)
    process.stdin.write(session.payload("Stop"))
    process.stdin.close()
    return process


def test_two_runs_that_were_each_denied_the_others_file_both_get_it(hub, machine):
    shop = machine.enabled_repository()
    first, second = HookedSession(machine, shop), HookedSession(machine, shop)
    assert (first.edit("a.py"), second.edit("b.py")) == (None, None)
    assert all([first.edit("b.py"), second.edit("a.py")])
    waiting = stopping(first)
    eventually(lambda: hub.admin.agents.statuses().counts["waiting"])
    assert "a.py is free again" in second.fire("Stop", env=HEADLESS)["reason"]
    assert (second.edit("a.py"), second.fire("Stop", env=HEADLESS)) == (None, {})
    assert "b.py is free again" in json.load(waiting.stdout)["reason"]
    assert (first.edit("b.py"), first.fire("Stop", env=HEADLESS)) == (None, {})


def test_the_wait_is_bounded_and_then_it_is_a_need(hub, machine, monkeypatch):
    shop = machine.enabled_repository()
    session = HookedSession(machine, shop)
    hub.admin.leases.acquire(resources=["file:github.com/acme/shop/a.py"])
    assert session.edit("a.py")
    assert session.fire("Stop", env={"CLAUDE_CODE_SESSION_ATTENDED": "1"}) == {}, "a person's terminal is not kept"
    for name, value in {"IACP_HOME": str(machine.data), **HEADLESS}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(hook, "LONGEST_LINGER", 0.2)
    hook.handle(clients.client("claude-code"), json.loads(session.payload("Stop")), (printed := []).append)
    assert printed == [{}]
    session.fire("SessionEnd")
    assert "ended with work undone: waits for a.py from dana" in machine.iacp("status").stdout

import asyncio
import json
import os
import sys

import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from tests.support.hooks import HookedSession
from tests.support.relay import RelayClient


def test_the_relay_serves_the_session_that_its_client_runs_now(hub, machine):
    shop = machine.enabled_repository()
    first, cleared = HookedSession(machine, shop), HookedSession(machine, shop)
    relay = RelayClient(machine, shop, env={"CLAUDE_CODE_SESSION_ID": first.id})
    assert relay.use("status")["you"] == first.identity
    cleared.fire("SessionStart", source="clear", env={"CLAUDE_PID": str(os.getpid())})
    assert relay.use("status")["you"] == cleared.identity


def test_any_mcp_client_gets_an_identity_in_its_checkout_and_starts_the_hub(machine):
    shop = machine.enabled_repository()

    async def work():
        transport = StdioTransport(str(machine.command), ["mcp"], env=machine.env, cwd=str(shop), keep_alive=False)
        async with Client(transport) as client:
            return await client.call_tool("lease", {"resources": ["src/cart.py"]})

    lease = asyncio.run(work()).structured_content["output"]["lease"]
    assert lease["resources"] == ["file:github.com/acme/shop/src/cart.py"]


def test_it_lists_the_hubs_tools_without_starting_the_hub(machine):
    listed = RelayClient(machine, machine.enabled_repository()).ask("tools/list")["result"]
    assert listed == json.loads(machine.run(sys.executable, "-m", "iacp.server.mcp", forked=True).stdout)
    assert {"name", "description", "inputSchema", "annotations"} <= listed["tools"][0].keys()
    assert not (machine.data / "hub.json").exists()


def test_outside_an_enabled_repository_it_lists_no_tools(machine):
    machine.enabled_repository()
    relay = RelayClient(machine, machine.home)
    assert (relay.tools(), relay.greeting.get("instructions")) == ([], None)
    assert relay.ask("server/discover")["error"]["code"] == -32601


@pytest.mark.promise("harmless")
def test_with_a_teams_hub_down_the_tools_are_listed_and_say_to_go_on(hub, machine):
    shop = machine.enabled_repository()
    machine.iacp("stop")
    relay = RelayClient(machine, shop, env={"IACP_URL": hub.url.replace("127.0.0.1", "localhost"), "IACP_TOKEN": "t"})
    assert "post" in relay.tools()
    assert relay.use("status")["code"] == "hub_unavailable"


def test_neither_a_hubs_restart_nor_a_closed_relay_is_a_death(hub, machine):
    session = HookedSession(machine, machine.enabled_repository())
    session.prompt()
    relay = RelayClient(machine, session.folder)
    relay.use("lease", resources=["x:1"])
    hub.crash_and_restart()
    assert relay.use("status")["you"] == session.identity
    relay.process.stdin.close()
    relay.process.wait()
    assert [lease.holder for lease in hub.admin.leases.list().leases] == [session.identity]


@pytest.mark.parametrize(("thread", "is_death"), [("session", True), ("subagent", False)])
def test_only_a_sessions_own_relay_reports_its_death(hub, machine, thread, is_death):
    shop = machine.enabled_repository()
    # A shell stands where Codex would, as the relay's parent.
    relay = RelayClient(machine, shop, "codex-mcp-client", under=["sh", "-c", '"$@"; true', "-"])
    relay.use("lease", _meta={"sessionId": "session", "threadId": thread}, resources=["x:1"])
    relay.process.kill()
    relay.process.stdin.close()
    relay.process.stdout.read()
    assert (hub.admin.leases.list().leases == []) == is_death


def test_a_client_without_hooks_has_identity_briefing_mail_and_leases_for_as_long_as_its_relay_runs(hub, machine):
    relay = RelayClient(machine, machine.enabled_repository(), "cursor-vscode")
    assert "You are cursor@" in relay.use("briefing")["text"]
    hub.admin.messages.post(text="hello", to=["cursor"])
    assert relay.use("inbox")["messages"][0]["text"] == "hello"
    assert relay.use("lease", resources=["src"])["status"] == "granted"
    relay.process.stdin.close()
    relay.process.wait()
    assert hub.admin.leases.list().leases == []


@pytest.mark.promise("harmless")
@pytest.mark.parametrize("arguments", [{}, {"client": "claude-code", "session_id": "s", "hook_event_name": "Stop"}])
def test_a_hook_through_the_relay_never_fails(machine, arguments):
    machine.enabled_repository()
    reply = RelayClient(machine, machine.home).ask("tools/call", name="hook", arguments=arguments)
    assert reply["result"] == {"content": [{"type": "text", "text": "{}"}]}

"""A tool's call that its client has given up consumes no mail and holds nothing, whichever way it came."""

import json
import socket

import psutil
import pytest

from tests.support.machine import Machine, eventually
from tests.support.relay import RelayClient

pytestmark = pytest.mark.promise("kept")
MODERN = "2026-07-28"
AGENT = "a@mac:1"


def message(method, **fields):
    return json.dumps({"jsonrpc": "2.0", "method": method, **fields})


def tool_call(tool, arguments, **more):
    return message("tools/call", id=7, params={"name": tool, "arguments": arguments, **more})


CANCELLATION = message("notifications/cancelled", params={"requestId": 7})


class Direct:
    """A client of the hub's own /mcp. It cancels with a notification, and keeps the connection."""

    def __init__(self, workspace, _):
        self.workspace = workspace
        self.headers = workspace.headers("a") | {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        self.use("note")

    def use(self, tool):
        reply = self.workspace.http.post("/mcp", headers=self.headers, content=tool_call(tool, {})).json()
        return reply["result"]["structuredContent"]["output"]

    def call(self, tool, **arguments):
        self.send(tool_call(tool, arguments))

    def send(self, body, **more):
        self.connection = socket.create_connection(("127.0.0.1", self.workspace.http.base_url.port), timeout=20)
        headers = {"Host": "127.0.0.1", "Content-Length": len(body), "Connection": "close", **self.headers, **more}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.connection.sendall(f"POST /mcp HTTP/1.1\r\n{lines}\r\n{body}".encode())

    def give_up(self):
        self.workspace.http.post("/mcp", headers=self.headers, content=CANCELLATION).raise_for_status()

    def until_the_hub_knows(self):
        self.use("note")


class HangingUp(Direct):
    def give_up(self):
        self.connection.close()


class Modern(HangingUp):
    def call(self, tool, **arguments):
        meta = {"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}}
        routing = {"MCP-Protocol-Version": MODERN, "Mcp-Method": "tools/call", "Mcp-Name": tool}
        self.send(tool_call(tool, arguments, _meta=meta), **routing)


class Relayed:
    def __init__(self, workspace, shop):
        machine, folder = shop
        env = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": AGENT}
        self.relay = RelayClient(machine, folder, env=env)
        self.relay.use("note")
        self.threads = psutil.Process(self.relay.process.pid).threads

    def call(self, tool, **arguments):
        self.before = {each.id for each in self.threads()}
        print(tool_call(tool, arguments), file=self.relay.process.stdin, flush=True)

    def give_up(self):
        print(CANCELLATION, file=self.relay.process.stdin, flush=True)
        self.relay.ask("ping")

    def until_the_hub_knows(self):
        eventually(lambda: {each.id for each in self.threads()} <= self.before)


class RelayClosed(Relayed):
    def give_up(self):
        self.relay.process.stdin.close()
        self.relay.process.stdout.close()

    def until_the_hub_knows(self):
        self.relay.process.wait()


@pytest.fixture(scope="module")
def shop():
    with Machine() as machine:
        yield machine, machine.enabled_repository()


@pytest.fixture(params=[Direct, HangingUp, Modern, Relayed, RelayClosed])
def client(request, workspace, shop):
    return request.param(workspace, shop)


def leases(workspace):
    return [lease.status for lease in workspace.admin.leases.list(holder=AGENT).leases]


def read_afresh(workspace):
    return [each["text"] for each in Direct(workspace, None).use("inbox")["messages"]]


def wait_for_mail(client, workspace):
    """That it has dismissed an earlier message shows that the call is under way."""
    earlier = workspace.admin.messages.post(text="earlier", to=[AGENT]).message
    client.call("inbox", ack=[earlier.id], wait=200)
    eventually(lambda: not workspace.admin.inbox.list(owner=AGENT).items)


def test_mail_that_comes_after_a_wait_was_given_up_is_still_unread(client, workspace):
    wait_for_mail(client, workspace)
    client.give_up()
    workspace.admin.messages.post(text="do not lose this", to=[AGENT], intent="inform")
    assert read_afresh(workspace) == ["do not lose this"]
    assert read_afresh(workspace) == []


def test_an_answer_that_comes_after_a_question_was_given_up_is_mail(client, workspace):
    client.call("ask", text="Ship it?")
    (question,) = eventually(lambda: workspace.admin.inbox.list().items)
    client.give_up()
    client.until_the_hub_knows()
    workspace.admin.messages.post(text="Not yet", reply_to=question.message_id)
    assert read_afresh(workspace) == ["Not yet"]


def test_a_wait_for_a_lease_that_was_given_up_leaves_the_line(client, workspace):
    held = workspace.admin.leases.acquire(resources=["deploy:production"]).lease
    client.call("lease", resources=["deploy:production"], wait=200)
    eventually(lambda: leases(workspace) == ["queued"])
    client.give_up()
    eventually(lambda: leases(workspace) == [])
    workspace.admin.leases.release(id=held.id)
    assert leases(workspace) == []


def test_a_place_that_was_asked_for_stays_and_its_turn_comes_as_mail(workspace):
    client, held = Direct(workspace, None), workspace.admin.leases.acquire(resources=["x:1"]).lease
    client.call("lease", resources=["x:1"], queue=True, wait=200)
    eventually(lambda: leases(workspace) == ["queued"])
    client.give_up()
    assert b"in line" in client.connection.makefile("rb").read()
    workspace.admin.leases.release(id=held.id)
    assert "It is your turn" in read_afresh(workspace)[0]


def test_nobody_can_cancel_anothers_call(workspace):
    client, other = Direct(workspace, None), Direct(workspace, None)
    other.headers |= workspace.headers("b")
    wait_for_mail(client, workspace)
    other.give_up()
    workspace.admin.messages.post(text="for the one who waits", to=[AGENT])
    assert b"for the one who waits" in client.connection.makefile("rb").read()


def test_what_the_relay_could_not_write_is_not_confirmed_and_not_held(workspace, shop):
    client = Relayed(workspace, shop)
    workspace.admin.messages.post(text="do not lose this", to=[AGENT], intent="inform")
    client.relay.use("lease", resources=["held:already"])
    client.relay.process.stdout.close()
    client.call("inbox")
    client.call("lease", resources=["held:already"])
    client.call("lease", resources=["x:1"])
    client.relay.process.stdin.close()
    client.relay.process.wait()
    assert read_afresh(workspace) == ["do not lose this"]
    assert [lease.resources for lease in workspace.admin.leases.list().leases] == [["held:already"]]


def test_what_the_relay_has_written_is_not_shown_again(workspace, shop):
    relay = Relayed(workspace, shop).relay
    workspace.admin.messages.post(text="once", to=[AGENT], intent="inform")
    assert set(relay.ask("tools/call", name="briefing")) == {"jsonrpc", "id", "result"}
    assert relay.use("inbox")["messages"] == []

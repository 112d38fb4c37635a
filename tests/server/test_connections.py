"""A hub with more clients than descriptors, and clients that stop half way."""

import json
import socket
import subprocess
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import islice
from select import select

import psutil
import pytest

from tests.support.machine import RunningHub, eventually

on_sqlite = pytest.mark.only_on("sqlite")


@pytest.fixture
def sockets():
    with ExitStack() as stack:
        yield stack


def serve_under(machine, *limits):
    script = "".join(f"ulimit {limit} && " for limit in limits) + 'exec "$0" serve --port 0'
    process = machine.start("sh", "-c", script, machine.command, stderr=subprocess.PIPE)
    assert "listening" in process.stdout.readline()
    return RunningHub(machine, process)


def send(sockets, hub, operation, agent, **fields):
    """On a connection of its own, which stays open."""
    connection = sockets.enter_context(closing(HTTPConnection("127.0.0.1", hub.http.base_url.port, timeout=20)))
    connection.request("POST", f"/v1/{operation}", json.dumps(fields), hub.headers(agent))
    return connection


def answer(connection):
    return json.load(connection.getresponse())


def connect(sockets, hub, sent=""):
    """A client that sends this, and then neither sends nor reads."""
    client = sockets.enter_context(socket.socket())
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.connect(("127.0.0.1", hub.http.base_url.port))
    client.sendall(sent.encode())
    return client


def head(hub, line, *more):
    return "\r\n".join([f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {hub.token}", *more, "", ""])


def still_open(hub, clients):
    ports = {each.raddr.port for each in psutil.Process(hub.process.pid).net_connections() if each.raddr}
    return [client for client in clients if client.getsockname()[1] in ports]


@on_sqlite
def test_more_agents_can_wait_than_the_soft_limit_allows(machine, sockets):
    hub = serve_under(machine, "-Sn 64")
    waiting = [send(sockets, hub, "inbox.list", f"a{number}", wait=60) for number in range(80)]
    eventually(lambda: len(hub.admin.agents.list().agents) == 80, patience=15)
    hub.admin.messages.post(text="Go", everyone=True)
    assert [len(answer(each)["items"]) for each in waiting] == [1] * 80


@on_sqlite
def test_near_the_hard_limit_waits_are_refused_with_the_reason_and_other_calls_go_on(machine, sockets):
    hub = serve_under(machine, "-n 128")
    lease = answer(send(sockets, hub, "leases.acquire", "holder", resources=["x:1"]))["lease"]
    first = send(sockets, hub, "leases.acquire", "first", resources=["x:1"], wait=60)
    eventually(lambda: len(hub.admin.leases.list().leases) == 2)

    refusals = []
    for number in range(150):
        waiter = send(sockets, hub, "inbox.list", f"a{number}", wait=60)
        # Calls are taken in order, so a refusal has come by the time that a later call is answered.
        later = send(sockets, hub, "agents.list", "holder", limit=1)
        assert "agents" in answer(later)
        later.close()
        refusals += [answer(waiter)] if select([waiter.sock], [], [], 0)[0] else []
    assert len(refusals) > 90
    assert {(each["code"], "only 128 files" in each["detail"]) for each in refusals} == {("overloaded", True)}

    assert answer(send(sockets, hub, "leases.release", "holder", id=lease["id"]))["lease"]["status"] == "released"
    assert answer(first)["status"] == "granted"
    assert "Raise the limit of 128 open files" in hub.process.stderr.readline()


@on_sqlite
def test_clients_that_never_finish_a_request_cannot_use_up_the_descriptors(machine, sockets):
    hub = serve_under(machine, "-n 128")
    beginnings = ["", "POST /v1/age", head(hub, "POST /v1/agents.list", "Content-Length: 2")]
    clients = [connect(sockets, hub, beginnings[number % 3]) for number in range(150)]
    eventually(lambda: len(still_open(hub, clients)) < 10, patience=15)
    assert answer(send(sockets, hub, "inbox.list", "a", wait=0.01))["items"] == []


@pytest.mark.promise("ordered")
def test_long_messages_are_streamed_a_few_at_a_time_with_none_left_out(workspace, sockets):
    for _ in range(8):
        workspace.admin.messages.post(text="x" * 60_000)
    stream = connect(sockets, workspace, head(workspace, "GET /v1/events?after=0")).makefile("rb")
    while stream.readline().strip():
        pass
    assert int(stream.readline(), 16) < 128 * 1024, "The length of the first chunk"
    with closing(workspace.admin.events(0)) as events:
        assert [event.seq for event in islice(events, 8)] == list(range(1, 9))


@on_sqlite
def test_the_sockets_of_those_who_read_nothing_are_closed_and_a_waiter_keeps_its_own(machine, sockets):
    machine.data.mkdir()
    (machine.data / "iacp.toml").write_text("[limits]\nslow_watcher = 1")
    hub = machine.serve()
    waiter = send(sockets, hub, "inbox.list", "a", wait=60)
    # More than the kernel takes off the hub's hands. JSON makes six bytes of each.
    for _ in range(25):
        hub.admin.messages.post(text="\x01" * 60_000)
    watcher = connect(sockets, hub, head(hub, "GET /v1/events?after=0"))
    reader = connect(sockets, hub, head(hub, "POST /v1/messages.history") * 10)
    eventually(lambda: len(still_open(hub, [watcher, reader])) == 2)

    eventually(lambda: not still_open(hub, [watcher, reader]), patience=15)
    assert 'watchers_dropped_total{workspace="default"} 1.0' in hub.http.get("/metrics", headers=hub.headers()).text
    hub.admin.messages.post(text="Go", to=["a"])
    assert len(answer(waiter)["items"]) == 1

"""What a hub does under strain, and as one node of several."""

import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from iacp.sdk import Client
from tests.handoff.shop import Caller
from tests.server.people.test_sign_in import Flow
from tests.support.machine import Machine, eventually, free_port
from tests.support.postgres import Postgres
from tests.support.team import refused


def test_a_tokens_rate_is_limited_only_when_configured_and_the_sdk_waits_it_out(machine, hub):
    (machine.data / "iacp.toml").write_text("[limits]\ncalls_per_minute = 120")
    limited = eventually(lambda: next((each for _ in range(50) if (each := hub.post("agents.list")).is_error), None))
    assert (limited.status_code, limited.json()["code"], limited.headers["Retry-After"]) == (429, "too_many", "1")
    assert hub.post("agents.list", agent="a").is_success
    assert hub.admin.notes.set(key="a", value="b").note.value == "b"


@pytest.mark.promise("ordered")
def test_a_watcher_that_reads_nothing_is_dropped_and_can_resume(machine):
    machine.data.mkdir()
    (machine.data / "iacp.toml").write_text("[limits]\nslow_watcher = 1")
    hub = machine.serve()
    for _ in range(150):
        hub.admin.messages.post(text="x" * 60_000)
    with socket.socket() as slow:
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        slow.connect(("127.0.0.1", hub.http.base_url.port))
        slow.sendall(
            f"GET /v1/events?after=0 HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {hub.token}\r\n\r\n".encode()
        )
        eventually(
            lambda: (
                'iacp_watchers_dropped_total{workspace="default"} 1'
                in hub.http.get("/metrics", headers=hub.headers()).text
            )
        )
        slow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        last = int(slow.makefile("rb").read().rpartition(b"\nid: ")[2].partition(b"\n")[0])
    with closing(hub.admin.events(last)) as events:
        assert next(events).seq == last + 1


def test_a_shutdown_answers_those_who_wait(hub):
    agent = hub.agent("a", patience=0)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.inbox.list, wait=300)
        eventually(lambda: hub.admin.agents.list().agents)
        hub.process.terminate()
        assert waiting.result().items == []
    assert hub.process.wait() == -signal.SIGTERM


@pytest.mark.slow
@pytest.mark.only_on("postgres")
def test_any_node_serves_any_call_watcher_conversation_or_sign_in(hub, database):
    with Machine(database=database) as machine:
        second = machine.serve()
        team = hub.new_workspace()
        there, secret = Client(second.url, team.agent_token, "a@mac:1"), team.secret("bo", "person")
        watcher = Client(second.url, secret)
        with ThreadPoolExecutor() as pool, closing(watcher.events(watcher.agents.list().seq)) as events:
            asking = pool.submit(there.ask, "Ship it?", to=["dana"], options=["yes"])
            assert next(each for each in events if each.type == "message.posted").data["text"] == "Ship it?"
            Caller(f"{hub.url}/app/mcp", auth=team.token)("what_needs_me")
            shown = Caller(f"{second.url}/app/mcp", auth=team.token)("answer_question", number=1).shown
            Caller(f"{hub.url}/app/mcp", auth=team.token).press(shown, "send_answer", "1", question=1, choice="yes")
            assert asking.result().choice == "yes"

            team.admin.tokens.revoke(id=next(each.id for each in team.admin.tokens.list().tokens if each.name == "bo"))
            with refused("unauthorized"):
                list(events)

        machine.iacp("stop")
        flow = Flow(hub)
        code, flow.http = flow.code(), machine.serve("--public-url", hub.url).http
        assert flow.opens(flow.exchange(code))


@pytest.mark.only_on("postgres")
def test_a_commit_that_sends_no_hint_is_found_by_polling(hub, team):
    agent = hub.agent("a")
    agent.agents.join()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.inbox.list, wait=60)
        # The team's engine is a node that tells nobody. With no time of its own, it reads the database's.
        team.now = None
        team.person("eli").say("Hello", to=["a"])
        assert waiting.result().items[0].message.text == "Hello"


@pytest.mark.slow
@pytest.mark.only_on("sqlite")
def test_without_its_database_a_node_is_unready_refuses_at_once_and_then_recovers(machine):
    with Postgres() as server:
        hub = machine.serve("--database", server.new_database())
        lease = hub.agent("a").leases.acquire(resources=["x:1"]).lease
        backends = psutil.Process(server.process.pid).children()
        for backend in backends:
            backend.suspend()
        hung = [hub.post("agents.list") for _ in range(2)]
        assert [(each.json()["code"], each.headers["Retry-After"]) for each in hung] == [
            ("store_failed", "1"),
            ("overloaded", "1"),
        ]
        assert hub.http.get("/healthz").status_code == 503
        server.kill()
        assert {hub.http.get("/healthz").status_code, hub.post("agents.list").status_code} == {503}
        server.start()
        assert hub.http.get("/healthz").is_success
        assert hub.agent("a").leases.renew(id=lease.id).lease.fence == lease.fence


@pytest.mark.only_on("sqlite")
def test_a_database_that_cannot_be_reached_is_named_without_its_password(machine):
    refusal = machine.iacp(
        "serve", "--database", f"postgresql://iacp:hunter2@127.0.0.1:{free_port()}/hub", check=False
    ).stderr
    assert refusal.startswith("iacp: Cannot open postgresql://127.0.0.1")
    assert ("hunter2" in refusal, refusal.count("\n")) == (False, 1)

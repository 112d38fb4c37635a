import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from tests.support.team import refused


@pytest.mark.promise("ordered")
def test_events_have_gap_free_numbers_in_commit_order_whatever_is_refused(workspace):
    def work(name):
        agent = workspace.agent(name)
        for _ in range(20):
            agent.messages.post(text="line\u2028break")
            with refused("unknown_address"):
                agent.messages.post(text="lost", to=["nobody"])

    with ThreadPoolExecutor() as pool:
        live = pool.submit(lambda: list(islice(workspace.admin.events(0), 84)))
        list(pool.map(work, "abcd"))
    events = live.result()
    assert [event.seq for event in events] == list(range(1, 85))
    posts = [event.data for event in events if event.type == "message.posted"]
    assert [(post["id"], post["text"]) for post in posts] == [(id, "line\u2028break") for id in range(1, 81)]


@pytest.mark.promise("ordered")
def test_last_event_id_wins_over_the_address(workspace):
    for text in "abc":
        workspace.admin.messages.post(text=text)
    with workspace.http.sse("/v1/events?after=0", headers=workspace.headers() | {"Last-Event-ID": "2"}) as source:
        frame = next(iter(source))
    assert (frame.id, json.loads(frame.data)["data"]["text"]) == ("3", "c")


@pytest.mark.promise("ordered")
def test_a_watcher_resumes_across_a_crash(hub):
    events = hub.admin.events(hub.admin.agents.list().seq)
    hub.admin.messages.post(text="before")
    assert next(events).data["text"] == "before"
    hub.crash_and_restart()
    hub.admin.messages.post(text="after")
    assert next(events).data["text"] == "after"


@pytest.mark.promise("ordered")
def test_a_number_that_cannot_be_resumed_from_has_expired(hub):
    for text in "abc":
        hub.admin.messages.post(text=text)
    hub.machine.sql("DELETE FROM events WHERE seq = 1")
    assert [hub.http.get(f"/v1/events?after={n}", headers=hub.headers()).status_code for n in (0, 4)] == [410, 410]
    assert next(hub.admin.events(1)).seq == 2


@pytest.mark.promise("bounded")
def test_a_timer_announces_an_expiry_that_nobody_asks_about(workspace):
    workspace.agent("a").leases.acquire(resources=["x:1"], ttl=1)
    expired = next(event for event in workspace.admin.events(0) if event.type == "lease.expired")
    assert expired.actor == "iacp"

"""Two engines on one PostgreSQL database, as two nodes have."""

import copy

import psycopg
import pytest

from iacp.hub import jobs
from iacp.hub.workspaces import Sweep
from iacp.protocol import operations as ops
from iacp.store.addresses import open_store
from tests.support.team import Member, holders, refused

pytestmark = pytest.mark.only_on("postgres")


@pytest.fixture
def other(team, database):
    """Another node, whose clock is the team's only when a test sets it."""
    node = copy.copy(team)
    node.store = open_store(database)
    node.restart()
    yield node
    node.store.close()


def on(node, member):
    return Member(node, member._caller)


@pytest.mark.promise("exclusive")
def test_each_node_decides_on_what_the_other_committed(team, other):
    a, b = team.agent("a"), team.agent("b")
    first = a.take("deploy:production").lease
    assert on(other, b).take("deploy:production").status == "denied"
    on(other, a).leases.release(id=first.id)
    assert b.take("deploy:production").lease.fence == first.fence + 1
    assert holders(on(other, a)) == ["b"]


def test_a_timer_fires_once_and_a_node_that_is_behind_does_not_turn_time_back(team, other):
    a = team.agent("a")
    lease = a.take("x:1", ttl=10).lease
    assert holders(on(other, a)) == ["a"]
    team.wait(10)
    with refused("lease_lost"):
        on(other, a).leases.renew(id=lease.id)
    assert on(other, a).say("Later").at >= team.now
    assert [type for type, _ in team.events()].count("lease.expired") == 1


def test_a_revoked_token_is_refused_by_a_node_that_has_not_heard(team, other):
    admin, dana = team.person("root", "admin"), team.person("dana")
    on(other, dana).say("Hello")
    admin.tokens.revoke(id=dana._caller.token.id)
    with refused("unauthorized"):
        on(other, dana).say("Still here")


@pytest.mark.promise("once")
@pytest.mark.parametrize("has_committed", [False, True])
def test_a_commit_whose_fate_is_unknown_is_learned_and_never_run_twice(team, monkeypatch, has_committed):
    dana, writer = team.person("dana"), team.store.writer

    def lose_the_connection():
        if has_committed:
            writer.raw.commit()
        writer.raw.close()
        raise psycopg.OperationalError("the connection is lost")

    posts = [(ops.messages_post(text="keyed"), "key"), (ops.messages_post(text="bare"), None)]
    with monkeypatch.context() as patch:
        patch.setattr(writer, "commit", lose_the_connection)
        results = team.engine.run([jobs.for_call(dana._caller, *post) for post in posts], team.now).results
    assert [(each.code, "may have been done" in each.next_step) for each in results] == [("store_failed", True)] * 2
    dana.call(*posts[0])
    assert [each.text for each in dana.messages.history().messages] == ["keyed", "bare"][: 1 + has_committed]


def test_a_node_that_slept_through_pruning_starts_again_from_the_live_records(team, other):
    a = team.agent("a")
    lease = a.take("x:1").lease
    assert holders(on(other, a)) == ["a"]
    a.leases.release(id=lease.id)
    team.wait(32 * 86_400)
    sweep = jobs.Job("iacp", Sweep(team.config.current().retention).step)
    while team.run(sweep):
        pass
    assert holders(on(other, a)) == []
    assert "lease.expired" not in [type for type, _ in team.events()]


@pytest.mark.promise("exclusive")
def test_a_step_of_hub_time_is_taken_once_for_all_nodes(team, other):
    a = team.agent("a")
    on(other, a).take("x:1", ttl=60)
    for skew in (365 * 86_400, 0):
        for seconds in (0, 10):
            for node in (team, other):
                node.skew = skew
                node.sleep(seconds)
                (lease,) = on(node, a).leases.list().leases
    assert (lease.expires_in, (lease.expires_at - team.now).total_seconds()) == (40, 40)
    assert [type for type, _ in team.events()].count("lease.retimed") == 2

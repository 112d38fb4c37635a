import pytest

from iacp.hub import jobs
from iacp.protocol.limits import RETURN_WITHIN
from iacp.rules.leases import operations
from tests.support.team import give_up, holders


@pytest.fixture
def line(team):
    """`a` holds it, `b` has hung up and may return, and `c` is behind that."""
    a, b, c = map(team.agent, "abc")
    _, place, _ = (each.leases.acquire(resources=["x:1"], queue=True).lease.id for each in (a, b, c))
    team.run(jobs.Job(b.id, lambda world, _: operations.hang_up(world, place, may_return=True)))
    return a, b, place


@pytest.mark.promise("bounded")
@pytest.mark.parametrize("has_its_turn", [False, True])
def test_a_waiter_that_does_not_return_is_soon_passed_and_gets_no_mail(team, line, has_its_turn):
    a, b, _ = line
    if has_its_turn:
        give_up(a)
    team.restart()
    team.wait(RETURN_WITHIN)
    give_up(a)
    assert (holders(a), b.inbox.list().items) == (["c"], [])


@pytest.mark.promise("fair")
@pytest.mark.parametrize("has_its_turn", [False, True])
@pytest.mark.parametrize("way", ["asks", "renews", "waits"])
def test_a_waiter_that_returns_in_time_keeps_its_place(team, line, way, has_its_turn):
    a, b, place = line
    if has_its_turn:
        give_up(a)
    team.wait(RETURN_WITHIN - 1)
    {
        "asks": lambda: b.leases.acquire(resources=["x:1"]),
        "renews": lambda: b.leases.renew(id=place),
        "waits": lambda: team.run(jobs.Job(b.id, lambda world, _: operations.collect(world, place))),
    }[way]()
    team.wait(100)
    give_up(a)
    assert holders(a) == ["b"]

import cProfile
import pstats

import pytest

from tests.support.team import give_up, holders, refused


@pytest.fixture
def abc(team):
    return [team.coder(name) for name in "abc"]


@pytest.mark.promise("fair")
def test_with_no_policy_the_first_to_come_is_served_and_told_who_came_before(abc):
    a, b, c = abc
    first = a.take("x:1", reason="migrate").lease
    queued = b.take("x:1", queue=True)
    assert (queued.status, queued.lease.fence, "next in line" in queued.text) == ("queued", None, True)
    assert "number 2 in line" in c.take("x:1", queue=True).text
    assert b.take("x:1", queue=True).lease.id == queued.lease.id
    (notice,) = a.mail()
    assert notice.startswith("b@mac:1 is waiting for x:1")

    give_up(a, note="schema is v2")
    assert holders(a) == ["b"]
    assert a.take("x:1").status == "denied"
    assert 'a@mac:1 held it before you ("migrate"). That ended with the note "schema is v2"' in b.mail()[0]
    assert b.inbox.gate().hold
    taken = b.take("x:1").lease
    assert (taken.id, taken.expires_in, taken.previous.note) == (queued.lease.id, 600, "schema is v2")
    assert taken.fence > first.fence
    assert [text.startswith("c@mac:1 is waiting") for text in b.mail()] == [True]


def test_a_revokers_reason_reaches_the_next_holder_but_not_as_the_last_ones_words(team, abc):
    a, b, _ = abc
    held = a.take("x:1").lease
    b.take("x:1", queue=True)
    team.person("dana").leases.revoke(id=held.id, reason="it hangs")
    assert b.mail()[0].endswith('a@mac:1 held it before you. That ended with the note "it hangs".')


@pytest.mark.promise("quiet")
def test_a_holder_is_not_asked_to_release_what_it_has_released(abc):
    a, b, _ = abc
    a.take("x:1")
    b.take("x:1", queue=True)
    assert len(a.mail()) == 1
    give_up(a)
    assert a.mail() == []


@pytest.mark.promise("fair")
@pytest.mark.parametrize("how", ["leaves", "gives up", "falls silent", "never takes it up"])
def test_a_waiter_that_has_gone_is_skipped(team, abc, how):
    a, b, c = abc
    a.take("x:1", ttl=9000, reason="first")
    b.take("x:1", queue=True)
    c.take("x:1", queue=True)
    c.agents.set_state(state="idle")
    {"leaves": b.agents.leave, "gives up": lambda: give_up(b), "falls silent": lambda: team.wait(1800)}.get(how, int)()
    give_up(a)
    if how == "never takes it up":
        team.wait(30)
        b.moment("tool")
        team.wait(30)
        assert "has passed on" in b.mail()[-1]
    assert holders(a) == ["c"]
    assert c.take("x:1").lease.previous.reason == "first"


@pytest.mark.promise("fair")
def test_a_waiter_that_is_never_served_is_told(team):
    dana, eli = team.person("dana"), team.person("eli")
    held = dana.take("x:1", ttl=86_400).lease
    eli.take("x:1", queue=True)
    team.wait(80_000)
    dana.leases.renew(id=held.id)
    team.wait(6_400)
    assert "no longer in line" in eli.mail()[0]


def test_editing_within_a_grant_takes_it_up(team, abc):
    a, b, _ = abc
    a.take("src")
    b.take("src", queue=True)
    give_up(a)
    assert b.edit("src/a.py").proceed
    team.wait(100)
    assert not a.edit("src/b.py").proceed


@pytest.mark.promise("fair")
def test_shared_holders_cannot_starve_an_exclusive_waiter(abc):
    a, b, c = abc
    a.take("x:1", mode="shared")
    b.take("x:1", queue=True)
    assert "b@mac:1 is ahead in line" in c.take("x:1", mode="shared").text
    c.take("x:1", mode="shared", queue=True)
    give_up(a)
    assert holders(a) == ["b"]


def test_shared_waiters_are_served_together(abc):
    a, b, c = abc
    a.take("x:1")
    b.take("x:1", mode="shared", queue=True)
    c.take("x:1", mode="shared", queue=True)
    give_up(a)
    assert holders(a) == ["b", "c"]


@pytest.mark.promise("fair")
def test_a_wait_that_would_close_a_cycle_is_refused_and_the_cycle_named(abc):
    a, b, c = abc
    for number, member in enumerate(abc):
        member.take(f"x:{number}")
    a.take("x:1", queue=True)
    b.take("x:2", queue=True)
    with refused("deadlock") as caught:
        c.take("x:0", queue=True)
    assert caught.value.facts["cycle"] == [c.id, a.id, b.id, c.id]
    assert "a@mac:1 waits for x:1, held by b@mac:1" in caught.value.detail


@pytest.mark.promise("fair")
def test_a_cycle_that_a_grant_closes_drops_a_waiter_and_tells_it(abc):
    a, b, c = abc
    a.take("x:a")
    c.take("x:c", "x:d")
    b.take("x:a", queue=True)
    b.take("x:c", queue=True)
    c.take("x:a", queue=True)
    give_up(a)
    assert any("deadlock" in text for text in b.mail())
    assert [lease.status for lease in b.leases.list(holder=b.id).leases] == ["granted"]


def test_a_holder_does_not_stand_behind_one_who_waits_for_it(abc):
    a, b, _ = abc
    a.take("x:1")
    b.take("x:1", "x:2", queue=True)
    assert a.take("x:2").status == "granted"


def test_part_of_a_lease_can_be_released(abc):
    a, b, c = abc
    lease = a.take("a.py", "b.py", "c.py", reason="rename").lease
    b.take("a.py", queue=True)
    c.edit("b.py")
    with refused("invalid_field"):
        a.leases.release(id=lease.id, resources=["d.py"])
    kept = a.leases.release(id=lease.id, resources=["A.py", "b.py"], note="those are done").lease
    assert (kept.status, kept.fence, len(kept.resources)) == ("granted", lease.fence, 1)
    assert b.take("a.py").lease.previous.note == "those are done"
    assert "b.py is free" in c.mail()[0]
    assert a.leases.release(id=lease.id, resources=["c.py"]).lease.status == "released"


@pytest.mark.promise("fair")
def test_edits_go_on_beside_a_waiter_until_they_are_all_that_is_in_its_way(team, abc):
    a, b, c = abc
    a.take("src/a.py")
    b.take("src", queue=True)
    assert c.edit("src/c.py").proceed
    give_up(a)
    assert not a.edit("src/new.py").proceed
    team.wait(120)
    assert holders(a) == ["b"]


def calls_for_each_waiter(team, count, wanted, mode):
    """Each of them holds a lease, queues for one more, and lets both go when it is served."""
    first = team.agent("first")
    first.take(f"hot:{count}", mode="exclusive" if mode == "shared" else "shared")
    agents = [team.agent(f"a{number}") for number in range(count)]
    for number, agent in enumerate(agents):
        agent.take(f"own:{number}")
    with cProfile.Profile() as profile:
        waits = [agent.take(wanted(n) or f"hot:{count}", queue=True, mode=mode).lease for n, agent in enumerate(agents)]
        give_up(first)
        for agent, lease in zip(agents, waits, strict=True):
            assert agent.leases.renew(id=lease.id).lease.status == "granted"
            give_up(agent)
    return pstats.Stats(profile).total_calls / count


@pytest.mark.parametrize(
    ("wanted", "mode"),
    [(lambda _: None, "exclusive"), (lambda _: None, "shared"), (lambda n: n and f"own:{n - 1}", "exclusive")],
    ids=["one resource", "readers", "each behind the last"],
)
def test_a_waiter_in_a_long_queue_makes_about_as_much_work_as_one_in_a_short_queue(team, wanted, mode):
    few, many = (calls_for_each_waiter(team, count, wanted, mode) for count in (10, 80))
    assert many < 1.3 * few

"""The machine's clock is wrong, for a moment or for long, while the hub runs or when it starts."""

from datetime import timedelta

import pytest

from iacp.hub import jobs
from iacp.hub.workspaces import Sweep
from iacp.protocol import operations as ops
from iacp.store import pruning
from tests.support.team import holders, refused

DAY = 86_400
YEAR = 365 * DAY


def error(team, member):
    """How many seconds hub time is ahead of the true time."""
    return round((member.say("now").at - team.now).total_seconds())


def set_clock(team, skew):
    """For long enough that the hub follows."""
    team.skew = skew
    for seconds in (10, 0):
        team.wait(seconds)


def sweep(team):
    step = jobs.Job("iacp", Sweep(team.config.current().retention).step)
    while team.run(step):
        pass


@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("skew", [YEAR, 3600, 20, -YEAR])
def test_a_clock_that_is_wrong_for_one_call_changes_nothing(team, skew):
    a, b, dana = team.agent("a"), team.agent("b"), team.person("dana", "admin")
    a.take("x:1", ttl=600)
    b.take("x:1", queue=True)
    dana.tokens.create(name="eli", role="person", ttl=3600)
    dana.notes.set(key="api", value="down", ttl=3600)
    team.skew = skew
    dana.say("hello")
    team.skew = 0
    team.wait(599)
    assert (holders(a), len(dana.notes.list().notes), error(team, dana)) == (["a"], 1, 0)
    assert "eli" in [token.name for token in dana.tokens.list().tokens]
    team.wait(1)
    assert holders(a) == ["b"]
    team.restart()
    assert error(team, dana) == 0


def test_the_log_says_that_the_clock_jumped_and_that_it_is_right_again(team, caplog):
    for team.skew in (YEAR, YEAR, 0, 0):
        team.batch([])
    jumped, back = caplog.messages
    assert "jumped, and is 365 days, 0:00:00 ahead of hub time in the workspace default" in jumped
    assert "agrees again" in back


@pytest.mark.promise("exclusive")
@pytest.mark.promise("bounded")
@pytest.mark.parametrize("skew", [YEAR, 3600, -3600, -YEAR])
def test_a_clock_that_stays_wrong_is_followed_there_and_back_and_a_lease_lasts_just_its_term(team, skew, caplog):
    a, b, c, dana = *map(team.agent, "abc"), team.person("dana")
    a.take("x:1", ttl=600)
    for waiter in (c, b):
        waiter.take("x:1", queue=True)
    for now in (skew, 0):
        set_clock(team, now)
        assert error(team, dana) == now
    assert caplog.text.count("Every deadline has moved with it") == 2
    team.restart()
    team.wait(579)
    assert (holders(a), len(dana.agents.list().agents)) == (["a"], 3)
    team.wait(1)
    assert holders(a) == ["c"]


@pytest.mark.promise("once")
def test_a_step_keeps_idempotency_keys_tokens_and_history(team):
    dana, post = team.person("dana", "admin"), ops.messages_post(text="ship it")
    first = dana.call(post, "key").message.id
    dana.tokens.create(name="eli", role="person", ttl=3600)
    events = team.events()
    set_clock(team, YEAR)
    sweep(team)
    assert (dana.call(post, "key").message.id, team.events()) == (first, events)
    set_clock(team, 0)
    for seconds, is_valid in ((3579, True), (1, False)):
        team.wait(seconds)
        assert ("eli" in [token.name for token in dana.tokens.list().tokens]) == is_valid


@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("wrong_for", [0, 29])
def test_a_hub_that_started_a_year_ahead_comes_back_before_a_holder_loses_its_lease(team, wrong_for):
    a, b, dana = team.agent("a"), team.agent("b"), team.person("dana")
    a.take("x:1", ttl=600)
    team.skew = YEAR
    team.restart()
    assert b.take("x:1").status == "denied"
    team.wait(wrong_for)
    team.skew = 0
    team.wait(599 - wrong_for)
    assert (b.take("x:1").status, error(team, dana)) == ("denied", 0)
    team.wait(30)
    assert b.take("x:1").status == "granted"


@pytest.fixture
def ahead(team):
    """A hub whose stored time is a year ahead."""
    team.skew = YEAR
    team.restart()
    return team


@pytest.mark.promise("bounded")
def test_a_stored_time_that_is_ahead_comes_back_at_the_start(ahead, caplog):
    team, a, dana = ahead, ahead.agent("a"), ahead.person("dana")
    lease = a.take("x:1", ttl=60).lease
    team.skew = 0
    team.restart()
    assert (error(team, dana), a.leases.get(id=lease.id).lease.expires_at) == (0, team.now + timedelta(seconds=60))
    assert "was 365 days, 0:00:00 ahead of the clock, and is now 2027-01-04T09:00:00" in caplog.text
    team.wait(DAY)
    assert (holders(dana), dana.agents.list().agents) == ([], [])


def test_a_step_that_cannot_be_stored_is_not_taken(ahead, caplog):
    team, a = ahead, ahead.agent("a")
    lease = a.take("x:1", ttl=60).lease
    team.skew = 0
    team.restart()
    team.fail_writes()
    with refused("store_failed"):
        a.take("x:2")
    assert (a.leases.list().leases, "has moved" in caplog.text) == ([lease], False)


def test_history_that_is_dated_ahead_is_not_news_and_holds_up_no_pruning(ahead, monkeypatch):
    monkeypatch.setattr(pruning, "AT_ONCE", 2)
    team, a, dana = ahead, ahead.agent("a"), ahead.person("dana")
    team.configure('[retention]\nevents = "2d"\nmessages = "2d"')
    a.tasks.finish(id=a.tasks.claim(id=dana.tasks.create(title="Report").task.id).task.id)
    a.leases.release(id=a.take("x:1").lease.id)
    for _ in range(3):
        dana.say("ahead", intent="inform")
    set_clock(team, 0)
    dana.say("old", intent="inform")
    team.wait(3 * DAY)
    assert (dana.summary.get(seconds=60).finished, dana.bottlenecks.get(seconds=60).resources) == ([], [])
    newest = dana.say("new", intent="inform")
    sweep(team)
    assert [data["id"] for _, data in team.events()] == [newest.id]
    assert "old" not in [each.text for each in dana.messages.history().messages]


def test_an_event_that_is_dated_a_year_back_takes_no_newer_one_with_it(team):
    dana = team.person("dana")
    for skew in (0, -YEAR, 0):
        set_clock(team, skew)
        dana.say("hello", intent="inform")
    events = team.events()
    sweep(team)
    assert team.events() == events

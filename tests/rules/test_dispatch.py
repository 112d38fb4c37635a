import pytest

from iacp.protocol import limits
from iacp.protocol import operations as ops
from tests.support.team import REPO, checkout, refused

pytestmark = pytest.mark.promise("live")


@pytest.fixture
def owner(team):
    return team.person("owner")


def dispatch(creator, title="Work", **fields):
    return creator.tasks.create(title=title, dispatch=True, channel=REPO, **fields).task


def test_exactly_one_agent_that_may_be_woken_is_and_the_body_comes_whole_with_its_claim(team, owner):
    elis = team.token(name="e", role="agent", person="eli", identity="*")
    others = [team.sleeper("off", wake="off"), team.sleeper("elis", token=elis), team.sleeper("away")]
    others[-1].agents.join(checkout=checkout(repo="github.com/acme/web"))
    agents = [*others, team.sleeper("a"), team.sleeper("b")]
    body = "é\n" * (limits.TEXT_BYTES // 3)
    task = dispatch(owner, body=body)
    assert [each.id for each in agents if each.woken()] == ["a@mac:1"]
    assert [agents[3].call(ops.tasks_claim(id=task.id), "key").task.body for _ in range(2)] == [body, body]
    assert (owner.tasks.list().tasks[0].body, owner.needs()) == ("", [])


def test_with_all_at_work_it_goes_to_the_next_that_turns_idle(team, owner):
    a, b = team.sleeper("a"), team.sleeper("b")
    for each in (a, b):
        each.moment("prompt")
    dispatch(owner)
    assert owner.needs() == []
    b.moment("stop")
    a.moment("stop")
    assert (bool(a.woken()), bool(b.woken())) == (False, True)


def test_one_that_is_slow_declines_or_dies_is_passed_over_and_with_nobody_left_it_is_a_need(team, owner):
    slow, declining, dying, claiming = (team.sleeper(name) for name in ("a", "b", "c", "d"))
    dispatch(owner)
    team.wait(120)
    assert not slow.woken()
    assert declining.woken()
    declining.moment("stop")
    dying.agents.leave()
    assert claiming.woken()
    claiming.tasks.claim()
    assert owner.needs() == []
    claiming.agents.leave()
    (need,) = owner.needs()
    assert all(each in need for each in ("Task 1 has nobody", "did not do it", "Open a session"))
    assert team.sleeper("fresh").woken()
    assert owner.needs() == []


def test_ten_tasks_and_three_agents_drain_in_the_order_of_their_dependencies(team, owner):
    agents, finished = [team.sleeper(name) for name in "abc"], []
    after = {id: [id - 4] if id > 4 else [] for id in range(1, 11)}
    for earlier in after.values():
        dispatch(owner, after=earlier)
    while woken := [each for each in agents if each.woken()]:
        claims = [(each, each.tasks.claim().task.id) for each in woken]
        assert all(set(after[id]) <= set(finished) for _, id in claims)
        for agent, id in claims:
            team.wait(5)
            finished.append(agent.tasks.finish(id=id).task.id)
            assert (agent.moment("stop").proceed, owner.needs()) == (True, [])
    assert sorted(finished) == list(after)


def test_one_at_its_hourly_limit_is_a_need_and_is_woken_when_the_hour_is_over(team, owner):
    a = team.sleeper("a")
    dispatch(owner)
    dispatch(owner)
    assert a.woken(per_hour=1)
    a.tasks.finish(id=a.tasks.claim().task.id)
    a.moment("stop")
    assert "cannot be woken again this hour" in owner.needs()[0]
    team.wait(3600)
    assert "task 2" in a.woken(per_hour=1)


def test_an_agent_that_stops_without_finishing_is_reminded_once_and_given_nothing_more(team, owner):
    a = team.sleeper("a")
    dispatch(owner)
    dispatch(owner)
    a.woken()
    a.tasks.claim()
    assert "not finished it" in a.moment("stop").text
    assert (a.moment("stop").proceed, a.woken()) == (True, None)


def test_an_offer_is_withdrawn_when_another_claims_the_task_and_an_agent_is_not_given_its_own(team):
    creator, a = team.sleeper("creator"), team.sleeper("a")
    task = dispatch(creator)
    assert not creator.woken()
    team.coder("b").tasks.claim(id=task.id)
    assert not a.woken()
    with refused("invalid_field"):
        dispatch(creator, assignee="a")

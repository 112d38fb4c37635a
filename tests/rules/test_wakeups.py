import pytest

from tests.support.team import give_up


@pytest.fixture
def sleeper(team):
    agent = team.coder("a")
    agent.moment("stop")
    assert not woken(agent)
    return agent


def woken(agent, **how):
    return agent.agents.await_wake(**how).wake


@pytest.mark.parametrize("cause", ["request", "lease", "task"])
def test_work_wakes_an_idle_agent(team, sleeper, cause):
    peer = team.agent("b")
    if cause == "request":
        peer.say("please", to=["a"], intent="request")
    elif cause == "task":
        peer.tasks.create(title="report", assignee="a")
    else:
        peer.take("x:1")
        sleeper.take("x:1", queue=True)
        give_up(peer)
    assert woken(sleeper)


@pytest.mark.promise("quiet")
def test_chat_thanks_and_routine_notices_wake_nobody_and_nothing_wakes_one_at_work(team, sleeper):
    peer = team.agent("b")
    peer.say("chat")
    peer.reply(sleeper.say("done", to=["b"]), "thanks")
    sleeper.take("x:1", ttl=1)
    team.wait(1)
    assert not woken(sleeper)
    sleeper.moment("prompt")
    peer.say("please", to=["a"], intent="request")
    assert not woken(sleeper)


def test_only_its_owner_and_their_agents_wake_it_unless_it_says_otherwise_and_senders_are_told(team, sleeper):
    eli, elis_agent = (
        team.person("eli"),
        team.agent("e", token=team.token(name="e", role="agent", person="eli", identity="*")),
    )
    assert "cannot wake" in eli.messages.post(text="please", to=["a"]).warnings[0]
    elis_agent.say("please", to=["a"], intent="request")
    eli.tasks.create(title="report", assignee="a")
    assert not woken(sleeper)
    assert team.person("owner").messages.post(text="please", to=["a"]).warnings == []
    assert not woken(sleeper, by="off")
    assert woken(sleeper, by="anyone")
    assert eli.agents.list().agents[0].wake == "anyone"


@pytest.mark.promise("quiet")
def test_a_missed_wake_up_is_tried_again_a_bounded_number_of_times_and_none_piles_up(team, sleeper):
    team.wait(1)
    team.person("owner").say("please", to=["a"])
    wakes = []
    for second in range(300):
        wakes += [second] * woken(sleeper)
        team.wait(1)
    assert wakes == [0, 30, 60]


@pytest.mark.promise("quiet")
def test_wake_ups_are_capped_by_the_hour(team, sleeper):
    owner, outcomes = team.person("owner"), []
    for _ in range(3):
        team.wait(1)
        request = owner.say("please", to=["a"])
        outcomes.append(alarm := sleeper.agents.await_wake(per_hour=2))
        if alarm.wake:
            team.wait(1)
            sleeper.moment("prompt")
            sleeper.reply(request)
            sleeper.moment("stop")
    assert [each.wake for each in outcomes] == [True, True, False]
    team.wait(outcomes[-1].retry_in)
    assert woken(sleeper, per_hour=2)


def test_waiting_for_a_wake_up_keeps_an_agent_present_but_brings_none_back(team):
    agent = team.coder("a")
    for _ in range(10):
        team.wait(300)
        assert agent.agents.await_wake().present
    agent.agents.leave()
    assert not agent.agents.await_wake().present

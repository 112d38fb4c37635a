import pytest

from iacp.protocol import limits
from tests.support.team import refused


@pytest.mark.promise("kept")
def test_mail_stays_until_its_arrival_is_confirmed(team):
    a, b = team.agent("a"), team.agent("b")
    a.say("for you", to=["b"])
    assert "for you" in b.briefing.get().text
    assert "for you" in b.inbox.gate().text
    team.restart()
    assert b.seen(b.inbox.list()).items[0].status == "unread"
    assert b.mail() == []


@pytest.mark.promise("kept")
def test_looking_at_an_agents_inbox_takes_nothing_from_it(team):
    agent, dana = team.agent("a"), team.person("dana")
    dana.say("for you", to=["a"], intent="inform")
    looked = dana.inbox.list(owner="a")
    assert (len(looked.items), looked.receipt) == (1, None)
    dana.seen(dana.messages.history())
    with refused("not_found"):
        dana.inbox.ack(ids=[looked.items[0].id])
    assert "for you" in agent.brief()


@pytest.mark.promise("kept")
@pytest.mark.parametrize("how", ["reply", "ack"])
def test_a_request_stays_until_it_is_answered_or_acknowledged(team, how):
    agent = team.agent("a")
    request = team.person("dana").say("please", to=["a"])
    agent.brief()
    (item,) = agent.inbox.list().items
    assert item.status == "shown"
    agent.reply(request) if how == "reply" else agent.inbox.ack(ids=[item.id])
    assert (agent.mail(), agent.holds()) == ([], 0)


def test_passing_the_gate_sets_idle_and_releases_only_edit_leases(team):
    agent = team.coder("a")
    agent.edit("a.py")
    agent.take("deploy:production")
    assert agent.inbox.gate().model_dump() == {"hold": False, "text": "", "receipt": None}
    assert agent.agents.list().agents[0].state == "idle"
    assert [lease.kind for lease in agent.leases.list().leases] == ["explicit"]


def test_unread_mail_holds_until_it_has_been_shown(team):
    agent = team.agent("a")
    team.agent("b").say("fyi", to=["a"])
    assert agent.holds() == 1


@pytest.mark.promise("quiet")
def test_an_ignored_request_holds_three_times_and_then_its_sender_is_told_once(team):
    agent, dana = team.agent("a"), team.person("dana")
    dana.say("please", to=["a"])
    assert [agent.holds(), agent.holds()] == [3, 0]
    assert agent.mail() == ["please"]
    (notice,) = dana.mail()
    assert "#1 is unanswered" in notice


@pytest.mark.promise("quiet")
def test_a_stream_of_mail_holds_five_times_in_a_turn(team):
    agent, dana = team.agent("a"), team.person("dana")
    verdicts = []
    for _ in range(7):
        dana.say("and this", to=["a"], intent="inform")
        verdicts.append(agent.seen(agent.inbox.gate()).hold)
    assert verdicts == [True] * 5 + [False, True]


@pytest.mark.promise("quiet")
def test_a_routine_notice_never_holds(team):
    agent = team.agent("a")
    agent.take("deploy:production", ttl=10)
    team.wait(10)
    assert len(agent.mail()) == 1
    assert agent.holds() == 0


def test_a_full_inbox_refuses_the_whole_message(team, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_ITEMS", 2)
    _, other, dana = team.agent("a"), team.agent("b"), team.person("dana")
    dana.say("1", to=["a"])
    dana.say("2", to=["a"])
    with refused("inbox_full"):
        dana.say("3", to=["b", "a"])
    assert other.mail() == []


@pytest.mark.promise("kept")
def test_in_a_full_inbox_the_oldest_news_gives_way_and_no_request_or_answer_does(team, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_ITEMS", 4)
    owner, agent = team.person("owner"), team.agent("a")
    agent.say("Ship it?", to=["owner"], intent="request")
    agent.reply(owner.say("How far?", to=["a"]), "Half way")
    for number in range(5):
        agent.say(f"News {number}", to=["owner"])
    assert agent.messages.ask(text="Which one?").status == "waiting"
    assert owner.mail() == ["Ship it?", "Half way", "News 4", "Which one?"]
    assert [each.text for each in owner.messages.search(query="News 0").messages] == ["News 0"]


def test_an_interrupted_turns_holds_do_not_count_against_the_next(team):
    agent, dana = team.coder("a"), team.person("dana")
    for _ in range(5):
        dana.say("and this", to=["a"], intent="inform")
        agent.moment("stop")
    agent.moment("prompt")
    dana.say("please", to=["a"])
    assert not agent.moment("stop").proceed

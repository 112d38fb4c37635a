import pytest

from tests.support.team import refused


def state(agent):
    found = agent.agents.join().agent
    return found.state, found.detail


def test_an_asker_is_blocked_until_it_is_handed_its_persons_answer(team):
    owner, agent = team.person("owner"), team.agent("deployer")
    question = agent.messages.ask(text="Ship it?", options=["yes", "no"]).question
    assert (question.to, state(agent)) == (["owner"], ("blocked", "Ship it?"))
    owner.say("Let me look", reply_to=question.id, interim=True)
    team.agent("other").reply(question, "yes")
    assert agent.messages.ask(id=question.id).status == "waiting"
    owner.say("", reply_to=question.id, choice="no")
    assert [agent.messages.ask(id=question.id).answer.choice for _ in range(2)] == ["no", "no"]
    assert state(agent) == ("working", "")
    assert "no" not in agent.mail()


def test_the_first_of_several_people_answers_for_all_and_all_can_dismiss(team):
    ada, bo, agent = team.person("ada"), team.person("bo"), team.agent("deployer")
    first, second = (agent.messages.ask(text=text, to=["ada", "bo"]).question for text in ("Which?", "When?"))
    bo.reply(first, "The blue one")
    assert (agent.messages.ask(id=first.id).answer.sender, ada.mail()) == ("bo", ["When?"])
    for person, status in ((ada, "waiting"), (bo, "dismissed")):
        person.inbox.ack(messages=[second.id])
        assert agent.messages.ask(id=second.id).status == status


def test_only_people_can_be_asked_and_only_the_asker_can_wait(team):
    agent, other = team.agent("a"), team.agent("b")
    with refused("invalid_field"):
        agent.messages.ask(text="Well?", to=["b"])
    with refused("not_found"):
        other.messages.ask(id=agent.messages.ask(text="Well?").question.id)


@pytest.mark.promise("kept")
def test_an_answer_wakes_an_asker_that_stopped_waiting(team):
    owner, agent = team.person("owner"), team.coder("a")
    question = agent.messages.ask(text="Ship it?", options=["yes"]).question
    agent.moment("stop")
    owner.say("", reply_to=question.id, choice="yes")
    assert agent.agents.await_wake().wake


def test_what_holds_up_the_most_agents_comes_first(team):
    owner = team.person("owner")
    early, key, second, third, prompted = (team.agent(name) for name in ("early", "key", "second", "third", "prompted"))
    early.say("No hurry", to=["owner"], intent="request")
    early.say("For your information", to=["owner"])
    team.wait(5)
    prompted.agents.set_state(state="blocked", detail="waiting for permission")
    failed = owner.tasks.create(title="Fetch").task
    owner.tasks.create(title="Report", after=[failed.id])
    owner.tasks.finish(id=failed.id, status="cancelled")
    team.wait(5)
    held = key.take("db:a").lease
    second.take("db:b")
    second.take("db:a", queue=True)
    team.wait(5)
    third.take("db:b", queue=True)
    key.messages.ask(text="Drop the table?")

    attention = owner.attention.get()
    ranked = [(need.kind, len(need.holds_up)) for need in attention.needs]
    assert ranked == [("question", 3), ("conflict", 2), ("agent", 1), ("conflict", 1), ("question", 0), ("task", 0)]
    assert attention.unread == 2
    assert {(need.kind, need.is_yours) for need in team.person("bo").attention.get().needs} == {("conflict", False)}

    assert owner.leases.uphold(id=held.id).lease.upheld_by == "owner"
    assert held.id not in [need.lease.id for need in owner.attention.get().needs if need.lease]
    assert [each.holder for each in owner.leases.get(id=held.id).waiters] == [second.id]


def test_a_lease_that_was_left_alone_needs_a_person_again_when_another_joins_its_line(team):
    owner, held = team.person("owner"), team.agent("a").take("db:a").lease
    team.agent("b").take("db:a", queue=True)
    owner.leases.uphold(id=held.id)
    team.agent("c").take("db:a", queue=True)
    assert [len(need.waiters) for need in owner.attention.get().needs] == [2]

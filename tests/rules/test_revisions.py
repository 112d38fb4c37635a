import pytest

from iacp.protocol import operations as ops
from tests.support.team import refused


def test_a_deleted_message_is_gone_from_everything_that_can_be_read(team):
    dana, agent = team.person("dana"), team.agent("helper", answers=True)
    posting = ops.messages_post(text="the key is hunter2", options=["hunter2"])
    secret = dana.call(posting, "post").message
    dana.say("oops", reply_to=secret.id)
    agent.messages.claim(id=secret.id)
    assert "hunter2" in agent.call(ops.inbox_gate(), "gate").text

    assert dana.messages.delete(id=secret.id).message.deleted
    everything = [
        team.events(),
        dana.messages.history(),
        dana.messages.history(thread=secret.id),
        dana.messages.history(id=secret.id),
        dana.call(posting, "post"),
        agent.call(ops.inbox_gate(), "gate"),
        agent.briefing.get(whole=True),
    ]
    assert "hunter2" not in str(everything)
    assert [each.text for each in dana.messages.history().messages] == ["oops"]
    assert (dana.messages.search(query="hunter2").messages, agent.mail(), agent.leases.list().leases) == ([], [], [])


@pytest.mark.promise("informed")
def test_an_edit_makes_a_reply_stale_even_with_a_receipt_from_before_it(team):
    dana, agent = team.person("dana"), team.agent("helper")
    request = dana.say("Deploy to staging", to=["helper"])
    receipt = agent.seen(agent.inbox.list()).receipt
    dana.messages.edit(id=request.id, text="Deploy to production")
    assert [item.status for item in agent.inbox.list().items] == ["unread"]
    with refused("stale_context") as caught:
        agent.say("Done", reply_to=request.id, receipt=receipt)
    assert caught.value.facts["missed"][0]["text"] == "Deploy to production"
    assert [len(dana.messages.search(query=word).messages) for word in ("staging", "production")] == [0, 1]


@pytest.mark.promise("quiet")
def test_edited_mail_comes_again_unless_nothing_changed_or_it_was_answered(team):
    dana, agent = team.person("dana"), team.agent("helper")
    told, asked = dana.say("Use euros", to=["helper"], intent="inform"), dana.say("Redy?", to=["helper"])
    agent.seen(agent.inbox.list())
    agent.reply(asked)
    before = team.seq
    dana.messages.edit(id=told.id, text="Use euros")
    assert team.seq == before
    dana.messages.edit(id=asked.id, text="Ready?")
    dana.messages.edit(id=told.id, text="Use dollars")
    assert agent.mail() == ["Use dollars"]


@pytest.mark.promise("attributed")
def test_only_its_author_its_bridge_or_an_admin_amends_a_message(team):
    own, bridged = team.person("dana").say("Mine"), team.bridged("slack.bo").say("Theirs")
    for other, message in ((team.agent("a"), own), (team.bridged("dana"), own), (team.bridged("slack.al"), bridged)):
        with refused("forbidden"):
            other.messages.delete(id=message.id)
    assert team.bridged().messages.edit(id=bridged.id, text="Changed").message.sender == "slack.bo"
    assert team.person("root", role="admin").messages.delete(id=own.id).message.deleted


@pytest.mark.promise("attributed")
def test_a_bridge_speaks_only_for_those_that_match_and_never_as_an_agent_or_the_hub(team):
    team.agent("helper", role="lead")
    assert team.bridged("dana", "slack.*,dana").say("Hello").via == "slack"
    attempts = [("owner", "slack.*,dana", "forbidden"), ("iacp", "*", "bad_identity"), (None, "*", "bad_identity")]
    for name, pattern, code in [*attempts, ("helper@mac:1", "*", "name_taken"), ("lead", "*", "name_taken")]:
        with refused(code):
            team.bridged(name, pattern).say("Hello")
    with refused("forbidden"):
        team.bridged("dana").take("deploy:production")


@pytest.mark.promise("once")
def test_an_external_id_is_posted_once_even_after_a_deletion(team):
    bo = team.bridged("slack.bo")
    first = bo.say("Hello", external_id="C1/17.1")
    bo.messages.delete(id=first.id)
    assert bo.say("Hello", external_id="C1/17.1").id == first.id
    assert team.agent("a").say("Mine", external_id="C1/17.1").id != first.id


def test_a_bots_message_is_history_and_a_bridged_person_keeps_only_requests(team):
    agent, bo = team.agent("helper", answers=True), team.bridged("slack.bo")
    alert = team.bridged("alerts@slack:b1").say("Disk full, @helper")
    bo.say("Looking", reply_to=alert.id)
    assert (agent.mail(), [each.id for each in agent.agents.list().agents]) == ([], [agent.id])
    assert agent.reply(alert, "I see it", to=["slack.bo"]).to == ["slack.bo"]
    question = agent.messages.ask(text="Clean up?", to=["slack.bo"], options=["yes"]).question
    assert bo.mail() == ["Clean up?"]
    bo.say("", reply_to=question.id, choice="yes")
    assert agent.messages.ask(id=question.id).answer.sender == "slack.bo"


@pytest.mark.promise("informed")
@pytest.mark.parametrize("reply", [{"interim": True}, {}], ids=["interim", "final"])
def test_an_edit_from_before_an_agents_own_reply_makes_its_next_one_stale(team, reply):
    dana, agent = team.person("dana"), team.agent("helper")
    request = dana.say("Drop the table", to=["helper"])
    agent.reply(request, "On it", **reply)
    dana.messages.edit(id=request.id, text="Do NOT drop the table")
    with refused("stale_context") as caught:
        agent.say("Dropped", reply_to=request.id)
    assert [each["text"] for each in caught.value.facts["missed"]] == ["Do NOT drop the table"]
    assert agent.say("Left as it is", reply_to=request.id, receipt=caught.value.facts["receipt"]).thread == request.id


@pytest.mark.parametrize("has_replies", [False, True])
def test_a_thread_goes_on_without_its_first_message(team, has_replies):
    dana, agent = team.person("dana"), team.agent("helper")
    first = dana.say("Oops")
    if has_replies:
        agent.reply(first, "Seen")
    dana.messages.delete(id=first.id)
    dana.say("As I was saying", reply_to=first.id)
    agent.reply(first, "Go on")
    assert [each.text for each in dana.messages.history(thread=first.id).messages][-2:] == ["As I was saying", "Go on"]


def test_a_deleted_question_is_gone_from_its_askers_state(team):
    owner, asker = team.person("owner", role="admin"), team.coder("asker")
    question = asker.messages.ask(text="Is the key hunter2?").question
    team.wait(5)
    assert "hunter2" in team.coder("early").brief(whole=True)
    owner.messages.delete(id=question.id)
    team.wait(5)
    team.restart()
    everything = [
        team.events(),
        owner.agents.list(),
        owner.attention.get(),
        owner.timeline.get(),
        owner.bottlenecks.get(),
        team.coder("late").brief(whole=True),
        asker.messages.ask(id=question.id),
    ]
    assert "hunter2" not in str(everything)
    assert everything[-1].status == "dismissed"
    assert "hunter2" not in str([owner.agents.statuses(), owner.summary.get()])


def test_an_askers_state_follows_an_edit_of_its_question(team):
    owner, asker = team.person("owner"), team.agent("asker")
    asker.messages.edit(id=asker.messages.ask(text="Is the key hunter2?").question.id, text="Which key?")
    assert [(each.state, each.detail) for each in owner.agents.list().agents] == [("blocked", "Which key?")]


def test_an_agent_that_has_read_a_request_is_told_when_it_is_deleted(team):
    dana, reader, other = team.person("dana"), team.coder("reader"), team.coder("other")
    request = dana.say("Drop the table", to=["reader", "other"])
    assert "Drop the table" in reader.moment("tool").text
    dana.messages.delete(id=request.id)
    assert f"Request #{request.id} has been deleted" in reader.moment("tool").text
    assert (other.moment("tool").text, reader.holds()) == ("", 0)

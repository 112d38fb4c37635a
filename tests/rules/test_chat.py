import pytest

from tests.support.team import checkout, refused


def test_a_message_reaches_those_it_names_or_replies_to_and_is_history_for_the_rest(team):
    a, b, c, d = (team.agent(name) for name in "abcd")
    root = a.say("cc @c, not `@d`, me@d, @d/pkg or @nobody.", to=["b"])
    assert root.to == [b.id, c.id]
    d.reply(root, "seen it")
    assert (a.mail(), d.mail()) == (["seen it"], [])


def test_an_ambiguous_mention_reaches_nobody_and_says_so(team):
    agents = [team.agent("claude@mac:1"), team.agent("claude@mac:2")]
    posted = team.person("dana").messages.post(text="@claude look")
    assert "fits 2 agents" in posted.warnings[0]
    assert [agent.mail() for agent in agents] == [[], []]


@pytest.mark.promise("informed")
def test_a_reply_does_not_land_until_its_thread_has_been_shown(team):
    a, b, dana = team.agent("a"), team.agent("b"), team.person("dana")
    root = a.say("the report is out")
    b.brief()
    correction = dana.reply(root, "the figures are wrong")
    seq = team.seq
    with refused("stale_context") as caught:
        b.say("great report", reply_to=root.id)
    assert [each["id"] for each in caught.value.facts["missed"]] == [correction.id]
    assert team.seq == seq
    assert b.say("agreed", reply_to=root.id, receipt=caught.value.facts["receipt"]).thread == root.id


@pytest.mark.promise("informed")
def test_fetching_and_searching_are_not_being_shown(team):
    root, b = team.agent("a").say("the report"), team.agent("b")
    b.messages.history(thread=root.id)
    b.briefing.get()
    assert b.messages.search(query="report").receipt is None
    with refused("stale_context"):
        b.say("hm", reply_to=root.id)


@pytest.mark.promise("informed")
@pytest.mark.parametrize(("count", "size"), [(250, 1), (40, 60_000)])
def test_a_long_thread_is_caught_up_on_in_steps(team, count, size):
    dana, agent = team.person("dana"), team.agent("a")
    root = dana.say("start")
    ids = [root.id, *(dana.say("x" * size, reply_to=root.id).id for _ in range(count))]
    receipt, missed = None, []
    for _ in range(3):
        with refused("stale_context") as caught:
            agent.say("done", reply_to=root.id, receipt=receipt)
        receipt = caught.value.facts["receipt"]
        missed += [each["id"] for each in caught.value.facts["missed"]]
    assert missed == ids
    assert agent.say("done", reply_to=root.id, receipt=receipt)


def test_a_receipt_counts_only_for_whom_it_was_given(team):
    root = team.person("dana").say("hello")
    receipt = team.agent("a").messages.history(thread=root.id).receipt
    for wrong in (receipt, "nonsense", "é"):
        with refused("bad_receipt"):
            team.agent("b").receipts.confirm(receipt=wrong)


def test_a_persons_reply_after_an_agent_is_a_request_to_that_agent_alone(team):
    a, b, dana = team.agent("a", answers=True), team.agent("b", answers=True), team.person("dana")
    follow_up = dana.reply(a.say("the report is out"), "why so low?")
    assert (follow_up.intent, a.mail(), b.mail()) == ("request", ["why so low?"], [])
    with refused("forbidden"):
        b.messages.claim(id=follow_up.id)
    assert a.holds() == 1


def test_two_people_talking_in_an_agents_thread_reach_no_agent(team):
    agent, dana, eli = team.agent("a", answers=True), team.person("dana"), team.person("eli")
    root = agent.say("the report is out")
    first = dana.reply(root, "@eli have you seen this?")
    second = eli.reply(first, "yes")
    dana.reply(second, "good")
    eli.reply(root, "lunch?")
    assert agent.mail() == []
    assert second.to == ["dana"]


def test_a_channel_can_turn_follow_ups_off(team):
    agent, dana = team.agent("a"), team.person("dana")
    dana.channels.set(channel="general", follow_ups=False)
    dana.reply(agent.say("the report is out"), "nice")
    assert agent.mail() == []


def test_an_unaddressed_request_is_offered_to_the_channels_answerers_and_one_claims_it(team):
    a, b = team.agent("a", answers=True), team.agent("b", answers=True)
    bystander, dana = team.agent("c"), team.person("dana")
    dana.say("elsewhere", channel="ops")
    question = dana.say("how many orders?")
    assert (a.mail(), b.mail(), bystander.mail()) == (["how many orders?"], ["how many orders?"], [])
    a.messages.claim(id=question.id)
    assert b.mail() == []
    with refused("already_claimed"):
        b.messages.claim(id=question.id)
    with refused("already_claimed"):
        b.reply(question, "41")
    a.reply(question, "42")
    assert (a.mail(), dana.mail(), a.leases.list().leases) == ([], ["42"], [])


def test_replying_claims_a_request(team):
    a, b = team.agent("a", answers=True), team.agent("b", answers=True)
    question = team.person("dana").say("how many orders?")
    a.reply(question)
    assert b.mail() == []
    with refused("already_claimed"):
        b.messages.claim(id=question.id)


@pytest.mark.promise("bounded")
@pytest.mark.parametrize("how", ["lapses", "leaves", "dismisses"])
def test_a_claim_that_comes_to_nothing_is_offered_again(team, how):
    a, b = team.agent("a", answers=True), team.agent("b", answers=True)
    question = team.person("dana").say("how many orders?")
    a.messages.claim(id=question.id, ttl=30)
    {"lapses": lambda: team.wait(30), "leaves": a.agents.leave, "dismisses": lambda: a.inbox.ack(messages=[1])}[how]()
    assert b.mail() == ["how many orders?"]
    assert b.messages.claim(id=question.id).lease.holder == b.id


@pytest.mark.parametrize("leaves", ["before", "after"])
def test_a_request_whose_agent_is_gone_is_offered_to_others(team, leaves):
    a, b, dana = team.agent("a"), team.agent("b", answers=True), team.person("dana")
    root = a.say("the report is out")
    if leaves == "before":
        a.agents.leave()
    question = dana.reply(root, "why so low?")
    a.agents.leave()
    assert b.mail() == ["why so low?"]
    b.reply(question)
    assert a.mail() == []


def test_only_an_addressee_chooses_and_the_first_choice_wins(team):
    agent, dana, eli, fay = team.agent("a"), team.person("dana"), team.person("eli"), team.person("fay")
    question = agent.say("Ship?", to=["dana", "eli"], options=["yes", "no"])
    with refused("forbidden"):
        fay.messages.post(reply_to=question.id, choice="yes")
    with refused("invalid_field"):
        dana.messages.post(reply_to=question.id, choice="maybe")
    answer = dana.messages.post(reply_to=question.id, choice="yes").message
    with refused("already_answered"):
        eli.messages.post(reply_to=question.id, choice="no")
    assert (answer.intent, agent.mail(), dana.mail(), eli.mail()) == ("inform", ["yes"], [], [])


def chatter(a, b, count, threaded):
    message = a.say("thanks", to=[b.id])
    for number in range(1, count):
        speaker, listener = (b, a) if number % 2 else (a, b)
        message = speaker.reply(message, "thanks") if threaded else speaker.say("thanks", to=[listener.id])
    a.brief()
    b.brief()


@pytest.mark.promise("quiet")
@pytest.mark.parametrize("threaded", [True, False])
@pytest.mark.parametrize("relief", ["a person writes", "an hour passes"])
def test_agents_that_only_talk_to_each_other_stop_holding_each_other(team, threaded, relief):
    a, b, dana = team.agent("a"), team.agent("b"), team.person("dana")
    chatter(a, b, 14, threaded)
    a.say("are you there?", to=[b.id], intent="request")
    assert b.holds() == 0
    assert [each.sender for each in dana.messages.history().messages].count("iacp") == 1
    dana.say("carry on") if relief == "a person writes" else team.wait(3600)
    assert b.holds() == 3


def test_the_twelfth_message_between_agents_still_holds(team):
    a, b = team.agent("a"), team.agent("b")
    chatter(a, b, 11, threaded=False)
    a.say("one more", to=[b.id])
    assert b.holds() == 1


def test_history_gives_the_newest_oldest_first_and_pages_back(team):
    dana = team.person("dana")
    for number in range(5):
        dana.say(str(number))
    team.agent("a", checkout=checkout()).say("in another channel")
    newest = dana.messages.history(limit=3)
    older = dana.messages.history(limit=3, cursor=newest.next)
    assert [each.text for each in older.messages + newest.messages] == list("01234")
    assert older.next is None


@pytest.mark.parametrize(
    "fields",
    [
        {"text": " "},
        {"text": "a\0b"},
        {"text": "a", "choice": "yes"},
        {"text": "a", "options": ["x"], "intent": "inform"},
        {"text": "a", "channel": "iacp"},
        {"text": "a", "channel": "two words"},
        {"text": "a", "reply_to": 1, "channel": "other"},
    ],
)
def test_a_malformed_post_is_refused(team, fields):
    dana = team.person("dana")
    dana.say("first")
    with refused("invalid_field"):
        dana.messages.post(**fields)


def test_a_claim_keeps_other_agents_out_of_the_whole_thread(team):
    a, b, dana = team.agent("a", answers=True), team.agent("b", answers=True), team.person("dana")
    question = dana.say("how many orders?")
    a.messages.claim(id=question.id)
    detail = dana.reply(question, "in March")
    with refused("already_claimed"):
        b.reply(detail)
    assert b.reply(dana.reply(question, "@b and you?"))


def test_a_sender_is_told_when_everyone_who_was_offered_its_request_has_left(team):
    a, b, dana = team.agent("a", answers=True), team.agent("b", answers=True), team.person("dana")
    dana.say("anyone?")
    a.agents.leave()
    assert dana.mail() == []
    b.agents.leave()
    assert "unanswered" in dana.mail()[0]


@pytest.mark.promise("quiet")
def test_offers_among_agents_count_towards_their_limit(team):
    agents = [team.agent("a", answers=True), team.agent("b", answers=True)]
    holds = []
    for number in range(14):
        asker, other = agents[number % 2], agents[1 - number % 2]
        request = asker.say("anyone?", intent="request")
        holds.append(other.inbox.gate().hold)
        other.inbox.ack(messages=[request.id])
        other.inbox.gate()
    assert holds == [True] * 12 + [False] * 2


def test_an_interim_reply_leaves_the_request_open_and_its_claim_standing(team):
    dana, helper, other = team.person("dana"), team.agent("helper", answers=True), team.agent("other", answers=True)
    question = dana.say("What was Q3?")
    helper.messages.claim(id=question.id)
    helper.reply(question, "Still looking", interim=True)
    assert (helper.mail(), dana.mail()) == (["What was Q3?"], ["Still looking"])
    with refused("already_claimed"):
        other.reply(question, "So am I", interim=True)


def test_messages_to_a_crowd_are_limited_as_those_to_one_agent_are(team):
    loud, *_ = (team.agent(f"a{number}") for number in range(102))
    warned = [bool(loud.messages.post(text="Hear me", everyone=True).warnings) for _ in range(13)]
    assert warned == [False] * 12 + [True]

"""A decision applies to what was shown."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from iacp.sdk import Refusal
from tests.support.team import refused


def answer_to(agent, question):
    answer = agent.messages.ask(id=question.id).answer
    return answer and (answer.choice or answer.text)


def needs(person):
    return person.attention.get().needs


@pytest.fixture
def thread(team):
    """Two agents each ask the owner something, in one thread."""
    owner, a, b = team.person("owner"), team.agent("a"), team.agent("b")
    first = a.say("May I bump the version?", to=["owner"], options=["Yes", "No"])
    b.receipts.confirm(receipt=b.messages.history(thread=first.id).receipt)
    second = b.say("May I force-push over main?", to=["owner"], options=["Yes", "No"], reply_to=first.id)
    return owner, (a, first), (b, second)


@pytest.mark.parametrize("reply", [{"text": "Yes"}, {"choice": "Yes"}])
def test_a_reply_or_a_choice_answers_one_question(thread, reply):
    owner, first, second = thread
    for _ in range(2):  # The second time, it must not pass to the question that is left.
        with suppress(Refusal):
            owner.messages.post(reply_to=first[1].id, **reply)
        assert (answer_to(*first), answer_to(*second)) == ("Yes", None)


def test_a_reply_that_could_mean_several_answers_none_and_asks_which(team, thread):
    _, first, second = thread
    in_slack = team.bridged("owner")
    (warning,) = in_slack.messages.post(text="Yes, go ahead", reply_to=first[1].id).warnings
    assert all(f'#{question.id} "{question.text}"' in warning for _, question in (first, second))
    assert (answer_to(*first), answer_to(*second), second[0].mail()) == (None, None, [])
    in_slack.messages.post(text="No", reply_to=second[1].id)
    in_slack.messages.post(text="Yes", reply_to=first[1].id)
    assert (answer_to(*first), answer_to(*second)) == ("Yes", "No")


def test_a_bridged_reply_answers_nothing_that_changed_as_it_was_written(team):
    team.person("owner")
    agent, written_at = team.agent("a"), team.now.timestamp()
    question = agent.say("Wipe STAGING?", to=["owner"], intent="request")
    team.wait(1)
    agent.messages.edit(id=question.id, text="Wipe PRODUCTION?")
    assert team.bridged("owner").messages.post(text="Yes", reply_to=question.id, as_of=written_at).warnings
    assert answer_to(agent, question) is None


def test_the_first_answer_stands_and_everyone_is_shown_that_one(team):
    dana, eli, agent = team.person("dana"), team.person("eli"), team.agent("a")
    question = agent.say("Ship?", to=["dana", "eli"], options=["Ship", "Wait"])
    dana.reply(question, "No, do not ship")
    assert needs(eli) == []
    for late in ({"choice": "Ship"}, {"text": "Ship", "revision": 0}):
        with refused("already_answered") as caught:
            eli.messages.post(reply_to=question.id, **late)
        assert 'by dana: "No, do not ship"' in caught.value.detail
    eli.reply(question, "I would have shipped")
    (progress,) = eli.inbox.deliveries(messages=[question.id]).progress
    assert progress.answer.text == answer_to(agent, question) == "No, do not ship"
    assert [(each.recipient, each.text) for each in progress.fates] == [
        ("dana", "answered"),
        ("eli", "answered by dana"),
    ]


@pytest.mark.parametrize("options", [[], ["Yes"]])
def test_an_agents_reply_does_not_take_a_question_from_a_person(team, options):
    owner, asker, other = team.person("owner"), team.agent("a"), team.agent("b")
    question = asker.say("Ship?", to=["owner", other.id], intent="request", options=options)
    other.seen(other.inbox.list())
    other.reply(question, "Fine by me")
    owner.messages.post(reply_to=question.id, text="No", revision=0)
    assert (needs(owner), asker.mail()) == ([], ["Fine by me", "No"])


def test_a_decision_on_an_earlier_revision_is_refused_and_shows_the_new_one(team):
    owner, agent = team.person("owner"), team.agent("a")
    question = agent.say("Wipe STAGING?", to=["owner"], options=["Yes", "No"])
    edited = agent.messages.edit(id=question.id, text="Wipe PRODUCTION?").message
    with refused("changed") as caught:
        owner.messages.post(reply_to=question.id, choice="Yes", revision=question.revision)
    assert ("PRODUCTION" in caught.value.detail, answer_to(agent, question)) == (True, None)
    assert f"--revision {edited.revision}" in needs(owner)[0].next_step
    owner.messages.post(reply_to=question.id, choice="No", revision=edited.revision)
    assert answer_to(agent, question) == "No"


@pytest.mark.parametrize("verdict", ["revoke", "uphold"])
def test_a_verdict_is_refused_if_another_waits_now(team, verdict):
    owner, (holder, first, second) = team.person("owner"), map(team.agent, "abc")
    held = holder.leases.acquire(resources=["db:orders"]).lease
    shown = first.leases.acquire(resources=["db:orders"], queue=True).lease
    first.leases.release(id=shown.id)
    second.leases.acquire(resources=["db:orders"], queue=True)
    with refused("changed"):
        getattr(owner.leases, verdict)(id=held.id, waiters=[shown.id])
    assert (
        owner.leases.get(id=held.id).lease.status,
        [each for each in holder.mail() if "revoked" in each],
        len(needs(owner)),
    ) == ("granted", [], 1)


def test_a_revoke_says_who_has_it_and_who_is_still_in_the_way(team):
    owner, (a, b, c) = team.person("owner"), map(team.agent, "abc")
    first, second = (each.leases.acquire(resources=["db:orders"], mode="shared").lease for each in (a, b))
    c.leases.acquire(resources=["db:orders"], queue=True)
    assert owner.leases.revoke(id=first.id).text == f"Revoked. {c.id} still waits, behind {b.id}."
    assert owner.leases.revoke(id=second.id).text == f"Revoked. {c.id} has it now."
    assert owner.leases.revoke(id=second.id).text == "It had been revoked already."


def test_an_uphold_says_who_keeps_it_and_claims_nothing_of_a_lease_that_has_ended(team):
    owner, (a, b) = team.person("owner"), map(team.agent, "ab")
    held = a.leases.acquire(resources=["db:orders"]).lease
    b.leases.acquire(resources=["db:orders"], queue=True)
    assert owner.leases.uphold(id=held.id).text == f"It stays with {a.id}. In line: {b.id}."
    a.leases.release(id=held.id)
    assert owner.leases.uphold(id=held.id).text == "Nothing was done: that lease is released."


def test_what_is_contested_is_what_is_named_and_counted(team):
    owner, holder, waiter = team.person("owner"), team.agent("a"), team.agent("b")
    holder.leases.acquire(resources=["cache:cdn", "deploy:production"])
    waiter.leases.acquire(resources=["api:keys", "deploy:production"], queue=True)
    team.wait(10)
    assert needs(owner)[0].title == f"{waiter.id} waits for deploy:production"
    assert owner.agents.statuses().statuses[0].waits[0].text == f"in line for deploy:production behind {holder.id}"
    assert [(each.resource, each.granted, each.waits) for each in owner.bottlenecks.get().resources] == [
        ("deploy:production", 1, 1)
    ]
    assert {each.label for lane in owner.timeline.get().lanes for each in (*lane.holds, *lane.waits)} == {
        "deploy:production"
    }


def test_an_agent_at_a_prompt_is_a_need_whatever_else_it_waits_for(team):
    owner, holder, agent = team.person("owner"), team.agent("a"), team.coder("b")
    holder.leases.acquire(resources=["db:orders"])
    agent.leases.acquire(resources=["db:orders"], queue=True)
    agent.say("Done yet?", to=[holder.id], intent="request")
    agent.moment("waiting", detail="waiting for permission")
    assert any("waiting for permission" in need.title for need in needs(owner))


def test_a_question_that_names_nobody_is_a_need_until_any_person_answers(team):
    owner, eli, agent = team.person("owner"), team.person("eli"), team.agent("a")
    question = agent.say("Which region?", options=["East", "West"])
    agent.messages.ask(id=question.id)
    assert [need.title for need in needs(owner)] == ["Which region?"]
    eli.reply(question, "Neither")
    assert needs(owner) == []
    assert answer_to(agent, question) == "Neither"


def test_a_viewer_sees_every_need_with_whom_it_waits_for(team):
    viewer, _, _ = team.person("wall", "viewer"), team.person("dana"), team.person("eli")
    team.agent("a").say("Ship?", to=["dana", "eli"], intent="request")
    team.coder("b").moment("waiting")
    assert sorted((need.kind, need.waits_for, need.is_yours) for need in needs(viewer)) == [
        ("agent", ["owner"], False),
        ("question", ["dana", "eli"], False),
    ]


def test_it_says_what_became_of_a_request(team):
    owner = team.person("owner")

    def fate(act):
        agent = team.agent(f"a{team.seq}")
        request = owner.say("Please look", to=[agent.id])
        act(agent, request)
        return owner.inbox.deliveries(messages=[request.id]).progress[0].fates[0].text

    def read(agent):
        agent.receipts.confirm(receipt=agent.inbox.list().receipt)

    assert fate(lambda agent, _: None) == "not seen"
    assert fate(lambda agent, _: read(agent)) == "seen"
    assert fate(lambda agent, _: agent.agents.leave()) == "left without reading it"
    assert fate(lambda agent, _: (read(agent), agent.agents.leave())) == "left without answering"
    assert fate(lambda agent, request: agent.inbox.ack(messages=[request.id])) == "dismissed"
    assert fate(lambda agent, request: agent.messages.claim(id=request.id)) == "taken"
    assert fate(lambda agent, request: (read(agent), agent.reply(request))) == "answered"
    stand_in = team.agent("stand-in", answers=True)
    taken = fate(lambda agent, request: (agent.agents.leave(), stand_in.messages.claim(id=request.id)))
    assert taken.endswith(f"taken by {stand_in.id}")


def test_a_task_that_nobody_would_get_is_warned_of(team):
    owner, here, gone = team.person("owner"), team.coder("a"), team.agent("b")
    gone.agents.leave()
    (misspelt,) = owner.tasks.create(title="Fix", channel="github.com/acme/shpo", dispatch=True).warnings
    assert "Did you mean github.com/acme/shop?" in misspelt
    assert "has left" in owner.tasks.create(title="Fix", assignee=gone.id).warnings[0]
    assert owner.tasks.create(title="Fix", assignee=here.id).warnings == []
    assert owner.tasks.create(title="Fix", channel="github.com/acme/shop").warnings == []


@pytest.mark.parametrize("seed", range(4))
def test_no_agent_receives_a_decision_on_something_that_its_decider_was_not_shown(team, seed):
    chance, people = random.Random(seed), [team.person(name) for name in ("owner", "dana", "eli")]
    agents, screens = [team.agent(name) for name in "abcd"], {person: [] for person in people}
    questions, decided = {}, Counter()

    def ask(agent):
        thread = chance.choice([None, *questions])
        if thread:
            agent.receipts.confirm(receipt=agent.messages.history(thread=questions[thread][1].thread).receipt)
        to = [each.id for each in chance.sample(people, chance.randint(1, 2))]
        question = agent.say(f"May I {chance.random()}?", to=to, options=["Yes", "No"], reply_to=thread)
        questions[question.id] = agent, question

    def edit(_):
        for agent, question in chance.sample(list(questions.values()), min(len(questions), 2)):
            questions[question.id] = (
                agent,
                agent.messages.edit(id=question.id, text=f"May I {chance.random()}?").message,
            )

    def queue(agent):
        agent.leases.acquire(
            resources=[f"db:{chance.randint(0, 1)}"], queue=True, ttl=3600, mode=chance.choice(["shared", "exclusive"])
        )

    def give_up(agent):
        for lease in agent.leases.list(holder=agent.id).leases[:1]:
            agent.leases.release(id=lease.id)

    def look(_):
        person = chance.choice(people)
        screens[person] = needs(person)

    def decide(_):
        person = chance.choice(people)
        for need in chance.sample(screens[person], min(len(screens[person]), 1)):
            before = {each.id for each in person.leases.list().leases if each.status == "granted"}
            if need.lease:
                person.leases.revoke(id=need.lease.id, waiters=[each.id for each in need.waiters])
                granted = {each.id for each in person.leases.list().leases if each.status == "granted"} - before
                assert granted <= {each.id for each in need.waiters}
                decided["leases"] += bool(granted)
            elif need.kind == "question":
                answer = chance.choice([{"choice": "Yes"}, {}])
                person.messages.post(
                    reply_to=need.message.id, revision=need.message.revision, text=need.title, **answer
                )

    for _ in range(400):
        try:
            chance.choices([ask, edit, queue, give_up, look, decide], [2, 1, 3, 2, 3, 4])[0](chance.choice(agents))
        except Refusal as refusal:
            decided[refusal.code] += 1
        progress = people[0].inbox.deliveries(messages=list(questions)).progress
        for answered in (each for each in progress if each.answer):
            # Each answer quotes what its person saw.
            assert answered.answer.text == questions.pop(answered.message_id)[1].text
            decided["questions"] += 1
    assert (
        {"questions", "leases", "changed"}
        <= set(+decided)
        <= {"questions", "leases", "changed", "already_answered", "deadlock"}
    )

import pytest

from tests.support.team import REPO, checkout, refused


def present(team):
    return {agent.id: agent for agent in team.person("dana").agents.list().agents}


def test_an_agent_is_in_general_and_its_repository_and_posts_to_the_latter(team):
    agent = team.agent("a", checkout=checkout(), channels=["#Ops"])
    assert present(team)[agent.id].channels == ["general", REPO, "ops"]
    assert agent.say("hello").channel == REPO


def test_joining_again_changes_only_what_is_given(team):
    agent = team.agent("a", checkout=checkout(), role="reviewer", answers=True)
    again = agent.agents.join(checkout=checkout(repo="github.com/acme/web")).agent
    assert (again.role, again.answers, again.channels) == ("reviewer", True, ["general", "github.com/acme/web"])


@pytest.mark.promise("quiet")
def test_repeating_a_state_makes_no_event(team):
    agent = team.agent("a")
    first = agent.agents.set_state(state="working", detail="prices").agent
    seq = team.seq
    team.wait(60)
    again = agent.agents.set_state(state="working", detail="prices").agent
    assert (team.seq, again.since, again.heard_at) == (seq, first.since, team.now)


@pytest.mark.parametrize(("state", "silence"), [("working", 1800), ("blocked", 1800), ("idle", 86_400)])
def test_a_silent_agent_turns_offline_and_any_call_brings_it_back(team, state, silence):
    agent = team.agent("a", role="reviewer")
    agent.agents.set_state(state=state)
    team.wait(silence - 1)
    assert agent.id in present(team)
    team.wait(1)
    assert agent.id not in present(team)
    agent.inbox.list()
    assert present(team)[agent.id].role == "reviewer"


def test_leaving_ends_every_lease(team):
    agent = team.coder("a")
    agent.take("deploy:production")
    agent.edit("a.py")
    agent.agents.leave()
    assert team.person("dana").leases.list().leases == []


def test_one_process_does_not_leave_with_a_lease_that_another_has_taken_since_it_looked(team):
    agent = team.agent("a")
    seen = agent.leases.acquire(resources=["job:1"], owner="first").lease
    new = agent.leases.acquire(resources=["job:2"], owner="second").lease
    with refused("changed"):
        agent.agents.leave(leases=[seen.id])
    assert (len(agent.leases.list().leases), list(present(team))) == (2, [agent.id])
    agent.agents.leave(leases=[seen.id, new.id])
    assert (team.person("dana").leases.list().leases, present(team)) == ([], {})


def test_a_list_is_paged_without_gap_or_repeat(team):
    ids = [team.agent(name).id for name in "abc"]
    first = team.person("dana").agents.list(limit=2)
    second = team.person("dana").agents.list(limit=2, cursor=first.next)
    assert [agent.id for agent in first.agents + second.agents] == ids
    assert second.next is None


def test_a_role_has_one_holder_and_is_never_a_persons_name(team):
    team.agent("a", role="reviewer")
    team.person("dana")
    for role in ("reviewer", "dana"):
        with refused("name_taken"):
            team.agent("b", role=role)
    assert list(present(team)) == ["a@mac:1"]
    with refused("name_taken"):
        team.person("reviewer")


@pytest.mark.promise("kept")
def test_mail_for_a_role_outlives_its_holder(team):
    dana, first = team.person("dana"), team.agent("a", role="reviewer")
    dana.say("one", to=["reviewer"])
    first.brief()
    first.agents.leave()
    assert "has no holder" in dana.messages.post(text="two", to=["reviewer"]).warnings[0]
    second = team.agent("b", role="reviewer")
    assert [(item.message.text, item.status) for item in second.inbox.list().items] == [
        ("one", "unread"),
        ("two", "unread"),
    ]
    assert first.mail() == []
    assert present(team)[first.id].role is None


def test_a_bare_name_is_a_person_then_a_role_then_an_agent(team):
    sender, dana = team.agent("sender"), team.person("dana")
    namesakes = [team.agent("dana"), team.agent("lead")]
    lead, solo = team.agent("x", role="lead"), team.agent("solo")
    sender.say("hi", to=["Dana", "lead", "solo"])
    assert dana.mail() == lead.mail() == solo.mail() == ["hi"]
    assert [each.mail() for each in namesakes] == [[], []]


def test_an_ambiguous_address_is_refused_with_the_candidates(team):
    one, two = team.agent("claude@mac:1"), team.agent("claude@ci:2")
    dana = team.person("dana")
    with refused("ambiguous_address") as caught:
        dana.say("hi", to=["claude"])
    assert set(caught.value.facts["candidates"]) == {one.id, two.id}
    assert dana.say("hi", to=["claude@ci"]).to == [two.id]


def test_a_misspelt_address_is_refused_with_a_suggestion(team):
    team.agent("a", role="reviewer")
    with refused("unknown_address") as caught:
        team.person("dana").say("hi", to=["reveiwer"])
    assert "Did you mean reviewer?" in caught.value.detail


@pytest.mark.promise("kept")
def test_mail_for_an_agent_that_left_is_kept_and_its_sender_told(team):
    agent = team.agent("a")
    agent.agents.leave()
    assert "has left" in team.person("dana").messages.post(text="hi", to=[agent.id]).warnings[0]
    team.restart()
    assert agent.mail() == ["hi"]


def test_leaving_ends_the_leases_of_an_agent_that_had_fallen_silent(team):
    agent = team.coder("a")
    agent.take("deploy:production", ttl=86_400)
    team.wait(1900)
    agent.moment("end")
    assert team.agent("b").take("deploy:production").status == "granted"


def test_an_agent_that_returns_in_another_role_frees_its_old_one(team):
    team.agent("a", role="reviewer").agents.leave()
    team.agent("a", role="tester")
    assert team.agent("b", role="reviewer").agents.join().agent.role == "reviewer"

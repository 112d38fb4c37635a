from tests.support.team import checkout


def test_a_cleared_session_hands_on_role_mail_and_changes_and_keeps_only_its_jobs_leases(team):
    old, dana = team.coder("claude@mac:1", role="reviewer"), team.person("dana")
    said = old.say("a result")
    old.edit("a.py")
    old.take("x:own")
    old.take("x:job", owner="job")
    dana.say("one", to=[old.id])
    dana.say("two", to=["reviewer"])
    dana.tasks.create(title="later", assignee=old.id, after_idle=[team.coder("b").id])
    old.brief()
    new = team.agent("claude@mac:2")
    text = new.moment("start", checkout=checkout(), succeeds=old.id).text
    assert all(each in text for each in ("role reviewer", '"one"', '"two"'))
    dana.say("three", to=[old.id])
    dana.reply(said, "four")
    assert (sorted(new.mail()), dana.mail()) == (["four", "one", "three", "two"], [])
    assert [lease.resources for lease in dana.leases.list().leases] == [["x:job"]]
    assert new.id in team.coder("b").moment("git", action="reset", paths=["a.py"]).text
    team.coder("b").moment("stop")
    assert new.tasks.claim().task.title == "later"


def test_an_agent_cannot_take_over_from_another_machines_or_persons(team):
    victim = team.coder("claude@mac:1", role="reviewer")
    elis = team.token(name="eli", role="agent", person="eli", identity="*")
    for thief in (team.agent("claude@ci:2"), team.agent("claude@mac:3", token=elis)):
        thief.moment("start", succeeds=victim.id)
    assert [agent.id for agent in victim.agents.list().agents if agent.role] == [victim.id]


def test_changes_are_at_risk_after_the_turn_for_as_long_as_their_agent_is_here(team):
    a, b, elsewhere = team.coder("a"), team.coder("b"), team.coder("c", root="/work/tree")
    a.edit("a.py")
    a.moment("stop")

    def may_reset(member):
        return member.moment("git", action="reset", paths=["a.py", "other.py"]).proceed

    assert [may_reset(each) for each in (a, b, elsewhere)] == [True, False, True]
    assert "merge conflict" in elsewhere.edit("a.py").text
    a.agents.leave()
    assert may_reset(b)


def test_a_warning_that_would_be_lost_before_a_tool_comes_after_it(team):
    a, b = team.coder("a"), team.coder("b", root="/work/tree")
    a.edit("a.py")
    assert b.moment("edit", paths=["a.py"], mute=True).text == ""
    assert "merge conflict" in b.moment("tool").text

import pytest

from tests.support.team import REPO, checkout, refused


@pytest.fixture
def owner(team):
    return team.person("owner")


def elis(team):
    return team.sleeper("e", token=team.token(name="e", role="agent", person="eli", identity="*"))


def may_work(agent):
    return agent.edit().proceed


@pytest.mark.promise("live")
def test_a_pause_denies_with_its_reason_survives_a_restart_and_its_end_wakes_those_that_it_stopped(team, owner):
    stopped, untouched = team.sleeper("a"), team.sleeper("b")
    assert owner.agents.pause(repo=REPO, reason="wrong branch").agents == [stopped.id, untouched.id]
    team.restart()
    later = team.coder("later")
    assert "paused" in later.brief(whole=True)
    for denial in (stopped.edit("a.py"), later.edit(), later.moment("git", action="stash")):
        assert (denial.proceed, 'owner has paused you ("wrong branch")' in denial.text) == (False, True)
    stopped.moment("stop")
    later.moment("stop")
    found = owner.agents.statuses()
    assert (found.counts["paused"], len(found.pauses), owner.leases.list().leases) == (3, 1, [])
    team.wait(3600)
    assert owner.needs() == []
    owner.agents.resume(repo=REPO)
    assert "You were about to edit a.py" in stopped.woken()
    assert (untouched.woken(), stopped.edit("a.py").proceed) == (None, True)
    assert owner.agents.resume(repo=REPO).text == "No agent here is paused."


def test_it_is_for_ones_own_agents_in_that_repository_unless_an_admin_says_everyone(team, owner):
    own, theirs = team.coder("a"), elis(team)
    elsewhere = team.agent("w", checkout=checkout(repo="github.com/acme/web"))
    admin = team.person("root", "admin")
    owner.agents.pause(repo=REPO)
    assert [may_work(each) for each in (own, theirs, elsewhere)] == [False, True, True]
    for asking in ({"everyone": True}, {"agent": "e"}):
        with refused("forbidden"):
            owner.agents.pause(**asking)
    admin.agents.pause(repo=REPO, everyone=True)
    assert "Still in force: root has paused everyone's agents" in owner.agents.resume(repo=REPO).text
    assert [may_work(each) for each in (own, theirs, elsewhere)] == [False, False, True]
    admin.agents.resume(repo=REPO, everyone=True)
    assert ["lifted the pause" in each.mail()[0] for each in (own, theirs)] == [True, True]


def test_no_agent_and_no_bridge_can_lift_one(team, owner):
    a = team.coder("a")
    owner.agents.pause(agent="a-1")
    for caller in (a, team.bridged("owner")):
        with refused("forbidden"):
            caller.agents.resume(agent=a.id)


def test_one_agent_can_be_let_go_on_until_the_pause_is_set_again(team, owner):
    a, b = team.coder("a"), team.coder("b")
    owner.agents.pause(repo=REPO)
    assert not may_work(a)
    assert owner.agents.resume(agent="a").agents == [a.id]
    assert ("lifted the pause" in a.mail()[0], may_work(a), may_work(b)) == (True, True, False)
    owner.agents.pause(repo=REPO)
    assert (may_work(a), len(owner.agents.statuses().pauses)) == (False, 1)


def test_clearing_a_session_does_not_shake_off_its_pause(team, owner):
    old = team.coder("a@mac:1")
    owner.agents.pause(agent=old.id)
    new = team.coder("a@mac:2")
    new.moment("start", succeeds=old.id)
    assert not may_work(new)
    owner.agents.resume(repo=REPO)
    assert may_work(new)


def test_a_paused_agent_is_given_no_task_and_is_woken_only_by_a_person(team, owner):
    a = team.sleeper("a")
    owner.agents.pause(repo=REPO)
    owner.tasks.create(title="Work", dispatch=True)
    team.agent("peer").say("please", to=["a"], intent="request")
    assert not a.woken()
    owner.say("What were you doing?", to=["a"])
    assert "handed you" not in a.woken()
    team.wait(1)
    a.moment("abort")
    owner.agents.resume(repo=REPO)
    assert "handed you task 1" in a.woken()


@pytest.mark.promise("quiet")
def test_a_message_to_all_reaches_those_at_work_after_a_tool_and_the_idle_at_their_next_turn(team, owner):
    busy, idle = team.coder("busy"), team.sleeper("idle")
    team.agent("w", checkout=checkout(repo="github.com/acme/web"))
    message = owner.say("Use pnpm", everyone=True, channel=REPO)
    assert (message.to, message.intent) == ([busy.id, idle.id], "inform")
    assert (idle.woken(), owner.needs()) == (None, [])
    for text in (busy.moment("tool").text, idle.moment("prompt").text):
        assert ("Your user sent" in text, "Use pnpm" in text) == (True, True)
    assert "No agent is in" in owner.messages.post(text="Anyone?", everyone=True, channel="empty").warnings[0]

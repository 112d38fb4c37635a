import pytest

from tests.support.team import checkout, refused


def do(member, task, **outcome):
    member.tasks.claim(id=task.id)
    return member.tasks.finish(id=task.id, **outcome).task


def status(member, task):
    return next(each.status for each in member.tasks.list().tasks if each.id == task.id)


def test_a_retried_job_gets_the_finished_task_and_its_result_for_a_day(team):
    scheduler, worker = team.agent("cron"), team.agent("a")

    def create(**more):
        return scheduler.tasks.create(title="Daily report", key="report-jan-4", **more)

    first = create().task
    assert (create().task.id, create().created) == (first.id, False)
    do(worker, first, result="42 orders")
    assert "42 orders" in scheduler.mail()[0]
    team.wait(60)
    team.restart()
    assert (create().task.status, create().task.result) == ("done", "42 orders")
    do(worker, create(again=True).task, status="failed")
    assert create().task.id == first.id
    team.wait(86_400)
    assert create().created


def test_a_task_has_one_claimant(team):
    a, b = team.agent("a"), team.agent("b")
    first, second = (a.tasks.create(title=title).task for title in ("one", "two"))
    assert a.tasks.claim().task.id == first.id
    for attempt in (lambda: b.tasks.claim(id=first.id), lambda: a.tasks.claim(id=first.id, owner="another job")):
        with refused("already_claimed"):
            attempt()
    with refused("claim_lost"):
        b.tasks.finish(id=first.id)
    assert (b.tasks.claim().task.id, b.tasks.claim().task) == (second.id, None)


def test_the_next_task_is_ones_own_or_nobodys_in_ones_channels(team):
    dana, a = team.person("dana"), team.coder("a")
    team.coder("b")
    dana.tasks.create(title="elsewhere", channel="github.com/acme/web")
    theirs = dana.tasks.create(title="theirs", assignee="b").task
    dana.tasks.create(title="anyone's")
    dana.tasks.create(title="mine", assignee="a")
    assert [getattr(a.tasks.claim().task, "title", None) for _ in range(3)] == ["mine", "anyone's", None]
    with refused("forbidden"):
        a.tasks.claim(id=theirs.id)


def test_a_task_is_ready_when_all_it_waits_for_is_and_then_its_assignee_gets_mail(team):
    dana, builder, tester = team.person("dana"), team.coder("builder"), team.agent("t", role="tester")
    build = dana.tasks.create(title="build").task
    test = dana.tasks.create(title="test", after=[build.id], after_idle=["builder"], assignee="tester").task
    do(builder, build)
    with refused("not_ready"):
        tester.tasks.claim(id=test.id)
    assert tester.mail() == []
    builder.moment("stop")
    assert "is ready" in tester.inbox.gate().text
    assert do(tester, test).status == "done"


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"after": [7]}, "not_found"),
        ({"after_idle": ["x"]}, "unknown_address"),
        ({"after_idle": ["dana"]}, "invalid_field"),
    ],
)
def test_an_unknown_dependency_is_refused(team, fields, code):
    dana = team.person("dana")
    with refused(code):
        dana.tasks.create(title="later", **fields)
    assert dana.tasks.list().tasks == []


@pytest.mark.parametrize("outcome", ["failed", "cancelled"])
def test_a_failed_dependency_releases_nothing_and_the_creator_is_told(team, outcome):
    dana, agent = team.person("dana"), team.agent("a")
    build = agent.tasks.create(title="build").task
    before = dana.tasks.create(title="ship", after=[build.id]).task
    do(agent, build, status=outcome)
    after = dana.tasks.create(title="announce", after=[build.id]).task
    assert [status(dana, before), status(dana, after)] == ["waiting", "waiting"]
    assert ["will not become ready" in text for text in dana.mail()] == [True, True]
    assert dana.tasks.finish(id=before.id, status="cancelled").task.status == "cancelled"


@pytest.mark.parametrize("how", ["leaves", "falls silent"])
def test_an_agent_that_vanished_while_working_is_not_idle(team, how):
    dana, upstream = team.person("dana"), team.coder("a")
    task = dana.tasks.create(title="review", after_idle=["a"]).task
    upstream.agents.leave() if how == "leaves" else team.wait(1800)
    upstream.inbox.list()
    assert status(dana, task) == "waiting"
    (notice,) = dana.mail()
    assert "vanished" in notice
    upstream.moment("stop")
    assert status(dana, task) == "ready"


@pytest.mark.promise("bounded")
def test_a_task_whose_claim_lapses_is_ready_again_and_its_creator_told(team):
    dana, a, b = team.person("dana"), team.agent("a"), team.agent("b")
    task = dana.tasks.create(title="report").task
    a.tasks.claim(id=task.id, ttl=30)
    team.wait(30)
    assert "ready again" in dana.mail()[0]
    b.tasks.claim()
    with refused("claim_lost"):
        a.tasks.finish(id=task.id)


def test_a_task_cannot_be_finished_with_mail_unread(team):
    dana, agent = team.person("dana"), team.agent("a")
    task = dana.tasks.create(title="report", assignee="a").task
    agent.tasks.claim()
    dana.say("use March's figures", to=["a"], intent="inform")
    with refused("unread_mail") as caught:
        agent.tasks.finish(id=task.id)
    assert [each["text"] for each in caught.value.facts["missed"]] == ["use March's figures"]
    assert agent.tasks.finish(id=task.id, receipt=caught.value.facts["receipt"]).task.status == "done"
    assert agent.leases.list().leases == []


def test_the_briefing_has_ones_own_tasks_and_those_just_finished(team):
    a, b = team.coder("a"), team.coder("b")
    a.tasks.claim(id=a.tasks.create(title="index").task.id)
    do(b, b.tasks.create(title="report").task, result="42 orders")
    other = team.agent("c", checkout=checkout(repo="github.com/acme/web"))
    other.tasks.create(title="unrelated")
    news = a.brief()
    assert 'task 2 ("report") is done by b@mac:1: "42 orders"' in news
    assert "unrelated" not in news
    assert a.brief() == ""
    assert 'task 1 ("index"), which you claimed' in a.brief(whole=True)


@pytest.mark.promise("quiet")
def test_forty_state_changes_that_nobody_subscribed_to_make_no_mail(team):
    a, b, dana = team.coder("a"), team.coder("b"), team.person("dana")
    a.brief()
    seq = team.seq
    for number in range(40):
        b.agents.set_state(state=("idle", "working")[number % 2])
    assert {type for type, _ in team.events(seq)} == {"agent.state_changed"}
    assert (a.mail(), dana.mail(), a.moment("tool").text, a.brief()) == ([], [], "", "")


def test_a_note_is_in_briefings_and_its_changes_reach_agents_at_work_once(team):
    agent, dana = team.coder("a"), team.person("dana")
    dana.notes.set(key="payments-api", value="down since 14:02", ttl=100)
    assert 'payments-api = "down since 14:02"' in agent.moment("tool").text
    assert "down since" in team.agent("b").brief()
    dana.notes.set(key="Payments-API", value="down since 14:02", ttl=200)
    team.wait(199)
    assert agent.moment("tool").text == ""
    team.wait(1)
    assert "payments-api no longer holds" in agent.moment("tool").text
    assert dana.notes.list().notes == []
    assert "payments-api" not in agent.brief() + team.agent("c").brief()


def test_a_failure_is_told_all_the_way_down(team):
    agent, dana = team.agent("a"), team.person("dana")
    first = agent.tasks.create(title="one").task
    dana.tasks.create(title="three", after=[agent.tasks.create(title="two", after=[first.id]).task.id])
    do(agent, first, status="failed")
    assert "depends on task 1" in dana.mail()[0]


def test_a_job_whose_claim_lapsed_cannot_finish_the_next_jobs(team):
    agent = team.agent("a")
    task = agent.tasks.create(title="report").task
    lapsed = agent.tasks.claim(owner="one", ttl=5).lease
    team.wait(5)
    current = agent.tasks.claim(owner="two").lease
    with refused("claim_lost"):
        agent.tasks.finish(id=task.id, lease=lapsed.id)
    assert agent.tasks.finish(id=task.id, lease=current.id).task.status == "done"

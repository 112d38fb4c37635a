"""Whatever an agent was told to wait for either wakes it, or shows on its person's needs."""

import pytest

from tests.support.team import give_up

pytestmark = pytest.mark.promise("live")
CART = "src/cart.py"


@pytest.fixture
def owner(team):
    return team.person("owner")


def denied_and_asleep(team, name, path=CART, **how):
    agent = team.sleeper(name, **how)
    agent.moment("prompt")
    assert not agent.edit(path).proceed
    assert agent.moment("stop").proceed
    return agent


@pytest.mark.parametrize("ending", ["stops", "leaves", "lingers", "is revoked", "releases"])
def test_a_denied_agent_is_woken_however_the_file_comes_free_and_told_what_it_was_about_to_do(team, owner, ending):
    a = team.coder("a")
    lease = a.take(CART).lease if ending == "releases" else None
    a.edit(CART)
    b = denied_and_asleep(team, "b")
    assert (b.woken(), owner.needs()) == (None, [])
    {
        "stops": lambda: a.moment("stop"),
        "leaves": a.agents.leave,
        "lingers": lambda: team.wait(120),
        "is revoked": lambda: owner.leases.revoke(id=a.leases.list().leases[0].id),
        "releases": lambda: a.leases.release(id=lease.id),
    }[ending]()
    assert owner.needs() == []
    assert f"{CART} is free again" in (told := b.woken())
    assert "You were about to edit it" in told
    assert b.edit(CART).proceed


def test_of_several_denied_one_is_woken_at_a_time_in_order_and_nobody_slips_in(team):
    a = team.coder("a")
    a.edit(CART)
    waiters = [denied_and_asleep(team, name) for name in "dcb"]
    a.moment("stop")
    a.moment("prompt")
    assert "is kept for d@mac:1" in a.edit(CART).text
    a.moment("stop")
    for each in [*waiters, a]:
        assert [other for other in [*waiters, a] if other.woken()] == [each]
        assert each.edit(CART).proceed
        each.moment("stop")


def test_a_first_right_that_is_not_used_passes_on(team):
    a = team.coder("a")
    a.edit(CART)
    lazy, deaf, last = (denied_and_asleep(team, name) for name in ("lazy", "deaf", "last"))
    a.moment("stop")
    assert lazy.woken()
    lazy.moment("stop")
    team.wait(59)
    assert not last.woken()
    team.wait(1)
    assert last.woken()
    assert "is free again" in deaf.mail()[0]


def test_one_that_cannot_be_woken_keeps_no_file_from_the_next_and_is_a_need_until_it_is_prompted(team, owner):
    a = team.coder("a")
    a.edit(CART)
    b, c = denied_and_asleep(team, "b", wake="off"), denied_and_asleep(team, "c")
    a.moment("stop")
    assert c.woken()
    (need,) = owner.needs()
    assert all(each in need for each in (b.id, "is free again", "cannot be woken", "terminal of b-1"))
    assert "is free again" in b.moment("prompt").text
    assert owner.needs() == []


def test_one_that_is_still_at_work_is_held_at_its_stop_instead(team):
    a, b = team.coder("a"), team.coder("b")
    a.edit(CART)
    b.edit(CART)
    a.moment("stop")
    held = b.moment("stop")
    assert (held.proceed, "is free again" in held.text, b.edit(CART).proceed) == (False, True, True)


@pytest.mark.parametrize("is_explicit", [False, True])
def test_two_that_each_wait_for_the_others_file_both_finish(team, is_explicit):
    wanted = {team.sleeper("a"): ["a.py", "b.py"], team.sleeper("b"): ["b.py", "a.py"]}
    for agent, (own, _) in wanted.items():
        agent.moment("prompt")
        if is_explicit:
            agent.take(own, ttl=86_400)
        agent.edit(own)
    assert not any(agent.edit(other).proceed for agent, (_, other) in wanted.items())

    def go_on(agent):
        """It lets go of its lease only once it has made both edits."""
        while True:
            if agent in wanted and agent.edit(wanted[agent][1]).proceed:
                del wanted[agent]
                give_up(agent)
            if agent.moment("stop").proceed:
                return

    agents = list(wanted)
    for agent in agents:
        go_on(agent)
    while woken := [each for each in agents if each.woken()]:
        for agent in woken:
            go_on(agent)
    assert wanted == {}


def test_an_idle_holder_is_woken_once_to_release_and_if_it_will_not_the_waiter_is_a_need(team, owner):
    a = team.sleeper("a")
    lease = a.take(CART, ttl=86_400).lease
    b = denied_and_asleep(team, "b")
    assert owner.needs() == []
    assert f"{b.id} is waiting for {CART}" in a.woken()
    a.moment("stop")
    (need,) = owner.needs()
    assert all(each in need for each in (f"waits for {CART} from {a.id}", f"`iacp lease revoke {lease.id}`"))
    owner.leases.revoke(id=lease.id)
    assert "is free again" in b.woken()


def test_releasing_a_part_frees_the_edits_of_that_part_alone(team):
    a, b = team.coder("a"), team.coder("b")
    lease = a.take("src", "docs").lease
    a.edit(CART, "docs/a.md")
    a.leases.release(id=lease.id, resources=["src"])
    assert (b.edit(CART).proceed, b.edit("docs/a.md").proceed) == (True, False)


@pytest.mark.parametrize(
    ("ending", "told"),
    [
        ("answers", '"In cents"'),
        ("dismisses", "closed by a@mac:1"),
        ("leaves", "left"),
        ("ignores", "finished its turn"),
    ],
)
def test_an_asker_is_woken_however_its_request_ends_and_shown_what_it_asked(team, ending, told):
    a = team.coder("a", token=team.token(name="e", role="agent", person="eli", identity="*"))
    b = team.sleeper("b")
    request = b.say("Cents or euros?", to=["a"], intent="request", reply_to=b.say("About prices").id)
    a.reply(request, "Looking", interim=True)
    assert not b.woken()
    {
        "answers": lambda: a.reply(request, "In cents"),
        "dismisses": lambda: a.inbox.ack(messages=[request.id]),
        "leaves": a.agents.leave,
        "ignores": a.holds,
    }[ending]()
    text = b.woken()
    assert (told in text, "Cents or euros?" in text) == (True, True)
    b.say("Thanks", to=[a.id])
    b.moment("stop")
    assert not b.woken()


@pytest.mark.parametrize("ending", ["is revoked", "is granted and lapses"])
def test_a_place_in_the_queue_that_ends_badly_wakes_too(team, owner, ending):
    holder, b = team.agent("holder"), team.sleeper("b")
    holder.take("x:1")
    place = b.take("x:1", queue=True).lease
    if ending == "is revoked":
        owner.leases.revoke(id=place.id)
    else:
        give_up(holder)
        team.wait(55)
    assert "Ask for it again" in b.woken()


@pytest.mark.parametrize("status", ["done", "failed", "cancelled"])
def test_whoever_waits_for_a_task_is_woken_however_it_ends(team, owner, status):
    creator, assignee, doer = team.sleeper("creator"), team.sleeper("assignee"), team.coder("doer")
    first = creator.tasks.create(title="Build", assignee="doer").task
    owner.tasks.create(title="Ship", after=[first.id], assignee="assignee")
    doer.tasks.claim()
    doer.tasks.finish(id=first.id, status=status, result="So it went")
    assert "So it went" in creator.woken()
    assert ("is ready" if status == "done" else "will not become ready") in assignee.woken()


def test_the_hourly_limit_a_missed_wake_up_and_a_strangers_request_are_each_a_need_with_its_reason(team, owner):
    limited, missed, guarded = (team.sleeper(name) for name in ("limited", "missed", "guarded"))
    first = owner.say("one", to=["limited"])
    assert limited.woken(per_hour=1)
    limited.reply(first)
    limited.moment("stop")
    owner.say("two", to=["limited", "missed"])
    team.person("eli").say("three", to=["guarded"])
    assert not limited.woken(per_hour=1)
    for _ in range(3):
        assert missed.agents.await_wake().wake
        assert not any(missed.id in need for need in owner.needs())
        team.wait(31)
    reasons = {need.agent.id: need.detail for need in owner.attention.get().needs}
    assert "1 wake-ups of this hour" in reasons[limited.id]
    assert reasons[missed.id] == "waking it started no turn"
    assert reasons[guarded.id] == "only owner may wake it, and this is from eli"


def test_a_wait_on_an_agent_at_work_is_a_need_only_after_half_an_hour(team, owner):
    a = team.coder("a")
    a.take(CART, ttl=86_400)
    denied_and_asleep(team, "b")
    for _ in range(3):
        assert owner.needs() == []
        a.moment("tool")
        team.wait(600)
    assert "waited for over 30 min" in owner.needs()[0]


def test_a_permission_prompt_is_a_need_whatever_else_the_agent_waits_for_and_counts_those_behind_it(team, owner):
    a = team.coder("a")
    a.edit(CART)
    a.say("Which?", to=[team.person("eli").id], intent="request")
    b = denied_and_asleep(team, "b")
    a.moment("waiting", detail="waiting for permission to use Bash")
    assert [(need.agent.id, need.holds_up) for need in owner.attention.get().needs] == [(a.id, [a.id, b.id])]


def test_a_session_that_ends_while_it_waits_is_a_need_until_its_person_has_seen_to_it(team, owner):
    team.coder("a").edit(CART)
    denied_and_asleep(team, "b", wake="off").moment("end")
    (need,) = owner.attention.get().needs
    assert f"b@mac:1 (branch main) ended with work undone: waits for {CART}" in need.title
    owner.inbox.ack(messages=[need.message.id])
    assert owner.needs() == []


def test_an_agent_keeps_its_task_while_it_waits_for_a_file(team, owner):
    a = team.coder("a")
    a.take(CART, ttl=86_400)
    b = denied_and_asleep(team, "b")
    b.tasks.claim(id=owner.tasks.create(title="Edit").task.id)
    for _ in range(5):
        team.wait(300)
        b.agents.await_wake()
    assert owner.tasks.list().tasks[0].claimant == b.id


def test_a_program_is_held_and_refused_for_no_more_than_before(team):
    program, other = team.agent("program"), team.agent("other")
    program.take("x:1")
    other.take("x:1", queue=True)
    other.tasks.claim(id=program.tasks.create(title="Theirs").task.id)
    other.tasks.finish(id=1)
    program.tasks.claim(id=program.tasks.create(title="Mine").task.id)
    assert (len(program.mail()), program.holds(), program.tasks.finish(id=2).task.status) == (2, 0, "done")

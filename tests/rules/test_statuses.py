"""What each agent waits for, and the words in which every window shows it."""

from typing import get_args

from iacp.rules.entries import Notice
from iacp.rules.mail.kinds import EFFECTS
from tests.support.team import give_up


def status_of(member, seen_by=None):
    return next(each for each in (seen_by or member).agents.statuses().statuses if each.agent.id == member.id)


def test_each_kind_of_wait_shows_with_whom_it_is_on_until_it_ends(team):
    a, b = team.coder("a"), team.coder("b")
    b.take("deploy:production")
    b.edit("src/cart.py")
    a.take("deploy:production", queue=True)
    a.edit("src/cart.py")
    request = a.say("which branch?", to=["b"], intent="request")
    task = a.tasks.create(title="Review", assignee="b").task
    assert [(each.kind, each.on, each.text) for each in status_of(a).waits] == [
        ("lease", [b.id], "in line for deploy:production behind b@mac:1"),
        ("file", [b.id], "waits for src/cart.py from b@mac:1"),
        ("answer", [b.id], f"waits for b@mac:1 to answer #{request.id}"),
        ("task", [b.id], f"waits for task {task.id} to be done"),
    ]
    b.reply(request)
    b.tasks.claim(id=task.id)
    assert (status_of(b).waits, status_of(b).doing) == ([], ["task 1: Review"])
    assert status_of(b).holds == "deploy:production, src/cart.py"
    b.tasks.finish(id=task.id)
    give_up(b)
    assert status_of(a).waits == []


def test_an_assignee_waits_for_its_task_to_be_ready(team):
    dana, a, b = team.person("dana"), team.coder("a"), team.coder("b", role="tester")
    dana.tasks.create(title="Test", assignee="tester", after_idle=["a"])
    assert [(each.on, each.text) for each in status_of(b).waits] == [([a.id], "waits for task 1 to be ready")]
    a.moment("stop")
    assert status_of(b).waits == []


def test_an_agent_that_is_queued_or_has_stopped_for_a_wait_is_waiting_and_not_idle(team):
    holder, queued, denied = team.coder("holder"), team.agent("queued"), team.coder("denied")
    holder.take("x:1", "src")
    queued.take("x:1", queue=True)
    denied.edit("src/a.py")
    assert [status_of(each).state for each in (queued, denied)] == ["waiting", "working"]
    denied.moment("stop")
    assert holder.agents.statuses(limit=1).counts == {"blocked": 0, "paused": 0, "waiting": 2, "working": 1, "idle": 0}


def test_those_that_are_on_the_caller_come_first_then_the_longest_stuck_then_the_rest_by_name(team):
    owner, agents = team.person("owner"), {name: team.coder(name) for name in "edcba"}
    agents["a"].take("x:1")
    for name in "ed":
        agents[name].take("x:1", queue=True)
        team.wait(1)
    agents["c"].moment("waiting", detail="waiting for permission to use Bash")
    assert [(each.agent.id[0], each.is_on_you) for each in owner.agents.statuses().statuses] == [
        ("c", True),
        *((name, False) for name in "edab"),
    ]
    assert [(need.title, need.next_step) for need in owner.attention.get().needs] == [
        ("e@mac:1 and 1 more wait for x:1", "Let it run, or end it with `iacp lease revoke 1 --for 2 --for 3`."),
        ("c@mac:1 is blocked: waiting for permission to use Bash", "Go to the terminal of c-1."),
    ]


def test_every_notice_has_its_row_in_the_table():
    assert {name for each in get_args(Notice) for name in get_args(each)} < EFFECTS.keys()

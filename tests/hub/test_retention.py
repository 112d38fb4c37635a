import pytest

from iacp.hub import jobs
from iacp.hub.workspaces import Sweep
from iacp.protocol import operations as ops
from iacp.store import pruning

DAY = 86_400


def sweep(team):
    step = jobs.Job("iacp", Sweep(team.config.current().retention).step)
    while team.run(step):
        pass


def count(team, rows):
    return team.store.writer.raw.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


@pytest.fixture(autouse=True)
def _small_steps(monkeypatch):
    monkeypatch.setattr(pruning, "AT_ONCE", 2)


def test_by_default_old_events_and_closed_records_go_and_messages_stay(team):
    dana, agent = team.person("dana"), team.agent("a")
    for number in range(5):
        dana.call(ops.messages_post(text="old"), f"key {number}")
        agent.leases.release(id=agent.take("x:1").lease.id)
    waiting = dana.tasks.create(title="Still open").task
    team.wait(33 * DAY)
    newest = dana.say("new")
    sweep(team)
    assert [data["id"] for _, data in team.events()] == [newest.id]
    assert [count(team, rows) for rows in ("replays", "spans", "entries WHERE kind = 'lease'")] == [0, 0, 0]
    team.restart()
    assert (len(dana.messages.history().messages), dana.tasks.list().tasks[0].id) == (6, waiting.id)
    assert agent.take("x:1").lease.fence == 6


@pytest.mark.promise("kept")
def test_old_threads_go_whole_unless_they_are_open_or_still_in_use(team):
    team.configure('[retention]\nevents = "2d"\nmessages = "10d"')
    dana, eli = team.person("dana"), team.person("eli")
    dead, revived, edited = (dana.say(f"{name} word", intent="inform") for name in ("dead", "revived", "edited"))
    dana.say("dead reply word", reply_to=dead.id)
    asked = eli.say("asked word", intent="inform")
    eli.say("open word", reply_to=asked.id, to=["dana"], intent="request")
    team.wait(11 * DAY)
    dana.say("late word", reply_to=revived.id)
    dana.messages.edit(id=edited.id, text="changed word")
    sweep(team)
    kept = ["revived word", "changed word", "asked word", "open word", "late word"]
    assert [each.text for each in dana.messages.history().messages] == kept
    assert [each.text for each in dana.messages.search(query="word").messages] == kept[::-1]
    assert dana.mail() == ["open word"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[retention]\nevents = "1h"', "[retention], `events`"),
        ('[retention]\nmessages = "7d"', "at least as long"),
        ("[retention]\nmesages = 1", "did you mean `messages`"),
        ("[limits]\ncalls_per_minute = 0", "[limits], `calls_per_minute`"),
    ],
)
@pytest.mark.only_on("sqlite")
def test_a_wrong_setting_is_named_and_drops_nothing(team, text, named):
    team.configure(text)
    assert named in team.config.current().policy.problem
    assert team.config.current().retention.messages is None

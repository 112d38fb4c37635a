"""The briefing's lines about tasks and notes. `after` is the event number up to which the agent knows them."""

from collections.abc import Iterator
from datetime import timedelta

from iacp.protocol.durations import duration
from iacp.protocol.quoting import label, quote
from iacp.rules import wording
from iacp.rules.entries import AgentEntry, TaskEntry
from iacp.rules.world import World

JUST_FINISHED = timedelta(hours=1)
MOST_TASKS = 10


def task_lines(world: World, agent: AgentEntry, after: int | None) -> Iterator[str]:
    """What has just ended, is being done or is free to take in its channels, so that it is not done twice."""

    def is_news(task: TaskEntry) -> bool:
        if after is None:
            is_recent = task.finished_at is None or world.now - task.finished_at < JUST_FINISHED
            return is_recent and (task.status, task.claimant) != ("claimed", agent.id)
        return task.seq > after and task.claimant != agent.id

    statuses = ("done", "failed", "claimed", "ready")
    found = (world.state.tasks_that_are[status, channel] for status in statuses for channel in agent.channels)
    news = sorted((task for tasks in found for task in tasks if is_news(task)), key=lambda task: -task.seq)
    for task in news[:MOST_TASKS]:
        by = f" by {task.claimant}" if task.claimant else f" for {task.assignee or 'anyone'} to claim"
        result = f": {wording.gist(task.result, 300)}" if task.result else ""
        yield f"task {task.id}{wording.reason(task.title)} is {task.status}{by}{result}"
    if len(news) > MOST_TASKS:
        yield f"{len(news) - MOST_TASKS} more: list them with the iacp tool task"


def note_lines(world: World, agent: AgentEntry, after: int | None) -> list[str]:
    notes = world.state.notes.all()
    news = [each for each in notes if (each.value if after is None else each.seq > after and each.author != agent.id)]
    return [
        f"{label(note.key)} = {quote(note.value)} ({note.author}, {duration(world.now - note.at)} ago)"
        if note.value
        else f"{label(note.key)} no longer holds"
        for note in sorted(news, key=lambda note: -note.seq)
    ]

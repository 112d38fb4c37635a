"""`durable`: whatever a caller or a watcher has heard of is still there at the end."""

from collections import defaultdict

from tests.faults.history import Sighting
from tests.faults.validators.effects import effects
from tests.faults.validators.replay import apply, replay


def validate(history):
    yield from _answered_writes_are_in_the_log(history)
    yield from _watched_events_are_in_the_log(history)
    yield from _listed_leases_are_those_of_the_log(history)
    yield from _messages_and_tasks_are_those_of_the_log(history)


def _answered_writes_are_in_the_log(history):
    for call, fact, event in effects(history):
        if event is None:
            yield f"{call.client} was told of `{fact}`, which is not in the log."


def _watched_events_are_in_the_log(history):
    logged = {event.seq: Sighting.of(event) for event in history.log}
    for watcher, sightings in history.sightings.items():
        for seen in sightings:
            # A watcher may outrun the log's reader, as leases go on expiring.
            if logged.get(seen.seq, seen) != seen:
                yield f"{watcher} saw an event {seen.seq} that is not the log's."


def _listed_leases_are_those_of_the_log(history):
    lists = defaultdict(list)
    for call in history.answered("leases.list"):
        lists[call.answer.seq].append(call)
    for event, lease, open_leases in replay(history):
        apply(lease, open_leases)
        for call in lists.get(event.seq, ()):
            listed = {(each.id, each.status, each.fence) for each in call.answer.leases}
            if differing := listed ^ {(each.id, each.status, each.fence) for each in open_leases.values()}:
                yield f"At event {event.seq}, the list of {call.client} and the log differ in {differing}."


def _messages_and_tasks_are_those_of_the_log(history):
    posted = (event.data for event in history.events("message.posted") if event.data["channel"] == "general")
    stored = (each for call in history.answered("messages.history") for each in call.answer.messages)
    for id, text in {(each["id"], each["text"]) for each in posted} - {(each.id, each.text) for each in stored}:
        yield f"Message {id} ({text}) is not in its channel's history."

    tasks = {event.data["id"]: event.data for event in history.events("task.created", "task.done")}
    listed = {
        each.id: (each.title, each.result) for call in history.answered("tasks.list") for each in call.answer.tasks
    }
    for id, task in tasks.items():
        if listed.get(id) != (task["title"], task["result"]):
            yield f"Task {id} ({task['title']}, {task['status']}) is listed as {listed.get(id)}."

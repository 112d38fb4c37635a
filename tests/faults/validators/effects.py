"""Finds the event that each answered write stands for."""

from collections.abc import Iterator
from datetime import datetime

from iacp.protocol.records import Event
from tests.faults.history import ENDINGS, Call, History


def effects(history: History) -> Iterator[tuple[Call, str, Event | None]]:
    """Each answered write, what its answer says has happened, and the event of that, if the log has one."""
    logged = {}
    for event in history.log:
        logged.setdefault(_fact_of(event), event)
    for call in history.calls:
        if call.answer is not None and (fact := _fact_told(call)):
            yield call, " ".join(map(str, fact)), logged.get(fact)


def _fact_told(call: Call):
    answer = call.answer
    match call.operation:
        case "messages.post":
            return "message.posted", answer.message.id, call.fields["text"]
        case "tasks.create":
            return "task.created", answer.task.id, call.fields["title"]
        case "tasks.finish":
            return "task.done", answer.task.id, call.fields["result"]
        case "leases.acquire" | "tasks.claim" if answer.lease and answer.lease.fence:
            return "lease.granted", answer.lease.id, call.fields["owner"], answer.lease.fence
        case "leases.acquire" if answer.lease:
            return "lease.queued", answer.lease.id, call.fields["owner"]
        case "leases.renew" if answer.lease.status == "granted":
            return "lease.extended", answer.lease.id, answer.lease.expires_at
        case "leases.release":
            return "lease.ended", answer.lease.id, answer.lease.owner, answer.lease.status
    return None


def _fact_of(event: Event):
    data = event.data
    match event.type.split("."):
        case "message", "posted":
            return event.type, data["id"], data["text"]
        case "task", "created":
            return event.type, data["id"], data["title"]
        case "task", "done":
            return event.type, data["id"], data["result"]
        case "lease", "granted":
            return event.type, data["id"], data["owner"], data["fence"]
        case "lease", "queued":
            return event.type, data["id"], data["owner"]
        # A retried renewal gives the lease as it is now, which may be in its grace.
        case "lease", "renewed" | "reprieved":
            return "lease.extended", data["id"], datetime.fromisoformat(data["expires_at"])
        case "lease", ending if ending in ENDINGS:
            return "lease.ended", data["id"], data["owner"], ending
    return None

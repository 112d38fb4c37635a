"""From a hook's event to the reports that the hub is sent: one, or one for each checkout that it reaches."""

import os

from iacp.protocol import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from iacp.coding.contract import HookEvent, Json
    from iacp.coding.session import Session
    from iacp.coding.tool_call import Part, ToolCall


def reports_of(session: "Session", event: "HookEvent", call: "ToolCall | None") -> "Iterator[Json]":
    report: Json = {"moment": event.moment, "checkout": session.repository.as_json()}
    report |= {name: value for name in ("detail", "whole", "mute") if (value := getattr(event, name))}
    reports = (each for part in (call.parts.values() if call else ()) for each in _of_a_part(report, part))
    # Also for what writes nothing that is known, since its agent may be paused.
    yield next(reports, report)
    yield from reports


def _of_a_part(report: "Json", part: "Part") -> "Iterator[Json]":
    checkout = part.repository.as_json()
    report = report if checkout == report["checkout"] else {**report, "paths_in": checkout}
    kinds: list[tuple[Json, list[str]]] = [
        ({"moment": "git", "action": "commit"}, part.committed),
        ({"ignored": True}, [path for path in part.writes if path in part.ignored]),
        ({}, [path for path in part.writes if path not in part.ignored]),
    ]
    for facts, paths in kinds:
        names = [as_text(os.path.join(checkout["root"], path)) for path in paths]
        for start in range(0, len(names), limits.RESOURCES):
            yield {**report, **facts, "paths": names[start : start + limits.RESOURCES]}


def as_text(path: str) -> str:
    """The hub takes only UTF-8, which a file's name need not be."""
    return os.fsencode(path).decode(errors="replace")

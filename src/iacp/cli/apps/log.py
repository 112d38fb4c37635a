"""An app's conversations, for a terminal."""

import json
from collections.abc import Iterator

from iacp.cli.output import excerpt, print_json, print_table, say, since
from iacp.handoff.journal import Entry, followed
from iacp.local.home import LocalError


def print_logs(logs: dict[str, list[Entry]], wanted: str | None, as_json: bool) -> None:
    if wanted and wanted not in logs:
        raise LocalError(f"There is no conversation {wanted}. Leave it out to list them.")
    logs = {wanted: logs[wanted]} if wanted else logs
    if as_json:
        judged = {name: zip(entries, followed(entries), strict=True) for name, entries in logs.items()}
        print_json({name: [{**dict(each), "followed": was} for each, was in pairs] for name, pairs in judged.items()})
        return
    rows = (
        [
            name,
            f"{since(log[-1].at)} ago",
            str(len(log)),
            str(sum(bool(each.error) for each in log)),
            _rate(followed(log)),
        ]
        for name, log in logs.items()
    )
    print_table("Conversations", ["id", "last", "calls", "errors", "directions followed"], rows, "None yet.")
    if logs:
        say(f"\nIn all, the model followed {_rate([each for log in logs.values() for each in followed(log)])}.")
        name, entries = logs.popitem()
        say("\n".join(["", f"Timeline of {name}", *_timeline(entries)]))


def _timeline(entries: list[Entry]) -> Iterator[str]:
    for entry, was_followed in zip(entries, followed(entries), strict=True):
        arguments = excerpt(json.dumps(entry.arguments, ensure_ascii=False))
        yield f"{entry.at.astimezone():%X}  {entry.by:6}  {entry.tool} {arguments}  {entry.ms} ms"
        verdict = {True: " [followed]", False: " [NOT followed]", None: ""}[was_followed]
        said = [f"error {entry.error}:" if entry.error else entry.report, entry.directions]
        yield f"{'':18}{' '.join(filter(None, said))}{verdict}"


def _rate(verdicts: list[bool | None]) -> str:
    return f"{verdicts.count(True)} of {len(verdicts) - verdicts.count(None)}"

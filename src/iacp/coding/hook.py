"""The hook: a client's payload in, `hooks.report` to the hub, the hub's guidance out.

It only translates. Of a payload, nothing but the moment and the edited paths leaves this machine.
Whatever goes wrong, it exits 0 within two seconds, and the agent's work goes on.
"""

import os
import sys
import time

from iacp.coding import dialects
from iacp.coding.session import Session, find_session
from iacp.local import checkouts, quickjson, sessions
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    from iacp.coding.dialects import Dialect, Happening, Json

PATIENCE = 1.6


def main(client: str) -> "NoReturn":
    def emit(output: "Json") -> None:
        if output:
            sys.stdout.write(quickjson.dumps(output) + "\n")
            sys.stdout.flush()

    try:
        handle(dialects.named(client), quickjson.loads(sys.stdin.buffer.read().decode()), emit)
    finally:
        # Any other exit code could deny an edit. This also spares the interpreter's slow teardown.
        os._exit(0)


def handle(dialect: "Dialect", payload: "Json", emit: "Callable[[Json], None]") -> None:
    """Calls `emit` at most once."""
    deadline = time.monotonic() + PATIENCE
    happening = dialect.read(payload)
    folder = payload.get("cwd") or os.getcwd()
    session = find_session(dialect.NAME, payload["session_id"], folder) if happening else None
    if happening is None or session is None:
        return
    try:
        if happening.moment in ("start", "prompt") and (pid := dialect.client_pid()):
            sessions.link(pid, session.name, session.id)
        guidance = _report(session, happening, folder, deadline)
    except (LocalError, OSError) as error:
        if happening.moment != "end" and session.is_first_warning():
            emit({"systemMessage": f"IACP is not protecting this session. {error} Work goes on without it."})
        return
    emit(dialect.write(payload, guidance["proceed"], guidance["text"]))
    # Only once the text is out: a hook that dies before this line has lost nothing.
    if guidance.get("receipt"):
        session.hub.post("/v1/receipts.confirm", {"receipt": guidance["receipt"]}, deadline, may_start=False)


def _report(session: Session, happening: "Happening", folder: str, deadline: float) -> "Json":
    report: dict[str, Any] = {"moment": happening.moment, "checkout": session.checkout}
    report |= {name: value for name in ("detail", "whole", "mute") if (value := getattr(happening, name))}
    reports = _by_checkout(session, report, happening.paths, folder) if happening.paths else [report]
    texts = []
    guidance: Json = {"proceed": True}
    for each in reports:
        may_start = happening.moment not in ("stop", "abort", "end")
        guidance = session.hub.post("/v1/hooks.report", each, deadline, may_start)
        if not (isinstance(guidance.get("proceed"), bool) and isinstance(guidance.get("text"), str)):
            raise LocalError("What answers at the hub's address is not a working hub.")
        texts.append(guidance["text"])
        if not guidance["proceed"]:
            break
    return {**guidance, "text": "\n".join(filter(None, texts))}


def _by_checkout(session: Session, report: "Json", paths: list[str], folder: str) -> "list[Json]":
    """A file is leased where it really is, which may be another worktree or another enabled repository."""
    reports: dict[str, Json] = {}
    for path in paths:
        real = os.path.realpath(os.path.join(folder, path))
        found = checkouts.enabled_around(os.path.dirname(real))
        if found and found[1].get("hub") == session.enrolment.get("hub"):
            place = found[0].as_checkout(found[1]["name"])
            elsewhere = {} if place == session.checkout else {"paths_in": place}
            reports.setdefault(place["root"], {**report, **elsewhere, "paths": []})["paths"].append(real)
    return list(reports.values())

"""The hook: a client's payload in, `hooks.report` to the hub, the hub's guidance out.

It only translates. Of a payload, nothing but the moment and the paths at stake leaves this machine.
Whatever goes wrong, it exits 0 within two seconds, and the agent's work goes on.
"""

import os
import sys
import time

from iacp import __version__
from iacp.coding import dialects
from iacp.coding.reports import reports_of
from iacp.coding.session import Session, find_session
from iacp.local import quickjson, sessions
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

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
        begins_turn = happening.moment in ("start", "prompt")
        extras = _begin(dialect, session, happening) if begins_turn else {}
        if happening.delegates is not None:
            session.set_delegating(happening.delegates)
        happening.mute = happening.mute or (happening.moment == "tool" and session.is_delegating)
        guidance = _consult(session, happening, extras, folder, deadline)
    except (LocalError, OSError) as error:
        if happening.moment != "end" and session.is_first_warning():
            emit({"systemMessage": f"IACP is not protecting this session. {error} Work goes on without it."})
        return
    emit(dialect.write(payload, guidance["proceed"], guidance["text"]))
    # Only once the text is out: a hook that dies before this line has lost nothing.
    if guidance.get("receipt"):
        session.hub.post("/v1/receipts.confirm", {"receipt": guidance["receipt"]}, deadline, may_start=False)


def _begin(dialect: "Dialect", session: Session, happening: "Happening") -> "Json":
    """What is looked after once a turn and not at each tool call. Returns what to add to the report."""
    address = session.hub.locate()
    if address.is_local and address.version not in (None, __version__):
        from iacp.local import autostart

        autostart.replace_if_older()
    pid = dialect.client_pid()
    before = sessions.link(pid, session.name, session.id) if pid else None
    is_successor = happening.is_cleared and before
    return {"succeeds": sessions.identity(session.name, before, address.host)} if before and is_successor else {}


def _consult(session: Session, happening: "Happening", extras: "Json", folder: str, deadline: float) -> "Json":
    may_start = happening.moment not in ("stop", "abort", "end")
    guidance: Json = {"proceed": True}
    texts = []
    for report in reports_of(session, happening, folder, deadline):
        guidance = session.hub.post("/v1/hooks.report", report | extras, deadline, may_start)
        if not (isinstance(guidance.get("proceed"), bool) and isinstance(guidance.get("text"), str)):
            raise LocalError("What answers at the hub's address is not a working hub.")
        sessions.note_contact(session.name, happening.moment)
        texts.append(guidance["text"])
        if not guidance["proceed"]:
            break
    return {**guidance, "text": "\n".join(filter(None, texts))}

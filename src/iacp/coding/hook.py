"""The hook: a client's payload in, `hooks.report` to the hub, the hub's guidance out.

It only translates. Of a payload, nothing but the moment and the paths at stake leaves this machine.
Whatever goes wrong, it exits 0 within two seconds, and the agent's work goes on. Only at a headless run's stop may
it wait for longer, since nothing could wake that run afterwards.
"""

import os
import sys
import time

from iacp import __version__
from iacp.coding import clients
from iacp.coding.contract import LONGEST_LINGER
from iacp.coding.reports import Unchecked, reports_of
from iacp.coding.session import Session, find_session
from iacp.local import quickjson, sessions
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from iacp.coding.contract import Client, HookEvent, Json

PATIENCE = 1.6


def main(name: str) -> "NoReturn":
    def emit(output: "Json") -> None:
        if output:
            sys.stdout.write(quickjson.dumps(output) + "\n")
            sys.stdout.flush()

    try:
        handle(clients.client(name), quickjson.loads(sys.stdin.buffer.read().decode()), emit)
    finally:
        # Any other exit code could deny an edit. This also spares the interpreter's slow teardown.
        os._exit(0)


def handle(client: "Client", payload: "Json", emit: "Callable[[Json], None]") -> None:
    """Calls `emit` at most once."""
    deadline = time.monotonic() + PATIENCE
    if (event := client.read(payload)) is None:
        return
    session_id, folder = client.locate(payload)
    if (session := find_session(client, session_id, folder := folder or os.getcwd())) is None:
        return
    try:
        begins_turn = event.moment in ("start", "prompt")
        extras = _begin(session, event) if begins_turn else {}
        if event.delegates is not None:
            session.set_delegating(event.delegates)
        event.mute = event.mute or (event.moment == "tool" and session.is_delegating)
        guidance = _consult(session, event, extras, folder, deadline)
        if guidance.get("is_waiting") and client.is_headless():
            guidance = _consult(session, event, {"wait": LONGEST_LINGER}, folder, deadline + LONGEST_LINGER)
            deadline = time.monotonic() + PATIENCE
    except Unchecked as error:
        if session.is_first("unchecked"):
            emit(client.tell_person(f"IACP let a git command run without checking it. {error}"))
        return
    except (LocalError, OSError) as error:
        if event.moment != "end" and session.is_first("warned"):
            emit(client.tell_person(f"IACP is not protecting this session. {error} Work goes on without it."))
        return
    # So that its person can tell which of their terminals `iacp status` means.
    is_new = guidance.get("name") and session.is_first("named")
    greeting = client.tell_person(f"IACP calls this session {guidance['name']}.") if is_new else {}
    emit(greeting | client.answer(payload, guidance["proceed"], guidance["text"]))
    # Only once the text is out: a hook that dies before this line has lost nothing.
    if guidance.get("receipt"):
        session.hub.post("/v1/receipts.confirm", {"receipt": guidance["receipt"]}, deadline, may_start=False)


def _begin(session: Session, event: "HookEvent") -> "Json":
    """What is looked after once a turn and not at each tool call. Returns what to add to the report."""
    endpoint, client = session.hub.locate(), session.client
    if endpoint.is_local and endpoint.version not in (None, __version__):
        from iacp.local import autostart

        autostart.replace_if_older()
    pid = client.pid()
    before = sessions.link(pid, client.agent, session.id, client.is_attended()) if pid else None
    return {"succeeds": session.endpoint_of(before).agent} if before and event.is_cleared else {}


def _consult(session: Session, event: "HookEvent", extras: "Json", folder: str, deadline: float) -> "Json":
    may_start = event.moment not in ("stop", "abort", "end")
    guidance: Json = {"proceed": True}
    texts = []
    for report in reports_of(session, event, folder, deadline):
        guidance = session.hub.post("/v1/hooks.report", report | extras, deadline, may_start)
        if not (isinstance(guidance.get("proceed"), bool) and isinstance(guidance.get("text"), str)):
            raise LocalError("What answers at the hub's address is not a working hub.")
        sessions.note_contact(session.client.agent, event.moment)
        texts.append(guidance["text"])
        if not guidance["proceed"]:
            break
    return {**guidance, "text": "\n".join(filter(None, texts))}

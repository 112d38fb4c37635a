"""The hook: a client's payload in, `hooks.report` to the hub, the hub's guidance out.

Of a payload, nothing but the moment and the paths at stake leaves this machine, and of a file only its hash and who
changed which lines.

Whatever goes wrong, it exits 0 within two seconds, and the agent's work goes on. Only a stop may take longer: to
compare checkouts first, or because nothing could wake a headless run afterwards.
"""

import os
import sys
import time

from iacp import __version__
from iacp.coding import clients
from iacp.coding.conflicts.lookout import Lookout
from iacp.coding.contract import LONGEST_LINGER
from iacp.coding.reports import reports_of
from iacp.coding.session import Session, find_session, if_writable, may_be_on, tidy_up, working_folder
from iacp.coding.tool_call import folders_named_by, lease_files_ended_by
from iacp.coding.tracker import Tracker
from iacp.local import names, quickjson, sessions, troubles
from iacp.local.home import Damaged, LocalError
from iacp.local.repositories import has_enabled_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from iacp.coding.contract import Client, HookEvent, Json
    from iacp.coding.tool_call import ToolCall

    Work = Callable[[], None]

PATIENCE = 1.6
# No hub is started for these.
_ENDINGS = ("stop", "abort", "end")


class _Unreadable(Exception):
    """What the client sent in place of an event."""


def main(name: str) -> "NoReturn":
    def emit(output: "Json") -> None:
        if output:
            sys.stdout.write(client.printed(output) + "\n")
            sys.stdout.flush()

    try:
        payload = _payload()
        client = clients.sender(name, payload)
        handle(client, payload, emit, _in_a_child)
    finally:
        # Any other exit code could deny an edit. This also spares the interpreter's slow teardown.
        os._exit(0)


def _in_a_child(work: "Work") -> None:
    """It outlives the hook, and holds none of the client's pipes."""
    if os.fork() == 0:
        os.setsid()
        for descriptor in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        work()


def _payload() -> "Json":
    try:
        return quickjson.loads(sys.stdin.buffer.read().decode())
    except ValueError:
        return {}


def handle(
    client: "Client",
    payload: "Json",
    emit: "Callable[[Json], None]",
    in_background: "Callable[[Work], None]" = lambda work: work(),
) -> None:
    """Calls `emit` at most once. Last of all, it may give some work to be done `in_background`."""
    deadline = time.monotonic() + PATIENCE
    session_id, folder = client.locate(payload)
    # With no id, the client's process is the nearest thing to a session.
    whose = names.fingerprint(session_id or str(os.getppid()))
    event, session, tracker, for_person = None, None, None, []
    later: list[Work] = []
    guidance: Json = {}
    try:
        folder = folder or working_folder()
        event = _read(client, payload, session_id)
        if not (event and (session := _session_of(client, session_id, event, folder))):
            return
        tracker = Tracker(session, deadline)
        guidance, deadline = _guide(session, tracker, event, folder, deadline, later)
    except _Unreadable as error:
        if not may_be_on(folder or "/"):
            return
        cause = f"Its client sent a hook {error}. Upgrade IACP, and run `iacp setup` again."
        troubles.note("payload", _unprotected(cause), whose)
    except LocalError as error:
        troubles.note("damaged" if isinstance(error, Damaged) else "hub", _unprotected(str(error)), whose)
    except Exception as error:  # Nothing else would ever say so.
        troubles.note("failed", _unprotected(f"Its hook failed: {type(error).__name__}: {error}."), whose)
    # So that its person can tell which of their terminals `iacp status` means.
    if session and guidance.get("name") and session.is_first("named"):
        for_person.append(f"IACP calls this session {guidance['name']}.")
    # What is said as a turn breaks off, or a session ends, may never be shown.
    if (moment := event.moment if event else None) not in ("abort", "end"):
        for_person += troubles.take_untold(whose, may_repeat=moment == "prompt")
    told = client.tell_person("\n".join(for_person)) if for_person else {}
    text = _for_the_model(session, [*(tracker.news if tracker else ()), guidance.get("text", "")])
    emit(told | (client.answer(payload, guidance.get("proceed", True), text) if guidance or text else {}))
    # Only once the text is out: a hook that dies before this line has lost nothing.
    if session and guidance.get("receipt"):
        session.hub.post("/v1/receipts.confirm", {"receipt": guidance["receipt"]}, deadline, may_start=False)
    if session and moment == "start":
        if_writable(session.id, tidy_up, deadline)
    for work in later:
        in_background(work)


def _read(client: "Client", payload: "Json", session_id: str) -> "HookEvent | None":
    try:
        event = client.read(payload)
    except (AttributeError, KeyError, TypeError):
        raise _Unreadable("a payload of an unknown shape") from None
    if not session_id and (event or not payload):
        raise _Unreadable("no session id")
    return event


def _session_of(client: "Client", id: str, event: "HookEvent", folder: str) -> Session | None:
    """One that was started above its repository joins that with the first tool call that reaches into it."""
    session = find_session(client, id, folder, is_new=event.is_new)
    if session is None and event.moment in ("edit", "tool") and has_enabled_below(folder):
        session = next(filter(None, (find_session(client, id, each) for each in folders_named_by(event, folder))), None)
    return session


def _for_the_model(session: Session | None, texts: list[str]) -> str:
    text = "\n".join(filter(None, texts))
    if session and "theirs at " in text:
        text = "\n".join(filter(None, [text, Lookout(session).excerpts_for(text)]))
    if "`iacp " not in text:
        return text
    from iacp.coding import news

    return news.with_our_path(text)


def _unprotected(cause: str) -> str:
    return f"IACP is not protecting this session. {cause} Work goes on without it."


def _guide(
    session: Session, tracker: Tracker, event: "HookEvent", folder: str, deadline: float, later: "list[Work]"
) -> "tuple[Json, float]":
    """The hub's guidance, and the deadline for what remains. What need not hold up the agent is left for `later`."""
    begins_turn = event.moment in ("start", "prompt")
    extras = _begin(session, event) if begins_turn else {}
    if event.delegates is not None:
        session.set_delegating(event.delegates)
    event.mute = event.mute or (event.moment == "tool" and session.is_delegating)
    if event.moment == "edit":
        return _guard(session, tracker, event, folder, deadline, later), deadline
    if event.moment != "waiting":
        if files := lease_files_ended_by(session, event):
            from iacp.coding import command_leases

            command_leases.end_calls(session, files, deadline)
        tracker.catch_up(event, folder, extras.get("succeeds"))
    if event.moment == "stop" and tracker.news:  # It has a loss to put right.
        return {"proceed": False}, deadline
    if event.moment not in ("waiting", "end"):
        lookout = Lookout(session)
        is_due = lookout.note(tracker.has_written, deadline, event.moment not in _ENDINGS)
        if event.moment == "stop":
            deadline += lookout.compare_now()
        elif is_due:
            later.append(lookout.compare_at_leisure)
    guidance = _consult(session, event, None, extras, deadline)
    if guidance.get("is_waiting") and session.client.is_headless():
        guidance = _consult(session, event, None, {"wait": LONGEST_LINGER}, deadline + LONGEST_LINGER)
        deadline = time.monotonic() + PATIENCE
    return guidance, deadline


def _guard(
    session: Session, tracker: Tracker, event: "HookEvent", folder: str, deadline: float, later: "list[Work]"
) -> "Json":
    """A pause or a lease comes first, since the hub wakes the agent when that ends."""
    call, denial = tracker.foresee(event, folder)
    guidance: Json = {"proceed": True}
    try:
        guidance = _consult(session, event, None if denial and not denial.is_leased else call, {}, deadline)
        if denial and guidance["proceed"]:
            guidance = {"proceed": False, "text": denial.text}
            if_writable(session.id, denial.on_given)
        # Last, so that a command that is denied for another reason holds nothing.
        if guidance["proceed"] and call.roots_with_rules():
            guidance |= _lease_for(session, call, deadline, later)
    finally:
        # Also with the hub down, when the call goes ahead.
        if guidance["proceed"]:
            tracker.begin(call)
    return guidance


def _lease_for(session: Session, call: "ToolCall", deadline: float, later: "list[Work]") -> "Json":
    from iacp.coding import command_leases

    try:
        lease = command_leases.take(session, call, deadline)
    except command_leases.Denied as denied:
        return {"proceed": False, "text": str(denied)}
    if lease:
        later.append(lambda: lease.keep(session))
    return {}


def _begin(session: Session, event: "HookEvent") -> "Json":
    """What is looked after once a turn and not at each tool call. Returns what to add to the report."""
    endpoint, client = session.hub.locate(), session.client
    if endpoint.is_local and endpoint.version not in (None, __version__):
        from iacp.local import autostart

        autostart.replace_if_older()
    session.keep()
    before = None
    if pid := client.pid():
        before = sessions.linked(pid, since=0).get("id")
        if_writable(session.id, sessions.link, pid, client.agent, session.id, client.is_attended())
    succeeds = event.is_cleared and before not in (None, session.id)
    return {"succeeds": session.endpoint_of(str(before)).agent} if succeeds else {}


def _consult(session: Session, event: "HookEvent", call: "ToolCall | None", extras: "Json", deadline: float) -> "Json":
    may_start = event.moment not in _ENDINGS
    guidance: Json = {"proceed": True}
    texts = []
    for report in reports_of(session, event, call):
        guidance = session.hub.post("/v1/hooks.report", report | extras, deadline, may_start)
        if not (isinstance(guidance.get("proceed"), bool) and isinstance(guidance.get("text"), str)):
            raise LocalError("What answers at the hub's address is not a working hub.")
        if_writable(session.id, sessions.note_contact, session.client.agent, event.moment)
        texts.append(guidance["text"])
        if not guidance["proceed"]:
            break
    return {**guidance, "text": "\n".join(filter(None, texts))}

"""The lease that a shell command runs under: taken before its tool call, and freed when the command has ended.

A call can end before its command does: after `&`, or when the client moves it to the background. No hook tells of the
real end, so that is read off the machine's processes.
"""

import os
import shlex
import time
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

import psutil

from iacp.checkout.shell.command import UNKNOWN, Command
from iacp.checkout.shell.patterns import Pattern, commands_run_by
from iacp.checkout.shell.wrappers import SHELLS
from iacp.checkout.work.records import digest
from iacp.coding import command_rules
from iacp.coding.command_rules import Rule
from iacp.coding.http import Refused
from iacp.coding.session import Session, if_writable
from iacp.coding.tool_call import ToolCall, lease_file
from iacp.local import home, names, troubles
from iacp.local.home import LocalError
from iacp.protocol.owners import SHELL_COMMAND, is_a_shell_command
from iacp.protocol.quoting import QUOTED

TTL = 60
_GLANCE = 1.0
_PATIENCE = 5
_LONGEST_CALL = 86_400
# A process's start is known only to about a second.
_START_SLACK = 2


class Denied(Exception):
    """With the text for the model."""


class CommandLease(NamedTuple):
    """Its command fitted those `patterns`, and began after `since`, under one of those `folders`.

    It has a `file` for as long as its call lasts. `client` is the process that made the call.
    """

    id: int
    ttl: float
    patterns: list[str]
    folders: list[str]
    since: float
    file: str
    client: int

    def keep(self, session: Session) -> None:
        """Blocks until the command has ended, or the lease has."""
        renewed = time.monotonic()
        while self._is_called() or self._is_running():
            if time.monotonic() - renewed > self.ttl / 3:
                try:
                    self._send(session, "renew", time.monotonic() + _PATIENCE)
                    renewed = time.monotonic()
                except Refused:  # The hub tells the agent why.
                    return
                except LocalError:
                    pass
            time.sleep(min(_GLANCE, self.ttl / 4))
        self._release(session, time.monotonic() + _PATIENCE)

    def end_call(self, session: Session, deadline: float) -> None:
        """It is not left to `keep`, or the agent's next command would find it in the way."""
        home.delete([home.path(self.file)])
        if not self._is_running():
            self._release(session, deadline)

    def _release(self, session: Session, deadline: float) -> None:
        with suppress(LocalError):  # Then it expires.
            self._send(session, "release", deadline)

    def _send(self, session: Session, verb: str, deadline: float) -> None:
        session.hub.post(f"/v1/leases.{verb}", {"id": self.id}, deadline, may_start=False)

    def _is_called(self) -> bool:
        """A call can stand at a permission prompt for hours, and must still have its lease when it is allowed."""
        is_open = home.read(self.file).get("id") == self.id and time.time() - self.since < _LONGEST_CALL
        return is_open and psutil.pid_exists(self.client)

    def _is_running(self) -> bool:
        patterns = [*map(Pattern, self.patterns)]
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                is_new = process.create_time() > self.since - _START_SLACK
                if is_new and _may_run(process, patterns) and self._began_here(process):
                    return True
        return False

    def _began_here(self, process: psutil.Process) -> bool:
        """Another project's `pytest` is not its command. `PWD` is where it began, wherever it has gone since."""
        try:
            now = process.cwd()
            places = [now, os.path.realpath(process.environ().get("PWD", now))]
        except psutil.AccessDenied:  # As under sudo.
            return True
        return any(PurePath(place).is_relative_to(folder) for place in places for folder in self.folders)


def take(session: Session, call: ToolCall, deadline: float) -> CommandLease | None:
    """One lease on all that its commands need, so that it never holds a part and waits for the rest."""
    commands = commands_run_by(call.event.command, call.folder)
    if not (rules := [rule for rule in _rules_for(session, call) if any(map(rule.pattern.fits, commands))]):
        return None
    asked = {
        "resources": [resource for rule in rules for resource in rule.resources],
        "reason": ", ".join([*dict.fromkeys(rule.reason for rule in rules)][:3]),
        "owner": SHELL_COMMAND + os.urandom(4).hex(),
    }
    try:
        answer = session.hub.post("/v1/leases.acquire", {**asked, "ttl": TTL, "queue": True}, deadline)
    except Refused as refusal:
        if refusal.code == "deadlock":
            raise _denial(refusal.detail, "Free what you hold, and then run it again.") from None
        _tell_person(session, f"{rules[0].where}: a command ran with no lease. {refusal}")
        return None
    if answer["status"] != "granted":
        raise _denial(answer["obstacle"], _advice(answer))
    if answer["already_held"]:
        return None
    patterns, file = [rule.pattern.text for rule in rules], lease_file(session, call.event.call)
    granted, folders = answer["lease"], _folders_of(call, commands)
    lease = CommandLease(granted["id"], granted["ttl"], patterns, folders, time.time(), file, _client())
    if_writable(session.id, home.write, file, lease._asdict())
    for files in home.unused(home.COMMANDS, _LONGEST_CALL, str).values():  # Of sessions that were killed.
        home.delete(files)
    return lease


def end_calls(session: Session, files: list[str], deadline: float) -> None:
    for stored in filter(None, map(home.read, files)):
        CommandLease(**stored).end_call(session, deadline)


def _rules_for(session: Session, call: ToolCall) -> list[Rule]:
    rules: list[Rule] = []
    for found in map(command_rules.read, call.roots_with_rules()):
        rules += found.rules
        if found.mistakes:
            _tell_person(session, " ".join(found.mistakes[:3]))
    return rules


def _folders_of(call: ToolCall, commands: list[Command]) -> list[str]:
    """One that is not known may be any."""
    folders = {"/" if UNKNOWN in each.folder else os.path.realpath(each.folder) for each in commands}
    return sorted({*call.parts, call.folder, *folders})


def _may_run(process: psutil.Process, patterns: list[Pattern]) -> bool:
    """The command itself, or a shell that has it in its script."""
    if not any(words := process.cmdline()):  # It is in the middle of `exec`, unless it is one of the kernel's.
        return bool(process.exe())
    line = shlex.join(words)
    commands = commands_run_by(line, f"/{UNKNOWN}") if any(each.name in line for each in patterns) else []
    return any(pattern.fits(command) for pattern in patterns for command in commands)


def _client() -> int:
    """Past any shell that it started the hook with."""
    return next((each.pid for each in psutil.Process().parents() if each.name() not in (*SHELLS, "fish")), 1)


def _advice(queued: dict[str, Any]) -> str:
    advice = "You are in line, and will get mail at your turn, even if you have stopped by then. Run it again then."
    own = (each for each in queued["conflicts"] if each["holder"] == queued["lease"]["holder"])
    # The hub asks nobody to make way for itself, so it would wait behind its own server for ever.
    if any(each["status"] == "granted" and each["taken_up"] and is_a_shell_command(each.get("owner")) for each in own):
        earlier = "An earlier command of your own has it. If that will not finish by itself, as a server, end it first."
        return f"{earlier} {advice}"
    return f"{advice} Work on something else meanwhile, or stop. Do not go around it."


def _denial(obstacle: str, advice: str) -> Denied:
    return Denied(f"[IACP] {obstacle} The command did not run, since it needs that lease. {advice} {QUOTED}")


def _tell_person(session: Session, text: str) -> None:
    troubles.note(f"commands-{digest(text)}", text, names.fingerprint(session.id))

"""Checks everything between a coding client and the hub, and gives the fix for what fails."""

import os
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

import typer

from iacp import __version__
from iacp.checkout.git import GitError
from iacp.checkout.merges import trial
from iacp.checkout.worktrees import worktrees
from iacp.cli.output import AsJson, print_json, say, since
from iacp.coding import clients, command_rules, contract, http
from iacp.coding.conflicts.rounds import TOO_OLD
from iacp.coding.session import is_off
from iacp.coding.setup import git_hook, launcher
from iacp.coding.tool_call import RULES_FILE
from iacp.local import endpoints, home, sessions, troubles
from iacp.local.home import LocalError
from iacp.local.repositories import Enabled, doubt_about_name, enabled_around, recorded
from iacp.protocol.quoting import quote

_MOMENTS = ("start", "prompt", "edit", "tool", "stop", "end")
_FILES = (home.MACHINE_FILE, home.HUB_FILE)
_SET_UP = "Run `iacp setup` in the repository."
_REACH_IT = "Check its address, HTTPS_PROXY and SSL_CERT_FILE, or ask whoever runs it."


class Finding(NamedTuple):
    status: Literal["ok", "note", "fail"]
    subject: str
    detail: str
    fix: str = ""


def doctor(as_json: AsJson = False) -> None:
    """Check the hub, the tokens and each coding client. Exits 1 if anything needs fixing."""
    findings = list(_data_folder())
    if not any(finding.subject in _FILES for finding in findings):
        enabled = enabled_around(os.getcwd())
        findings += [*_repository(enabled), *_hub(enabled.hub if enabled else None)]
    findings += [finding for name in clients.installed() for finding in _client(name)]
    findings += _troubles()
    if as_json:
        print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for status, subject, detail, fix in findings:
            say(f"{status:4}  {subject}: {detail}" + (f"\n      {fix}" if fix else ""))
    raise typer.Exit(any(finding.status == "fail" for finding in findings))


def _data_folder() -> Iterator[Finding]:
    for name in _FILES:
        try:
            home.read(name)
        except (LocalError, OSError) as error:
            yield Finding("fail", name, "It cannot be read, so the hooks guard nothing.", str(error))
    try:
        with tempfile.TemporaryFile(dir=home.make(), buffering=0) as probe:
            probe.write(b"room")
    except OSError as error:
        detail = f"Cannot write to {home.path()}: {error.strerror}."
        yield Finding("fail", "data folder", detail, "Make room on its disk, or make it writable.")


def _troubles() -> Iterator[Finding]:
    """As notes, since each may be over."""
    for text, at in troubles.recent().items():
        yield Finding("note", "trouble", f"{since(datetime.fromtimestamp(at, UTC))} ago: {text}")


def _repository(enabled: Enabled | None) -> Iterator[Finding]:
    if is_off():
        yield Finding("fail", "repository", "IACP_OFF is set, so the hooks do nothing.", "Unset IACP_OFF.")
    elif enabled is None:
        yield Finding("fail", "repository", "IACP is not on here.", _SET_UP)
    else:
        yield Finding("ok", "repository", enabled.name)
        yield from _commands(enabled.checkout.root)
        try:
            if doubt := doubt_about_name(enabled.checkout):
                yield Finding("note", "repository", *doubt)
            if trial.is_git_too_old():
                yield Finding("fail", "git", f"{TOO_OLD} Conflicts between worktrees are not told.", "Upgrade git.")
            yield from _commits(enabled.checkout.git_folder, enabled.checkout.root)
        except GitError as error:
            yield Finding("fail", "repository", str(error), "Put a git that can read this repository on your PATH.")


def _commands(root: str) -> Iterator[Finding]:
    if os.path.lexists(os.path.join(root, RULES_FILE)):
        rules, mistakes = command_rules.read(root)
        for rule in rules:
            yield Finding("ok", "commands", f"{quote(rule.pattern.text)} takes {', '.join(rule.resources)}.")
        yield from (Finding("fail", "commands", mistake) for mistake in mistakes)


def _commits(git_folder: str, root: str) -> Iterator[Finding]:
    """In every worktree, since agents work in some where no person runs this."""
    if recorded()[git_folder].get("checks_commits") or git_hook.installed(git_folder):
        for runs, detail, fix in dict.fromkeys(map(git_hook.standing, dict.fromkeys([root, *worktrees(git_folder)]))):
            yield Finding("fail" if not runs else "note" if fix else "ok", "commits", detail, fix)


def _hub(team_hub: str | None) -> Iterator[Finding]:
    try:
        endpoint = endpoints.find(team_hub, lambda host: contract.Client().identity("doctor", host))
    except LocalError as error:
        yield Finding("fail", "token", "There is none.", str(error))
        return

    def ask(method: str, path: str, body: bytes = b"") -> dict[str, Any]:
        """The way that a hook does, so that what stops one shows here."""
        return http.request(endpoint, method, path, body, time.monotonic() + 5)

    try:
        version = ask("GET", "/healthz").get("version")
    except http.Refused as error:
        yield Finding("fail", "hub", error.detail, error.next_step)
        return
    except LocalError as error:
        fix = "Run `iacp serve`, which says why if it cannot start." if endpoint.is_local else _REACH_IT
        yield Finding("fail", "hub", str(error), fix)
        return
    if version is None:
        yield Finding("fail", "hub", f"What answers at {endpoint.url} is not an IACP hub.", _REACH_IT)
        return
    yield Finding("ok", "hub", f"{endpoint.url} is healthy.")
    if version == __version__:
        yield Finding("ok", "version", version)
    else:
        fix = "Run `iacp stop`; the next hook starts this version." if endpoint.is_local else "Upgrade the older one."
        yield Finding("fail" if endpoint.is_local else "note", "version", f"{version} there, {__version__} here.", fix)
    try:
        if os.environ.get("IACP_AGENT"):
            ask("POST", "/v1/agents.list", b'{"limit": 1}')
        else:
            # The one call of an agent's that does not make it appear in everyone's lists.
            ask("POST", "/v1/agents.await_wake", b'{"by": "off"}')
        yield Finding("ok", "token", "The hub accepts this machine's agents.")
    except http.Refused as error:
        fix = "Run `iacp stop`; a start makes new ones." if endpoint.is_local else "Ask for a new `iacp invite`."
        yield Finding("fail", "token", error.detail, "Correct IACP_TOKEN." if os.environ.get("IACP_TOKEN") else fix)
    except LocalError as error:
        yield Finding("fail", "hub", str(error), _REACH_IT)


def _client(name: str) -> Iterator[Finding]:
    client = clients.settings(name)
    try:
        stale = [str(file.path) for file in client.configured(install=True, approve_tools=False) if file.has_changed]
    except LocalError as error:
        yield Finding("fail", client.title, str(error))
        return
    if stale or not launcher.is_current():
        where = " and ".join(stale) or "its entry script"
        yield Finding("fail", client.title, f"IACP is missing or out of date in {where}.", _SET_UP)
        return
    yield Finding("ok", client.title, "Its hooks and tools are installed.")
    for detail, fix in client.diagnose():
        yield Finding("fail" if fix else "ok", client.title, detail, fix)
    files = {moment: sessions.contact_file(clients.client(name).agent, moment) for moment in _MOMENTS}
    times = {moment: os.stat(file).st_mtime for moment, file in files.items() if os.path.exists(file)}
    if times:
        seen = (
            f"{m} {since(datetime.fromtimestamp(times[m], UTC))} ago" if m in times else f"{m} never" for m in files
        )
        yield Finding("ok", client.title, f"Its hooks last reached the hub: {', '.join(seen)}.")
    else:
        yield Finding("note", client.title, "No hook has reached the hub yet.", f"To do: {client.next_step}")

"""Checks everything between a coding client and the hub, and gives the fix for what fails."""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import httpx2
import typer

from iacp import __version__
from iacp.cli.output import AsJson, print_json, say, since
from iacp.coding.session import is_off
from iacp.coding.setup import clients, codex, launcher
from iacp.coding.setup.clients import CodingClient
from iacp.local import checkouts, hubs, sessions
from iacp.local.home import LocalError
from iacp.sdk import Client, IacpError

_MOMENTS = ("start", "prompt", "edit", "tool", "stop", "end")
_SET_UP = "Run `iacp setup` in the repository."


class Finding(NamedTuple):
    status: Literal["ok", "note", "fail"]
    subject: str
    detail: str
    fix: str = ""


def doctor(as_json: AsJson = False) -> None:
    """Check the hub, the tokens and each coding client. Exits 1 if anything needs fixing."""
    enabled = checkouts.enabled_around(os.getcwd())
    findings = [_repository(enabled[1] if enabled else None), *_hub(enabled[1].get("hub") if enabled else None)]
    findings += [finding for client in clients.installed() for finding in _client(client)]
    if as_json:
        print_json({"findings": [finding._asdict() for finding in findings]})
    else:
        for status, subject, detail, fix in findings:
            say(f"{status:4}  {subject}: {detail}" + (f"\n      {fix}" if fix else ""))
    raise typer.Exit(any(finding.status == "fail" for finding in findings))


def _repository(enrolment: dict[str, str] | None) -> Finding:
    if is_off():
        return Finding("fail", "repository", "IACP_OFF is set, so the hooks do nothing.", "Unset IACP_OFF.")
    if enrolment is None:
        return Finding("fail", "repository", "IACP is not on here.", _SET_UP)
    return Finding("ok", "repository", enrolment["name"])


def _hub(team_hub: str | None) -> Iterator[Finding]:
    try:
        address = hubs.find(team_hub, as_agent=True)
    except LocalError as error:
        yield Finding("fail", "token", "There is none.", str(error))
        return
    where = address.url or "the local hub"
    try:
        health = httpx2.get(f"{address.url}/healthz", timeout=5, trust_env=address.url.startswith("https:")).json()
        version = health.get("version")
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, AttributeError):
        fix = "Run `iacp serve`, which says why if it cannot start." if address.is_local else "Ask whoever runs it."
        yield Finding("fail", "hub", f"Nothing answers at {where}.", fix)
        return
    if version is None:
        yield Finding("fail", "hub", str(health.get("detail", "It is not an IACP hub.")), health.get("next_step", ""))
        return
    yield Finding("ok", "hub", f"{where} is healthy.")
    if version == __version__:
        yield Finding("ok", "version", version)
    else:
        fix = "Run `iacp stop`; the next hook starts this version." if address.is_local else "Upgrade the older one."
        yield Finding("fail" if address.is_local else "note", "version", f"{version} there, {__version__} here.", fix)
    try:
        with Client(address.url, address.token, sessions.identity("doctor", "", address.host), patience=0) as hub:
            if os.environ.get("IACP_AGENT"):
                hub.agents.list(limit=1)
            else:
                # The one call of an agent's that does not make it appear in everyone's lists.
                hub.agents.await_wake(by="off")
        yield Finding("ok", "token", "The hub accepts this machine's agents.")
    except IacpError as error:
        fix = "Run `iacp stop`; a start makes new ones." if address.is_local else "Ask for a new `iacp invite`."
        yield Finding("fail", "token", error.detail, "Correct IACP_TOKEN." if os.environ.get("IACP_TOKEN") else fix)


def _client(client: CodingClient) -> Iterator[Finding]:
    try:
        stale = [str(file.path) for file in client.configured(install=True, approve_tools=False) if file.has_changed]
    except LocalError as error:
        yield Finding("fail", client.TITLE, str(error))
        return
    if stale or not launcher.is_current():
        where = " and ".join(stale) or "its entry script"
        yield Finding("fail", client.TITLE, f"IACP is missing or out of date in {where}.", _SET_UP)
        return
    yield Finding("ok", client.TITLE, "Its hooks and tools are installed.")
    if client.PROGRAM == codex.PROGRAM and (program := shutil.which(codex.PROGRAM)):
        yield _trust(program)
    files = {moment: sessions.contact_file(client.PROGRAM, moment) for moment in _MOMENTS}
    times = {moment: os.stat(file).st_mtime for moment, file in files.items() if os.path.exists(file)}
    if times:
        seen = (
            f"{m} {since(datetime.fromtimestamp(times[m], UTC))} ago" if m in times else f"{m} never" for m in files
        )
        yield Finding("ok", client.TITLE, f"Its hooks last reached the hub: {', '.join(seen)}.")
    else:
        yield Finding("note", client.TITLE, "No hook has reached the hub yet.", f"To do: {client.NEXT_STEP}")


def _trust(program: str) -> Finding:
    try:
        untrusted = codex.untrusted_hooks(program, os.getcwd())
    except LocalError as error:
        return Finding("fail", codex.TITLE, str(error), "Upgrade Codex, or check that `codex` starts.")
    if untrusted:
        fix = "Start `codex` here and accept IACP's hooks when it asks, or review them with /hooks."
        return Finding("fail", codex.TITLE, f"It does not trust the hooks for {', '.join(untrusted)}.", fix)
    return Finding("ok", codex.TITLE, "It trusts the hooks.")

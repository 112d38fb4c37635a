"""Connecting coding clients to IACP."""

import json
import os
from typing import Annotated

import typer

from iacp.cli.output import complain, say
from iacp.coding.setup import clients, git_hook, launcher, repositories
from iacp.coding.setup.clients import CodingClient
from iacp.coding.setup.files import SettingsFile
from iacp.local import checkouts, home
from iacp.local.checkouts import WorkingCopy
from iacp.local.git import git
from iacp.local.home import LocalError
from iacp.protocol.mcp import SERVER_NAME
from iacp.protocol.records import Wake

Plans = list[tuple[CodingClient, list[SettingsFile]]]


def setup(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Pre-approve IACP's own tools without asking.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Turn IACP off here; outside a repository, everywhere.")
    ] = False,
    checks_commits: Annotated[
        bool, typer.Option("--git", help="Also check each commit against others' leases.")
    ] = False,
    wake: Annotated[Wake | None, typer.Option(help="Whose requests may start a turn here. At first: owner.")] = None,
    wakes_per_hour: Annotated[int | None, typer.Option(min=1, max=600, help="For each agent. At first: 12.")] = None,
    hub: Annotated[str | None, typer.Option(metavar="URL|local", help="The hub for this repository.")] = None,
) -> None:
    """Turn IACP on in this repository and its worktrees.

    Hooks and tools are installed once, in your user-level settings, and stay silent in other repositories.
    """
    copy = checkouts.around(os.getcwd())
    if remove:
        problems = _remove(copy)
    elif copy is None:
        raise LocalError("This is not a git repository. Run `iacp setup` in the one where your agents work.")
    else:
        problems = _install(copy, _chosen_hub(copy, hub), yes)
        if checks_commits:
            say(f"Commits are checked against others' leases by {git_hook.install(copy)}.")
        if waking := {name: value for name, value in (("wake", wake), ("wakes_per_hour", wakes_per_hour)) if value}:
            home.write(home.MACHINE_FILE, home.read(home.MACHINE_FILE) | waking)
    for problem in problems:
        complain(problem)
    raise typer.Exit(1 if problems else 0)


def hook(client: Annotated[str, typer.Argument(help="claude-code, codex or gemini")]) -> None:
    """Answer one hook event, given on standard input. Coding clients run this."""


def mcp() -> None:
    """Serve the agents' tools over standard input and output. Coding clients run this."""


def _install(copy: WorkingCopy, hub: str | None, yes: bool) -> list[str]:
    """Returns what was wrong with the clients that could not be set up."""
    plans, problems = _plan(copy, clients.installed(), install=True, approve_tools=False)
    approving, _ = _plan(copy, [client for client, _ in plans], install=True, approve_tools=True)
    if not plans:
        return problems
    is_approved = _contents(plans) == _contents(approving)
    if is_approved or yes or _agrees("Let agents use IACP's own tools without asking you each time?"):
        plans, is_approved = approving, True
    launcher.install()
    _save(plans)
    name = repositories.enable(copy, hub)
    say(f"IACP is on in {name} and its worktrees, using {hub or 'the local hub, which starts when needed'}.")
    if not is_approved:
        say("You will be asked before each use of an IACP tool; `iacp setup --yes` pre-approves them.")
    say("\nStill to do:")
    for client, _ in plans:
        say(f"  {client.TITLE}: {client.NEXT_STEP}")
    say("  Then `iacp doctor` checks it all, and `iacp status` shows your agents.")
    say("\nFor any other MCP client, such as Cursor, add this to its servers:")
    say(f"  {json.dumps({'mcpServers': {SERVER_NAME: launcher.server()}})}")
    return problems


def _remove(copy: WorkingCopy | None) -> list[str]:
    if copy:
        git_hook.remove(copy)
    if others := repositories.disable(copy):
        say(f"IACP is off here. Its hooks stay installed for {', '.join(others)}.")
        return []
    plans, problems = _plan(None, clients.KNOWN, install=False, approve_tools=False)
    _save(plans)
    say(f"IACP is off, and its hooks and tools are removed. Its data stays in {home.path()}.")
    return problems


def _plan(copy: WorkingCopy | None, chosen: list[CodingClient], **how: bool) -> tuple[Plans, list[str]]:
    """A client with a file that cannot be changed is left wholly alone, and the others go ahead."""
    plans, problems = [], []
    for client in chosen:
        try:
            files = client.configured(**how)
            for file in files:
                if copy and file.has_changed and git(copy.root, "ls-files", "--", str(file.path.resolve())):
                    raise LocalError(f"This repository tracks {file.path}, so set-up will not change it.")
            plans.append((client, files))
        except LocalError as error:
            problems.append(f"{client.TITLE}: {error}")
    return plans, problems


def _contents(plans: Plans) -> list[object]:
    return [file.content for _, files in plans for file in files]


def _chosen_hub(copy: WorkingCopy, asked: str | None) -> str | None:
    machine = home.read(home.MACHINE_FILE)
    url = (asked or (copy.enrolment() or machine).get("hub") or "local").rstrip("/")
    if url != "local" and url not in machine.get("logins", {}):
        raise LocalError(f"You are not logged in to {url}. Run `iacp login {url} CODE` first.")
    return None if url == "local" else url


def _agrees(question: str) -> bool:
    try:
        return typer.confirm(question, default=True)
    except typer.Abort as abort:
        if isinstance(abort.__context__, KeyboardInterrupt):
            raise
        say("")
        return False


def _save(plans: Plans) -> None:
    for file in (file for _, files in plans for file in files if file.has_changed):
        file.save()
        say(f"Updated {file.path}")

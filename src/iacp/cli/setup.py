"""Connecting coding clients to IACP."""

import json
import os
from collections.abc import Sequence
from typing import Annotated

import typer
from pydantic import ValidationError

from iacp.checkout.discovery import Checkout, around
from iacp.checkout.git import is_tracked
from iacp.cli.output import complain, say
from iacp.coding import clients
from iacp.coding.contract import Settings
from iacp.coding.setup import git_hook, launcher
from iacp.coding.setup.files import File, is_read_only
from iacp.local import endpoints, home, repositories
from iacp.local.home import LocalError
from iacp.protocol import records
from iacp.protocol.mcp import SERVER_NAME
from iacp.protocol.records import Wake

Plans = list[tuple[Settings, Sequence[File]]]


def _as_name(text: str | None) -> str | None:
    try:
        return None if text is None else records.Checkout(repo=text, root="/").repo
    except ValidationError as error:
        raise typer.BadParameter(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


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
    name: Annotated[
        str | None, typer.Option(callback=_as_name, help="Its name in every clone, such as github.com/acme/shop.")
    ] = None,
) -> None:
    """Turn IACP on in this repository and its worktrees.

    Hooks and tools are installed once, in your user-level settings, and stay silent in other repositories.
    """
    checkout = around(os.getcwd())
    if remove:
        problems = _remove(checkout)
    elif checkout is None:
        raise LocalError("This is not a git repository. Run `iacp setup` in the one where your agents work.")
    else:
        problems = _install(checkout, _chosen_hub(checkout, hub), name, yes)
        if checks_commits:
            problems += _check_commits(checkout)
        if waking := {name: value for name, value in (("wake", wake), ("wakes_per_hour", wakes_per_hour)) if value}:
            home.write(home.MACHINE_FILE, home.read(home.MACHINE_FILE) | waking)
    for problem in problems:
        complain(problem)
    raise typer.Exit(1 if problems else 0)


def hook(client: Annotated[str, typer.Argument(help=", ".join(clients.NAMES))]) -> None:
    """Answer one hook event, given on standard input. Coding clients run this."""


def mcp() -> None:
    """Serve the agents' tools over standard input and output. Coding clients run this."""


def _install(checkout: Checkout, hub: str | None, chosen_name: str | None, yes: bool) -> list[str]:
    """Returns what was wrong with the clients that could not be set up."""
    plans, problems = _plan([*map(clients.settings, clients.installed())], install=True, approve_tools=False)
    approving, _ = _plan([client for client, _ in plans], install=True, approve_tools=True)
    if not plans:
        return problems
    is_approved = _contents(plans) == _contents(approving)
    if is_approved or yes or _agrees("Let agents use IACP's own tools without asking you each time?"):
        plans, is_approved = approving, True
    launcher.install([clients.load(name, "client") for name in clients.NAMES])
    unsaved = _save(plans, checkout, "iacp setup")
    name = repositories.enable(checkout, hub, chosen_name)
    say(f"IACP is on in {name} and its worktrees, using {hub or 'the local hub, which starts when needed'}.")
    if doubt := repositories.doubt_about_name(checkout):
        say(" ".join(doubt))
    if not is_approved:
        say("You will be asked before each use of an IACP tool; `iacp setup --yes` pre-approves them.")
    say("\nStill to do:")
    for client, _ in plans:
        say(f"  {client.title}: {'it is not set up; see below.' if client.title in unsaved else client.next_step}")
    say("  Then `iacp doctor` checks it all, and `iacp status` shows your agents.")
    say("\nFor any other MCP client, add this to its servers:")
    say(f"  {json.dumps({'mcpServers': {SERVER_NAME: launcher.server()}})}")
    return [*problems, *unsaved.values()]


def _check_commits(checkout: Checkout) -> list[str]:
    repositories.expect_commit_check(checkout)
    git_hook.install(checkout)
    runs, detail, fix = git_hook.standing(checkout.root)
    if not runs:
        return [f"{detail} {fix}"]
    say(f"{detail} {fix}".strip())
    return []


def _remove(checkout: Checkout | None) -> list[str]:
    enabled = set(repositories.recorded())
    leaving = {checkout.git_folder} if checkout else enabled
    git_hook.remove(leaving, staying=enabled - leaving)
    if others := repositories.disable(checkout):
        say(f"IACP is off here. Its hooks stay installed for {', '.join(others)}.")
        return []
    plans, problems = _plan([*map(clients.settings, clients.NAMES)], install=False, approve_tools=False)
    problems += _save(plans, None, "iacp setup --remove").values()
    but = ", except as said below" if problems else ""
    say(f"IACP is off, and its hooks and tools are removed{but}. Its data stays in {home.path()}.")
    return problems


def _plan(chosen: list[Settings], **how: bool) -> tuple[Plans, list[str]]:
    """A client with a file that cannot be read is left wholly alone, and the others go ahead."""
    plans, problems = [], []
    for client in chosen:
        try:
            plans.append((client, client.configured(**how)))
        except LocalError as error:
            problems.append(f"{client.title}: {error}")
    return plans, problems


def _contents(plans: Plans) -> list[object]:
    return [file.content for _, files in plans for file in files]


def _chosen_hub(checkout: Checkout, asked: str | None) -> str | None:
    machine = home.read(home.MACHINE_FILE)
    url = (asked or machine.get("repositories", {}).get(checkout.git_folder, machine).get("hub") or "local").rstrip("/")
    if url != "local" and url not in machine.get("logins", {}):
        endpoints.check_address(url)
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


def _save(plans: Plans, checkout: Checkout | None, command: str) -> dict[str, str]:
    """All of a client's files or none, since its hooks fail without its server. Returns the problems by client."""
    problems = {}
    for client, files in plans:
        changed = [file for file in files if file.has_changed]
        if barred := [f"{file.path} {why}. {file.by_hand}" for file in changed if (why := _bar(file, checkout))]:
            problems[client.title] = f"{client.title}: " + "\n".join([*barred, f"Then run `{command}` again."])
            continue
        for file in changed:
            try:
                file.save()
            except OSError as error:
                problems[client.title] = f"{client.title}: Cannot write {file.path}: {error.strerror}."
                break
            say(f"Updated {file.path}")
    return problems


def _bar(file: File, checkout: Checkout | None) -> str | None:
    if checkout and is_tracked(checkout.root, file.path.resolve()):
        return "is tracked by this repository, so change it yourself"
    return "is read-only, so change it where it comes from" if is_read_only(file.path) else None

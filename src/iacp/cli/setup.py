"""Connecting coding clients to IACP."""

import os
from typing import Annotated

import typer

from iacp.cli.output import say
from iacp.coding.setup import claude_code, git_hook, launcher, repositories
from iacp.coding.setup.files import JsonFile
from iacp.local import checkouts, home, naming
from iacp.local.checkouts import WorkingCopy
from iacp.local.home import LocalError


def setup(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Pre-approve IACP's own tools without asking.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Turn IACP off here; outside a repository, everywhere.")
    ] = False,
    git: Annotated[bool, typer.Option("--git", help="Also check each commit against others' leases.")] = False,
    hub: Annotated[str | None, typer.Option(metavar="URL|local", help="The hub for this repository.")] = None,
) -> None:
    """Turn IACP on in this repository and its worktrees.

    Hooks and tools are installed once, in your user-level settings, and stay silent in other repositories.
    """
    copy = checkouts.around(os.getcwd())
    if remove:
        _remove(copy)
    elif copy is None:
        raise LocalError("This is not a git repository. Run `iacp setup` in the one where your agents work.")
    else:
        _install(copy, _chosen_hub(copy, hub), yes)
        if git:
            say(f"Commits are checked against others' leases by {git_hook.install(copy)}.")


def hook(client: Annotated[str, typer.Argument(help="claude-code")]) -> None:
    """Answer one hook event, given on standard input. Coding clients run this."""


def mcp() -> None:
    """Serve the agents' tools over standard input and output. Coding clients run this."""


def _install(copy: WorkingCopy, hub: str | None, yes: bool) -> None:
    files = claude_code.configured(install=True, approve_tools=False)
    approving = claude_code.configured(install=True, approve_tools=True)
    is_approved = [each.content for each in files] == [each.content for each in approving]
    if is_approved or yes or _agrees("Let agents use IACP's own tools without asking you each time?"):
        files, is_approved = approving, True
    for file in files:
        if file.has_changed and naming.git(copy.root, "ls-files", "--", str(file.path.resolve())):
            raise LocalError(f"This repository tracks {file.path}, so set-up will not change it.")
    launcher.install()
    _save(files)
    name = repositories.enable(copy, hub)
    say(f"IACP is on in {name} and its worktrees, using {hub or 'the local hub, which starts when needed'}.")
    if not is_approved:
        say("You will be asked before each use of an IACP tool; `iacp setup --yes` pre-approves them.")
    say(f"Next: open {claude_code.TITLE} here (restart any open session), and watch with `iacp status`.")


def _remove(copy: WorkingCopy | None) -> None:
    files = claude_code.configured(install=False, approve_tools=False)
    if copy:
        git_hook.remove(copy)
    if others := repositories.disable(copy):
        say(f"IACP is off here. Its hooks stay installed for {', '.join(others)}.")
        return
    _save(files)
    say(f"IACP is off, and its hooks and tools are removed. Its data stays in {home.path()}.")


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


def _save(files: list[JsonFile]) -> None:
    for file in files:
        if file.has_changed:
            file.save()
            say(f"Updated {file.path}")

"""Who has changed what in this checkout. It is worked out here, and needs no hub."""

import os
import time
from typing import Annotated

import typer

from iacp.checkout.git import GitError
from iacp.checkout.work import observer
from iacp.checkout.work.activity import UNKNOWN, Activity, agents_of
from iacp.checkout.work.journal import Change, Journal
from iacp.cli import context
from iacp.cli.output import AsJson, complain, inert, print_json, print_table
from iacp.coding.reports import as_text
from iacp.coding.tool_call import activity_of
from iacp.local.home import LocalError
from iacp.local.repositories import Enabled, enabled_around
from iacp.sdk.endpoint import locate

_PATIENCE = 60


def changes(
    mine: Annotated[bool, typer.Option("--mine", help="For an agent: only the paths of its own changes.")] = False,
    as_json: AsJson = False,
) -> None:
    """List this checkout's uncommitted changes by author."""
    root = enabled_here().checkout.root
    found = dict(sorted(current_journal(activity_of(root)).changes.items()))
    if mine:
        found = _own(found)
    if as_json:
        print_json({"root": root, "changes": [_as_json(path, change) for path, change in found.items()]})
    elif mine:
        for path in found:
            print(inert(as_text(os.path.relpath(os.path.join(root, path)))).replace("\n", "\\n"))
    else:
        rows = (
            (_name(author), as_text(path), _summary(change, author))
            for path, change in found.items()
            for author in change.by_author()
        )
        print_table("Uncommitted changes", ("Author", "File", "Lines"), sorted(rows), "None.")


def enabled_here() -> Enabled:
    if enabled := enabled_around(os.getcwd()):
        return enabled
    raise LocalError("IACP is not on here. Run this inside a repository in which `iacp setup` has been run.")


def current_journal(activity: Activity) -> Journal:
    """As it stands, where it cannot be brought up to date: in a client's sandbox, the hook has just done that."""
    try:
        return observer.look(activity, None, time.monotonic() + _PATIENCE).journal
    except (OSError, GitError) as error:
        if os.access(activity.folder, os.W_OK):
            complain(f"The latest changes may be missing: {error}")
        return Journal(activity.folder)


def _own(found: dict[str, Change]) -> dict[str, Change]:
    if not (agent := locate(context.SETTINGS)[1].agent):
        raise LocalError(
            "--mine is for an agent's own shell. Leave it out to see everyone's changes, or set IACP_AGENT."
        )
    for path, change in found.items():
        others = [_name(each) for each in change.by_author() if each != agent]
        if agent in change.by_author() and others:
            complain(f"{as_text(path)} also has changes of {', '.join(others)}.")
        elif any(agent in agents_of(each) for each in change.by_author() if each != agent):
            complain(f"{as_text(path)} is left out, but may be yours: commands overlapped.")
    return {path: change for path, change in found.items() if agent in change.by_author()}


def _name(author: str) -> str:
    if not author.startswith(UNKNOWN):
        return author
    return f"unknown ({' or '.join(agents)})" if (agents := agents_of(author)) else "unknown"


def _summary(change: Change, author: str) -> str:
    if not change.is_kept:
        return "too large to protect"
    if change.blob is None:
        return "deleted"
    spans = [f"{first}-{last}" if last > first else str(first) for first, last in change.by_author()[author]]
    has_removed = not spans and author in change.removed.values()
    return ", ".join(spans[:10]) + " ..." * (len(spans) > 10) or ("only removed" if has_removed else "none")


def _as_json(path: str, change: Change) -> dict[str, object]:
    authors = [
        {"author": "unknown", "may_be": agents_of(author), "lines": lines}
        if author.startswith(UNKNOWN)
        else {"author": author, "lines": lines}
        for author, lines in change.by_author().items()
    ]
    status = "added" if not change.base else "deleted" if change.is_kept and not change.blob else "modified"
    return {"path": as_text(path), "status": status, "is_protected": change.is_kept, "authors": authors}

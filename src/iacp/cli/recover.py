"""Bringing lost work back. It is kept on this machine, and needs no hub."""

import os
from datetime import UTC, datetime
from difflib import unified_diff
from typing import Annotated

import typer

from iacp.checkout.work.activity import Activity, agents_of, known_roots
from iacp.checkout.work.journal import LOSSES_LAST, Journal, Loss
from iacp.checkout.work.lines import is_binary
from iacp.checkout.work.recovery import Repair, repairs
from iacp.cli.changes import current_journal, enabled_here
from iacp.cli.output import AsJson, print_json, print_table, say, since
from iacp.coding import news
from iacp.coding.reports import as_text
from iacp.coding.tool_call import activity_of
from iacp.local import home
from iacp.local.home import LocalError
from iacp.local.repositories import enabled_around


def recover(
    id: Annotated[str | None, typer.Argument(help="The loss to bring back. Without it, they are listed.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show what it would change, and change nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Merge lost lines back into the files as they are now. It destroys nothing, and is harmless when repeated."""
    if id is None and diff:
        raise typer.BadParameter("--diff needs the id of a loss. `iacp recover` lists them.")
    if id is None:
        _list(as_json)
        return
    activity, journal, loss = _find(id.lower())
    # The work of a worktree that was deleted comes back into this one.
    root = activity.root if os.path.exists(os.path.join(activity.root, ".git")) else enabled_here().checkout.root
    found = repairs(journal, loss, root)
    for repair in found:
        if not diff:
            repair.apply(root)
        if not as_json:
            say(_diff(repair) if diff else _outcome(repair, loss, root))
    if as_json:
        print_json({"root": root, "files": [as_text(each.path) for each in found], "is_applied": not diff})
    elif not found:
        say(f"Nothing to do: all of {loss.id} has been brought back.")
    if found and not diff:
        current_journal(activity_of(root))


def _list(as_json: bool) -> None:
    """Of every worktree of this repository or, outside any, of all."""
    here = enabled_around(os.getcwd())
    known = [here.checkout.root] if here else []
    known += [root for root in known_roots(home.path(home.CHECKOUTS)) if root not in known]
    roots = [
        root
        for root in known
        if not here or root == known[0] or Journal(activity_of(root).folder).clone == here.checkout.git_folder
    ]
    losses = [(root, loss) for root in roots for loss in current_journal(activity_of(root)).open_losses()]
    losses.sort(key=lambda each: -each[1].at)
    if as_json:
        print_json({"losses": [_as_json(root, loss) for root, loss in losses]})
        return
    rows = (
        (
            loss.id,
            f"{since(datetime.fromtimestamp(loss.at, UTC))} ago",
            " or ".join(agents_of(loss.victim)) or "unknown",
            " or ".join(agents_of(loss.by)) or "unknown",
            news.files([os.path.relpath(os.path.join(root, path)) for path in loss.files]),
        )
        for root, loss in losses
    )
    print_table("Lost work", ("Id", "When", "Whose", "Removed by", "Files"), rows, "None.")
    if losses:
        say("`iacp recover ID` brings one back, and with --diff only shows how.")


def _find(id: str) -> tuple[Activity, Journal, Loss]:
    for activity in map(activity_of, known_roots(home.path(home.CHECKOUTS))):
        if any(loss.id == id for loss in Journal(activity.folder).losses):
            journal = current_journal(activity)
            for loss in (each for each in journal.losses if each.id == id):
                return activity, journal, loss
    days = LOSSES_LAST // 86_400
    raise LocalError(f"There is no loss {id} on this machine. `iacp recover` lists those of the last {days} days.")


def _outcome(repair: Repair, loss: Loss, root: str) -> str:
    name = as_text(os.path.relpath(os.path.join(root, repair.path)))
    if repair.path not in loss.files:
        return f"Saved the lost version as {name}, since it cannot be merged with what is there now."
    if repair.mended is None:
        return f"Deleted {name} again, as its author had."
    return f"Restored {name}." + " Lines that had replaced them are still there: check it." * repair.has_rivals


def _diff(repair: Repair) -> str:
    name = as_text(repair.path)
    if is_binary(repair.now) or is_binary(repair.mended):
        return f"Binary file {name} would be written."
    now, mended = ((each or b"").decode(errors="replace").splitlines() for each in (repair.now, repair.mended))
    return "\n".join(unified_diff(now, mended, f"a/{name}", f"b/{name}", lineterm=""))


def _as_json(root: str, loss: Loss) -> dict[str, object]:
    parties = {"victims": agents_of(loss.victim), "by": agents_of(loss.by)}
    at = datetime.fromtimestamp(loss.at, UTC)
    return {"id": loss.id, "at": at, "root": root, **parties, "files": [*map(as_text, loss.files)]}

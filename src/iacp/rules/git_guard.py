"""Why a git command must not run: it would reach another agent's uncommitted changes, or commit what they hold.

Today's hook asks only about commits, and judges the rest beside the files. The other actions serve hooks of 0.1.0.
"""

from math import inf

from iacp.protocol.commands import GitAction, ListConflicts, Report
from iacp.protocol.errors import invalid
from iacp.protocol.records import Checkout
from iacp.rules import authorship, wording
from iacp.rules.entries import TouchEntry, checkout_key
from iacp.rules.leases import edits
from iacp.rules.world import Caller, World

# What each command would do to another's changes, and the narrower one to use.
_HARM: dict[GitAction, tuple[str, str]] = {
    "stash": ("take them away", "Stash only your own files: `git stash push -- FILE...`."),
    "reset": ("destroy them", "Reset only your own files: `git restore --staged --worktree -- FILE...`."),
    "restore": ("destroy them", "Name only your own files: `git restore -- FILE...`."),
    "clean": ("delete them", "Name only your own files: `git clean -f -- FILE...`."),
    "add": ("sweep them up", "Stage only your own files: `git add -- FILE...`."),
    "commit_all": ("sweep them up", "Commit only your own files: `git commit -- FILE...`."),
    "switch": ("move them to another branch", "Use a worktree of your own: `git worktree add ../FOLDER BRANCH`."),
}


def objections(world: World, caller: Caller, checkout: Checkout, command: Report) -> list[str]:
    """Given the uncommitted `paths` that it would reach. Empty if it may run."""
    if command.action is None:
        raise invalid("action", "the moment `git` needs one")
    if command.action == "commit":
        leased = edits.list_conflicts(world, caller, ListConflicts(checkout=checkout, paths=command.paths))
        return [leased.text, "The commit did not happen.", leased.commit_advice] if leased.text else []
    agent, place = caller.id, checkout_key(caller.id, checkout)
    at_risk: dict[str, list[str]] = {}
    for path in command.paths:
        for resource in authorship.resources_in(checkout, [path]):
            touch = world.state.touches.get(TouchEntry.key_for(place, resource))
            # If the file has been committed since, what is uncommitted now is someone else's doing.
            is_uncommitted = touch and (world.now - touch.at).total_seconds() <= command.committed_ago.get(path, inf)
            if touch and is_uncommitted and authorship.is_anothers(world, touch, agent):
                at_risk.setdefault(touch.agent, []).append(resource)
    lines = [
        f"{wording.who(world, other)} has uncommitted changes here: {wording.resources(world, files, agent)}."
        for other, files in at_risk.items()
    ]
    harm, instead = _HARM[command.action]
    return [*lines[:3], f"That command would {harm}, so it did not run.", instead] if lines else []

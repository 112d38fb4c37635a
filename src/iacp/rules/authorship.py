"""Who last edited each file. A turn's end frees the file, but its changes are at risk until they are merged."""

from math import inf

from iacp.protocol.commands import GitAction
from iacp.protocol.identity import host_of
from iacp.protocol.records import Checkout
from iacp.protocol.resources import fold, path_in
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry, TouchEntry
from iacp.rules.mail import delivery
from iacp.rules.world import World

MOST_TOUCHES = 2_000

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


def place_of(agent: str, checkout: Checkout) -> str:
    return f"{host_of(agent)}:{checkout.root}"


def resources_in(checkout: Checkout, paths: list[str]) -> list[str]:
    """Of those that are in the checkout. A folder keeps its closing slash."""
    names = (f"file:{name}{'/' * path.endswith('/')}" for path in paths if (name := path_in(checkout, path)))
    return list(dict.fromkeys(names))


def record(world: World, edit: LeaseEntry, warns: bool = True) -> list[str]:
    """Note an edit, and return the merge warnings that its agent has not had yet."""
    place, (resource,) = str(edit.place), edit.resources
    mine = world.state.touches.get(TouchEntry.key_for(place, resource))
    if mine is None or mine.agent != edit.holder:
        if world.state.touches_by.count(edit.holder) >= MOST_TOUCHES:
            forget(world, min(world.state.touches_by[edit.holder], key=lambda touch: touch.at))
        mine = TouchEntry(place=place, resource=resource, agent=edit.holder, at=world.now)
    mine = world.put(mine.but(at=world.now))
    lines = []
    for theirs in world.state.touches_of[fold(resource)] if warns else ():
        if _is_anothers(world, theirs, mine.agent) and theirs.agent not in mine.warned:
            mine = world.put(mine.but(warned=[*mine.warned, theirs.agent]))
            world.put(theirs.but(warned=[*theirs.warned, mine.agent]))
            lines.append(_merge_warning(world, mine, theirs.agent))
            delivery.notify(world, theirs.agent, _merge_warning(world, theirs, mine.agent), is_fleeting=True)
    return lines


def objections(
    world: World, agent: str, checkout: Checkout, action: GitAction, paths: list[str], committed_ago: dict[str, float]
) -> list[str]:
    """Why a git command must not run, given the uncommitted `paths` that it would reach. Empty if it may."""
    place = place_of(agent, checkout)
    at_risk: dict[str, list[str]] = {}
    for path in paths:
        for resource in resources_in(checkout, [path]):
            touch = world.state.touches.get(TouchEntry.key_for(place, resource))
            # If the file has been committed since, what is uncommitted now is someone else's doing.
            is_uncommitted = touch and (world.now - touch.at).total_seconds() <= committed_ago.get(path, inf)
            if touch and is_uncommitted and _is_anothers(world, touch, agent):
                at_risk.setdefault(touch.agent, []).append(resource)
    lines = [
        f"{wording.who(world, other)} has uncommitted changes here: {wording.resources(world, files, agent)}."
        for other, files in at_risk.items()
    ]
    harm, instead = _HARM[action]
    return [*lines[:3], f"That command would {harm}, so it did not run.", instead] if lines else []


def hand_over(world: World, old: str, new: str) -> None:
    for touch in world.state.touches_by[old]:
        world.put(touch.but(agent=new))


def forget(world: World, touch: TouchEntry) -> None:
    world.put(touch.but(is_forgotten=True))


def _is_anothers(world: World, touch: TouchEntry, agent: str) -> bool:
    return touch.agent != agent and touch.agent in world.state.agents


def _merge_warning(world: World, touch: TouchEntry, other: str) -> str:
    file = wording.resources(world, [touch.resource], touch.agent)
    return (
        f"{wording.who(world, other)} has also changed {file}, in another checkout. Expect a merge conflict: "
        "keep your change small, or agree with them who does what."
    )

"""Who last edited each file. A turn's end frees the file, but its changes are at risk until they are merged."""

from iacp.protocol.records import Checkout
from iacp.protocol.resources import fold, path_in
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry, TouchEntry
from iacp.rules.mail import delivery
from iacp.rules.world import World

MOST_TOUCHES = 2_000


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
            world.put(min(world.state.touches_by[edit.holder], key=lambda touch: touch.at).but(is_forgotten=True))
        mine = TouchEntry(place=place, resource=resource, agent=edit.holder, at=world.now)
    mine = world.put(mine.but(at=world.now))
    lines = []
    for theirs in world.state.touches_of[fold(resource)] if warns else ():
        if is_anothers(world, theirs, mine.agent) and theirs.agent not in mine.warned:
            mine = world.put(mine.but(warned=[*mine.warned, theirs.agent]))
            world.put(theirs.but(warned=[*theirs.warned, mine.agent]))
            lines.append(_merge_warning(world, mine, theirs.agent))
            delivery.notify(world, theirs.agent, "edit_warning", _merge_warning(world, theirs, mine.agent))
    return lines


def hand_over(world: World, old: str, new: str) -> None:
    for touch in world.state.touches_by[old]:
        world.put(touch.but(agent=new))


def is_anothers(world: World, touch: TouchEntry, agent: str) -> bool:
    return touch.agent != agent and touch.agent in world.state.agents


def _merge_warning(world: World, touch: TouchEntry, other: str) -> str:
    file = wording.resources(world, [touch.resource], touch.agent)
    return (
        f"{wording.who(world, other)} has also changed {file}, in another checkout. Expect a merge conflict: "
        "keep your change small, or agree with them who does what."
    )

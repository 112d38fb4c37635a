"""Who has changed each file, and whose work was lost. That is worked out beside the files, and reported here."""

from heapq import nlargest

from iacp.protocol import limits
from iacp.protocol.answers import Absent, Changes
from iacp.protocol.commands import ChangedFile, ListChanges, LostWork, ReportChanges
from iacp.protocol.records import Authorship, Checkout
from iacp.protocol.resources import fold, path_in
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry, Notice, TouchEntry, checkout_key
from iacp.rules.mail import delivery
from iacp.rules.pagination import fitting
from iacp.rules.world import Caller, World

MOST_TOUCHES = 2_000


def resources_in(checkout: Checkout, paths: list[str]) -> list[str]:
    """Of those that are in the checkout. A folder keeps its closing slash, and stands for what is too deep in it."""
    names = (f"file:{name}{'/' * path.endswith('/')}" for path in paths if (name := path_in(checkout, path)))
    return list(
        dict.fromkeys(name.removesuffix("".join(name.split("/", limits.SEGMENTS)[limits.SEGMENTS :])) for name in names)
    )


def report(world: World, caller: Caller, command: ReportChanges) -> Absent:
    place = checkout_key(caller.id, command.checkout)
    for file in command.files:
        for resource in resources_in(command.checkout, [file.path]):
            _note_change(world, place, resource, file)
    for loss in command.losses:
        resources = resources_in(command.checkout, loss.paths)
        for victim in (each for each in loss.victims if each in world.state.agents and [each] != loss.doers):
            _tell_of_loss(world, victim, loss, resources)
    return Absent(absent=[each for each in command.agents if each not in world.state.agents])


def list_changes(world: World, caller: Caller, command: ListChanges) -> Changes:
    uncommitted = [touch for touch in world.state.touches.all() if touch.authors]
    return Changes(
        changes=[*fitting(nlargest(command.limit, uncommitted, key=lambda touch: touch.at))], total=len(uncommitted)
    )


def _note_change(world: World, place: str, resource: str, file: ChangedFile) -> None:
    authors = [Authorship(**each.model_dump()) for each in file.authors]
    touch = world.state.touches.get(TouchEntry.key_for(place, resource))
    if touch is None:
        agent = next((each.agent for each in authors if (each.agent or place) in world.state.agents), None) or place
        if not authors or world.state.touches_by.count(agent) >= MOST_TOUCHES:
            return
        touch = TouchEntry(place=place, resource=resource, agent=agent, at=world.now)
    new = touch.but(path=file.path, hash=file.hash, authors=authors, at=world.now if authors else touch.at)
    if [each.agent for each in authors] == [each.agent for each in touch.authors]:
        world.put(new)
    else:
        world.announce("file.changed", new.but(is_forgotten=not authors and touch.agent == place))


def _tell_of_loss(world: World, victim: str, loss: LostWork, resources: list[str]) -> None:
    earlier = [item for item in world.state.inbox_of[victim] if item.loss == loss.id]
    for item in earlier if loss.restored else ():
        delivery.close(world, item)
    if loss.restored or earlier:
        return
    doers = [wording.who(world, each) for each in loss.doers if each in world.state.agents]
    cause = f"A command of {' or '.join(doers[:3])}" if doers else "Something other than an agent's command"
    whose = "your uncommitted lines" if len(loss.victims) == 1 else "uncommitted lines that may be yours"
    text = f"{cause} removed {whose} from {wording.resources(world, resources, victim)}."
    step = (
        f"Run `iacp recover {loss.id}` to bring them back."
        if loss.mishap
        else f"That may have been meant. If your user still wants them, `iacp recover {loss.id}` brings them back."
    )
    kind: Notice = "work_lost" if loss.mishap else "work_removed"
    delivery.notify(world, victim, kind, f"{text} {step} It keeps what is there now.", loss=loss.id)


def record(world: World, edit: LeaseEntry, warns: bool = True) -> list[str]:
    """Note an edit, and return the merge warnings that its agent has not had yet.

    Those are a guess, for a checkout whose hooks are of 0.1.0 and say nothing of lines.
    """
    place, (resource,) = str(edit.place), edit.resources
    mine = world.state.touches.get(TouchEntry.key_for(place, resource))
    if mine is None or mine.agent != edit.holder:
        if world.state.touches_by.count(edit.holder) >= MOST_TOUCHES:
            world.put(min(world.state.touches_by[edit.holder], key=lambda touch: touch.at).but(is_forgotten=True))
        mine = (mine or TouchEntry(place=place, resource=resource, agent=place, at=world.now)).but(
            agent=edit.holder, warned=[]
        )
    mine = world.put(mine.but(at=world.now))
    lines = []
    for theirs in world.state.touches_of[fold(resource)] if warns else ():
        is_known = all(each in world.state.branches for each in (place, theirs.place))
        if not is_known and is_anothers(world, theirs, mine.agent) and theirs.agent not in mine.warned:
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
        f"{wording.who(world, other)} has also changed {file}, in another checkout. Your changes may conflict: "
        "to avoid a merge conflict, keep yours small, or agree with them who does what."
    )

"""The leases that edits take by themselves."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from iacp.protocol import limits
from iacp.protocol.answers import Conflicts
from iacp.protocol.commands import ListConflicts
from iacp.protocol.records import Checkout
from iacp.protocol.resources import pattern_of
from iacp.rules import authorship, spans, wording
from iacp.rules.entries import LeaseEntry, Want, checkout_key
from iacp.rules.leases import conflicts, lifecycle
from iacp.rules.world import Caller, World

LINGER = timedelta(minutes=2)
# Never to unstage them: in a merge, that would drop what came in.
_COMMIT_ADVICE = (
    "Commit only your own files with `git commit -m MESSAGE -- FILE...`, or wait until those are free. "
    "If your user wants it all committed now, put `IACP_FORCE=1` before `git commit`."
)


class Ruling(NamedTuple):
    is_allowed: bool
    lines: list[str]


def edit(world: World, caller: Caller, checkout: Checkout, paths: list[str], are_ignored: bool = False) -> Ruling:
    """Lease every file that one tool call edits, or none. Paths outside the checkout are not ours.

    Files that git ignores are held only by a lease that was asked for.
    """
    free, unleased, denials, warnings = [], [], [], []
    for asked, on_conflict in _drafts(world, caller, checkout, paths):
        if are_ignored and all(each.kind == "edit" for each in conflicts.blockers(world, asked)):
            continue
        if on_conflict == "ignore":
            unleased.append(asked)
        elif on_conflict == "warn" and (blocker := next(conflicts.blockers(world, asked), None)):
            warnings += _warn_once(world, asked, blocker)
            unleased.append(asked)
        elif blockers := contest(world, asked) or (
            [] if lifecycle.same_as(world, asked) else _first_waiter(world, asked)
        ):
            want = Want(agent=caller.id, resource=asked.resources[0], place=str(asked.place), since=world.now)
            lifecycle.remember(world, blockers[0], want)
            if blockers[0].kind == "explicit" and blockers[0].status == "granted":
                lifecycle.ask_to_release(world, world.state.leases[blockers[0].id], caller.id)
            world.spans.append(spans.of_denial(caller.id, want.resource, world.now))
            denials.append(_denial(world, asked, blockers[0]))
        else:
            free.append(asked)
    if denials:
        advice = (
            "The edit did not happen. You will get mail when it is free, even if you have ended your turn by then. "
            "Work on something else meanwhile, or stop. Do not change it by other means."
        )
        return Ruling(False, [*denials[:5], advice])
    for asked in free:
        # A folder is removed or moved in one step, and there is nothing left to hold.
        if not asked.resources[0].endswith("/"):
            warnings += authorship.record(world, _take(world, asked))
    for asked in unleased:
        authorship.record(world, asked, warns=False)
    return Ruling(True, warnings[:5])


def list_conflicts(world: World, caller: Caller, command: ListConflicts) -> Conflicts:
    found: dict[int, LeaseEntry] = {}
    for asked, on_conflict in _drafts(world, caller, command.checkout, command.paths):
        for held in world.state.held.overlapping(asked.patterns) if on_conflict == "deny" else ():
            # A person's name has no host in it, so their checkout is known by its folder alone.
            is_here = not caller.is_agent and str(held.place).partition(":")[2] == command.checkout.root
            if is_here or conflicts.exclude(held, asked):
                found[held.id] = held.seen_at(world.now)
    named = list(found.values())[: conflicts.MOST_NAMED]
    text = " ".join(wording.held(world, each, caller.id) for each in named)
    advice = _COMMIT_ADVICE if named else ""
    return Conflicts(conflicts=list(named), text=text, commit_advice=advice)


def contest(world: World, asked: LeaseEntry, most: int = conflicts.MOST_NAMED) -> list[LeaseEntry]:
    """What is in the way, once the edit leases among it have been put on their two minutes' notice."""
    while True:
        blockers = list(islice(conflicts.blockers(world, asked), conflicts.MOST_PRESSED))
        edited = [(each.id, each.edited_at) for each in blockers if each.edited_at and not each.is_contested]
        if not edited:
            return blockers[:most]
        for id, edited_at in edited:
            lease = world.state.leases[id].but(is_contested=True)
            if edited_at + LINGER <= world.now:
                lifecycle.expire_edit(world, lease)
            else:
                world.announce("lease.contested", lease.lasting(edited_at + LINGER, world.now))


def release_all(world: World, agent: str) -> None:
    for lease in world.state.leases_of[agent]:
        if lease.kind == "edit":
            lifecycle.end(world, world.state.leases[lease.id], "released")


def release_under(world: World, lease: LeaseEntry, resources: list[str]) -> None:
    """Its holder's edits of those resources, which it does not know to be leases of their own."""
    under = world.state.held.overlapping([pattern_of(each) for each in resources])
    for id in [each.id for each in under if each.kind == "edit" and each.holder == lease.holder]:
        lifecycle.end(world, world.state.leases[id], "released")


def _drafts(world: World, caller: Caller, checkout: Checkout, paths: list[str]) -> Iterator[tuple[LeaseEntry, str]]:
    """An edit lease for each file with what the policy says of its conflicts."""
    place = checkout_key(caller.id, checkout)
    for file in authorship.resources_in(checkout, paths):
        terms = world.state.policy.terms(caller.requester, [file], edited=True)
        fields = {"kind": "edit", "place": place, "priority": terms.priority, "hold_left": terms.max_hold}
        yield lifecycle.draft(world, caller.id, [file], terms.allowed(limits.DEFAULT_TTL), **fields), terms.edits


def _first_waiter(world: World, asked: LeaseEntry) -> list[LeaseEntry]:
    return list(islice(conflicts.ahead(world, asked), 1))


def _warn_once(world: World, asked: LeaseEntry, blocker: LeaseEntry) -> list[str]:
    if asked.holder in blocker.warned:
        return []
    world.put(blocker.but(warned=[*blocker.warned, asked.holder]))
    return [f"{wording.held(world, blocker, asked.holder)} Your edit went ahead: take care not to undo theirs."]


def _take(world: World, asked: LeaseEntry) -> LeaseEntry:
    for own in list(world.state.held.overlapping(asked.patterns)):
        if own.party == asked.party and own.kind == "explicit" and not own.taken_up:
            lifecycle.extend(world, own)
    if held := lifecycle.same_as(world, asked):
        if not held.taken_up:
            held = held.but(ttl=asked.ttl, hold_left=asked.hold_left)
        held = held.but(is_contested=held.is_contested or bool(held.wants))
        return lifecycle.extend(world, held.but(edited_at=world.now), LINGER if held.is_contested else None)
    # A long turn must not run into a limit, so its oldest edits make way.
    for oldest in world.state.leases_of[asked.holder] if lifecycle.limit_reached(world, asked) else ():
        if oldest.kind == "edit":
            lifecycle.end(world, world.state.leases[oldest.id], "released")
            if not lifecycle.limit_reached(world, asked):
                break
    return lifecycle.grant(world, asked.but(edited_at=world.now))


def _denial(world: World, asked: LeaseEntry, blocker: LeaseEntry) -> str:
    held = wording.held(world, blocker, asked.holder)
    if blocker.resources == asked.resources:
        return held
    return f"You cannot edit {wording.resources(world, asked.resources, asked.holder)}: {held}"

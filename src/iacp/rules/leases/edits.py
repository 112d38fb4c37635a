"""The leases that edits take by themselves."""

from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from iacp.protocol import limits
from iacp.protocol.identity import host_of
from iacp.protocol.records import Checkout
from iacp.protocol.resources import path_in
from iacp.rules import wording
from iacp.rules.entries import LeaseEntry, Want
from iacp.rules.leases import conflicts, endings, grants
from iacp.rules.mail import delivery
from iacp.rules.world import World

LINGER = timedelta(minutes=2)


class Ruling(NamedTuple):
    is_allowed: bool
    lines: list[str]


def edit(world: World, agent: str, checkout: Checkout, paths: list[str]) -> Ruling:
    """Lease every file that one tool call edits, or none. Paths outside the checkout are not ours."""
    place = f"{host_of(agent)}:{checkout.root}"
    files = dict.fromkeys(f"file:{name}" for path in paths if (name := path_in(checkout, path)))
    asked = [grants.draft(world, agent, [file], limits.DEFAULT_TTL, kind="edit", place=place) for file in files]
    denials = []
    for each in asked:
        if blockers := contest(world, each):
            endings.remember(world, blockers[0], Want(agent=agent, resource=each.resources[0], place=place))
            denials.append(_denial(world, each, blockers[0]))
    if denials:
        advice = (
            "The edit did not happen. You will get mail when it is free. Work on something else meanwhile, "
            "or ask the holder with the iacp post tool. Do not change it by other means."
        )
        return Ruling(False, [*denials[:5], advice])
    return Ruling(True, [line for each in asked for line in _warn_of_merges(world, _take(world, each))][:5])


def contest(world: World, asked: LeaseEntry) -> list[LeaseEntry]:
    """What is in the way, once the edit leases among it have been put on their two minutes' notice."""
    for lease in list(conflicts.blockers(world, asked)):
        if lease.edited_at is None or lease.is_contested:
            continue
        if lease.edited_at + LINGER <= world.now:
            expire(world, lease.but(is_contested=True))
        else:
            shortened = lease.but(is_contested=True, expires_at=lease.edited_at + LINGER)
            world.announce("lease.contested", shortened.seen_at(world.now))
    return list(islice(conflicts.blockers(world, asked), conflicts.MOST_NAMED))


def expire(world: World, lease: LeaseEntry) -> None:
    endings.end(world, lease, "expired")
    if lease.is_contested:
        file = wording.resources(world, lease.resources, lease.holder)
        text = f"Someone else wanted {file}, and you had not edited it for two minutes, so it is no longer yours."
        delivery.notify(world, lease.holder, f"{text} Read it again before you edit it.")


def release_all(world: World, agent: str) -> None:
    for lease in world.state.leases_of[agent]:
        if lease.kind == "edit":
            endings.end(world, world.state.leases[lease.id], "released")


def _take(world: World, asked: LeaseEntry) -> LeaseEntry:
    if held := grants.same_as(world, asked):
        lasts = LINGER if held.is_contested else timedelta(seconds=held.ttl)
        renewed = held.but(edited_at=world.now, expires_at=world.now + lasts, had_grace=False)
        return world.announce("lease.renewed", renewed.seen_at(world.now))
    if not grants.has_room(world, asked.holder):
        # A long turn must not run into the limit, so its oldest edit makes way.
        for oldest in [each for each in world.state.leases_of[asked.holder] if each.kind == "edit"][:1]:
            endings.end(world, oldest, "released")
    return grants.grant(world, asked.but(edited_at=world.now))


def _denial(world: World, asked: LeaseEntry, blocker: LeaseEntry) -> str:
    held = wording.held(world, blocker, asked.holder)
    if blocker.resources == asked.resources:
        return held
    return f"You cannot edit {wording.resources(world, asked.resources, asked.holder)}: {held}"


def _warn_of_merges(world: World, mine: LeaseEntry) -> list[str]:
    lines = []
    for theirs in list(world.state.held.overlapping(mine.patterns)):
        is_elsewhere = theirs.kind == "edit" and theirs.holder != mine.holder
        if is_elsewhere and theirs.holder not in mine.warned and mine.holder not in theirs.warned:
            mine = world.put(mine.but(warned=[*mine.warned, theirs.holder]))
            world.put(theirs.but(warned=[*theirs.warned, mine.holder]))
            lines.append(_merge_warning(world, mine, theirs.holder))
            delivery.notify(world, theirs.holder, _merge_warning(world, theirs, mine.holder))
    return lines


def _merge_warning(world: World, lease: LeaseEntry, other: str) -> str:
    file = wording.resources(world, lease.resources, lease.holder)
    return (
        f"{wording.who(world, other)} is also editing {file}, in another checkout. Expect a merge conflict: "
        "keep your change small, or agree with them who does what."
    )

"""Conflicts between checkouts: who is told of one, and which of them should adapt.

On one machine they are worked out beside the files, and reported. Between two, the hub compares line ranges.
"""

from collections.abc import Iterator
from heapq import nlargest, nsmallest
from itertools import islice, product
from zlib import crc32

from iacp.protocol import limits
from iacp.protocol.answers import Done, WorkConflicts
from iacp.protocol.commands import ListWorkConflicts, ReportConflicts
from iacp.protocol.conflicts import ConflictFacts, ConflictPart, ConflictSide, ConflictSpot, claim, describe
from iacp.protocol.errors import invalid
from iacp.protocol.identity import host_of, short_name
from iacp.rules import wording
from iacp.rules.entries import AgentEntry, BranchEntry, ConflictEntry, checkout_key
from iacp.rules.mail import delivery
from iacp.rules.pagination import fitting
from iacp.rules.world import Caller, World

MOST_OPEN = 5_000
# Of other machines' checkouts, the latest so many are compared with. So many doubtful conflicts are kept with each.
MOST_DISTANT = 10
MOST_DOUBTS = 10

_HOW_TO_ADAPT = {
    "merge": "keep clear of their lines, or make the same change",
    "migration": "make yours follow theirs, with the next number and theirs as its parent",
    "user": "use it in a way that works before and after their change, or take their change in first",
    "culprit": "keep the old use working",
}


def report(world: World, caller: Caller, command: ReportConflicts) -> Done:
    between = frozenset(command.compared or ())
    if any({side.place for side in each.sides} != between for each in command.conflicts):
        raise invalid("conflicts", "each must be between the two places that were `compared`")
    if command.compared:
        _replace(world, command.checkout.repo, between, command.conflicts, is_certain=True)
    elif caller.is_agent:
        _note_work(world, caller, command)
    return Done()


def list_conflicts(world: World, caller: Caller, command: ListWorkConflicts) -> WorkConflicts:
    found = world.state.conflicts.all()
    return WorkConflicts(
        conflicts=[*fitting(nsmallest(command.limit, found, key=lambda each: each.since))], total=len(found)
    )


def close(world: World, conflict: ConflictEntry) -> None:
    world.announce("conflict.closed", conflict.but(is_forgotten=True))


def agents_of(world: World, side: ConflictSide) -> list[AgentEntry]:
    """Its authors or, if none of them is there, whoever is."""
    there = world.state.agents_at[side.place] if side.place else []
    return ([each for each in there if each.id in side.agents] or there)[: limits.AUTHORS]


def _replace(
    world: World, repo: str, between: frozenset[str | None], found: list[ConflictFacts], is_certain: bool
) -> None:
    known = {each.id: each for each in world.state.conflicts_between[between]}
    for gone in known.keys() - {each.id for each in found}:
        close(world, known[gone])
    for facts in {each.id: each for each in found}.values():
        if facts.id in known or (len(world.state.conflicts) < MOST_OPEN and facts.id not in world.state.conflicts):
            stated = {**dict(facts), "text": describe(facts, is_certain), "at": world.now}
            was = known.get(facts.id)
            new = ConflictEntry(**stated, repo=repo, since=world.now, is_certain=is_certain)
            _tell(world, was, was.but(**stated | {"adapter": was.adapter}) if was else new)


def _tell(world: World, was: ConflictEntry | None, conflict: ConflictEntry) -> None:
    """Each agent hears of each part once."""
    agents = [agents_of(world, side) for side in conflict.sides]
    if not agents[conflict.adapter] and agents[1 - conflict.adapter]:
        conflict = conflict.but(adapter=1 - conflict.adapter)
    grown = [part for part in conflict.parts if not (was and any(_is_same(part, each) for each in was.parts))]
    for side, agent in [(number, each) for number, there in enumerate(agents) for each in there]:
        is_new = agent.id not in conflict.told
        if parts := conflict.parts if is_new else grown:
            text = _notice(world, conflict, side, parts, is_new)
            sent = delivery.notify(
                world, agent.id, "conflict_to_settle" if side == conflict.adapter else "conflict_to_know", text
            )
            conflict = conflict.but(
                told=[*conflict.told, agent.id][-2 * limits.AUTHORS :] if is_new else conflict.told,
                people=sorted({*conflict.people, agent.person}),
                messages=[*conflict.messages, *filter(None, [sent])][-4 * limits.AUTHORS :],
            )
    if grown:
        world.announce("conflict.grew" if was else "conflict.opened", conflict)
    else:
        world.put(conflict)


def _is_same(part: ConflictPart, other: ConflictPart) -> bool:
    """Lines move as their files are edited, but those of the base stay."""
    is_apart = part.base and other.base and (part.base[0] > other.base[-1] or other.base[0] > part.base[-1])
    return not is_apart and [each.path for each in part.spots] == [each.path for each in other.spots]


def _notice(world: World, conflict: ConflictEntry, side: int, parts: list[ConflictPart], is_new: bool) -> str:
    other = conflict.sides[1 - side]
    peers = [each.id for each in agents_of(world, other)]
    branch = f"branch {other.title}" if other.branch else other.title
    them = f"{wording.some(peers or other.agents)} ({branch})" if peers or other.agents else branch
    places = "; ".join(f"yours at {each.spots[side]}, theirs at {each.spots[1 - side]}" for each in parts[:5])
    if not is_new:
        return f"Conflict {conflict.id} with {them} has grown: {places}."
    names = ["you", them] if side == 0 else [them, "you"]
    facts = claim(conflict, names, conflict.is_certain).replace("new code of you ", "your new code ")
    return f"Conflict {conflict.id}: {facts}. Where: {places}. {_next_step(conflict, side, peers)}"


def _next_step(conflict: ConflictEntry, side: int, peers: list[str]) -> str:
    other = conflict.sides[1 - side]
    if other.place is None:
        return f"That has landed, so you should adapt: commit your work, merge {other.title}, and put it right."
    if side != conflict.adapter:
        return "Theirs is the later change, so they should adapt, and are told so. Go on with your work."
    role = conflict.kind if conflict.kind != "definition" else "culprit" if side == conflict.culprit else "user"
    if not peers:
        return f"Nobody is at work there, so you should adapt: {_HOW_TO_ADAPT[role]}. If you cannot, tell your user."
    return f"You should adapt: {_HOW_TO_ADAPT[role]}. If you cannot, agree with {short_name(peers[0])} who does what."


def _note_work(world: World, caller: Caller, command: ReportConflicts) -> None:
    checkout, place = command.checkout, checkout_key(caller.id, command.checkout)
    was = world.state.branches.get(place)
    work = {path: (each.base, each.result, each.spans) for path, each in (command.work or {}).items()}
    work = was.work if was and command.work is None else work
    own = world.put(BranchEntry(place=place, repo=checkout.repo, branch=checkout.branch, at=world.now, work=work))
    distant = (
        each for each in world.state.branches_with_work[own.repo] if not each.place.startswith(f"{host_of(caller.id)}:")
    )
    others = {each.place: each for each in nlargest(MOST_DISTANT, distant, key=lambda each: each.at)}
    doubted = {each.between for each in world.state.conflicts_at[place] if not each.is_certain}
    for between in doubted - {frozenset([place, each]) for each in others}:
        _replace(world, own.repo, between, [], is_certain=False)
    for other in others.values():
        found = list(islice(_overlaps(own, other), MOST_DOUBTS))
        _replace(world, own.repo, frozenset([place, other.place]), found, is_certain=False)


def _overlaps(own: BranchEntry, other: BranchEntry) -> Iterator[ConflictFacts]:
    """Ranges can be compared only where both count lines in the same version of a file."""
    pair = sorted([own, other], key=lambda each: each.place)
    for path in sorted(own.work.keys() & other.work.keys()):
        (base, result, spans), (other_base, other_result, other_spans) = (each.work[path] for each in pair)
        pairs = product(spans, other_spans) if base == other_base and result != other_result else ()
        if meeting := [(a, b) for a, b in pairs if a[0] <= b[1] and b[0] <= a[1] and a != b]:
            spots = [[ConflictSpot(path=path, lines=_lines(span) if base else []) for span in each] for each in meeting]
            yield ConflictFacts(
                id=f"{crc32(repr([path, *(each.place for each in pair)]).encode()):08x}",
                kind="merge",
                path=path,
                how="content",
                sides=[ConflictSide(place=each.place, branch=each.branch) for each in pair],
                parts=[ConflictPart(spots=each, base=each[0].lines) for each in spots[: limits.CONFLICT_PARTS]],
                adapter=pair.index(own),
            )


def _lines(span: list[int]) -> list[int]:
    return [span[0] + 1, span[1]] if span[1] > span[0] else [max(span[0], 1)] * 2

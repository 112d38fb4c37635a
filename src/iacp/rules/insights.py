"""Where the time went: a lane for each agent, the resources that cost the most waiting, and who waits now."""

from collections import defaultdict
from datetime import timedelta
from heapq import nlargest, nsmallest
from itertools import islice

from iacp.protocol.answers import Blockage, Bottlenecks, Contention, Lane, Span, Stretch, Timeline
from iacp.protocol.commands import GetBottlenecks, GetTimeline
from iacp.protocol.records import Item
from iacp.rules import spans
from iacp.rules.leases import conflicts
from iacp.rules.world import Caller, History, Later, World

MOST_LISTED = 50
LONGEST_TEXT = 500
GRAINS = 200
MOST_STRETCHES = 2 * GRAINS

# A span that stands for so many, which together took so long.
Group = tuple[Span, int, float]


def bottlenecks(world: World, caller: Caller, command: GetBottlenecks) -> Later[Bottlenecks]:
    now, leases = world.now, world.state.leases.all()
    start, blockages, unanswered = now.timestamp() - command.seconds, _blockages(world), _unanswered(world)

    def answer(history: History) -> Bottlenecks:
        going_on = spans.open_leases(leases, now)
        rows = [(span.label, span.kind, span.outcome, 1, span.ended - max(start, span.began)) for span in going_on]
        tallies: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(int))
        for resource, kind, outcome, count, seconds in (*history.span_totals(start, now.timestamp()), *rows):
            for tally in (tallies[resource], tallies[""]):
                _add(tally, kind, outcome, count, seconds)
        total = Contention.model_validate({"resource": "", **tallies.pop("", {})})
        worst = nlargest(
            MOST_LISTED, tallies, key=lambda name: [tallies[name][by] for by in ("waited", "denied", "granted")]
        )
        resources = [Contention.model_validate({"resource": name, **tallies[name]}) for name in worst]
        return Bottlenecks(resources=resources, total=total, blockages=blockages, unanswered=unanswered)

    return Later(answer)


def _add(tally: dict[str, float], kind: str, outcome: str, count: int, seconds: float) -> None:
    if kind == "wait":
        tally["waited"] += seconds
        tally["waits"] += count
        tally["waiting"] += count * (outcome == "open")
        return
    tally["granted"] += count * (kind == "hold")
    if outcome in ("denied", "expired", "preempted"):
        tally[outcome] += count


def _blockages(world: World) -> list[Blockage]:
    return [
        Blockage(
            waiter=waiter.seen_at(world.now),
            holders=[
                each.seen_at(world.now) for each in islice(conflicts.blockers(world, waiter), conflicts.MOST_NAMED)
            ],
        )
        for waiter in nsmallest(MOST_LISTED, world.state.queued.all(), key=lambda lease: lease.requested_at)
    ]


def _unanswered(world: World) -> list[Item]:
    """One item for each request, however many were offered it."""
    items = {item.message_id: item for item in world.state.items.all() if item.is_request}
    oldest = ((items[id], world.message(id)) for id in nsmallest(MOST_LISTED, items))
    return [
        Item(**dict(item), message=message.model_copy(update={"text": message.text[:LONGEST_TEXT]}))
        for item, message in oldest
    ]


def timeline(world: World, caller: Caller, command: GetTimeline) -> Later[Timeline]:
    now, after, grain = world.now, command.cursor or "", command.seconds / GRAINS
    opening = now - timedelta(seconds=command.seconds)
    start, agents, leases = opening.timestamp(), world.state.agents.all(), world.state.leases.all()

    def answer(history: History) -> Timeline:
        going_on = [*(spans.of_state(agent, now) for agent in agents), *spans.open_leases(leases, now)]
        known = {span.agent for span in going_on if span.agent > after}
        names = sorted(known.union(history.agents_with_spans(start, now.timestamp(), after, command.limit + 1)))
        listed = names[: command.limit]
        over = history.span_groups(start, now.timestamp(), grain, listed[0], listed[-1]) if listed else []
        tracks: defaultdict[tuple[str, str], list[Group]] = defaultdict(list)
        for group in (*over, *((span, 1, span.ended - span.began) for span in going_on)):
            tracks[group[0].agent, group[0].kind].append(group)

        def lane(agent: str) -> Lane:
            states, holds, waits = (_drawn(tracks[agent, kind], start, grain) for kind in ("state", "hold", "wait"))
            return Lane(agent=agent, states=states, holds=holds, waits=waits)

        cursor = listed[-1] if len(names) > len(listed) else None
        return Timeline(start=opening, seconds=command.seconds, lanes=list(map(lane, listed)), next=cursor)

    return Later(answer)


def _drawn(groups: list[Group], start: float, grain: float) -> list[Stretch]:
    together: defaultdict[object, list[Group]] = defaultdict(list)
    for span, count, seconds in groups:
        is_brief = seconds / count < grain
        together[(span.began - start) // grain if is_brief else span].append((span, count, seconds))
    stretches = [
        Stretch(
            start=round(max(0, min(span.began for span, _, _ in each) - start), 3),
            end=round(max(span.ended for span, _, _ in each) - start, 3),
            label=max(each, key=lambda group: group[2])[0].label,
            count=sum(count for _, count, _ in each),
        )
        for each in together.values()
    ]
    return sorted(stretches, key=lambda each: each.start)[-MOST_STRETCHES:]

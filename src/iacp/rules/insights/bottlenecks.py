"""Which resources cost the most waiting, and who waits now."""

from collections import defaultdict
from heapq import nlargest, nsmallest
from itertools import islice

from iacp.protocol.commands import GetBottlenecks
from iacp.protocol.insights import Blockage, Bottlenecks, Contention
from iacp.protocol.records import Item
from iacp.rules import spans
from iacp.rules.leases import conflicts
from iacp.rules.world import Caller, History, Later, World

MOST_LISTED = 50
LONGEST_TEXT = 500


def get(world: World, caller: Caller, command: GetBottlenecks) -> Later[Bottlenecks]:
    now, leases = world.now, world.state.leases.all()
    start, blockages, unanswered = now.timestamp() - command.seconds, _blockages(world), _unanswered(world)

    def answer(history: History) -> Bottlenecks:
        going_on = spans.open_leases(leases, now)
        rows = [(span.label, span.kind, span.outcome, 1, span.ended - max(start, span.began)) for span in going_on]
        tallies: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(int))
        for resource, kind, outcome, count, seconds in (*history.span_totals(start), *rows):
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

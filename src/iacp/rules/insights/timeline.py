"""A lane for each agent, no finer than a screen can show."""

from collections import defaultdict
from datetime import timedelta

from iacp.protocol.commands import GetTimeline
from iacp.protocol.insights import Lane, Span, Stretch, Timeline
from iacp.rules import spans
from iacp.rules.world import Caller, History, Later, World

GRAINS = 200
MOST_STRETCHES = 2 * GRAINS

# A span that stands for so many, which together took so long.
Group = tuple[Span, int, float]


def get(world: World, caller: Caller, command: GetTimeline) -> Later[Timeline]:
    now, after, grain = world.now, command.cursor or "", command.seconds / GRAINS
    opening = now - timedelta(seconds=command.seconds)
    start, agents, leases = opening.timestamp(), world.state.agents.all(), world.state.leases.all()

    def answer(history: History) -> Timeline:
        going_on = [*(spans.of_state(agent, now) for agent in agents), *spans.open_leases(leases, now)]
        known = {span.agent for span in going_on if span.agent > after}
        names = sorted(known.union(history.agents_with_spans(start, after, command.limit + 1)))
        listed = names[: command.limit]
        over = history.span_groups(start, grain, listed[0], listed[-1]) if listed else []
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

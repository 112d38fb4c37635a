"""What a step of hub time does to the live records: their dates move, so that each has as long left as it had."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from iacp.protocol.records import Record
from iacp.rules.entries import LeaseEntry
from iacp.rules.world import World

# After a step forward of more than this, nothing is forgotten for this long, so that a wrong clock can be put right.
PROBATION = timedelta(days=1)


def take(world: World, step: timedelta) -> None:
    """`world.now` is the time after it."""
    before, is_back = world.now - step, step < timedelta()

    def move(moment: datetime) -> datetime:
        # What is dated before the clock went wrong is dated rightly.
        return min(moment, world.now) if is_back and moment <= before else moment + step

    for table in world.state.tables.values():
        for entry in table.all():
            moved = _with_dates(entry, move)
            if isinstance(moved, LeaseEntry):
                if is_back and moved.had_grace:
                    # It may never have been overdue, and then its holder still counts on the rest of its term.
                    moved = moved.lasting(world.now + timedelta(seconds=moved.ttl), world.now)
                world.announce("lease.retimed", moved.seen_at(world.now))
            elif moved != entry:
                world.put(moved)

    counters = world.state.counters
    counters["stepped"] = world.last("stepped") + step // timedelta(microseconds=1)
    if abs(step) > PROBATION:
        counters["keeps_all_until"] = 0 if is_back else int((world.now + PROBATION).timestamp())


def may_forget(world: World) -> bool:
    return world.now.timestamp() >= world.last("keeps_all_until")


def _with_dates(value: Any, move: Callable[[datetime], datetime]) -> Any:
    match value:
        case datetime():
            return move(value)
        case Record():
            return value.model_copy(update=_with_dates(dict(value), move))
        case dict():
            return {key: _with_dates(each, move) for key, each in value.items()}
        case list() | tuple():
            return type(value)(_with_dates(each, move) for each in value)
    return value

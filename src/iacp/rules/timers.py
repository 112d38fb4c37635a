"""What the passing of time changes. It is judged before every command; a timer only makes it prompt."""

from collections.abc import Callable
from typing import Any

from iacp.rules import authorship, entries, notes, presence, tasks
from iacp.rules.chat import exchanges
from iacp.rules.leases import termination
from iacp.rules.settlement import settle
from iacp.rules.world import World


def _expire_token(world: World, token: entries.TokenEntry) -> None:
    world.put(token.but(revoked=True))


# Each of these moves its entry's deadline, or ends the entry.
_WHEN_DUE: dict[type[entries.Entry], Callable[[World, Any], None]] = {
    entries.AgentEntry: presence.fall_silent,
    entries.ExchangeEntry: exchanges.end,
    entries.LeaseEntry: termination.fall_due,
    entries.NoteEntry: notes.fall_due,
    entries.TaskEntry: tasks.forget,
    entries.TouchEntry: authorship.forget,
    entries.TokenEntry: _expire_token,
}


def advance(world: World) -> None:
    while (first := world.state.deadlines.first()) and first[0] <= world.now:
        _WHEN_DUE[type(first[1])](world, first[1])
        settle(world)

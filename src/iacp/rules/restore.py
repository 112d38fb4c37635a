"""What must change in a workspace that has gone back to a backup, since its clients remember what came after."""

from iacp.rules.leases import lifecycle
from iacp.rules.world import World

# These are read by people and models, so they are not moved as far as the fence is.
_ID_GAP = 10_000_000


def start_afresh(world: World) -> None:
    counters = world.state.counters
    for name in ("seq", "fence", "revision"):
        # No hub gives out a million a second, so this is past any that the old one can have reached.
        now = int(world.now.timestamp() * 1_000_000)
        # After a restore under a wrong clock, a number is ahead of the time. Each later one must still move it further.
        counters[name] = now if now > world.last(name) else world.last(name) + now // 1000
    for name in ("message", "item", "lease", "task", "token"):
        counters[name] = world.last(name) + _ID_GAP
    for lease in world.state.leases.all():
        ended = lifecycle.end(world, world.state.leases[lease.id], "revoked", "the hub was restored from a backup")
        lifecycle.tell_of_loss(world, ended, "ended, because the hub was restored from a backup")

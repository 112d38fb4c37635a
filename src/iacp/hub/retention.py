"""Forgetting what is old, in steps small enough to share the queue. Nothing that is open is dropped."""

from datetime import timedelta

from iacp.hub.config import Retention
from iacp.hub.engine import stamp
from iacp.rules.world import World
from iacp.store import pruning
from iacp.store.transaction import Transaction


class Sweep:
    """One pass over a workspace. Run `step` as a job until it gives False."""

    def __init__(self, retention: Retention) -> None:
        self._retention = retention
        self._after: int | None = 0

    def step(self, world: World, store: Transaction) -> bool:
        if pruning.drop_replays(store, world.now.timestamp()):
            return True
        if self._retention.events is None:
            return False
        before = world.now - timedelta(seconds=self._retention.events)
        if pruning.drop_events(store, stamp(before)) or pruning.drop_spans(store, before.timestamp()):
            return True
        if versions := pruning.drop_entries(store, before.timestamp()):
            # A node that has not come this far can no longer learn that they were closed.
            world.state.counters["pruned"] = max(world.last("pruned"), *versions)
            return True
        # Last, because events refer to them.
        return self._drop_messages(world, store)

    def _drop_messages(self, world: World, store: Transaction) -> bool:
        if self._retention.messages is None or self._after is None:
            return False
        threads, self._after = pruning.old_threads(store, self._after, world.now.timestamp() - self._retention.messages)
        pruning.drop_threads(store, [thread for thread in threads if thread not in world.state.mail_in])
        return self._after is not None

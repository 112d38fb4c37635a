"""What a change sets in motion: the line moves up, and tasks become ready.

It runs after each command and each deadline, in the same commit, so no rule has to remember it.
"""

from iacp.rules import tasks
from iacp.rules.entries import AgentEntry, LeaseEntry, TaskEntry
from iacp.rules.leases import queue
from iacp.rules.world import World

_ONLY_RETIMED = {"lease.contested", "lease.reprieved", "lease.retimed", "lease.upheld"}


def settle(world: World) -> None:
    while news := world.announcements[world.settled :]:
        world.settled += len(news)
        leases = []
        for _, type, _, about in news:
            if isinstance(about, LeaseEntry) and about.kind != "claim" and type not in _ONLY_RETIMED:
                # A renewal matters only as the taking up of a grant, whose holder may now be told of waiters.
                if type != "lease.renewed" or (about.pressed_at and not about.knows_of_waiters):
                    leases.append(about)
            elif isinstance(about, AgentEntry) and type in ("agent.state_changed", "agent.left"):
                tasks.agent_changed(world, about)
            elif isinstance(about, TaskEntry) and about.finished_at:
                tasks.task_ended(world, about)
        queue.serve(world, leases)

"""How the lease of an agent's shell command stands to that agent's other leases."""

from iacp.protocol.owners import is_a_shell_command
from iacp.rules.entries import LeaseEntry
from iacp.rules.leases import lifecycle
from iacp.rules.world import World


def placed(world: World, asked: LeaseEntry) -> LeaseEntry:
    """A hook can neither tell a command's second try from its first, nor tell a script what lease it runs under."""
    agent = world.state.agents.get(asked.holder)
    if not (agent and agent.checkout and asked.owner):
        return asked
    own = [each for each in world.state.leases_of[agent.id] if is_a_shell_command(each.owner)]
    if not is_a_shell_command(asked.owner):
        running = [each.owner for each in own if each.status == "granted" and each.taken_up]
        return asked.but(within=[*asked.within, *running]) if running else asked
    # What the model has leased by itself, it has leased for its commands.
    asked = asked.but(within=[None])
    for waiter in (each for each in own if each.status == "queued" or not each.taken_up):
        if lifecycle.same_as(world, again := asked.but(owner=waiter.owner)):
            return again
        # At its turn it may run only a part of the script that had to wait.
        if waiter.status == "granted" and set(asked.resources) <= set(waiter.resources):
            return again.but(resources=waiter.resources)
    return asked

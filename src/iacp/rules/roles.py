"""A role is a name that one agent at a time answers to. Its mail goes to whoever holds it."""

from iacp.protocol.errors import Refusal
from iacp.rules.entries import AgentEntry, RoleEntry
from iacp.rules.mail import delivery
from iacp.rules.world import World


def change(world: World, agent: str, old: str | None, new: str | None) -> None:
    if old and old != new:
        world.put(RoleEntry(name=old))
        _pass_mail(world, old, to=old)
    if new:
        _check_free(world, agent, new)
        world.put(RoleEntry(name=new, holder=agent))
        _pass_mail(world, new, to=agent)


def still_of(world: World, agent: AgentEntry) -> str | None:
    """The role that it had when it left, unless another has taken that since."""
    return agent.role if agent.role and world.state.roles[agent.role].holder == agent.id else None


def _check_free(world: World, agent: str, name: str) -> None:
    if name in world.state.people:
        raise Refusal("name_taken", f"{name} is a person's name.", "Choose another name for the role.")
    role = world.state.roles.get(name)
    if role and role.holder and role.holder != agent and role.holder in world.state.agents:
        detail = f"The role {name} is held by {role.holder}."
        raise Refusal("name_taken", detail, "Choose another role, or ask the holder to give it up.")


def _pass_mail(world: World, role: str, to: str) -> None:
    for item in world.state.mail_for_role[role]:
        if item.owner != to:
            delivery.hand_over(world, item, to)

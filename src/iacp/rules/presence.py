"""Who is here and what they are doing. There are no heartbeats: any call shows that an agent is alive."""

from datetime import timedelta

from iacp.protocol import limits
from iacp.protocol.answers import Agents, Done, OneAgent
from iacp.protocol.commands import Join, Leave, ListAgents, SetState
from iacp.protocol.errors import Refusal
from iacp.protocol.fields import GENERAL
from iacp.protocol.identity import short_forms
from iacp.protocol.records import Activity
from iacp.rules import authorship, spans, wording
from iacp.rules.entries import AgentEntry, RoleEntry
from iacp.rules.leases import edits, lifecycle
from iacp.rules.mail import delivery
from iacp.rules.mail.kinds import SESSION_ENDED
from iacp.rules.pagination import page
from iacp.rules.waits import waits_of
from iacp.rules.world import Caller, World

# `heard_at` is no finer than this, so that a busy agent's reads do not each cost a commit.
HEARD_WITHIN = timedelta(seconds=15)
_ENDS_A_DENIAL = ("file_free", "lease_granted", "lease_dropped", "resumed")


def arrive(world: World, caller: Caller, profile: Join | None = None) -> AgentEntry:
    """Note that an agent has called. A new one joins, and one that was offline comes back."""
    present = world.state.agents.get(caller.id)
    agent = present or _returning(world, caller)
    role = agent.role
    if profile:
        agent = _described(agent, profile)
    if agent is present or agent == present:
        is_recent = world.now - agent.heard_at < HEARD_WITHIN
        return agent if is_recent else world.put(agent.but(heard_at=world.now))
    agent = agent.but(heard_at=world.now, token=caller.token.name)
    world.announce("agent.changed" if present else "agent.joined", agent)
    _change_role(world, agent.id, role, agent.role)
    return world.state.agents[agent.id]


def join(world: World, caller: Caller, command: Join) -> OneAgent:
    return OneAgent(agent=arrive(world, caller, command))


def set_state(world: World, caller: Caller, command: SetState) -> OneAgent:
    return OneAgent(agent=become(world, world.state.agents[caller.id], command.state, command.detail))


def become(
    world: World,
    agent: AgentEntry,
    state: Activity,
    detail: str = "",
    at_a_prompt: bool = False,
    asking: int | None = None,
) -> AgentEntry:
    now = {"state": state, "detail": detail, "is_at_a_prompt": at_a_prompt, "asking": asking, "has_vanished": False}
    if all(getattr(agent, name) == value for name, value in now.items()):
        return agent
    if agent.state != state:
        world.spans.append(spans.of_state(agent, world.now))
    since = agent.since if agent.state == state else world.now
    holds = 0 if state == "idle" else agent.holds
    changed = agent.but(**now, since=since, heard_at=world.now, holds=holds, lingers_until=None)
    return world.announce("agent.state_changed", changed)


def end_turn(world: World, agent: AgentEntry) -> None:
    become(world, world.put(agent.but(holds=0)) if agent.holds else agent, "idle")
    edits.release_all(world, agent.id)


def leave(world: World, caller: Caller, command: Leave) -> Done:
    if command.leases is not None and {each.id for each in world.state.leases_of[caller.id]} - set(command.leases):
        raise Refusal("changed", f"{caller.id} has other leases than those, so it has not left.", "List them again.")
    if agent := world.state.agents.get(caller.id):
        _report_what_is_left_undone(world, agent)
        _go_offline(world, agent)
    # Also for one that had fallen silent, and so was offline already.
    for id in [lease.id for lease in world.state.leases_of[caller.id]]:
        lifecycle.end(world, world.state.leases[id], "released", "its holder left")
    delivery.withdraw_outdated(world, world.state.inbox_of[caller.id], SESSION_ENDED)
    return Done()


def succeed(world: World, caller: Caller, identity: str) -> None:
    """The caller is a fresh session in the terminal where `identity` ran, and takes over what would be stranded."""
    old = world.find(AgentEntry, identity)
    is_same_terminal = old and short_forms(old.id) == short_forms(caller.id) and old.person == caller.token.person
    if not old or not is_same_terminal or old.id == caller.id or old.successor:
        return
    if old.is_live:
        old = _go_offline(world, old)
    world.put(old.but(successor=caller.id))
    # The new session knows nothing of the old one's leases. A job that it started still runs, and keeps its own.
    for id in [lease.id for lease in world.state.leases_of[old.id] if lease.owner is None]:
        lifecycle.end(world, world.state.leases[id], "released", "its holder's context was cleared")
    role = _role_still_of(world, old)
    arrive(world, caller, Join(role=role, channels=old.channels[: limits.CHANNELS], answers=old.answers))
    for item in world.state.inbox_of[old.id][-delivery.MOST_AT_ONCE :]:
        delivery.hand_over(world, item, caller.id)
    authorship.hand_over(world, old.id, caller.id)


def fall_silent(world: World, agent: AgentEntry) -> None:
    """It may only be busy, so the leases that it asked for run their course."""
    _report_what_is_left_undone(world, agent)
    _go_offline(world, agent)
    edits.release_all(world, agent.id)
    for lease in world.state.leases_of[agent.id]:
        if lease.status == "queued":
            lifecycle.drop(world, world.state.leases[lease.id], "you went offline")


def list_agents(world: World, caller: Caller, command: ListAgents) -> Agents:
    agents, cursor = page(world.state.agents.all(), command)
    return Agents(agents=list(agents), next=cursor, seq=world.seq)


def _returning(world: World, caller: Caller) -> AgentEntry:
    now = world.now
    past = world.find(AgentEntry, caller.id)
    if past is None:
        person = caller.token.person
        return AgentEntry(id=caller.id, person=person, state="idle", since=now, heard_at=now, channels=[GENERAL])
    # Hub time may have stepped back while it was away.
    past = past.but(woken_at=[at for at in past.woken_at if at <= now], lingers_until=None)
    return past.but(state="idle", since=now, role=_role_still_of(world, past), successor=None)


def _described(agent: AgentEntry, profile: Join) -> AgentEntry:
    checkout = profile.checkout or agent.checkout
    chosen = [each for each in agent.channels if each != agent.repo]
    channels = [GENERAL, *([checkout.repo] if checkout else [])]
    channels += chosen if profile.channels is None else profile.channels
    return agent.but(
        checkout=checkout,
        channels=list(dict.fromkeys(channels)),
        role=agent.role if profile.role is None else profile.role or None,
        answers=agent.answers if profile.answers is None else profile.answers,
    )


def _go_offline(world: World, agent: AgentEntry) -> AgentEntry:
    world.spans.append(spans.of_state(agent, world.now))
    has_vanished = agent.has_vanished or agent.state != "idle"
    gone = agent.but(state="offline", detail="", since=world.now, holds=0, has_vanished=has_vanished, wake="off")
    return world.announce("agent.left", gone.but(is_at_a_prompt=False, asking=None))


def _report_what_is_left_undone(world: World, agent: AgentEntry) -> None:
    """Nothing can wake a session that has ended, so its person is told what it never got."""
    waits = [each.text for each in waits_of(world, agent) if each.kind != "task"] if agent.checkout else []
    unread = [each for each in world.state.unread_of[agent.id] if each.notice in _ENDS_A_DENIAL and agent.checkout]
    if undone := [*waits, *(["had yet to hear that it could go on"] if unread else [])]:
        text = f"{wording.who(world, agent.id)} ended with work undone: {wording.some(undone)}."
        delivery.notify(world, agent.person, "left_waiting", text)


def _change_role(world: World, agent: str, old: str | None, new: str | None) -> None:
    """A role is a name that one agent at a time answers to. Its mail goes to whoever holds it."""
    if old and old != new:
        world.put(RoleEntry(name=old))
        _pass_role_mail(world, old, to=old)
    if new:
        _check_role_is_free(world, agent, new)
        world.put(RoleEntry(name=new, holder=agent))
        _pass_role_mail(world, new, to=agent)


def _role_still_of(world: World, agent: AgentEntry) -> str | None:
    """The role that it had when it left, unless another has taken that since."""
    return agent.role if agent.role and world.state.roles[agent.role].holder == agent.id else None


def _check_role_is_free(world: World, agent: str, name: str) -> None:
    if name in world.state.people:
        raise Refusal("name_taken", f"{name} is a person's name.", "Choose another name for the role.")
    role = world.state.roles.get(name)
    if role and role.holder and role.holder != agent and role.holder in world.state.agents:
        detail = f"The role {name} is held by {role.holder}."
        raise Refusal("name_taken", detail, "Choose another role, or ask the holder to give it up.")


def _pass_role_mail(world: World, role: str, to: str) -> None:
    for item in world.state.mail_for_role[role]:
        if item.owner != to:
            delivery.hand_over(world, item, to)

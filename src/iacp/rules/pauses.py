"""A person's way to stop agents: while a pause lasts, their edits and shell commands are denied."""

from iacp.protocol.answers import Paused
from iacp.protocol.commands import PauseAgents, ResumeAgents, Scope
from iacp.protocol.errors import Refusal, invalid
from iacp.rules import addresses, wording
from iacp.rules.entries import AgentEntry, PauseEntry
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World


def pause(world: World, caller: Caller, command: PauseAgents) -> Paused:
    """Pausing again gives the new reason, and ends any exemption."""
    asked = _drafted(world, caller, command).but(reason=command.reason)
    same = next(
        (each for each in world.state.pauses.all() if (each.by, *_scope(each)) == (caller.id, *_scope(asked))), None
    )
    made = asked.but(id=same.id, at=same.at, stopped=same.stopped) if same else asked.but(id=world.next("pause"))
    made = world.announce("pause.set", made.but(text=_described(made)))
    return Paused(agents=[each.id for each in world.state.agents.all() if _covers(world, made, each)], text=made.text)


def resume(world: World, caller: Caller, command: ResumeAgents) -> Paused:
    asked = _drafted(world, caller, command)
    concerned = [each for each in world.state.agents.all() if _covers(world, asked, each) and pause_of(world, each)]
    one = world.find(AgentEntry, asked.agent) if asked.agent else None
    for each in world.state.pauses.all():
        if not (each.by == caller.id or caller.token.role == "admin"):
            continue
        if _is_within(world, each, asked):
            _wake(world, world.announce("pause.lifted", each.but(is_lifted=True)), list(each.stopped), caller)
        elif one and _covers(world, each, one):
            stopped = {id: what for id, what in each.stopped.items() if id != one.id}
            exempting = each.but(exempt=[*each.exempt, one.id], stopped=stopped)
            world.announce("pause.changed", exempting.but(text=_described(exempting)))
            _wake(world, each, [one.id] if one.id in each.stopped else [], caller)
    still = {found.text: None for agent in concerned if (found := pause_of(world, agent))}
    going = [agent.id for agent in concerned if not pause_of(world, agent)]
    resumed = f"Resumed {wording.some(going, 10)}." if going else "" if still else "No agent here is paused."
    return Paused(agents=going, text=" ".join(filter(None, [resumed, *(f"Still in force: {text}" for text in still)])))


def pause_of(world: World, agent: AgentEntry) -> PauseEntry | None:
    return next((each for each in world.state.pauses.all() if _covers(world, each, agent)), None)


def stop(world: World, pause: PauseEntry, agent: AgentEntry, intent: str) -> str:
    """Notes that it was about to do that, and returns what it is told."""
    if agent.id not in pause.stopped:
        world.put(pause.but(stopped={**pause.stopped, agent.id: (world.now, intent)}))
    return (
        f"{pause.by} has paused you{wording.reason(pause.reason)}, so you cannot {intent} now. Do not try other "
        "means. End your turn: you will get mail when the pause is lifted."
    )


def _drafted(world: World, caller: Caller, command: Scope) -> PauseEntry:
    is_admin, draft = caller.token.role == "admin", PauseEntry(id=0, by=caller.id, at=world.now)
    if command.agent is None:
        if command.everyone and not is_admin:
            raise Refusal("forbidden", "Only an admin can do that for everyone's agents.", "Do it for your own.")
        return draft.but(repo=command.repo, person=None if command.everyone else caller.id)
    agent = world.find(AgentEntry, addresses.resolve(world, command.agent).inbox)
    if agent is None:
        raise invalid("agent", f"{command.agent} is no agent, or a role that nobody holds")
    if agent.person != caller.id and not is_admin:
        raise Refusal("forbidden", f"{agent.id} belongs to {agent.person}.", "Ask them, or an admin.")
    return draft.but(agent=agent.id)


def _scope(pause: PauseEntry) -> tuple[str | None, ...]:
    return pause.agent, pause.person, pause.repo


def _covers(world: World, pause: PauseEntry, agent: AgentEntry) -> bool:
    """A session that takes over an agent's terminal takes over its pause, or its exemption."""
    if pause.agent:
        return addresses.heir_of(world, pause.agent) == agent.id
    is_exempt = any(addresses.heir_of(world, each) == agent.id for each in pause.exempt)
    return pause.person in (None, agent.person) and pause.repo in (None, agent.repo) and not is_exempt


def _is_within(world: World, pause: PauseEntry, scope: PauseEntry) -> bool:
    if pause.agent:
        agent = world.find(AgentEntry, addresses.heir_of(world, pause.agent))
        return agent is not None and _covers(world, scope, agent)
    return not scope.agent and scope.person in (None, pause.person) and scope.repo in (None, pause.repo)


def _wake(world: World, pause: PauseEntry, stopped: list[str], caller: Caller) -> None:
    for agent in filter(None, map(world.state.agents.get, stopped)):
        intent = pause.stopped[agent.id][1]
        if other := pause_of(world, agent):
            stop(world, other, agent, intent)
        else:
            text = f"{caller.id} has lifted the pause. You were about to {intent}: go on with your work."
            delivery.notify(world, agent.id, "resumed", text)


def _described(pause: PauseEntry) -> str:
    """For people. It holds the reason as it was typed, so no model is given it."""
    whom = pause.agent or (f"{pause.person}'s agents" if pause.person else "everyone's agents")
    where = f" in {pause.repo}" if pause.repo else "" if pause.agent else " in every repository"
    but = f", but for {wording.some(pause.exempt)}" if pause.exempt else ""
    return f"{pause.by} has paused {whom}{where}{but}{pause.reason and f' ({pause.reason})'}."

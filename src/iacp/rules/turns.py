"""The moments of a coding agent's turn, each decided in one round trip and in no vendor's terms."""

from iacp.protocol.answers import Briefing, Guidance
from iacp.protocol.commands import Gate, GetBriefing, Join, Leave, Report
from iacp.protocol.errors import invalid
from iacp.protocol.limits import fitted
from iacp.rules import git_guard, presence
from iacp.rules.briefing import compose
from iacp.rules.briefing.page import QUOTED
from iacp.rules.entries import AgentEntry
from iacp.rules.gate import gate
from iacp.rules.leases import edits, lifecycle
from iacp.rules.mail import delivery
from iacp.rules.world import Caller, World


def report(world: World, caller: Caller, command: Report) -> Guidance:
    if command.moment == "end":
        presence.leave(world, caller, Leave())
        return Guidance()
    known = world.state.agents.get(caller.id)
    has_moved = known is None or known.checkout != command.checkout
    agent = presence.arrive(world, caller, Join(checkout=command.checkout) if has_moved else None)
    if command.succeeds:
        presence.succeed(world, caller, command.succeeds.lower())
        agent = world.state.agents[agent.id]
    if command.whole:
        compose.forget(world, agent)
    lifecycle.keep_alive(world, agent.id)
    agent = world.state.agents[agent.id]

    match command.moment:
        case "start" | "prompt":
            if command.moment == "prompt":
                # A turn that was interrupted never passed the gate, which is where holds are forgiven.
                _work(world, world.put(agent.but(holds=0)) if agent.holds else agent)
            if command.mute:
                return Guidance()
            return _told(compose.brief(world, caller, GetBriefing(budget=command.budget)))
        case "edit" | "git":
            return _guard(world, caller, _work(world, agent), command)
        case "tool":
            _work(world, agent)
            return Guidance() if command.mute else _told(compose.interject(world, caller, command.budget))
        case "waiting":
            presence.become(world, agent, "blocked", command.detail)
            return Guidance()
        case "stop":
            verdict = gate(world, caller, Gate(budget=command.budget))
            return _told(verdict, proceed=not verdict.hold)
        case "abort":
            presence.end_turn(world, agent)
            return Guidance()


def _work(world: World, agent: AgentEntry) -> AgentEntry:
    """An agent that is at work already keeps what it said it is doing."""
    return agent if agent.state == "working" else presence.become(world, agent, "working")


def _guard(world: World, caller: Caller, agent: AgentEntry, command: Report) -> Guidance:
    checkout = command.paths_in or agent.checkout
    if checkout is None:
        raise invalid("checkout", f"the moment `{command.moment}` needs one")
    if command.moment == "edit":
        is_allowed, lines = edits.edit(world, caller, checkout, command.paths)
    else:
        lines = git_guard.objections(world, caller, checkout, command)
        is_allowed = not lines
    if is_allowed and command.mute:
        # The warning would be lost now, so it goes as mail, which comes after the tool.
        for line in lines:
            delivery.notify(world, agent.id, "edit_warning", line)
        return Guidance()
    text = " ".join(["[IACP]", *lines]) if lines else ""
    if '"' in text:
        text += f" {QUOTED}"
    return Guidance(proceed=is_allowed, text=fitted(text, command.budget))


def _told(briefing: Briefing, proceed: bool = True) -> Guidance:
    return Guidance(proceed=proceed, text=briefing.text, receipt=briefing.receipt)

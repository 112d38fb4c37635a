"""The moments of a coding agent's turn, each decided in one round trip and in no vendor's terms."""

from iacp.protocol import limits
from iacp.protocol.answers import Briefing, Guidance
from iacp.protocol.commands import Gate, GetBriefing, Join, Leave, Report
from iacp.protocol.errors import invalid
from iacp.rules import presence
from iacp.rules.briefing import compose
from iacp.rules.briefing.page import QUOTED
from iacp.rules.entries import AgentEntry
from iacp.rules.leases import edits, grants
from iacp.rules.mail.gate import gate
from iacp.rules.world import Caller, World


def report(world: World, caller: Caller, command: Report) -> Guidance:
    if command.moment == "end":
        presence.leave(world, caller, Leave())
        return Guidance()
    known = world.state.agents.get(caller.id)
    has_moved = known is None or known.checkout != command.checkout
    agent = presence.arrive(world, caller, Join(checkout=command.checkout) if has_moved else None)
    if command.whole:
        compose.forget(world, agent)
    grants.keep_alive(world, agent.id)
    agent = world.state.agents[agent.id]

    match command.moment:
        case "start" | "prompt":
            if command.moment == "prompt":
                # A turn that was interrupted never passed the gate, which is where holds are forgiven.
                _work(world, world.put(agent.but(holds=0)) if agent.holds else agent)
            if command.mute:
                return Guidance()
            return _told(compose.brief(world, caller, GetBriefing(budget=command.budget)))
        case "edit":
            return _edit(world, caller, _work(world, agent), command)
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


def _edit(world: World, caller: Caller, agent: AgentEntry, command: Report) -> Guidance:
    checkout = command.paths_in or agent.checkout
    if checkout is None:
        raise invalid("checkout", "an edit needs one")
    ruling = edits.edit(world, caller, checkout, command.paths)
    text = " ".join(["[IACP]", *ruling.lines]) if ruling.lines else ""
    if '"' in text:
        text += f" {QUOTED}"
    size = min(command.budget, limits.DEFAULT_BUDGET)
    return Guidance(proceed=ruling.is_allowed, text=text.encode()[:size].decode(errors="ignore"))


def _told(briefing: Briefing, proceed: bool = True) -> Guidance:
    return Guidance(proceed=proceed, text=briefing.text, receipt=briefing.receipt)

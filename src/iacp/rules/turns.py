"""The moments of a coding agent's turn, each decided in one round trip and in no vendor's terms."""

from datetime import timedelta

from iacp.protocol.answers import Briefing, Guidance
from iacp.protocol.commands import Gate, GetBriefing, Join, Leave, Report
from iacp.protocol.errors import invalid
from iacp.protocol.identity import short_name
from iacp.protocol.limits import fitted
from iacp.protocol.quoting import QUOTED
from iacp.rules import authorship, git_guard, pauses, presence, tasks, wording
from iacp.rules.briefing import compose
from iacp.rules.entries import AgentEntry
from iacp.rules.gate import gate
from iacp.rules.leases import edits, lifecycle
from iacp.rules.mail import delivery
from iacp.rules.waits import DENIED, waits_of
from iacp.rules.world import Caller, World


def report(world: World, caller: Caller, command: Report) -> Guidance:
    if command.moment == "end":
        presence.leave(world, caller, Leave())
        return Guidance()
    known = world.state.agents.get(caller.id)
    if command.wait and known is None:  # It has left while it waited.
        return Guidance()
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
            briefing = Briefing() if command.mute else compose.brief(world, caller, GetBriefing(budget=command.budget))
            return _told(briefing, name=short_name(agent.id) if command.moment == "start" else "")
        case "edit" | "git":
            return _guard(world, caller, _work(world, agent), command)
        case "tool":
            _work(world, agent)
            return Guidance() if command.mute else _told(compose.interject(world, caller, command.budget))
        case "waiting":
            presence.become(world, agent, "blocked", command.detail, at_a_prompt=True)
            return Guidance()
        case "stop":
            return _stop(world, caller, agent, command)
        case "abort":
            presence.end_turn(world, agent)
            return Guidance()


def _work(world: World, agent: AgentEntry) -> AgentEntry:
    """An agent that is at work already keeps what it said it is doing."""
    return agent if agent.state == "working" else presence.become(world, agent, "working")


def _stop(world: World, caller: Caller, agent: AgentEntry, command: Report) -> Guidance:
    if not any(wait.kind != "task" for wait in waits_of(world, agent)):
        tasks.remind_of_unfinished(world, agent)
    verdict = gate(world, caller, Gate(budget=command.budget), is_a_session=True)
    agent = world.state.agents[agent.id]
    if verdict.hold:
        _work(world, agent)
        return _told(verdict, proceed=False)
    is_waiting = any(each.kind in DENIED for each in waits_of(world, agent))
    if is_waiting and command.wait and not agent.lingers_at(world.now):
        world.put(agent.but(lingers_until=world.now + timedelta(seconds=command.wait)))
    return Guidance(is_waiting=is_waiting)


def _guard(world: World, caller: Caller, agent: AgentEntry, command: Report) -> Guidance:
    checkout = command.paths_in or agent.checkout
    if checkout is None:
        raise invalid("checkout", f"the moment `{command.moment}` needs one")
    if pause := pauses.pause_of(world, agent):
        files = authorship.resources_in(checkout, command.paths) if command.moment == "edit" else []
        intent = f"edit {wording.resources(world, files, agent.id)}" if files else "run that command"
        is_allowed, lines = False, [pauses.stop(world, pause, agent, intent)]
    elif command.moment == "edit":
        is_allowed, lines = edits.edit(world, caller, checkout, command.paths, command.ignored)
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


def _told(briefing: Briefing, proceed: bool = True, name: str = "") -> Guidance:
    return Guidance(proceed=proceed, name=name, text=briefing.text, receipt=briefing.receipt)

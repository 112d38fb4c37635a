"""History injection: everything an agent needs the first time, and afterwards only what is new."""

from iacp.protocol.answers import Briefing
from iacp.protocol.commands import GetBriefing
from iacp.protocol.durations import duration
from iacp.protocol.quoting import label
from iacp.rules import pauses, wording
from iacp.rules.briefing import sections
from iacp.rules.briefing.notes import NoteNews
from iacp.rules.briefing.page import Page, Section
from iacp.rules.briefing.sections import add_peers
from iacp.rules.entries import AgentEntry, LeaseEntry, Marks
from iacp.rules.mail import receipts
from iacp.rules.mail.kinds import effects_of
from iacp.rules.world import Caller, World

MOST_CHAT = 30


def brief(world: World, caller: Caller, command: GetBriefing) -> Briefing:
    agent = world.state.agents[caller.id]
    known = Marks(epoch=agent.marks.epoch) if command.whole else agent.marks
    is_whole = known.seq is None
    opening = _introduction(agent, command.tools) if is_whole else "Since you last looked:"
    page = Page(world, caller, command.budget, opening, command.tools)

    # Mail comes first, yet a flood of it must not keep an agent from learning what it holds.
    held = [_holding(world, lease) for lease in world.state.leases_of[agent.id]] if is_whole else []
    kept_back = min(command.budget // 4, sum(len(line.encode()) + 20 for line in held))
    page.room -= kept_back
    page.add_mail([item for item in world.state.inbox_of[agent.id] if is_whole or item.status == "unread"])
    page.room += kept_back
    page.add_lines(Section.HELD, held)
    if is_whole and (pause := pauses.pause_of(world, agent)):
        page.add_lines(
            Section.NOTES, [f"{pause.by} has paused you{wording.reason(pause.reason)}: no edit or command will run."]
        )
    peers = add_peers(world, page, agent, known.peers)
    page.add_lines(Section.TASKS, sections.task_lines(world, agent, known.seq))
    webhook_notes = NoteNews(world, agent, known).add_to(page)
    _add_chat(world, page, agent, known.chat, command.budget // 8)

    if not (is_whole or page.has_news):
        return Briefing()
    marks = Marks(
        epoch=known.epoch,
        seq=world.seq,
        chat=world.last("message"),
        notes=world.seq,
        peers=peers,
        webhook_notes=webhook_notes,
    )
    return Briefing(text=page.text(), receipt=receipts.issue(world, caller, page.messages, marks))


def interject(world: World, caller: Caller, budget: int) -> Briefing:
    """What should not wait for the end of the turn: requests, answers, the hub's notices, and changed notes."""
    agent = world.state.agents[caller.id]
    if agent.marks.seq is None:
        return brief(world, caller, GetBriefing(budget=budget))
    urgent = [item for item in world.state.unread_of[agent.id] if effects_of(item).interrupts]
    notes = NoteNews(world, agent, agent.marks)
    if not (urgent or notes):
        return Briefing()
    page = Page(world, caller, budget, "While you were working:")
    page.add_mail(urgent)
    marks = agent.marks.model_copy(update={"notes": world.seq, "webhook_notes": notes.add_to(page)}) if notes else None
    return Briefing(text=page.text(), receipt=receipts.issue(world, caller, page.messages, marks))


def forget(world: World, agent: AgentEntry) -> None:
    """The agent has lost its context, so briefings are whole until one is confirmed."""
    world.put(agent.but(marks=Marks(epoch=agent.marks.epoch + 1)))


def _introduction(agent: AgentEntry, has_tools: bool) -> str:
    role = f", role {agent.role}" if agent.role else ""
    where = f", in {agent.repo}" if agent.repo else ""
    branch = f" on branch {label(agent.checkout.branch)}" if agent.checkout and agent.checkout.branch else ""
    advice = ": use the iacp tools to talk to them, and to lease what you must have alone" if has_tools else ""
    return f"You are {agent.id}{role}{where}{branch}. Other agents and people may work beside you{advice}."


def _holding(world: World, lease: LeaseEntry) -> str:
    what = wording.resources(world, lease.resources, lease.holder)
    if lease.kind == "edit":
        return f"{what}, which {'you edited' if lease.taken_up else 'is kept for you to edit'}, until your turn ends"
    if lease.status == "queued":
        return f"a place in line for {what}, as lease {lease.id}"
    if what.startswith("task:") and lease.kind == "claim":
        task = world.state.tasks[int(what.removeprefix("task:"))]
        # Only its owner can claim it again, and a model has none.
        again = "" if lease.owner else "; claiming it again gives all of it"
        return f"{wording.task(task)}, which you claimed and must finish{again}"
    left = duration(lease.expires_at - world.now)
    return f"lease {lease.id} on {what}{wording.reason(lease.reason)}, for another {left}"


def _add_chat(world: World, page: Page, agent: AgentEntry, after: int | None, longest: int) -> None:
    found = [
        world.history.in_channel(channel, MOST_CHAT)
        if after is None
        else world.history.unseen_in_channel(agent.id, channel, after, MOST_CHAT)
        for channel in agent.channels
    ]
    messages = sorted((each for messages, _ in found for each in messages), key=lambda each: -each.id)
    # Mail that did not fit waits for a page of its own: shown as chat it would be cut, and count as read.
    unread = {item.message_id for item in world.state.unread_of[agent.id]}
    chat = (each for each in messages[:MOST_CHAT] if each.id not in unread)
    fitted = all(page.add_message(Section.CHAT, message, longest) for message in chat)
    if not fitted or len(messages) > MOST_CHAT or any(more for _, more in found):
        page.leave_out(Section.CHAT)

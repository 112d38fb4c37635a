"""Whether a call would ask the user again for something that they have decided."""

from iacp.handoff.memory import Memory
from iacp.handoff.replies import Reply
from iacp.handoff.results import Failure


def by_call(call: str, memory: Memory) -> Reply | None:
    """Before it runs: the same call led to a decision, and nothing has changed since."""
    for id, showing in reversed(memory.showings.items()):
        if showing.call == call:
            return _already_decided(id, memory) if showing.decided_at == memory.changes else None
    # A view that an older kit stored does not know its call.
    last = memory.last_call(call)
    return _already_decided(last.reply.view, memory) if last and last.reply.view else None


def by_question(widget: str, question: str, memory: Memory) -> Reply | None:
    """After it ran: whatever else has changed, it would ask just what the user last decided in that widget."""
    for id, showing in reversed(memory.showings.items()):
        if showing.question == question:
            return _already_decided(id, memory)
        if showing.widget == widget and showing.news:
            break
    return None


def _already_decided(id: str, memory: Memory) -> Reply | None:
    showing = memory.showings.get(id)
    if not (showing and (news := showing.news)):
        return None
    step = f"This is decided, so do not ask again; if the user wants it anew, pass `start_over`. {news.told()}"
    return Reply.of(Failure("already_decided", news.text, step)).but(
        view=id, kind="call" if news.next_tool else "explain", tool=news.next_tool
    )

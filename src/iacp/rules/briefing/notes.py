"""The briefing's lines about notes."""

from iacp.protocol.durations import duration
from iacp.protocol.quoting import label, quote
from iacp.rules.briefing.page import Page, Section
from iacp.rules.entries import AgentEntry, Marks, NoteEntry
from iacp.rules.world import World


class NoteNews:
    """The members' notes go first, so that alerts cannot crowd them out. A webhook's waits for a page with room."""

    def __init__(self, world: World, agent: AgentEntry, known: Marks) -> None:
        def is_news(note: NoteEntry) -> bool:
            if note.is_from_a_webhook:
                return note.channel in (None, *agent.channels) and known.webhook_notes.get(note.key) != note.seq
            return bool(note.value) if known.seq is None else note.seq > known.notes and note.author != agent.id

        self._world = world
        self._known = known.webhook_notes
        news = sorted(filter(is_news, world.state.notes.all()), key=lambda note: -note.seq)
        self._of_members = [note.key for note in news if not note.is_from_a_webhook]
        over = [key for key in self._known if key not in world.state.notes]
        self._of_webhooks = over + [note.key for note in news if note.is_from_a_webhook]

    def __bool__(self) -> bool:
        return bool(self._of_members or self._of_webhooks)

    def add_to(self, page: Page) -> dict[str, int]:
        """Returns the `webhook_notes` that the agent will know then."""
        fitted = page.add_lines(Section.NOTES, map(self._line, self._of_members + self._of_webhooks))
        # What does not fit an empty page never will.
        told = self._of_webhooks if page.is_empty else self._of_webhooks[: max(0, fitted - len(self._of_members))]
        notes = self._world.state.notes
        untold = {key: seq for key, seq in self._known.items() if key not in told}
        return untold | {key: notes[key].seq for key in told if key in notes}

    def _line(self, key: str) -> str:
        note = self._world.state.notes.get(key)
        if not (note and note.value):
            return f"{label(key)} no longer holds"
        return f"{label(key)} = {quote(note.value)} ({note.author}, {duration(self._world.now - note.at)} ago)"

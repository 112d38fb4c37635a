"""One command's view of a workspace: what is true, what time it is, and a journal of what it changes.

A change takes effect in memory at once, so that rules can build on each other. The hub then stores the
journal, or undoes it if the command was refused or the commit failed.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, Protocol, TypeVar

from iacp.protocol.answers import Span
from iacp.protocol.identity import HUB, is_person
from iacp.protocol.records import Message
from iacp.rules.entries import Entry, Key, TokenEntry
from iacp.rules.policy import Requester
from iacp.rules.state import State

E = TypeVar("E", bound=Entry)
A_co = TypeVar("A_co", covariant=True)

Found = tuple[list[Message], bool]


class History(Protocol):
    """What earlier commands have stored. Lists of messages come with whether more remain."""

    def entry(self, kind: str, key: str) -> str | None: ...

    def message(self, id: int) -> Message | None: ...

    def in_channel(self, channel: str, limit: int, before: int | None = None) -> Found: ...

    def in_thread(self, thread: int, limit: int, before: int | None = None) -> Found: ...

    def unseen_in_channel(self, reader: str, channel: str, after: int, limit: int) -> Found: ...

    def unseen_in_thread(self, reader: str, thread: int, limit: int) -> Found: ...

    def search(self, query: str, channel: str | None, limit: int, before: int | None = None) -> Found: ...

    def latest_events(
        self, types: Collection[str], since: datetime, until: datetime, limit: int
    ) -> list[tuple[str, str, str, str]]: ...

    def channels(self, limit: int) -> list[str]: ...

    def span_totals(self, start: float, end: float) -> list[tuple[str, str, str, int, float]]: ...

    def agents_with_spans(self, start: float, end: float, after: str, limit: int) -> list[str]: ...

    def span_groups(
        self, start: float, end: float, grain: float, first: str, last: str
    ) -> list[tuple[Span, int, float]]: ...


@dataclass(frozen=True, slots=True)
class Later(Generic[A_co]):
    """An answer that needs only history, and is read beside the queue so that it holds nobody up."""

    read: Callable[[History], A_co]


@dataclass(frozen=True, slots=True)
class Caller:
    """It `is_a_model` if a model wrote this call under a person's token."""

    id: str
    token: TokenEntry
    is_a_model: bool = False

    @property
    def is_agent(self) -> bool:
        return self.token.role == "agent"

    @property
    def via(self) -> str | None:
        return self.token.name if self.token.role == "bridge" else None

    def is_in_person(self, is_vouched_for: bool = False) -> bool:
        """Whether a person's own hand is behind this call. Only a bridge can vouch for that."""
        if self.via:
            return is_vouched_for and is_person(self.id)
        return not (self.is_agent or self.is_a_model)

    @property
    def requester(self) -> Requester:
        return Requester(self.token.workspace, self.token.name, self.id)


class Announcement(NamedTuple):
    seq: int
    type: str
    actor: str
    about: Entry | Message


class World:
    def __init__(self, state: State, history: History, now: datetime, actor: str = HUB) -> None:
        self.state = state
        self.history = history
        self.now = now
        self.actor = actor
        self.entries: dict[tuple[str, Key], Entry] = {}
        self.messages: dict[int, Message] = {}
        self.announcements: list[Announcement] = []
        self.shown: list[tuple[str, int]] = []
        self.spans: list[Span] = []
        self.settled = 0
        self._replaced: dict[tuple[str, Key], Entry | None] = {}
        self._counters = state.counters.copy()

    @property
    def seq(self) -> int:
        return self.last("seq")

    def last(self, counter: str) -> int:
        return self.state.counters.get(counter, 0)

    def next(self, counter: str) -> int:
        self.state.counters[counter] = number = self.last(counter) + 1
        return number

    def find(self, entry_type: type[E], key: Key) -> E | None:
        """An entry, live or not."""
        table = self.state.tables.get(entry_type.table)
        entry = self.entries.get((entry_type.table, key)) or (table.get(key) if table else None)
        if isinstance(entry, entry_type):
            return entry
        body = self.history.entry(entry_type.table, str(key))
        return entry_type.model_validate_json(body) if body else None

    def message(self, id: int) -> Message:
        """A message that some entry refers to."""
        message = self.messages.get(id) or self.history.message(id)
        if message is None:
            raise LookupError(f"message {id} is referred to but not stored")
        return message

    def put(self, entry: E) -> E:
        """Change an entry without an event: for bookkeeping that nobody watches."""
        name = entry.table, entry.entry_key
        self.entries[name] = entry
        if (table := self.state.tables.get(entry.table)) is not None:
            self._replaced.setdefault(name, table.replace(name[1], entry if entry.is_live else None))
        return entry

    def announce(self, type: str, entry: E) -> E:
        self.announcements.append(Announcement(self.next("seq"), type, self.actor, entry))
        return self.put(entry)

    def publish(self, message: Message, type: str = "message.posted") -> Message:
        self.messages[message.id] = message
        actor = self.actor if message.revision else message.sender
        self.announcements.append(Announcement(self.next("seq"), type, actor, message))
        return message

    def undo(self) -> None:
        for (table, key), entry in self._replaced.items():
            self.state.tables[table].replace(key, entry)
        self.state.counters = self._counters.copy()

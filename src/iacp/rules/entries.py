"""The records as the hub keeps them: the public fields, plus the bookkeeping that the rules need.

These are the stored format. A field may be added, with a default; anything else needs a migration.
"""

from datetime import datetime, timedelta
from math import inf
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from iacp.protocol.conflicts import Conflict
from iacp.protocol.fields import Id
from iacp.protocol.identity import host_of
from iacp.protocol.records import (
    Agent,
    Channel,
    Checkout,
    Delivery,
    FileChange,
    Lease,
    Note,
    Pause,
    Record,
    Request,
    Task,
    Token,
)
from iacp.protocol.resources import Pattern, fold, pattern_of
from iacp.protocol.webhooks import Alert

SILENCE = timedelta(minutes=30)
IDLE_SILENCE = timedelta(hours=24)

# A point of priority is worth this much waiting. So waiting raises priority, and nobody starves.
PRIORITY_POINT = timedelta(minutes=1)
TOUCH_LASTS = timedelta(days=3)
REMEMBERED = timedelta(hours=24)

Key = str | int
Notice = (
    Literal["unanswered", "withdrawn", "file_free", "edit_warning", "resumed", "left_waiting"]
    | Literal["work_lost", "work_removed", "conflict_to_settle", "conflict_to_know"]
    | Literal["lease_granted", "lease_wanted", "lease_in_the_way", "lease_lost", "lease_dropped"]
    | Literal["task_ready", "task_unfinished", "task_ended", "task_cancelled", "task_stalled", "claim_lapsed"]
    | Literal["check_failed", "review_to_answer", "branch_news"]
)


def checkout_key(agent: str, checkout: Checkout) -> str:
    """The same for all agents that share a checkout. Entries store it as `place`."""
    return f"{host_of(agent)}:{checkout.root}"


class Entry(Record):
    table: ClassVar[str]
    public: ClassVar[type[Record]]
    keyed_by: ClassVar[str] = "id"
    # Whether nothing needs it for long once it is no longer live.
    is_expendable: ClassVar[bool] = False

    @property
    def entry_key(self) -> Key:
        key: Key = getattr(self, self.keyed_by)
        return key

    @property
    def is_live(self) -> bool:
        """Live entries are in memory. The others are only in the store."""
        return True

    @property
    def due_at(self) -> datetime | None:
        """When the passing of time next changes this entry."""
        return None

    @property
    def notices(self) -> tuple[int | None, ...]:
        """The ids of the hub's messages about it that its next change may outdate."""
        return ()

    def but(self, **changes: Any) -> Self:
        # `model_copy`, at a third of its cost. Nothing asks which of an entry's fields were set.
        copy = object.__new__(type(self))
        object.__setattr__(copy, "__dict__", self.__dict__ | changes)
        object.__setattr__(copy, "__pydantic_fields_set__", self.__pydantic_fields_set__)
        object.__setattr__(copy, "__pydantic_extra__", None)
        object.__setattr__(copy, "__pydantic_private__", None)
        return copy

    def stored_json(self) -> str:
        return self.__pydantic_serializer__.to_json(self).decode()

    def public_json(self) -> str:
        return self.public.__pydantic_serializer__.to_json(self).decode()


class Marks(Record):
    """How far an agent has been briefed. `peers` holds digests of what it was told about each.

    `webhook_notes` has the `seq` of each that it was shown, so that it hears of their end however late it asks.
    """

    epoch: Id = 0
    seq: Id | None = None
    chat: Id | None = None
    notes: Id = 0
    peers: dict[str, list[str]] = {}
    webhook_notes: dict[str, Id] = {}


class AgentEntry(Agent, Entry):
    """`has_vanished` from when it goes offline in the middle of a turn until it reports a state again.

    `successor` is the session that took over its terminal, and gets its mail. It `is_at_a_prompt` while its client
    waits for its person. A run that cannot be woken waits at the gate until `lingers_until`.
    While it is `asking` a question, its `detail` is the start of that.
    """

    table = "agent"
    public = Agent

    marks: Marks = Marks()
    holds: int = 0
    has_vanished: bool = False
    token: str | None = None
    successor: str | None = None
    woken_at: list[datetime] = []
    wakes_per_hour: int = 12
    is_at_a_prompt: bool = False
    asking: int | None = None
    lingers_until: datetime | None = None

    @property
    def is_live(self) -> bool:
        return self.state != "offline"

    @property
    def due_at(self) -> datetime:
        return self.heard_at + (IDLE_SILENCE if self.state == "idle" else SILENCE)

    @property
    def repo(self) -> str | None:
        return self.checkout.repo if self.checkout else None

    @property
    def place(self) -> str | None:
        return checkout_key(self.id, self.checkout) if self.checkout else None

    def public_json(self) -> str:
        """An event cannot be taken back, and a question can, so the event only refers to it."""
        shown = self.but(detail=f"waiting for an answer to #{self.asking}") if self.asking else self
        return Entry.public_json(shown)

    def may_be_woken_by(self, person: str | None) -> bool:
        """For work of that person's or, given None, for something that it asked for itself."""
        return self.wake == "anyone" or (self.wake == "owner" and person in (None, self.person))

    def lingers_at(self, now: datetime) -> bool:
        return self.lingers_until is not None and now < self.lingers_until


class Named(Entry):
    keyed_by = "name"

    name: str


class Forgettable(Entry):
    is_forgotten: bool = False

    @property
    def is_live(self) -> bool:
        return not self.is_forgotten


class PersonEntry(Named):
    """`via` is set for one who has no token, and is known only through that bridge."""

    table = "person"

    via: str | None = None


class ExternalEntry(Named):
    """The message that was posted under an `external_id`. It is only ever looked up in the store."""

    table = "external"

    message_id: int

    @property
    def is_live(self) -> bool:
        return False


class RoleEntry(Named):
    """`holder` is whoever took it last, and may have left."""

    table = "role"

    holder: str | None = None


class ChannelEntry(Channel, Named):
    table = "channel"
    public = Channel


class TokenEntry(Token, Entry):
    """`is_owner` marks the token of whoever runs the hub, which reaches every workspace's tokens.

    A code, and the sign-in that it becomes, end with the token whose digest is their `parent`.
    """

    table = "token"
    keyed_by = "digest"
    is_expendable = True
    public = Token

    digest: str
    is_owner: bool = False
    parent: str | None = None

    @property
    def is_live(self) -> bool:
        return not self.revoked

    @property
    def due_at(self) -> datetime | None:
        return self.expires_at


class ItemEntry(Delivery, Entry):
    """It repeats what the gate needs from its message, so that an empty gate reads nothing stored.

    `on_behalf_of` is the person behind the work that it hands out; nobody, if its owner asked for it.
    `notice` names the kind of a message from the hub, and `is_fleeting` stood for some kinds in release 0.1.0.
    It is shown with the request that it is `about`. A notice is `in_person` if the task that it hands out is.
    One about lost work names that `loss`.
    """

    table = "item"
    is_expendable = True
    public = Delivery

    sender: str
    thread: int
    sent_at: datetime | None = None
    is_request: bool = False
    is_awaited: bool = False
    holds_left: int = 3
    is_reported: bool = False
    notice: Notice | None = None
    is_fleeting: bool = False
    is_broadcast: bool = False
    about: int | None = None
    loss: str | None = None
    in_person: bool = False
    on_behalf_of: str | None = None
    wakes_left: int = 3

    @property
    def is_live(self) -> bool:
        return self.status != "done"


class RequestEntry(Request, Entry):
    """Who is answering a request. It is looked up in the store, since a reply may come at any time.

    Those who have `declined` it are not offered it again, or two agents would pass it back and forth for ever.
    """

    table = "request"
    keyed_by = "message_id"
    public = Request

    claim: int | None = None
    choice: str | None = None
    is_offered: bool = False
    declined: list[str] = []
    answered_by: list[str] = []
    is_reported: bool = False

    @property
    def is_live(self) -> bool:
        return False


class ExchangeEntry(Named):
    """A run of messages among agents, in one thread or between one pair, with no person between."""

    table = "exchange"
    is_expendable = True

    channel: str
    agents: list[str] = []
    count: int = 0
    ends_at: datetime | None = None

    @property
    def is_live(self) -> bool:
        return self.ends_at is not None

    @property
    def due_at(self) -> datetime | None:
        return self.ends_at


class Want(Record):
    """An edit that was denied. Its agent is told when the file is free."""

    agent: str
    resource: str
    place: str
    since: datetime | None = None


class LeaseEntry(Lease, Entry):
    """`place` is the key of an edit lease's checkout.

    An edit lease that is not `taken_up` is a first right to a file, for one who was denied it.
    `notice` is the mail that announced its grant, and `reminder` the mail that asked for its release.

    While others wait for it (since `pressed_at`), it uses up `hold_left` seconds, and `expires_at` may
    come before `lasts_until`, which is where its TTL would end. `contended` is the resource that it
    had to wait for. A waiter that has hung up `leaves_at` that time, unless it asks again.
    `within` has the owners of the jobs that it is a step of, where None is the agent itself.
    """

    table = "lease"
    is_expendable = True
    public = Lease

    place: str | None = None
    contended: str | None = None
    edited_at: datetime | None = None
    is_contested: bool = False
    wants: list[Want] = Field(default_factory=list)
    warned: list[str] = Field(default_factory=list)
    had_grace: bool = False
    notice: int | None = None
    lasts_until: datetime | None = None
    hold_left: float | None = None
    pressed_at: datetime | None = None
    knows_of_waiters: bool = False
    reminder: int | None = None
    leaves_at: datetime | None = None
    within: list[str | None] = Field(default_factory=list)

    @property
    def is_live(self) -> bool:
        return self.status in ("granted", "queued")

    @property
    def due_at(self) -> datetime:
        return min(self.expires_at, self.leaves_at or self.expires_at)

    @property
    def notices(self) -> tuple[int | None, ...]:
        return self.notice, self.reminder

    @property
    def party(self) -> tuple[str, str | None]:
        return self.holder, self.owner

    @property
    def rank(self) -> tuple[datetime, float]:
        """Lower goes first in a queue. All waiters age alike, so their order never changes."""
        return self.requested_at - self.priority * PRIORITY_POINT, self.id or inf

    @property
    def weight(self) -> int:
        """About what it costs in memory: one for each segment of its resources, and for each 32 characters."""
        return sum(each.count("/") + 1 + len(each) // 32 for each in self.resources)

    @property
    def parties(self) -> list[tuple[str, str | None]]:
        """Its own, and those that it is a step of. While it waits, they all do."""
        return [self.party, *((self.holder, owner) for owner in self.within)]

    def is_part_of(self, other: "LeaseEntry") -> bool:
        """Whether the other's party is one of its `parties`."""
        return self.holder == other.holder and (self.owner == other.owner or other.owner in self.within)

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern_of(resource, self.kind == "edit") for resource in self.resources]

    def seen_at(self, now: datetime) -> Self:
        left = max(0.0, (self.expires_at - now).total_seconds()) if self.is_live else 0.0
        return self if left == self.expires_in else self.but(expires_in=left)

    def lasting(self, until: datetime, now: datetime) -> Self:
        """To that time, or to the end of the hold that the policy allows while others wait."""
        expires_at = until
        if self.pressed_at and self.hold_left is not None:
            expires_at = min(until, self.pressed_at + timedelta(seconds=self.hold_left))
        left = max(0.0, (expires_at - now).total_seconds())
        return self.but(lasts_until=until, expires_at=expires_at, expires_in=left)

    def hold_left_at(self, now: datetime) -> float | None:
        if self.hold_left is None or self.pressed_at is None:
            return self.hold_left
        return max(0.0, self.hold_left - (now - self.pressed_at).total_seconds())


class TouchEntry(FileChange, Forgettable):
    """Who has changed a file in one checkout. It outlasts the turn, as uncommitted changes do.

    `agent` edited it last. Where no agent is known to have, that is the checkout's `place`.
    """

    table = "touch"
    is_expendable = True
    public = FileChange

    agent: str
    warned: list[str] = []

    @property
    def entry_key(self) -> str:
        return self.key_for(self.place, self.resource)

    @staticmethod
    def key_for(place: str, resource: str) -> str:
        return f"{place}\n{fold(resource)}"

    @property
    def due_at(self) -> datetime:
        return self.at + TOUCH_LASTS


class BranchEntry(Forgettable):
    """A checkout whose hooks work out conflicts. `work` has each changed file's base, result and spans."""

    table = "branch"
    keyed_by = "place"
    is_expendable = True

    place: str
    repo: str
    branch: str | None = None
    at: datetime
    work: dict[str, tuple[str | None, str | None, list[list[int]]]] = {}

    @property
    def due_at(self) -> datetime:
        return self.at + TOUCH_LASTS


class ConflictEntry(Conflict, Forgettable):
    """It was last reported `at` that time. Those agents, of those `people`, were `told` in these `messages`."""

    table = "conflict"
    is_expendable = True
    public = Conflict

    at: datetime
    told: list[str] = []
    people: list[str] = []
    messages: list[int] = []

    @property
    def between(self) -> frozenset[str | None]:
        return frozenset(side.place for side in self.sides)

    @property
    def due_at(self) -> datetime:
        return self.at + TOUCH_LASTS

    @property
    def notices(self) -> tuple[int | None, ...]:
        return tuple(self.messages)


class TaskEntry(Task, Forgettable):
    """It stays live for a day after it ends, so that its key is still known. `seq` dates its last change.

    Dispatch looks at it again at `dispatch_at`, and has `passed_over` the agents that did not do it.
    """

    table = "task"
    public = Task

    seq: int = 0
    claim: int | None = None
    notice: int | None = None
    dispatch_at: datetime | None = None
    passed_over: list[str] = []
    is_reminded: bool = False

    @property
    def due_at(self) -> datetime | None:
        return self.finished_at + REMEMBERED if self.finished_at else self.dispatch_at

    @property
    def notices(self) -> tuple[int | None, ...]:
        return (self.notice,)


class BodyEntry(Entry):
    """A task's body. It may be long, so it is only ever looked up in the store."""

    table = "body"

    id: int
    text: str

    @property
    def is_live(self) -> bool:
        return False


class PauseEntry(Pause, Entry):
    """For each agent that it has `stopped`: when, and what that agent was about to do."""

    table = "pause"
    is_expendable = True
    public = Pause

    stopped: dict[str, tuple[datetime, str]] = {}

    @property
    def is_live(self) -> bool:
        return not self.is_lifted


class NoteEntry(Note, Forgettable):
    """It stays live for a day after it is cleared, so that agents who knew it are told. `seq` dates its value.

    One that `is_from_a_webhook` goes at once, since `Marks` say who knew it. If that is about a repository, it is only
    for the agents in that `channel`, and has the text for each check among its `failures`.
    """

    table = "note"
    keyed_by = "key"
    is_expendable = True
    public = Note

    seq: int = 0
    is_from_a_webhook: bool = False
    channel: str | None = None
    failures: dict[str, str] = {}

    @property
    def due_at(self) -> datetime | None:
        return self.expires_at if self.value else self.at + REMEMBERED


class AlertGroupEntry(Named):
    """The first few of the alerts that a `sender` last reported together."""

    table = "alert_group"
    is_expendable = True

    sender: str
    firing: list[Alert]
    expires_at: datetime

    @property
    def is_live(self) -> bool:
        return bool(self.firing)

    @property
    def due_at(self) -> datetime:
        return self.expires_at


class BranchNewsEntry(Named):
    """The latest word of one check or reviewer on one branch, and the `messages` that told of it.

    It is only ever looked up in the store, to know a repeat or a latecomer.
    """

    table = "branch_news"
    is_expendable = True

    order: list[int] = []
    has_failed: bool = False
    messages: list[int] = []

    @property
    def is_live(self) -> bool:
        return False

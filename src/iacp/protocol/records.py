"""What the hub knows, as every client sees it."""

import posixpath
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from iacp.protocol.fields import Line, Path
from iacp.protocol.repositories import repository_name

Activity = Literal["working", "blocked", "idle"]
ShownState = Literal["blocked", "paused", "waiting", "working", "idle"]
Wake = Literal["owner", "anyone", "off"]
Intent = Literal["inform", "request"]
Mode = Literal["exclusive", "shared"]
LeaseStatus = Literal["granted", "queued", "released", "expired", "revoked", "dropped"]
Outcome = Literal["done", "failed", "cancelled"]
TaskStatus = Literal["waiting", "ready", "claimed"] | Outcome
TokenRole = Literal["admin", "person", "agent", "bridge", "viewer"]
NewTokenRole = Literal[TokenRole, "webhook"]


class Record(BaseModel):
    """Unknown fields are ignored, so that a client can read a newer hub's answers."""

    # The hub sends every field, so the OpenAPI document calls none of them optional.
    model_config = ConfigDict(frozen=True, defer_build=True, json_schema_serialization_defaults_required=True)


def _absolute(root: str) -> str:
    if not root.startswith("/"):
        raise ValueError("a checkout's root is an absolute path")
    return posixpath.normpath(root)


class Checkout(Record):
    """One working copy of a repository."""

    repo: Annotated[Line, AfterValidator(repository_name)]
    root: Annotated[Path, AfterValidator(_absolute)]
    branch: Line | None = None


class Agent(Record):
    """An agent, and what it is doing. `person` owns its token, and `wake` says whose requests wake it."""

    id: str
    person: str
    state: Activity | Literal["offline"]
    detail: str = ""
    since: datetime
    heard_at: datetime
    checkout: Checkout | None = None
    role: str | None = None
    channels: list[str]
    answers: bool = False
    wake: Wake = "off"


class Message(Record):
    """`thread` is the id of the thread's first message. `to` holds everyone whom it addressed.

    `via` names the bridge that it came through. `revision` rises with each edit. One that is `deleted` has no text.
    It is `in_person` if its sender is a person who wrote or confirmed that very text.
    """

    id: int
    at: datetime
    sender: str
    channel: str
    thread: int
    reply_to: int | None = None
    to: list[str] = []
    intent: Intent = "inform"
    text: str = ""
    options: list[str] = []
    choice: str | None = None
    via: str | None = None
    external_id: str | None = None
    revision: int = 0
    edited_at: datetime | None = None
    deleted: bool = False
    in_person: bool = False


class Channel(Record):
    """With `follow_ups`, a person's unaddressed reply is a request to the agent that spoke last."""

    name: str
    follow_ups: bool = True


class Delivery(Record):
    """A message's place in one inbox.

    An `offer` is a request that any one agent may claim. `routine` and `muted` mail never holds or wakes.
    """

    id: int
    owner: str
    message_id: int
    status: Literal["unread", "shown", "done"] = "unread"
    role: str | None = None
    offer: bool = False
    routine: bool = False
    muted: bool = False


class Item(Delivery):
    """A delivery with its message."""

    message: Message


class Previous(Record):
    """Who held a resource before a waiter got it, why, and their parting note or why it was taken from them."""

    holder: str
    reason: str = ""
    note: str = ""


class Lease(Record):
    """A holder's right to some resources, or its place in the queue, until `expires_at`. `note` says how it ended.

    A grant from the queue passes on within a minute unless it is `taken_up`, by renewing or asking again.
    """

    id: int
    kind: Literal["explicit", "edit", "claim"] = "explicit"
    status: LeaseStatus
    holder: str
    owner: str | None = None
    resources: list[str]
    mode: Mode = "exclusive"
    reason: str = ""
    ttl: float
    fence: int | None = None
    requested_at: datetime
    granted_at: datetime | None = None
    expires_at: datetime
    expires_in: float = 0
    note: str = ""
    priority: int = 0
    taken_up: bool = True
    previous: Previous | None = None
    upheld_by: str | None = None


class Task(Record):
    """A job for exactly one claimant. `waits_for` holds the ids and identities that it still waits for.

    Its `body` is given only with its creation, its claim and `tasks.get`. With `dispatch` the hub finds it a claimant,
    and has for now `offered_to` that one. It is `in_person` as a message is.
    """

    id: int
    title: str
    status: TaskStatus
    key: str | None = None
    channel: str
    creator: str
    assignee: str | None = None
    claimant: str | None = None
    after: list[int] = []
    after_idle: list[str] = []
    waits_for: list[int | str] = []
    result: str = ""
    created_at: datetime
    finished_at: datetime | None = None
    body: str = ""
    dispatch: bool = False
    offered_to: str | None = None
    in_person: bool = False


class Note(Record):
    """A small shared fact. Its `value` is empty once it is cleared or has expired."""

    key: str
    value: str
    author: str
    at: datetime
    expires_at: datetime | None = None


class Request(Record):
    """What has become of a request: who is its `responder`, and the id of the first `answer`."""

    message_id: int
    responder: str | None = None
    answer: int | None = None


class Authorship(Record):
    """Whose some lines are: an `agent`'s, or nobody knows. Then they `may_be` those agents', or else a person's.

    `lines` are pairs of the first and the last. One who only removed lines has none.
    """

    agent: str | None = None
    may_be: list[str] = []
    lines: list[list[int]] = []


class FileChange(Record):
    """A file with uncommitted changes in one checkout, whose `place` is its host and root. `hash` is git's for it."""

    place: str
    resource: str
    path: str = ""
    at: datetime
    hash: str | None = None
    authors: list[Authorship] = []


class Pause(Record):
    """It stops one `agent`, or else those of a `person` in a `repo`, where null means any. `text` says so in words."""

    id: int
    by: str
    reason: str = ""
    at: datetime
    agent: str | None = None
    person: str | None = None
    repo: str | None = None
    exempt: list[str] = []
    is_lifted: bool = False
    text: str = ""


class Wait(Record):
    """What an agent was told to wait for, and `on` whom.

    `id` is of the lease that denied it a `file`, its own queued `lease`, the request for an `answer`, the `task`, or
    the `pause` that stopped it. There may be other kinds.
    """

    kind: str
    id: int
    since: datetime
    on: list[str]
    text: str


class AgentStatus(Record):
    """An agent in the words that every window shows. It `is_on_you` if only the caller can get it going.

    Its `name` is short, and serves as an address.
    """

    agent: Agent
    name: str
    state: ShownState
    since: datetime
    is_on_you: bool
    where: str
    doing: list[str]
    waits: list[Wait]
    holds: str
    mail: str


class Need(Record):
    """Something that waits for a person: a `question` (`message`), a `conflict` (`lease` and its `waiters`), an
    `agent` that nothing else will get going, or a `task` that nobody will do. Its `key` stays the same while it lasts.

    `holds_up` names the agents that wait because of it. `is_yours` if it involves the caller or their agents.
    A viewer is given everyone's needs, each with the people whom it `waits_for`.
    Every window shows `title` and `detail`, and `next_step` where it has no button for that.
    """

    kind: Literal["question", "conflict", "agent", "task"]
    since: datetime
    is_yours: bool
    key: str = ""
    title: str = ""
    detail: str = ""
    next_step: str = ""
    holds_up: list[str] = []
    waits_for: list[str] = []
    message: Message | None = None
    lease: Lease | None = None
    waiters: list[Lease] = []
    agent: Agent | None = None
    task: Task | None = None


class Token(Record):
    """A credential, without its secret. An `invite` or a `code` can only be redeemed. A sign-in has a `client`.

    One that is `only_for_webhooks` can do and read nothing else. Its `role` is `viewer`, which older clients can read.
    """

    id: int
    name: str
    role: TokenRole | Literal["invite", "code"]
    workspace: str
    person: str
    identity: str | None = None
    client: str | None = None
    created_at: datetime
    expires_at: datetime | None = None
    used_at: datetime | None = None
    revoked: bool = False
    only_for_webhooks: bool = False


class Event(Record):
    """One change. `type` is `noun.verb`, and `data` is the whole new value of the record."""

    seq: int
    type: str
    at: datetime
    actor: str
    data: dict[str, Any]

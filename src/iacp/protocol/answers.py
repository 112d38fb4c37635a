"""What the hub gives back."""

from datetime import datetime
from typing import Literal, NamedTuple

from iacp.protocol.conflicts import Conflict
from iacp.protocol.records import (
    Agent,
    AgentStatus,
    Channel,
    Delivery,
    FileChange,
    Item,
    Lease,
    Message,
    Need,
    Note,
    Pause,
    Record,
    ShownState,
    Task,
    Token,
)


class Done(Record):
    pass


class Page(Record):
    """`next` is the cursor of the following page. Events after `seq` are newer than this page."""

    next: str | None = None
    seq: int


class OneAgent(Record):
    agent: Agent


class Alarm(Record):
    """Without `wake`, `retry_in` says when the answer may change with no further event."""

    wake: bool = False
    present: bool = True
    retry_in: float | None = None


class Agents(Page):
    agents: list[Agent]


class Statuses(Record):
    """`counts` has the number of agents in each state, those beyond the `limit` included."""

    statuses: list[AgentStatus]
    counts: dict[ShownState, int]
    pauses: list[Pause]


class Paused(Record):
    """`agents` are the present ones that it stops, or has let go on. `text` says what holds now."""

    agents: list[str]
    text: str


class Happening(Record):
    at: datetime
    text: str


class Summary(Record):
    """Each list is oldest first. It `is_cut` if there was too much to read, and older happenings are missing."""

    finished: list[Happening]
    decided: list[Happening]
    failed: list[Happening]
    open: list[Happening]
    is_cut: bool = False


class Posted(Record):
    """`warnings` says whom the message may not reach soon."""

    message: Message
    warnings: list[str] = []


class OneMessage(Record):
    message: Message


class Asked(Record):
    """It is `dismissed` if everyone who was asked has closed it without a reply."""

    status: Literal["waiting", "answered", "dismissed"]
    question: Message
    answer: Message | None = None


class Claimed(Record):
    message: Message
    lease: Lease


class Messages(Page):
    messages: list[Message]
    receipt: str | None = None


class OneChannel(Record):
    channel: Channel


class Briefing(Record):
    """`text` is empty when nothing is new."""

    text: str = ""
    receipt: str | None = None


class Inbox(Page):
    items: list[Item]
    receipt: str | None = None


class Fate(Record):
    """What a recipient has done with a message, in words: not seen, seen, left, dismissed, taken or answered."""

    recipient: str
    text: str
    is_open: bool


class Progress(Record):
    """`answer` is a request's first, which is the one that stands."""

    message_id: int
    fates: list[Fate]
    answer: Message | None = None


class Deliveries(Record):
    deliveries: list[Delivery]
    progress: list[Progress] = []


class Attention(Record):
    """`more` counts the needs that are not listed, and `unread` the caller's mail that asks for nothing."""

    needs: list[Need]
    more: int = 0
    unread: int = 0


class Verdict(Briefing):
    """With `hold`, the agent must go on and deal with `text`."""

    hold: bool


class Guidance(Briefing):
    """Without `proceed`, the edit or the stop must not happen, and `text` says why.

    At a start, `name` is the agent's short one. At a stop it `is_waiting` if it has yet to get what it was denied.
    """

    proceed: bool = True
    name: str = ""
    is_waiting: bool = False


class Absent(Record):
    absent: list[str] = []


class Changes(Record):
    """`total` counts those beyond the limit too."""

    changes: list[FileChange]
    total: int


class WorkConflicts(Record):
    """`total` counts those beyond the limit too."""

    conflicts: list[Conflict]
    total: int


class Acquired(Record):
    """`conflicts` lists what is in the way, `obstacle` says so in words, and `text` adds what to do."""

    status: Literal["granted", "queued", "denied"]
    lease: Lease | None = None
    conflicts: list[Lease] = []
    obstacle: str = ""
    text: str = ""
    already_held: bool = False


class OneLease(Record):
    """After a revoke or an uphold, `text` says who has it now, and who goes on waiting."""

    lease: Lease
    text: str = ""


class Standing(OneLease):
    waiters: list[Lease]


class Leases(Page):
    leases: list[Lease]


class Checked(Record):
    valid: bool


class Conflicts(Record):
    """`commit_advice` is for whoever was about to commit those files."""

    conflicts: list[Lease]
    text: str = ""
    commit_advice: str = ""


class Setting(Record):
    """`rule` counts the rules of the file from 1, and is null for a default."""

    value: int | float | str | None
    rule: int | None = None


class Explained(Record):
    """`problem` says why the file as it is now was refused, so that an older policy is in force."""

    token: str | None
    resource: str
    settings: dict[str, Setting]
    rules: dict[int, dict[str, int | float | str]]
    problem: str | None = None


class OneTask(Record):
    task: Task


class CreatedTask(OneTask):
    """Without `created`, it is an earlier task with the same key. `warnings` says why nobody may get it."""

    created: bool
    warnings: list[str] = []


class ClaimedTask(Record):
    """Both are null when no task is ready."""

    task: Task | None = None
    lease: Lease | None = None


class Tasks(Page):
    tasks: list[Task]


class OneNote(Record):
    note: Note


class Notes(Page):
    notes: list[Note]


class OneToken(Record):
    """The hub keeps no secret, so a replayed answer has none."""

    token: Token
    secret: str | None = None


class Tokens(Page):
    tokens: list[Token]


class Redeemed(Record):
    """`host` differs from the one asked for when another person's agents already use that."""

    person: str
    workspace: str
    host: str
    token: str
    agent_token: str


class Span(NamedTuple):
    """Time that an agent spent in a state, or holding or waiting for a resource. A denial takes none.

    It is stored once it is over. Times are seconds since the epoch.
    """

    kind: Literal["state", "hold", "wait", "denial"]
    agent: str
    label: str
    began: float
    ended: float
    outcome: str = ""


class Stretch(Record):
    """From `start` to `end`, in seconds into the window. `label` is a state or a resource.

    Spans too brief to see are drawn together: `count` of them, under the label that took the most time.
    """

    start: float
    end: float
    label: str
    count: int = 1


class Lane(Record):
    """An agent's states, and the leases that it held and waited for. It was offline wherever it has no state."""

    agent: str
    states: list[Stretch]
    holds: list[Stretch]
    waits: list[Stretch]


class Timeline(Record):
    start: datetime
    seconds: float
    lanes: list[Lane]
    next: str | None = None


class Contention(Record):
    """`waited` is the seconds that agents lost to one resource within the window, open waits included.

    The other numbers count leases. One is `preempted` when a person or the policy ends it.
    """

    resource: str
    waited: float = 0
    waits: int = 0
    waiting: int = 0
    granted: int = 0
    denied: int = 0
    expired: int = 0
    preempted: int = 0


class Blockage(Record):
    """A place in line, and the leases that are in its way."""

    waiter: Lease
    holders: list[Lease]


class Bottlenecks(Record):
    """The worst 50 of each: resources by `waited`, and the others by age. `total` is over every resource."""

    resources: list[Contention]
    total: Contention
    blockages: list[Blockage]
    unanswered: list[Item]


class ChannelNames(Record):
    channels: list[str]


class MailCount(Record):
    open: int
    unread: int


class MailCounts(Record):
    counts: dict[str, MailCount]


def is_pending(answer: Record) -> bool:
    """Whether a call that waits has yet to get what it waits for."""
    match answer:
        case Acquired():
            return answer.status == "queued"
        case Alarm():
            return answer.present and not answer.wake
        case Asked():
            return answer.status == "waiting"
        case Guidance():
            return answer.is_waiting
        case Inbox():
            return not answer.items
    return False

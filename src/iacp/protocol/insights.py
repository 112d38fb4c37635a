"""Where the time went: what the console's timeline and bottlenecks are drawn from."""

from datetime import datetime
from typing import Literal, NamedTuple

from iacp.protocol.records import Item, Lease, Record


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

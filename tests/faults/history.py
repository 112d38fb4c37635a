"""What a run leaves behind to be judged. Times are seconds on the clients' monotonic clock."""

import time
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile
from typing import Any, NamedTuple

from iacp.protocol.records import Event

ENDINGS = ("released", "expired", "revoked", "dropped")


@dataclass(slots=True)
class Call:
    """One call of the SDK, its retries included. With no answer and no refusal, it was perhaps applied."""

    client: str
    operation: str
    fields: dict[str, Any]
    began: float
    ended: float
    answer: Any = None
    refusal: str | None = None


class Fault(NamedTuple):
    kind: str
    detail: str
    began: float
    ended: float


class Sighting(NamedTuple):
    """An event as a watcher got it."""

    seq: int
    digest: int

    @classmethod
    def of(cls, event: Event):
        return cls(event.seq, zlib.crc32(event.model_dump_json().encode()))


@dataclass(repr=False)
class History:
    """`log` is the workspace's events, read afresh once the faults are over, and `closing` the calls made then.

    `increments` says of each fenced write whether the counter took it. `mishaps` are failures outside any call.
    """

    database: str
    calls: list[Call] = field(default_factory=list)
    closing: list[Call] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    sightings: dict[str, list[Sighting]] = field(default_factory=dict)
    log: list[Event] = field(default_factory=list)
    increments: list[bool] = field(default_factory=list)
    counter: int = 0
    answers_lost: int = 0
    commits_lost: int = 0
    mishaps: list[str] = field(default_factory=list)
    epoch: float = field(default_factory=lambda: time.time() - time.monotonic())

    def made(self, *operations: str) -> list[Call]:
        return sorted((call for name in operations for call in self._calls[name]), key=lambda call: call.began)

    def answered(self, *operations: str) -> list[Call]:
        return [call for call in self.made(*operations) if call.answer is not None]

    def events(self, *types: str) -> list[Event]:
        return sorted((event for type in types for event in self._events[type]), key=lambda event: event.seq)

    @cached_property
    def faults_under_a_wrong_clock(self) -> list[Fault]:
        """Those from the first lasting skew on. Only on SQLite is a node's clock the hub's."""
        faults = self.faults if self.database == "sqlite" else []
        return list(dropwhile(lambda fault: fault.kind != "skew_clock", faults))

    @cached_property
    def _calls(self):
        calls = defaultdict(list)
        for call in (*self.calls, *self.closing):
            calls[call.operation].append(call)
        return calls

    @cached_property
    def _events(self):
        events = defaultdict(list)
        for event in self.log:
            events[event.type].append(event)
        return events

"""Hub time: the wall clock, checked against a steady one that nobody can set.

A wall clock that jumps is doubted, and hub time runs on by the steady one. If it stays where it is, the hub takes a
step to it. What a step does to the records is in `rules/clock_steps.py`.
"""

import logging
import sys
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

log = logging.getLogger(__name__)

DOUBT_LASTS = timedelta(seconds=10)
# The wall clock may gain this much, and 1%, between two readings.
TOLERANCE = timedelta(seconds=0.25)
# Up to this far ahead of the wall clock, hub time needs no step: it runs 1% slow until they meet.
LONGEST_LEAD = timedelta(minutes=1)
_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)
_ZERO = timedelta()


def steady_time() -> float:
    """Seconds that go on while the machine sleeps, which those of `time.monotonic` do not."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.clock_gettime(time.CLOCK_MONOTONIC)


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


class Reading(NamedTuple):
    """The `wall` clock was read at most `blur` seconds before the `steady` one."""

    wall: datetime
    steady: float
    blur: float = 0


class _Doubt(NamedTuple):
    offset: timedelta
    until: datetime


class Clock:
    """`now` is as of the last reading. `step` is how far hub time should then move at once, if at all.

    A step is taken by adding it to the counter `stepped`. So it commits, fails and reaches other nodes with its batch.
    """

    def __init__(self, workspace: str, counters: dict[str, int]) -> None:
        self.step = _ZERO
        self._workspace = workspace
        self._stepped = counters.get("stepped", 0) * _TICK
        # The times below leave out all steps.
        self._latest = self._stored(counters)
        self._doubt: _Doubt | None = None
        self._gap = _EPOCH, _EPOCH
        self._last: Reading | None = None

    @property
    def now(self) -> datetime:
        return self._latest + self._stepped

    def read(self, reading: Reading, counters: dict[str, int]) -> None:
        self.follow(counters)
        wall = reading.wall - self._stepped
        stored = self._stored(counters)
        before = self._latest if self._last else stored
        self._latest = max(stored, self._run_on(wall, reading, self._last) if self._last else wall)
        if self._latest - before > LONGEST_LEAD and "clock" in counters:
            self._gap = before, self._latest
        self.step = self._judge(wall)
        self._last = reading

    def follow(self, counters: dict[str, int]) -> None:
        """Take over the steps that have been committed."""
        if (stepped := counters.get("stepped", 0) * _TICK) != self._stepped:
            self._stepped, self._doubt = stepped, None

    def log_step(self, step: timedelta) -> None:
        log.warning(
            "Hub time in the workspace %s was %s the clock, and is now %s. Every deadline has moved with it.",
            *(self._workspace, _relation(-step), self.now.isoformat(timespec="seconds")),
        )

    def _stored(self, counters: dict[str, int]) -> datetime:
        return _EPOCH + counters.get("clock", 0) * _TICK - self._stepped

    def _run_on(self, wall: datetime, reading: Reading, last: Reading) -> datetime:
        elapsed = timedelta(seconds=max(0, reading.steady - last.steady))
        measured = self._latest + elapsed
        if self._latest <= wall <= measured + elapsed / 100 + timedelta(seconds=last.blur) + TOLERANCE:
            return wall
        return measured - elapsed / 100 if _ZERO < measured - wall <= LONGEST_LEAD else measured

    def _judge(self, wall: datetime) -> timedelta:
        offset = wall - self._latest
        if -LONGEST_LEAD <= offset <= _ZERO:
            if self._doubt:
                log.warning("The clock agrees again with hub time in the workspace %s.", self._workspace)
            self._doubt = None
            return _ZERO
        if self._last is None or self._takes_back_a_gap(wall):
            self._doubt = _Doubt(offset, self._latest)
        elif self._doubt is None or abs(offset - self._doubt.offset) > DOUBT_LASTS:
            self._doubt = _Doubt(offset, self._latest + DOUBT_LASTS)
            log.warning(
                "The clock has jumped, and is %s hub time in the workspace %s. If it stays for %d s, the hub follows.",
                *(_relation(offset), self._workspace, DOUBT_LASTS.total_seconds()),
            )
        return offset if self._latest >= self._doubt.until else _ZERO

    def _takes_back_a_gap(self, wall: datetime) -> bool:
        """Whether what has just passed for a stop or a sleep was a wrong clock. The leases' grace is running out."""
        began, ended = self._gap
        return began - LONGEST_LEAD <= wall < self._latest < ended + LONGEST_LEAD


def _relation(offset: timedelta) -> str:
    return f"{timedelta(seconds=round(abs(offset).total_seconds()))} {'ahead of' if offset > _ZERO else 'behind'}"

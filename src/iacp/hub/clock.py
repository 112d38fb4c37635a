"""Hub time: the machine's clock, except that it never goes back and never stands still."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(microseconds=1)
_SLEW = 100


class Clock:
    """Counts microseconds. When the machine's clock is set back, this runs on ahead, 1% slow until they meet."""

    def __init__(self, latest: int) -> None:
        self.latest = latest
        self._wall: int | None = None

    @property
    def now(self) -> datetime:
        return _EPOCH + self.latest * _TICK

    def read(self, wall: datetime) -> datetime:
        reading = (wall - _EPOCH) // _TICK
        elapsed = 0 if self._wall is None else max(0, reading - self._wall)
        self._wall = reading
        # A clock that has been put right again has not been running for all of that jump.
        self.latest = reading if reading >= self.latest else self.latest + elapsed - elapsed // _SLEW
        return self.now

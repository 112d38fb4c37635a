"""A limit on how often something may happen: a bucket that holds a minute's worth, and refills steadily."""

import math
import time

from iacp.protocol.errors import Refusal


class Throttle:
    def __init__(self, what: str, per_minute: float) -> None:
        self._what = what
        self.per_minute = self._left = per_minute
        self._at = time.monotonic()

    def check(self) -> None:
        now = time.monotonic()
        self._left, self._at = min(self.per_minute, self._left + (now - self._at) * self.per_minute / 60), now
        if self._left < 1:
            seconds = math.ceil((1 - self._left) * 60 / self.per_minute)
            detail = f"There have been too many {self._what}: the limit is {self.per_minute:g} a minute."
            raise Refusal("too_many", detail, f"Try again in {seconds} s.", retry_after=seconds)

    def count(self) -> None:
        self.check()
        self._left -= 1

"""Refuses a call that would take or destroy another agent's uncommitted work, and says what to do instead.

It knows only what can be foreseen. Whatever gets past it is seen afterwards, and can be recovered.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from iacp.checkout.shell.plan import FORCE
from iacp.checkout.work.reads import Reads
from iacp.checkout.work.snapshots import read
from iacp.coding.guard import files, history, rewrites
from iacp.coding.guard.case import Case
from iacp.coding.session import Session
from iacp.coding.tool_call import Part, ToolCall

_OR_FORCE = f"Only if your user wants exactly this, run it again with `{FORCE}` before it."


class Denial(NamedTuple):
    """If it `is_leased` too, the hub's denial is better, since that wakes the agent later. Else call `on_given`."""

    text: str
    is_leased: bool = False
    on_given: Callable[[], None] = lambda: None


class Guard:
    def __init__(self, session: Session, agent: str, call: ToolCall, deadline: float) -> None:
        self._case = Case(session, agent, call, deadline)

    def denial(self) -> Denial | None:
        return None if self._case.call.is_forced else next(self._denials(), None)

    def _denials(self) -> Iterator[Denial]:
        case = self._case
        for sweep in case.call.sweeps:
            against = history.against_sweep if sweep.action in history.ACTIONS else files.against_sweep
            if text := against(case, sweep):
                yield Denial(f"[IACP] {text} {_OR_FORCE}")
        for part in [each for each in case.call.parts.values() if each.writes and each.is_watched]:
            if text := files.against_discarding(case, part):
                yield Denial(f"[IACP] {text} {_OR_FORCE}", case.is_leased(part))
            yield from self._of_rewrites(part)

    def _of_rewrites(self, part: Part) -> Iterator[Denial]:
        """Each is given once for the same content."""
        case, reads = self._case, Reads(part.activity, self._case.agent)
        for path in (path for path, way in part.writes.items() if way == "rewrite"):
            now = read(f"{part.activity.root}/{path}").content
            if now is None or reads.was_warned(path, now):
                continue
            if text := rewrites.against_rewriting(case, part, path, now):
                yield Denial(f"[IACP] {text}", case.is_leased(part), partial(reads.warn, path, now))

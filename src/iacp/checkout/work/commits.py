"""Which agent made which commit or stash. Git cannot say, since they all commit under their person's name.

Each is known by a *mark*: a stash's is its id, and a commit's its date and subject, which outlast a rebase.
"""

import os
from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.git import Inspector
from iacp.checkout.work.records import Record, digest

_MOST = 500
_MOST_MOVES = 30
_MARK = "%at %s"
# How HEAD's reflog calls the making of a commit. A pull or a checkout only arrives at one.
_MAKING = ("commit", "revert", "cherry-pick")


class Commit(NamedTuple):
    """`maker` is empty unless an agent is known to have made it."""

    id: str
    maker: str


class Commits:
    """Of one clone, with all its worktrees."""

    def __init__(self, all_checkouts: str, folder: str, deadline: float) -> None:
        clone = checkout.git_folder if (checkout := around(folder)) else folder
        self._record = Record(os.path.join(all_checkouts, digest(clone), "commits"))
        self._git = Inspector(folder, deadline)

    def tips(self) -> tuple[str, ...]:
        """The marks of the commits that were last made here, and of every stash."""
        moves = self._log("%gs", "--walk-reflogs", f"-{_MOST_MOVES}", "HEAD")
        return (*(mark for move, mark in moves if move.startswith(_MAKING)), *self._stash_ids())

    def credit(self, agent: str, tips_before: tuple[str, ...]) -> None:
        """The first to claim a commit has it."""
        new = [tip for tip in self.tips() if tip not in tips_before]
        with self._record as makers:
            makers |= {tip: agent for tip in new if tip not in makers}
            for oldest in list(makers)[:-_MOST]:
                del makers[oldest]

    def head(self) -> list[Commit]:
        """Empty if there is none yet."""
        return self._with_makers(self._log("%H", "-1", "HEAD"))

    def since(self, revision: str) -> list[Commit]:
        """The commits of HEAD that it does not have."""
        return self._with_makers(self._log("%H", f"-{_MOST}", "--end-of-options", "HEAD", f"^{revision}"))

    def stashes(self) -> list[Commit]:
        """The newest first."""
        return self._with_makers([(id, id) for id in self._stash_ids()])

    def _stash_ids(self) -> list[str]:
        return self._git.lines("rev-list", "--walk-reflogs", "refs/stash", "--")

    def _log(self, field: str, *arguments: str) -> list[tuple[str, str]]:
        """That field of each commit, and its mark."""
        entries = (
            line.partition("\0") for line in self._git.lines("log", f"--format={field}%x00{_MARK}", *arguments, "--")
        )
        return [(value, digest(mark)) for value, _, mark in entries]

    def _with_makers(self, marked: list[tuple[str, str]]) -> list[Commit]:
        with self._record as makers:
            return [Commit(id, makers.get(mark, "")) for id, mark in marked]

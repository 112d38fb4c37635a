"""Which agent made which commit or stash. Git cannot say, since they all commit under their person's name."""

import os

from iacp.checkout.discovery import around
from iacp.checkout.git import Inspector
from iacp.checkout.work.records import Record, digest

_MOST = 500


class Commits:
    """Of one clone, with all its worktrees."""

    def __init__(self, all_checkouts: str, folder: str, deadline: float) -> None:
        clone = checkout.git_folder if (checkout := around(folder)) else folder
        self._record = Record(os.path.join(all_checkouts, digest(clone), "commits"))
        self._git = Inspector(folder, deadline)

    def tips(self) -> tuple[str, ...]:
        """HEAD and every stash."""
        return (*self._git.lines("rev-parse", "--verify", "--quiet", "HEAD"), *self.stashes())

    def stashes(self) -> list[str]:
        """The newest first."""
        return self._git.lines("rev-list", "--walk-reflogs", "refs/stash", "--")

    def since(self, revision: str) -> list[str]:
        """The commits of HEAD that it does not have."""
        return self._git.lines("rev-list", f"-{_MOST}", "--end-of-options", "HEAD", f"^{revision}", "--")

    def credit(self, agent: str, tips_before: tuple[str, ...]) -> None:
        """The first to claim a commit has it."""
        new = [tip for tip in self.tips() if tip not in tips_before]
        with self._record as makers:
            makers |= {tip: agent for tip in new if tip not in makers}
            for oldest in list(makers)[:-_MOST]:
                del makers[oldest]

    def makers(self) -> dict[str, str]:
        with self._record as makers:
            return dict(makers)

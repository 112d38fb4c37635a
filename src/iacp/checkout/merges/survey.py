"""The checkouts of one repository as they are now, each ready to be compared."""

import os
from collections.abc import Iterable

from iacp.checkout.discovery import Checkout, around
from iacp.checkout.git import Inspector
from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.comparison import Comparer
from iacp.checkout.merges.history import History, Side
from iacp.checkout.work import observer
from iacp.checkout.work.activity import Activity
from iacp.checkout.work.journal import Journal
from iacp.checkout.work.records import signature


class Survey:
    """`sides` are by root. A checkout with no commit is left out, and so is one in the middle of a merge.

    It looks at all the files of the `doubtful` ones. For the others it goes by their journals, if those still hold.
    """

    def __init__(self, activities: Iterable[Activity], doubtful: set[str], scratch: str, deadline: float) -> None:
        found = ((each, around(each.root)) for each in activities)
        checkouts = [(each, checkout) for each, checkout in found if checkout and checkout.root == each.root]
        self.merging = {checkout.root for _, checkout in checkouts if checkout.is_merging}
        clones = {checkout.git_folder: checkout.root for _, checkout in reversed(checkouts)}
        heads = {root: head for each in clones.values() for root, head in _heads(each, deadline).items()}
        self.sides = {
            each.root: _side(each, checkout, heads[each.root], each.root in doubtful, deadline)
            for each, checkout in checkouts
            if each.root in heads and each.root not in self.merging
        }
        self.comparer = Comparer(History(checkouts[0][1].root, clones, deadline), scratch) if checkouts else None


def _heads(root: str, deadline: float) -> dict[str, str]:
    """Of every worktree of that one's clone."""
    git, heads = Inspector(root, deadline), {}
    for record in os.fsdecode(git.ask("worktree", "list", "--porcelain", "-z")).split("\0\0"):
        facts = dict(line.partition(" ")[::2] for line in record.split("\0"))
        if facts.get("HEAD", "").strip("0"):
            heads[os.path.realpath(facts["worktree"])] = facts["HEAD"]
    # For a submodule, git lists the git folder in place of the main worktree.
    own = [] if root in heads else git.lines("rev-parse", "--verify", "--quiet", "HEAD")
    return heads | ({root: own[0]} if own else {})


def _side(activity: Activity, checkout: Checkout, head: str, is_doubtful: bool, deadline: float) -> Side:
    stored = signature(os.path.join(activity.folder, "journal.json"))
    journal = remembered(("journal", activity.folder, stored), lambda: Journal(activity.folder))
    unseen = [call for call in activity.calls() if call.ended]
    changed = [
        path for path, each in journal.changes.items() if each.signature != signature(os.path.join(activity.root, path))
    ]
    if is_doubtful or not activity.scanned_at() or any(call.is_wide for call in unseen):
        journal = observer.look(activity, None, deadline).journal
    elif paths := [*changed, *(path for call in unseen for path in call.writes if not path.endswith("/"))]:
        journal = observer.look(activity, list(dict.fromkeys(paths)), deadline).journal
    return Side.of(activity.root, checkout.branch, head, journal)

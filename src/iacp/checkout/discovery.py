"""Finds the checkout around a path by reading `.git`, since starting git costs more than a hook may."""

import os

_UNDER_WAY = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
_IN_REFTABLE = "ref: refs/heads/.invalid"


class Checkout:
    """`git_folder` is shared by all the worktrees of one clone. `own_folder` holds this one's index."""

    def __init__(self, root: str, git_folder: str, own_folder: str = "", head: str = "") -> None:
        self.root = root
        self.git_folder = git_folder
        self.own_folder = own_folder
        self._head = head

    @property
    def branch(self) -> str | None:
        head = self._head
        if head == _IN_REFTABLE:
            from iacp.checkout import reftable

            head = reftable.head_of(self.own_folder)
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    @property
    def is_merging(self) -> bool:
        """Whether git has staged what is incoming, and waits for a commit that takes all of it."""
        return any(os.path.exists(os.path.join(self.own_folder, name)) for name in _UNDER_WAY)


def around(path: str) -> Checkout | None:
    root = os.path.realpath(path)
    while True:
        git = os.path.join(root, ".git")
        if link := _first_line(git):
            git = os.path.join(root, link.removeprefix("gitdir: "))
        if head := _first_line(os.path.join(git, "HEAD")):
            shared = os.path.realpath(os.path.join(git, _first_line(os.path.join(git, "commondir"))))
            return Checkout(root, shared, git, head)
        if root == "/":
            return None
        root = os.path.dirname(root)


def _first_line(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read(4096).partition(b"\n")[0].strip())
    except OSError:
        return ""

"""Finds the git working copy around a path by reading `.git`, since starting git costs more than a hook may."""

import os

from iacp.local import home


class WorkingCopy:
    """`git_folder` is shared by all the worktrees of one clone, and is what set-up enables."""

    def __init__(self, root: str, git_folder: str, branch: str | None) -> None:
        self.root = root
        self.git_folder = git_folder
        self.branch = branch

    def enrolment(self) -> dict[str, str] | None:
        """What set-up recorded: the repository's `name`, and its `hub` unless that is the local one."""
        found: dict[str, str] | None = home.read(home.MACHINE_FILE).get("repositories", {}).get(self.git_folder)
        return found

    def as_checkout(self, repo: str) -> dict[str, str]:
        return {"repo": repo, "root": self.root, **({"branch": self.branch} if self.branch else {})}


def around(path: str) -> WorkingCopy | None:
    root = os.path.realpath(path)
    while True:
        git = os.path.join(root, ".git")
        if link := _first_line(git):
            git = os.path.join(root, link.removeprefix("gitdir: "))
        if head := _first_line(os.path.join(git, "HEAD")):
            shared = os.path.realpath(os.path.join(git, _first_line(os.path.join(git, "commondir"))))
            branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None
            return WorkingCopy(root, shared, branch)
        if root == "/":
            return None
        root = os.path.dirname(root)


def enabled_around(path: str) -> tuple[WorkingCopy, dict[str, str]] | None:
    """The innermost enabled working copy, so that a submodule counts as part of its parent."""
    while copy := around(path):
        if enrolment := copy.enrolment():
            return copy, enrolment
        if copy.root == "/":
            break
        path = os.path.dirname(copy.root)
    return None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read(4096).partition(b"\n")[0].strip())
    except OSError:
        return ""

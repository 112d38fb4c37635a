"""A clone's worktrees, and where each has its hooks."""

import os
from pathlib import Path

from iacp.checkout.git import git_line


def worktrees(git_folder: str) -> list[str]:
    """The roots of those that are still on disk."""
    lines = git_line(git_folder, "worktree", "list", "--porcelain").splitlines()
    roots = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    # For a submodule, git lists the git folder in place of the main worktree.
    if (main := git_line(git_folder, "config", "--default=", "core.worktree")) and roots:
        roots[0] = os.path.join(git_folder, main)
    return [os.path.realpath(root) for root in roots if os.path.exists(os.path.join(root, ".git"))]


def hooks_folder(root: str) -> Path:
    """`core.hooksPath` can make it one for many repositories or, if relative, another in each worktree."""
    return Path(root, git_line(root, "rev-parse", "--git-path", "hooks")).resolve()

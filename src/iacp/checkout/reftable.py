"""The branch of a checkout whose references are in reftable's binary files, which is left to git to read."""

import os
from functools import lru_cache

from iacp.checkout.git import GitError, git_line

_PATIENCE = 1


def head_of(own_folder: str) -> str:
    """What a `HEAD` file would hold for a branch. Empty if there is none, or git does not say."""
    try:
        with open(os.path.join(own_folder, "reftable", "tables.list"), "rb") as file:
            return _asked(own_folder, file.read())
    except OSError:
        return ""


@lru_cache(maxsize=64)
def _asked(own_folder: str, _tables: bytes) -> str:
    """The list of tables changes with every reference, so git is asked once for each state."""
    try:
        return "ref: " + git_line(own_folder, "--git-dir=.", "symbolic-ref", "HEAD", timeout=_PATIENCE)
    except GitError:
        return ""

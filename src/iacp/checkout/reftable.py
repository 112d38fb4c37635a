"""The branch of a checkout whose references are in reftable's binary files, which is left to git to read."""

import os
import subprocess
from functools import lru_cache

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
    command = ["git", "-C", own_folder, "--git-dir=.", "symbolic-ref", "HEAD"]
    try:
        answer = subprocess.run(command, capture_output=True, input=b"", timeout=_PATIENCE, check=True).stdout
    except subprocess.SubprocessError:
        return ""
    return "ref: " + os.fsdecode(answer).removesuffix("\n")

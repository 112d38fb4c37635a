"""The name under which every clone and worktree of a repository is known."""

import hashlib
import os

from iacp.local import home
from iacp.local.checkouts import WorkingCopy
from iacp.local.git import git
from iacp.protocol.repositories import repository_name

_LONGEST_CHAIN = 5


def name_of(copy: WorkingCopy) -> str:
    """Its remote's name. A clone of a folder is named after that folder, and one with no remote after itself."""
    folder = copy.git_folder
    for _ in range(_LONGEST_CHAIN):
        remote = _remote(folder).removeprefix("file://")
        if not remote:
            break
        if ":" in remote.partition("/")[0]:
            return repository_name(remote)
        upstream = os.path.join(folder.removesuffix("/.git"), remote)
        found = git(upstream, "rev-parse", "--git-common-dir")
        folder = os.path.realpath(os.path.join(upstream, found))
    title = os.path.basename(folder.removesuffix("/.git").removesuffix(".git"))
    return repository_name(f"local/{home.host()}/{title}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]}")


def _remote(folder: str) -> str:
    remotes = git(folder, "remote").split()
    # A fork's changes are merged upstream, so that is where two people's work meets.
    chosen = next((name for name in ("upstream", "origin", *remotes) if name in remotes), None)
    return git(folder, "remote", "get-url", "--", chosen) if chosen else ""

"""Where a clone's work meets that of other clones."""

import os

from iacp.checkout.git import GitRefused, git_line

_LONGEST_CHAIN = 5


def origin_of(git_folder: str) -> str:
    """Its remote's URL. For a clone of a folder it is that folder's origin, and with no remote its own git folder."""
    for _ in range(_LONGEST_CHAIN):
        remote = _remote(git_folder).removeprefix("file://")
        if not remote:
            break
        if ":" in remote.partition("/")[0]:
            return remote
        upstream = os.path.join(git_folder.removesuffix("/.git"), remote)
        try:
            git_folder = os.path.realpath(os.path.join(upstream, git_line(upstream, "rev-parse", "--git-common-dir")))
        except GitRefused:  # That folder is gone.
            return os.path.realpath(upstream)
    return git_folder


def _remote(folder: str) -> str:
    remotes = git_line(folder, "remote").split()
    # A fork's changes are merged upstream, so that is where two people's work meets.
    chosen = next((name for name in ("upstream", "origin", *remotes) if name in remotes), None)
    return git_line(folder, "remote", "get-url", "--", chosen) if chosen else ""

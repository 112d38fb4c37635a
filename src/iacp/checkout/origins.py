"""Where a clone comes from: its remote as it is written, and where git's and ssh's settings take that."""

import os
import re
import subprocess
from typing import NamedTuple

from iacp.checkout.git import GitRefused, git_line

_LONGEST_CHAIN = 5
_SSH = re.compile(r"(?:[a-z+]*ssh[a-z+]*://|(?![^/]*://))(?:[^/@]*@)?(?P<host>[^/:\[]+)[:/]")


class Origin(NamedTuple):
    """`fetched` is after `insteadOf`, and is a folder for a clone that has no remote on another machine."""

    written: str
    fetched: str


def origin_of(git_folder: str) -> Origin:
    """For a clone of a folder it is that folder's origin, and with no remote its own git folder."""
    for _ in range(_LONGEST_CHAIN):
        if not (remote := _remote(git_folder)):
            break
        url = git_line(git_folder, "remote", "get-url", "--", remote).removeprefix("file://")
        if ":" in url.partition("/")[0]:
            return Origin(_written(git_folder, remote) or url, url)
        upstream = os.path.join(git_folder.removesuffix("/.git"), url)
        try:
            git_folder = os.path.realpath(os.path.join(upstream, git_line(upstream, "rev-parse", "--git-common-dir")))
        except GitRefused:  # That folder is gone.
            git_folder = os.path.realpath(upstream)
            break
    return Origin(git_folder, git_folder)


def ssh_host(url: str) -> str | None:
    """None unless git reaches it with ssh."""
    return found["host"] if ":" in url.partition("/")[0] and (found := _SSH.match(url)) else None


def without_alias(url: str) -> str:
    """With the `HostName` that `~/.ssh/config` gives its host. Nothing is connected to."""
    if not (ssh_host(url) and (found := _SSH.match(url))):
        return url
    command = ["ssh", "-G", "-F", os.path.expanduser("~/.ssh/config"), "--", found["host"]]
    try:
        said = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=5).stdout
    except (OSError, subprocess.TimeoutExpired):
        return url
    real = re.search(r"^hostname (\S+)", os.fsdecode(said), re.MULTILINE)
    return url[: found.start("host")] + real[1] + url[found.end("host") :] if real else url


def _remote(git_folder: str) -> str | None:
    remotes = git_line(git_folder, "remote").split()
    # A fork's changes are merged upstream, so that is where two people's work meets.
    return next((name for name in ("upstream", "origin", *remotes) if name in remotes), None)


def _written(git_folder: str, remote: str) -> str:
    try:
        return git_line(git_folder, "config", "--get-all", f"remote.{remote}.url").partition("\n")[0]
    except GitRefused:
        return ""

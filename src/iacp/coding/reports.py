"""From a hook's event to the reports that the hub is sent: one, or one for each checkout that it reaches."""

import os
import time

from iacp.checkout.discovery import around
from iacp.local.repositories import enabled_around
from iacp.protocol import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from iacp.checkout.shell.command import Command
    from iacp.coding.contract import HookEvent, Json
    from iacp.coding.session import Session

_MOST_PATHS = 8 * limits.RESOURCES


class Unchecked(Exception):
    """Git did not say what a command would reach."""


def reports_of(session: "Session", event: "HookEvent", folder: str, deadline: float) -> "Iterator[Json]":
    report: Json = {"moment": event.moment, "checkout": session.repository.as_json()}
    report |= {name: value for name in ("detail", "whole", "mute") if (value := getattr(event, name))}
    if event.moment != "edit":
        yield report
        return
    by_tool = _by_checkout(session, report, (os.path.join(folder, path) for path in event.paths))
    reports = (
        _of_a_command(session, report, event, os.path.join(folder, event.folder), deadline)
        if event.command
        else by_tool
    )
    # Also for what writes nothing that is known, since its agent may be paused.
    yield next(reports, report)
    yield from reports


def _of_a_command(
    session: "Session", report: "Json", event: "HookEvent", folder: str, deadline: float
) -> "Iterator[Json]":
    from iacp.checkout.shell import writes

    if not writes.may_write(event.command):
        return
    from iacp.checkout.git import GitError
    from iacp.checkout.shell import parser

    commands, unchecked = list(parser.commands(event.command, folder)), None
    try:
        yield from _of_git(session, report, commands, event.skips_git_hooks, deadline)
    except GitError as error:
        unchecked = Unchecked(error)
    yield from _by_checkout(session, report, (path for command in commands for path in writes.written_by(command)))
    if unchecked:
        yield report
        raise unchecked


def _of_git(
    session: "Session", report: "Json", commands: "list[Command]", skips_hooks: bool, deadline: float
) -> "Iterator[Json]":
    from iacp.checkout.shell.sweeps import last_commits, sweeps_of

    checks_commits = skips_hooks and any({"git", "commit"} <= {*each.words} for each in commands)
    for sweep in (each for command in commands for each in sweeps_of(command, session.repository.checkout.branch)):
        if (sweep.action != "commit" or checks_commits) and (checkout := around(sweep.folder)):
            # Half the time that is left, so that a slow git leaves some for the hub.
            reached = sweep.reached(timeout=(deadline - time.monotonic()) / 2)
            about_git = {**report, "moment": "git", "action": sweep.action}
            ages = last_commits(checkout.root, timeout=(deadline - time.monotonic()) / 2) if reached else {}
            ages = {os.path.join(checkout.root, path): age for path, age in ages.items()}
            for each in _by_checkout(session, about_git, (os.path.join(checkout.root, path) for path in reached)):
                yield {**each, "committed_ago": {path: ages[path] for path in each["paths"] if path in ages}}


def _by_checkout(session: "Session", report: "Json", paths: "Iterable[str]") -> "Iterator[Json]":
    """A file counts where it really is: past any symlink, perhaps in another worktree or enabled repository."""
    checkouts: dict[str, Json | None] = {}
    grouped: dict[str, tuple[Json, list[str]]] = {}
    for _, path in zip(range(_MOST_PATHS), paths, strict=False):
        real = os.path.realpath(path) + "/" * path.endswith("/")
        folder = os.path.dirname(real)
        if folder not in checkouts:
            found = enabled_around(folder)
            checkouts[folder] = found.as_json() if found and found.hub == session.repository.hub else None
        if checkout := checkouts[folder]:
            grouped.setdefault(checkout["root"], (checkout, []))[1].append(real)
    for checkout, found_paths in grouped.values():
        elsewhere = {} if checkout == session.repository.as_json() else {"paths_in": checkout}
        for start in range(0, len(found_paths), limits.RESOURCES):
            yield {**report, **elsewhere, "paths": found_paths[start : start + limits.RESOURCES]}

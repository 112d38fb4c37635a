"""From a happening to the reports that the hub is sent: one, or one for each checkout that it reaches."""

import os
import time

from iacp.local import checkouts
from iacp.protocol import limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from iacp.coding.dialects import Happening, Json
    from iacp.coding.session import Session

# A command that holds none of these needs no parsing, and most hold none.
_SUSPECT = (">", "tee", "sed", "mv", "cp", "rm", "git")
_MOST_PATHS = 8 * limits.RESOURCES


def reports_of(session: "Session", happening: "Happening", folder: str, deadline: float) -> "Iterator[Json]":
    report: Json = {"moment": happening.moment, "checkout": session.checkout}
    report |= {name: value for name in ("detail", "whole", "mute") if (value := getattr(happening, name))}
    if happening.moment != "edit":
        yield report
    elif happening.paths:
        yield from _by_checkout(session, report, (os.path.join(folder, path) for path in happening.paths))
    elif any(word in happening.command for word in _SUSPECT):
        yield from _of_a_command(session, report, happening, os.path.join(folder, happening.folder), deadline)


def _of_a_command(
    session: "Session", report: "Json", happening: "Happening", folder: str, deadline: float
) -> "Iterator[Json]":
    from iacp.coding.shell import git, parsing, writes

    commands = list(parsing.commands(happening.command, folder))
    sweeps = [sweep for command in commands for sweep in git.sweeps_of(command, session.copy.branch)]
    checks_commits = happening.skips_git_hooks and any({"git", "commit"} <= {*each.words} for each in commands)
    for sweep in sweeps:
        if (sweep.action != "commit" or checks_commits) and (copy := checkouts.around(sweep.folder)):
            # Half the time that is left, so that a slow git leaves some for the hub.
            reached = sweep.reached(timeout=(deadline - time.monotonic()) / 2)
            about_git = {**report, "moment": "git", "action": sweep.action}
            ages = git.last_commits(copy.root, timeout=(deadline - time.monotonic()) / 2) if reached else {}
            ages = {os.path.join(copy.root, path): age for path, age in ages.items()}
            for each in _by_checkout(session, about_git, (os.path.join(copy.root, path) for path in reached)):
                yield {**each, "committed_ago": {path: ages[path] for path in each["paths"] if path in ages}}
    yield from _by_checkout(session, report, (path for command in commands for path in writes.written_by(command)))


def _by_checkout(session: "Session", report: "Json", paths: "Iterable[str]") -> "Iterator[Json]":
    """A file counts where it really is: past any symlink, perhaps in another worktree or enabled repository."""
    places: dict[str, Json | None] = {}
    grouped: dict[str, tuple[Json, list[str]]] = {}
    for _, path in zip(range(_MOST_PATHS), paths, strict=False):
        real = os.path.realpath(path) + "/" * path.endswith("/")
        folder = os.path.dirname(real)
        if folder not in places:
            found = checkouts.enabled_around(folder)
            is_ours = found and found[1].get("hub") == session.enrolment.get("hub")
            places[folder] = found[0].as_checkout(found[1]["name"]) if found and is_ours else None
        if place := places[folder]:
            grouped.setdefault(place["root"], (place, []))[1].append(real)
    for place, found_paths in grouped.values():
        elsewhere = {} if place == session.checkout else {"paths_in": place}
        for start in range(0, len(found_paths), limits.RESOURCES):
            yield {**report, **elsewhere, "paths": found_paths[start : start + limits.RESOURCES]}

"""The git commands that reach uncommitted changes beyond the files they name, and which changes those are."""

import os
import time
from collections.abc import Callable
from typing import NamedTuple

from iacp.checkout.git import GitRefused, git, git_paths
from iacp.checkout.shell.command import UNKNOWN, Command, Matched, split_options

_GLANCE = 0.3

# Each tests the two status letters of `git status --porcelain`.
_CHANGES: dict[str, Callable[[str], bool]] = {
    "all": lambda status: True,
    "tracked": lambda status: status != "??",
    "untracked": lambda status: status == "??",
    "staged": lambda status: status[0] not in " ?",
}
_WITH_VALUE = {
    "commit": ("-m", "--message", "-F", "--file", "-C", "-c", "--author", "--date", "--fixup"),
    "stash": ("-m", "--message"),
    "checkout": ("-b", "-B"),
    "restore": ("-s", "--source"),
    "clean": ("-e", "--exclude"),
}


class Sweep(NamedTuple):
    """`action` is as `hooks.report` knows it. `changes` says which kind under `pathspecs` it reaches."""

    action: str
    folder: str
    changes: str
    pathspecs: list[str]

    def reached(self, timeout: float) -> list[str]:
        """Relative to the checkout's root. Git itself reads the pathspecs."""
        status = ["--porcelain", "--no-renames", f"-u{'no' if self.changes == 'tracked' else 'all'}"]
        try:
            lines = git_paths(self.folder, "status", *status, "--", *self.pathspecs, timeout=timeout)
        except GitRefused:  # It will refuse the command too.
            return []
        return [line[3:] for line in lines if _CHANGES[self.changes](line[:2])]


def last_commits(root: str, timeout: float) -> dict[str, float]:
    """How many seconds ago each recently committed file was. By the author's date, which a rebase keeps."""
    recent = ["--since=3.days", "-200", "--name-only", "--format=%x01%at", "-z", "--ignore-missing", "HEAD"]
    log = git(root, "log", *recent, timeout=timeout).decode(errors="replace")
    ages: dict[str, float] = {}
    for commit in log.split("\1")[1:]:
        at, *paths = commit.split("\0")
        for path in paths:
            ages.setdefault(path.removeprefix("\n"), max(0, time.time() - int(at)))
    return ages


def sweeps_of(command: Command, branch: str | None) -> list[Sweep]:
    """A plain `commit` and a named `add` are given as the action `commit`: the files that would be committed."""
    program, *words = command.words
    folder = command.folder
    while words[1:] and words[0] in ("-C", "-c", "--no-pager"):
        folder = os.path.join(folder, words[1]) if words[0] == "-C" else folder
        words = words[1 if words[0] == "--no-pager" else 2 :]
    if program != "git" or not words or UNKNOWN in folder:
        return []
    verb, arguments = words[0], words[1:]
    options, operands = split_options(arguments, _WITH_VALUE.get(verb, ()))
    if options & {"--dry-run", "--help", "-h"} or (verb in ("clean", "add") and "-n" in options):
        return []
    after_dashes = arguments[arguments.index("--") + 1 :] if "--" in options else None
    found = _classify(verb, options, operands, after_dashes, folder, branch)
    return [Sweep(action, folder, changes, specs) for action, changes, specs in found if UNKNOWN not in specs]


def _finds(folder: str, *question: str) -> bool:
    try:
        return bool(git(folder, *question, timeout=_GLANCE))
    except GitRefused:
        return False


def _classify(
    verb: str, options: set[str], operands: list[str], after_dashes: list[str] | None, folder: str, branch: str | None
) -> list[tuple[str, str, list[str]]]:
    def is_a_revision(name: str) -> bool:
        # A branch that is only on a remote is neither a revision yet, nor a path that git knows.
        is_known = name == "-" or _finds(folder, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        return is_known or not _finds(folder, "ls-files", "--", name)

    # Naming a file is a choice. Only a folder or a pattern sweeps.
    wide = [name for name in operands if isinstance(name, Matched) or not os.path.isfile(os.path.join(folder, name))]
    match verb:
        case "stash" if after_dashes is not None or operands[:1] in ([], ["push"], ["save"]):
            named = after_dashes or (operands[1:] if operands[:1] == ["push"] else [])
            everything = options & {"-u", "--include-untracked", "-a", "--all"}
            return [("stash", "all" if everything else "staged" if "--staged" in options else "tracked", named)]
        case "reset" if "--hard" in options:
            return [("reset", "tracked", [])]
        case "checkout" | "switch" if UNKNOWN in operands and not options:
            return []
        case "checkout" if named := after_dashes or (
            operands[1:] if operands and is_a_revision(operands[0]) else operands
        ):
            return [("restore", "tracked", named)]
        case "checkout" | "switch" if options - {"-q", "--quiet"} or operands not in ([], [branch]):
            return [("switch", "all", [])]
        case "restore" if options & {"-W", "--worktree"} or not options & {"-S", "--staged"}:
            return [("restore", "tracked", operands)]
        case "clean":
            return [("clean", "untracked", operands or ["."])]
        case "add":
            changes = "tracked" if options & {"-u", "--update"} else "all"
            is_everything = not operands and options & {"-A", "--all", "-u", "--update"}
            sweep = [("add", changes, wide)] if wide or is_everything else []
            return [*sweep, ("commit", changes, operands)] if operands or is_everything else []
        case "commit" if options & {"-a", "--all"}:
            return [("commit_all", "tracked", []), ("commit", "tracked", [])]
        case "commit":
            sweep = [("commit_all", "tracked", wide)] if wide else []
            return [*sweep, ("commit", "tracked", operands) if operands else ("commit", "staged", [])]
    return []

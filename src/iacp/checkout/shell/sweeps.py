"""The git commands that take or destroy work by the handful: uncommitted changes, commits, stashes and worktrees."""

import os
from collections.abc import Callable
from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.git import GitRefused, Inspector
from iacp.checkout.shell.command import UNKNOWN, Command, Matched, split_options
from iacp.checkout.shell.writes import git_call

# Each tests the two status letters of `git status --porcelain`.
_CHANGES: dict[str, Callable[[str], bool]] = {
    "all": lambda status: True,
    "tracked": lambda status: status not in ("??", "!!"),
    "unstaged": lambda status: status[1] not in " ?!",
    "untracked": lambda status: status in ("??", "!!"),
    "ignored": lambda status: status == "!!",
    "staged": lambda status: status[0] not in " ?!",
}
_WITH_VALUE = {
    "commit": ("-m", "--message", "-F", "--file", "-C", "-c", "--author", "--date", "--fixup", "--squash", "--trailer"),
    "stash": ("-m", "--message"),
    "checkout": ("-b", "-B"),
    "restore": ("-s", "--source"),
    "clean": ("-e", "--exclude"),
}
_FORCE = {"-f", "--force", "--discard-changes"}


class Sweep(NamedTuple):
    """`changes` says which kind under `pathspecs` it reaches, and `extent` if also "ignored" files or "submodules".

    The `action` of a plain commit, or of an `add` by name, is `commit`. Some actions reach no file, but what
    `pathspecs` name: `amend` and `rewind` commits, `unstash` and `drop` stashes, and `remove` a worktree.
    """

    action: str
    folder: str
    changes: str
    pathspecs: list[str]
    extent: str = ""

    @property
    def discards(self) -> bool:
        return self.action in ("stash", "reset", "restore", "clean")

    def scope(self) -> list[str]:
        """All that it may reach, without asking git: absolute paths, of which a folder's ends in a slash."""
        named = [os.path.realpath(os.path.join(self.folder, each)) for each in self.pathspecs]
        if not named and (checkout := around(self.folder)):
            named = [checkout.root]
        return [each + end for each in named for end in ("", "/")]

    def reached(self, deadline: float) -> list[str]:
        """Relative to the repository's root. A folder ends in a slash. Git itself reads the pathspecs."""
        status = ["--porcelain", "-z", "--no-renames", "--ignore-submodules=all"]
        status += ["--ignored=matching"] * (self.extent == "ignored")
        status += ["-uall" if self.changes in ("all", "untracked", "ignored") else "-uno"]
        try:
            listed = Inspector(self.folder, deadline).ask("status", *status, "--", *self.pathspecs)
        except GitRefused:  # It will refuse the command too.
            return []
        return [line[3:] for line in os.fsdecode(listed).split("\0")[:-1] if _CHANGES[self.changes](line[:2])]


def sweeps_of(command: Command, branch_in: Callable[[str], str | None], deadline: float) -> list[Sweep]:
    folder, words = git_call(command)
    if command.words[0] != "git" or not words or UNKNOWN in folder:
        return []
    verb, arguments = words[0], words[1:]
    options, operands = split_options(arguments, _WITH_VALUE.get(verb, ()))
    if options & {"--dry-run", "--help", "-h"} or (verb in ("clean", "add") and "-n" in options):
        return []
    if "--pathspec-from-file" in options:
        operands.append(UNKNOWN)
    after_dashes = arguments[arguments.index("--") + 1 :] if "--" in options else None
    if verb in ("checkout", "switch"):
        found = _of_checkout(verb, options, operands, after_dashes, branch_in(folder), Inspector(folder, deadline))
    elif verb in ("add", "stage", "commit"):
        found = _of_commit(verb, options, operands, folder)
    elif verb == "stash":
        found = _of_stash(options, operands, after_dashes)
    else:
        found = _of_others(verb, options, operands)
    reaches_ignored = options & {"clean": {"-x", "-X"}, "stash": {"-a", "--all"}}.get(verb, set())
    extent = "ignored" if reaches_ignored else "submodules" if "--recurse-submodules" in options else ""
    return [Sweep(action, folder, changes, specs, extent) for action, changes, specs in found if UNKNOWN not in specs]


_Found = list[tuple[str, str, list[str]]]


def _of_checkout(
    verb: str,
    options: set[str],
    operands: list[str],
    after_dashes: list[str] | None,
    branch: str | None,
    git: Inspector,
) -> _Found:
    def is_a_revision(name: str) -> bool:
        # A branch that is only on a remote is neither a revision yet, nor a path that git knows.
        is_known = name == "-" or git.lines("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
        return bool(is_known) or not git.lines("ls-files", "--", name)

    if UNKNOWN in operands and not options & {*_FORCE, "-b", "-B", "-c", "-C"}:
        return []
    has_source = bool(operands) and operands != after_dashes and (UNKNOWN in operands or is_a_revision(operands[0]))
    if verb == "checkout" and (named := after_dashes or operands[has_source:]):
        return [("restore", "tracked" if has_source else "unstaged", named)]
    if options - {"-q", "--quiet", "--recurse-submodules", *_FORCE} or operands not in ([], [branch], ["HEAD"]):
        return [("switch", "all", [])]
    return [("reset", "tracked", [])] if options & _FORCE else []


def _of_commit(verb: str, options: set[str], operands: list[str], folder: str) -> _Found:
    # Naming a file is a choice. Only a folder or a pattern sweeps.
    wide = [name for name in operands if isinstance(name, Matched) or not os.path.isfile(os.path.join(folder, name))]
    if verb != "commit":
        changes = "tracked" if options & {"-u", "--update"} else "all"
        is_everything = not operands and options & {"-A", "--all", "-u", "--update"}
        sweep = [("add", changes, wide)] if wide or is_everything else []
        return [*sweep, ("commit", changes, operands)] if operands or is_everything else []
    found: _Found = [("amend", "", [])] if "--amend" in options else []
    if options & {"-a", "--all"}:
        return [*found, ("commit_all", "tracked", []), ("commit", "tracked", [])]
    found += [("commit_all", "tracked", wide)] if wide else []
    found += [("commit", "tracked", operands)] if operands else []
    takes_staged = options & {"-i", "--include"} or not (operands or options & {"-o", "--only"})
    return [*found, ("commit", "staged", [])] if takes_staged else found


def _of_stash(options: set[str], operands: list[str], after_dashes: list[str] | None) -> _Found:
    match operands if operands != after_dashes else []:
        case ["pop" | "apply", *entry] | ["branch", _, *entry]:
            return [("unstash", "", entry or ["0"])]
        case ["drop", *entry]:
            return [("drop", "", entry or ["0"])]
        case ["clear"]:
            return [("drop", "", [])]
        case [] | ["push" | "save", *_]:
            named = after_dashes or (operands[1:] if operands[:1] == ["push"] else [])
            everything = options & {"-u", "--include-untracked", "-a", "--all"}
            return [("stash", "all" if everything else "staged" if options & {"-S", "--staged"} else "tracked", named)]
    return []


def _of_others(verb: str, options: set[str], operands: list[str]) -> _Found:
    match verb:
        case "reset" if options & {"--hard", "--merge"}:
            return [("reset", "tracked" if "--hard" in options else "staged", []), ("rewind", "", operands[:1])]
        case "restore" if options & {"-W", "--worktree"} or not options & {"-S", "--staged"}:
            return [("restore", "tracked" if options & {"-s", "--source", "-S", "--staged"} else "unstaged", operands)]
        case "clean":
            return [("clean", "ignored" if "-X" in options else "untracked", operands or ["."])]
        case "pull" | "rebase" | "merge" if "--autostash" in options:
            return [("stash", "tracked", [])]
        case "rebase" if options & {"--abort", "--skip"}:
            return [("reset", "tracked", [])]
        case "worktree" if operands[:1] == ["remove"] and options & _FORCE:
            return [("remove", "", operands[1:])]
    return []

"""The way forward from a denial: a command that does the same to the agent's own files alone."""

import os
import re
import shlex
from typing import NamedTuple

from iacp.checkout.discovery import Checkout, around
from iacp.checkout.work.journal import Change, Journal
from iacp.coding import news
from iacp.coding.guard.case import Case
from iacp.coding.tool_call import Part

# The agents with work in each file.
Authors = dict[str, set[str]]

_NARROWER = {
    "stash": ("Stash only your own files", "stash push"),
    "reset": ("Reset only your own files", "restore --staged --worktree"),
    "restore": ("Name only your own files", "restore"),
    "clean": ("Name only your own files", "clean -f"),
    "discard": ("Remove only your own files", "rm"),
    "add": ("Stage only your own files", "add"),
    "commit_all": ("Commit only your own files", "commit -m MESSAGE"),
    "commit": ("Commit only your own files", "commit -m MESSAGE"),
}
_OWN_WORKTREE = "Use a worktree of your own: `git worktree add ../FOLDER BRANCH`, with -b before a new branch."
_MERGING = "A merge is under way, which can only be committed whole: stage your own files by name first."
_MOST_NAMED = 20
_SAFE_TO_SHOW = re.compile(r"[^`<\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]+")
_PATHSPEC_MAGIC = re.compile(r"^:|[*?[\\]")


class Attempt(NamedTuple):
    """An `action` that would reach those `paths` of a part. It runs in `checkout`: the part's own, or a submodule."""

    action: str
    part: Part
    checkout: Checkout
    paths: list[str]
    authors: Authors

    @property
    def commits(self) -> bool:
        return self.action in ("commit", "commit_all")


def instead_of(case: Case, attempt: Attempt) -> str:
    if attempt.action == "switch":
        return _OWN_WORKTREE
    authors, known = attempt.authors, Journal(attempt.part.activity.folder).changes
    wanted = authors if attempt.commits else attempt.paths
    mine = [path for path in wanted if case.agent in authors[path] and path in known]
    shared = [path for path in mine if case.peers_among(authors[path])]
    sole = {path: known[path] for path in mine if path not in shared and _can_be_named(attempt, path, known[path])}
    if attempt.commits and attempt.checkout.is_merging:
        advice = [_MERGING]
    elif sole and attempt.action in _NARROWER:
        command = _narrower(attempt, dict(list(sole.items())[:_MOST_NAMED]), case.call.folder)
        advice = [f"{_NARROWER[attempt.action][0]}: `{command}`."]
        if len(sole) > _MOST_NAMED:
            advice.append("`iacp changes --mine` lists the rest.")
    else:
        advice = ["Leave them, or ask their author to commit them first."]
    if shared:
        is_kept = attempt.commits or attempt.action == "add"
        how = "commit it by name once they agree" if is_kept else "undo yours with an edit"
        advice.append(f"You both have lines in {news.files(shared)}: {how}.")
    return " ".join(advice)


def _can_be_named(attempt: Attempt, path: str, change: Change) -> bool:
    """`rm` fails on a file that is gone, and git on one of another repository."""
    file = os.path.join(attempt.part.activity.root, path)
    if not _SAFE_TO_SHOW.fullmatch(path):
        return False
    return bool(change.blob) if attempt.action == "discard" else _is_in(attempt.checkout, os.path.dirname(file))


def _narrower(attempt: Attempt, files: dict[str, Change], folder: str) -> str:
    """As it must be typed in `folder`."""
    root, (_, verb) = attempt.part.activity.root, _NARROWER[attempt.action]
    if attempt.action == "discard":
        return f"rm -- {shlex.join(os.path.relpath(os.path.join(root, path), folder) for path in files)}"
    git = "git"
    if not _is_in(attempt.checkout, folder):
        git, folder = f"git -C {shlex.quote(os.path.relpath(attempt.checkout.root, folder))}", attempt.checkout.root

    def pathspecs(paths: list[str]) -> str:
        names = (os.path.relpath(os.path.join(root, path), folder) for path in paths)
        return shlex.join(f":(literal){name}" if _PATHSPEC_MAGIC.search(name) else name for name in names)

    new = [path for path, change in files.items() if not change.base]
    if new and attempt.action == "stash":
        verb += " -u"
    command = f"{git} {verb} -- {pathspecs(list(files))}"
    return f"{git} add -- {pathspecs(new)} && {command}" if new and attempt.commits else command


def _is_in(checkout: Checkout, folder: str) -> bool:
    return (found := around(folder)) is not None and found.root == checkout.root

"""Commands that would commit, stash, revert or delete a peer's uncommitted files."""

import os
from collections.abc import Iterable

from iacp.checkout.discovery import Checkout, around
from iacp.checkout.git import GitError
from iacp.checkout.shell.sweeps import Sweep
from iacp.checkout.work.activity import agents_of, is_among, known_roots
from iacp.checkout.work.journal import Journal
from iacp.checkout.work.snapshots import WorkTree
from iacp.coding import news
from iacp.coding.guard import advice
from iacp.coding.guard.advice import Attempt, Authors
from iacp.coding.guard.case import Case
from iacp.coding.tool_call import Part
from iacp.local import home
from iacp.protocol.quoting import label

_HARM = {
    "stash": "take them away",
    "reset": "destroy them",
    "restore": "destroy them",
    "clean": "delete them",
    "discard": "destroy them",
    "add": "sweep them up",
    "commit_all": "commit them as yours",
    "commit": "commit them as yours",
    "switch": "move them to another branch",
    "remove": "delete them",
}


def against_discarding(case: Case, part: Part) -> str:
    """Of the files that a plain command names, such as `rm`."""
    authors = _authors_in(part, case.agent)
    discarded = _among(authors, [path for path, way in part.writes.items() if way == "discard"])
    return _against(case, Attempt("discard", part, part.repository.checkout, discarded, authors))


def against_sweep(case: Case, sweep: Sweep) -> str:
    """It also notes in the call's part what only this check finds out."""
    folder = _worktree_named(sweep) if sweep.action == "remove" else sweep.folder
    if not (folder and (part := case.call.part_around(folder)) and (checkout := around(folder))):
        return ""
    authors = _authors_in(part, case.agent)
    if sweep.action == "remove":
        part.is_wide = True
        return _against(case, Attempt("remove", part, checkout, list(authors), authors))
    checks_leases = _is_an_unchecked_commit(case, sweep, checkout)
    if not checks_leases and all(each == {case.agent} for each in authors.values()):
        return ""
    try:
        reached = _reached(sweep, part, checkout, case.git_deadline)
    except GitError:  # A slow git is not a clean checkout. All that is known to be changed there counts.
        reached = _among(authors, part.scope_of(sweep))
    if checks_leases:
        part.committed += reached
    return _against(case, Attempt(sweep.action, part, checkout, _among(authors, reached), authors))


def _against(case: Case, attempt: Attempt) -> str:
    part, authors, at_risk = attempt.part, attempt.authors, attempt.paths
    # A commit that names a shared file is a choice, and loses nothing. Otherwise nobody could ever commit it.
    if attempt.action == "commit":
        at_risk = [path for path in at_risk if case.agent not in authors[path]]
    if not (peers := case.peers_among(agent for path in at_risk for agent in authors[path])):
        return ""
    on_branch = f" (branch {label(branch)})" if (branch := part.repository.checkout.branch) else ""
    where = "here" if part is case.call.own else f"in {label(part.activity.root)}"
    facts = [
        f"{peer}{on_branch} has uncommitted changes {where}: "
        f"{news.files([path for path in at_risk if peer in authors[path]])}."
        for peer in peers[:3]
    ]
    harm = f"That command would {_HARM[attempt.action]}, so it did not run."
    return " ".join([*facts, harm, advice.instead_of(case, attempt)])


def _is_an_unchecked_commit(case: Case, sweep: Sweep, checkout: Checkout) -> bool:
    """Whether git's own hook will not see it. What a merge has staged is not the committer's to leave out."""
    call = case.call
    commits = sweep.action == "commit" and call.plan is not None and call.plan.commits
    return commits and call.event.skips_git_hooks and not checkout.is_merging


def _reached(sweep: Sweep, part: Part, checkout: Checkout, deadline: float) -> list[str]:
    """Relative to the part's root, of which `checkout` may be a submodule."""
    prefix = part.relative(f"{checkout.root}/").removeprefix("./")
    reached = [prefix + path for path in sweep.reached(deadline)]
    if sweep.extent == "submodules":
        reached += WorkTree(part.activity.root, part.activity.folder, deadline).submodules(prefix)
    return reached


def _worktree_named(sweep: Sweep) -> str | None:
    """By its path, or by how that ends."""
    paths = [os.path.realpath(os.path.join(sweep.folder, each)) for each in sweep.pathspecs]
    endings = tuple(f"/{each.strip('/')}" for each in sweep.pathspecs)
    clone = checkout.git_folder if (checkout := around(sweep.folder)) else None
    roots = [each for each in known_roots(home.path(home.CHECKOUTS)) if each in paths or each.endswith(endings)]
    akin = (each for each in roots if (found := around(each)) and (found.root, found.git_folder) == (each, clone))
    return min(akin, key=lambda each: each not in paths, default=None)


def _authors_in(part: Part, caller: str) -> Authors:
    """Lines that may be the caller's own are taken to be."""
    journal, found = Journal(part.activity.folder), Authors()
    for path in (*journal.changes, *journal.ignored):
        for candidates in filter(None, map(agents_of, journal.authors_of(path))):
            found.setdefault(path, set()).update([caller] if caller in candidates else candidates)
    # An edit that is under way counts, and so does one that there was no time to look at.
    for call in (each for each in part.activity.calls() if each.ended or not each.is_shell):
        for path in (path for path, way in call.writes.items() if way != "discard"):
            found.setdefault(path, set()).add(call.agent)
    return found


def _among(files: Iterable[str], paths: list[str]) -> list[str]:
    return list(filter(is_among(paths), files))

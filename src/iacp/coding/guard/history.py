"""Commands that would rewrite or drop a peer's commit, or take its stash."""

import re

from iacp.checkout.shell.sweeps import Sweep
from iacp.checkout.work.commits import Commit, Commits
from iacp.coding.guard.case import Case
from iacp.local import home

ACTIONS = ("amend", "rewind", "unstash", "drop")

_STASH_ENTRY = re.compile(r"(?:stash@\{)?(\d+)\}?")


def against_sweep(case: Case, sweep: Sweep) -> str:
    commits = Commits(home.path(home.CHECKOUTS), sweep.folder, case.git_deadline)
    if sweep.action == "amend":
        return _against_amending(case, commits)
    if sweep.action == "rewind":
        return _against_rewinding(case, commits, sweep)
    return _against_unstashing(case, commits, sweep)


def _against_amending(case: Case, commits: Commits) -> str:
    if not (theirs := _a_peers(case, commits.head())):
        return ""
    step = "Make a commit of your own: `git commit -m MESSAGE -- FILE...`."
    return f"HEAD is {theirs}. Amending would rewrite it, so that did not run. {step}"


def _against_rewinding(case: Case, commits: Commits, sweep: Sweep) -> str:
    if not (theirs := _a_peers(case, [each for target in sweep.pathspecs for each in commits.since(target)])):
        return ""
    step = "Undo a commit of your own with `git revert --no-edit COMMIT`."
    return f"That command would drop {theirs} from the branch, so it did not run. {step}"


def _a_peers(case: Case, commits: list[Commit]) -> str:
    """The first that a peer made, in words."""
    peers = case.peers_among(each.maker for each in commits)
    return next((f"{each.maker}'s commit {each.id[:9]}" for each in commits if each.maker in peers), "")


def _against_unstashing(case: Case, commits: Commits, sweep: Sweep) -> str:
    earlier = case.call.sweeps[: case.call.sweeps.index(sweep)]
    # After a stash of its own in the same script, the top one is the agent's.
    if sweep.pathspecs and any(each.action == "stash" for each in earlier):
        return ""
    makers = [each.maker for each in commits.stashes()]
    named = {int(found[1]) for each in sweep.pathspecs if (found := _STASH_ENTRY.fullmatch(each))}
    reached = {number: maker for number, maker in enumerate(makers) if number in named or not sweep.pathspecs}
    if not (peers := case.peers_among(reached.values())):
        return ""
    number = next(number for number, maker in reached.items() if maker in peers)
    fact = f"stash@{{{number}}} is {makers[number]}'s work: all worktrees share one list. That command did not run."
    if case.agent not in makers:
        return f"{fact} None of the entries is known to be yours."
    verb = "drop" if sweep.action == "drop" else "pop"
    return f"{fact} Name your own entry: `git stash {verb} stash@{{{makers.index(case.agent)}}}`."

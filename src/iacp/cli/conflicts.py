"""What stands between this repository's checkouts and a good merge, worked out now. It needs no agent and no hub."""

import os
import tempfile
import time
from contextlib import suppress
from itertools import combinations

import typer

from iacp.checkout.discovery import around
from iacp.checkout.git import GitError
from iacp.checkout.merges.comparison import merge_order
from iacp.checkout.merges.findings import Finding
from iacp.checkout.merges.history import Side
from iacp.checkout.merges.survey import Survey
from iacp.checkout.work.activity import Activity
from iacp.checkout.work.journal import JournalError
from iacp.checkout.worktrees import worktrees
from iacp.cli import context
from iacp.cli.output import AsJson, complain, print_json, say
from iacp.coding.conflicts.ledger import Ledger, facts_of
from iacp.coding.conflicts.roster import Roster
from iacp.coding.conflicts.rounds import found_between
from iacp.coding.reports import as_text
from iacp.local import home
from iacp.local.home import LocalError
from iacp.local.repositories import Enabled, enabled_around
from iacp.protocol.conflicts import ConflictFacts, describe
from iacp.sdk import IacpError

FOUND, FAILED = 1, 2
_PATIENCE = 600

_Findings = dict[tuple[Side, Side], list[Finding]]


def conflicts(as_json: AsJson = False) -> None:
    """Compare every worktree with every other, and with the default branch.

    Exits 0 with no conflict, 1 with some, and 2 if they could not be worked out.
    """
    try:
        found, order = _work_out()
    except (GitError, JournalError, LocalError, OSError) as error:
        complain(str(error))
        raise typer.Exit(FAILED) from None
    listed = [ConflictFacts.model_validate(facts_of(pair, each, as_text)) for pair in found for each in found[pair]]
    if as_json:
        rows = [{**each.model_dump(exclude={"id", "adapter"}), "text": describe(each)} for each in listed]
        print_json(
            {"conflicts": rows, "order": [{"root": as_text(str(each.root)), "branch": each.branch} for each in order]}
        )
    else:
        for each in listed:
            say(describe(each))
            for part in each.parts:
                say(
                    "    "
                    + ", ".join(f"{spot} in {side.title}" for side, spot in zip(each.sides, part.spots, strict=True))
                )
        names = ", ".join(each.branch or as_text(str(each.root)) for each in order)
        say(f"\nFor the fewest conflicts, merge in this order: {names}." if listed else "No conflicts.")
    raise typer.Exit(FOUND if listed else 0)


def _work_out() -> tuple[_Findings, list[Side]]:
    enabled = enabled_around(os.getcwd())
    if not (here := enabled.checkout if enabled else around(os.getcwd())):
        raise LocalError("This is not inside a git repository.")
    # A client's sandbox may let it write nowhere else.
    with tempfile.TemporaryDirectory() as scratch:
        roster = Roster(enabled) if enabled and os.access(home.path(), os.W_OK) else None
        roots = sorted({here.root, *worktrees(here.git_folder), *(roster.roots() if roster else ())})
        activities = [Activity(home.path(home.CHECKOUTS) if roster else scratch, root) for root in roots]
        survey = Survey(activities, set(roots), scratch, time.monotonic() + _PATIENCE)
        for root in sorted(survey.merging):
            complain(f"{as_text(root)} is left out, since a merge is under way there.")
        comparer = survey.comparer
        assert comparer, "This checkout is among them."
        sides = [*survey.sides.values(), *filter(None, [comparer.default])]
        found = {pair: found_between(comparer, pair) for pair in combinations(sides, 2)}
        order = merge_order([*filter(comparer.has_work, sides)], {pair: len(each) for pair, each in found.items()})
    if enabled and roster:
        _update_the_hub(enabled, Ledger(roster), found, {*survey.sides, *survey.merging})
    return found, order


def _update_the_hub(enabled: Enabled, ledger: Ledger, found: _Findings, active: set[str]) -> None:
    """So that a conflict that a person has settled is a need no longer."""

    def post(facts: dict[str, object]) -> None:
        context.hub().conflicts.report(checkout=enabled.as_json(), **facts)  # type: ignore[arg-type]

    with suppress(IacpError):
        for pair in (each for each in found if ledger.is_open((each[0].root, each[1].root))):
            ledger.update(pair, found[pair], post)
        ledger.withdraw_all_but(active, post)

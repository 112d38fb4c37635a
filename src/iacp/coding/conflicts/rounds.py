"""One round of comparisons: the checkouts that are due against the others, and against the default branch."""

import time
from collections.abc import Iterator

from iacp.checkout.git import GitError
from iacp.checkout.merges import trial
from iacp.checkout.merges.comparison import Comparer
from iacp.checkout.merges.findings import Finding
from iacp.checkout.merges.history import Side
from iacp.checkout.merges.survey import Survey
from iacp.coding.conflicts.ledger import Json, Ledger
from iacp.coding.conflicts.roster import ACTIVE_FOR, Roster, report
from iacp.coding.reports import as_text
from iacp.coding.session import Session
from iacp.coding.tool_call import activity_of
from iacp.protocol import limits

TOO_OLD = "Comparing checkouts needs git {}.{} or later.".format(*trial.OLDEST_GIT)
_HUBS_PATIENCE = 1.0


def compare(session: Session, roster: Roster, roots: list[str], deadline: float) -> None:
    """Those checkouts with every other, and every one that has an agent with the default branch."""
    with roster.record as known:
        for root in [
            root for root, each in known.items() if time.time() - each["at"] > ACTIVE_FOR and root not in roots
        ]:
            del known[root]
        asked = {root: known[root]["asked"] for root in roots}
        doubtful = {root for root in roots if known[root].pop("is_doubtful", False)}
        active = list(dict.fromkeys([*roots, *known]))
    agent = session.endpoint_of(session.id).agent or ""
    checkout = session.repository.as_json()

    def post(facts: Json) -> None:
        report(session, facts, time.monotonic() + _HUBS_PATIENCE)

    ledger = Ledger(roster, agent.partition("@")[2].partition(":")[0])
    survey = Survey(map(activity_of, active), doubtful, roster.folder, deadline)
    if comparer := survey.comparer:
        for pair in _pairs(survey, comparer, roots, ledger):
            ledger.update(pair, found_between(comparer, pair), post)
        for side in (survey.sides[root] for root in roots if root in survey.sides):
            own = {"repo": checkout["repo"], "root": side.root, **({"branch": side.branch} if side.branch else {})}
            ledger.send(f"work {side.root}", {"checkout": own, "work": _work(comparer, side)}, post)
    ledger.withdraw_all_but({*survey.sides, *survey.merging}, post)
    behind = {root: bool(comparer and comparer.is_behind(side)) for root, side in survey.sides.items()}
    with roster.record as known:
        for root in known.keys() & active:
            known[root] |= {"done": asked.get(root, known[root]["done"]), "is_behind": behind.get(root, False)}


def found_between(comparer: Comparer, pair: tuple[Side, Side]) -> list[Finding]:
    try:
        return comparer.compare(*pair)
    except GitError:
        if trial.is_git_too_old():
            raise GitError(TOO_OLD) from None
        raise


def _pairs(survey: Survey, comparer: Comparer, roots: list[str], ledger: Ledger) -> Iterator[tuple[Side, Side]]:
    sides = [survey.sides[root] for root in sorted(survey.sides)]
    for at, one in enumerate(sides):
        yield from ((one, other) for other in sides[at + 1 :] if one.root in roots or other.root in roots)
        if comparer.default and (activity_of(str(one.root)).agents() or ledger.is_open((one.root, None))):
            yield one, comparer.default


def _work(comparer: Comparer, side: Side) -> Json:
    def fitted(spans: list[tuple[int, int, int]]) -> list[tuple[int, int, int]]:
        first, rest = spans[: limits.FOOTPRINT_SPANS - 1], spans[limits.FOOTPRINT_SPANS - 1 :]
        return [*first, (rest[0][0], rest[-1][1], rest[0][2])] if rest else first

    found = sorted(comparer.footprints(side).items())[: limits.FOOTPRINTS]
    return {as_text(path): {**each._asdict(), "spans": fitted(each.spans)} for path, each in found}

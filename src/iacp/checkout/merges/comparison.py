"""All that stands between two sides and a good merge, and the order in which many merge best."""

from typing import NamedTuple
from zlib import crc32

from iacp.checkout.merges import definitions, migrations, trial
from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.findings import Finding
from iacp.checkout.merges.history import Edit, Edits, History, Side
from iacp.checkout.merges.symbols import language_of
from iacp.checkout.work import lines


class Footprint(NamedTuple):
    """Which lines of a file a side has changed, in the version `base`, and the `result`.

    A span is the number of lines before it, the number up to its end, and a checksum of what stands there now.
    """

    base: str | None
    result: str | None
    spans: list[tuple[int, int, int]]


class Comparer:
    """Trial merges are made in `folder`."""

    def __init__(self, history: History, folder: str) -> None:
        self.default = history.default_branch()
        self._history = history
        self._folder = folder
        self._own_work: dict[Side, Edits | None] = {}

    def compare(self, ours: Side, theirs: Side) -> list[Finding]:
        key = ("findings", ours, theirs, self.default)
        return remembered(key, lambda: self._compare((ours, theirs)))

    def has_work(self, side: Side) -> bool:
        return self._work_of(side) != {}

    def is_behind(self, side: Side) -> bool:
        return bool(self.default and self._history.merge_base(side.head, self.default.head) != self.default.head)

    def footprints(self, side: Side) -> dict[str, Footprint]:
        """For comparing with a checkout whose files cannot be read."""
        work = self._work_of(side)
        edits = self._history.edits(side.head, side) if work is None else work
        return {path: self._footprint(edit) for path, edit in edits.items()}

    def _footprint(self, edit: Edit) -> Footprint:
        def spans() -> list[tuple[int, int, int]]:
            old, new = (lines.split(self._history.content(each)) if each else [] for each in edit)
            changed = ((hunk.old, b"".join(new[hunk.new.start : hunk.new.stop])) for hunk in lines.hunks(old, new))
            return [(where.start, where.stop, crc32(text)) for where, text in changed]

        return Footprint(edit.old and edit.old.id, edit.new and edit.new.id, remembered(("spans", edit), spans))

    def _work_of(self, side: Side) -> Edits | None:
        """What it has that the default branch has not. None if that cannot be told."""
        if side not in self._own_work:
            base = side.root and self.default and self._history.merge_base(side.head, self.default.head)
            self._own_work[side] = self._history.edits(base, side) if base else None
        return self._own_work[side]

    def _compare(self, sides: tuple[Side, Side]) -> list[Finding]:
        history = self._history
        if not (base := history.merge_base(sides[0].head, sides[1].head)):
            return []
        edits = history.edits(base, sides[0]), history.edits(base, sides[1])
        # What a side only has from the default branch is not its doing. That is found against the default branch.
        ours, theirs = own = self._own(sides[0], edits[0]), self._own(sides[1], edits[1])
        if not (ours and theirs):
            return []
        at_risk = [self._at_risk(sides[user], own[user], own[1 - user]) for user in (0, 1)]
        meeting = trial.meeting(ours, theirs)
        on_the_way = {path for each in at_risk for reliance in each for path in reliance.through}
        tried = meeting | (on_the_way & trial.meeting(*edits) if on_the_way else set())
        merge = trial.merge(history, sides, edits, tried, self._folder) if tried else trial.Trial([], {})
        found = [each for each in merge.findings if each.path in meeting or (meeting and each.path not in tried)]
        for user in (user for user in (0, 1) if at_risk[user]):
            broken = definitions.broken(history, sides, user, edits[1 - user], at_risk[user], merge)
            found += [each for each in broken if each.path in own[1 - user]]
        inherited = self._inherited(sides, base)
        return [each for each in found + migrations.clashing(history, own) if _subject(each) not in inherited]

    def _inherited(self, sides: tuple[Side, Side], base: str) -> set[tuple[str, str, str]]:
        """One side's conflicts with the default branch, where the other has more of that branch than it has."""
        if not (self.default and all(side.root for side in sides)):
            return set()
        forks = [self._history.merge_base(side.head, self.default.head) for side in sides]
        behind = [
            side
            for side, other in zip(sides, forks[::-1], strict=True)
            if other not in (base, None) and forks[0] != forks[1]
        ]
        return {_subject(each) for side in behind for each in self.compare(side, self.default)}

    def _own(self, side: Side, edits: Edits) -> Edits:
        work = self._work_of(side)
        return edits if work is None else {path: edit for path, edit in edits.items() if path in work}

    def _at_risk(self, side: Side, work: Edits, others: Edits) -> list[definitions.Reliance]:
        if not any(map(language_of, others)):
            return []
        return [
            each for each in definitions.reliances(self._history, side, work) if not each.through.isdisjoint(others)
        ]


def _subject(finding: Finding) -> tuple[str, str, str]:
    return finding.kind, finding.path, finding.name


def merge_order(sides: list[Side], conflicts: dict[tuple[Side, Side], int]) -> list[Side]:
    """Greedily, what merges cleanly into what has gone before, and of that what is in the way of fewest others."""

    def between(side: Side, others: list[Side]) -> int:
        return sum(conflicts.get((side, each), 0) + conflicts.get((each, side), 0) for each in others)

    merged, rest = [each for each in sides if each.root is None], [each for each in sides if each.root]
    while rest:
        rest.remove(best := min(rest, key=lambda each: (between(each, merged), between(each, rest))))
        merged.append(best)
    return [each for each in merged if each.root]

"""What the hub has been told of each pair of checkouts, and the excerpts that it must not have."""

import os
import time
from collections.abc import Callable
from typing import Any
from zlib import crc32

from iacp.checkout.merges.findings import NOWHERE, Finding, Spot
from iacp.checkout.merges.history import Side
from iacp.checkout.work.activity import agents_of
from iacp.checkout.work.records import Record, changed_at, digest
from iacp.coding.conflicts.roster import Roster
from iacp.coding.reports import as_text
from iacp.coding.tool_call import activity_of
from iacp.protocol import limits
from iacp.protocol.quoting import QUOTED, label, quote_within

Json = dict[str, Any]
Post = Callable[[Json], object]

# The hub forgets what it is not told again.
_REPEAT_AFTER = 3_600
_MOST_EXCERPTS = 3


class Ledger:
    """A place is a `host` and a root. Without one it keeps the host that it had."""

    def __init__(self, roster: Roster, host: str = "") -> None:
        self._record = Record(os.path.join(roster.folder, "conflicts"))
        with self._record as record:
            self._host = record["host"] = host or record.get("host", "")
            self._open: dict[tuple[str, str | None], Json] = dict(record.setdefault("open", {}))
            self._sent: dict[str, tuple[str, float]] = dict(record.setdefault("sent", {}))

    def is_open(self, roots: tuple[str | None, str | None]) -> bool:
        return roots in self._open

    def update(self, pair: tuple[Side, Side], findings: list[Finding], post: Post) -> None:
        roots = str(pair[0].root), pair[1].root
        if not (findings or roots in self._open):
            return
        conflicts = [facts_of(pair, each, self._place) for each in findings[: limits.CONFLICTS]]
        excerpts = {
            facts["id"]: self._open.get(roots, {}).get(facts["id"], [])[-2 * limits.CONFLICT_PARTS :]
            + [
                [(name_of(spot), spot.text) for spot in clash.spots]
                for clash in finding.clashes[: limits.CONFLICT_PARTS]
            ]
            for facts, finding in zip(conflicts, findings, strict=False)
        }
        # First, since the hub's mail may be read at once.
        self._keep(roots, excerpts)
        agents = [activity_of(root).agents() for root in roots if root]
        self.send(
            repr(roots),
            {"compared": [root and self._place(root) for root in roots], "conflicts": conflicts},
            post,
            agents,
        )
        if not conflicts:
            self._keep(roots, None)

    def withdraw_all_but(self, active: set[str], post: Post) -> None:
        for roots in [each for each in self._open if not {*each} - {None} <= active]:
            self.send(repr(roots), {"compared": [root and self._place(root) for root in roots]}, post)
            self._keep(roots, None)

    def send(self, subject: str, facts: Json, post: Post, audience: object = None) -> None:
        """Unless the hub has had the same, lately, for the same agents."""
        stamp, (last, at) = (
            f"{crc32(repr([facts, audience]).encode(errors='replace'))}",
            self._sent.get(subject, ("", 0)),
        )
        if stamp != last or time.time() - at > _REPEAT_AFTER:
            post(facts)
            with self._record as record:
                recent = {name: each for name, each in record["sent"].items() if time.time() - each[1] < _REPEAT_AFTER}
                record["sent"] = recent | {subject: (stamp, time.time())}

    def excerpts_for(self, root: str, text: str) -> str:
        """The other side of each place that the hub's mail names."""
        found: dict[str, str] = {}
        for roots, conflicts in self._open.items():
            for id, parts in conflicts.items() if root in roots else ():
                notices = "".join(line for line in text.split("\n") if f"Conflict {id}" in line)
                theirs = (part[1 - roots.index(root)] for part in parts)
                found |= {
                    name: lines
                    for name, lines in theirs
                    if lines and any(f"theirs at {name}{end}" in notices for end in ";.")
                }
        shown = [f"[IACP] Theirs at {name} reads: {quote_within(lines, 400)[0]}" for name, lines in found.items()]
        return "\n".join([*shown[:_MOST_EXCERPTS], *([] if QUOTED in text or not shown else [QUOTED])])

    def _keep(self, roots: tuple[str, str | None], excerpts: Json | None) -> None:
        with self._record as record:
            record["open"].pop(roots, None)
            record["open"] |= {} if excerpts is None else {roots: excerpts}

    def _place(self, root: str) -> str:
        return f"{self._host}:{as_text(root)}"


def facts_of(pair: tuple[Side, Side], finding: Finding, place_of: Callable[[str], str]) -> Json:
    """As the hub takes them. The side whose file was changed last should adapt."""
    places, spots = [side.root and place_of(side.root) for side in pair], finding.clashes[0].spots
    times = [
        changed_at(os.path.join(side.root, spot.path)) or 0 if side.root else -1
        for side, spot in zip(pair, spots, strict=True)
    ]
    parts = [
        {
            "spots": [{"path": as_text(each.path), "lines": _lines(each.lines)} for each in clash.spots],
            "base": _lines(clash.base),
        }
        for clash in finding.clashes[: limits.CONFLICT_PARTS]
    ]
    return {
        "id": digest(repr([places, finding.kind, finding.path, finding.name]))[:8],
        "kind": finding.kind,
        "path": as_text(finding.path),
        "how": finding.how,
        "name": limits.fitted(finding.name, 200),
        "sides": [
            {"place": place, "branch": side.branch, "agents": _authors(side, spot.path)}
            for place, side, spot in zip(places, pair, spots, strict=True)
        ],
        "parts": parts,
        "adapter": times.index(max(times)),
        "culprit": finding.culprit or 0,
    }


def name_of(spot: Spot) -> str:
    """As the hub's mail has it."""
    numbers = "-".join(map(str, dict.fromkeys(_lines(spot.lines))))
    return label(as_text(spot.path)) + f":{numbers}" * bool(numbers)


def _lines(span: tuple[int, int]) -> list[int]:
    return [] if span == NOWHERE else list(span)


def _authors(side: Side, path: str) -> list[str]:
    authors = side.journal.authors_of(path) if side.journal else []
    return sorted({agent for author in authors for agent in agents_of(author)})[: limits.AUTHORS]

"""Whole-file writes that would undo a change that their writer has not seen."""

import os

from iacp.checkout.work import lines
from iacp.checkout.work.activity import agents_of
from iacp.checkout.work.journal import Journal
from iacp.checkout.work.lines import Text
from iacp.checkout.work.reads import Reads
from iacp.coding import news
from iacp.coding.guard.case import Case
from iacp.coding.tool_call import Part
from iacp.protocol.quoting import QUOTED

_DIFF_BYTES = 1_500


def against_rewriting(case: Case, part: Part, path: str, now: bytes) -> str:
    """A writer must keep anyone's change since it read the file. If it has not read all, a peer's earlier one too."""
    journal = Journal(part.activity.folder)
    if (change := journal.changes.get(path)) and change.is_kept:
        text, base = journal.text(change), journal.objects.get(change.base) or b""
    else:
        text, base = Text.committed(lines.split(now)), b""
    seen, has_read_all = Reads(part.activity, case.agent).seen(path)
    written = os.fsencode(case.call.event.content or case.call.event.command)

    def overruled_since(known: bytes) -> tuple[set[str], list[str]]:
        authors = _overruled(lines.split(known), text, now, written) - {case.agent}
        return authors, case.peers_among(agent for author in authors for agent in agents_of(author))

    name = news.files([path])
    authors, peers = overruled_since(seen) if seen or has_read_all else (set(), [])
    if authors:
        return _denial(peers, f"has changed {name} since you read it", seen, now)
    peers = [] if has_read_all else overruled_since(base)[1]
    return _denial(peers, f"has uncommitted changes in {name}", base, now) if peers else ""


def _denial(peers: list[str], what: str, known: bytes, now: bytes) -> str:
    return (
        f"{' and '.join(peers[:3]) or 'Someone'} {what}: {news.diff(known, now, _DIFF_BYTES)} Writing the whole file "
        f"would undo that, so it did not happen. Read the file, and then edit it, or write it again with that change "
        f"kept. {QUOTED}"
    )


def _overruled(known: list[bytes], text: Text, now: bytes, written: bytes) -> set[str]:
    """The authors of new lines that `written` lacks, and of removals of lines that it has."""
    authors = set()
    for hunk in lines.hunks(known, text.lines):
        authors |= {text.authors[number] for number in hunk.new if text.lines[number].strip() not in written}
        for line in (known[number] for number in hunk.old):
            if line.strip() in written and line.strip() not in now:
                authors.add(text.removed.get(lines.fingerprint(line), lines.COMMITTED))
    return authors

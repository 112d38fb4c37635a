"""New code that works on its own side, and is broken by what the other side did to a definition."""

from collections.abc import Iterator
from typing import NamedTuple

from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.findings import Clash, Finding, Spot, excerpt
from iacp.checkout.merges.history import Edit, Edits, History, Side
from iacp.checkout.merges.resolver import Found, Missing, Outcome, Resolver
from iacp.checkout.merges.symbols import Use, language_of
from iacp.checkout.merges.trial import Trial
from iacp.checkout.work import lines

_MOST_FILES = 300


class Reliance(NamedTuple):
    """A use in one side's new code, what it finds there, and the files on the way."""

    path: str
    use: Use
    found: Found
    through: frozenset[str]


def reliances(history: History, side: Side, edits: Edits) -> list[Reliance]:
    """Only one that goes through a file that the other side has changed can break."""
    sources = [(path, edit) for path, edit in sorted(edits.items()) if edit.new and language_of(path)][:_MOST_FILES]

    def find() -> list[Reliance]:
        own = Resolver(history, history.files(side))
        return [each for path, edit in sources for each in _reliances_in(own, path, _new_lines(history, edit))]

    return remembered(("reliances", side.head, side.uncommitted, tuple(sources)), find) if sources else []


def _reliances_in(own: Resolver, path: str, new_lines: frozenset[int]) -> Iterator[Reliance]:
    for use in (each for each in own.module(path).uses if each.line in new_lines):
        own.consulted = {path}
        found = own.resolve(path, use.reference, use.call is not None)
        if isinstance(found, Found) and _fits(found, use):
            yield Reliance(path, use, found, frozenset(own.consulted))


def broken(
    history: History, sides: tuple[Side, Side], user: int, changed: Edits, at_risk: list[Reliance], merge: Trial
) -> list[Finding]:
    """One for each definition that the side `user` relies on, and that the other has `changed`."""
    own, theirs = (Resolver(history, history.files(sides[each])) for each in (user, 1 - user))
    together = history.files(sides[user]) | {path: edit.new for path, edit in changed.items()}
    files = {path: version for path, version in together.items() if version}
    after, unmerged = Resolver(history, files, merge.merged), {each.path for each in merge.findings}
    found: dict[tuple[str, str], Finding] = {}
    for path, use, was, through in at_risk:
        if path not in files or through & unmerged or not _is_still_there(after, path, use):
            continue
        after.consulted = set()
        now = after.resolve(path, use.reference, use.call is not None)
        if now and (how := _harm(now, use)) and not after.consulted & unmerged:
            home = next(each for each in (now.path, was.path, *sorted(through)) if each in changed)
            used = Spot(path, (use.line, use.line), excerpt(lines.split(own.source(path)), use.line, use.line))
            defined = _spot(
                history.content(changed[home].old), theirs.source(home), home, now.name, was.definition.line
            )
            finding = found.setdefault((home, was.name), Finding("definition", home, how, [], was.name, 1 - user))
            if (clash := Clash((defined, used) if user else (used, defined))) not in finding.clashes:
                finding.clashes.append(clash)
    return list(found.values())


def _is_still_there(after: Resolver, path: str, use: Use) -> bool:
    return any((each.reference, each.call) == (use.reference, use.call) for each in after.module(path).uses)


def _harm(now: Outcome, use: Use) -> str:
    return "removed" if isinstance(now, Missing) else "signature" if now and not _fits(now, use) else ""


def _fits(found: Found, use: Use) -> bool:
    return use.call is None or found.definition.signature is None or found.definition.signature.accepts(use.call)


def _spot(old: bytes, new: bytes, path: str, name: str, line: int) -> Spot:
    """What now stands where the name was, which was defined near that line."""
    before, text, word = lines.split(old), lines.split(new), name.rpartition(".")[2].encode()
    hunks = lines.hunks(before, text)
    named = [hunk for hunk in hunks if any(word in before[number] for number in hunk.old)]
    hunk = min(named or hunks, key=lambda each: abs(each.old.start + 1 - line), default=None)
    if not (new and hunk and hunk.new):
        return Spot(path)
    first, last = hunk.new.start + 1, min(hunk.new.stop, hunk.new.start + 4)
    return Spot(path, (first, last), excerpt(text, first, last))


def _new_lines(history: History, edit: Edit) -> frozenset[int]:
    def find() -> frozenset[int]:
        old, new = (lines.split(history.content(each)) for each in edit)
        return frozenset(number + 1 for hunk in lines.hunks(old, new) for number in hunk.new)

    return remembered(("new lines", edit), find)

"""New code that works on its own side, and is broken by what the other side did to a definition."""

from collections.abc import Iterator
from typing import NamedTuple

from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.findings import Clash, Finding, Spot, excerpt
from iacp.checkout.merges.history import Edits, History, Side, Version
from iacp.checkout.merges.resolver import Found, Missing, Outcome, Resolver
from iacp.checkout.merges.symbols import Use, language_of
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
    sources = {path: edit for path, edit in sorted(edits.items()) if edit.new and language_of(path)}

    def find() -> Iterator[Reliance]:
        own = Resolver(history, history.files(side))
        for path, edit in list(sources.items())[:_MOST_FILES]:
            new = remembered(("new lines", edit), lambda: _new_lines(*map(history.content, edit)))  # noqa: B023
            for use in (each for each in own.module(path).uses if each.line in new):
                own.consulted = {path}
                if isinstance(found := own.resolve(path, use.reference, use.call is not None), Found) and _fits(
                    found, use
                ):
                    yield Reliance(path, use, found, frozenset(own.consulted))

    key = ("reliances", side.head, side.uncommitted, frozenset(sources.items()))
    return remembered(key, lambda: list(find())) if sources else []


def broken(
    history: History,
    sides: tuple[Side, Side],
    changed: Edits,
    at_risk: list[Reliance],
    merged: dict[str, bytes],
    unmerged: set[str],
) -> Iterator[tuple[Finding, Spot, Spot]]:
    """The first side uses, and the second has `changed`. Each comes with where it is used, and where it was defined."""
    files = history.files(sides[0])
    own = Resolver(history, dict(files))
    for path, edit in changed.items():
        files.pop(path, None)
        files |= {path: edit.new} if edit.new else {}
    after, theirs = Resolver(history, files, merged), Resolver(history, history.files(sides[1]))
    for path, use, was, through in at_risk:
        if path not in files or through & unmerged or not _is_still_there(after, path, use):
            continue
        after.consulted = set()
        now = after.resolve(path, use.reference, use.call is not None)
        if (how := _harm(now, use)) and not after.consulted & unmerged:
            used = Spot(path, (use.line, use.line), excerpt(lines.split(own.source(path)), use.line, use.line))
            home = (
                now.path
                if now and now.path in changed
                else was.path
                if was.path in changed
                else min(through & changed.keys())
            )
            yield (
                Finding("definition", home, how, [], was.name),
                used,
                _spot(history, theirs, home, changed[home].old, now, was),
            )


def _is_still_there(after: Resolver, path: str, use: Use) -> bool:
    return any((each.reference, each.call) == (use.reference, use.call) for each in after.module(path).uses)


def _harm(now: Outcome, use: Use) -> str:
    return "removed" if isinstance(now, Missing) else "signature" if now and not _fits(now, use) else ""


def _fits(found: Found, use: Use) -> bool:
    return use.call is None or found.definition.signature is None or found.definition.signature.accepts(use.call)


def _spot(history: History, theirs: Resolver, path: str, old: Version | None, now: Outcome, was: Found) -> Spot:
    """What stands, on the other side, where the name was last seen."""
    before, text = lines.split(history.content(old)), lines.split(theirs.source(path))
    name = (now.name if now else was.name).rpartition(".")[2].encode()
    hunks = lines.hunks(before, text)
    named = [hunk for hunk in hunks if any(name in before[number] for number in hunk.old)]
    hunk = min(named or hunks, key=lambda each: abs(each.old.start + 1 - was.definition.line), default=None)
    if not (hunk and hunk.new):
        return Spot(path)
    first, last = hunk.new.start + 1, min(hunk.new.stop, hunk.new.start + 4)
    return Spot(path, (first, last), excerpt(text, first, last))


def _new_lines(old: bytes, new: bytes) -> frozenset[int]:
    return frozenset(number + 1 for hunk in lines.hunks(lines.split(old), lines.split(new)) for number in hunk.new)


def gathered(found: list[tuple[Finding, Spot, Spot]], user: int) -> list[Finding]:
    """One for each definition, with its uses on the side `user`."""
    by_name: dict[tuple[str, str], Finding] = {}
    for finding, used, defined in found:
        kept = by_name.setdefault((finding.path, finding.name), finding._replace(culprit=1 - user))
        if (clash := Clash((defined, used) if user else (used, defined))) not in kept.clashes:
            kept.clashes.append(clash)
    return list(by_name.values())

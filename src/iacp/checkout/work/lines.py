"""Whose each line of a file is, what a new version does to those lines, and how to put lost ones back. No I/O."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate, groupby
from typing import NamedTuple
from zlib import crc32

COMMITTED = ""

# What a formatter leaves alone. It may change spaces, quotes, brackets, commas, bullets and the case of numbers.
_WORD = re.compile(rb"[0-9a-z\x80-\xff]+|[-+<>=!&|%/](?<!^-)")
_CLOSING = re.compile(rb"\s*[])}][])},;:\s]*")
_IMPORT = re.compile(rb"\s*(?:import|from|use)\s")
# Each search that fails reads all the new text. After so many, the rest of a file's replaced lines count as gone.
_MOST_MISSES = 500


def split(content: bytes | None) -> list[bytes]:
    """A file that is binary or empty is one line."""
    if content is None:
        return []
    return [content] if is_binary(content) or not content else content.splitlines(keepends=True)


def is_binary(content: bytes | None) -> bool:
    return b"\0" in (content or b"")


def has_a_conflict(lines: list[bytes]) -> bool:
    return any(line.startswith(b"<<<<<<< ") for line in lines)


def bare(line: bytes) -> bytes:
    """Line endings make no difference, since git may convert them."""
    return line.rstrip(b"\r\n")


def fingerprint(line: bytes) -> str:
    return f"{crc32(bare(line)):08x}"


class Hunk(NamedTuple):
    old: range
    new: range


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    """The same lines are paired in both directions, so that a revert is exactly the change undone."""
    a, b = [*map(bare, old)], [*map(bare, new)]
    return _hunks(a, b) if a <= b else [Hunk(each.new, each.old) for each in _hunks(b, a)]


def _hunks(a: list[bytes], b: list[bytes]) -> list[Hunk]:
    head = _common_start(a, b)
    tail = _common_start(a[head:][::-1], b[head:][::-1])
    steps = SequenceMatcher(None, a[head : len(a) - tail], b[head : len(b) - tail]).get_opcodes()
    return [Hunk(range(head + i, head + j), range(head + k, head + m)) for step, i, j, k, m in steps if step != "equal"]


@dataclass
class Text:
    """`authors` has one for each line. `removed` says who took out which line of `base`, by its fingerprint."""

    lines: list[bytes] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    removed: dict[str, str] = field(default_factory=dict)
    base: list[bytes] = field(default_factory=list)

    @classmethod
    def committed(cls, lines: list[bytes]) -> "Text":
        return cls(lines, [COMMITTED] * len(lines), base=lines)


class Gap(NamedTuple):
    """What a new version took from one author in one place: lines that `went`, and removals that are `undone`.

    `around` is all the old lines that went there. `instead` came uncommitted ones, and others that are `in_a_commit`
    since.
    """

    author: str
    went: list[bytes]
    undone: list[bytes]
    around: range
    instead: list[bytes]
    in_a_commit: list[bytes]

    def in_words(self) -> "Gap":
        """Without brackets and blank lines."""
        return self._replace(went=[*filter(_words, self.went)], undone=[*filter(_words, self.undone)])

    @property
    def is_blank(self) -> bool:
        return all(line.isspace() for line in (*self.went, *self.undone))


def revise(old: Text, lines: list[bytes], base: list[bytes], author: str, is_exact: bool) -> tuple[Text, list[Gap]]:
    """`base` is the committed version. A line keeps its author if it is moved or, unless `is_exact`, reformatted."""
    changes, from_base = hunks(old.lines, lines), hunks(base, lines)
    uncommitted = _came(from_base)
    novel = uncommitted if old.base == base else uncommitted | _came(hunks(old.base, lines))
    came = sorted(_came(changes))
    back = {number for number in came if number not in novel and fingerprint(lines[number]) in old.removed}
    gone = {number: old.lines[number] for hunk in changes for number in hunk.old if old.authors[number]}
    found = _find(gone, {number: lines[number] for number in came if number not in back}, is_exact)

    authors = [author] * len(lines)
    for before, after in _unchanged(changes, len(old.lines)):
        authors[after] = old.authors[before] or author
    for before, places in found.items():
        for after in places:
            authors[after] = old.authors[before]
    authors = [each if number in uncommitted else COMMITTED for number, each in enumerate(authors)]
    taken_out = (fingerprint(base[number]) for hunk in from_base for number in hunk.old)
    new = Text(lines, authors, {each: old.removed.get(each, author) for each in taken_out}, base)

    gaps = []
    for hunk in changes:
        went = [(old.authors[n], old.lines[n]) for n in hunk.old if n in gone and n not in found]
        undone = [(old.removed[fingerprint(lines[n])], lines[n]) for n in hunk.new if n in back]
        instead = [lines[n] for n in hunk.new if n in uncommitted and _words(lines[n])]
        in_a_commit = [lines[n] for n in hunk.new if n in novel and n not in uncommitted]
        for victim in dict.fromkeys(whose for whose, _ in went + undone):
            gaps.append(Gap(victim, _of(victim, went), _of(victim, undone), hunk.old, instead, in_a_commit))
    return new, gaps


def resembles(line: bytes, others: list[bytes]) -> bool:
    """Whether one of those could be an edit of it."""
    return bool(get_close_matches(_words(line), [*map(_words, others[:50])], n=1, cutoff=0.5))


def places_of(before: list[bytes], numbers: Collection[int], now: list[bytes]) -> dict[int, list[int]]:
    """Where those of the earlier lines are now, however formatted. One that is missing is left out."""
    return _places(before, numbers, now, hunks(before, now), but=())


def mend(
    before: list[bytes], numbers: Collection[int], undone: Collection[str], base: list[bytes], now: list[bytes]
) -> list[bytes]:
    """`now`, with those lines of `before` back in their places. Only lines of `base` that were `undone` give way."""
    changes = hunks(before, now)
    committed = _came(changes) - _came(hunks(base, now))
    giving_way = {number for number in committed if fingerprint(now[number]) in undone}
    missing = set(numbers) - _places(before, numbers, now, changes, but=giving_way).keys()
    mended, done = [], 0
    for hunk in changes:
        staying = [now[number] for number in hunk.new if now[number] and number not in giving_way]
        worded = {number for number in hunk.old if _words(before[number])}
        # Brackets and blank lines are found anywhere, so they go by their neighbours, if they have any.
        is_touched = bool(worded & missing) or not (worded or staying)
        mended += now[done : hunk.new.start]
        mended += [before[n] for n in hunk.old if (n in missing if n in worded else is_touched and n in numbers)]
        mended += staying
        done = hunk.new.stop
    mended += now[done:]
    return [line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in mended[:-1]] + mended[-1:]


def runs(authors: list[str]) -> list[tuple[str, int]]:
    return [(author, len(list(alike))) for author, alike in groupby(authors)]


def _words(line: bytes) -> bytes:
    words = [line] if is_binary(line) else _WORD.findall(line.strip().lower())
    return b"".join(word + b" " for word in words)


def _came(changes: list[Hunk]) -> set[int]:
    return {number for hunk in changes for number in hunk.new}


def _of(author: str, authored: list[tuple[str, bytes]]) -> list[bytes]:
    return [line for whose, line in authored if whose == author]


def _places(
    before: list[bytes], numbers: Collection[int], now: list[bytes], changes: list[Hunk], but: Collection[int]
) -> dict[int, list[int]]:
    kept = {old: [new] for old, new in _unchanged(changes, len(before)) if old in numbers}
    gone = {number: before[number] for number in sorted(numbers) if number not in kept}
    came = {number: now[number] for number in sorted(_came(changes)) if number not in but}
    return kept | _find(gone, came, is_exact=True)


def _find(gone: dict[int, bytes], came: dict[int, bytes], is_exact: bool) -> dict[int, list[int]]:
    """The new lines that hold each old line's words: one line or, unless `is_exact`, what a formatter made of it."""
    if not gone:
        return {}
    alike: dict[bytes, list[int]] = {}
    for number, line in came.items():
        alike.setdefault(_words(line) or line.strip(), []).append(number)
    found = {}
    for number, line in gone.items():
        if places := alike.get(_words(line) or line.strip()):
            found[number] = [places.pop(0)]
    for search in () if is_exact else (_find_wrapped, _find_sorted_imports):
        if rest := {number: line for number, line in gone.items() if number not in found and _words(line)}:
            found |= search(rest, came)
    return found


def _find_wrapped(gone: dict[int, bytes], came: dict[int, bytes]) -> dict[int, list[int]]:
    """Lines whose words are in a run of new ones, with the closing brackets that now have lines of their own."""
    numbers, words = list(came), [*map(_words, came.values())]
    text, starts = b" " + b"".join(words), [0, *accumulate(map(len, words))]
    found, cursor, misses = {}, 0, 0
    for number, line in gone.items():
        sought = b" " + _words(line)
        if (at := text.find(sought, cursor)) < 0:
            if (misses := misses + 1) > _MOST_MISSES:
                break
            at = text.find(sought)
        if at >= 0:
            cursor = at + len(sought) - 1
            found[number] = places = numbers[bisect_right(starts, at) - 1 : bisect_right(starts, cursor - 1)]
            while _CLOSING.fullmatch(came.get(places[-1] + 1, b"")):
                places.append(places[-1] + 1)
    return found


def _find_sorted_imports(gone: dict[int, bytes], came: dict[int, bytes]) -> dict[int, list[int]]:
    """Imports whose words are all in new ones, in any order. A long import has a line for each name."""
    places: dict[bytes, int] = {}
    for number, line in came.items():
        if len(words := _words(line).split()) == 1 or _IMPORT.match(line):
            places |= dict.fromkeys(words, number)
    imports = {number: _words(line).split() for number, line in gone.items() if _IMPORT.match(line)}
    return {number: [places[words[-1]]] for number, words in imports.items() if places.keys() >= set(words)}


def _unchanged(changes: list[Hunk], old_length: int) -> Iterator[tuple[int, int]]:
    old = new = 0
    for hunk in [*changes, Hunk(range(old_length, old_length), range(0))]:
        yield from ((number, new + number - old) for number in range(old, hunk.old.start))
        old, new = hunk.old.stop, hunk.new.stop


def _common_start(a: list[bytes], b: list[bytes]) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))

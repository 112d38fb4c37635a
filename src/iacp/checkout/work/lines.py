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
# Each search that fails reads all the new text. After so many, the rest of a file's replaced lines count as gone.
_MOST_MISSES = 500


def split(content: bytes | None) -> list[bytes]:
    """A file that is binary or empty is one line."""
    if content is None:
        return []
    return [content] if is_binary(content) or not content else content.splitlines(keepends=True)


def is_binary(content: bytes | None) -> bool:
    return b"\0" in (content or b"")


def bare(line: bytes) -> bytes:
    """Line endings make no difference, since git may convert them."""
    return line.rstrip(b"\r\n")


def fingerprint(line: bytes) -> str:
    return f"{crc32(bare(line)):08x}"


class Hunk(NamedTuple):
    old: range
    new: range


def hunks(old: Sequence[bytes], new: Sequence[bytes]) -> list[Hunk]:
    a, b = [*map(bare, old)], [*map(bare, new)]
    head = _common_start(a, b)
    tail = _common_start(a[head:][::-1], b[head:][::-1])
    steps = SequenceMatcher(None, a[head : len(a) - tail], b[head : len(b) - tail]).get_opcodes()
    return [Hunk(range(head + i, head + j), range(head + k, head + m)) for step, i, j, k, m in steps if step != "equal"]


@dataclass
class Text:
    """`authors` has one for each line. `removed` says who took out which committed line, by its fingerprint."""

    lines: list[bytes] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    removed: dict[str, str] = field(default_factory=dict)

    @classmethod
    def committed(cls, lines: list[bytes]) -> "Text":
        return cls(lines, [COMMITTED] * len(lines))


@dataclass
class Gap:
    """What a new version took from one author in one place: lines of the old one, and removals that it undid.

    `around` is all the old lines that went there, and `instead` the uncommitted ones that came.
    """

    author: str
    lines: list[int]
    undone: list[str]
    around: range
    instead: list[bytes]


def revise(old: Text, lines: list[bytes], base: list[bytes], author: str, is_exact: bool) -> tuple[Text, list[Gap]]:
    """`base` is the committed version. A line keeps its author if it is moved or, unless `is_exact`, reformatted."""
    changes, from_base = hunks(old.lines, lines), hunks(base, lines)
    uncommitted = {number for hunk in from_base for number in hunk.new}
    authors = [author] * len(lines)
    for before, after in _unchanged(changes, len(old.lines)):
        authors[after] = old.authors[before] or author
    came = [number for hunk in changes for number in hunk.new]
    is_back = {number for number in came if number not in uncommitted and fingerprint(lines[number]) in old.removed}
    gone = [number for hunk in changes for number in hunk.old if old.authors[number]]
    found = _find({n: old.lines[n] for n in gone}, {n: lines[n] for n in came if n not in is_back}, is_exact)
    for before, places in found.items():
        for after in places:
            authors[after] = old.authors[before]
    taken_out = (fingerprint(base[number]) for hunk in from_base for number in hunk.old)
    new = Text(
        lines,
        [each if number in uncommitted else COMMITTED for number, each in enumerate(authors)],
        {each: old.removed.get(each, author) for each in taken_out},
    )
    gaps = []
    for hunk in changes:
        lost = [n for n in hunk.old if old.authors[n] and n not in found and _words(old.lines[n])]
        undone = [fingerprint(lines[n]) for n in hunk.new if n in is_back and _words(lines[n])]
        instead = [lines[n] for n in hunk.new if n in uncommitted and _words(lines[n])]
        for each in dict.fromkeys([*(old.authors[n] for n in lost), *(old.removed[line] for line in undone)]):
            own = [n for n in lost if old.authors[n] == each]
            gaps.append(Gap(each, own, [line for line in undone if old.removed[line] == each], hunk.old, instead))
    return new, gaps


def resembles(line: bytes, others: list[bytes]) -> bool:
    """Whether one of those could be an edit of it."""
    return bool(get_close_matches(_words(line), [*map(_words, others[:50])], n=1, cutoff=0.5))


def places_of(before: list[bytes], numbers: Collection[int], now: list[bytes]) -> dict[int, list[int]]:
    """Where those of the earlier lines are now, however formatted. One that is missing is left out."""
    changes = hunks(before, now)
    kept = {old: [new] for old, new in _unchanged(changes, len(before)) if old in numbers}
    gone = {number: before[number] for number in numbers if number not in kept}
    return kept | _find(gone, {number: now[number] for hunk in changes for number in hunk.new}, is_exact=True)


def mend(before: list[bytes], numbers: Collection[int], undone: Collection[str], now: list[bytes]) -> list[bytes]:
    """`now`, with those lines of `before` back in their places. Only committed lines that were `undone` give way."""
    missing = set(numbers) - places_of(before, numbers, now).keys()
    mended, done = [], 0
    for hunk in hunks(before, now):
        mended += now[done : hunk.new.start]
        is_touched = any(number in missing for number in hunk.old)
        # Brackets and blank lines are found anywhere, so they go by their neighbours.
        mended += [
            before[n] for n in hunk.old if n in missing or (is_touched and n in numbers and not _words(before[n]))
        ]
        mended += [now[number] for number in hunk.new if now[number] and fingerprint(now[number]) not in undone]
        done = hunk.new.stop
    mended += now[done:]
    return [line if line.endswith((b"\n", b"\r")) else line + b"\n" for line in mended[:-1]] + mended[-1:]


def runs(authors: list[str]) -> list[tuple[str, int]]:
    return [(author, len(list(alike))) for author, alike in groupby(authors)]


def _words(line: bytes) -> bytes:
    words = [line] if is_binary(line) else _WORD.findall(line.strip().lower())
    return b"".join(word + b" " for word in words)


def _find(gone: dict[int, bytes], came: dict[int, bytes], is_exact: bool) -> dict[int, list[int]]:
    """The new lines that hold each old line's words: one line, or unless `is_exact` any run of words."""
    numbers, words = list(came), [*map(_words, came.values())]
    whole: dict[bytes, list[int]] = {}
    for number, each in zip(numbers, words, strict=True):
        whole.setdefault(each or came[number].strip(), []).append(number)
    text, starts = b" " + b"".join(words), [0, *accumulate(map(len, words))]
    found, cursor, misses = {}, 0, 0
    for number, line in gone.items():
        sought = _words(line)
        if alike := whole.get(sought or line.strip()):
            found[number] = [alike.pop(0)]
        elif sought and not is_exact and misses < _MOST_MISSES:
            at = ahead if (ahead := text.find(b" " + sought, cursor)) >= 0 else text.find(b" " + sought)
            misses += ahead < 0
            if at >= 0:
                cursor = at + len(sought)
                end = bisect_right(starts, cursor - 1)
                # With the closing brackets that now have lines of their own.
                while (
                    end < len(numbers)
                    and numbers[end] == numbers[end - 1] + 1
                    and _CLOSING.fullmatch(came[numbers[end]])
                ):
                    end += 1
                found[number] = numbers[bisect_right(starts, at) - 1 : end]
    return found


def _unchanged(changes: list[Hunk], old_length: int) -> Iterator[tuple[int, int]]:
    old = new = 0
    for hunk in [*changes, Hunk(range(old_length, old_length), range(0))]:
        yield from ((number, new + number - old) for number in range(old, hunk.old.start))
        old, new = hunk.old.stop, hunk.new.stop


def _common_start(a: list[bytes], b: list[bytes]) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))

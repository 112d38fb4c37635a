"""What a lease can cover, and exactly when two such things overlap.

A resource is `kind:segment/segment/...`. `*` matches within a segment, `**` matches any number of
segments, and a name covers everything below it unless it is a file.
"""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from functools import lru_cache

from iacp.protocol import limits
from iacp.protocol.errors import Refusal
from iacp.protocol.quoting import quote
from iacp.protocol.records import Checkout

_KIND = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,31}):(.*)", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_STARS = re.compile(r"\*+")
_ANY_DEPTH = "**"
_LITERAL_STAR = "\0"


class Pattern:
    """The set of names that a resource covers, as folded segments with the kind first.

    Every such name starts with the segments of its `prefix`, and ends with the characters of its `ending`.
    With no wildcard it covers one `name`, which has a slash after each segment.
    """

    __slots__ = ("ending", "is_subtree", "name", "prefix", "segments")

    def __init__(self, segments: tuple[str, ...]) -> None:
        name = "/".join((*segments, ""))
        literal, has_wildcard, _ = name.partition("*")
        self.segments = segments
        self.prefix = segments[: literal.count("/")]
        self.ending = segments[-1].rpartition("*")[2]
        self.name = None if has_wildcard else name
        self.is_subtree = segments[len(self.prefix) :] == (_ANY_DEPTH,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pattern) and self.segments == other.segments

    def __hash__(self) -> int:
        return hash(self.segments)

    def overlaps(self, other: "Pattern") -> bool:
        # A pattern such as `**/*.py` is tried against every lease in a repository, and this settles most.
        if not (self.ending.endswith(other.ending) or other.ending.endswith(self.ending)):
            return False
        return _meet(self.segments, other.segments, _ANY_DEPTH, _segments_meet)

    def covers(self, other: "Pattern") -> bool:
        """Never wrongly true. It may miss that one pattern with wildcards holds all of another."""
        if other.prefix[: len(self.prefix)] != self.prefix:
            return False
        reaches_as_deep = other.name is not None or self.segments[-1] == _ANY_DEPTH
        return self == other or (reaches_as_deep and self.overlaps(Pattern(other.prefix)))


def sieve(patterns: Sequence[Pattern]) -> Callable[[str], object]:
    """Tells whether any of these covers a `name`. It is slow to make, and then far quicker than `overlaps`."""

    def spaced(pieces: list[str], element: str) -> str:
        # As in `_meet`, a middle stays at its earliest fit, so that nothing is tried twice.
        head, *rest = pieces
        middles = "".join(f"(?>{element}*?{piece})" for piece in rest[:-1])
        return f"{head}{middles}{element}*{rest[-1]}" if rest else head

    def run(segments: Sequence[str]) -> str:
        return "".join(f"(?>{spaced([*map(re.escape, each.split('*'))], '[^/]')}/)" for each in segments)

    # What follows their common start is read backwards. Names differ most at their ends, so few reach a `**`.
    common = posixpath.commonprefix([pattern.prefix for pattern in patterns])
    backwards = ([segment[::-1] for segment in pattern.segments[len(common) :]][::-1] for pattern in patterns)
    each = (spaced([*map(run, _split(segments, _ANY_DEPTH))], "(?:[^/]*+/)") for segments in backwards)
    start, matches = "/".join((*common, "")), re.compile("|".join(each)).fullmatch
    return lambda name: name.startswith(start) and matches(f"/{name.removeprefix(start)}"[-2::-1])


@lru_cache(maxsize=4096)
def pattern_of(resource: str, edited: bool = False) -> Pattern:
    """Read a canonical resource. An `edited` path has no wildcards, and is one file unless it ends in `/`."""
    kind, _, path = fold(resource).partition(":")
    if edited:
        *folders, name = path.replace("*", _LITERAL_STAR).split("/")
        return Pattern((kind, *folders, name or _ANY_DEPTH))
    segments = [each if each == _ANY_DEPTH else _STARS.sub("*", each) for each in path.rstrip("/").split("/")]
    is_file = kind == "file" and _looks_like_a_file(path)
    if not is_file and segments[-1] != _ANY_DEPTH:
        segments.append(_ANY_DEPTH)
    return Pattern((kind, *segments))


def fold(name: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold())


def canonical(text: str, checkout: Checkout | None, repositories: Container[object] = ()) -> str:
    """The one spelling of a resource, or of a bare path in `checkout`."""
    _check_spelling(text)
    named = _KIND.fullmatch(text)
    kind, path = (named[1].lower(), named[2]) if named else ("file", text)
    is_folder = path.rpartition("/")[2] in ("", ".", "..")
    if not named or (kind == "file" and path.startswith("/")):
        if checkout is None:
            raise _bad(text, "is a bare path, and the caller has no checkout")
        path = path_in(checkout, path)
        if path is None:
            raise _bad(text, f"is outside the checkout at {quote(checkout.root)}")
    elif kind == "file" and path:
        path = posixpath.normpath(path)
    path = path.removesuffix("/")
    if {"", ".", ".."} & set(path.split("/")):
        raise _bad(text, "has a segment that is empty or only dots")
    if kind == "file" and _looks_like_a_file(path) and (is_folder or _is_repository(path, repositories)):
        path += "/"
    if len(_STARS.findall(path)) > limits.WILDCARDS:
        raise Refusal("over_limit", f"A resource has at most {limits.WILDCARDS} wildcards.", "Use fewer.")
    if path.count("/") >= limits.SEGMENTS:
        raise Refusal("over_limit", f"A resource has at most {limits.SEGMENTS} segments.", "Name a folder above it.")
    return unicodedata.normalize("NFC", f"{kind}:{path}")


def path_in(checkout: Checkout, path: str) -> str | None:
    """`repository/relative/path` for a path on disk, or None if it is outside the checkout."""
    root = unicodedata.normalize("NFC", checkout.root)
    whole = posixpath.normpath(posixpath.join(root, unicodedata.normalize("NFC", path)))
    # Not `relpath`, which takes a step for each segment.
    inside, folder = f"{whole}/".lstrip("/"), f"{root}/".lstrip("/")
    return f"{checkout.repo}/{inside.removeprefix(folder)}".removesuffix("/") if inside.startswith(folder) else None


def _check_spelling(text: str) -> None:
    if _CONTROL.search(text):
        raise _bad(text[:200].encode(errors="replace").decode(), "holds a control character, or is not UTF-8")
    if len(text.encode()) > limits.RESOURCE_BYTES:
        raise Refusal("over_limit", f"A resource is at most {limits.RESOURCE_BYTES} bytes.", "Shorten it.")
    if not text.strip():
        raise _bad(text, "is empty")


def _bad(text: str, why: str) -> Refusal:
    return Refusal(
        "bad_resource",
        f"The resource {quote(text)} {why}.",
        "Name it as kind:name, such as deploy:production or file:github.com/acme/shop/src.",
    )


def _looks_like_a_file(path: str) -> bool:
    return "." in path.rpartition("/")[2][1:]


def _is_repository(path: str, known: Container[object]) -> bool:
    """One that an agent works in, or anything else of the form `host.tld/owner/name`."""
    name = path.lower()
    if name in known:
        return True
    segments = name.split("/")
    is_inside_one = any("/".join(segments[:depth]) in known for depth in (1, 2))
    return len(segments) == 3 and "." in segments[0] and "*" not in name and not is_inside_one


def _segments_meet(a: str, b: str) -> bool:
    return a == b or (("*" in a or "*" in b) and _meet(a, b, "*", str.__eq__))


def _meet(a: Sequence[str], b: Sequence[str], star: str, fit: Callable[[str, str], bool]) -> bool:
    """Whether some sequence matches both patterns, where `star` matches any run of elements.

    It serves twice: for the characters of a segment, and for the segments of a name.
    """
    if star not in a:
        a, b = b, a
    if star not in a:
        return len(a) == len(b) and all(map(fit, a, b))
    head, *middles, tail = _split(a, star)
    if star in b:
        # Each side's star can swallow the other's middle, so only the ends can disagree.
        other_head, *_, other_tail = _split(b, star)
        return all(map(fit, reversed(tail), reversed(other_tail))) and all(map(fit, head, other_head))
    start, end = len(head), len(b) - len(tail)
    if start > end or not all(map(fit, tail, b[end:])) or not all(map(fit, head, b)):
        return False
    for middle in middles:
        # The earliest fit leaves the most room for what follows.
        places = range(start, end - len(middle) + 1)
        place = next((at for at in places if all(map(fit, middle, b[at : at + len(middle)]))), None)
        if place is None:
            return False
        start = place + len(middle)
    return True


def _split(pattern: Sequence[str], star: str) -> list[Sequence[str]]:
    pieces, start = [], 0
    for _ in range(pattern.count(star)):
        end = pattern.index(star, start)
        pieces.append(pattern[start:end])
        start = end + 1
    return [*pieces, pattern[start:]]

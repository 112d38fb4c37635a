"""What a comparison of two sides finds. Whatever comes in a pair is in the order of those sides."""

from typing import Literal, NamedTuple

Span = tuple[int, int]

NOWHERE: Span = (0, 0)


class Spot(NamedTuple):
    """Where one side has its part in a conflict: a file, its first and last lines there, and what they say."""

    path: str
    lines: Span = NOWHERE
    text: str = ""


class Clash(NamedTuple):
    """One place of a conflict. `base` is its lines in the version that both sides started from."""

    spots: tuple[Spot, Spot]
    base: Span = NOWHERE


class Finding(NamedTuple):
    """`how` is a word for what happened, and `name` what it happened to, if that is not the file.

    Of a `definition`, `culprit` is the side that changed it.
    """

    kind: Literal["merge", "definition", "migration"]
    path: str
    how: str
    clashes: list[Clash]
    name: str = ""
    culprit: int | None = None


def excerpt(lines: list[bytes], first: int, last: int) -> str:
    return b"".join(lines[max(first - 1, 0) : last][:8]).decode(errors="replace").rstrip()

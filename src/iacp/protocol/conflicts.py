"""Conflicts between the work of two checkouts, and the words for them that need no hub."""

from datetime import datetime
from typing import Annotated, Literal, TypeVar

from pydantic import Field

from iacp.protocol import limits
from iacp.protocol.fields import Id, Line, Path
from iacp.protocol.quoting import label
from iacp.protocol.records import Record

T = TypeVar("T")
Pair = Annotated[list[T], Field(min_length=2, max_length=2)]
Lines = Annotated[list[Id], Field(max_length=2)]

_HOW = {
    "content": "both changed the same lines",
    "add/add": "both added it",
    "delete": "one deleted it and the other changed it",
    "rename": "a rename is in the way",
    "removed": "removed, renamed or moved",
    "signature": "changed the parameters of",
}


class ConflictSide(Record):
    """A checkout, whose `place` is its host and root, or else the default branch. `agents` made its change."""

    place: Path | None = None
    branch: Line | None = None
    agents: Annotated[list[Line], Field(max_length=limits.AUTHORS)] = []

    @property
    def title(self) -> str:
        return label(self.branch or self.place or "the default branch")


class ConflictSpot(Record):
    """`lines` are the first and the last, or none for the whole file."""

    path: Path
    lines: Lines = []

    def __str__(self) -> str:
        numbers = "-".join(map(str, dict.fromkeys(self.lines)))
        return f"{label(self.path)}:{numbers}" if numbers else label(self.path)


class ConflictPart(Record):
    """One place of a conflict on each side. `base` are its lines in the version that both started from."""

    spots: Pair[ConflictSpot]
    base: Lines = []


class ConflictFacts(Record):
    """`how` says what happened to the `path`, or to the `name` in it. `adapter` is the side that should give way.

    Of a `definition`, `culprit` is the side that changed it. Sides are counted from 0.
    """

    id: Annotated[str, Field(pattern="^[0-9a-f]{8}$")]
    kind: Literal["merge", "definition", "migration"]
    path: Path
    how: Line
    name: Line = ""
    sides: Pair[ConflictSide]
    parts: Annotated[list[ConflictPart], Field(min_length=1, max_length=limits.CONFLICT_PARTS)]
    adapter: Annotated[int, Field(ge=0, le=1)] = 0
    culprit: Annotated[int, Field(ge=0, le=1)] = 0


class Conflict(ConflictFacts):
    """Unless it `is_certain`, only line ranges from two machines were compared. `text` says it in words."""

    repo: str
    since: datetime
    is_certain: bool = True
    text: str = ""


def claim(facts: ConflictFacts, names: list[str], is_certain: bool = True) -> str:
    """What is wrong, with each side called by its name."""
    path, name, both = label(facts.path), label(facts.name), " and ".join(names)
    how = _HOW.get(facts.how) or label(facts.how)
    if not is_certain:
        return f"{both} may conflict in {path}: they are on two machines, and have changed the same lines of it"
    if facts.kind == "merge":
        return f"{both} have a merge conflict in {path}: {how}"
    if facts.kind == "migration":
        return f"{both} have each added a migration with the {how} {name} in {path}, and only one of those can apply"
    culprit, user = names[facts.culprit], names[1 - facts.culprit]
    return f"{culprit} {how} {name} in {path}, which new code of {user} uses. That merges cleanly, and then breaks"


def describe(facts: ConflictFacts, is_certain: bool = True) -> str:
    """For a person."""
    names = [side.title for side in facts.sides]
    if names[0] == names[1]:
        names = [label(side.place or "the default branch") for side in facts.sides]
    return f"{claim(facts, names, is_certain)}."

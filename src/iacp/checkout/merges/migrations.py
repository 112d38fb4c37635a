"""Two new migrations that claim the same place in a sequence. They merge cleanly, and then fail to apply."""

import ast
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from iacp.checkout.merges.cache import remembered
from iacp.checkout.merges.findings import Clash, Finding, Spot, excerpt
from iacp.checkout.merges.history import Edits, History, Version

_FOLDER = re.compile(r"(?:^|/)(?:\w*migrat\w*|alembic|versions)/", re.IGNORECASE)
# `0007_name.py`, `V7.1__name.sql`, or a folder `0007_name/`.
_NUMBERED = re.compile(r"(?P<folder>(?:.*/)?)V?(?P<number>\d+(?:\.\d+)*)(?:[_-][^/]*(?:/[^/]*)?|\.[a-z.]+)")
_PROSE = (".md", ".rst", ".txt")

# A folder, whether it is a "number" or a "parent" there, and which.
_Claim = tuple[str, str, str]


def clashing(history: History, edits: tuple[Edits, Edits]) -> list[Finding]:
    ours, theirs = (_new_migrations(one, other) for one, other in (edits, edits[::-1]))
    if not (ours and theirs):
        return []
    claims = [
        dict(each for path in sorted(new) for each in _claims(history, path, new[path])) for new in (ours, theirs)
    ]
    found: dict[tuple[str, str], Finding] = {}
    for claim in sorted(claims[0].keys() & claims[1].keys()):
        spots = claims[0][claim], claims[1][claim]
        finding = Finding("migration", claim[0] or ".", claim[1], [Clash(spots)], claim[2])
        found.setdefault((spots[0].path, spots[1].path), finding)
    return list(found.values())


def _new_migrations(edits: Edits, others: Edits) -> dict[str, Version]:
    """One that the other side has too is either the same, or a merge conflict."""
    added = {path: edit.new for path, edit in edits.items() if edit.new and not edit.old and path not in others}
    likely = (path for path in added if _FOLDER.search(path) or path.endswith(".sql"))
    return {path: added[path] for path in likely if not path.endswith(_PROSE)}


def _claims(history: History, path: str, version: Version) -> Iterator[tuple[_Claim, Spot]]:
    parents = (
        remembered(("parents", path, version), lambda: _parents(path, history.content(version)))
        if path.endswith(".py")
        else []
    )
    # Alembic goes by parents alone, whatever its files are called.
    if (numbered := _NUMBERED.fullmatch(path)) and not any(
        spot.text.startswith("down_revision") for _, spot in parents
    ):
        number = ".".join(str(int(each)) for each in numbered["number"].split("."))
        yield (numbered["folder"].rstrip("/"), "number", number), Spot(path)
    for parent, spot in parents:
        yield (posixpath.dirname(path), "parent", parent), spot


def _parents(path: str, source: bytes) -> list[tuple[str, Spot]]:
    """Alembic's `down_revision`, and Django's `dependencies` within its own app."""
    app, found = posixpath.basename(posixpath.dirname(posixpath.dirname(path))), []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    span = node.lineno, node.end_lineno or node.lineno
                    spot = Spot(path, span, excerpt(source.splitlines(keepends=True), *span))
                    found += [(parent, spot) for parent in _named_in(name, value, app)]
    return found


def _named_in(variable: str, value: ast.expr, app: str) -> Iterator[str]:
    for node in ast.walk(value):
        match variable, node:
            case "down_revision", ast.Constant(str(parent)):
                yield parent
            case "dependencies", ast.Tuple([ast.Constant(str(label)), ast.Constant(str(parent))]) if label == app:
                yield parent

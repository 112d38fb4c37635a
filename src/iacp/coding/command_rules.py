"""A repository's `.iacp.toml`, which says what lease a command needs. It comes with a clone, so it is only data."""

import os
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from iacp.checkout.shell.patterns import Pattern
from iacp.coding.tool_call import RULES_FILE
from iacp.protocol.quoting import quote

_LARGEST = 64 * 1024
_LONGEST_TEXT = 200
_KEYS = ("match", "lease", "reason")
_RESOURCE = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}:(?:[^\s/]*[^\s/.][^\s/]*(?:/|\Z))+", re.ASCII)
_HEADER = re.compile(r"""\s*\[\[\s*["']?command["']?\s*\]\]""")


class Rule(NamedTuple):
    """`where` is its file and line."""

    pattern: Pattern
    resources: list[str]
    reason: str
    where: str


class Rules(NamedTuple):
    """Those that hold, and a sentence or two for each mistake."""

    rules: list[Rule]
    mistakes: list[str]


class _Mistake(Exception):
    def __init__(self, key: str, what: str) -> None:
        super().__init__(what)
        self.key = key


def read(root: str) -> Rules:
    file = os.path.join(root, RULES_FILE)
    try:
        text = _text_of(file)
        tables = tomllib.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        return Rules([], [f"{file} cannot be read: {error}. No command takes a lease until that is corrected."])
    lines, commands = text.split("\n"), tables.pop("command", [])
    if not (isinstance(commands, list) and all(isinstance(each, dict) for each in commands)):
        tables["command"], commands = commands, []
    found = Rules([], [])
    for key in tables:
        where = f"{file}, line {_line_of(key, lines, 0)}"
        found.mistakes.append(f"{where}: {quote(key)} is ignored, since the file holds only [[command]] tables.")
    for table, start in zip(commands, _starts(lines), strict=False):
        try:
            found.rules.append(_rule(table, f"{file}, line {_line_of('lease', lines, start)}"))
        except _Mistake as mistake:
            where = f"{file}, line {_line_of(mistake.key, lines, start)}"
            found.mistakes.append(f"{where}: {mistake}. That command takes no lease until this is corrected.")
    return found


def _text_of(file: str) -> str:
    if not os.path.isfile(file) or os.path.getsize(file) > _LARGEST:
        raise ValueError(f"it must be a file of at most {_LARGEST >> 10} KiB")
    with open(file, encoding="utf-8-sig") as opened:
        return opened.read()


def _rule(table: dict[str, object], where: str) -> Rule:
    for key in (each for each in table if each not in _KEYS):
        raise _Mistake(key, f"{quote(key)} is none of `match`, `lease` and `reason`")
    try:
        pattern = Pattern(_text("match", table.get("match")))
    except ValueError as error:
        raise _Mistake("match", f"`match` {error}") from None
    named = table.get("lease")
    resources = [_text("lease", each) for each in (named if named and isinstance(named, list) else [named])]
    for wrong in (each for each in resources if not _RESOURCE.fullmatch(each)):
        raise _Mistake("lease", f"{quote(wrong)} is not a resource such as deploy:production")
    # As with `iacp run`, only the name: every member can read a reason.
    return Rule(pattern, resources, _text("reason", table.get("reason", pattern.name)), where)


def _text(key: str, value: object) -> str:
    if value is None:
        raise _Mistake("", f"`{key}` is missing")
    if not (isinstance(value, str) and "\n" not in value and len(value) <= _LONGEST_TEXT):
        raise _Mistake(key, f"`{key}` must be one line in quotes, of at most {_LONGEST_TEXT} characters")
    for unseen in (each for each in value if not each.isprintable()):
        raise _Mistake(key, f"`{key}` has the invisible character U+{ord(unseen):04X}")
    return value


def _starts(lines: list[str]) -> Iterator[int]:
    """The index of each table's first line. Tables that are written inline all start with their array."""
    yield from (index for index, line in enumerate(lines) if _HEADER.match(line))
    while True:
        yield _line_of("command", lines, 0) - 1


def _line_of(key: str, lines: list[str], start: int) -> int:
    """The number of the first line from there that sets the key, or else of that line. `tomllib` keeps none."""
    setting = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[]=.]""")
    return 1 + next((index for index in range(start, len(lines)) if key and setting.match(lines[index])), start)

"""The files that set-up writes. A client's settings are changed in place: link, mode, layout and the rest survive."""

import json
import os
import stat
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

import tomlkit

from iacp.coding.setup.json_text import spliced, without_comments
from iacp.coding.setup.toml_text import with_table
from iacp.local import home
from iacp.local.home import LocalError
from iacp.protocol.mcp import SERVER_NAME

Json = dict[str, Any]

_BOM = "\ufeff"
# For each file, the lists and objects that were empty until set-up put something in.
_FILLED = "filled.json"


class SettingsFile:
    """JSON, unless it is a `TomlFile`. Change `content` within `editing`, then `save`.

    Unless it `may_be_empty`, its client takes `{}` for a mistake, so it is deleted instead.
    """

    def __init__(self, path: Path, allows_comments: bool = False, may_be_empty: bool = True) -> None:
        self.path = path
        self._allows_comments = allows_comments
        self._may_be_empty = may_be_empty
        try:
            text = path.read_bytes().decode() if path.exists() else ""
            self._start, self._text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
            self.content, self._original = self._parse(), self._parse()
        except (OSError, ValueError) as error:
            raise self._unreadable(str(error)) from None
        if not isinstance(self.content, dict):
            raise self._unreadable("it is not a JSON object")

    @property
    def has_changed(self) -> bool:
        return bool(self.content != self._original)

    @property
    def by_hand(self) -> str:
        """The change, for a person to make."""
        steps = {"Take out": _only_in(self._original, self.content), "Add": _only_in(self.content, self._original)}
        return "\n".join(f"{verb}:\n{self._rendered(part).strip()}" for verb, part in steps.items() if part)

    @contextmanager
    def editing(self) -> Iterator[Json]:
        """The new text is made and read back here, so that nothing is saved unless it means what it should."""
        try:
            yield self.content
            self._keep_what_was_empty()
            if self.has_changed:
                self._text = self._rewritten()
            if self._parse() != self.content:
                raise ValueError
        except (AttributeError, TypeError, ValueError):
            raise self._unreadable("set-up cannot change it safely in the way that it is laid out") from None

    def save(self) -> None:
        filled = [keys for keys in (*self._filled(), *_empty_in(self._original)) if _at(self.content, keys)]
        if filled != (remembered := home.read(_FILLED)).get(str(self.path), []):
            home.write(_FILLED, {**remembered, str(self.path): filled})
        if self._may_be_empty or self._text.strip() != "{}" or self.path.is_symlink():
            write(self.path, (self._start + self._text).encode())
        else:
            self.path.unlink()

    def _filled(self) -> list[list[str]]:
        return list(home.read(_FILLED).get(str(self.path), []))

    def _keep_what_was_empty(self) -> None:
        """Taking an entry out drops what it leaves empty, which is right only for what set-up made."""
        for *parents, key in self._filled():
            if present := _at(self._original, [*parents, key]):
                parent = reduce(lambda at, name: at.setdefault(name, {}), parents, self.content)
                parent.setdefault(key, type(present)())

    def _parse(self) -> Any:
        return json.loads((without_comments(self._text) if self._allows_comments else self._text).strip() or "{}")

    def _rewritten(self) -> str:
        is_blank = not without_comments(self._text).strip()
        return spliced(f"{self._text}\n{{}}\n".lstrip() if is_blank else self._text, self.content)

    def _rendered(self, part: Json) -> str:
        return json.dumps(part, indent=2, ensure_ascii=False)

    def _unreadable(self, why: str) -> LocalError:
        return LocalError(f"Cannot use {self.path}: {why}. It was left as it is; mend it and run this again.")


class TomlFile(SettingsFile):
    """Only its one `table` can be changed."""

    def __init__(self, path: Path, table: list[str]) -> None:
        self._table = table
        super().__init__(path)

    def _parse(self) -> Any:
        return tomllib.loads(self._text)

    def _filled(self) -> list[list[str]]:
        """A table that the user wrote has a heading of its own, which stays."""
        return list(_empty_in(tomllib.loads(with_table(self._text, self._table, {}))))

    def _rewritten(self) -> str:
        return with_table(self._text, self._table, _at(self.content, self._table) or {})

    def _rendered(self, part: Json) -> str:
        return tomlkit.dumps(part)


class OwnFile:
    """A file of IACP's own, in a folder from which the client loads every one. With no `content`, it is deleted."""

    def __init__(self, path: Path, content: str | None) -> None:
        self.path = path
        self.content = content
        self.has_changed = content != self.present(path)
        self.by_hand = f"Make it:\n{content}" if content else "Delete it."

    @staticmethod
    def present(path: Path) -> str | None:
        try:
            return path.read_text(encoding="utf-8", errors="replace") if path.exists() else None
        except OSError as error:
            raise LocalError(f"Cannot use {path}: {error.strerror}. Mend it and run this again.") from None

    def save(self) -> None:
        if self.content is not None:
            write(self.path, self.content.encode())
            return
        self.path.unlink()
        if self.path.parent.name == SERVER_NAME and not any(self.path.parent.iterdir()):
            self.path.parent.rmdir()


File = SettingsFile | OwnFile


def set_entry(settings: Json, path: list[str], value: object) -> None:
    """None removes it, along with the objects that it leaves empty."""
    key, *rest = path
    if value is None and key not in settings:
        return
    if rest:
        inner = settings.setdefault(key, {})
        had_content = bool(inner)
        set_entry(inner, rest, value)
        if had_content and not inner:
            del settings[key]
    elif value is None:
        del settings[key]
    elif settings.get(key) != value:
        settings[key] = value


def _at(settings: Any, keys: list[str]) -> Any:
    return reduce(lambda at, key: at.get(key) if isinstance(at, dict) else None, keys, settings)


def _empty_in(settings: Json) -> Iterator[list[str]]:
    for key, value in settings.items():
        if value in ([], {}):
            yield [key]
        elif isinstance(value, dict):
            yield from ([key, *keys] for keys in _empty_in(value))


def _only_in(one: Any, other: Any) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        differing = {key: _only_in(value, other.get(key)) for key, value in one.items() if value != other.get(key)}
        return {key: value for key, value in differing.items() if value not in ([], {})}
    return [each for each in one if each not in other] if isinstance(one, list) and isinstance(other, list) else one


def is_read_only(path: Path) -> bool:
    """Its own mode counts too, although replacing it takes only the right to its folder."""
    target = path.resolve()
    folder = next(each for each in target.parents if each.exists())
    return not os.access(folder, os.W_OK) or (target.exists() and not target.stat().st_mode & stat.S_IWUSR)


def write(path: Path, content: bytes) -> None:
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    home.replace_file(str(target), content, mode)

"""A client's settings file, changed in place: its link, mode, layout and other content survive."""

import copy
import json
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from iacp.local import home
from iacp.local.home import LocalError

_BOM = "\ufeff"


class JsonFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._text = path.read_bytes().decode() if path.exists() else ""
            self.content: dict[str, Any] = json.loads(self._text.removeprefix(_BOM).strip() or "{}")
        except (OSError, ValueError) as error:
            raise self.unreadable(str(error)) from None
        if not isinstance(self.content, dict):
            raise self.unreadable("it is not a JSON object")
        self._original = copy.deepcopy(self.content)

    @property
    def has_changed(self) -> bool:
        return self.content != self._original

    @contextmanager
    def editing(self) -> Iterator[dict[str, Any]]:
        try:
            yield self.content
        except (AttributeError, TypeError):
            raise self.unreadable("its hooks, servers or permissions are not laid out as its client expects") from None

    def unreadable(self, why: str) -> LocalError:
        return LocalError(f"Cannot read {self.path}: {why}. It was left as it is; mend it and run this again.")

    def save(self) -> None:
        if not self.has_changed:
            return
        indent = re.search(r"^([ \t]+)\S", self._text, re.MULTILINE)
        text = json.dumps(self.content, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        if "\r\n" in self._text:
            text = text.replace("\n", "\r\n")
        # A JSON string may hold half of a surrogate pair, which only an escape can spell.
        write(self.path, (_BOM + text if self._text.startswith(_BOM) else text).encode(errors="backslashreplace"))


def write(path: Path, content: bytes) -> None:
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    home.replace_file(str(target), content, mode)

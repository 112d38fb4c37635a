"""Replaces one table in a TOML text. Every other line, comments included, stays where it is."""

import re
from typing import Any

import tomlkit

_HEADING = re.compile(r"\[\[?[\w\s.\"'/:@~+-]+\]")


def with_table(text: str, keys: list[str], content: dict[str, Any]) -> str:
    """It goes last, where it can swallow no key that follows. With no content it is taken out."""
    ours = re.compile(r"\[" + r"\.".join(rf'\s*"?{re.escape(key)}"?\s*' for key in keys) + "[].]")
    kept: list[str] = []
    is_ours = False
    for line in text.splitlines(keepends=True):
        if _HEADING.match(line):
            is_ours = bool(ours.match(line))
            if is_ours and kept and not kept[-1].strip():
                kept.pop()
        if not is_ours or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    rest = "".join(kept)
    if not content:
        return rest
    for key in reversed(keys):
        content = {key: content}
    gap = "" if not rest else "\n" if rest.endswith("\n") else "\n\n"
    table = gap + tomlkit.dumps(content)
    return rest + (table.replace("\n", "\r\n") if "\r\n" in text else table)

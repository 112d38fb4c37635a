"""Replaces one table in a TOML text. Every other line, comments included, stays where it is."""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit


def with_table(text: str, keys: list[str], content: dict[str, Any]) -> str:
    """It goes last, where it can swallow no key that follows. With no content it is taken out."""
    newline = "\r\n" if "\r\n" in text else "\n"
    kept: list[str] = []
    is_ours = False
    for statement, meaning in _statements(text):
        if statement.lstrip().startswith("["):
            is_ours = _is_within(meaning, keys)
            if is_ours and kept and not kept[-1].strip():
                kept.pop()
        if not (is_ours and meaning):
            kept.append(statement)
    if content:
        for key in reversed(keys):
            content = {key: content}
        kept += [newline * bool(kept), tomlkit.dumps(content).replace("\n", newline)]
    # A text that did not end its last line still does not, so that taking the table out gives the same bytes.
    return "".join(kept) if text.endswith("\n") or not text else "".join(kept).removesuffix("\n").removesuffix("\r")


def _statements(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each ends its line. Only the parser can tell a heading from a line inside a long string or array."""
    statement = ""
    for line in text.removesuffix("\n").split("\n") if text else []:
        statement += f"{line}\n"
        try:
            meaning = tomllib.loads(statement)
        except tomllib.TOMLDecodeError:
            continue
        yield statement, meaning
        statement = ""


def _is_within(heading: Any, keys: list[str]) -> bool:
    return not keys or (keys[0] in heading and _is_within(heading[keys[0]], keys[1:]))

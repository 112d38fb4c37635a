"""IACP's table in a TOML file of servers. Every other line, comments included, stays where it is."""

import re
from typing import Any

import tomlkit

from iacp.protocol.mcp import SERVER_NAME

_HEADING = re.compile(r"\[\[?[\w\s.\"'/:@~+-]+\]")
_OURS = re.compile(rf"\[\s*mcp_servers\s*\.\s*\"?{SERVER_NAME}\"?\s*[].]")


def with_server_table(text: str, server: dict[str, Any] | None) -> str:
    """Ours goes last, where it can swallow no key that follows. None takes it out."""
    kept: list[str] = []
    is_ours = False
    for line in text.splitlines(keepends=True):
        if _HEADING.match(line):
            is_ours = bool(_OURS.match(line))
            if is_ours and kept and not kept[-1].strip():
                kept.pop()
        if not is_ours or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    rest = "".join(kept)
    if server is None:
        return rest
    gap = "" if not rest else "\n" if rest.endswith("\n") else "\n\n"
    table = gap + tomlkit.dumps({"mcp_servers": {SERVER_NAME: server}})
    return rest + (table.replace("\n", "\r\n") if "\r\n" in text else table)

"""What a tool's `_meta` tells a host."""

from typing import Any, Literal

from mcp_types import Tool


def is_visible(tool: Tool, to: Literal["model", "app"]) -> bool:
    return to in _section(tool, "ui").get("visibility", ["model", "app"])


def widget_uri(tool: Tool) -> str | None:
    return _section(tool, "ui").get("resourceUri") or (tool.meta or {}).get("ui/resourceUri")


def opens_from_sidebar(tool: Tool) -> bool:
    return bool(widget_uri(tool)) and any(_section(tool, key).get("entrypoints") for key in ("openai/ui", "ui"))


def _section(tool: Tool, key: str) -> dict[str, Any]:
    return (tool.meta or {}).get(key) or {}

"""The layout in which several clients list hooks: under each event, groups of handlers, or else bare handlers."""

from iacp.coding.setup import launcher
from iacp.coding.setup.files import Json, set_entry
from iacp.protocol.mcp import HOOK_TOOL, SERVER_NAME


def group(handler: Json, matcher: str | None = None) -> Json:
    return {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}


def through_the_relay(client: str, event: str, *fields: str) -> dict[str, object]:
    """A handler that sends these fields of the payload to the relay, and starts no process."""
    values = {field.rpartition(".")[2]: f"${{{field}}}" for field in ("session_id", "cwd", *fields)}
    fixed = {"client": client, "hook_event_name": event}
    return {"type": "mcp_tool", "server": SERVER_NAME, "tool": HOOK_TOOL, "input": fixed | values}


def is_ours(handler: dict[str, object]) -> bool:
    return launcher.FILE in str(handler) or (handler.get("server"), handler.get("tool")) == (SERVER_NAME, HOOK_TOOL)


def set_hooks(settings: Json, groups: dict[str, list[Json]]) -> None:
    """Make `groups` our only hooks. Those that are already right keep their place."""
    hooks = settings.get("hooks", {})
    had_hooks = bool(hooks)
    for event in dict.fromkeys([*hooks, *groups]):
        present, wanted = hooks.get(event, []), groups.get(event, [])
        # An outdated group of ours is replaced where it stands, because a client may trust hooks by their place.
        missing = [group for group in wanted if group not in present]
        kept = []
        for group in present:
            if remains := group if group in wanted else _without_ours(group) or (missing and missing.pop(0)):
                kept.append(remains)
        kept += missing
        if kept:
            hooks[event] = kept
        elif present:
            del hooks[event]
    if hooks or had_hooks:
        set_entry(settings, ["hooks"], hooks or None)


def _without_ours(group: Json) -> Json | None:
    handlers = group.get("hooks", [group])
    theirs = [handler for handler in handlers if not is_ours(handler)]
    return group if theirs == handlers else {**group, "hooks": theirs} if theirs else None

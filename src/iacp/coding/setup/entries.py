"""IACP's entries in a settings document. Each function can be run twice, and undoes itself given nothing."""

from typing import Any

from iacp.coding.setup.launcher import is_ours

Json = dict[str, Any]


def group(handler: Json, matcher: str | None = None) -> Json:
    return {**({"matcher": matcher} if matcher else {}), "hooks": [handler]}


def set_hooks(settings: Json, groups: dict[str, list[Json]]) -> None:
    """Make `groups` our only hooks. Those that are already right keep their place."""
    hooks = settings.get("hooks", {})
    had_hooks = bool(hooks)
    for event in dict.fromkeys([*hooks, *groups]):
        present, wanted = hooks.get(event, []), groups.get(event, [])
        # An outdated group of ours is replaced where it stands, because Codex trusts hooks by their place.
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


def _without_ours(group: Json) -> Json | None:
    handlers = group.get("hooks", [])
    theirs = [handler for handler in handlers if not is_ours(handler)]
    return group if theirs == handlers else {**group, "hooks": theirs} if theirs else None

"""Changes a JSON text into one with a new value, and leaves the rest as it was typed, comments included."""

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Any
    value: Any
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Comments become spaces, so every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[0]) if found[1] else found[0], text)


def spliced(text: str, new: Any) -> str:
    indent = re.search(r"^([ \t]+)\S", text, re.MULTILINE)
    style = indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n"
    while json.loads(bare := without_comments(text)) != new:
        text = _one_change(text, bare, len(bare) - len(bare.lstrip()), new, *style)
    return text


def _one_change(text: str, bare: str, start: int, new: Any, unit: str, newline: str) -> str:
    old, end = _DECODER.raw_decode(bare, start)
    margin = re.match(r"[ \t]*", bare[bare.rfind("\n", 0, start) + 1 :])[0]  # type: ignore[index]

    def render(value: Any, margin: str) -> str:
        return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", newline + margin)

    if type(old) is not type(new) or not isinstance(old, dict | list):
        return text[:start] + render(new, margin) + text[end:]
    members = _members(bare, start, end)
    wanted = list(new.items()) if isinstance(new, dict) else list(enumerate(new))
    for position, member in enumerate(members):
        is_kept = member.key in new if isinstance(new, dict) else position < len(new)
        if is_kept and member.value == new[member.key]:
            continue
        is_dropped = not is_kept or (isinstance(new, list) and len(new) < len(old))
        # Of two members with one key, the later one counts.
        if is_dropped or any(later.key == member.key for later in members[position + 1 :]):
            return _without(text, bare, members, position, newline, margin)
        return _one_change(text, bare, member.value_start, new[member.key], unit, newline)
    key, value = next(each for each in wanted if each[0] not in {member.key for member in members})
    label = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(new, dict) else ""
    added = f"{newline}{margin}{unit}{label}{render(value, margin + unit)}"
    # After any comment that ends the last line, and with the comma before it.
    last = members[-1].end if members else start + 1
    tail = len(text[: end - 1].rstrip())
    # An empty one gains a line for its bracket, which goes again with its last member.
    closing = (newline + margin) * (tail == start + 1) + text[tail : end - 1]
    return text[:last] + "," * bool(members) + text[last:tail] + added + closing + text[end - 1 :]


def _members(bare: str, start: int, end: int) -> list[_Member]:
    def skip(position: int) -> int:
        return _SEPARATORS.match(bare, position).end()  # type: ignore[union-attr]

    members: list[_Member] = []
    position = skip(start + 1)
    while position < end - 1:
        key, after_key = _DECODER.raw_decode(bare, position) if bare[start] == "{" else (len(members), position)
        value, after = _DECODER.raw_decode(bare, skip(after_key))
        members.append(_Member(key, value, position, skip(after_key), after))
        position = skip(after)
    return members


def _without(text: str, bare: str, members: list[_Member], position: int, newline: str, margin: str) -> str:
    member = members[position]
    lead = len(text[: member.start].rstrip())
    found = _STRING_OR_COMMENT.finditer(text, member.start, member.end)
    if comments := "".join(f"{each[1]}{newline}" for each in found if each[1]):
        # They are the user's, so they move out of the member before it goes.
        bare_member = bare[member.start : member.end]
        return text[: member.start] + comments + bare_member + text[member.end :]
    # The line break that ends a comment must stay, unless another follows.
    if bare[lead - 1] == " " and not text[member.end :].lstrip(" \t,").startswith(("\r", "\n")):
        lead = member.start
    if position + 1 < len(members):
        comma = bare.index(",", member.end)
        return text[:lead] + text[member.end : comma] + text[comma + 1 :]
    if position == 0 and bare[lead - 1] in "[{":
        return text[:lead] + text[member.end :].removeprefix(newline + margin)
    comma = bare.rindex(",", 0, member.start) if position else lead
    return text[:comma] + text[comma + 1 : lead] + text[member.end :]

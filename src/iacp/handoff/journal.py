"""Each conversation's log: what was called, what it was told to do next, and whether the model did that."""

import re
from datetime import UTC, datetime
from typing import Any, Literal, Self

from key_value.aio.protocols import AsyncKeyValue
from key_value.aio.protocols.key_value import AsyncEnumerateKeysProtocol
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from iacp.handoff.replies import Reply
from iacp.handoff.results import Kind

MOST_ENTRIES = 300
LONGEST_TEXT = 200
MASK = "***"

_SECRET_NAME = re.compile(
    r"secret|passw|passphrase|token|credential|authoriz|cookie|api.?key|private.?key|card.?n|iban|\b(cv[cv]|pin|otp|ssn)\b",
    re.IGNORECASE,
)
# Well-known prefixes, a password in a URL, a card's number, and any long run that mixes letters and digits.
_SECRET_TEXT = re.compile(
    r"(?i:bearer)\s+\S+|\b(?:sk|pk|rk|gh[pousr]|xox[a-z]|xapp|iacp)[-_][\w-]{8,}|\bAKIA\w{12,}|(?<=://)[^/\s@]+(?=@)"
    r"|\b(?:\d[ -]?){13,19}\b|\b(?=\w*\d)(?=\w*[A-Za-z])\w{24,}"
)


class Entry(BaseModel):
    at: datetime
    ms: int
    by: Literal["model", "widget"]
    tool: str
    arguments: dict[str, Any]
    directions: str
    kind: Kind
    next_tool: str | None = None
    error: str | None = None
    report: str | None = None

    @classmethod
    def of(cls, began: datetime, tool: str, arguments: dict[str, Any], reply: Reply, **facts: Any) -> Self:
        return cls(
            at=began,
            ms=round((datetime.now(UTC) - began).total_seconds() * 1000),
            tool=tool,
            arguments=masked(to_jsonable_python(arguments, fallback=str)),
            directions=masked(reply.directions.assistant_instruction),
            kind=reply.kind,
            next_tool=reply.tool,
            error=reply.code,
            **facts,
        )


def masked(value: Any) -> Any:
    match value:
        case dict():
            return {
                name: MASK if _SECRET_NAME.search(name.replace("_", " ")) else masked(each)
                for name, each in list(value.items())[:30]
            }
        case list():
            return [masked(each) for each in value[:10]]
        case str():
            return _SECRET_TEXT.sub(MASK, value[: 2 * LONGEST_TEXT])[:LONGEST_TEXT]
    return value


async def append(store: AsyncKeyValue, app_name: str, key: str, entry: Entry, ttl: float) -> None:
    earlier = (await store.get(key, collection=f"{app_name}-logs") or {}).get("entries", [])
    entries = [*earlier, entry.model_dump(mode="json", exclude_none=True)][-MOST_ENTRIES:]
    await store.put(key, {"entries": entries}, collection=f"{app_name}-logs", ttl=ttl)


async def read_all(store: AsyncKeyValue, app_name: str) -> dict[str, list[Entry]]:
    """By a name that opens nothing, with the most recently used conversation last."""
    if not isinstance(store, AsyncEnumerateKeysProtocol):
        raise ValueError(f"{type(store).__name__} cannot list its keys, so its logs cannot be read.")
    keys = await store.keys(f"{app_name}-logs")
    found = zip(keys, await store.get_many(keys, collection=f"{app_name}-logs"), strict=True)
    logs = [(key[:8], [Entry.model_validate(each) for each in log["entries"]]) for key, log in found if log]
    return dict(sorted(logs, key=lambda log: log[1][-1].at))


def followed(entries: list[Entry]) -> list[bool | None]:
    """For each entry, whether the model did as directed. None where the server cannot tell, or not yet."""

    def judge(entry: Entry, later: list[Entry]) -> bool | None:
        if entry.kind == "call":
            after = next((each for each in later if each.by == "model"), None)
            return after.tool == entry.next_tool if after else None
        if entry.kind == "wait" and entry.by == "model" and later:
            return later[0].by == "widget"
        return None

    return [judge(entry, entries[index + 1 :]) for index, entry in enumerate(entries)]

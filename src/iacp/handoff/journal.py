"""Each conversation's log: what was called, what it was told to do next, and whether the model did that."""

import hashlib
import json
import re
import secrets
from datetime import UTC, datetime
from typing import Any, Literal

from key_value.aio.protocols import AsyncKeyValue
from key_value.aio.protocols.key_value import AsyncEnumerateKeysProtocol
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from iacp.handoff.replies import Reply
from iacp.handoff.results import Kind

MOST_ENTRIES = 300
LONGEST_TEXT = 200
MASK = "***"
# In seconds: the same request again within this is taken for the host's own retry.
RETRY_WITHIN = 5

# The function has not returned, as after a kill; or it was not run; or it ran, and did not do what was pressed.
Outcome = Literal["unfinished", "replayed", "refused", "ignored"]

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
    """The model was sent `directions` and `widget_events`. A widget was given its `report`, which a host may lose.

    This is a stored format: a field may be added, with a default.
    """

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
    id: str | None = None
    outcome: Outcome | None = None
    is_repeat: bool = False
    widget_events: list[str] = []


class Line:
    """One call's place in the log. It is written before a write begins, and again when the call ends."""

    def __init__(self, by: Literal["model", "widget"], tool: str, given: dict[str, Any]) -> None:
        self.request = hashlib.sha256(json.dumps([tool, given], sort_keys=True, default=str).encode()).hexdigest()
        # Until they are parsed, nothing says which of them are secrets.
        self.arguments: dict[str, Any] = {name: f"<{type(value).__name__}>" for name, value in given.items()}
        self._id = secrets.token_hex(4)
        self._by = by
        self._tool = tool
        self._began = datetime.now(UTC)

    def entry(self, reply: Reply | None, outcome: Outcome | None) -> Entry:
        own = {name: value for name, value in self.arguments.items() if name not in ("conversation", "action_id")}
        entry = Entry(
            id=self._id,
            at=self._began,
            ms=round((datetime.now(UTC) - self._began).total_seconds() * 1000),
            by=self._by,
            tool=self._tool[:LONGEST_TEXT],
            arguments=masked(to_jsonable_python(own, fallback=str)),
            directions="",
            kind="done",
            outcome=outcome,
        )
        if reply is None:
            return entry
        entry.kind, entry.next_tool, entry.error = reply.kind, reply.tool, reply.code
        if self._by == "widget":
            entry.report = " ".join(reply.widget_events) or None
        else:
            entry.directions, entry.widget_events = masked(reply.directions.assistant_instruction), reply.widget_events
        return entry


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


async def append(store: AsyncKeyValue, app_name: str, key: str, entry: Entry, request: str, ttl: float) -> None:
    """It takes the place of the same call's unfinished entry."""
    log = await store.get(key, collection=f"{app_name}-logs") or {}
    entries = log.get("entries", [])
    if begun := next((each for each in entries if each.get("id") == entry.id), None):
        entries.remove(begun)
        entry.is_repeat = begun.get("is_repeat", False)
    elif entries and log.get("last_request") == request:
        last = Entry.model_validate(entries[-1])
        entry.is_repeat = (entry.at - last.at).total_seconds() - last.ms / 1000 < RETRY_WITHIN
    entries = [*entries, entry.model_dump(mode="json", exclude_defaults=True)][-MOST_ENTRIES:]
    await store.put(key, {"entries": entries, "last_request": request}, collection=f"{app_name}-logs", ttl=ttl)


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
        if later and later[0].is_repeat:  # Of the answers to a host's retries, the model gets only the last.
            return None
        if entry.kind == "call" and (after := next((each for each in later if each.by == "model"), None)):
            # The host may have lost a widget's report, so only following it shows that it arrived.
            return after.tool == entry.next_tool or (False if entry.by == "model" else None)
        if entry.kind == "wait" and entry.by == "model" and later:
            return later[0].by == "widget"
        return None

    return [judge(entry, entries[index + 1 :]) for index, entry in enumerate(entries)]

"""Which of Slack's events and messages matter, and what is kept of each until the hub has it. No I/O."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from iacp.slack.api import Json
from iacp.slack.ledger import DELETED, Arrival
from iacp.slack.markdown import words_of
from iacp.slack.posts import CHOOSE

_SPOKEN = {None, "bot_message", "thread_broadcast", "file_share", "me_message"}


class Said(BaseModel):
    """`author` is a member's ID, or the ID of the bot called `bot_name`."""

    kind: Literal["said"] = "said"
    author: str
    bot_name: str | None
    thread_ts: str
    words: str


class Clicked(BaseModel):
    kind: Literal["clicked"] = "clicked"
    author: str
    thread_ts: str | None
    question: int
    option: int
    revision: int = 0


BODY: TypeAdapter[Said | Clicked] = TypeAdapter(Annotated[Said | Clicked, Field(discriminator="kind")])


@dataclass(frozen=True)
class EventFilter:
    """`member` and `bot` are the bridge's own two IDs."""

    member: str
    bot: str

    def is_own(self, message: Json) -> bool:
        return message.get("user") == self.member or message.get("bot_id") == self.bot

    def in_envelope(self, payload: Json) -> Arrival | None:
        match payload:
            case {"type": "event_callback", "event": {"type": "message", "channel": str(channel)} as event}:
                return self._in_event(channel, event)
            case {"type": "block_actions", "actions": [{"block_id": block} as action]} if block == CHOOSE:
                where = payload["container"]
                pressed = dict(zip(("question", "option", "revision"), action["value"].split(":"), strict=False))
                click = Clicked(author=payload["user"]["id"], thread_ts=where.get("thread_ts"), **pressed)
                return Arrival(where["channel_id"], action["action_ts"], 0, click.model_dump_json())
        return None

    def _in_event(self, channel: str, event: Json) -> Arrival | None:
        match event:
            case {"subtype": "message_deleted", "deleted_ts": ts} | {"message": {"subtype": "tombstone", "ts": ts}}:
                return None if self.is_own(event.get("previous_message") or {}) else Arrival(channel, ts, DELETED)
            case {"subtype": "message_changed", "message": message}:
                is_same = words_of(message) == words_of(event.get("previous_message") or {})
                return None if is_same else self.in_message(channel, message, event["ts"])
        return self.in_message(channel, event)

    def in_message(self, channel: str, message: Json, changed_at: str | None = None) -> Arrival | None:
        ts, bot = message["ts"], message.get("bot_id")
        if message.get("subtype") == "tombstone":
            return Arrival(channel, ts, DELETED)
        if self.is_own(message) or message.get("subtype") not in _SPOKEN or not (bot or message.get("user")):
            return None
        bot_name = message.get("username") or (message.get("bot_profile") or {}).get("name") or "bot"
        said = Said(
            author=bot or message["user"],
            bot_name=bot_name if bot else None,
            thread_ts=message.get("thread_ts") or ts,
            words=words_of(message).encode(errors="replace").decode(),
        )
        version = changed_at or (message.get("edited") or message)["ts"]
        return Arrival(channel, ts, float(version), said.model_dump_json())

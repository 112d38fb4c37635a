"""How a hub message looks in Slack, and the marks by which each side's copy is known again. No I/O."""

from collections.abc import Callable

from iacp.protocol.records import Message
from iacp.slack import mrkdwn
from iacp.slack.api import Json
from iacp.slack.ledger import Link

CHOOSE = "iacp_choose"

_METADATA = "iacp_message"
# In bytes, which suits both a section's 3,000 characters and the 4,000 bytes of `chat.update`.
LONGEST = 3_000
# Slack's limits on a button's label and a sender's name.
_LABEL = 75
_USERNAME = 80
AS_TEXT = {"mrkdwn": False, "parse": "none", "link_names": False, "unfurl_links": False, "unfurl_media": False}


def contents(message: Message, member_called: Callable[[str], str | None], with_buttons: bool = True) -> list[Json]:
    """The `text` and `blocks` of each post that it takes. A deleted message takes none."""
    if message.deleted:
        return []
    lines = [f"From `{message.sender}`"] if len(message.sender) > _USERNAME else []
    if message.intent == "request" and message.to:
        asked = (f"<@{member}>" if (member := member_called(name)) else f"`{name}`" for name in message.to)
        lines.append(f"For {', '.join(asked)}")
    lines.append(mrkdwn.from_markdown(message.text))
    if any(len(option) > _LABEL for option in message.options):
        lines += [f"• {mrkdwn.escape(option)}" for option in message.options]
    posts: list[Json] = [{"text": text, "blocks": []} for text in mrkdwn.split("\n".join(lines), LONGEST)]
    if message.options and with_buttons:
        # Unless it is verbatim, Slack turns a bare @here in a block into the real thing.
        section = {"type": "section", "text": {"type": "mrkdwn", "text": posts[-1]["text"], "verbatim": True}}
        buttons = [_button(message, index) for index in range(len(message.options))]
        posts[-1]["blocks"] = [section, {"type": "actions", "block_id": CHOOSE, "elements": buttons}]
    return posts


def _button(question: Message, index: int) -> Json:
    option = question.options[index]
    label = option if len(option) <= _LABEL else f"{option[: _LABEL - 1]}…"
    return {
        "type": "button",
        "text": {"type": "plain_text", "text": label, "emoji": False},
        "action_id": f"option_{index}",
        "value": f"{question.id}:{index}" + f":{question.revision}" * bool(question.revision),
    }


def username(message: Message) -> str:
    return message.sender[:_USERNAME]


def version(message: Message) -> str:
    """It starts with the time of posting, which tells a message from another hub's with the same id."""
    return " ".join(f"{moment.timestamp():.6f}" for moment in (message.at, message.edited_at) if moment)


def is_copy_of(link: Link, message: Message) -> bool:
    return link.version.split()[0] == version(message).split()[0]


def metadata(bridge: str, message: Message, part: int) -> Json:
    facts = {"bridge": bridge, "message": message.id, "thread": message.thread, "part": part}
    return {"event_type": _METADATA, "event_payload": {**facts, "version": version(message)}}


def link_in_metadata(bridge: str, channel: str, post: Json) -> Link | None:
    marks = post.get("metadata") or {}
    facts = marks.get("event_payload") or {}
    if marks.get("event_type") != _METADATA or facts.get("bridge") != bridge:
        return None
    numbers = int(facts["message"]), int(facts["thread"]), int(facts["part"])
    return Link(channel, post["ts"], post.get("thread_ts") or post["ts"], *numbers, facts["version"])


def external_id(channel: str, ts: str, thread_ts: str) -> str:
    return f"slack/{channel}/{ts}/{thread_ts}"


def link_in_external_id(channel: str, message: Message) -> Link | None:
    """For a message that was written in that Slack channel."""
    match (message.external_id or "").split("/"):
        case ["slack", origin, ts, thread_ts] if origin == channel and message.via:
            return Link(channel, ts, thread_ts, message.id, message.thread, 0, version(message))
    return None

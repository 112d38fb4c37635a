"""Following the hub's events, and noting in the ledger which messages Slack must be shown."""

import logging
from collections.abc import Callable, Mapping
from contextlib import aclosing

from iacp.protocol.records import Message
from iacp.sdk import Refusal
from iacp.slack import posts
from iacp.slack.parties import Parties

log = logging.getLogger(__name__)

_CHANGES = {"message.posted", "message.edited", "message.deleted"}
# Other events are many, and harmless to read twice.
_SAVE_EVERY = 500


async def follow(parties: Parties, channels: Mapping[str, str], nudge: Callable[[str], None]) -> None:
    def note(seq: int, messages: list[Message]) -> None:
        due = []
        for message in messages:
            channel = channels[message.channel]
            if (link := posts.link_in_external_id(channel, message)) is None:
                due.append((channel, message))
            # The answer to posting it may have been lost, and a reply must find its thread all the same.
            elif not (message.deleted or parties.ledger.link_at(channel, link.ts)):
                parties.ledger.link(link)
            nudge(channel)
        parties.ledger.queue(seq, due)

    try:
        async with aclosing(parties.hub.events(after=parties.ledger.seq)) as events:
            async for event in events:
                if event.type in _CHANGES and event.data["channel"] in channels:
                    note(event.seq, [Message.model_validate(event.data)])
                elif event.seq % _SAVE_EVERY == 0:
                    note(event.seq, [])
    except Refusal as refusal:
        if refusal.code != "cursor_expired":
            raise
        log.warning("The hub no longer has the events that were missed, so its history is read instead.")
        seq = (await parties.hub.agents.list(limit=1)).seq
        note(seq, [each for name, channel in channels.items() for each in await _missed(parties, name, channel)])


async def _missed(parties: Parties, hub_channel: str, channel: str) -> list[Message]:
    """What is new, and what has changed since Slack was shown it."""
    progress, shown = parties.ledger.progress(channel), parties.ledger.versions(channel)
    page = await parties.hub.messages.history(channel=hub_channel)
    messages = page.messages
    while page.next and messages[0].id > progress.began_after:
        page = await parties.hub.messages.history(channel=hub_channel, cursor=page.next)
        messages = page.messages + messages
    # History leaves out what was deleted.
    for id in shown.keys() - {each.id for each in messages}:
        messages += (await parties.hub.messages.history(id=id)).messages
    changed = {each.id for each in messages if each.id in shown and shown[each.id] != posts.version(each)}
    return [
        each for each in messages if each.channel == hub_channel and (each.id > progress.newest or each.id in changed)
    ]

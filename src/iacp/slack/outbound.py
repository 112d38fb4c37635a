"""From the hub to one Slack channel. Slack is made to show each message as it now is, so a step can be repeated."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import aclosing

from iacp.protocol.records import Message
from iacp.sdk import Refusal
from iacp.slack import posts
from iacp.slack.api import Fault, Json, Refused, ShutOut
from iacp.slack.ledger import Departure, Link
from iacp.slack.parties import CLOCK_DRIFT, Parties, wait_for

log = logging.getLogger(__name__)

# Seconds in which a post that got no answer may still appear.
_LANDING = 2.0
# After so many faults, a message and its thread stand aside for so many seconds.
_FAULTS = 3
_ASIDE = 60.0
# Without these, Slack may find mentions in plain text. `chat.update` has other defaults than `chat.postMessage`.
_AS_WRITTEN = {"parse": "none", "link_names": False}

_CHANGES = {"message.posted", "message.edited", "message.deleted"}
# Other events are many, and harmless to read twice.
_SAVE_EVERY = 500


class Outbound:
    def __init__(self, parties: Parties, channel: str) -> None:
        self._parties = parties
        self._slack, self._ledger = parties.slack, parties.ledger
        self._channel = channel
        self._news = asyncio.Event()
        self._faults: Counter[int] = Counter()
        self._aside_until: dict[int, float] = {}

    def nudge(self) -> None:
        self._news.set()

    async def step(self) -> None:
        self._aside_until = {thread: until for thread, until in self._aside_until.items() if until > time.monotonic()}
        departure = self._ledger.next_departure(self._channel, but_threads=self._aside_until)
        if departure is None:
            await wait_for(self._news, _ASIDE)
            return
        try:
            await self._deliver(departure)
        except ShutOut:
            raise
        except Fault as fault:
            log.warning("Slack failed on message #%d: %s. It will be tried again.", departure.message, fault)
            self._faults[departure.id] += 1
            if self._faults[departure.id] >= _FAULTS:
                self._aside_until[departure.thread] = time.monotonic() + _ASIDE
            return
        except Refused as refusal:
            log.error("Slack refused message #%d: %s. It is only in the hub.", departure.message, refusal)
        except Refusal as refusal:
            if refusal.code != "not_found":
                raise
            log.warning("The hub no longer has message #%d.", departure.message)
        del self._faults[departure.id]
        self._ledger.departed(departure)

    async def _deliver(self, departure: Departure) -> None:
        if departure.tried_at:
            await self._look_for_post(departure.thread, departure.tried_at)
        message = await self._fetch(departure.message)
        is_new = not (message.deleted or self._ledger.parts(self._channel, message.id))
        if is_new and self._is_from_before(message):
            return
        if is_new and message.reply_to and not self._thread_ts(message.thread):
            await self._show_start(departure)
        await self._show(departure, message, with_buttons=is_new or not await self._answer_to(message))
        if message.reply_to and await self._answer_to(question := await self._fetch(message.reply_to)) == message.id:
            await self._remove_buttons(departure, question)

    async def _answer_to(self, question: Message) -> int | None:
        """The one that stands, if it has buttons."""
        found = (await self._parties.hub.inbox.deliveries(messages=[question.id])).progress if question.options else []
        return next((each.answer.id for each in found if each.answer), None)

    async def _look_for_post(self, thread: int, tried_at: float) -> None:
        """Slack has no idempotency key, so the only way to know whether a post landed is to look."""
        await asyncio.sleep(min(_LANDING, tried_at + _LANDING - time.time()))
        try:
            found = await self._slack.read(self._channel, self._thread_ts(thread), since=tried_at - CLOCK_DRIFT)
        except (Fault, ShutOut):
            raise
        except Refused as refusal:
            log.warning("Slack would not give thread #%d: %s. A post may appear twice.", thread, refusal)
        else:
            self._parties.recognise(self._channel, found)

    async def _show_start(self, departure: Departure) -> None:
        """The first message of a thread that began before the channel was mirrored."""
        start = await self._fetch(departure.thread)
        if link := posts.link_in_external_id(self._channel, start):
            if not start.deleted:
                self._ledger.link(link)
        elif self._is_from_before(start):
            await self._show(departure, start)

    async def _show(self, departure: Departure, message: Message, with_buttons: bool = True) -> None:
        contents = posts.contents(message, self._parties.people.member_called, with_buttons)
        links = self._ledger.parts(self._channel, message.id)
        # The posts that are there may have been cut in other places, so one cannot be changed or added alone.
        is_reshaped = not with_buttons or len(links) != len(contents)
        for part, content in enumerate(contents):
            if (link := links.pop(part, None)) is None:
                await self._post(departure, message, part, content)
            elif is_reshaped or link.version != posts.version(message):
                await self._update(link, content)
                self._ledger.link(link._replace(version=posts.version(message)))
        for link in sorted(links.values(), reverse=True):
            try:
                await self._slack.call("chat.delete", channel=self._channel, ts=link.ts)
            except Refused as refusal:
                if str(refusal) != "message_not_found":
                    raise
            self._ledger.unlink(link)

    async def _post(self, departure: Departure, message: Message, part: int, content: Json) -> None:
        thread_ts = self._thread_ts(message.thread)
        self._ledger.mark_tried(departure)
        answer = await self._slack.call(
            "chat.postMessage",
            channel=self._channel,
            thread_ts=thread_ts,
            username=posts.username(message),
            metadata=posts.metadata(self._ledger.id, message, part),
            text=content["text"],
            blocks=content["blocks"] or None,
            unfurl_links=False,
            unfurl_media=False,
            **_AS_WRITTEN,
        )
        ts = answer["ts"]
        self._ledger.link(
            Link(self._channel, ts, thread_ts or ts, message.id, message.thread, part, posts.version(message))
        )

    async def _update(self, link: Link, content: Json) -> None:
        await self._slack.call("chat.update", channel=self._channel, ts=link.ts, **content, **_AS_WRITTEN)

    async def _remove_buttons(self, departure: Departure, question: Message) -> None:
        if self._ledger.parts(self._channel, question.id):
            await self._show(departure, question, with_buttons=False)

    async def _fetch(self, id: int) -> Message:
        return (await self._parties.hub.messages.history(id=id)).messages[0]

    def _is_from_before(self, message: Message) -> bool:
        return message.id <= self._ledger.progress(self._channel).began_after

    def _thread_ts(self, thread: int) -> str | None:
        link = self._ledger.link_in_hub_thread(self._channel, thread)
        return link.thread_ts if link else None


async def follow(parties: Parties, channels: Mapping[str, str], nudge: Callable[[str], None]) -> None:
    """Follows the hub's events, and notes in the ledger which messages Slack must be shown."""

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

"""From one Slack channel to the hub, oldest first. Every step can be repeated, so a crash doubles nothing."""

import asyncio
import logging
import re
import time
from functools import partial

from iacp.protocol.identity import HUB
from iacp.protocol.records import Message
from iacp.sdk import Refusal
from iacp.slack import markdown, mrkdwn, posts
from iacp.slack.api import Json, Outage, Refused
from iacp.slack.events import BODY, Clicked, Said
from iacp.slack.ledger import DELETED, Arrival, Link
from iacp.slack.parties import CLOCK_DRIFT, Parties, is_about_the_call, wait_for
from iacp.slack.people import bot_identity
from iacp.slack.status import status

log = logging.getLogger(__name__)

# Slack does not promise to deliver every event, even on a sound connection.
_CATCH_UP_EVERY = 600
_ADDRESS = re.compile(rf"```.*?```|`[^`\n]*`|(?<![\w@/.])@{HUB}[ \xa0:,]+[@`*]*([\w.@:-]*\w)", re.DOTALL)
_NUMBER = re.compile(r"\s*#(\d{1,18})\b")
_STATUS = re.compile(rf"\s*@{HUB}\W+status\W*", re.IGNORECASE)

# History lists no replies, so threads are found by their first messages, this many seconds back.
_THREAD_LIFE = 7 * 86_400


class Inbound:
    def __init__(self, parties: Parties, channel: str, hub_channel: str) -> None:
        self._parties = parties
        self._hub, self._ledger = parties.hub, parties.ledger
        self._channel = channel
        self._hub_channel = hub_channel
        self._news = asyncio.Event()
        self._connections = 0
        self._caught_up_on = 0
        self._caught_up_at = time.monotonic()

    def hear(self, arrival: Arrival) -> None:
        self._ledger.hear([arrival])
        self._news.set()

    def note_connection(self) -> None:
        self._connections += 1
        self._news.set()

    def nudge(self) -> None:
        self._news.set()

    async def step(self) -> None:
        connection = self._connections
        is_due = connection > self._caught_up_on or time.monotonic() > self._caught_up_at + _CATCH_UP_EVERY
        # What a new connection brings must wait for what was said before it, or a thread would be out of order.
        if connection and is_due:
            await catch_up(self._parties, self._channel)
            self._caught_up_on, self._caught_up_at = connection, time.monotonic()
        elif connection and (arrival := self._ledger.next_arrival(self._channel)):
            await self._deliver(arrival)
        else:
            await wait_for(self._news, _CATCH_UP_EVERY / 10)

    async def _deliver(self, arrival: Arrival) -> None:
        link = self._ledger.link_at(self._channel, arrival.ts)
        body = None if arrival.version == DELETED else BODY.validate_json(arrival.body)
        if isinstance(body, Said) and body.thread_ts != arrival.ts and not self._thread(body):
            await fetch_thread(self._parties, self._channel, body.thread_ts)
            if self._ledger.next_arrival(self._channel) != arrival:
                return
        try:
            match body:
                case Clicked():
                    await self._choose(body)
                case Said() if link:
                    await self._edit(link.message, body)
                case Said():
                    await self._post(arrival.ts, body)
                case None if link:
                    await self._hub.messages.delete(id=link.message)
                    self._ledger.unlink(link)
        except Refusal as refusal:
            if not is_about_the_call(refusal):
                raise
            log.warning("The hub refused %s of %s: %s.", arrival.ts, self._channel, refusal.code)
            if body:
                await self._tell(body, arrival.ts, f"The hub did not take that. {refusal.detail}")
        self._ledger.arrived(arrival)

    async def _post(self, ts: str, said: Said) -> None:
        text, thread = await self._text(said), self._thread(said)
        # From before the channel was mirrored, and fetched only as the start of a thread that has gone on since.
        is_old = float(ts) < self._ledger.progress(self._channel).since - CLOCK_DRIFT
        is_live = not (is_old or said.bot_name)
        if not text.strip():
            return
        if _STATUS.fullmatch(text) and is_live:
            await self._tell(said, ts, await status(self._hub))
            return
        named = await self._question_named(thread.thread, text) if thread and is_live else None
        post = partial(
            self._hub.acting_as(await self._sender(said)).messages.post,
            text=text,
            channel=None if thread else self._hub_channel,
            reply_to=named.id if named else thread.thread if thread else None,
            # One that was edited after this was written is not the one that was read.
            revision=(0 if (named.edited_at or named.at).timestamp() > float(ts) else named.revision)
            if named
            else None,
            as_of=float(ts) if thread else None,
            external_id=posts.external_id(self._channel, ts, said.thread_ts),
            in_person=self._is_linked(said),
        )
        to = list(filter(None, _ADDRESS.findall(text))) if is_live else []
        try:
            posted = await post(to=to, intent=None if is_live else "inform")
            remarks = posted.warnings if to or (thread and is_live) else []
        except Refusal as refusal:
            if not (to and is_about_the_call(refusal)):
                raise
            posted = await post(intent="inform")
            remarks = [refusal.detail, f"Your message is kept as chat. `@{HUB} status` lists the agents."]
        message = posted.message
        # It was posted before a crash, and edited since.
        if message.text != text and not message.deleted:
            await self._edit(message.id, said)
        self._ledger.link(
            Link(self._channel, ts, said.thread_ts, message.id, message.thread, 0, posts.version(message))
        )
        if remarks:
            await self._tell(said, ts, " ".join(remarks))

    async def _question_named(self, thread: int, text: str) -> Message | None:
        """Slack can only reply to a thread, so a reply names the question that it means: "#12 yes"."""
        named = _NUMBER.match(text)
        in_thread = (await self._hub.messages.history(thread=thread)).messages if named else []
        return next(
            (each for each in in_thread if named and each.id == int(named[1]) and each.intent == "request"), None
        )

    async def _edit(self, id: int, said: Said) -> None:
        # Only a message's author can edit it in Slack. The configuration may name them otherwise than it did.
        is_theirs = (await self._hub.messages.history(id=id)).messages[0].sender == (sender := await self._sender(said))
        editor = self._hub.acting_as(sender) if is_theirs else self._hub
        await editor.messages.edit(id=id, text=await self._text(said), in_person=self._is_linked(said))

    async def _choose(self, click: Clicked) -> None:
        (question,) = (await self._hub.messages.history(id=click.question)).messages
        if click.option not in range(len(question.options)):
            await self._tell(click, None, "That question has been withdrawn.")
            return
        await self._hub.acting_as(await self._parties.people.name_of(click.author)).messages.post(
            reply_to=question.id,
            choice=question.options[click.option],
            revision=click.revision,
            external_id=f"slack-click/{click.question}/{click.option}/{click.author}"
            + f"/{click.revision}" * bool(click.revision),
            in_person=self._is_linked(click),
        )

    def _is_linked(self, cause: Said | Clicked) -> bool:
        """Whether the configuration says whose account this is. Only then do their words carry their authority."""
        return cause.author in self._parties.people.linked.values()

    def _thread(self, said: Said) -> Link | None:
        return self._ledger.link_in_slack_thread(self._channel, said.thread_ts)

    async def _sender(self, said: Said) -> str:
        if said.bot_name:
            return bot_identity(said.bot_name, said.author)
        return await self._parties.people.name_of(said.author)

    async def _text(self, said: Said) -> str:
        names = {member: await self._parties.people.name_of(member) for member in markdown.mentioned(said.words)}
        return markdown.to_markdown(said.words, names)

    async def _tell(self, cause: Said | Clicked, ts: str | None, text: str) -> None:
        """Only its author sees this, and it is not worth holding up the channel for."""
        if isinstance(cause, Said) and cause.bot_name:
            return
        thread_ts = None if cause.thread_ts == ts else cause.thread_ts
        try:
            for part in mrkdwn.split(mrkdwn.escape(text), posts.LONGEST):
                await self._parties.slack.call(
                    "chat.postEphemeral", channel=self._channel, user=cause.author, thread_ts=thread_ts, text=part
                )
        except (Refused, Outage) as error:
            log.warning("A note for %s did not reach %s: %s", cause.author, self._channel, error)


async def catch_up(parties: Parties, channel: str) -> None:
    """Reads from Slack's history what its events may not have brought."""
    started = time.time()
    since = parties.ledger.progress(channel).read_until
    horizon = since - _THREAD_LIFE

    def hear(messages: list[Json]) -> None:
        arrivals = (parties.event_filter.in_message(channel, each) for each in messages)
        parties.ledger.hear(
            each
            for each in arrivals
            if each and (float(each.ts) > since or (each.version > since and parties.ledger.link_at(channel, each.ts)))
        )

    try:
        first_messages = await parties.slack.read(channel, since=horizon)
    except Refused as refusal:
        log.warning("Slack would not give the history of %s: %s", channel, refusal)
        return
    hear(first_messages)
    threads = [each["ts"] for each in first_messages if float(each.get("latest_reply", 0)) > since]
    is_whole = True
    for thread_ts in [*threads, *parties.ledger.threads_across(channel, horizon)]:
        try:
            hear(await parties.slack.read(channel, thread_ts))
        except Refused as refusal:
            if str(refusal) != "thread_not_found":
                log.warning("Slack would not give thread %s of %s: %s", thread_ts, channel, refusal)
                is_whole = False
    if is_whole:
        parties.ledger.mark_read(channel, started - CLOCK_DRIFT)


async def fetch_thread(parties: Parties, channel: str, thread_ts: str) -> None:
    """For a reply in a thread that the hub does not have: whoever reads it must know what came before."""
    try:
        messages = await parties.slack.read(channel, thread_ts)
    except Refused as refusal:
        log.warning("Slack would not give thread %s of %s: %s", thread_ts, channel, refusal)
        return
    parties.recognise(channel, messages)
    parties.ledger.hear(filter(None, (parties.event_filter.in_message(channel, each) for each in messages)))

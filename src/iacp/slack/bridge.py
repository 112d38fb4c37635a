"""Putting the bridge together, and running it until a signal or a failure that only a person can mend.

    Slack's events   -> socket_mode -> ledger -> inbound  -> the hub
    the hub's events -> follow      -> ledger -> outbound -> Slack

Each channel has its own `Inbound` and `Outbound`, so trouble in one holds up no other. What can be checked
is checked at the start, so that a mistake is named then and not halfway through a conversation.
"""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, closing
from pathlib import Path

import aiohttp

from iacp.local.home import LocalError
from iacp.sdk import AsyncClient, Refusal
from iacp.sdk.signals import run_until_signal
from iacp.slack import posts
from iacp.slack.alerts import alert
from iacp.slack.api import BadToken, Outage, Refused, ShutOut, Slack, missing_scope, shut_out
from iacp.slack.config import SOURCES, Config, Tokens
from iacp.slack.events import EventFilter
from iacp.slack.inbound import Inbound
from iacp.slack.ledger import Ledger
from iacp.slack.manifest import NEEDED_SCOPES
from iacp.slack.outbound import Outbound, follow
from iacp.slack.parties import Parties, persist
from iacp.slack.people import PREFIX, People, bot_identity
from iacp.slack.socket_mode import listen

log = logging.getLogger(__name__)

_SLACK_TIMEOUT = aiohttp.ClientTimeout(total=30)


def run(config: Config, tokens: Tokens, state: Path) -> None:
    try:
        run_until_signal(_run(config, tokens, state))
    except sqlite3.Error as error:
        raise LocalError(f"{state} cannot be written: {error}.") from None
    except Outage as outage:
        raise LocalError(f"{outage} Check this machine's way to {config.api_url}.") from None
    except Refused as refusal:
        raise LocalError(f"Slack would not let the bridge start: {refusal}.") from None


async def _run(config: Config, tokens: Tokens, state: Path) -> None:
    async with AsyncExitStack() as stack:
        ledger = stack.enter_context(closing(Ledger(state)))
        hub = await stack.enter_async_context(AsyncClient(token=tokens.hub))
        session = await stack.enter_async_context(aiohttp.ClientSession(timeout=_SLACK_TIMEOUT))
        slack = Slack(session, str(config.api_url), tokens.bot, tokens.app)
        await check_hub(hub, config, ledger)
        event_filter = await check_slack(slack, config)
        parties = Parties(hub, slack, ledger, People(slack, ledger, config.people, event_filter.member), event_filter)
        await _begin(parties, config)
        await _mirror(parties, config)


async def _begin(parties: Parties, config: Config) -> None:
    pages = {id: await parties.hub.messages.history(channel=name, limit=1) for name, id in config.channels.items()}
    newest = {id: page.messages[0].id if page.messages else 0 for id, page in pages.items()}
    parties.ledger.begin(min(page.seq for page in pages.values()), newest)
    log.info("Mirroring %s.", ", ".join(f"{name} with {id}" for name, id in config.channels.items()))


async def _mirror(parties: Parties, config: Config) -> None:
    inbounds = {id: Inbound(parties, id, name) for name, id in config.channels.items()}
    outbounds = {id: Outbound(parties, id) for id in inbounds}

    def nudge(channel: str) -> None:
        inbounds[channel].nudge()
        outbounds[channel].nudge()

    try:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(persist(lambda: listen(parties, inbounds)))
            tasks.create_task(persist(lambda: follow(parties, config.channels, nudge)))
            tasks.create_task(persist(lambda: alert(parties)))
            for channel in inbounds:
                tasks.create_task(persist(inbounds[channel].step))
                tasks.create_task(persist(outbounds[channel].step))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


async def check_slack(slack: Slack, config: Config) -> EventFilter:
    me = await slack.call("auth.test")
    await slack.socket_address()
    granted = me.headers.get("X-OAuth-Scopes", ",".join(NEEDED_SCOPES)).replace(" ", "").split(",")
    if lacking := [scope for scope in NEEDED_SCOPES if scope not in granted]:
        raise missing_scope(", ".join(lacking))
    if problems := [problem async for problem in _problems(slack, config)]:
        raise LocalError("\n".join(dict.fromkeys(problems)))
    return EventFilter(member=me["user_id"], bot=me["bot_id"])


async def _problems(slack: Slack, config: Config) -> AsyncIterator[str]:
    for channel in config.channels.values():
        try:
            facts = (await slack.call("conversations.info", channel=channel))["channel"]
            if facts.get("is_archived") or not facts.get("is_member"):
                raise shut_out(channel, "is_archived" if facts.get("is_archived") else "not_in_channel")
            await slack.call("conversations.history", channel=channel, limit=1)
        except (ShutOut, BadToken) as problem:
            yield str(problem)
    for name, member in config.people.items():
        try:
            await slack.call("users.info", user=member)
        except Refused as refusal:
            yield f"Slack has no member {member} ({refusal}). Correct `people.{name}`."


async def check_hub(hub: AsyncClient, config: Config, ledger: Ledger) -> None:
    for name in (bot_identity("bot", "b0"), *config.people):
        try:
            # Acknowledging nothing changes nothing, and takes the same right as posting.
            await hub.acting_as(name).inbox.ack()
        except Refusal as refusal:
            if refusal.code == "unauthorized":
                raise LocalError(f"The hub refuses IACP_TOKEN. {SOURCES['IACP_TOKEN']}") from None
            if refusal.status >= 500:
                raise
            identities = ",".join([f"{PREFIX}*", *config.people])
            raise LocalError(
                f"IACP_TOKEN cannot speak for {name if name in config.people else 'those in Slack'}. "
                f"Make one that can: iacp token create slack --role bridge --identity '{identities}'"
            ) from None
    if not await _is_same_hub(hub, ledger):
        raise LocalError(f"{ledger.path} belongs to another hub or workspace. Move it away to start afresh.")


async def _is_same_hub(hub: AsyncClient, ledger: Ledger) -> bool:
    """In another, the ledger's ids would name other messages, and an edit or a deletion would hit those."""
    if (link := ledger.latest_link()) is None:
        return ledger.seq <= (await hub.agents.list(limit=1)).seq
    try:
        return posts.is_copy_of(link, (await hub.messages.history(id=link.message)).messages[0])
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
        return False

"""Putting the bridge together, and running it until a signal or a failure that only a person can mend.

    Slack's events   -> socket_mode -> ledger -> inbound  -> the hub
    the hub's events -> follow      -> ledger -> outbound -> Slack

Each channel has its own `Inbound` and `Outbound`, so trouble in one holds up no other.
"""

import asyncio
import logging
import sqlite3
from contextlib import AsyncExitStack, closing
from pathlib import Path

import aiohttp

from iacp.local.home import LocalError
from iacp.sdk import AsyncClient
from iacp.sdk.signals import run_until_signal
from iacp.slack.api import Outage, Refused, Slack
from iacp.slack.checks import check_hub, check_slack
from iacp.slack.config import Config, Tokens
from iacp.slack.inbound import Inbound
from iacp.slack.ledger import Ledger
from iacp.slack.outbound import Outbound, follow
from iacp.slack.parties import Parties, persist
from iacp.slack.people import People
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
            for channel in inbounds:
                tasks.create_task(persist(inbounds[channel].step))
                tasks.create_task(persist(outbounds[channel].step))
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None

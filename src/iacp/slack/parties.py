"""What every part of the bridge works with, and what each does when a side is away."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

from iacp.sdk import AsyncClient, HubUnavailable, Refusal
from iacp.slack import posts
from iacp.slack.api import Json, Outage, ShutOut, Slack
from iacp.slack.events import EventFilter
from iacp.slack.ledger import Ledger
from iacp.slack.people import People

log = logging.getLogger(__name__)

# How far this machine's clock may be from Slack's, in seconds.
CLOCK_DRIFT = 300

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0


@dataclass(frozen=True)
class Parties:
    hub: AsyncClient
    slack: Slack
    ledger: Ledger
    people: People
    event_filter: EventFilter

    def recognise(self, channel: str, messages: list[Json]) -> None:
        """Link the bridge's own posts among these, whose answers it may never have had."""
        for message in filter(self.event_filter.is_own, messages):
            link = posts.link_in_metadata(self.ledger.id, channel, message)
            if link and not self.ledger.link_at(channel, link.ts):
                self.ledger.link(link)


def is_about_the_call(refusal: Refusal) -> bool:
    """Any other refusal would meet the next call too."""
    return refusal.status not in (401, 429, 503) and refusal.code != "wrong_host"


async def persist(work: Callable[[], Awaitable[None]]) -> NoReturn:
    """Do the work again and again. It takes up from the ledger, so after an outage it can simply start over."""
    pause = _FIRST_PAUSE
    while True:
        started = time.monotonic()
        try:
            await work()
        except (Outage, ShutOut, HubUnavailable, Refusal) as error:
            if isinstance(error, Refusal) and error.status < 429:
                raise
            pause = _FIRST_PAUSE if time.monotonic() - started > _LONGEST_PAUSE else pause
            log.warning("%s Trying again in %g s.", error, pause)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        else:
            pause = _FIRST_PAUSE


async def wait_for(signal: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(signal.wait(), seconds)
    signal.clear()

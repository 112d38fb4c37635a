"""Reading from Slack's history what its events may not have brought."""

import logging
import time

from iacp.slack.api import Json, Refused
from iacp.slack.parties import CLOCK_DRIFT, Parties

log = logging.getLogger(__name__)

# History lists no replies, so threads are found by their first messages, this many seconds back.
_THREAD_LIFE = 7 * 86_400


async def catch_up(parties: Parties, channel: str) -> None:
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

"""A direct message to each linked person, once for each thing that needs them."""

import asyncio
import logging

from iacp.local.alerts import unalerted
from iacp.slack import mrkdwn, posts
from iacp.slack.api import Fault, Refused
from iacp.slack.parties import Parties

log = logging.getLogger(__name__)

# Some needs arise only with the passing of time, so there is no event to wait for.
LOOK_EVERY = 5.0


async def alert(parties: Parties) -> None:
    for name, member in parties.people.linked.items():
        needs = (await parties.hub.acting_as(name).attention.get()).needs
        for need in unalerted(needs, f"slack {parties.ledger.id} {member}"):
            lines = [f"Needs you: {need.title}", need.detail, need.next_step]
            text = mrkdwn.split(mrkdwn.escape("\n".join(filter(None, lines))), posts.LONGEST)[0]
            try:
                await parties.slack.call("chat.postMessage", channel=member, text=text, **posts.AS_TEXT)
            except Fault:
                break  # It is tried again at the next look.
            except Refused as refusal:
                log.warning("Slack would not take a direct message for %s: %s", name, refusal)
    await asyncio.sleep(LOOK_EVERY)

"""Asking a person, for as long as it takes."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TypedDict, Unpack

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.records import Message
from iacp.sdk.errors import HubUnavailable, Unanswered
from iacp.sdk.link import Link
from iacp.sdk.options import check_names, listed


class QuestionTerms(TypedDict, total=False):
    """`to` is by default the agent's own person. `wait` is how long to wait: by default, for ever."""

    options: Sequence[str]
    to: Sequence[str]
    channel: str
    wait: float | None


async def ask(link: Link, text: str, **terms: Unpack[QuestionTerms]) -> Message:
    import asyncio

    check_names(terms, QuestionTerms)
    wait = terms.get("wait")
    until = time.monotonic() + (math.inf if wait is None else wait)
    to, options = listed(terms.get("to", [])), listed(terms.get("options", []))
    try:
        asked = await link.call(ops.messages_ask(text=text, to=to, options=options, channel=terms.get("channel")))
        id = asked.question.id
        while asked.status == "waiting" and (left := until - time.monotonic()) > 0:
            try:
                asked = await link.call(ops.messages_ask(id=id, wait=min(left, limits.LONGEST_WAIT)))
            except HubUnavailable:  # The question outlives a restart of the hub.
                await link.sleep(0.5)
    except (asyncio.CancelledError, KeyboardInterrupt):
        await _stop_waiting(link)
        raise
    if asked.answer:
        return asked.answer
    if asked.status == "dismissed":
        raise Unanswered("dismissed", f"Question #{id} was closed without an answer.", "Take that as no approval.")
    await _stop_waiting(link)
    raise Unanswered("no_answer", f"Question #{id} has no answer yet.", "One that comes later will be in the inbox.")


async def _stop_waiting(link: Link) -> None:
    with suppress(HubUnavailable):
        await link.call(ops.agents_set_state(state="working"))

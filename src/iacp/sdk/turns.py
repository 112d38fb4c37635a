"""The five hooks around one run of an agent. The decorator and the framework adapters are made of this."""

import logging
import threading
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypedDict, TypeVar

from iacp.protocol import operations as ops
from iacp.protocol.answers import Briefing
from iacp.protocol.errors import Refusal
from iacp.protocol.records import Record
from iacp.sdk.endpoint import Settings
from iacp.sdk.errors import HubUnavailable
from iacp.sdk.leases import leased
from iacp.sdk.link import AsyncLink, BlockingLink, Link
from iacp.sdk.options import listed

log = logging.getLogger("iacp")

A = TypeVar("A", bound=Record)

# What a hub that is down or hung can add to a run.
TIMEOUT = 2.0

_running: Counter[str | None] = Counter()
_counting = threading.Lock()


class TurnOptions(TypedDict, total=False):
    """`leases` are held for each run, after waiting up to `wait` for them. Others see `detail` while it works.

    An agent that `remembers` its earlier runs is briefed only on what is new.
    """

    leases: Sequence[str]
    wait: float | None
    detail: str
    role: str
    channels: Sequence[str]
    remembers: bool
    url: str
    token: str


class Turn:
    """Once the hub has failed to answer, the turn goes on without it."""

    def __init__(self, link: Link, has_tools: bool) -> None:
        self.link = link
        self.briefing = ""
        self.is_connected = True
        self._has_tools = has_tools
        self._receipt: str | None = None
        self._last_hold: str | None = None

    async def confirm(self) -> None:
        """Say that the model has had the last text. Until then, a failed run loses no mail."""
        receipt, self._receipt = self._receipt, None
        if receipt:
            await self.tell(ops.receipts_confirm(receipt=receipt))

    async def gate(self) -> str:
        """Mail that the agent must see before it finishes, or nothing if it may."""
        await self.confirm()
        # Passing would show the agent as idle, so that is left to the last of its runs.
        while _running[self.link.endpoint.agent] == 1:
            verdict = await self.tell(ops.inbox_gate(tools=self._has_tools))
            if not (verdict and verdict.hold):
                break
            # Without tools it cannot answer a request, so a reminder would only cost another run.
            if self._has_tools or verdict.receipt != self._last_hold:
                self._last_hold = verdict.receipt
                return self.hand_over(verdict)
        return ""

    def hand_over(self, answer: Briefing | None) -> str:
        self._receipt = answer.receipt if answer else None
        return answer.text if answer else ""

    async def tell(self, call: ops.Call[A]) -> A | None:
        try:
            return await self.link.call(call) if self.is_connected else None
        except (HubUnavailable, Refusal) as error:
            if isinstance(error, Refusal) and not error.may_pass:
                raise
            self.is_connected = False
            log.warning("IACP is not protecting this run. %s", error.detail)
            return None


@asynccontextmanager
async def take_turn(
    link_type: type[BlockingLink | AsyncLink], agent: str, options: TurnOptions, has_tools: bool
) -> AsyncIterator[Turn]:
    link = link_type(Settings(options.get("url"), options.get("token"), agent, TIMEOUT, patience=0))
    turn, detail = Turn(link, has_tools), options.get("detail", "")
    async with AsyncExitStack() as stack:
        stack.push_async_callback(link.close)
        await stack.enter_async_context(_at_work(turn, options))
        if leases := listed(options.get("leases", [])):
            patient = link_type(Settings(options.get("url"), options.get("token"), agent))
            stack.push_async_callback(patient.close)
            await stack.enter_async_context(leased(patient, leases, reason=detail, wait=options.get("wait")))
        # After the wait for its leases, during which much may have been said.
        is_whole = not options.get("remembers", False)
        turn.briefing = turn.hand_over(await turn.tell(ops.briefing_get(whole=is_whole, tools=has_tools)))
        yield turn


@asynccontextmanager
async def _at_work(turn: Turn, options: TurnOptions) -> AsyncIterator[None]:
    identity = turn.link.endpoint.agent
    with _counting:
        _running[identity] += 1
    try:
        if "role" in options or "channels" in options:
            await turn.tell(ops.agents_join(role=options.get("role"), channels=listed(options.get("channels", []))))
        await turn.tell(ops.agents_set_state(state="working", detail=options.get("detail", "")))
        yield
    finally:
        with _counting:
            _running[identity] -= 1
        if not _running[identity]:
            await turn.tell(ops.agents_set_state(state="idle"))

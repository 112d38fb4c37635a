"""The two clients. Both are thin: what they do is in `link.py` and `leases.py`."""

import math
import time
from collections.abc import AsyncGenerator, Generator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager
from types import SimpleNamespace
from typing import Any, Self, TypedDict, TypeVar, Unpack

from iacp.protocol import limits
from iacp.protocol import operations as ops
from iacp.protocol.operations import Call
from iacp.protocol.records import Event, Message, Record
from iacp.sdk.endpoint import Settings
from iacp.sdk.errors import HubUnavailable, Unanswered
from iacp.sdk.leases import LeaseTerms, leased
from iacp.sdk.link import AsyncLink, BlockingLink, Link, finish
from iacp.sdk.namespaces import Awaiting, Calling, Operations
from iacp.sdk.options import check_names, listed
from iacp.sdk.renewal import HeldLease

A = TypeVar("A", bound=Record)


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
    await link.clean_up(lambda link: link.call(ops.agents_set_state(state="working")))


class _Linked:
    _link_type: type[BlockingLink | AsyncLink]

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        agent: str | None = None,
        *,
        timeout: float = Settings.timeout,
        patience: float = Settings.patience,
    ) -> None:
        self._link: Link = self._link_type(Settings(url, token, agent, timeout, patience))
        super().__init__(self)  # type: ignore[call-arg]

    @property
    def url(self) -> str:
        return self._link.endpoint.url

    @property
    def agent(self) -> str | None:
        """The identity that it acts as, or None for a person."""
        return self._link.endpoint.agent

    @property
    def is_read_only(self) -> bool:
        """True inside a coding client whose agent cannot be told."""
        return self._link.endpoint.is_read_only


class Client(_Linked, Operations[Calling]):
    """A hub's operations as methods, such as `client.messages.post(text="Q3 was 4.2M.")`.

    To have something alone, use `with client.lease("deploy:production"):`. A bare `leases.acquire` or `tasks.claim`
    succeeds for every process of one identity, unless each gives an `owner` of its own.

    What is not given is found as the command line finds it, and `agent` may be a bare name. A call that gets no
    answer is sent again under the same idempotency key for `patience` seconds, and then raises `HubUnavailable`.
    """

    _link_type = BlockingLink

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        finish(self._link.close())

    def call(self, call: Call[A], /, idempotency_key: str | None = None) -> A:
        return finish(self._link.call(call, idempotency_key))

    def acting_as(self, name: str) -> Operations[Calling]:
        """For a bridge: the operations as that person or bot."""
        caller: Any = SimpleNamespace(call=lambda call: finish(self._link.call(call, acting_as=name)))
        return Operations[Calling](caller)

    def events(self, after: int | None = None) -> Generator[Event]:
        """Every event after that number, or from now on, with no gap or repeat across reconnections."""
        events = self._link.events(after)
        try:
            while True:
                yield finish(anext(events))
        finally:
            finish(events.aclose())

    def ask(self, text: str, **terms: Unpack[QuestionTerms]) -> Message:
        """Ask a person, and wait as `blocked` for their reply. Its `choice` is set if they picked an option."""
        return finish(ask(self._link, text, **terms))

    @contextmanager
    def lease(self, *resources: str, **terms: Unpack[LeaseTerms]) -> Iterator[HeldLease]:
        """Waits for the lease, and keeps it for the block. If it was lost, leaving the block raises `LeaseLost`."""
        block = leased(self._link, list(resources), **terms)
        held = finish(block.__aenter__())
        try:
            yield held
        except BaseException as error:
            finish(block.__aexit__(type(error), error, error.__traceback__))
            raise
        finish(block.__aexit__(None, None, None))


class AsyncClient(_Linked, Operations[Awaiting]):
    """`Client` for asyncio: the same methods, awaited."""

    _link_type = AsyncLink

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._link.close()

    async def call(self, call: Call[A], /, idempotency_key: str | None = None) -> A:
        return await self._link.call(call, idempotency_key)

    def acting_as(self, name: str) -> Operations[Awaiting]:
        """For a bridge: the operations as that person or bot."""
        caller: Any = SimpleNamespace(call=lambda call: self._link.call(call, acting_as=name))
        return Operations[Awaiting](caller)

    def events(self, after: int | None = None) -> AsyncGenerator[Event]:
        """Every event after that number, or from now on, with no gap or repeat across reconnections."""
        return self._link.events(after)

    def lease(self, *resources: str, **terms: Unpack[LeaseTerms]) -> AbstractAsyncContextManager[HeldLease]:
        """Waits for the lease, and keeps it for the block. A loss cancels the block, and raises `LeaseLost`."""
        return leased(self._link, list(resources), **terms)

    async def ask(self, text: str, **terms: Unpack[QuestionTerms]) -> Message:
        """Ask a person, and wait as `blocked` for their reply. Its `choice` is set if they picked an option."""
        return await ask(self._link, text, **terms)

"""The five hooks around one run of an agent: as a decorator, and as the `Turn` that the adapters are made of."""

import inspect
import logging
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import wraps
from typing import Any, TypedDict, TypeVar, Unpack, cast

from iacp.protocol import operations as ops
from iacp.protocol.answers import Briefing
from iacp.protocol.errors import Refusal
from iacp.protocol.quoting import quote
from iacp.protocol.records import Record
from iacp.sdk.endpoint import Settings
from iacp.sdk.errors import HubUnavailable
from iacp.sdk.leases import leased
from iacp.sdk.link import AsyncLink, BlockingLink, Link, finish
from iacp.sdk.options import check_names, listed
from iacp.sdk.renewal import HeldLease

log = logging.getLogger("iacp")

A = TypeVar("A", bound=Record)

# What a hub that is down or hung can add to a run.
TIMEOUT = 2.0

# With no lock, which a fork could copy while it is held.
_running: set["Turn"] = set()
F = TypeVar("F", bound=Callable[..., Any])

_AGAIN = "Give your answer again, changed if this mail calls for it. Do not repeat work that is done."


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
    """Once the hub has failed to answer, the turn goes on without it. So it does in a forked child."""

    def __init__(self, link: Link, has_tools: bool) -> None:
        self.link = link
        self.briefing = ""
        self.is_connected = True
        self.held: HeldLease | None = None
        self._process = os.getpid()
        self._has_tools = has_tools
        self._receipt: str | None = None
        self._last_hold: str | None = None

    @property
    def is_alone(self) -> bool:
        """Whether this process has no other run of its agent."""
        others = ((each._process, each.link.endpoint.agent) for each in _running.copy() if each is not self)
        return (self._process, self.link.endpoint.agent) not in others

    async def confirm(self) -> None:
        """Say that the model has had the last text. Until then, a failed run loses no mail."""
        receipt, self._receipt = self._receipt, None
        if receipt:
            await self.tell(ops.receipts_confirm(receipt=receipt))

    async def gate(self) -> str:
        """Mail that the agent must see before it finishes, or nothing if it may."""
        await self.confirm()
        # Passing would show the agent as idle, so that is left to the last of its runs.
        while self.is_alone:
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
            return await self.link.call(call) if self.is_connected and os.getpid() == self._process else None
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
            block = leased(patient, leases, reason=detail, wait=options.get("wait"))
            turn.held = await stack.enter_async_context(block)
        # After the wait for its leases, during which much may have been said.
        is_whole = not options.get("remembers", False)
        turn.briefing = turn.hand_over(await turn.tell(ops.briefing_get(whole=is_whole, tools=has_tools)))
        yield turn


@asynccontextmanager
async def _at_work(turn: Turn, options: TurnOptions) -> AsyncIterator[None]:
    _running.add(turn)
    try:
        if "role" in options or "channels" in options:
            await turn.tell(ops.agents_join(role=options.get("role"), channels=listed(options.get("channels", []))))
        await turn.tell(ops.agents_set_state(state="working", detail=options.get("detail", "")))
        yield
    finally:
        _running.remove(turn)
        if turn.is_alone:
            await turn.tell(ops.agents_set_state(state="idle"))


def coordinated(agent: str, **options: Unpack[TurnOptions]) -> Callable[[F], F]:
    """Run a function as that agent: briefed, shown as working, holding its `leases`, and held at the gate.

    Its prompt is the parameter called `prompt`, or else its first. With the hub down it runs all the same,
    unless it has `leases`.
    """
    if not isinstance(agent, str):
        raise TypeError('coordinated needs the agent\'s name, as in @coordinated("reporter")')
    check_names(options, TurnOptions)

    def decorate(function: F) -> F:
        signature = inspect.signature(function)
        name = _prompt_parameter(function, signature)
        is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

        @wraps(function)
        async def run(*args: Any, **keywords: Any) -> Any:
            bound = signature.bind(*args, **keywords)
            bound.apply_defaults()
            if not isinstance(prompt := bound.arguments[name], str):
                raise TypeError(f"`{name}` is taken to be the prompt, and must be a str")

            async def ask(text: str) -> Any:
                bound.arguments[name] = text
                answer = function(*bound.args, **bound.kwargs)
                if inspect.iscoroutine(answer) and not is_async:
                    answer.close()
                    raise TypeError("it returned a coroutine, which would run after the hooks; make it `async def`")
                return await answer if is_async else answer

            return await _converse(AsyncLink if is_async else BlockingLink, agent, options, prompt, ask)

        return cast(F, run if is_async else wraps(function)(lambda *args, **keywords: finish(run(*args, **keywords))))

    return decorate


async def _converse(
    link_type: type[BlockingLink | AsyncLink],
    agent: str,
    options: TurnOptions,
    prompt: str,
    ask: Callable[[str], Awaitable[Any]],
) -> Any:
    async with take_turn(link_type, agent, options, has_tools=False) as turn:
        said = [turn.briefing, prompt] if turn.briefing else [prompt]
        answer = await ask("\n\n".join(said))
        while mail := await turn.gate():
            so_far = [] if options.get("remembers") else [*said, f"[IACP] You answered: {quote(str(answer))}"]
            said = [*so_far, f"{mail}\n{_AGAIN}"]
            answer = await ask("\n\n".join(said))
    return answer


def _prompt_parameter(function: Callable[..., Any], signature: inspect.Signature) -> str:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("coordinated needs a function that returns its answer, and a generator does not")
    names = [name for name in signature.parameters if name not in ("self", "cls")]
    if not names:
        raise TypeError("coordinated needs a function that takes a prompt")
    return "prompt" if "prompt" in names else names[0]

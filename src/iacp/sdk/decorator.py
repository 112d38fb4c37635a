"""The five hooks around a plain `prompt -> answer` function."""

import inspect
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any, TypeVar, Unpack, cast

from iacp.protocol.quoting import quote
from iacp.sdk.link import AsyncLink, BlockingLink, finish
from iacp.sdk.options import check_names
from iacp.sdk.turns import TurnOptions, take_turn

F = TypeVar("F", bound=Callable[..., Any])

_AGAIN = "Give your answer again, changed if this mail calls for it. Do not repeat work that is done."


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

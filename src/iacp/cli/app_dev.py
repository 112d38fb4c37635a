"""An app in the local host."""

import asyncio
import os
from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

import typer

from iacp.cli.output import say
from iacp.local.home import LocalError

Url = Annotated[str, typer.Argument(help="The app's MCP endpoint, such as http://127.0.0.1:8000/mcp.")]
TokenFrom = Annotated[str | None, typer.Option(metavar="VARIABLE", help="The variable that holds a bearer token.")]


def dev(
    url: Url,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. Default: a free one.")] = 0,
    token_from: TokenFrom = None,
    model: Annotated[str | None, typer.Option(help="A model to chat with, as Pydantic AI names it.")] = None,
) -> None:
    """Try an app in a local chat page, and see what its model would see."""
    token = token_for(url, token_from)
    if model and not find_spec("pydantic_ai"):
        raise LocalError("--model needs IACP's extra `pydantic-ai`: pip install '.[pydantic-ai]' in its folder.")
    with suppress(KeyboardInterrupt):
        asyncio.run(_host(url, port, token, model))


def token_for(url: str, token_from: str | None) -> str | None:
    if not url.startswith(("http://", "https://")):
        raise typer.BadParameter(f"{url} is not an http or https URL.", param_hint="URL")
    if token_from and not os.environ.get(token_from):
        raise typer.BadParameter(f"The variable {token_from} is not set.", param_hint="--token-from")
    return os.environ[token_from] if token_from else None


async def _host(url: str, port: int, token: str | None, model: str | None) -> None:
    from iacp.handoff.host.faults import switched_on
    from iacp.handoff.host.host import Host
    from iacp.handoff.host.server import HostError, Server
    from iacp.handoff.host.web import hosting

    try:
        host = Host(Server(url, token), switched_on())
        if model:
            from iacp.handoff.host.model import Model

            host.model = Model(model)
        async with hosting(host, port) as address:
            say(f"{host.chat.listing.name} is in the local host, until you press Ctrl-C. Open {address}")
            await asyncio.Event().wait()
    except HostError as error:
        raise LocalError(str(error)) from None

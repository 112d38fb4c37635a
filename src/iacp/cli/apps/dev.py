"""An app in the local host."""

import asyncio
from contextlib import suppress
from typing import Annotated

import typer

from iacp.cli.output import say
from iacp.cli.requirements import require_extra, token_for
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
    if model:
        require_extra("pydantic-ai", "pydantic_ai")
    with suppress(KeyboardInterrupt):
        asyncio.run(_host(url, port, token, model))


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

"""`iacp app dev`: the local host, around a running server or the app in this folder."""

import asyncio
import os
import sys
import threading
import webbrowser
from contextlib import AsyncExitStack, suppress
from typing import Annotated

import typer

from iacp.cli.options import require_extra, token_for
from iacp.cli.output import say
from iacp.local.home import LocalError

TokenFrom = Annotated[str | None, typer.Option(metavar="VARIABLE", help="The variable that holds a bearer token.")]


def dev(
    url: Annotated[str | None, typer.Argument(help="A running server's MCP endpoint. Default: run --app.")] = None,
    target: Annotated[str, typer.Option("--app", help="The app to run, as MODULE:NAME.")] = "app:app",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's port. Default: a free one.")] = 0,
    token_from: TokenFrom = None,
    model: Annotated[str | None, typer.Option(help="A model to chat with, as Pydantic AI names it.")] = None,
    opens: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in a browser.")] = True,
) -> None:
    """Try an app in a local chat page, and see what its model would see.

    With no URL it runs the app in this folder, and restarts it whenever a Python file changes.
    """
    token = token_for(url or "http://127.0.0.1", token_from)
    if model:
        require_extra("pydantic-ai", "pydantic_ai")
    with suppress(KeyboardInterrupt):
        asyncio.run(_host(url, target, port, token, model, opens))


async def _host(url: str | None, target: str, port: int, token: str | None, model: str | None, opens: bool) -> None:
    from iacp.cli.apps.runner import Runner
    from iacp.handoff.host.faults import switched_on
    from iacp.handoff.host.host import Host
    from iacp.handoff.host.server import HostError, Server
    from iacp.handoff.host.web import hosting, invite

    try:
        async with AsyncExitStack() as stack:
            runner = None
            if url is None:
                runner = await stack.enter_async_context(Runner(target))
                url = runner.url
            host = Host(Server(url, token), switched_on(), relists=True)
            if model:
                from iacp.handoff.host.model import Model

                host.model = Model(model)
            address = await stack.enter_async_context(hosting(host, port))
            say(f"{host.chat.listing.name} is in the local host, until you press Ctrl-C. Open {address}")
            if opens and _has_a_browser():
                # Some browsers' commands last as long as their window.
                threading.Thread(target=webbrowser.open, args=[invite(host, address)], daemon=True).start()
            await (runner.restart_on_changes(host) if runner else asyncio.Event().wait())
    except HostError as error:
        raise LocalError(str(error)) from None


def _has_a_browser() -> bool:
    """With no display, Python would start a text browser in this terminal."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))

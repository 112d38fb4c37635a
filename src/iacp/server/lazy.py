"""Endpoints that load after the API is up, because FastMCP takes seconds to import. Early callers wait for them."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send

from iacp.server import logs

# They load at the first request, or else after this many seconds, so that a hub's first callers have it to themselves.
UNASKED_AFTER = 10

# Two threads that import one package can deadlock.
_importing = asyncio.Lock()


class LazyEndpoint:
    """What that module's `create_app` makes of these arguments."""

    def __init__(self, module: str, *arguments: object) -> None:
        self._requested = asyncio.Event()
        self._module = module
        self._arguments = arguments
        self._app: asyncio.Future[Starlette] = asyncio.get_running_loop().create_future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._requested.set()
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def serve(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._requested.wait(), UNASKED_AFTER)
        try:
            async with _importing:
                app = await asyncio.to_thread(
                    lambda: importlib.import_module(self._module).create_app(*self._arguments)
                )
        except Exception as error:
            self._app.set_exception(error)
            return
        logs.take_over("fastmcp")
        async with app.router.lifespan_context(app):
            # Without this, each full collection walks all of FastMCP and stalls the hub for 150 ms.
            gc.freeze()
            self._app.set_result(app)
            await asyncio.Future()


@asynccontextmanager
async def serving_all(*endpoints: LazyEndpoint) -> AsyncIterator[None]:
    serving = [asyncio.create_task(each.serve()) for each in endpoints]
    yield
    for task in serving:
        task.cancel()
    await asyncio.wait(serving)

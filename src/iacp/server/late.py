"""Doors that open after the API, because FastMCP takes seconds to import. Early callers wait at them."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from starlette.applications import Starlette
from starlette.types import Receive, Scope, Send

from iacp.server import logs


class LateDoor:
    """What that module's `create_app` makes of these arguments."""

    def __init__(self, module: str, *arguments: object) -> None:
        self._module = module
        self._arguments = arguments
        self._app: asyncio.Future[Starlette] = asyncio.get_running_loop().create_future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await asyncio.shield(self._app)
        await app(scope, receive, send)

    async def open(self, stack: AsyncExitStack) -> None:
        try:
            app = await asyncio.to_thread(lambda: importlib.import_module(self._module).create_app(*self._arguments))
            logs.take_over("fastmcp")
            await stack.enter_async_context(app.router.lifespan_context(app))
            self._app.set_result(app)
        except Exception as error:
            self._app.set_exception(error)


@asynccontextmanager
async def opening(*doors: LateDoor) -> AsyncIterator[None]:
    async def serve() -> None:
        async with AsyncExitStack() as stack:
            for door in doors:
                await door.open(stack)
            # Without this, each full collection walks all of FastMCP and stalls the hub for 150 ms.
            gc.freeze()
            await asyncio.Future()

    serving = asyncio.create_task(serve())
    yield
    serving.cancel()
    with suppress(asyncio.CancelledError):
        await serving

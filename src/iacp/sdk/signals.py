"""The life of a process that serves until it is told to stop."""

import asyncio
import signal
import threading
from collections.abc import Awaitable
from contextlib import suppress


def run_until_signal(serving: Awaitable[None]) -> None:
    """SIGINT and SIGTERM cancel it, so that it can clean up."""

    async def run() -> None:
        task = asyncio.ensure_future(serving)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(run())

"""The life of a process that serves until it is told to stop."""

import asyncio
import os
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
            os.register_at_fork(after_in_child=_forget_signals)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(run())


def _forget_signals() -> None:
    """Or a forked worker that is told to stop would pass the signal to its parent's event loop, and live on."""
    if signal.set_wakeup_fd(-1) != -1:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)

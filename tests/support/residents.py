"""Resident agents: in a thread of the test, or as processes that can be killed."""

import asyncio
import sys
import threading
from contextlib import contextmanager, suppress

from iacp.sdk import serve_async
from tests.support.machine import eventually

_ECHO = """
import sys, time
from iacp.sdk import serve

def echo(prompt):
    time.sleep(0.05)
    return f"re: {prompt.message.text}"

serve(echo, sys.argv[1], claim_ttl=2)
"""


def has_joined(workspace, name):
    return any(agent.role == name for agent in workspace.admin.agents.list().agents)


@contextmanager
def resident(workspace, name, function, **options):
    loop = asyncio.new_event_loop()
    task = loop.create_task(
        serve_async(function, f"{name}@mac", url=workspace.url, token=workspace.agent_token, **options)
    )

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)
        loop.run_until_complete(loop.shutdown_asyncgens())

    (thread := threading.Thread(target=run)).start()
    try:
        eventually(lambda: has_joined(workspace, name))
        yield
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


def echoing_process(machine, name):
    return machine.start(sys.executable, "-c", _ECHO, name, forked=True)


def replies_to(workspace, message):
    thread = workspace.admin.messages.history(thread=message.thread).messages
    return [each.text for each in thread if each.reply_to == message.id and "@" in each.sender]

"""Takes the steps of a case of tests/sdk/test_both_languages.py, as web/sdk/tests/driver.ts does in TypeScript.

Its argument is JSON: a client's settings, and then the steps. It prints what happens, and is answered, in lines.
"""

import asyncio
import json
import signal
import sys
from operator import attrgetter

from iacp.sdk import AsyncClient, IacpError, coordinated

settings, *steps = json.loads(sys.argv[1])
runner = asyncio.Runner()
lines = asyncio.StreamReader(loop=runner.get_loop())


class Failed(Exception):
    pass


def say(kind, value=None):
    print(json.dumps([kind, value], default=lambda record: record.model_dump(mode="json")), flush=True)


async def hear():
    try:
        line = (await lines.readline()).decode().removesuffix("\n")
    except asyncio.CancelledError:
        say("interrupted")
        raise
    if line == "fail":
        raise Failed
    return line


async def ask(prompt):
    say("prompt", prompt)
    return await hear()


async def take(client, step, held=None):
    match step:
        case "call", operation, fields:
            say("answer", await attrgetter(operation)(client)(**fields))
        case "events", after:
            async for event in client.events(after):
                say("event", event)
        case "lease", resources, terms, *inner:
            async with client.lease(*resources, **terms) as lease:
                say("held", {"fence": lease.fence, "previous": lease.previous})
                for each in inner:
                    await take(client, each, lease)
        case "together", *inner:
            await asyncio.gather(*(take(client, each, held) for each in inner))
        case "note", text:
            held.note = text
        case ["pause"]:
            await hear()
        case "turn", options, prompt:
            hooks = coordinated(settings["agent"], url=settings["url"], token=settings["token"], **options)
            say("answer", await hooks(ask)(prompt))


async def main():
    loop = asyncio.get_running_loop()
    loop.add_signal_handler(signal.SIGINT, asyncio.current_task().cancel)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    try:
        async with AsyncClient(**settings) as client:
            for step in steps:
                await take(client, step)
        say("done")
    except asyncio.CancelledError:
        say("Cancelled", {})
    except IacpError as error:
        told = {"code": error.code, "detail": error.detail, "next_step": error.next_step}
        say(type(error).__name__, told | getattr(error, "facts", {}))
    except (Failed, TypeError) as error:
        say(type(error).__name__, {})


with runner:
    runner.run(main())

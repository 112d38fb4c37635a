"""Twenty minutes of steady, mixed traffic from agents that come and go, with the hub's size at each tenth of it.

Run it from the project's root: .venv/bin/python -m benchmarks.soak [MINUTES]
"""

import asyncio
import sys
import time
from itertools import count

import psutil
import uvloop

from benchmarks.load import Connection
from tests.support.machine import Machine

SEATS = 10
TURNS = 10
PAUSE = 0.5


async def sessions(hub, seat, turns):
    """One after another, each with a new identity, its own connections and a stream that it abandons."""
    for session in count():
        name = f"agent-{seat}-{session}"
        agent, waiter = [await Connection.as_agent(hub, name) for _ in range(2)]
        await agent.call("agents.join", checkout={"repo": "github.com/acme/shop", "root": f"/work/{seat}"})
        waiter.send("/v1/inbox.list", {"wait": 300, "after": 2**62})
        _, stream = await asyncio.open_connection("127.0.0.1", hub.http.base_url.port)
        stream.write(
            f"GET /v1/events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {hub.token}\r\n\r\n".encode()
        )
        for turn in range(TURNS):
            if receipt := (await agent.call("hooks.report", moment="prompt"))["receipt"]:
                await agent.call("receipts.confirm", receipt=receipt)
            await agent.call("hooks.report", moment="edit", paths=[f"/work/{seat}/src/{turn}.py"])
            lease = (await agent.call("leases.acquire", f"{time.time_ns():x}", resources=["db:orders"], wait=30))[
                "lease"
            ]
            await agent.call("messages.post", text=f"Turn {turn} of {name} is done.")
            await agent.call("leases.release", id=lease["id"])
            await agent.call("hooks.report", moment="stop")
            next(turns)
            await asyncio.sleep(PAUSE)
        await agent.call("agents.leave")
        for each in (agent.transport, waiter.transport, stream):
            each.close()


async def soak(hub, minutes):
    process, log, turns = psutil.Process(hub.process.pid), hub.machine.data / "iacp.db-wal", count()
    async with asyncio.TaskGroup() as group:
        seats = [group.create_task(sessions(hub, seat, turns)) for seat in range(SEATS)]
        print("minute   turns  memory MiB  descriptors  WAL MiB")
        for tenth in range(1, 11):
            await asyncio.sleep(6 * minutes)
            sizes = (
                f"{process.memory_info().rss / 2**20:11.1f} {process.num_fds():12} {log.stat().st_size / 2**20:8.1f}"
            )
            print(f"{tenth * minutes / 10:6.1f} {next(turns) - tenth + 1:7} {sizes}", flush=True)
        for seat in seats:
            seat.cancel()


if __name__ == "__main__":
    with Machine() as machine:
        (hub := machine.serve()).load_every_endpoint()
        uvloop.run(soak(hub, float(sys.argv[1]) if sys.argv[1:] else 20))

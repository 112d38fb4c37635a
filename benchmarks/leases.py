"""Acquire and release beside etcd's JSON gateway, and the time from a post to its waiting recipient.

Run it from the project's root, with etcd on the PATH: .venv/bin/python -m benchmarks.leases
"""

import asyncio
import statistics
import subprocess
import sys
import time
from base64 import b64encode
from itertools import count

import uvloop

from benchmarks.load import Connection, interleaved, quantile, timed
from tests.support.machine import Machine, eventually, free_port, is_listening
from tests.support.postgres import Postgres

ROUNDS, SECONDS = 10, 0.5
# For SQLite with so many connections, as multiples of etcd's.
CONNECTIONS, LEAST_RATE, MOST_P99 = 64, 0.5, 2
_keys = count(time.time_ns())


def start_etcd(machine):
    url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    addresses = [f"--listen-client-urls={url}", f"--advertise-client-urls={url}", f"--listen-peer-urls={peer}"]
    machine.start(
        "etcd",
        *addresses,
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
        stderr=subprocess.DEVNULL,
    )
    eventually(lambda: is_listening(int(url.rpartition(":")[2])))
    return url


async def on_etcd(url, number):
    connection, key = await Connection.to(url), b64encode(f"job/{number}".encode()).decode()
    claim = {
        "compare": [{"key": key, "target": "CREATE", "create_revision": 0}],
        "success": [{"request_put": {"key": key, "value": key}}],
    }

    async def cycle():
        assert (await connection.post("/v3/kv/txn", claim))["succeeded"]
        await connection.post("/v3/kv/deleterange", {"key": key})

    return cycle


async def on_the_hub(hub, number, with_keys=False):
    connection = await Connection.as_agent(hub, f"agent-{number}")

    async def cycle():
        lease = (
            await connection.call("leases.acquire", with_keys and f"{next(_keys):x}", resources=[f"job:{number}"])
        )["lease"]
        await connection.call("leases.release", with_keys and f"{next(_keys):x}", id=lease["id"])

    return cycle


async def against_etcd(etcd, on_sqlite, on_postgres, connections):
    """Gives each one's rate and p99, as multiples of etcd's."""
    numbers = range(connections)
    results = await interleaved(
        {
            "etcd": [await on_etcd(etcd, each) for each in numbers],
            "SQLite": [await on_the_hub(on_sqlite, each) for each in numbers],
            "SQLite, with keys": [await on_the_hub(on_sqlite, each, with_keys=True) for each in numbers],
            "PostgreSQL": [await on_the_hub(on_postgres, each) for each in numbers],
        },
        ROUNDS,
        SECONDS,
    )
    peer_rate, peer_times = results["etcd"]
    ratios = {}
    print(f"Acquire and release, {connections} at once")
    for name, (rate, times) in results.items():
        p99 = quantile(times, 0.99)
        ratios[name] = of_rate, of_p99 = rate / peer_rate, p99 / quantile(peer_times, 0.99)
        print(f"  {name:18} {rate:6.0f}/s {of_rate:5.2f}x   p99 {p99 * 1000:6.1f} ms {of_p99:5.2f}x")
    return ratios


async def post_to_recipient(hub):
    sender, recipient = await Connection.as_agent(hub, "sender"), await Connection.as_agent(hub, "recipient")
    writes, deliveries = [], []
    await recipient.call("agents.join")
    for number in range(500):
        waiting = asyncio.ensure_future(recipient.call("inbox.list", wait=10))
        writes.append(await timed(sender.call("notes.set", key="a", value=str(number))))
        await asyncio.sleep(0.002)
        posting = sender.send("/v1/messages.post", {"text": "Ready?", "to": ["recipient"]})
        deliveries.append(await timed(waiting))
        await posting
        await recipient.call("receipts.confirm", receipt=waiting.result()["receipt"])
    write, delivery = statistics.median(writes), statistics.median(deliveries)
    print(f"From a post to its waiting recipient {delivery * 1000:.2f} ms: {delivery / write:.2f}x one write")


def main():
    with Machine() as first, Postgres() as postgres, Machine(database=postgres.new_database()) as second:
        etcd, hubs = start_etcd(first), (first.serve(), second.serve())
        for hub in hubs:
            hub.load_every_endpoint()
        rate, p99 = uvloop.run(against_etcd(etcd, *hubs, CONNECTIONS))["SQLite"]
        uvloop.run(against_etcd(etcd, *hubs, 1))
        uvloop.run(post_to_recipient(hubs[0]))
    return int(rate < LEAST_RATE or p99 > MOST_P99)


if __name__ == "__main__":
    sys.exit(main())

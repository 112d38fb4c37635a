"""HTTP clients light enough that the server, and not they, is what gets measured."""

import asyncio
import json
import statistics
import time
from collections import defaultdict
from urllib.parse import urlsplit


class Connection(asyncio.Protocol):
    """One kept-alive connection, with one request at a time."""

    @classmethod
    async def to(cls, url, **headers):
        _, self = await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", urlsplit(url).port)
        self._head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        return self

    @classmethod
    async def as_agent(cls, workspace, name):
        return await cls.to(workspace.url, Authorization=f"Bearer {workspace.agent_token}", IACP_Agent=f"{name}@mac:1")

    def connection_made(self, transport):
        self.transport, self._received = transport, b""

    def data_received(self, data):
        self._received += data
        head, is_whole, body = self._received.partition(b"\r\n\r\n")
        if is_whole and len(body) >= int(head.lower().partition(b"content-length:")[2].partition(b"\r")[0]):
            self._received = b""
            if not self._answer.cancelled():
                self._answer.set_result((head[9:12], body))

    def send(self, path, body, key=None):
        content = body if isinstance(body, bytes) else compact(body)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{self._head}Content-Length: {len(content)}\r\n"
        self._answer = asyncio.get_running_loop().create_future()
        self.transport.write((head + (f"Idempotency-Key: {key}\r\n" if key else "") + "\r\n").encode() + content)
        return self._answer

    async def post(self, path, body, key=None):
        status, answer = await self.send(path, body, key)
        assert status == b"200", answer
        return json.loads(answer)

    async def call(self, operation, key=None, /, **fields):
        return await self.post(f"/v1/{operation}", fields, key)


def compact(body):
    return json.dumps(body, separators=(",", ":")).encode()


async def timed(work):
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def interleaved(contenders, rounds, seconds):
    """Each contender is a list of clients, and a client is a coroutine function that does one unit of work.

    They take turns of `seconds`, because a shared machine drifts. Gives each one's median rate, and its latencies.
    """
    rates, latencies = defaultdict(list), defaultdict(list)

    async def repeat(client, until, times):
        while time.perf_counter() < until:
            times.append(await timed(client()))

    for round in range(rounds + 1):
        for name, clients in contenders.items():
            times, began = [], time.perf_counter()
            await asyncio.gather(*(repeat(client, began + seconds, times) for client in clients))
            if round:  # The first warms up.
                rates[name].append(len(times) / (time.perf_counter() - began))
                latencies[name] += times
    return {name: (statistics.median(rates[name]), sorted(latencies[name])) for name in contenders}


def quantile(ordered, share):
    return ordered[int(share * (len(ordered) - 1))]

"""A TCP proxy that breaks connections on command. It is a process, so that busy clients do not slow it down."""

import asyncio
import itertools
import subprocess
import sys
from contextlib import suppress


class Proxy:
    """Each new connection goes to the next of `ports` that listens."""

    def __init__(self, machine, ports):
        self._process = machine.start(sys.executable, "-I", __file__, *ports, stdin=subprocess.PIPE)
        self.port = int(self._process.stdout.readline())

    def sever(self):
        """Resets every connection."""
        self._order("sever")

    def stall(self, seconds):
        """Holds everything back, and then delivers it, even if its sender has given up."""
        self._order("stall", seconds)

    def lose_requests(self, marker, count):
        """Hangs up instead of delivering that many requests with the marker. Returns how many came."""
        return int(self._order("lose", "requests", marker, count))

    def lose_answers(self, marker, count):
        """The same, but they are delivered, and it hangs up on their answers."""
        return int(self._order("lose", "answers", marker, count))

    def _order(self, *words):
        print(*words, file=self._process.stdin, flush=True)
        return self._process.stdout.readline()


class _Relay:
    PATIENCE = 5

    def __init__(self, ports):
        self._ports = ports
        self._turns = itertools.cycle(ports)
        self._writers = set()
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._losing = None
        self._marker = b""
        self._to_lose = 0

    async def sever(self):
        for writer in self._writers:
            writer.transport.abort()

    async def stall(self, seconds):
        self._flowing.clear()
        await asyncio.sleep(float(seconds))
        self._flowing.set()

    async def lose(self, what, marker, count):
        self._losing, self._marker, self._to_lose = what, marker.encode(), int(count)
        with suppress(TimeoutError):
            async with asyncio.timeout(self.PATIENCE):
                while self._to_lose:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
        unspent, self._to_lose = self._to_lose, 0
        return int(count) - unspent

    async def serve(self, from_client, to_client):
        if not (server := await self._connect()):
            to_client.close()
            return
        from_server, to_server = server
        is_marked = False

        def passes_request(data):
            nonlocal is_marked
            is_marked = self._to_lose > 0 and (is_marked or self._marker in data)
            return not (is_marked and self._loses("requests"))

        def passes_answer(_):
            return not (is_marked and self._loses("answers"))

        self._writers |= {to_client, to_server}
        await asyncio.gather(
            self._pump(from_client, to_server, passes_request), self._pump(from_server, to_client, passes_answer)
        )
        self._writers -= {to_client, to_server}

    def _loses(self, what):
        if is_lost := what == self._losing and self._to_lose > 0:
            self._to_lose -= 1
        return is_lost

    async def _connect(self):
        first = self._ports.index(next(self._turns))
        for port in self._ports[first:] + self._ports[:first]:
            with suppress(OSError):
                return await asyncio.open_connection("127.0.0.1", port)
        return None

    async def _pump(self, reader, writer, passes):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                await self._flowing.wait()
                if writer.is_closing() or not passes(data):
                    break
                writer.write(data)
                await writer.drain()
        await self._flowing.wait()
        writer.close()


async def _main(ports):
    relay = _Relay(ports)
    server = await asyncio.start_server(relay.serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    while order := (await asyncio.to_thread(sys.stdin.readline)).split():
        print(await getattr(relay, order[0])(*order[1:]), flush=True)


if __name__ == "__main__":
    import uvloop

    uvloop.run(_main([int(port) for port in sys.argv[1:]]))

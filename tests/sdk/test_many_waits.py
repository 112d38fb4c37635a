"""One client with more waits than a pool of HTTP connections has by default, which is 100."""

import asyncio
import sys

import pytest

from iacp.sdk import AsyncClient

pytestmark = pytest.mark.promise("bounded")

MANY = 105
JOBS = """
import asyncio, contextvars, itertools, resource, sys
from iacp.sdk import AsyncClient

jobs, descriptors = map(int, sys.argv[1:])
resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))
numbers = itertools.count()

async def job(client):
    async with client.lease(f"db:orders/{next(numbers)}") as held:
        return held.fence

async def main():
    async with AsyncClient() as client, AsyncClient() as onlooker, asyncio.timeout(100):
        async with client.lease("db:orders"):
            waiting = []
            while len(waiting) < jobs:
                waiting += [asyncio.create_task(job(client), context=contextvars.Context()) for _ in range(5)]
                while len((await onlooker.leases.list(limit=1000)).leases) <= len(waiting):
                    await asyncio.sleep(0.01)
        print(len(set(await asyncio.gather(*waiting))))

asyncio.run(main())
"""


@pytest.mark.slow
@pytest.mark.parametrize(("jobs", "descriptors"), [(MANY, 1024), (70, 64)])
def test_jobs_that_wait_for_a_lease_do_not_hold_up_its_release(machine, workspace, jobs, descriptors):
    hub = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token}
    assert machine.run(sys.executable, "-c", JOBS, jobs, descriptors, env=hub).stdout == f"{jobs}\n"


def test_nor_do_event_streams(workspace):
    async def hold_and_watch():
        async with AsyncClient(workspace.url, workspace.token) as client, asyncio.timeout(30):
            async with client.lease("db:orders"):
                streams = [client.events(after=0) for _ in range(MANY)]
                await asyncio.gather(*map(anext, streams))
            for stream in streams:
                await stream.aclose()

    asyncio.run(hold_and_watch())
    assert workspace.admin.leases.list().leases == []

"""What a block or a run inherits from the one around it."""

import asyncio
import sys

import pytest

from iacp.sdk import AsyncClient, LeaseDenied
from tests.compatibility.conftest import release  # noqa: F401
from tests.support.machine import RunningHub

pytestmark = pytest.mark.promise("exclusive")

TWO_THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
from iacp.sdk import Client, LeaseDenied

client = Client()

def enter(resources):
    try:
        with client.lease(*resources, wait=0):
            return "together"
    except LeaseDenied:
        return "apart"

for resources in map(str.split, sys.argv[1:]):
    with client.lease(*resources, wait=0), ThreadPoolExecutor() as pool:
        print(pool.submit(enter, resources).result())
"""


def under(machine, resource):
    return machine.command, "run", "--wait", "30", "--lease", resource, "--"


def as_agent(workspace):
    return {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": "ci@mac:1"}


def test_threads_under_a_run_share_only_what_its_lease_covers(machine, workspace):
    wanted = {
        "db:other": "apart",
        "ci:outer db:other": "apart",
        "ci:*": "apart",
        "ci:outer": "together",
        "ci:outer/tests": "together",
    }
    command = *under(machine, "ci:outer"), sys.executable, "-c", TWO_THREADS, *wanted
    assert machine.run(*command, env=as_agent(workspace)).stdout.split() == [*wanted.values()]
    assert workspace.admin.leases.list().leases == []


def test_a_run_is_inside_every_run_around_it_and_beside_the_others(machine, workspace):
    nested = *under(machine, "ci:outer"), *under(machine, "db:middle"), *under(machine, "ci:outer")
    # As a sibling of the middle run would have it.
    script = 'IACP_OWNER=${IACP_WITHIN%% *} IACP_WITHIN= "$0" run --wait 0 --lease db:middle true; echo $?'
    assert machine.run(*nested, "sh", "-c", script, machine.command, env=as_agent(workspace)).stdout == "75\n"


def test_a_deadlock_through_a_run_is_refused(machine, workspace):
    outer = machine.start(
        *under(machine, "ci:outer"), "sh", "-c", "echo $IACP_OWNER; sleep 100", env=as_agent(workspace)
    )
    inside = as_agent(workspace) | {"IACP_OWNER": outer.stdout.readline().strip()}
    for resource in ("db:other", "ci:outer"):
        workspace.agent("rival").leases.acquire(resources=[resource], queue=True)
    assert "deadlock" in machine.run(*under(machine, "db:other"), "true", env=inside, check=False).stderr


def side_by_side(workspace, outer, wanted, mode="exclusive"):
    """Within `outer`, one task enters `wanted`, and a second tries to. It gives what that holds once the first left."""

    async def first(agent, is_in, may_leave):
        async with agent.lease(*wanted):
            is_in.set()
            await may_leave.wait()

    async def job():
        is_in, may_leave = asyncio.Event(), asyncio.Event()
        async with (
            AsyncClient(workspace.url, workspace.agent_token, "a@mac") as agent,
            agent.lease(outer, mode=mode),
        ):
            beside = asyncio.create_task(first(agent, is_in, may_leave))
            await is_in.wait()
            try:
                async with agent.lease(*wanted, wait=0) as held:
                    may_leave.set()
                    await beside
                    return (await agent.leases.get(id=held.lease.id)).lease.status
            except LeaseDenied:
                may_leave.set()
                await beside
                return "denied"

    return asyncio.run(job())


@pytest.mark.parametrize(
    ("mode", "wanted", "outcome"),
    [
        ("exclusive", ["db:a/1", "db:other"], "denied"),
        ("exclusive", ["db:a"], "denied"),
        ("shared", ["db:a/1"], "denied"),
        ("exclusive", ["db:a/1/orders"], "granted"),
    ],
)
def test_tasks_in_a_block_share_only_what_its_lease_covers(workspace, mode, wanted, outcome):
    assert side_by_side(workspace, "db:a/1", wanted, mode) == outcome


def test_blocks_nest_on_a_releases_hub_too(machine, release):  # noqa: F811
    assert "listening" in machine.start(release.iacp, "serve", "--port", 0).stdout.readline()
    hub = RunningHub(machine)
    assert side_by_side(hub, "db:a", ["db:a"]) == "granted"
    assert side_by_side(hub, "db:a", ["db:other"]) == "denied"
    assert hub.admin.leases.list().leases == []

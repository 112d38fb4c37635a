"""However a block or a run is cut short, it leaves no lease and no place in line behind."""

import asyncio
import itertools
import signal
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import anyio
import pytest

from iacp.sdk import AsyncClient, Client, HubUnavailable, LeaseDenied
from tests.support.proxies import Withholding

pytestmark = pytest.mark.promise("bounded")

BLOCK = "from iacp.sdk import Client\nwith Client().lease('db:orders'): pass"


def holders(workspace):
    return [lease.holder for lease in workspace.admin.leases.list().leases]


def await_clean_up():
    for thread in threading.enumerate():
        if thread.name == "iacp-clean-up":
            thread.join()


@types.coroutine
def calling_at(suspension, action, coroutine):
    """Runs the coroutine, and calls `action` as it suspends for that time. It gives whether it got so far."""
    resume, value = coroutine.send, None
    for count in itertools.count():
        try:
            awaited = resume(value)
        except StopIteration:
            return count > suspension
        if count == suspension:
            action()
        try:
            resume, value = coroutine.send, (yield awaited)
        except BaseException as error:
            resume, value = coroutine.throw, error


@pytest.mark.parametrize("is_taken", [False, True])
@pytest.mark.parametrize("how", ["once", "at every await from then on"])
def test_a_block_may_be_cancelled_at_any_await(workspace, how, is_taken):
    others = [workspace.admin.leases.acquire(resources=["db:orders"]).lease.holder] if is_taken else []

    async def block(agent):
        with suppress(LeaseDenied):
            async with agent.lease("db:orders", wait=0.1):
                await asyncio.sleep(0)

    async def is_cancelled_at(suspension):
        async with AsyncClient(workspace.url, workspace.agent_token, "a@mac:1") as agent:
            with suppress(asyncio.CancelledError), anyio.CancelScope() as scope:
                cancel = asyncio.current_task().cancel if how == "once" else scope.cancel
                return await calling_at(suspension, cancel, block(agent))
        return True

    for suspension in itertools.count():
        if not asyncio.run(is_cancelled_at(suspension)):
            break
        await_clean_up()
        assert holders(workspace) == others, suspension
    assert suspension > 5


@pytest.fixture
def withholding(workspace):
    with ExitStack() as proxies:
        yield lambda marker, is_delivered: proxies.enter_context(Withholding(workspace, marker, is_delivered))


@pytest.mark.parametrize(
    ("program", "marker", "is_delivered"),
    [
        ("block", b"leases.acquire", True),
        ("block", b"leases.acquire", False),
        ("block", b"leases.release", False),
        ("run", b"leases.acquire", True),
    ],
)
def test_a_signal_while_a_request_is_under_way(machine, workspace, withholding, program, marker, is_delivered):
    proxy = withholding(marker, is_delivered)
    command, number = {
        "block": ([sys.executable, "-c", BLOCK], signal.SIGINT),
        "run": ([machine.command, "run", "--lease", "db:orders", "true"], signal.SIGTERM),
    }[program]
    process = machine.start(*command, env={"IACP_URL": proxy.url, "IACP_TOKEN": workspace.token})
    assert proxy.has_it.wait(60)
    process.send_signal(number)
    assert process.wait() != 0
    if marker == b"leases.acquire":
        proxy.deliver()
    assert holders(workspace) == []


def test_a_lease_whose_answer_was_lost_is_given_back(workspace, withholding):
    proxy = withholding(b"leases.acquire", is_delivered=True)
    with pytest.raises(HubUnavailable), Client(proxy.url, workspace.token, timeout=2, patience=0).lease("db:orders"):
        pytest.fail("it was entered")
    assert holders(workspace) == []


def test_a_waiter_whose_grant_was_lost_on_the_way_releases_it_all_the_same(workspace, withholding):
    held = workspace.admin.leases.acquire(resources=["db:orders"]).lease
    proxy = withholding(rb'"wait":[1-9]', is_delivered=False)

    def wait():
        with Client(proxy.url, workspace.token, patience=0).lease("db:orders") as lease:
            return lease.fence

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait)
        assert proxy.has_it.wait(60)
        workspace.admin.leases.release(id=held.id)
        proxy.deliver()
        proxy.hang_up()
        assert waiting.result() > held.fence
    assert holders(workspace) == []


def test_an_agent_that_is_interrupted_as_it_begins_to_wait_does_not_stay_blocked(machine, workspace, withholding):
    workspace.admin.leases.acquire(resources=["db:orders"])
    proxy = withholding(b"agents.set_state", is_delivered=True)
    hub = {"IACP_URL": proxy.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": "a@mac:1"}
    process = machine.start(sys.executable, "-c", BLOCK, env=hub)
    assert proxy.has_it.wait(60)
    process.send_signal(signal.SIGINT)
    process.wait()
    assert [agent.state for agent in workspace.admin.agents.list().agents] == ["idle"]

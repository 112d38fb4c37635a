import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from iacp.sdk import AsyncClient, LeaseDenied, LeaseLost, Refusal
from iacp.sdk.endpoint import Settings
from iacp.sdk.link import BlockingLink
from iacp.sdk.renewal import Renewer
from tests.support.machine import eventually

PRODUCTION = "deploy:production"


def open_leases(workspace):
    return workspace.admin.leases.list().leases


def test_a_block_waits_as_blocked_and_learns_who_came_before(workspace):
    first, second = workspace.agent("first"), workspace.agent("second")
    second.agents.set_state(state="working", detail="shipping")

    def state():
        agent = second.agents.join().agent
        return agent.state, agent.detail

    def follow():
        with second.lease(PRODUCTION) as held:
            return held.fence, held.previous.note, state()

    with ThreadPoolExecutor() as pool, first.lease(PRODUCTION) as held:
        following = pool.submit(follow)
        eventually(lambda: state() == ("blocked", f"waiting for {PRODUCTION}"))
        fence, held.note = held.fence, "rolled back"
    later_fence, note, then = following.result()
    assert later_fence > fence
    assert (note, then) == ("rolled back", ("working", "shipping"))
    assert open_leases(workspace) == []


def test_a_note_that_is_too_long_or_not_unicode_does_not_keep_the_lease(workspace):
    with workspace.agent("a").lease(PRODUCTION) as held:
        held.note = "wrote caf\udce9.txt " * 200
    assert open_leases(workspace) == []


def test_a_lease_outlives_its_ttl_even_while_the_event_loop_is_blocked(workspace):
    async def hold():
        async with (
            AsyncClient(workspace.url, workspace.agent_token, "a@mac") as agent,
            agent.lease(PRODUCTION, ttl=2) as held,
        ):
            time.sleep(3)  # noqa: ASYNC251
            return (await agent.leases.check(resource=PRODUCTION, fence=held.fence)).valid

    assert asyncio.run(hold())


@pytest.mark.promise("exclusive")
def test_jobs_of_one_identity_exclude_each_other_and_nested_blocks_do_not(workspace):
    agent = workspace.agent("deployer")

    def other_job():
        with agent.lease(PRODUCTION, wait=0.1):
            pass

    with agent.lease(PRODUCTION, reason="release 4") as outer:
        with agent.lease(PRODUCTION) as inner, agent.lease(f"{PRODUCTION}/eu"):
            assert inner.fence == outer.fence
        with ThreadPoolExecutor() as pool, pytest.raises(LeaseDenied, match="release 4"):
            pool.submit(other_job).result()
        assert [lease.id for lease in open_leases(workspace)] == [outer.lease.id]


def test_an_error_in_the_block_releases_it_and_is_not_replaced(workspace):
    with pytest.raises(KeyError), workspace.agent("a").lease(PRODUCTION):
        raise KeyError
    assert open_leases(workspace) == []


def test_a_loss_in_the_last_instant_still_raises(workspace):
    with pytest.raises(LeaseLost, match="revoked"), workspace.agent("a").lease(PRODUCTION) as held:
        workspace.admin.leases.revoke(id=held.lease.id)


def test_once_lost_the_fence_cannot_be_read_and_the_loss_is_logged(workspace, caplog):
    def write_for_ever():
        with workspace.agent("a").lease(PRODUCTION) as held:
            workspace.admin.leases.revoke(id=held.lease.id)
            eventually(lambda: "is lost" in caplog.text)
            pytest.fail(f"it wrote with {held.fence}")

    with pytest.raises(LeaseLost):
        write_for_ever()


def test_no_call_to_a_hub_that_hangs_outlasts_the_lease(workspace, monkeypatch):
    agent, timeouts, lost = workspace.agent("a"), [], threading.Event()
    lease = agent.leases.acquire(resources=[PRODUCTION], ttl=1).lease

    async def hang(_, request, lingers):
        timeouts.append(request["timeout"])
        time.sleep(request["timeout"])  # noqa: ASYNC251
        raise httpx2.ReadTimeout("")

    monkeypatch.setattr(BlockingLink, "send", hang)
    Renewer(Settings(workspace.url, workspace.agent_token, agent.agent), lease, time.monotonic(), lost.set)
    assert lost.wait(60)
    # Before each call it rests for a quarter of the lease. A slow machine only makes this sum smaller.
    assert sum(lease.ttl / 4 + each for each in timeouts) <= lease.ttl


@pytest.mark.promise("exclusive")
def test_tasks_side_by_side_in_a_block_exclude_each_other_and_share_what_it_holds(workspace):
    async def step(agent):
        async with agent.lease("db:orders") as held, agent.lease(PRODUCTION) as shared:
            return held.fence, shared.fence

    async def job():
        async with AsyncClient(workspace.url, workspace.agent_token, "a@mac") as agent, agent.lease(PRODUCTION) as held:
            return held.fence, await asyncio.gather(step(agent), step(agent), step(agent))

    fence, steps = asyncio.run(job())
    assert len({own for own, _ in steps}) == 3
    assert {shared for _, shared in steps} == {fence}


def test_nested_blocks_that_would_deadlock_are_refused(workspace):
    first, second = workspace.agent("first"), workspace.agent("second")
    second.leases.acquire(resources=["db:orders"])
    with first.lease(PRODUCTION):
        second.leases.acquire(resources=[PRODUCTION], queue=True)
        with pytest.raises(Refusal) as caught, first.lease("db:orders", wait=1):
            pass
    assert caught.value.code == "deadlock"


def test_a_lease_is_renewed_after_the_program_has_changed_its_folder(workspace, tmp_path):
    with workspace.agent("a").lease(PRODUCTION, ttl=2) as held:
        (build := tmp_path / "build").mkdir()
        os.chdir(build)
        build.rmdir()
        eventually(lambda: open_leases(workspace)[0].expires_at > held.lease.expires_at)

"""Programs that fork, each in a process of its own. What they assert, in any of their processes, must hold."""

import sys
import textwrap

import pytest

from tests.support.machine import eventually
from tests.support.residents import has_joined, replies_to

pytestmark = pytest.mark.slow

PRELUDE = """
import asyncio, gc, multiprocessing, os, pickle, signal, sys, threading, time
from contextlib import suppress
from iacp.sdk import *

forking = multiprocessing.get_context("fork")
client = Client()
client.agents.join()

def start(function, *arguments):
    (child := forking.Process(target=function, args=arguments, daemon=True)).start()
    return child

def join(*children):
    for child in children:
        child.join(60)
        assert child.exitcode == 0

def held():
    return [lease.resources[0] for lease in client.leases.list().leases]

def state():
    return client.agents.join().agent.state
"""


@pytest.fixture
def hub_variables(workspace):
    return {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": "a@mac:1"}


@pytest.fixture
def run(machine, hub_variables):
    return lambda program: machine.run(sys.executable, "-c", PRELUDE + textwrap.dedent(program), env=hub_variables)


@pytest.mark.promise("exclusive")
def test_workers_of_one_client_each_get_their_own_answers(workspace, run):
    workspace.admin.leases.acquire(resources=["db:taken"])
    run("""
        together = forking.Barrier(2)

        def work(resource):
            together.wait()
            for number in range(20):
                with suppress(LeaseDenied), client.lease(resource, wait=0) as lease:
                    assert lease.lease.resources == [resource] == ["db:free"]
                assert client.messages.post(text=f"{resource} {number}").message.text == f"{resource} {number}"

        join(start(work, "db:taken"), start(work, "db:free"))
        assert held() == ["db:taken"]
    """)
    assert len(workspace.admin.messages.history(channel="general").messages) == 40


def test_a_child_calls_on_a_connection_of_its_own(run):
    """Whether two on one connection read each other's answers is up to the scheduler."""
    run("""
        import psutil

        def connections():
            return {each.laddr for each in psutil.Process().net_connections()}

        def call():
            inherited = connections()
            state()
            assert inherited < connections(), "It used its parent's."

        join(start(call))
    """)


def test_a_child_may_use_and_close_an_async_client_while_its_parent_waits_on_it(run):
    run("""
        shared = AsyncClient()

        async def in_the_child():
            async with shared:
                await shared.notes.set(key="from", value="the child")
            gc.collect()

        async def main():
            events = shared.events(after=0)
            await anext(events)
            await shared.notes.list()
            await asyncio.to_thread(join, start(lambda: asyncio.run(in_the_child())))
            async with asyncio.timeout(30):
                assert (await anext(events)).data["value"] == "the child"
            await events.aclose()

        asyncio.run(main())
    """)


@pytest.mark.promise("ordered")
def test_parent_and_child_both_go_on_with_an_event_stream(run):
    run("""
        signal.alarm(60)
        events = client.events(after=0)
        next(events)

        def follow():
            assert [next(events).data["key"] for _ in range(3)] == ["a", "b", "c"]

        child = start(follow)
        for key in "abc":
            client.notes.set(key=key, value="1")
        join(child)
        client.notes.set(key="d", value="1")
        follow()
    """)


@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("leaving", ["pass", "sys.exit()"])
def test_a_child_that_leaves_its_parents_block_leaves_the_lease_held(run, leaving):
    run(f"""
        with client.lease("db:orders"):
            if child := os.fork():
                assert os.waitpid(child, 0)[1] == 0
                assert held() == ["db:orders"]
            else:
                {leaving}
        assert not child or held() == []
    """)


@pytest.mark.promise("exclusive")
def test_children_in_a_block_share_its_lease_and_exclude_each_other_from_the_rest(run):
    run("""
        is_in, has_tried = forking.Event(), forking.Event()

        def first():
            with client.lease("ci:outer", wait=0), client.lease("db:other", wait=0):
                is_in.set()
                has_tried.wait()

        def second():
            is_in.wait()
            with client.lease("ci:outer", wait=0), suppress(LeaseDenied), client.lease("db:other", wait=0):
                sys.exit("Both were inside.")
            has_tried.set()

        with client.lease("ci:outer"):
            join(start(second), start(first))
    """)


@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("end", ["released", "lost"])
def test_a_childs_fence_is_good_for_just_as_long_as_its_parents(run, end):
    run(f"""
        is_past_its_ttl, has_ended = forking.Event(), forking.Event()

        def write():
            time.sleep(3.2)
            assert lease.fence == pickle.loads(pickle.dumps(lease)).fence
            is_past_its_ttl.set()
            has_ended.wait()
            assert "no longer holds it" in lease.loss

        with suppress(LeaseLost), client.lease("db:orders", ttl=3) as lease:
            child = start(write)
            assert is_past_its_ttl.wait(20)
            if {end == "lost"}:
                client.agents.leave()
                while any(each.name.startswith("iacp-lease") for each in threading.enumerate()):
                    time.sleep(0.05)
                has_ended.set()
                join(child)
        has_ended.set()
        join(child)
    """)


def test_a_child_that_was_forked_during_a_run_ends_its_own_runs(run):
    run("""
        has_ended = forking.Event()

        @coordinated("a@mac:1")
        def work(prompt):
            return start(later) if prompt.endswith("Fork.") else state()

        def later():
            has_ended.wait()
            assert (work("Go."), state()) == ("working", "idle")

        child = work("Fork.")
        has_ended.set()
        join(child)
    """)


def test_a_child_that_returns_from_its_parents_run_does_not_end_it(run):
    run("""
        @coordinated("a@mac:1", leases=["db:orders"])
        def work(prompt):
            if child := os.fork():
                assert os.waitpid(child, 0)[1] == 0
                assert (state(), held()) == ("working", ["db:orders"])

        work("Go.")
    """)


def test_a_resident_outlives_the_workers_that_its_function_stops(machine, workspace, hub_variables):
    program = """
        def answer(prompt):
            is_up = forking.Event()
            worker = start(lambda: is_up.set() or time.sleep(100))
            is_up.wait()
            worker.terminate()
            worker.join()
            return str(worker.exitcode)

        serve(answer, "helper@mac")
    """
    resident = machine.start(sys.executable, "-c", PRELUDE + textwrap.dedent(program), env=hub_variables)
    eventually(lambda: has_joined(workspace, "helper"))
    question = workspace.admin.messages.post(text="How did it end?", to=["helper"]).message
    eventually(lambda: replies_to(workspace, question) or resident.poll() is not None)
    assert replies_to(workspace, question) == ["-15"]

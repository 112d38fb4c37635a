import asyncio
import socket
import sys
import threading
from contextlib import closing
from itertools import islice

import pytest

from iacp.protocol.operations import OPERATIONS
from iacp.sdk import AsyncClient, Client, HubUnavailable, IacpError, Refusal
from tests.support.machine import PROJECT


def test_every_operation_is_a_method_of_both_clients(workspace):
    for client in (workspace.admin, AsyncClient(workspace.url, workspace.token)):
        for name in OPERATIONS:
            noun, verb = name.split(".")
            assert getattr(getattr(client, noun), verb).__doc__


def test_a_refusal_carries_the_hubs_code_and_next_step(workspace):
    async def post():
        async with AsyncClient(workspace.url, workspace.token) as client:
            await client.messages.post(text="hello", to=["nobody"])

    with pytest.raises(Refusal) as caught:
        asyncio.run(post())
    assert caught.value.code == "unknown_address"
    assert "Address a person" in caught.value.next_step


def test_a_bare_name_becomes_an_identity_that_lasts(machine, hub):
    script = "from iacp.sdk import Client; print(Client(agent='Deployer').agents.join().agent.id)"
    first, second = (machine.run(sys.executable, "-c", script, forked=True).stdout.strip() for _ in range(2))
    assert first == second
    assert first.startswith("deployer@")


@pytest.mark.promise("once")
@pytest.mark.parametrize("is_async", [False, True])
def test_a_post_whose_answer_is_lost_is_sent_again_and_lands_once(workspace, is_async):
    listener = socket.create_server(("127.0.0.1", 0))

    def lose_the_first_answer():
        for is_lost in (True, False):
            near, _ = listener.accept()
            with near, socket.create_connection(("127.0.0.1", workspace.http.base_url.port)) as far:
                request = b""
                while not request.endswith(b"}"):
                    request += near.recv(65536)
                far.sendall(request.replace(b"keep-alive", b"close"))
                answer = far.makefile("rb").read()
                near.sendall(b"" if is_lost else answer)

    threading.Thread(target=lose_the_first_answer, daemon=True).start()
    client = (AsyncClient if is_async else Client)(f"http://127.0.0.1:{listener.getsockname()[1]}", workspace.token)
    posting = client.messages.post(text="once")
    posted = asyncio.run(posting) if is_async else posting
    assert workspace.admin.messages.history().messages == [posted.message]


@pytest.mark.promise("ordered")
def test_both_event_streams_resume_across_a_crash(hub):
    start = hub.admin.agents.list().seq
    hub.admin.notes.set(key="a", value="1")

    async def follow(blocking):
        async with AsyncClient(hub.url, hub.token) as client:
            events = client.events(start)
            firsts = await anext(events), next(blocking)
            hub.crash_and_restart()
            await client.notes.set(key="b", value="2")
            return [firsts[0], await anext(events)], [firsts[1], *islice(blocking, 1)]

    with closing(hub.admin.events(start)) as blocking:
        for events in asyncio.run(follow(blocking)):
            assert [(event.seq, event.data["key"]) for event in events] == [(start + 1, "a"), (start + 2, "b")]


def test_a_stream_that_is_left_open_ends_quietly_with_its_client(machine, workspace):
    script = """
import asyncio, iacp.sdk
async def main():
    async with iacp.sdk.AsyncClient() as me:
        await me.notes.set(key="a", value="1")
        events = me.events(after=0)
        await anext(events)
asyncio.run(main())
"""
    hub = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token}
    assert machine.run(sys.executable, "-c", script, env=hub).stderr == ""


def test_with_no_hub_a_call_says_how_to_start_one():
    with pytest.raises(HubUnavailable, match="iacp serve"):
        Client(patience=0).agents.list()


def test_importing_it_loads_no_server_code(machine):
    loaded = machine.run(sys.executable, "-c", "import sys, iacp.sdk; print(*sys.modules)").stdout.split()
    unwanted = ("iacp.hub", "iacp.server", "iacp.rules", "iacp.store", "fastmcp", "starlette", "pydantic_ai")
    assert [name for name in loaded if name.startswith(unwanted)] == []


@pytest.mark.slow
def test_a_type_checker_knows_each_methods_fields_and_answer(machine):
    (machine.home / "use.py").write_text(
        "from iacp.sdk import AsyncClient, Client\n"
        "reveal_type(Client().leases.acquire(resources=['a:b']).status)\n"
        "async def use() -> None:\n"
        "    reveal_type((await AsyncClient().messages.post(text='a')).message.id)\n"
        "Client().notes.set(key='a', valeu='b')\n"
    )
    # Not the project's own cache, which other settings would spoil.
    cache = f"--cache-dir={PROJECT / '.mypy_cache/user'}"
    report = machine.run(sys.executable, "-m", "mypy", cache, "use.py", check=False).stdout
    assert "Literal['granted']" in report
    assert 'int"' in report
    assert 'Unexpected keyword argument "valeu"' in report


@pytest.mark.parametrize(
    ("url", "token", "cause"), [("127.0.0.1:1", "a", "not an http"), ("http://127.0.0.1:1", "a…", "character")]
)
def test_a_malformed_address_or_token_is_not_taken_for_an_outage(url, token, cause):
    with pytest.raises(IacpError, match=cause):
        Client(url, token)


def test_a_token_read_from_a_file_may_end_in_a_newline(workspace):
    assert Client(workspace.url, f"{workspace.token}\n").agents.list().agents == []

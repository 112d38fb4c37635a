"""HAProxy cuts a request that is silent for a second, as nginx does one that is silent for a minute."""

import asyncio
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from iacp.protocol import limits
from iacp.sdk import Client
from iacp.sdk.endpoint import Settings
from iacp.sdk.link import AsyncLink
from iacp.sdk.tools import hub_tools
from tests.compatibility.conftest import release  # noqa: F401
from tests.support.machine import OUTER_ENVIRONMENT, eventually, free_port, is_listening

pytestmark = pytest.mark.slow

CONFIG = """
global
    log stdout format raw local0
listen hub
    mode http
    log global
    log-format "%ST"
    option dontlognull
    option abortonclose
    timeout connect 10s
    timeout client 60s
    timeout server 1s
    bind 127.0.0.1:{port}
    server hub {hub}
"""
WAITER = """
from iacp.sdk import Client
with Client().lease("deploy:production") as held:
    print(held.lease.id)
"""


class Impatient:
    def __init__(self, machine, workspace):
        port = free_port()
        (machine.home / "haproxy.cfg").write_text(CONFIG.format(port=port, hub=workspace.url.removeprefix("http://")))
        haproxy = shutil.which("haproxy", path=f"{OUTER_ENVIRONMENT['PATH']}:/usr/sbin")
        self._log = machine.start(haproxy, "-n", 50, "-f", "haproxy.cfg", stderr=subprocess.DEVNULL).stdout
        eventually(lambda: is_listening(port))
        self.url = f"http://127.0.0.1:{port}"

    def await_status(self, status, times):
        for _ in range(times):
            next(line for line in self._log if line.strip() == str(status))


@pytest.fixture
def proxy(machine, workspace):
    return Impatient(machine, workspace)


@pytest.fixture
def _shorter_parts(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_SILENCE", 0.3)


def in_line(workspace):
    return [lease.id for lease in workspace.admin.leases.list().leases if lease.status == "queued"]


def keeps_its_place(machine, workspace, proxy, *command):
    held = workspace.admin.leases.acquire(resources=["deploy:production"]).lease
    hub = {"IACP_URL": proxy.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": "first@mac:1"}
    waiter = machine.start(*command, env=hub)
    (place,) = eventually(lambda: in_line(workspace))
    later = workspace.agent("later").leases.acquire(resources=["deploy:production"], queue=True).lease
    proxy.await_status(504, times=2)
    assert in_line(workspace) == [place, later.id]
    workspace.admin.leases.release(id=held.id)
    assert waiter.communicate()[0] == f"{place}\n"


@pytest.mark.promise("fair")
def test_a_block_whose_wait_is_cut_keeps_its_place(machine, workspace, proxy):
    keeps_its_place(machine, workspace, proxy, sys.executable, "-c", WAITER)


@pytest.mark.promise("fair")
def test_so_does_a_command_that_a_release_guards(machine, workspace, proxy, release):  # noqa: F811
    guarded = "run", "--lease", "deploy:production", "--", "sh", "-c", "echo $IACP_LEASE"
    keeps_its_place(machine, workspace, proxy, release.iacp, *guarded)


@pytest.mark.usefixtures("_shorter_parts")
@pytest.mark.parametrize("wanted", ["lease", "mail", "answer", "wake-up", "file"])
def test_a_long_wait_goes_in_parts_that_are_not_cut(workspace, proxy, wanted):
    agent, admin = Client(proxy.url, workspace.agent_token, "a@mac:1"), workspace.admin
    held = admin.leases.acquire(resources=["file:shop/a.py"]).lease
    edit = {"moment": "edit", "checkout": {"repo": "shop", "root": "/shop"}, "paths": ["/shop/a.py"]}
    workspace.agent("a").hooks.report(**edit if wanted == "file" else {"moment": "start"})

    def free():
        admin.leases.release(id=held.id)

    def write():
        admin.messages.post(text="Hello", to=["a"])

    def reply():
        (asked_once,) = admin.inbox.list().items
        admin.messages.post(text="Yes", reply_to=asked_once.message_id)

    wait, bring = {
        "lease": (lambda: agent.leases.acquire(resources=held.resources, wait=200).status == "granted", free),
        "mail": (lambda: agent.inbox.list(wait=200).items, write),
        "answer": (lambda: agent.messages.ask(text="Ship it?", wait=200).answer, reply),
        "wake-up": (lambda: agent.agents.await_wake(by="anyone", wait=200).wake, write),
        "file": (lambda: "is free again" in agent.hooks.report(moment="stop", wait=200).text, free),
    }[wanted]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(wait)
        proxy.await_status(200, times=4)
        bring()
        assert waiting.result()


@pytest.mark.usefixtures("_shorter_parts")
def test_so_does_a_models_wait_in_an_adapters_tool(shared_hub, workspace, proxy):
    shared_hub.load_every_endpoint()
    held = workspace.admin.leases.acquire(resources=["x:1"]).lease

    async def wait_in(name, arguments, bring):
        link = AsyncLink(Settings(proxy.url, workspace.agent_token, "a@mac:1"))
        (tool,) = [each for each in await hub_tools(link) if each.name == name]
        waiting = asyncio.create_task(tool.call({**arguments, "wait": 200}))
        await asyncio.to_thread(proxy.await_status, 200, times=6)
        bring()
        result = json.loads(await waiting)
        await link.close()
        return result["output"]

    lease = wait_in("iacp_lease", {"resources": ["x:1"]}, lambda: workspace.admin.leases.release(id=held.id))
    assert asyncio.run(lease)["status"] == "granted"
    mail = wait_in("iacp_inbox", {}, lambda: workspace.admin.messages.post(text="Hello", to=["a"]))
    assert [each["text"] for each in asyncio.run(mail)["messages"]] == ["Hello"]

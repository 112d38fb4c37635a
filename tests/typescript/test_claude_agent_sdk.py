"""The Claude Agent SDK, with the real Claude Code that it starts, and the test as its model."""

import json
from contextlib import suppress

import psutil
import pytest

from tests.support import typescript
from tests.support.clients import ClaudeCode
from tests.support.machine import eventually

pytestmark = pytest.mark.slow

REPORTER = "reporter@mac:main"
CART = "file:github.com/acme/shop/src/cart.py"


class Query(ClaudeCode):
    def __init__(self, machine, folder, hub, **options):
        super().__init__(machine, folder)
        self.variables = {"IACP_URL": hub.url, "IACP_TOKEN": hub.agent_token}
        self.options = options

    def env(self):
        return super().env() | self.variables | typescript.lend_frameworks()

    def headless(self, prompt):
        return ["node", typescript.program("claude-agent-sdk.js"), prompt, json.dumps(self.options)]


def leases(hub):
    return {lease.resources[0]: lease.holder for lease in hub.admin.leases.list().leases}


def states(hub):
    return {agent.id: agent.state for agent in hub.admin.agents.list().agents}


def running_as(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE and process.name()


@pytest.mark.promise("live")
def test_one_agent_is_briefed_held_at_the_gate_denied_a_file_and_given_it_later(machine, hub):
    shop = machine.repository()
    query = Query(machine, shop, hub, leases=["report:weekly"])
    machine.iacp("setup", "--yes", cwd=shop)
    hub.load_every_endpoint()
    rival = hub.admin.leases.acquire(resources=[CART], reason="prices in cents").lease

    assert query.start().count("[IACP] You are") == 1
    assert f"You are {REPORTER}" in query.heard
    assert (states(hub), leases(hub)["report:weekly"]) == ({REPORTER: "working"}, REPORTER)

    question = hub.admin.messages.post(text="Is July in it?", to=["reporter"]).message
    assert '"Is July in it?"' in query.try_to_stop()
    assert "Sent. Go on." in query.use("post", text="It is.", reply_to=question.id)
    assert "its-own" in query.shell(f"'{machine.command}' run --lease report:weekly --wait 0 -- printf %s-%s its own")

    assert "prices in cents" in query.write("src/cart.py", "price = 2\n")
    assert (shop / "src/cart.py").read_text() == "price = 1\n"
    query.model.answer(query.says("done"))
    eventually(lambda: states(hub)[REPORTER] == "idle")
    hub.admin.leases.release(id=rival.id)
    assert "src/cart.py" in query.listen()
    query.write("src/cart.py", "price = 2\n")
    assert ((shop / "src/cart.py").read_text(), leases(hub)[CART]) == ("price = 2\n", REPORTER)

    query.stop()
    assert (states(hub), leases(hub)) == ({REPORTER: "idle"}, {})


def test_a_lost_lease_ends_the_run_and_the_command_that_it_is_running(machine, workspace):
    query = Query(machine, machine.repository(), workspace, leases=["report:weekly"])
    query.start()
    query.model.answer(query.calls("Bash", command="tail -f src/cart.py"))
    family = psutil.Process(query.process.pid).children
    (tail,) = eventually(lambda: [each for each in family(recursive=True) if running_as(each) == "tail"])
    workspace.admin.leases.revoke(id=workspace.admin.leases.list().leases[0].id)

    assert "LeaseLost: The lease on report:weekly is lost" in query.process.communicate(timeout=60)[0]
    assert (states(workspace), leases(workspace)) == ({REPORTER: "idle"}, {})
    eventually(lambda: not running_as(tail))

"""Two processes of one resident agent."""

import select
import subprocess
import sys

import pytest

from tests.support.machine import eventually
from tests.support.residents import replies_to

pytestmark = [pytest.mark.promise("exclusive"), pytest.mark.slow]

# It says what it was given. Unless that is a ping, it is then at work until it reads its answer.
REPLICA = """
import logging, sys
from iacp.sdk import serve

def work(prompt):
    print(given := prompt.task.title if prompt.task else prompt.message.text, flush=True)
    return "pong" if given == "ping" else input()

logging.basicConfig(format="%(message)s", stream=sys.stdout)
logging.getLogger("iacp").setLevel("INFO")
serve(work, "helper@mac", claim_ttl=3)
"""


@pytest.fixture
def start(machine, workspace):
    def start():
        hub = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token}
        replica = machine.start(sys.executable, "-c", REPLICA, env=hub, stdin=subprocess.PIPE)
        assert "is listening" in next_line(replica)
        return replica

    return start


def next_line(replica):
    """A byte at a time, so that none is left in a buffer."""
    line = b""
    while not line.endswith(b"\n"):
        assert select.select([replica.stdout], [], [], 60)[0], "it said nothing"
        line += replica.stdout.buffer.raw.read(1) or b"\n"
    return line.decode().strip()


def give(workspace, kind, text):
    """It gives a way to look at the results."""
    admin = workspace.admin
    if kind == "task":
        id = admin.tasks.create(title=text).task.id
        return lambda: [task.result for task in admin.tasks.list(statuses=["done"]).tasks if task.id == id]
    message = admin.messages.post(text=text, to=["helper"] if kind == "addressed" else []).message
    return lambda: replies_to(workspace, message)


def finish(replica, result):
    print(result, file=replica.stdin, flush=True)


@pytest.mark.parametrize("kind", ["offered", "addressed"])
def test_a_replica_passes_over_mail_that_another_answers_and_may_stop_without_harming_it(workspace, start, kind):
    first, results = start(), give(workspace, kind, "job")
    assert next_line(first) == "job"
    second, pongs = start(), give(workspace, kind, "ping")
    assert next_line(second) == "ping"
    eventually(pongs)
    second.terminate()
    assert second.wait() == 0
    assert workspace.admin.agents.list().agents
    finish(first, "done")
    assert eventually(results) == ["done"]


def test_the_status_explains_a_replicas_lease_and_does_not_say_that_nobody_wakes_it(machine, workspace, start):
    replica, _ = start(), give(workspace, "addressed", "job")
    assert next_line(replica) == "job"
    hub = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token, "IACP_AGENT": "onlooker@mac"}
    status = machine.iacp("status", env=hub).stdout
    (lease,) = [line for line in status.partition("Leases")[2].splitlines() if "inbox:" in line]
    assert ("answering #" in lease, "nobody" in status) == (True, False)


def test_replicas_that_see_a_task_together_do_it_once(workspace, start):
    replicas = [start(), start()]
    for number in range(10):
        results = give(workspace, "task", f"job {number}")
        (taker, *_), _, _ = select.select([each.stdout for each in replicas], [], [], 60)
        (busy,) = [each for each in replicas if each.stdout is taker]
        (free,) = [each for each in replicas if each is not busy]
        assert next_line(busy) == f"job {number}"
        pongs = give(workspace, "task", "ping")
        assert next_line(free) == "ping"
        finish(busy, "done")
        assert (eventually(results), eventually(pongs)) == (["done"], ["pong"])


def test_a_replica_that_stops_leaves_anothers_task_claimed(workspace, start):
    first, results = start(), give(workspace, "task", "job")
    assert next_line(first) == "job"
    (second := start()).terminate()
    second.wait()
    assert [task.status for task in workspace.admin.tasks.list().tasks] == ["claimed"]
    finish(first, "done")
    assert eventually(results) == ["done"]


@pytest.mark.promise("bounded")
@pytest.mark.parametrize(("kind", "stop"), [("addressed", "kill"), ("offered", "terminate"), ("task", "terminate")])
def test_a_replica_takes_over_from_one_that_ends(workspace, start, kind, stop):
    first, results = start(), give(workspace, kind, "job")
    assert next_line(first) == "job"
    second = start()
    getattr(first, stop)()
    assert next_line(second) == "job"
    finish(second, "done")
    assert eventually(results) == ["done"]

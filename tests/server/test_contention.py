import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from iacp.sdk import Refusal
from tests.support.machine import eventually


@pytest.mark.promise("exclusive")
@pytest.mark.parametrize("prize", ["lease", "task", "request"])
def test_of_32_simultaneous_claims_exactly_one_wins(workspace, prize):
    agents = [workspace.agent(f"a{number}") for number in range(32)]
    for agent in agents:
        agent.agents.join(answers=True)
    task = workspace.admin.tasks.create(title="report").task
    request = workspace.admin.messages.post(text="anyone?").message
    start = threading.Barrier(32)

    def claim(agent):
        start.wait()
        try:
            if prize == "lease":
                return agent.leases.acquire(resources=["x:1"]).status
            agent.tasks.claim(id=task.id) if prize == "task" else agent.messages.claim(id=request.id)
        except Refusal as refusal:
            return refusal.code
        return "granted"

    with ThreadPoolExecutor(32) as pool:
        outcomes = sorted(pool.map(claim, agents))
    assert outcomes == ["denied" if prize == "lease" else "already_claimed"] * 31 + ["granted"]


def in_line(workspace):
    return [lease for lease in workspace.admin.leases.list().leases if lease.status == "queued"]


def test_a_blocked_call_returns_with_its_grant_taken_up(workspace):
    held, waiter = workspace.admin.leases.acquire(resources=["x:1"]).lease, workspace.agent("a")
    assert waiter.leases.acquire(resources=["x:1"], wait=0.05).status == "queued"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(waiter.leases.acquire, resources=["x:1"], wait=200)
        workspace.admin.leases.release(id=held.id, note="all yours")
        lease = waiting.result(30).lease
    assert (lease.status, lease.taken_up, lease.expires_in, lease.previous.note) == ("granted", True, 600, "all yours")
    assert waiter.inbox.list().items == []


@pytest.mark.promise("fair")
def test_a_waiter_that_hangs_up_leaves_the_line(workspace):
    workspace.admin.leases.acquire(resources=["x:1"])
    body = '{"resources": ["x:1"], "wait": 200}'
    headers = {**workspace.headers("a"), "Host": "localhost", "Content-Length": len(body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", int(workspace.url.rpartition(":")[2]))) as connection:
        connection.sendall(f"POST /v1/leases.acquire HTTP/1.1\r\n{head}\r\n{body}".encode())
        eventually(lambda: in_line(workspace))
    assert eventually(lambda: not in_line(workspace))

import os
import signal
import sys

import pytest

from tests.faults.cluster import CODE
from tests.faults.counter import Counter

pytestmark = [pytest.mark.slow, pytest.mark.promise("exclusive")]

CLIENTS = 3


def count_with_paused_clients(workspace, machine, guard):
    """All read before any writes, which their lease allows only as each one's TTL runs out."""
    counter = Counter(path := machine.root / "counter.db")
    hub = {**CODE, "IACP_URL": workspace.url, "IACP_TOKEN": workspace.agent_token}
    sleeper = sys.executable, "-m", "tests.faults.sleeper", path, guard
    names = [f"adder@mac:{each}" for each in range(CLIENTS)]
    clients = [machine.start(*sleeper, env={**hub, "IACP_AGENT": name}, forked=True) for name in names]
    for client in clients:
        assert os.WIFSTOPPED(os.waitpid(client.pid, os.WUNTRACED)[1])
    for client in clients:
        client.send_signal(signal.SIGCONT)
    assert [client.wait(60) for client in clients] == [0] * CLIENTS
    return counter.read()


def test_with_clients_paused_past_their_ttl_a_counter_guarded_by_the_fence_loses_no_update(workspace, machine):
    assert count_with_paused_clients(workspace, machine, "fenced") == CLIENTS


def test_without_the_fence_the_same_counter_loses_updates(workspace, machine):
    assert count_with_paused_clients(workspace, machine, "unfenced") == 1

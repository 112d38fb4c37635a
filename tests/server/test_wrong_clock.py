"""A real hub whose own wall clock is set wrong, as in the fault suite."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.faults.cluster import Node
from tests.support.machine import RunningHub

pytestmark = pytest.mark.only_on("sqlite")

YEAR = 365 * 86_400


def is_about_now(moment):
    return abs(moment - datetime.now(UTC)) < timedelta(hours=1)


@pytest.mark.promise("exclusive")
def test_a_clock_that_is_a_year_ahead_for_one_call_is_logged_and_not_followed(machine):
    (node := Node("hub", machine, None, "")).start()
    hub = RunningHub(machine)
    lease = hub.agent("a").leases.acquire(resources=["x:1"], ttl=600).lease
    for skew in (YEAR, 0):
        node.skew(skew)
        assert is_about_now(hub.admin.messages.post(text="hello").message.at)
    assert hub.admin.leases.get(id=lease.id).lease.expires_at == lease.expires_at
    assert "The clock has jumped, and is 365 days" in node.log()


@pytest.mark.promise("exclusive")
def test_a_backup_from_a_year_ahead_is_restored_at_the_right_time_with_new_fences_each_time(machine):
    (node := Node("hub", machine, None, "")).skew(YEAR)
    node.start()
    fences = [RunningHub(machine).agent("a").leases.acquire(resources=["x:1"]).lease.fence]
    machine.iacp("backup", "ahead.db")
    for _ in range(2):
        machine.iacp("stop")
        assert "ahead of the clock" in machine.iacp("restore", "ahead.db").stderr
        lease = machine.serve().agent("a").leases.acquire(resources=["x:1"]).lease
        assert is_about_now(lease.granted_at)
        fences.append(lease.fence)
    assert fences == sorted(set(fences))

import pytest

from tests.faults.cluster import Cluster
from tests.faults.failover import CALLS, behind_haproxy, kill_under_load


@pytest.mark.slow
@pytest.mark.promise("durable")
def test_with_one_node_killed_clients_behind_haproxy_go_on_and_no_lease_is_lost():
    with Cluster("postgres") as cluster, behind_haproxy(cluster) as url:
        holders, killed_at = kill_under_load(cluster, url, cluster.nodes[0], ttl=60)

    for holder in holders:
        assert sum(at > killed_at for at in holder.answered_at) >= CALLS
        assert (holder.at_the_end.status, holder.at_the_end.fence) == ("granted", holder.granted.fence)

"""Measures how long clients behind HAProxy go unanswered when one of three nodes on PostgreSQL is killed.

Run it from the project's root: .venv/bin/python -m benchmarks.failover
"""

import sys
import time
from itertools import pairwise

from tests.faults.cluster import Cluster, scratch_environment
from tests.faults.failover import behind_haproxy, kill_under_load

ROUNDS = 3
TARGET = 2.0
TTL = 3
# For a node to finish its imports, and for HAProxy to take it back.
SETTLING = 5


def main() -> int:
    longest, lost = 0.0, 0
    with scratch_environment(), Cluster("postgres") as cluster, behind_haproxy(cluster) as url:
        for node in cluster.nodes * ROUNDS:
            time.sleep(SETTLING)
            # Longer than the TTL, so that a lease lasts only if the other nodes renew it.
            holders, killed_at = kill_under_load(cluster, url, node, ttl=TTL, linger=TTL + 1)
            gaps = [(later - earlier, later) for each in holders for earlier, later in pairwise(each.answered_at)]
            before = max(gap for gap, until in gaps if until <= killed_at)
            after = max(gap for gap, until in gaps if until > killed_at)
            print(f"{node.name}: the longest gap between answers was {before:.2f} s before, {after:.2f} s after")
            longest = max(longest, after)
            lost += sum(each.at_the_end.status != "granted" for each in holders)
            node.start()
    print(f"Longest gap after a kill: {longest:.2f} s. Leases lost: {lost}.")
    return int(longest > TARGET or lost > 0)


if __name__ == "__main__":
    sys.exit(main())

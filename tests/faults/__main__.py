"""Runs the fault suite once, at any length. Exits with 1 if the checker finds anything."""

import argparse
import gc
import pickle
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.faults.bugs import BUGS
from tests.faults.checker import VALIDATORS, figures, judge
from tests.faults.cluster import NODES, Cluster, scratch_environment
from tests.faults.run import Plan, record

MOST_SHOWN = 10


def main() -> int:
    parser = argparse.ArgumentParser("python -m tests.faults", description=__doc__)
    parser.add_argument("--database", choices=NODES, default="sqlite")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--operations", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bug", choices=BUGS, default="", help="plant a bug that breaks this promise")
    options = parser.parse_args()
    plan = Plan(options.database, options.faults, options.operations, options.seed)

    # Full collections of a long history would pause every client at once.
    gc.set_threshold(10_000, 10, 1_000_000)
    began = time.monotonic()
    with scratch_environment(), Cluster(plan.database, options.bug) as cluster:
        history = record(cluster, plan, _show_progress)
        logs = {node.name: node.log() for node in cluster.nodes}
    print(f"\n{plan.database}, seed {plan.seed}, {time.monotonic() - began:.0f} s")

    findings = judge(history, plan)
    for name, count in (figures(history) | Counter(fault.kind for fault in history.faults)).items():
        print(f"{name:22} {count:9,}")
    for name in dict.fromkeys([*VALIDATORS, *findings]):
        found = findings.get(name, [])
        print(f"{name}: {f'FAILED ({len(found):,})' if found else 'holds'}", *found[:MOST_SHOWN], sep="\n    ")
    if findings:
        print(f"The history and the nodes' logs are in {_keep(history, logs)}")
    return int(bool(findings))


def _show_progress(history):
    fault = history.faults[-1]
    print(f"{len(history.faults):4} {len(history.calls):9,} calls  {fault.kind}: {fault.detail}", flush=True)


def _keep(history, logs):
    folder = Path(tempfile.mkdtemp(prefix="iacp-faults-"))
    (folder / "history.pickle").write_bytes(pickle.dumps(history))
    for name, log in logs.items():
        (folder / f"{name}.log").write_text(log)
    return folder


if __name__ == "__main__":
    sys.exit(main())

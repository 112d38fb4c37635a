"""Times `iacp status`, the whole process, against an empty Python, interleaved, with a real hub in a scratch HOME.

Run it from the project's root: .venv/bin/python -m benchmarks.command_line
"""

import os
import statistics
import sys
import time

from tests.support.machine import Machine

ROUNDS = 30
AGENTS = 5
TARGET = 12
BASELINE = "python -c pass"
STATUS = "iacp status"
# What it cannot do without: these draw the tables, read the arguments, check the answers and speak HTTP.
LIBRARIES = "import rich.table, rich.console, typer; from pydantic import BaseModel, Field; import httpx2, httpcore2"


def main() -> int:
    with Machine() as machine:
        hub = machine.serve()
        hub.load_every_endpoint()
        for number in range(AGENTS):
            agent = hub.agent(f"agent{number}")
            agent.leases.acquire(resources=[f"deploy:{number}"], ttl=3600)
            agent.messages.post(text="May I go ahead?", to=["dana"], intent="request")
        shown = machine.iacp("status").stdout
        assert shown.count("holds deploy:") == shown.count("May I go ahead?") == AGENTS, shown

        cases = {
            BASELINE: [sys.executable, "-c", "pass"],
            "importing its libraries": [sys.executable, "-c", f"import gc, os; gc.disable(); {LIBRARIES}; os._exit(0)"],
            STATUS: [machine.command, "status"],
        }
        times: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(ROUNDS):
            for name, command in cases.items():
                start = time.perf_counter()
                machine.run(*command)
                times[name].append(time.perf_counter() - start)

    print(f"{ROUNDS} rounds, load {os.getloadavg()[0]:.1f}")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        print(f"{name:30} {median * 1000:5.0f} ms  {median / medians[BASELINE]:.1f}x")
    return int(medians[STATUS] > TARGET * medians[BASELINE])


if __name__ == "__main__":
    sys.exit(main())

"""Times a tool call in a repository with 20 active worktrees, beside one with two.

Each has a commit of its own, and an uncommitted line in a file that all have changed.
Run it from the project's root: .venv/bin/python -m benchmarks.worktrees
"""

import statistics
import sys
import time

from benchmarks.snapshots import hooks_around, repository
from tests.support.coders import Office
from tests.support.machine import Machine

ROUNDS, CALLS = 8, 40
TARGET = 1.2


def team(office, size):
    """The first of them."""
    shop, coders = repository(office, 2_000), []
    for number in range(size):
        office.sh(shop, f"git worktree add -q ../w{number}")
        coders.append(coder := office.coder(shop.parent / f"w{number}"))
        coder.must(f"echo 'own = 1' >> pkg1/mod20/file{400 + number}.py && git commit -qam Own")
        coder.must(f"sed -i '{4 * number + 1}s/= /= -/' pkg0/mod1/file20.py")
        assert coder.stop() is None
        coder.prompt()
    return coders[0]


def main():
    with Machine() as machine:
        office = Office(machine)
        office.hub.load_every_endpoint()
        coders = {size: team(office, size) for size in (2, 20)}
        times = {(size, tool): [] for size in coders for tool in ("Edit", "Bash")}
        for _ in range(ROUNDS):
            for size, coder in coders.items():
                file = coder.folder / "src/cart.py"
                for _ in range(CALLS):
                    times[size, "Edit"].append(hooks_around(coder, "Edit", file, file_path=str(file)))
                    times[size, "Bash"].append(hooks_around(coder, "Bash", file, command="make format"))
                    time.sleep(0.02)
                # So that no comparison of one runs into the other's turn.
                assert coder.stop() is None
                coder.prompt()
    ratios = []
    for tool in ("Edit", "Bash"):
        for name, average in (("median", statistics.median), ("mean", statistics.mean)):
            few, many = (average(times[size, tool]) * 1000 for size in coders)
            ratios.append(many / few)
            print(f"{tool}, {name}: {few:.1f} ms with two worktrees, and {many:.1f} ms with 20: {many / few:.2f}x")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())

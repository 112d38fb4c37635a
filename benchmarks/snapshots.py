"""What keeping track of changes adds to a tool call, beside `git status`, in repositories of 2,000 and 50,000 files.

Run it from the project's root: .venv/bin/python -m benchmarks.snapshots
"""

import itertools
import statistics
import sys
import time

from tests.support.coders import Office
from tests.support.hooks import HookedSession
from tests.support.machine import Machine

ROUNDS = 60
SHELL_TARGET = 2.5
GROWTH_TARGET = 1.25
STATUS, IDLE, SHELL, EDIT = "git status", "two hooks that touch no file", "a shell call", "an edit tool"
_numbers = itertools.count()


def repository(office, files):
    """Twenty files to a folder, ten of them changed and not committed."""
    shop = office.repository()
    for number in range(files):
        file = shop / f"pkg{number // 400}/mod{number // 20}/file{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value_{line} = {number}\n" for line in range(100)))
    office.sh(shop, "git add . && git -c gc.auto=0 commit -qm Big && git gc -q")
    time.sleep(1.1)  # Until then git reads every file again, in case it changed as it was added.
    office.sh(shop, "git status; for file in pkg0/mod0/file?.py; do echo more >> $file; done")
    return shop


def hooks_around(session, tool, change=None, **arguments):
    """Seconds in the two hooks, without the tool itself."""
    call = {"tool_name": tool, "tool_use_id": str(next(_numbers)), "tool_input": arguments}
    began = time.perf_counter()
    before = session.fire("PreToolUse", **call)
    spent = time.perf_counter() - began
    if change:
        change.write_text(f"{change.read_text()}line = {next(_numbers)}\n")
    began = time.perf_counter()
    after = session.fire("PostToolUse", **call)
    assert before == after == {}, (before, after)
    return spent + time.perf_counter() - began


def timed(step):
    began = time.perf_counter()
    step()
    return time.perf_counter() - began


def cases(office, files):
    shared, own = repository(office, files), repository(office, files)
    _, coder, alone = office.coder(shared), office.coder(shared), office.coder(own)
    (process := HookedSession(office.machine, shared)).prompt()
    made, edited = shared / "src/mine.py", shared / "src/cart.py"
    return {
        STATUS: lambda: timed(lambda: office.machine.run("git", "status", cwd=shared)),
        IDLE: lambda: timed(lambda: (coder.listen(), coder.listen())),
        SHELL: lambda: hooks_around(coder, "Bash", command="make test"),
        f"{SHELL} that changes a file": lambda: hooks_around(coder, "Bash", made, command="make format"),
        f"{SHELL} that only reads": lambda: hooks_around(coder, "Bash", command="grep -rn price src"),
        EDIT: lambda: hooks_around(coder, "Edit", edited, file_path=str(edited)),
        f"{SHELL}, alone": lambda: hooks_around(alone, "Bash", own / "src/mine.py", command="make test"),
        f"{EDIT}, alone": lambda: hooks_around(alone, "Edit", own / "src/cart.py", file_path=str(own / "src/cart.py")),
        f"{SHELL}, with no relay": lambda: hooks_around(process, "Bash", command="make test"),
    }


def main():
    with Machine() as machine:
        office = Office(machine)
        office.hub.load_every_endpoint()
        steps = {(name, files): step for files in (2_000, 50_000) for name, step in cases(office, files).items()}
        rounds = [{key: step() for key, step in steps.items()} for _ in range(ROUNDS)]
    medians = {key: statistics.median(each[key] for each in rounds) for key in steps}
    for (name, files), median in medians.items():
        added = (
            "" if name in (STATUS, IDLE) else f"adds {(median - medians[IDLE, files]) / medians[STATUS, files]:.2f}x"
        )
        print(f"{files:6,} files  {name:36} {median * 1000:6.1f} ms  {median / medians[STATUS, files]:5.2f}x  {added}")
    growth = medians[EDIT, 50_000] / medians[EDIT, 2_000]
    print(f"An edit tool costs {growth:.2f}x as much in the larger repository.")
    worst = max((medians[SHELL, files] - medians[IDLE, files]) / medians[STATUS, files] for files in (2_000, 50_000))
    return int(worst > SHELL_TARGET or growth > GROWTH_TARGET)


if __name__ == "__main__":
    sys.exit(main())

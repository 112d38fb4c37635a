"""Times the installed hook against an empty Python, interleaved, with a real hub in a scratch HOME.

It also counts the text that the hook gives the model: at the start, and then with nothing new.

Run it from the project's root: .venv/bin/python -m benchmarks.hook
"""

import os
import statistics
import subprocess
import sys
import time

from tests.support.hooks import HookedSession, context
from tests.support.machine import Machine

ROUNDS = 300
TARGET = 1.35
TEXT_TARGET = 600
BASELINE = "python -I -S -c pass"
# It looks at the files with git, so it has no target.
STOP = "at the stop"


def main() -> int:
    with Machine() as machine:
        hub = machine.serve()
        session = HookedSession(machine, machine.enabled_repository())
        briefing = context(session.fire("SessionStart")).encode()
        hub.load_every_endpoint()

        def hook(event: str, **fields: object) -> tuple[list[str], str]:
            return session.command(), session.payload(event, **fields)

        cases = {
            BASELINE: ([sys.executable, "-I", "-S", "-c", "pass"], ""),
            "at a prompt": hook("UserPromptSubmit"),
            "before an edit (one commit)": hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"}),
            "after a tool": hook("PostToolUse", tool_name="Write"),
            STOP: hook("Stop"),
        }
        times: dict[str, list[float]] = {name: [] for name in cases}
        for _ in range(ROUNDS):
            for name, (command, payload) in cases.items():
                start = time.perf_counter()
                done = subprocess.run(command, input=payload.encode(), env=machine.env, capture_output=True)
                times[name].append(time.perf_counter() - start)
                assert (done.returncode, done.stdout, done.stderr) == (0, b"", b""), done
        assert session.edit("a.py") is None
        assert len(hub.admin.leases.list().leases) == 1

    print(f"{ROUNDS} rounds, load {os.getloadavg()[0]:.1f}")
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        print(f"{name:30} {median * 1000:5.1f} ms  {median / medians[BASELINE]:.2f}x")
    print(f"The model was given {len(briefing)} bytes at the start, and none after that.")
    del medians[STOP]
    return int(max(medians.values()) > TARGET * medians[BASELINE] or len(briefing) > TEXT_TARGET)


if __name__ == "__main__":
    sys.exit(main())

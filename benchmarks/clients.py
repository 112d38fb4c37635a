"""Times one edit in the real Claude Code and Codex: bare, with IACP, and with hcom. Also weighs the relay.

The three sessions run side by side, each in its own scratch HOME, and take turns in a shuffled order. An edit lasts
from the scripted model's tool call to the client's next request, so it holds both tool hooks. Each is of a new file.

It needs Linux, and the clients that `scripts/test` installs. Run it from the project's root:
.venv/bin/python -m benchmarks.clients
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from tests.support.clients import PROGRAMS, ClaudeCode, Codex, CodingClient, sessions_of
from tests.support.machine import Machine

PEER = "hcom==0.7.31"
WARM_UP = 10
ROUNDS = 150
# Lets a client finish what it does after a request, which would otherwise be charged to the next in turn.
SETTLING = 0.03
TIME_TARGET = 0.5
MEMORY_TARGET = 25


def main() -> int:
    if peer := sys.argv[1:]:
        met = [compare(kind, Path(peer[0])) for kind in (ClaudeCode, Codex)]
        return int(not all(met))
    with tempfile.TemporaryDirectory() as venv:
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([f"{venv}/bin/pip", "install", "--quiet", "--disable-pip-version-check", PEER], check=True)
        # hcom has no switch for its update check, so the rest runs where there is no network but loopback.
        offline = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        return subprocess.run([*offline, sys.executable, "-m", "benchmarks.clients", f"{venv}/bin/hcom"]).returncode


def compare(kind: type[CodingClient], hcom: Path) -> bool:
    with ExitStack() as stack:
        plain, ours, theirs = (stack.enter_context(Machine()) for _ in range(3))
        hub = ours.serve()
        hub.load_every_endpoint()
        sessions = {"bare": kind(plain, plain.repository()), "IACP": sessions_of(ours, kind)[1][0]}
        for session in sessions.values():
            session.start()
        sessions["hcom"] = under_hcom(kind(theirs, theirs.repository()), hcom)

        times: dict[str, list[float]] = {name: [] for name in sessions}
        for number in range(WARM_UP + ROUNDS):
            for name in random.sample(list(sessions), len(sessions)):
                times[name].append(time_edit(sessions[name], f"src/edit_{number}.py"))

        # A hook that failed would be fast.
        leases = hub.admin.leases.list(limit=1000).leases
        events = theirs.run(hcom, "events", "--last", 10_000).stdout
        for record in (str(leases), events):
            assert len(set(re.findall(r"edit_\d+\.py", record))) == WARM_UP + ROUNDS, record
        memory = relay_memory(sessions["IACP"])

    print(f"{kind.__name__}, {ROUNDS} edits, load {os.getloadavg()[0]:.1f}")
    ratio = report({name: each[WARM_UP:] for name, each in times.items()})
    print(f"  the relay's peak memory {memory:.1f} MiB")
    return ratio <= TIME_TARGET and memory <= MEMORY_TARGET


def under_hcom(session: CodingClient, hcom: Path) -> CodingClient:
    """It gives its hooks only to the clients that it launches."""
    machine = session.machine
    machine.env["PATH"] = os.pathsep.join([str(hcom.parent), str(PROGRAMS), machine.env["PATH"]])
    # Its update check then counts as just tried.
    attempt = machine.home / ".hcom/.tmp/flags/update_check.attempt"
    attempt.parent.mkdir(parents=True)
    attempt.touch()
    program, *arguments = session.headless("go")
    background = ["--headless"] if isinstance(session, Codex) else []
    machine.start(hcom, program.name, *background, *arguments, cwd=session.folder, env=session.env())
    session.listen()
    return session


def time_edit(session: CodingClient, path: str) -> float:
    if isinstance(session, Codex):
        call = session.calls("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+price = 1\n*** End Patch\n")
    else:
        call = session.calls("Write", file_path=str(session.folder / path), content="price = 1\n")
    time.sleep(SETTLING)
    start = time.perf_counter()
    session.model.answer(call)
    session.model.requests.get(timeout=60)
    elapsed = time.perf_counter() - start
    assert (session.folder / path).read_text() == "price = 1\n"
    return elapsed


def relay_memory(session: CodingClient) -> float:
    """Its peak resident size in MiB, once it has also forwarded a tool call and loaded the shell parser."""
    assert "agent_directions" in session.use("status")
    session.shell("echo 1 > src/shell.py && git add .")
    (relay,) = (each for each in psutil.Process(session.process.pid).children(True) if each.cmdline()[-1:] == ["mcp"])
    status = Path(f"/proc/{relay.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def report(times: dict[str, list[float]]) -> float:
    """What each adds is the median of its differences from the bare edit of the same round."""
    print(f"  a bare edit takes {statistics.median(times['bare']) * 1000:.1f} ms")
    added = {}
    for name in ("IACP", "hcom"):
        differences = [1000 * (hooked - bare) for hooked, bare in zip(times[name], times["bare"], strict=True)]
        added[name] = statistics.median(differences)
        resampled = [statistics.median(random.choices(differences, k=len(differences))) for _ in range(2000)]
        low, *_, high = statistics.quantiles(resampled, n=40)
        print(f"  {name} adds {added[name]:.1f} ms (95% interval {low:.1f} to {high:.1f})")
    assert added["hcom"] > 0, "the noise is larger than what is measured"
    ratio = added["IACP"] / added["hcom"]
    print(f"  IACP adds {ratio:.2f}x what hcom adds")
    return ratio


if __name__ == "__main__":
    sys.exit(main())

"""A forked process must pass for one that started afresh, and what forking would hide is started afresh here."""

import json
import signal
import sys

import psutil
import pytest

from iacp.cli.main import COMMANDS
from tests.support.machine import Machine
from tests.support.relay import RelayClient

PROGRAMS = {
    "reports": (
        "import json, os, sys, tempfile\n"
        "streams = [(s.encoding, s.errors, s.line_buffering) for s in (sys.stdin, sys.stdout, sys.stderr)]\n"
        "open_files = [number for number in range(100) if os.path.exists(f'/dev/fd/{number}')]\n"
        "facts = sys.argv, input(), os.getcwd(), os.getppid(), tempfile.gettempdir(), streams, open_files\n"
        "print(json.dumps([facts, dict(os.environ)], sort_keys=True))"
    ),
    "exits": "import sys; print('out', end=''); print('error', end='', file=sys.stderr); sys.exit(7)",
    "complains": "raise SystemExit('no')",
    "is killed": "import os; os.kill(os.getpid(), 15)",
    "has things left to do": (
        "import atexit, threading; atexit.register(print, 'last'); threading.Timer(0.1, print, ['late']).start()"
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_forked_program_does_what_a_fresh_one_does(machine, name):
    how = {"input": "é\n", "cwd": machine.root, "env": {"TMPDIR": str(machine.root / "run")}, "check": False}
    fresh, forked = (
        machine.run(sys.executable, "-c", PROGRAMS[name], "a b", forked=forked, **how) for forked in (False, True)
    )
    assert "Traceback" not in fresh.stderr
    assert (forked.returncode, forked.stdout, forked.stderr) == (fresh.returncode, fresh.stdout, fresh.stderr)


def test_only_what_asks_for_it_is_forked_and_never_with_a_variable_that_it_would_miss(machine):
    def is_forked(**how):
        return "fastmcp" in machine.run(sys.executable, "-c", "import sys; print(*sys.modules)", **how).stdout

    assert is_forked(forked=True) == bool(machine.forks)
    assert not is_forked()
    assert not is_forked(forked=True, env={"PYTHONUNBUFFERED": "1"})


def test_a_forked_program_that_raises_fails(machine):
    done = machine.run(sys.executable, "-c", "1 / 0", forked=True, check=False)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "ZeroDivisionError: division by zero")


def test_forked_processes_and_what_they_started_end_with_their_machine():
    with Machine() as machine:
        hub = machine.serve()
        job = machine.start(machine.command, "run", "--lease", "x:1", "sh", "-c", "echo on; exec sleep 100")
        assert job.stdout.readline() == "on\n"
    assert (hub.process.returncode, job.returncode) == (-signal.SIGKILL, -signal.SIGKILL)
    assert job.communicate(timeout=30)[0] == "", "The pipe ends only when the command has."


@pytest.mark.unforked
def test_started_afresh_a_hub_serves_its_commands_and_loads_both_mcp_endpoints(machine, hub):
    assert str(machine.command) in psutil.Process(hub.process.pid).cmdline()
    shop = machine.enabled_repository()
    machine.iacp("run", "--lease", "src", machine.command, "post", "hello", cwd=shop)
    assert "hello" in json.dumps(RelayClient(machine, shop, "cursor-vscode").use("history", query="hello")["messages"])
    assert "resource_metadata" in hub.http.post("/app/mcp").headers["WWW-Authenticate"]


@pytest.mark.slow
@pytest.mark.unforked
@pytest.mark.parametrize("command", {place.partition(":")[0]: name for name, place in COMMANDS.items()}.values())
def test_each_module_of_commands_loads_by_itself(machine, command):
    done = machine.iacp(command, "--help")
    assert (done.stdout.startswith(f"Usage: iacp {command}"), done.stderr) == (True, "")

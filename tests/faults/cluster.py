"""A hub to do harm to: one node on SQLite or several on PostgreSQL, with a proxy on every connection."""

import os
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import iacp
from tests.faults.node import OFFSET
from tests.faults.proxy import Proxy
from tests.support.machine import PROJECT, Machine, RunningHub, free_port
from tests.support.postgres import Postgres

# Other processes run the same copy of the code as this one.
CODE = {"PYTHONPATH": os.pathsep.join([str(Path(iacp.__file__).parents[1]), str(PROJECT)])}
NODES = {"sqlite": 1, "postgres": 3}


@contextmanager
def scratch_environment():
    """Outside pytest, this keeps the SDK from the developer's own HOME, variables and checkout."""
    with tempfile.TemporaryDirectory() as home, chdir(home), mock.patch.dict(os.environ, {"HOME": home}, clear=True):
        yield


class Node:
    """`uplink` is its way to PostgreSQL."""

    def __init__(self, name, machine, database, bug):
        self.name = name
        self.machine = machine
        self.port = free_port()
        self.offset = 0
        self._clock = machine.root / "clock"
        self._clock.write_bytes(OFFSET.pack(0))
        self._arguments = [self._clock, bug, "serve", "--port", self.port]
        if database:
            port = urlsplit(database).port
            self.uplink = Proxy(machine, [port])
            self._arguments += ["--database", database.replace(f":{port}/", f":{self.uplink.port}/")]

    def start(self):
        with (self.machine.root / "stderr.log").open("a") as errors:
            command = sys.executable, "-m", "tests.faults.node", *self._arguments
            self.process = self.machine.start(*command, env=CODE, stderr=errors, forked=True)
        assert "listening" in self.process.stdout.readline(), f"{self.name} did not start:\n{self.log()[-2000:]}"

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.wait(60)
        self.machine.processes.remove(self.process)

    def skew(self, seconds):
        self.offset = seconds
        # In place, because the node has the file mapped.
        with self._clock.open("r+b") as clock:
            clock.write(OFFSET.pack(seconds))

    def log(self):
        return "".join(file.read_text() for file in sorted(self.machine.root.rglob("*.log")))


class Cluster(ExitStack):
    """Clients call `url`, where `front` hands each new connection to the next node."""

    def __init__(self, database, bug=""):
        super().__init__()
        with ExitStack() as parts:
            self.postgres = parts.enter_context(Postgres()) if database == "postgres" else None
            url = self.postgres and self.postgres.new_database()
            machines = [parts.enter_context(Machine()) for _ in range(NODES[database])]
            self.nodes = [Node(f"node {number}", each, url, bug) for number, each in enumerate(machines, 1)]
            with ThreadPoolExecutor() as together:
                list(together.map(Node.start, self.nodes))
            self.machine = machines[0]
            self.front = Proxy(self.machine, [node.port for node in self.nodes])
            self.url = f"http://127.0.0.1:{self.front.port}"
            self.agent_token = RunningHub(self.machine).agent_token
            self.push(parts.pop_all())

"""A developer's machine in a scratch folder: its own HOME, an emptied environment, real processes."""

import itertools
import json
import os
import shutil
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import httpx2
import psutil
import psycopg

from iacp.sdk import Client
from tests.support import forkserver

PROJECT = Path(__file__).parents[2]
IACP = Path(sys.executable).with_name("iacp")
REMOTE = "git@github.com:Acme/shop.git"
# Taken at import, before the environment is emptied.
OUTER_ENVIRONMENT = dict(os.environ)
_TOOLS = [str(Path(found).parent) for tool in ("git", "node", "tmux") if (found := shutil.which(tool))]
_PATH = os.pathsep.join(dict.fromkeys([*_TOOLS, "/usr/bin", "/bin"]))
_PORTS_EACH = 500


def eventually(look, patience=30):
    """For what another process does and sends no word of."""
    deadline = time.monotonic() + patience
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.03)
    return found


def free_port():
    """It stays free until it is used, and while its server is restarted, as one that the kernel chose would not."""
    for port in itertools.islice(_own_ports(), _PORTS_EACH):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("every port of this process is in use")


@cache
def _own_ports():
    """A block below the ephemeral ports. A process has it for as long as it holds the first number as a UDP port."""
    for first in range(20_000, 32_000, _PORTS_EACH):
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as claim:
            claim.bind(("127.0.0.1", first))
            claim.detach()
            return itertools.cycle(range(first, first + _PORTS_EACH))
    raise AssertionError("other runs of the tests have every block of ports")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def plain_http(**options):
    """A client that does not spend 30 ms on loading the system's certificates."""
    return httpx2.Client(verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), timeout=30, **options)


class Machine:
    """Under pytest, `iacp` is forked from the server in `forks`. Elsewhere, as in a benchmark, it starts afresh."""

    forks = None

    def __init__(self, iacp=IACP, database=None):
        # A space in every path, and short enough for the clients' Unix sockets. Codex shuns /tmp.
        self.root = Path(tempfile.mkdtemp(prefix="iacp t", dir="/var/tmp")).resolve()
        self.home = self.root / "home"
        self.data = self.home / "data"
        self.home.mkdir()
        (self.root / "run").mkdir(mode=0o700)
        self.command = iacp
        self.processes = []
        self.env = {
            "HOME": str(self.home),
            "IACP_HOME": str(self.data),
            "XDG_RUNTIME_DIR": str(self.root / "run"),
            "PATH": _PATH,
            "LANG": "C.UTF-8",
            "USER": "dana",
            "GIT_CONFIG_NOSYSTEM": "1",
            **({"IACP_DATABASE": database} if database else {}),
        }
        (self.home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        # Hubs that hooks started, relays, tmux and Codex's daemon all leave their process groups.
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    process.kill()
        shutil.rmtree(self.root, ignore_errors=True)

    def run(self, *command, cwd=None, env=None, input="", check=True, forked=False):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with self._popen(command, cwd, env, forked, **pipes) as process:
            try:
                output = process.communicate(input, timeout=200)
            finally:
                process.kill()
        done = subprocess.CompletedProcess(process.args, process.returncode, *output)
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def start(self, *command, cwd=None, env=None, forked=False, **streams):
        """`forked` is for a Python program whose imports are no part of what is tested."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **streams}
        process = self._popen(command, cwd, env, forked, start_new_session=True, **streams)
        self.processes.append(process)
        return process

    def _popen(self, command, cwd, env, forked, **how):
        command = [str(each) for each in command]
        how |= {"cwd": cwd or self.home, "env": {**self.env, **(env or {})}, "text": True}
        if self.forks and forked and forkserver.can_honour({**how["env"], "PYTHONPATH": ""}):
            assert command[0] == sys.executable, "Only Python can be forked."
            return self.forks.popen(command[1:], **how)
        if self.forks and command[0] == str(IACP) and forkserver.can_honour(how["env"]):
            return self.forks.popen(command, **how)
        return subprocess.Popen(command, **how)

    def sql(self, statement):
        """Behind the hub's back."""
        url = self.env.get("IACP_DATABASE")
        with psycopg.connect(url) if url else sqlite3.connect(self.data / "iacp.db") as connection:
            return connection.execute(statement).rowcount

    def iacp(self, *arguments, **how):
        return self.run(self.command, *arguments, **how)

    def json(self, *arguments, **how):
        return json.loads(self.iacp(*arguments, "--json", **how).stdout)

    def serve(self, *arguments, port=None, **how):
        process = self.start(self.command, "serve", "--port", port or free_port(), *arguments, **how)
        assert "listening" in process.stdout.readline()
        return RunningHub(self, process)

    def repository(self, name="shop", remote=REMOTE):
        folder = self.root / name
        (folder / "src").mkdir(parents=True)
        (folder / "src/cart.py").write_text("price = 1\n")
        self.run("git", "init", "-q", "-b", "main", cwd=folder)
        if remote:
            self.run("git", "remote", "add", "origin", remote, cwd=folder)
        self.run("git", "add", ".", cwd=folder)
        self.run("git", "commit", "-qm", "Start", cwd=folder)
        return folder

    def enabled_repository(self, name="shop", remote=REMOTE):
        folder = self.repository(name, remote)
        self.iacp("setup", "--yes", cwd=folder)
        return folder


class Workspace:
    def __init__(self, url, token, agent_token):
        self.url = url
        self.token = token
        self.agent_token = agent_token
        self.admin = Client(url, token)
        self.http = plain_http(base_url=url)

    def secret(self, name, role, **fields):
        return self.admin.tokens.create(name=name, role=role, **fields).secret

    def person(self, name):
        return Client(self.url, self.secret(name, "person"))

    def agent(self, name, **options):
        return Client(self.url, self.agent_token, f"{name}@mac:1", **options)

    def headers(self, agent=None):
        if agent:
            return {"Authorization": f"Bearer {self.agent_token}", "IACP-Agent": f"{agent}@mac:1"}
        return {"Authorization": f"Bearer {self.token}"}

    def post(self, operation, body=None, agent=None, headers=None, **content):
        headers = {**self.headers(agent), **(headers or {})}
        return self.http.post(f"/v1/{operation}", headers=headers, **(content or {"json": body or {}}))


class RunningHub(Workspace):
    """The hub of a machine, as its owner."""

    _numbers = itertools.count()

    def __init__(self, machine, process=None):
        published = json.loads((machine.data / "hub.json").read_text())
        super().__init__(published["url"], published["token"], None)
        self.agent_token = self.secret("tests", "agent", identity="*@mac")
        self.machine = machine
        self.process = process

    def new_workspace(self):
        name = f"team-{next(self._numbers)}"
        admin = self.secret("dana", "admin", workspace=name)
        return Workspace(self.url, admin, self.secret("tests", "agent", identity="*@mac", workspace=name))

    def load_every_endpoint(self):
        """They load behind the open API, which must not be timed."""
        for path in ("/mcp", "/app/mcp"):
            self.http.post(path, headers=self.headers("loader"))

    def crash_and_restart(self):
        self.process.kill()
        self.process.wait()
        self.process = self.machine.serve(port=self.url.rpartition(":")[2]).process

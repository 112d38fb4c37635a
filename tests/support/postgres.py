"""A real PostgreSQL server in a scratch folder, on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from tests.support.machine import OUTER_ENVIRONMENT, eventually, free_port

# Debian keeps the server's programs off the PATH.
_PATH = os.pathsep.join([*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), OUTER_ENVIRONMENT["PATH"]])
# It refuses to run as root.
_AS = {"user": "nobody"} if os.geteuid() == 0 else {}


class Postgres:
    """Its durability settings are the defaults."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="iacp-pg-", dir="/var/tmp"))
        self._numbers = itertools.count()
        self.port = free_port()
        if _AS:
            shutil.chown(self._folder, **_AS)
        assert self._run("initdb", "--username=iacp", "--encoding=UTF8", "--locale=C", "--no-sync").wait() == 0
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder, ignore_errors=True)

    def start(self):
        self.process = self._run("postgres", "-p", str(self.port), "-h", "127.0.0.1", "-k", "", "-N", "300")
        eventually(self._is_ready, 60)

    def stop(self):
        """At once, as in a crash: the next start recovers from the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def kill(self):
        server = psutil.Process(self.process.pid)
        for process in (processes := [server, *server.children()]):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        psutil.wait_procs(processes, 2)

    def new_database(self, port=None):
        """The URL of an empty schema, which is quicker to make. `port` is for a proxy in between."""
        schema = f"hub_{next(self._numbers)}"
        with psycopg.connect(self._url(self.port)) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{self._url(port or self.port)}?options=-csearch_path%3D{schema}"

    def _url(self, port):
        return f"postgresql://iacp@127.0.0.1:{port}/postgres"

    def _is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self._url(self.port)):
            return True

    def _run(self, program, *arguments):
        found = shutil.which(program, path=_PATH)
        assert found, f"The tests need PostgreSQL's {program}."
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return subprocess.Popen([found, "-D", self._folder, *arguments], cwd="/", env={}, **quiet, **_AS)

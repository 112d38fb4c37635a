"""Every client that can be run, and agents built on the SDK, contend for one file.

Each session adds its line by writing the whole file as it last saw it, which would lose the others' lines if nothing
stopped it. In each round all try, one after another, so that every run has the same collisions.

A contender has a `name`, and two methods. `try_to_add` adds `added by NAME` and keeps its hold on the file, or else
keeps its place in line; it returns which. `finish` lets go.
"""

import re
import subprocess
from functools import partial

import pytest

from iacp.protocol.identity import host_of
from tests.support.clients import ClaudeCode, Codex, Copilot, Gemini, OpenCode, sessions_of
from tests.support.machine import eventually
from tests.support.typescript import start_appending

pytestmark = [pytest.mark.slow, pytest.mark.promise("exclusive")]

FILE = "src/cart.py"
RESOURCE = f"file:github.com/acme/shop/{FILE}"


class CodingSession:
    """Its model knows the file only from what it is shown."""

    def __init__(self, session):
        self.session = session
        session.start()
        session.read(FILE)
        self.name = session.identity
        self._seen = ["price = 1"]

    def try_to_add(self):
        if "The edit did not happen" not in self._write() and not self._has_added():
            # It is free, but has changed. Some clients notice that themselves, before any hook runs.
            self.session.read(FILE)
            self._seen += re.findall(r"added by \w+@[\w.-]+:\w+", self.session.heard)
            self._write()
        return self._has_added()

    def _write(self):
        lines = dict.fromkeys([*self._seen, f"added by {self.name}"])
        return self.session.overwrite(FILE, "".join(f"{line}\n" for line in lines))

    def _has_added(self):
        return self.name in (self.session.folder / FILE).read_text()

    def finish(self):
        self.session.stop()


class PythonAgent:
    name = "python@mac:1"

    def __init__(self, hub, shop):
        self._leases, self._file = hub.agent("python").leases, shop / FILE

    def try_to_add(self):
        self._outcome = self._leases.acquire(resources=[RESOURCE], queue=True)
        if self._outcome.status == "granted":
            self._file.write_text(f"{self._file.read_text()}added by {self.name}\n")
        return self._outcome.status == "granted"

    def finish(self):
        self._leases.release(id=self._outcome.lease.id)


class TypeScriptAgent:
    """It waits in line by itself, and holds the lease until its input ends."""

    def __init__(self, hub, shop, host):
        self._hub, self._shop, self._process = hub, shop, None
        self.name = f"typescript@{host}:1"

    def try_to_add(self):
        start = partial(start_appending, self._hub.machine, self._shop, FILE, f"added by {self.name}", self.name)
        self._process = self._process or start(stdin=subprocess.PIPE)
        (lease,) = eventually(lambda: self._hub.admin.leases.list(holder=self.name).leases)
        return lease.status == "granted" and eventually(lambda: self.name in (self._shop / FILE).read_text())

    def finish(self):
        self._process.stdin.close()
        assert self._process.wait() == 0


@pytest.mark.timeout(400)
def test_everyone_contends_for_one_file_and_no_line_is_lost(hub, machine):
    shop, sessions = sessions_of(machine, OpenCode, ClaudeCode, Copilot, Codex, Gemini)
    waiting = [*map(CodingSession, sessions)]
    waiting += [PythonAgent(hub, shop), TypeScriptAgent(hub, shop, host_of(sessions[0].identity))]
    # A client that also ran another's hooks would be here twice.
    assert {each.id for each in hub.admin.agents.list().agents} == {each.identity for each in sessions}
    lines = ["price = 1"]

    while waiting:
        (holder,) = (each for each in waiting if each.try_to_add())
        waiting.remove(holder)
        lines.append(f"added by {holder.name}")
        assert sorted((shop / FILE).read_text().splitlines()) == sorted(lines)
        holder.finish()

    assert hub.admin.leases.list().leases == []

"""A throwaway hub, and the record of what went wrong in one play."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from iacp.local.home import HUB_FILE, LocalError
from iacp.sdk import AsyncClient, Client


@dataclass
class Tally:
    wrong_answers: int = 0
    duplicate_jobs: int = 0
    collisions: int = 0


@dataclass(frozen=True)
class Stage:
    """One workspace. Without `is_coordinated`, the agents use it only as a chat."""

    url: str
    person_token: str
    agent_token: str
    folder: Path
    is_coordinated: bool
    tally: Tally
    narrate: Callable[[str], None]

    def identity(self, name: str) -> str:
        return f"{name}@demo:1"

    def agent(self, name: str) -> AsyncClient:
        return AsyncClient(self.url, self.agent_token, self.identity(name))

    def person(self) -> AsyncClient:
        return AsyncClient(self.url, self.person_token)


@dataclass(frozen=True)
class Theatre:
    url: str
    owner_token: str
    folder: Path

    def stage(self, workspace: str, is_coordinated: bool, narrate: Callable[[str], None]) -> Stage:
        with Client(self.url, self.owner_token) as owner:
            person = owner.tokens.create(name="you", role="person", workspace=workspace)
            agents = owner.tokens.create(
                name="demo", role="agent", identity="*@demo", person="you", workspace=workspace
            )
        (folder := self.folder / workspace).mkdir()
        return Stage(self.url, str(person.secret), str(agents.secret), folder, is_coordinated, Tally(), narrate)


@contextmanager
def throwaway_hub() -> Iterator[Theatre]:
    with tempfile.TemporaryDirectory(prefix="iacp-demo-") as folder:
        command = [sys.executable, "-m", "iacp", "serve", "--port", "0"]
        with subprocess.Popen(command, env={**os.environ, "IACP_HOME": folder}, stdout=subprocess.PIPE) as hub:
            try:
                if not (hub.stdout and hub.stdout.readline()):
                    raise LocalError("The demo's hub did not start.")
                published = json.loads(Path(folder, HUB_FILE).read_bytes())
                yield Theatre(published["url"], published["token"], Path(folder))
            finally:
                hub.terminate()

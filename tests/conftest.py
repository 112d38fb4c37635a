import os
import signal

import pytest

from tests.support.machine import Machine
from tests.support.team import Team

pytest_plugins = ["iacp.handoff.testing"]

# A run in the background starts with SIGINT ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _scratch_environment(tmp_path, monkeypatch):
    """No test, and nothing that one starts, can reach the developer's own HOME, clients or checkout."""
    for name in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path / "team.db")
    yield team
    team.store.close()


@pytest.fixture
def machine():
    with Machine() as machine:
        yield machine


@pytest.fixture
def hub(machine):
    """A hub process of this test's own."""
    return machine.serve()


@pytest.fixture(scope="session")
def shared_hub():
    with Machine() as machine:
        yield machine.serve()


@pytest.fixture
def workspace(shared_hub):
    """A new workspace on a hub process that other tests use too."""
    return shared_hub.new_workspace()

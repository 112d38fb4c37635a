import gc
import os
import signal
import sys
from contextlib import ExitStack
from functools import cache

import pytest

from tests.support.coders import Office
from tests.support.forkserver import ForkServer
from tests.support.machine import PROJECT, Machine
from tests.support.postgres import Postgres
from tests.support.team import Team

pytest_plugins = ["iacp.handoff.testing"]
pytest.register_assert_rewrite("tests.compatibility.sessions")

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


@pytest.fixture(scope="session", autouse=True)
def _fork_server(pytestconfig):
    with ForkServer() as server:
        Machine.forks = server if sys.platform == "linux" and not pytestconfig.getoption("unforked") else None
        yield


@pytest.fixture(autouse=True)
def _unforked(request, monkeypatch):
    if request.node.get_closest_marker("unforked"):
        monkeypatch.setattr(Machine, "forks", None)


def pytest_addoption(parser):
    parser.addoption("--unforked", action="store_true", help="start every process afresh, with no fork server")


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests spend their time waiting for a lease or a retry."""
    return (yield) + 1


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported stays to the end, so no garbage collection need look at it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_generate_tests(metafunc):
    """The hub's own tests run on both databases. Outside the store's, the second run is one of the slow ones."""
    folder = metafunc.definition.path.relative_to(PROJECT).parts[1]
    if folder in ("hub", "rules", "server", "store") and "backend" in metafunc.fixturenames:
        only = metafunc.definition.get_closest_marker("only_on")
        second = pytest.param("postgres", marks=[] if folder == "store" else pytest.mark.slow)
        metafunc.parametrize("backend", only.args if only else ["sqlite", second])


def pytest_collection_modifyitems(items):
    """A test that asks for more time goes first, so that the other workers are not left waiting for it."""
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def database(backend, request):
    """The URL of an empty database, or None for the default SQLite file."""
    return request.getfixturevalue("postgres").new_database() if backend == "postgres" else None


@pytest.fixture
def team(tmp_path, database):
    team = Team(tmp_path / "team.db", database)
    yield team
    team.store.close()


@pytest.fixture
def machine(database):
    with Machine(database=database) as machine:
        yield machine


@pytest.fixture
def hub(machine):
    """A hub process of this test's own."""
    return machine.serve()


@pytest.fixture(scope="session")
def shared_hubs(request):
    with ExitStack() as machines:

        @cache
        def on(backend):
            database = request.getfixturevalue("postgres").new_database() if backend == "postgres" else None
            return machines.enter_context(Machine(database=database)).serve()

        yield on


@pytest.fixture
def shared_hub(shared_hubs, backend):
    return shared_hubs(backend)


@pytest.fixture
def workspace(shared_hub):
    """A new workspace on a hub process that other tests use too."""
    return shared_hub.new_workspace()


@pytest.fixture(scope="session")
def office():
    with Machine() as machine:
        yield Office(machine)


@pytest.fixture
def shop(office):
    """A new repository that IACP is on in."""
    return office.repository()

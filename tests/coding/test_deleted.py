"""IACP is deleted, and nobody has run `iacp setup --remove`."""

import shutil

import pytest

from tests.compatibility.sessions import CLAUDE, CLIENTS, GEMINI, Session, have_every_client
from tests.support.machine import PROJECT
from tests.support.releases import Installation

pytestmark = pytest.mark.promise("harmless")


def install(machine):
    """Today's code, in an environment that a test may delete."""
    installation = Installation("today", machine.root / "iacp")
    shutil.copytree(PROJECT / "src/iacp", installation.package, ignore=shutil.ignore_patterns("built"))
    shutil.copy(PROJECT / "pyproject.toml", installation.folder)
    installation.make_runnable()
    machine.command = installation.iacp
    return installation


@pytest.mark.parametrize("deleted", ["environment", "package", "data"])
def test_every_hook_is_silent_and_so_is_the_commit_check(machine, deleted):
    installation, shop = install(machine), machine.repository()
    have_every_client(machine)
    machine.iacp("setup", "--yes", "--git", cwd=shop)
    gone = {"environment": installation.folder, "package": installation.package, "data": machine.data}[deleted]
    shutil.rmtree(gone)

    for client in CLIENTS:
        session = Session(machine, shop, client)
        if client is not GEMINI:
            assert session.start_relay().tools() == []
        for event in ("SessionStart", client.prompt, client.after_tool, client.stop, "SessionEnd"):
            assert session.fire(event) == {}
        assert session.shell("""echo '{"id": 7, "method": "initialize"}' $(touch ran)""") == ""
    assert machine.run("git", "commit", "-qm", "Empty", "--allow-empty", cwd=shop).stderr == ""
    assert (gone.exists(), (shop / "ran").exists()) == (False, False)


def test_a_running_relay_does_not_bring_the_data_folder_back(hub, machine):
    session = Session(machine, machine.enabled_repository(), CLAUDE).join(hub)
    session.start_relay()
    session.fire("Stop")  # By which the checkout has been compared.
    machine.iacp("stop")
    shutil.rmtree(machine.data)
    assert (session.fire("PostToolUse"), session.fire("Stop"), machine.data.exists()) == ({}, {}, False)

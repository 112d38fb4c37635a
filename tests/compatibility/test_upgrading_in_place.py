"""A release's files are replaced by today's, and nobody runs `iacp setup` again or restarts a session.

What that set-up wrote names modules: the entry script, the compiled hook and the pre-commit line.
"""

import json
import shutil
from pathlib import Path

import pytest

import iacp
from tests.compatibility.sessions import CLIENTS, Session, as_agents_of, have_every_client
from tests.support.machine import eventually
from tests.support.releases import Installation

TODAYS = Path(iacp.__file__).parent


def as_pip_does(package):
    """Every file is new."""
    shutil.rmtree(package)
    as_git_pull_does(package)


def as_git_pull_does(package):
    """In an editable install. A file that has not changed keeps its time, and what git ignores stays behind."""
    old, new = tracked(package), tracked(TODAYS)
    for name in old.keys() - new.keys():
        (package / name).unlink()
    for folder in sorted(filter(Path.is_dir, package.rglob("*")), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()
    for name, content in new.items() - old.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_bytes(content)
    assert tracked(package) == new


def tracked(package):
    names = (file.relative_to(package) for file in package.rglob("*") if file.is_file())
    return {name: (package / name).read_bytes() for name in names if not {"__pycache__", "built"} & {*name.parts}}


@pytest.fixture
def installation(release, machine):
    """One of this test's own, that has set up every client in `shop`."""
    installation = Installation(release.version, machine.root / "iacp").install()
    machine.command = installation.iacp
    have_every_client(machine)
    machine.iacp("setup", "--yes", "--git", cwd=machine.repository())
    return installation


@pytest.mark.parametrize("upgrade", [as_pip_does, as_git_pull_does])
def test_hooks_relays_and_commands_go_on_working(installation, machine, workspace, upgrade):
    shop, env = machine.root / "shop", as_agents_of(workspace)
    holder = Session(machine, shop, env=env).join(workspace)
    assert holder.edit("src/cart.py") == ""
    running = Session(machine, shop, env=env).join(workspace)
    assert running.start_relay().use("status")["you"] == running.identity

    upgrade(installation.package)

    assert holder.identity in running.edit("src/cart.py")
    assert running.relay.use("status")["you"] == running.identity
    # It loads its shell parser when first needed, so it may find none. Then it must let the work go on.
    assert running.shell("echo 2 > free.py") == ""

    assert holder.edit("src/cart.py") == ""
    for client in CLIENTS[::-1]:
        session = Session(machine, shop, client, env).join(workspace)
        assert holder.identity in session.edit("src/cart.py")
        assert holder.identity in session.shell("echo 2 > src/cart.py")

    assert "lease" in session.start_relay().tools()
    assert session.relay.use("status")["you"] == session.identity
    assert holder.identity in session.edit("src/cart.py")
    assert holder.identity in session.shell("echo 2 > src/cart.py")

    as_dana = {"IACP_URL": workspace.url, "IACP_TOKEN": workspace.token}
    (shop / "src/cart.py").write_text("price = 2\n")
    refused = machine.run("git", "commit", "-qam", "Change", cwd=shop, env=as_dana, check=False)
    assert (refused.returncode, holder.identity in refused.stderr) == (1, True)
    assert machine.iacp("--version").stdout.split()[-1] == iacp.__version__


def test_the_next_prompt_replaces_the_releases_hub_and_its_leases_stand(installation, machine):
    old_hub = machine.start(installation.iacp, "serve", "--port", 0)
    assert "listening" in old_hub.stdout.readline()
    holder, other = (Session(machine, machine.root / "shop") for _ in range(2))
    assert holder.edit("src/cart.py") == ""

    as_git_pull_does(installation.package)
    # Until today's code has a version of its own, the newest release would not count as older.
    published = machine.data / "hub.json"
    published.write_text(json.dumps(json.loads(published.read_text()) | {"version": "0.0.1"}))

    other.prompt()
    old_hub.wait(30)
    assert "src/cart.py" in eventually(lambda: other.edit("src/cart.py"))
    assert json.loads(published.read_text())["version"] == iacp.__version__

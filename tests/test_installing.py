import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.building import REGISTRY, write_app
from tests.support.hooks import HookedSession
from tests.support.machine import PROJECT

UV = Path(sys.executable).with_name("uv")
BUILT = ["short-list.html", "confirmation.html", "review.html", "host.html"]


@pytest.fixture
def clone(machine):
    """A repository of what a commit would hold, so nothing in it is built."""
    clone = machine.root / "source"
    parts = [
        "src",
        "web",
        "scripts",
        "*.toml",
        "hatch_build.py",
        "README.md",
        "LICENSE",
        ".gitignore",
        "constraints.txt",
    ]
    listing = ["git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *parts]
    for name in machine.run(*listing, cwd=PROJECT).stdout.split("\0"):
        if (PROJECT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(PROJECT / name, clone / name)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        machine.run("git", *command, cwd=clone)
    return clone


@pytest.fixture
def without_node(machine):
    """An environment that has every program but Node's."""
    programs = machine.root / "bin"
    programs.mkdir()
    found = {
        each.name: each for folder in machine.env["PATH"].split(os.pathsep)[::-1] for each in Path(folder).glob("*")
    }
    for name in found.keys() - {"node", "nodejs", "npm", "npx"}:
        (programs / name).symlink_to(found[name])
    return REGISTRY | {"PATH": str(programs)}


@pytest.mark.slow
def test_a_wheel_holds_what_is_built_and_installs_without_node(machine, clone, without_node):
    # This builds the wheel from the sdist, so it tests both.
    machine.run(UV, "build", "--python", sys.executable, cwd=clone, env=REGISTRY)
    (wheel,) = (clone / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {f"iacp/handoff/built/{name}" for name in BUILT} <= set(names)
    assert not [name for name in names if "node_modules" in name]

    venv = install(machine, clone, wheel, without_node)
    assert_serves_and_sets_up(machine, venv)
    folder = write_app(machine.root / "seats")
    machine.iacp("app", "build", cwd=folder, env=REGISTRY)
    assert "Take seat" in (folder / "widgets/dist/seats.html").read_text()


@pytest.mark.slow
def test_from_git_without_node_the_hub_works_and_says_what_is_missing(machine, clone, without_node):
    assert "were not built" in machine.run(clone / "scripts/build-web", env=without_node).stderr

    venv = install(machine, clone, f"git+{clone.as_uri()}", without_node)
    assert_serves_and_sets_up(machine, venv)
    refused = machine.iacp("app", "build", cwd=write_app(machine.root / "seats"), check=False)
    assert refused.stderr == "iacp: This IACP was installed without Node, so it has no widget kit. Install it again.\n"


def install(machine, clone, requirement, env):
    venv = machine.root / "venv"
    machine.run(UV, "venv", "--python", sys.executable, venv)
    machine.run(UV, "pip", "install", "--python", venv, "-c", "constraints.txt", requirement, cwd=clone, env=env)
    shutil.rmtree(clone)
    return venv


def assert_serves_and_sets_up(machine, venv):
    machine.command = venv / "bin/iacp"
    hub = machine.serve()
    session = HookedSession(machine, machine.enabled_repository())
    assert f"You are {session.identity}" in session.prompt()
    assert str(venv) in session.command()[0]
    assert [agent.id for agent in hub.admin.agents.list().agents] == [session.identity]

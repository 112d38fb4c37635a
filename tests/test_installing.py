import os
import shutil
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.support.building import REGISTRY, lend_packages, write_app
from tests.support.hooks import HookedSession
from tests.support.judges import assert_the_judges_pass
from tests.support.machine import PROJECT, eventually, free_port, is_listening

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
@pytest.mark.timeout(600)
def test_a_wheel_installs_without_node_and_its_hub_and_kit_work(machine, clone, without_node):
    wheel = build_by_way_of_the_sdist(machine, clone)
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {f"iacp/handoff/built/{name}" for name in BUILT} <= set(names)
    assert {f"iacp/coding/clients/{name}" for name in ("opencode/plugin.js", "copilot/extension.mjs")} <= set(names)
    assert not [name for name in names if "node_modules" in name]

    venv = install(machine, clone, f"{wheel}[testing]", without_node)
    assert_serves_and_sets_up(machine, venv)
    assert_a_new_app_passes_its_tests_and_the_judges(machine, venv)


@pytest.mark.slow
def test_from_git_without_node_the_hub_works_and_says_what_is_missing(machine, clone, without_node):
    assert "were not built" in machine.run(clone / "scripts/build-web", env=without_node).stderr

    venv = install(machine, clone, f"git+{clone.as_uri()}", without_node)
    assert_serves_and_sets_up(machine, venv)
    refused = machine.iacp("app", "build", cwd=write_app(machine.root / "seats"), check=False)
    assert refused.stderr == "iacp: This IACP was installed without Node, so it has no widget kit. Install it again.\n"


def build_by_way_of_the_sdist(machine, clone):
    build = [UV, "build", "--python", sys.executable, "--out-dir", clone / "dist"]
    machine.run(*build, "--sdist", cwd=clone, env=REGISTRY)
    (sdist,) = (clone / "dist").glob("*.tar.gz")
    machine.run("tar", "-xf", sdist, cwd=machine.root)
    unpacked = machine.root / sdist.name.removesuffix(".tar.gz")
    lend_packages(unpacked / "web")
    machine.run(*build, "--wheel", cwd=unpacked, env=REGISTRY)
    shutil.rmtree(unpacked)
    (wheel,) = (clone / "dist").glob("*.whl")
    return wheel


def install(machine, clone, requirement, env):
    venv = machine.root / "venv"
    machine.run(UV, "venv", "--python", sys.executable, venv)
    machine.run(UV, "pip", "install", "--python", venv, "-c", "constraints.txt", requirement, cwd=clone, env=env)
    shutil.rmtree(clone)
    lend_bytecode(venv)
    return venv


def lend_bytecode(venv):
    """uv links both environments to one cache, and Python ignores bytecode that was made from any other file."""
    ours = Path(sysconfig.get_path("purelib"))
    theirs = venv / ours.relative_to(sys.prefix)
    for folder in {source.parent for source in theirs.rglob("*.py")}:
        for compiled in (ours / folder.relative_to(theirs)).glob("__pycache__/*.pyc"):
            (folder / "__pycache__").mkdir(exist_ok=True)
            shutil.copyfile(compiled, folder / "__pycache__" / compiled.name)


def assert_serves_and_sets_up(machine, venv):
    machine.command = venv / "bin/iacp"
    hub = machine.serve()
    session = HookedSession(machine, machine.enabled_repository())
    assert f"You are {session.identity}" in session.prompt()
    assert str(venv) in session.command()[0]
    assert [agent.id for agent in hub.admin.agents.list().agents] == [session.identity]


def assert_a_new_app_passes_its_tests_and_the_judges(machine, venv):
    machine.iacp("app", "new", "rail", env=REGISTRY)
    folder, port = machine.home / "rail", free_port()
    kit = folder / "widgets/.kit"
    assert (kit / "node_modules/.installed").read_text() == (kit / "package-lock.json").read_text(), (
        "it would reinstall"
    )
    own_tests = machine.start(venv / "bin/pytest", "-q", cwd=folder)
    machine.start(venv / "bin/python", "app.py", cwd=folder, env={"PORT": str(port), "APP_DOMAIN": "https://rail.test"})
    eventually(lambda: is_listening(port), 60)
    url = f"http://127.0.0.1:{port}/mcp"
    assert "Nothing found" in machine.iacp("app", "check", url).stdout
    assert_the_judges_pass(machine, url, "search_trains", "origin=Lyon", "destination=Paris")
    assert "search_trains" in machine.iacp("app", "log", cwd=folder).stdout
    report, _ = own_tests.communicate()
    assert own_tests.returncode == 0, report

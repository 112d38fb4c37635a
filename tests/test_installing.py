import shutil
import sys
from pathlib import Path

import pytest

from tests.support.hooks import HookedSession
from tests.support.machine import OUTER_ENVIRONMENT, PROJECT

UV = Path(sys.executable).with_name("uv")
# What it takes to reach the package registry, and nothing else of the developer's.
REGISTRY = {
    name: value
    for name, value in OUTER_ENVIRONMENT.items()
    if name.startswith(("UV_", "SSL_CERT_")) or name.lower().endswith("_proxy")
} | {"UV_CACHE_DIR": str(PROJECT / ".uv_cache")}


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_serves_and_sets_up(machine, source):
    clone, venv = machine.root / "source", machine.root / "venv"
    shutil.copytree(PROJECT / "src", clone / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "constraints.txt"):
        shutil.copy(PROJECT / name, clone)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        machine.run("git", *command, cwd=clone)
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        machine.run(UV, "build", "--python", sys.executable, cwd=clone, env=REGISTRY)
        (requirement,) = (clone / "dist").glob("*.whl")
    machine.run(UV, "venv", "--python", sys.executable, venv)
    machine.run(UV, "pip", "install", "--python", venv, "-c", "constraints.txt", requirement, cwd=clone, env=REGISTRY)
    shutil.rmtree(clone)

    machine.command = venv / "bin/iacp"
    hub = machine.serve()
    session = HookedSession(machine, machine.enabled_repository())
    assert f"You are {session.identity}" in session.prompt()
    assert str(venv) in session.command()[0]
    assert [agent.id for agent in hub.admin.agents.list().agents] == [session.identity]

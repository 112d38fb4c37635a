"""Programs on the TypeScript SDK: those of web/sdk/tests and examples/typescript, compiled once for each process."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from iacp.protocol.repositories import repository_name
from tests.support.machine import OUTER_ENVIRONMENT, PROJECT, REMOTE

PACKAGE = PROJECT / "web/sdk"
TSC = PROJECT / "web/node_modules/.bin/tsc"
_SCRATCH = tempfile.TemporaryDirectory(prefix="iacp-typescript")


def start_appending(machine, repository, path, line, agent="typescript", remote=REMOTE, **streams):
    """Starts an agent that adds `line` to that file of a repository, and holds its lease until its input ends.

    It finds the hub as the repository's coding clients do. While it waits it is `blocked`, and its lease `queued`.
    """
    resource = f"file:{repository_name(remote)}/{path}"
    return machine.start("node", program("append.js"), agent, resource, path, line, cwd=repository, **streams)


def program(name):
    return _project() / name


@cache
def _project():
    """Types are left to the test that lints, so this needs no package but the compiler."""
    project = Path(_SCRATCH.name)
    installed = project / "node_modules/@iacp/sdk"
    sources = [*PACKAGE.glob("tests/*.ts"), *PROJECT.glob("examples/typescript/*.mts")]
    copies = [shutil.copy(source, project) for source in sources]
    (project / "package.json").write_text('{"type": "module"}')
    for arguments in (
        ["--project", PACKAGE / "tsconfig.build.json", "--outDir", installed / "dist", "--declaration", "false"],
        ["--target", "es2023", "--module", "nodenext", *copies],
    ):
        subprocess.run([TSC, "--noCheck", *arguments], cwd=project, env={"PATH": OUTER_ENVIRONMENT["PATH"]}, check=True)
    shutil.copy(PACKAGE / "package.json", installed)
    return project


@cache
def lend_frameworks(project=None):
    """Gives a project the frameworks that scripts/test installed, and returns the variables to run them with."""
    packages = (project or _project()) / "node_modules"
    for name in ("ai", "@ai-sdk/openai-compatible", "@anthropic-ai/claude-agent-sdk"):
        (packages / name).parent.mkdir(exist_ok=True)
        (packages / name).symlink_to((PACKAGE / "node_modules" / name).resolve(strict=True))
    # Where the Agent SDK looks for its own Claude Code.
    processor = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    native = packages / f"@anthropic-ai/claude-agent-sdk-{sys.platform}-{processor}"
    native.mkdir()
    (native / "claude").symlink_to((PROJECT / "tests/clients/node_modules/.bin/claude").resolve(strict=True))
    node = Path(shutil.which("node", path=f"{PROJECT / '.venv/node22/bin'}{os.pathsep}{OUTER_ENVIRONMENT['PATH']}"))
    return {"NODE_PATH": str(packages), "PATH": f"{node.parent}{os.pathsep}{os.defpath}"}

"""The releases, and installing one from this repository's history."""

import os
import shlex
import subprocess
import sysconfig
import tomllib
import venv

from tests.support.machine import OUTER_ENVIRONMENT, PROJECT

# Each version with its commit. Add a line at each release, and never remove one.
RELEASES = {
    "0.1.0": "1dc199d303a04a520bb409554790f04a5cf72cfd",
}

# The first lines are pip's way round a Python whose path has a space in it.
_CONSOLE_SCRIPT = """\
#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import sys
from {module} import {function}
sys.exit({function}())
"""


class Installation:
    """A virtual environment with a release's own `iacp`, and the third-party packages of the one that runs pytest."""

    def __init__(self, version, folder):
        self.version = version
        self.folder = folder
        self.package = folder / "src/iacp"
        self.python = folder / "venv/bin/python"
        self.iacp = folder / "venv/bin/iacp"

    def install(self):
        self.folder.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", self.folder], input=_archive(RELEASES[self.version]), check=True)
        self._leave_widgets_blank()
        self.make_runnable()
        return self

    def make_runnable(self):
        self._make_environment()
        self._write_console_script()

    def _make_environment(self):
        root = self.python.parents[1]
        venv.create(root, symlinks=True)
        # Python reads no .pth file in a folder that one names, so today's editable install stays out.
        paths = [self.package.parent, sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
        (packages,) = root.glob("lib/*/site-packages")
        (packages / "release.pth").write_text("".join(f"{path}\n" for path in paths))

    def _leave_widgets_blank(self):
        """The people's app does not open without them, and building them takes Node."""
        for sources, built in {"web/handoff/stock": "handoff/built", "web/widgets": "server/built"}.items():
            (self.package / built).mkdir(exist_ok=True)
            for source in (self.folder / sources).glob("*.tsx"):
                (self.package / built / f"{source.stem}.html").write_text("<html><head></head></html>")

    def _write_console_script(self):
        project = tomllib.loads((self.folder / "pyproject.toml").read_text())["project"]
        module, function = project["scripts"]["iacp"].split(":")
        python = shlex.quote(os.fspath(self.python))
        self.iacp.write_text(_CONSOLE_SCRIPT.format(python=python, module=module, function=function))
        self.iacp.chmod(0o755)


def _archive(commit):
    if _git("cat-file", "-e", commit).returncode:
        # With a depth, a fetch would make a whole clone shallow.
        depth = ["--depth=1"] if _git("rev-parse", "--is-shallow-repository").stdout.strip() == b"true" else []
        fetched = _git("fetch", "--no-tags", *depth, "origin", commit)
        assert fetched.returncode == 0, f"This clone lacks {commit}, and cannot fetch it: {fetched.stderr.decode()}"
    archived = _git("archive", commit, "pyproject.toml", "src", "web")
    assert archived.returncode == 0, archived.stderr.decode()
    return archived.stdout


def _git(*arguments):
    """In the developer's own environment, which a fetch may need in order to reach the remote."""
    command = ["git", "-c", "safe.directory=*", *arguments]
    environment = OUTER_ENVIRONMENT | {"GIT_TERMINAL_PROMPT": "0"}
    return subprocess.run(command, cwd=PROJECT, env=environment, stdin=subprocess.DEVNULL, capture_output=True)

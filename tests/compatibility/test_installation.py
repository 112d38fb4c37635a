"""The other tests here prove nothing unless the old side is the release's code."""

import json
from pathlib import Path

import iacp
from tests.support.machine import PROJECT
from tests.support.releases import RELEASES

LOADED = """
import json, sys
import iacp.__main__, iacp.sdk
files = [module.__file__ for name, module in sys.modules.items() if name.partition(".")[0] == "iacp"]
print(json.dumps({"version": iacp.__version__, "files": files, "path": sys.path}))
"""


def test_a_releases_python_imports_the_code_of_its_commit_and_cannot_reach_todays(release, machine):
    loaded = json.loads(machine.run(release.python, "-c", LOADED).stdout)
    assert loaded["version"] == release.version
    assert str(Path(iacp.__file__).parents[1]) not in loaded["path"]

    git = ["git", "-c", "safe.directory=*", "-C", PROJECT]
    names = [f"{RELEASES[release.version]}:{Path(file).relative_to(release.folder)}" for file in loaded["files"]]
    committed = machine.run(*git, "rev-parse", *names).stdout
    assert machine.run("git", "hash-object", *loaded["files"]).stdout == committed != ""

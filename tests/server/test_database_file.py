"""A hub and its SQLite file, when others get at that file or the library will not do."""

import shutil
import subprocess
import sys

import pytest

from tests.support.machine import Machine
from tests.support.team import refused

pytestmark = pytest.mark.only_on("sqlite")


def texts(hub):
    return [message.text for message in hub.admin.messages.history().messages]


@pytest.mark.promise("durable")
def test_a_hub_whose_folder_is_deleted_refuses_writes_says_why_and_spares_its_successor(machine):
    old = machine.serve(stderr=subprocess.PIPE)
    shutil.rmtree(machine.data)
    assert old.post("messages.post", {"text": "lost"}).json().get("code") == "store_failed"

    new = machine.serve()
    new.admin.messages.post(text="kept")
    assert old.post("messages.post", {"text": "lost"}).json().get("code") == "store_failed"
    assert "kept" not in old.post("messages.history").text
    assert old.http.get("/healthz").status_code == 503
    old.process.terminate()
    assert f"iacp.db has been deleted, moved or replaced. End this hub (process {old.process.pid})" in (
        old.process.stderr.read()
    )
    new.crash_and_restart()
    assert texts(new) == ["kept"]


@pytest.mark.promise("durable")
@pytest.mark.parametrize("name", ["team.db", "team.db-wal", "team.db-lock"])
def test_nothing_is_written_while_one_of_its_files_is_away(team, tmp_path, name):
    dana, away = team.person("dana"), tmp_path / "away"
    (tmp_path / name).rename(away)
    with refused("store_failed") as refusal:
        dana.say("lost")
    assert f"{name} has been deleted" in refusal.value.detail
    away.rename(tmp_path / name)
    assert dana.say("kept").id == 1


@pytest.mark.promise("durable")
def test_a_database_has_one_hub_whatever_the_data_folder_and_the_path(machine, hub):
    hub.admin.messages.post(text="before")
    machine.iacp("backup", backup := machine.root / "backup.db")
    (link := machine.root / "link.db").symlink_to(machine.data / "iacp.db")
    with Machine() as other:
        second = other.start(other.command, "serve", "--port", 0, "--database", link, stderr=subprocess.STDOUT)
        assert "another hub is using it" in second.stdout.readline()
        assert second.wait() == 1
        restoring = other.iacp("restore", backup, "--database", machine.data / "iacp.db", check=False)
        assert "another hub is using it" in restoring.stderr
        hub.admin.messages.post(text="after")

        hub.process.kill()
        hub.process.wait()
        assert texts(other.serve("--database", link)) == ["before", "after"]


@pytest.mark.parametrize(
    ("stand_in", "named"),
    [
        ("sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.36.0', (3, 36, 0)", "has 3.36.0"),
        ("sqlite3.connect = functools.partial(sqlite3.connect, factory=WithoutFts5)", "no such module"),
    ],
    ids=["too old", "no FTS5"],
)
def test_an_sqlite_that_will_not_do_is_named_before_anything_is_written(machine, stand_in, named):
    script = (
        "import functools, sqlite3; from iacp.__main__ import main\n"
        "class WithoutFts5(sqlite3.Connection):\n"
        "    def executescript(self, sql): return super().executescript(sql.replace('fts5', 'absent'))\n"
        f"{stand_in}\nmain()"
    )
    hub = machine.start(sys.executable, "-c", script, "serve", "--port", 0, stderr=subprocess.STDOUT)
    complaint = hub.stdout.readline()
    assert "needs SQLite 3.37 or later, with FTS5 and JSON" in complaint
    assert named in complaint
    assert (hub.wait(), list(machine.data.glob("iacp.db*"))) == (1, [])

import sqlite3
from contextlib import closing

import pytest

from iacp.store import schema
from iacp.store.sqlite import Store, StoreError


def execute(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


@pytest.mark.parametrize(
    ("change", "cause"), [("PRAGMA user_version = 999", "newer IACP"), ("PRAGMA application_id = 7", "another program")]
)
def test_a_database_that_is_not_ours_to_change_is_refused_untouched(tmp_path, change, cause):
    path = tmp_path / "iacp.db"
    Store(path).close()
    execute(path, change)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause):
        Store(path)
    assert path.read_bytes() == before


def test_a_migration_commits_whole_or_not_at_all(tmp_path, monkeypatch):
    path, known = tmp_path / "iacp.db", schema.MIGRATIONS
    Store(path).close()
    monkeypatch.setattr(schema, "MIGRATIONS", [*known, "CREATE TABLE later (x); SELECT * FROM missing"])
    with pytest.raises(StoreError):
        Store(path)
    assert execute(path, "PRAGMA user_version") == [(len(known),)]
    monkeypatch.setattr(schema, "MIGRATIONS", [*known, "CREATE TABLE later (x)"])
    Store(path).close()
    assert execute(path, "PRAGMA user_version") == [(len(known) + 1,)]


@pytest.mark.promise("durable")
def test_every_commit_is_synced(team):
    # Killing the process cannot tell FULL from NORMAL; only a power cut can.
    assert team.store._writer.execute("PRAGMA synchronous").fetchone() == (2,)

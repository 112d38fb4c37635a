import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from iacp.store import postgres, sqlite
from iacp.store.addresses import open_store
from iacp.store.database import TABLES, StoreError
from iacp.store.sqlite import SqliteStore as Store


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


def test_a_migration_commits_whole_or_not_at_all_and_an_older_iacp_then_refuses(tmp_path, monkeypatch, database):
    address, module = (database, postgres) if database else (str(tmp_path / "iacp.db"), sqlite)
    known = module.MIGRATIONS
    open_store(address).close()
    monkeypatch.setattr(module, "MIGRATIONS", [*known, "CREATE TABLE later (x TEXT); SELECT * FROM missing"])
    with pytest.raises(StoreError, match="missing"):
        open_store(address)
    monkeypatch.setattr(module, "MIGRATIONS", [*known, "CREATE TABLE later (x TEXT)"])
    open_store(address).close()
    monkeypatch.setattr(module, "MIGRATIONS", known)
    with pytest.raises(StoreError, match="newer IACP"):
        open_store(address)


@pytest.mark.only_on("postgres")
def test_nodes_that_start_together_migrate_once(database):
    with ThreadPoolExecutor(6) as pool:
        stores = list(pool.map(open_store, [database] * 6))
    assert stores[0].writer.raw.execute("SELECT count(*) FROM iacp_schema").fetchone() == (len(postgres.MIGRATIONS),)
    for store in stores:
        store.close()


def test_a_backup_would_leave_out_no_table_or_column(team):
    tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    raw = team.store.writer.raw
    names = {
        name
        for (name,) in raw.execute(
            tables if team.store.is_shared else "SELECT name FROM sqlite_schema WHERE type = 'table'"
        )
    }
    assert {name for name in names if not name.startswith(("message_words", "sqlite_", "iacp_"))} == {*TABLES, "probe"}
    for name, table in TABLES.items():
        columns = {column[0] for column in raw.execute(f"SELECT * FROM {name}").description}
        assert columns - {"serial", "words", "lexemes"} == set(table.columns)


@pytest.mark.promise("durable")
def test_every_commit_is_synced(tmp_path, database):
    # Killing the process cannot show this; only a power cut can.
    with closing(
        open_store(f"{database}%20-csynchronous_commit%3Doff" if database else str(tmp_path / "a.db"))
    ) as store:
        setting, synced = ("SHOW synchronous_commit", "on") if database else ("PRAGMA synchronous", 2)
        assert store.writer.raw.execute(setting).fetchone() == (synced,)

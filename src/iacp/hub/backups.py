"""A backup is an SQLite file, whichever database it was taken from, and can be restored into either."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from iacp.hub.engine import Engine
from iacp.hub.jobs import Job
from iacp.protocol.errors import Refusal
from iacp.protocol.identity import HUB
from iacp.rules.restore import start_afresh
from iacp.rules.world import World
from iacp.store.addresses import is_postgres, open_store
from iacp.store.database import StoreError
from iacp.store.ownership import Ownership
from iacp.store.transaction import Transaction
from iacp.store.transfer import copy


def back_up(database: str, file: Path) -> None:
    """The file appears whole or not at all."""
    with (
        closing(open_store(database, only_reads=True)) as source,
        _draft_of(file) as draft,
        closing(open_store(str(draft))) as target,
    ):
        copy(source, target)


def restore(file: Path, database: str) -> Path | None:
    """Gives where the SQLite file that was there has been moved to, if there was one."""
    path = None if is_postgres(database) else Path(database)
    with ExitStack() as stack:
        if path:
            stack.enter_context(closing(Ownership(path)))
        draft = stack.enter_context(_draft_of(path)) if path else Path(stack.enter_context(TemporaryDirectory())) / "db"
        if Path(f"{file}-wal").exists():
            raise StoreError("it is a hub's own database, in use or not closed; make a backup with `iacp backup`")
        shutil.copyfile(file, draft)
        with closing(open_store(str(draft))) as store:
            if not (workspaces := store.workspaces()):
                raise StoreError("it holds no hub")
            for name in workspaces:
                (outcome,) = Engine(store, name).run([Job(HUB, _start_afresh)]).results
                if isinstance(outcome, Refusal):
                    raise StoreError(outcome.detail)
            if path is None:
                copy(store, stack.enter_context(closing(open_store(database))))
        return _set_aside(path) if path and path.exists() else None


def _start_afresh(world: World, store: Transaction) -> None:
    store.flush()
    store.change("DELETE FROM events WHERE workspace = :workspace")
    start_afresh(world)


def _set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.before-restore-{time.time_ns()}")
    for suffix in ("-wal", "-shm", ""):
        if Path(f"{path}{suffix}").exists():
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    with TemporaryDirectory(dir=file.parent, prefix=".iacp-") as folder:
        (draft := Path(folder, "draft.db")).touch(0o600)
        yield draft
        draft.replace(file)

"""One process's hold on an SQLite file: nobody else may write it, and it must stay where the next hub will look."""

import fcntl
import os
from pathlib import Path

from iacp.store.database import StoreError


class Ownership:
    """The lock is a file beside the database, since on macOS one on the database would block SQLite's own."""

    def __init__(self, database: Path) -> None:
        self._database = os.path.realpath(database)
        self._files: dict[str, tuple[int, int] | None] = {}
        try:
            self._lock = open(os.open(f"{self._database}-lock", os.O_RDWR | os.O_CREAT, 0o600), "rb")  # noqa: SIM115
        except OSError as error:
            raise StoreError(f"it cannot be locked: {error.strerror}") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            self.close()
            cause = "another hub is using it. Stop that one, or run both on PostgreSQL"
            raise StoreError(cause if isinstance(error, BlockingIOError) else str(error.strerror)) from None

    def note_files(self) -> None:
        """Once SQLite has opened them."""
        paths = (self._database + suffix for suffix in ("", "-wal", "-lock"))
        self._files = {path: _identity(path) for path in paths}

    def check(self) -> None:
        """An open file takes writes after it has lost its name, and they are gone with the process."""
        for path, identity in self._files.items():
            if _identity(path) != identity:
                step = f"End this hub (process {os.getpid()}) and start another"
                raise StoreError(f"{path} has been deleted, moved or replaced. {step}")

    def close(self) -> None:
        self._lock.close()


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_dev, found.st_ino

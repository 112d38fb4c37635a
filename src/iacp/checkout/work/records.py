"""Small shared records, and the signatures by which a changed file is noticed without reading it."""

import fcntl
import marshal
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A file's times come from a clock that can be this far behind, in nanoseconds.
CLOCK_LAG = 20_000_000
_STABLE_MARSHAL = 2


class Record:
    """A dictionary that is locked for the length of a `with`. It holds nothing that cannot be learnt again."""

    def __init__(self, file: str) -> None:
        self._file = file

    def __enter__(self) -> "dict[str, Any]":
        self._descriptor = open_private(self._file)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        self._stored = os.read(self._descriptor, os.fstat(self._descriptor).st_size)
        try:
            self._content: dict[str, Any] = marshal.loads(self._stored)
        except (EOFError, ValueError):
            self._content = {}
        return self._content

    def file_time(self) -> int:
        """The present by the clock that dates files, so that no later change can seem earlier."""
        os.utime(self._descriptor)
        return os.fstat(self._descriptor).st_ctime_ns

    def __exit__(self, *_: object) -> None:
        try:
            if (content := marshal.dumps(self._content, _STABLE_MARSHAL)) != self._stored:
                os.pwrite(self._descriptor, content, 0)
                os.truncate(self._descriptor, len(content))
        finally:
            os.close(self._descriptor)


def open_private(file: str, flags: int = os.O_RDWR) -> int:
    """Makes it, and its folder, for this user alone."""
    try:
        return os.open(file, flags | os.O_CREAT, 0o600)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(file), 0o700, exist_ok=True)
        return os.open(file, flags | os.O_CREAT, 0o600)


def digest(text: str) -> str:
    # FNV-1a. Importing hashlib would load OpenSSL on every tool call.
    value = 0xCBF29CE484222325
    for byte in os.fsencode(text):
        value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return f"{value:016x}"


def changed_at(file: str) -> int | None:
    """None if there is no such file. Unlike its modification time, no program can set this."""
    try:
        return os.lstat(file).st_ctime_ns
    except (FileNotFoundError, NotADirectoryError):
        return None


def signature(file: str) -> str:
    """Equal for as long as the file is unchanged. A very fresh one could change unseen, so it equals no other."""
    try:
        stat = os.lstat(file)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    now = time.time_ns()
    return f"fresh {now}" if 0 <= now - stat.st_ctime_ns < CLOCK_LAG else f"{stat.st_ctime_ns} {stat.st_size}"

"""Starting the local hub in the background: once, however many clients race to."""

import fcntl
import os
import signal
import sys
import time

from iacp import __version__
from iacp.local import home

HUB_LOCK = "hub.lock"
LOG_FILE = "hub.log"
_START_LOCK = "start.lock"
_RETRY_AFTER = 30


def take_lock(name: str) -> int | None:
    """A descriptor that holds the lock until every copy of it is closed, or None if another has it."""
    descriptor = os.open(os.path.join(home.make(), name), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def running_pid() -> int | None:
    """The process that owns the data folder, if any does."""
    if (lock := take_lock(HUB_LOCK)) is not None:
        os.close(lock)
        return None
    with open(home.path(HUB_LOCK), "rb") as file:
        return int(file.read() or 0) or None


def stop(patience: float) -> bool:
    """Whether no hub runs any more."""
    deadline = time.monotonic() + patience
    if pid := running_pid():
        os.kill(pid, signal.SIGTERM)
    while pid and running_pid() == pid:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def replace_if_older() -> None:
    """After an upgrade: stop the old hub, so that the next call starts this version in its place."""
    published = home.read(home.HUB_FILE)
    if _release(published["version"]) < _release(__version__) and running_pid():
        home.write(home.HUB_FILE, {**published, "version": None, "restart_with": published.get("options", [])})
        stop(patience=1)


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]


def start() -> None:
    """Returns at once. Raises if a start has just failed, so that a broken hub does not slow every call."""
    lock = take_lock(_START_LOCK)
    if lock is None:
        return
    try:
        tried_at = float(os.read(lock, 32) or 0)
        if _listened_at() < tried_at and time.time() - tried_at < _RETRY_AFTER:
            raise home.LocalError(f"The hub could not start; see {home.path(LOG_FILE)}.")
        os.ftruncate(lock, 0)
        os.pwrite(lock, str(time.time()).encode(), 0)
        _spawn(lock)
    finally:
        os.close(lock)


def _listened_at() -> float:
    file = home.path(home.HUB_FILE)
    return os.stat(file).st_mtime if os.path.exists(file) else 0


def _spawn(lock: int) -> None:
    import subprocess

    # The hub outlives the session that starts it, and has no use for that session's secrets.
    kept = ("HOME", "PATH", "LANG", "USER", "LOGNAME", "TMPDIR")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    options = home.read(home.HUB_FILE).get("restart_with", [])
    with open(home.path(LOG_FILE), "ab") as log:
        subprocess.Popen(
            [sys.executable, "-I", "-m", "iacp", "serve", "--background", *options],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd="/",
            env={**environment, "IACP_HOME": home.path()},
            # The hub inherits the lock, so nobody starts another for as long as it lives.
            pass_fds=[lock],
            start_new_session=True,
        )

"""What one agent has seen of a checkout's files, so that it can be told when that is out of date.

Of each file there is a copy as it was `told` to be, and one as it has `seen` it, if it has read it.
"""

import os
import time

from iacp.checkout.work.activity import Activity
from iacp.checkout.work.records import CLOCK_LAG, Record, digest, open_private, signature

MOST_FILES = 200
LARGEST_FILE = 256 * 1024


class Stale:
    """A file that others have changed. `now` is None if it is gone."""

    def __init__(self, path: str, authors: list[str], told: bytes, now: bytes | None) -> None:
        self.path = path
        self.authors = authors
        self.told = told
        self.now = now


class Reads:
    def __init__(self, activity: Activity, agent: str) -> None:
        self.folder = os.path.join(activity.folder, "reads", digest(agent))
        self._activity = activity
        self._agent = agent
        self._index = Record(os.path.join(self.folder, "index"))

    def watched(self) -> list[str]:
        with self._index as index:
            return list(index)

    def watch(self, path: str, is_read: bool, is_whole: bool) -> None:
        """From now on, if it is text. One that is only edited is watched too, but its other lines are not seen."""
        with self._index as index:
            if path in index and not is_read:
                return
            state, content = self._state(path), self._content(path)
            self._drop(index, path)
            if content is None or not _is_watchable(content):
                return
            for kind in ("told", "seen") if is_read else ("told",):
                self._keep(path, kind, content)
            index[path] = {**state, "is_whole": is_whole}
            for oldest in list(index)[:-MOST_FILES]:
                self._drop(index, oldest)

    def seen(self, path: str) -> tuple[bytes, bool]:
        """What it last read of the file, and whether it was shown the whole of that."""
        with self._index as index:
            return self._copy(path, "seen"), path in index and index[path]["is_whole"]

    def changed(self) -> list[str]:
        with self._index as index:
            return [path for path, state in index.items() if state["signature"] != self._state(path)["signature"]]

    def take_stale(self, paths: list[str]) -> list[Stale]:
        """Each change is given once. The agent's own count as seen, if it had seen what they changed."""
        found = []
        with self._index as index:
            for path in (each for each in paths if each in index):
                since, state, now = index[path]["at"], self._state(path), self._content(path)
                told = self._copy(path, "told")
                index[path] |= state
                if now == told:
                    continue
                if others := self._activity.writers_since(path, since) - {self._agent}:
                    found.append(Stale(path, sorted(others), told, now))
                if now is None or not _is_watchable(now):
                    self._drop(index, path)
                    continue
                if not others and self._copy(path, "seen") == told:
                    self._keep(path, "seen", now)
                self._keep(path, "told", now)
        return found

    def warn(self, path: str, content: bytes) -> None:
        """It is told that a write would go over this content. That shows the change, so nothing else need."""
        self._keep(path, "warned", content)
        self.take_stale([path])

    def was_warned(self, path: str, content: bytes) -> bool:
        return os.path.exists(self._file(path, "warned")) and self._copy(path, "warned") == content

    def _state(self, path: str) -> dict[str, object]:
        file = os.path.join(self._activity.root, path)
        found = signature(file)
        # Writes are dated by their file's clock, so that is the one to compare with.
        return {"signature": found, "at": os.lstat(file).st_ctime_ns + 1 if found else time.time_ns() - CLOCK_LAG}

    def _content(self, path: str) -> bytes | None:
        if not os.path.isfile(file := os.path.join(self._activity.root, path)) or not os.access(file, os.R_OK):
            return None
        with open(file, "rb") as opened:
            return opened.read(LARGEST_FILE + 1)

    def _file(self, path: str, kind: str) -> str:
        return os.path.join(self.folder, f"{digest(path)}.{kind}")

    def _copy(self, path: str, kind: str) -> bytes:
        try:
            with open(self._file(path, kind), "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""

    def _keep(self, path: str, kind: str, content: bytes) -> None:
        with open(open_private(self._file(path, kind), os.O_WRONLY | os.O_TRUNC), "wb") as file:
            file.write(content)

    def _drop(self, index: dict[str, object], path: str) -> None:
        index.pop(path, None)
        for kind in ("told", "seen", "warned"):
            if os.path.exists(file := self._file(path, kind)):
                os.unlink(file)


def _is_watchable(content: bytes) -> bool:
    return len(content) <= LARGEST_FILE and b"\0" not in content

"""A checkout's uncommitted changes as last seen, and the losses among them: one JSON file, and its objects."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from iacp.checkout.work import lines
from iacp.checkout.work.activity import HUB, agents_of
from iacp.checkout.work.lines import Text
from iacp.checkout.work.objects import Objects, replace_private
from iacp.checkout.work.records import open_private

FORMAT = 1
LOSSES_LAST = 7 * 86_400
MOST_LOSSES = 200
MOST_BYTES = 200 * 2**20

_PRUNE_EVERY = 3_600
_PRUNE_AT_MOST_EVERY = 10


class JournalError(OSError):
    """It cannot be read or written now. The message says why."""


@dataclass
class Change:
    """An uncommitted file. `blob` and `base` are its present and committed objects: None where it does not exist.

    `authors` are runs of lines, and `writer` made the last change. Unless it `is_kept`, only its authors are known.
    """

    blob: str | None
    base: str | None
    mode: int
    signature: str
    writer: str
    authors: list[tuple[str, int]] = field(default_factory=list)
    removed: dict[str, str] = field(default_factory=dict)
    is_kept: bool = True

    def by_author(self) -> dict[str, list[tuple[int, int]]]:
        """Each one's first and last lines. One who only removed lines, or changed the file's mode, has none."""
        ranges: dict[str, list[tuple[int, int]]] = {}
        last = 0
        for author, count in self.authors:
            last += count
            if author:
                ranges.setdefault(author, []).extend([(last - count + 1, last)] if count else [])
        return {author: [] for author in self.removed.values()} | ranges or {self.writer: []}


@dataclass
class LostFile:
    """Of the object `blob`, the victim's `lines` went, and those of no agent `around` them. Removals were `undone`."""

    blob: str | None
    base: str | None
    mode: int
    lines: list[int] = field(default_factory=list)
    around: list[int] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    is_restored: bool = False


@dataclass
class Loss:
    """What one change, `by` an author, took from a `victim`. It `is_forced` if the doer's user asked for it.

    The doers who know are `told`. What the hub knows is `reported`: nothing, "lost" or "restored". It `is_stashed` if
    it went into git's newest stash.
    """

    id: str
    at: float
    victim: str
    by: str
    is_forced: bool
    files: dict[str, LostFile] = field(default_factory=dict)
    told: list[str] = field(default_factory=list)
    reported: str = ""
    is_stashed: bool = False

    @property
    def is_restored(self) -> bool:
        return all(file.is_restored for file in self.files.values())

    @property
    def is_a_mishap(self) -> bool:
        """Whether an agent did it to another, and nobody asked for it."""
        doers, victims = agents_of(self.by), agents_of(self.victim)
        return bool(doers and victims and not self.is_forced and not set(doers) & set(victims))


class Journal:
    """`ignored` has the authors of ignored files that an edit tool wrote. The hub has not had the `unreported`."""

    def __init__(self, folder: str) -> None:
        """Reads it as it stands. To change it, open it with `locked`."""
        self.objects = Objects(os.path.join(folder, "objects"))
        self._file = Path(folder, "journal.json")
        self._stored = self._file.read_bytes() if self._file.exists() else b""
        try:
            stored = json.loads(self._stored or b"{}")
        except ValueError as error:
            raise JournalError(f"{self._file} is damaged: {error}. Delete it.") from None
        if stored.get("format", FORMAT) > FORMAT:
            raise JournalError(f"{self._file} was written by a later IACP. Upgrade this one.")
        self.changes = {path: Change(**each) for path, each in stored.get("changes", {}).items()}
        self.losses = [
            Loss(**each | {"files": {path: LostFile(**file) for path, file in each["files"].items()}})
            for each in stored.get("losses", [])
        ]
        self.ignored: dict[str, str] = stored.get("ignored", {})
        self.unreported: list[str] = stored.get("unreported", [])
        self.clone: str = stored.get("clone", "")
        self._size: int = stored.get("size", 0)
        self._pruned_at: float = stored.get("pruned_at", 0)

    @classmethod
    @contextmanager
    def locked(cls, folder: str, deadline: float) -> Iterator["Journal"]:
        with open(open_private(os.path.join(folder, "journal.lock")), "rb") as lock:
            while not _has_locked(lock.fileno()):
                if time.monotonic() > deadline:
                    raise JournalError("Another session took too long to look at the files.")
                time.sleep(0.002)
            journal = cls(folder)
            yield journal
            journal.save()

    def text(self, change: Change) -> Text:
        authors = [author for author, count in change.authors for _ in range(count)]
        base = lines.split(self.objects.get(change.base))
        return Text(lines.split(self.objects.get(change.blob)), authors, change.removed, base)

    def authors_of(self, path: str) -> list[str]:
        change = self.changes.get(path)
        return list(change.by_author()) if change else [self.ignored[path]] if path in self.ignored else []

    def add(self, loss: Loss) -> None:
        """A look in the middle of a command sees only a part of what it takes. The rest joins that, if still untold."""
        for part in self.open_losses():
            is_alike = (part.victim, part.by, part.is_forced) == (loss.victim, loss.by, loss.is_forced)
            is_untold = bool(agents_of(part.by)) and not (part.told or part.reported or loss.told)
            if is_alike and is_untold and part.files.keys().isdisjoint(loss.files):
                part.files |= loss.files
                part.is_stashed &= loss.is_stashed
                return
        self.losses.append(loss)

    def open_losses(self) -> list[Loss]:
        return [loss for loss in self.losses if not loss.is_restored and time.time() - loss.at < LOSSES_LAST]

    def unreported_losses(self) -> list[Loss]:
        return [loss for loss in self.losses if loss.reported != ("restored" if loss.is_restored else "lost")]

    def listeners(self) -> list[str]:
        doers = {each for loss in self.open_losses() for each in agents_of(loss.by) if each not in loss.told}
        return sorted(doers | ({HUB} if self.unreported or self.unreported_losses() else set()))

    def rename(self, old: str, new: str) -> None:
        """An agent's work passes to the session that took over from it."""
        for path, change in self.changes.items():
            if old in change.by_author():
                change.writer = new if change.writer == old else change.writer
                change.authors = [(new if author == old else author, count) for author, count in change.authors]
                change.removed = {line: new if author == old else author for line, author in change.removed.items()}
                self.unreported.append(path)

    def has_room_for(self, content: bytes | None) -> bool:
        return self._size + len(content or b"") <= MOST_BYTES

    def keep(self, content: bytes | None, id: str = "") -> str | None:
        self._size += len(content or b"")
        return None if content is None else self.objects.put(content, id)

    def prune(self) -> None:
        """Hourly, or when it is half full. The oldest losses make way, down to a quarter of the space."""
        if time.time() - self._pruned_at < (_PRUNE_EVERY if self._size < MOST_BYTES / 2 else _PRUNE_AT_MOST_EVERY):
            return
        self.losses = [loss for loss in self.losses if time.time() - loss.at < LOSSES_LAST][-MOST_LOSSES:]
        while self.objects.size_of(_objects_of(self.losses)) > MOST_BYTES / 4 and len(self.losses) > 1:
            del self.losses[0]
        live = _objects_of(self.losses) | {id for each in self.changes.values() for id in (each.blob, each.base) if id}
        self._size, self._pruned_at = self.objects.size_of(live), time.time()
        self.save()
        self.objects.keep_only(live)

    def save(self) -> None:
        facts = {"changes": self.changes, "losses": self.losses, "ignored": self.ignored, "unreported": self.unreported}
        upkeep = {"clone": self.clone, "size": self._size, "pruned_at": self._pruned_at}
        content = json.dumps({"format": FORMAT, **facts, **upkeep}, default=vars).encode()
        if content != self._stored:
            replace_private(self._file, content)
            self._stored = content


def _objects_of(losses: list[Loss]) -> set[str]:
    return {id for loss in losses for file in loss.files.values() for id in (file.blob, file.base) if id}


def _has_locked(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True

"""One look at a checkout's files: what has changed since the last, by whom, and what that took from others."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.work import lines
from iacp.checkout.work.activity import Activity, Call, agents_of, author_among, discarding, suspects
from iacp.checkout.work.journal import Change, Journal
from iacp.checkout.work.lines import Text
from iacp.checkout.work.losses import Judge, give_back
from iacp.checkout.work.records import changed_at, signature
from iacp.checkout.work.snapshots import File, WorkTree, read, read_start

MOST_FILES = 2_000


class Look(NamedTuple):
    """`unprotected` are agents' files whose contents cannot be kept. `is_whole`: there was time and room for all."""

    journal: Journal
    unprotected: list[str]
    is_whole: bool


class _Sight(NamedTuple):
    """A file as it is now. One that `is_clean` is its own base."""

    file: File
    signature: str
    at: int | None
    base: str | None
    is_clean: bool


def look(activity: Activity, paths: list[str] | None, deadline: float) -> Look:
    """At those files, or at all."""
    with Journal.locked(activity.folder, deadline) as journal:
        began, observer = time.time_ns(), _Observer(activity, journal, deadline)
        is_whole = observer.observe(paths)
        journal.prune()
        if observer.has_put:  # Before the calls that explain it are forgotten.
            journal.save()
        activity.expect(journal.listeners())
        if observer.writes:
            activity.note_writes(observer.writes)
        if observer.has_put:
            activity.note_authors({path: list(change.by_author()) for path, change in journal.changes.items()})
        if is_whole:
            activity.settle(began, paths)
    return Look(journal, observer.unprotected, is_whole and len(journal.changes) < MOST_FILES)


class _Observer:
    def __init__(self, activity: Activity, journal: Journal, deadline: float) -> None:
        self.writes: list[tuple[int, str, str]] = []
        self.unprotected: list[str] = []
        self.has_put = False
        self._activity = activity
        self._journal = journal
        self._deadline = deadline
        self._tree = WorkTree(activity.root, activity.folder, deadline)
        self._judge = Judge(activity)

    def observe(self, paths: list[str] | None) -> bool:
        """Whether it got through them."""
        journal = self._journal
        if not journal.clone and (checkout := around(self._activity.root)):
            journal.clone = checkout.git_folder
        bases = self._tree.changed() if paths is None else self._tree.bases(paths)
        counted = journal.changes | bases
        asked = list(counted) if paths is None else [path for path in dict.fromkeys(paths) if path in counted]
        sights = self._sights(asked, bases)
        # Only now, since a call is noted before it writes.
        self._calls = self._activity.calls()
        self._note_ignored(bases, paths)
        wanted = {path: each.base for path, each in sights.items() if each.base and not journal.objects.has(each.base)}
        for id, content in self._tree.contents(wanted):
            journal.keep(content, id)
        moved = self._moves(sights)
        # Git may yet be asked about losses, so half the time is kept for that.
        until, is_whole = (time.monotonic() + self._deadline) / 2, True
        for path in sorted(sights, key=lambda path: path in moved.values()):
            if is_whole := is_whole and time.monotonic() < until:
                self._update(path, sights[path], moved, is_listed=paths is None)
        if self._judge.losses():
            self._acquit_what_is_committed()
            self._note_what_is_stashed()
            for loss in self._judge.losses():
                journal.add(loss)
        return is_whole

    def _sights(self, paths: list[str], bases: dict[str, str | None]) -> dict[str, _Sight]:
        """Of those that may differ from the journal. If there are too many, agents' and tracked ones go first."""
        known, named = self._journal.changes, {path for call in self._activity.calls() for path in call.writes}
        wanted = [path for path in paths if path in known or path in named]
        others = sorted((path for path in paths if path not in known and path not in named), key=lambda p: not bases[p])
        sights = {}
        for path in wanted + others[: max(0, MOST_FILES - len(known))]:
            file, was = f"{self._activity.root}/{path}", known.get(path)
            now = signature(file)
            is_as_it_was = was and path in bases and (was.signature, was.base) == (now, bases[path])
            if not is_as_it_was:
                sights[path] = _Sight(read(file), now, changed_at(file), bases.get(path), path not in bases)
        return sights

    def _note_ignored(self, bases: dict[str, str | None], paths: list[str] | None) -> None:
        edited = {path: call.agent for call in self._calls if not call.is_shell for path in call.writes}
        doubtful = [path for path in edited if path not in bases and (paths is None or path in paths)]
        counted = self._tree.bases(doubtful) if paths is None else bases
        ignored = self._journal.ignored | {path: edited[path] for path in doubtful if path not in counted}
        present = (path for path in ignored if os.path.lexists(os.path.join(self._activity.root, path)))
        self._journal.ignored = {path: ignored[path] for path in present if path not in bases}

    def _moves(self, sights: dict[str, _Sight]) -> dict[str, str]:
        """The old path of each file that has moved, with its changes, to a new one."""
        known = self._journal.changes
        gone = {
            self._journal.objects.get(known[path].blob): path
            for path, each in sights.items()
            if each.at is None and path in known and known[path].blob
        }
        return {
            path: gone.pop(each.file.content)
            for path, each in sights.items()
            if path not in known and each.file.content in gone
        }

    def _update(self, path: str, sight: _Sight, moved: dict[str, str], is_listed: bool) -> None:
        journal, content = self._journal, sight.file.content
        calls = suspects(self._calls, path, sight.at)
        if content == b"" and calls and not any(each.ended for each in calls):
            return  # It may be in the middle of being written. That call's end will tell.
        # An edit tool may write a draft beside the file, and rename that. Its lines are the tool's.
        is_moved = path in moved and all(each.is_shell or moved[path] in each.writes for each in calls)
        was = journal.changes.get(moved[path] if is_moved else path)
        discards = discarding(calls, path)
        writer = author_among(discards if discards and self._is_discarded(sight) else self._calls, path, sight.at)
        has_base = not sight.base or journal.objects.has(sight.base)
        if sight.file.is_beyond_us or not has_base or not (sight.is_clean or journal.has_room_for(content)):
            if was and was.is_kept and sight.file.is_too_large:
                self._hear_outgrown(path, was, writer, calls)
            self._update_unkept(path, sight, was, writer)
            return
        now = lines.split(content)
        base = now if sight.is_clean else lines.split(journal.objects.get(sight.base))
        old = journal.text(was) if was and was.is_kept else Text.committed(base)
        if is_moved:
            old = Text(old.lines, old.authors, base=base)
        is_written = old.lines != now or (was is None and is_listed)
        is_exact = bool(calls) and all(each.way_with(path) == "edit" for each in calls)
        new, gaps = lines.revise(old, now, base, writer, is_exact)
        give_back(journal, path, new, writer)
        is_changed = any(new.authors) or bool(new.removed)
        if was and gaps and path not in moved.values():
            self._judge.hear(path, was, old, new, gaps, calls)
        if is_written:
            self.writes.append((sight.at or time.time_ns(), path, writer))
        if is_changed or (is_listed and not sight.is_clean and content is not None):
            writer = writer if is_written or not was else was.writer
            blob, authors = journal.keep(content), lines.runs(new.authors)
            self._put(path, Change(blob, sight.base, sight.file.mode, sight.signature, writer, authors, new.removed))
        else:
            self._put(path, None)

    def _is_discarded(self, sight: _Sight) -> bool:
        """Git may have listed the file a moment before it was put back, so its content counts too."""
        objects, content = self._journal.objects, sight.file.content
        base = objects.get(sight.base) if sight.base and objects.has(sight.base) else None
        return sight.is_clean or sight.at is None or bool(base and content and _bare(base) == _bare(content))

    def _hear_outgrown(self, path: str, was: Change, writer: str, calls: list[Call]) -> None:
        """The file has become too large to compare, so the lines that it had are only looked for in its start."""
        old, start = self._journal.text(was), read_start(os.path.join(self._activity.root, path))
        there = set(start.splitlines())
        left = [line for line in old.lines if lines.bare(line) in there]
        new, gaps = lines.revise(old, left, old.base, writer, is_exact=True)
        self._judge.hear(path, was, old, new, [gap for gap in gaps if gap.went], calls)

    def _update_unkept(self, path: str, sight: _Sight, was: Change | None, writer: str) -> None:
        if sight.is_clean:
            self._put(path, None)
            return
        is_written = not was or was.signature != sight.signature
        names = dict.fromkeys([*(was.by_author() if was else ()), *([writer] if is_written else ())])
        authors = [(each, 0) for each in names]
        self._put(path, Change(None, sight.base, sight.file.mode, sight.signature, writer, authors, is_kept=False))
        if is_written:
            self.writes.append((sight.at or time.time_ns(), path, writer))
        if is_written and agents_of(writer):
            self.unprotected.append(path)

    def _put(self, path: str, change: Change | None) -> None:
        changes, was = self._journal.changes, self._journal.changes.pop(path, None)
        if change:
            changes[path] = change
        before, after = ((each.blob, each.by_author()) if each else None for each in (was, change))
        self.has_put |= was != change
        if before != after and path not in self._journal.unreported:
            self._journal.unreported = [*self._journal.unreported, path][-2 * MOST_FILES :]

    def _acquit_what_is_committed(self) -> None:
        """Work that was committed, before its branch was left, is not lost."""
        for path, blob in self._lost_blobs_among(self._tree.recent_versions(self._judge.paths())):
            self._judge.acquit(path, blob)

    def _note_what_is_stashed(self) -> None:
        stashed = self._lost_blobs_among(self._tree.stashed_versions(self._judge.paths()))
        for loss in self._judge.losses():
            blobs = {(path, file.blob) for path, file in loss.files.items() if file.blob}
            loss.is_stashed = bool(blobs) and blobs <= stashed

    def _lost_blobs_among(self, versions: Iterable[tuple[str, bytes]]) -> set[tuple[str, str]]:
        """Each with its path."""
        known = {(path, _bare(content)) for path, content in versions}
        blobs = {(path, file.blob) for loss in self._judge.losses() for path, file in loss.files.items() if file.blob}
        return {(path, blob) for path, blob in blobs if (path, _bare(self._journal.objects.get(blob) or b"")) in known}


def _bare(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")

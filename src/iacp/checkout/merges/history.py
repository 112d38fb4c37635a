"""A repository's commits and files, across all its clones, with each checkout's uncommitted work on top."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from iacp.checkout.git import Inspector
from iacp.checkout.merges.cache import remembered
from iacp.checkout.work.journal import Journal

REGULAR, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
_REMOTES, _USUAL_NAMES = ("upstream", "origin"), ("main", "master")


class Version(NamedTuple):
    mode: str
    id: str


class Edit(NamedTuple):
    """None is no file."""

    old: Version | None
    new: Version | None


Edits = dict[str, Edit]


@dataclass(frozen=True)
class Side:
    """A checkout's whole state: a commit, and what is `uncommitted`. The default branch has no `root`."""

    root: str | None
    branch: str | None
    head: str
    uncommitted: frozenset[tuple[str, Edit]] = frozenset()
    journal: Journal | None = field(default=None, compare=False)

    @classmethod
    def of(cls, root: str, branch: str | None, head: str, journal: Journal) -> "Side":
        """A file that is too large to keep is left out."""
        edits = []
        for path, change in journal.changes.items():
            mode = LINK if stat.S_ISLNK(change.mode) else PROGRAM if change.mode & stat.S_IXUSR else REGULAR
            old, new = (Version(mode, id) if id else None for id in (change.base, change.blob))
            edits += [(path, Edit(old, new))] if change.is_kept else []
        return cls(root, branch, head, frozenset(edits), journal)


class History:
    def __init__(self, root: str, git_folders: Iterable[str], deadline: float) -> None:
        self.deadline = deadline
        objects = os.pathsep.join(_quoted(os.path.join(each, "objects")) for each in git_folders)
        self._git = Inspector(root, deadline, {"GIT_ALTERNATE_OBJECT_DIRECTORIES": objects})
        self._uncommitted: dict[str, tuple[Journal, str | None]] = {}

    def default_branch(self) -> Side | None:
        """As last fetched, or as it is here if that is further on."""
        patterns = [*(f"refs/remotes/{each}/" for each in _REMOTES), "refs/heads/"]
        listed = self._git.lines("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *patterns)
        refs = {name: (id, target) for name, id, target in (line.split(" ") for line in listed)}
        for remote in _REMOTES:
            prefix = f"refs/remotes/{remote}/"
            for name in (refs.get(f"{prefix}HEAD", ("", ""))[1].removeprefix(prefix), *_USUAL_NAMES):
                if fetched := refs.get(prefix + name):
                    local = refs.get(f"refs/heads/{name}", fetched)[0]
                    is_ahead = local != fetched[0] and self.merge_base(local, fetched[0]) == fetched[0]
                    return Side(None, name, local) if is_ahead else Side(None, f"{remote}/{name}", fetched[0])
        usual = (
            Side(None, name, refs[f"refs/heads/{name}"][0]) for name in _USUAL_NAMES if f"refs/heads/{name}" in refs
        )
        return next(usual, None)

    def merge_base(self, one: str, other: str) -> str | None:
        if one == other:
            return one
        key = ("base", frozenset([one, other]))
        return remembered(key, lambda: next(iter(self._git.lines("merge-base", one, other)), None))

    def edits(self, base: str, side: Side) -> Edits:
        """From that commit to the side's whole state."""
        found = dict(remembered(("diff", base, side.head), lambda: self._diff(base, side.head)))
        for path, edit in side.uncommitted:
            found[path] = Edit(found.get(path, edit).old, edit.new)
        self._learn(side)
        return {path: edit for path, edit in found.items() if edit.old != edit.new}

    def files(self, side: Side) -> dict[str, Version]:
        found = dict(remembered(("tree", side.head), lambda: self._tree(side.head)))
        for path, edit in side.uncommitted:
            found.pop(path, None)
            found |= {path: edit.new} if edit.new else {}
        self._learn(side)
        return found

    def read(self, versions: Iterable[Version | None]) -> dict[Version, bytes]:
        """A submodule's commit counts as a binary file."""
        wanted = {each for each in versions if each}
        found = {each: f"\0{each.id}".encode() for each in wanted if each.mode == SUBMODULE}
        found |= {each: self._as_git_would_store(each.id) for each in wanted if each.id in self._uncommitted}
        rest = [each for each in wanted if each not in found]
        return found | dict(zip(rest, self._git.blobs([each.id for each in rest]), strict=True))

    def content(self, version: Version | None) -> bytes:
        return self.read([version])[version] if version else b""

    def _learn(self, side: Side) -> None:
        if side.journal:
            self._uncommitted |= {new.id: (side.journal, old and old.id) for _, (old, new) in side.uncommitted if new}

    def _as_git_would_store(self, id: str) -> bytes:
        journal, committed = self._uncommitted[id]
        content = journal.objects.get(id) or b""
        is_converted = b"\r\n" in content and committed and b"\r\n" not in (journal.objects.get(committed) or b"")
        return content.replace(b"\r\n", b"\n") if is_converted else content

    def _diff(self, base: str, head: str) -> Edits:
        listed = self._git.ask("diff-tree", "-r", "-z", "--no-renames", base, head) if base != head else b""
        fields, found = os.fsdecode(listed).split("\0"), {}
        for facts, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old, new, _ = facts.removeprefix(":").split()
            found[path] = Edit(
                *(Version(*each) if int(each[0]) else None for each in ((old_mode, old), (new_mode, new)))
            )
        return found

    def _tree(self, commit: str) -> dict[str, Version]:
        listed = os.fsdecode(self._git.ask("ls-tree", "-r", "-z", "--full-tree", commit)).split("\0")[:-1]
        entries = (record.partition("\t") for record in listed)
        return {path: Version(facts[:6], facts.rpartition(" ")[2]) for facts, _, path in entries}


def _quoted(folder: str) -> str:
    return '"' + folder.replace("\\", "\\\\").replace('"', '\\"') + '"'

"""Which files differ from the last commit, and what they hold. Git works that out, on an index of ours."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from iacp.checkout.discovery import around
from iacp.checkout.git import GitRefused, Inspector
from iacp.checkout.work.records import Record, digest

LARGEST_FILE = 2 * 2**20

_SUBMODULE = "160000"
_SUBMODULE_PATH = re.compile(r'^\s*path\s*=\s*"?(.+?)"?\s*$', re.MULTILINE)
_RECENT_COMMITS = 20


class File(NamedTuple):
    """A link's content is its target. There is none if the file is gone, or else it `is_beyond_us`."""

    content: bytes | None
    mode: int = 0
    is_beyond_us: bool = False

    @property
    def is_too_large(self) -> bool:
        return self.is_beyond_us and stat.S_ISREG(self.mode)


def read(file: str) -> File:
    try:
        found = os.lstat(file)
        if stat.S_ISLNK(found.st_mode):
            return File(os.fsencode(os.readlink(file)), found.st_mode)
        if not stat.S_ISREG(found.st_mode):
            return File(None)
        if found.st_size > LARGEST_FILE:
            return File(None, found.st_mode, is_beyond_us=True)
        return File(Path(file).read_bytes(), found.st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return File(None)
    except PermissionError:
        return File(None, is_beyond_us=True)


def read_start(file: str) -> bytes:
    with open(file, "rb") as opened:
        return opened.read(2 * LARGEST_FILE)


class WorkTree:
    """With its submodules. A file's *base* is git's id for its committed version, or None if there is none."""

    def __init__(self, root: str, own_folder: str, deadline: float) -> None:
        self.root = root
        self._own_folder = own_folder
        self._deadline = deadline

    def changed(self, folder: str = "") -> dict[str, str | None]:
        """Each file that git would list, with its base."""
        if not self._is_a_repository(folder):
            return {}
        options = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
        listed = self._git(folder).ask("status", *options, index=self._index(folder))
        found: dict[str, str | None] = {}
        for record in os.fsdecode(listed).split("\0"):
            match record.split(" ", {"1": 8, "u": 10}.get(record[:1], 1)):
                case ["?", path] if not path.endswith("/"):
                    found.setdefault(folder + path, None)
                case ["1", _, _, mode, _, _, base, _, path] | ["u", _, _, _, mode, _, _, _, base, _, path]:
                    if mode != _SUBMODULE:
                        found[folder + path] = base if int(base, 16) else None
        for inner in self.submodules(folder):
            found |= self.changed(inner)
        return found

    def submodules(self, folder: str = "") -> list[str]:
        """Those that are checked out, each with a closing slash."""
        listing = read(f"{self.root}/{folder}.gitmodules").content
        paths = _SUBMODULE_PATH.findall(os.fsdecode(listing or b""))
        inner = (f"{folder}{path}/" for path in paths if not {"", ".", ".."} & set(path.split("/")))
        return [each for each in inner if self._is_a_repository(each)]

    def bases(self, paths: list[str]) -> dict[str, str | None]:
        """Of those that git does not ignore. Its cost does not grow with the repository, since it reads no index."""
        found: dict[str, str | None] = {}
        for folder, names in self._by_repository(paths):
            committed = self._committed(folder, names)
            ignored = self._ignored(folder, [name for name in names if name not in committed])
            found |= {folder + name: committed.get(name) for name in names if name not in ignored}
        return found

    def ignored(self, paths: list[str]) -> set[str]:
        """By git's patterns, even if it is committed."""
        groups = self._by_repository(paths)
        return {folder + name for folder, names in groups for name in self._ignored(folder, names) if name}

    def contents(self, bases: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        """Each base with what it holds, unless that is too large."""
        for folder, names in self._by_repository(list(bases)):
            yield from self._blobs(folder, {bases[folder + name] for name in names})

    def recent_versions(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with what it held in the newest commits of every branch."""
        for folder, names in self._by_repository(paths):
            commits = self._git(folder).ask("rev-list", "--branches", f"-{_RECENT_COMMITS}").decode().split()
            yield from self._versions(folder, names, commits)

    def stashed_versions(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with what it holds in the newest stash, whose third parent has the untracked files."""
        for folder, names in self._by_repository(paths):
            yield from self._versions(folder, names, ["refs/stash", "refs/stash^3"])

    def _versions(self, folder: str, names: list[str], commits: list[str]) -> Iterator[tuple[str, bytes]]:
        asked = [(name, f"{commit}:{name}") for name in names if "\n" not in name for commit in commits]
        sizes = self._sizes(folder, [question for _, question in asked])
        versions = {(name, size[0]) for (name, _), size in zip(asked, sizes, strict=True) if size}
        blobs = dict(self._blobs(folder, {id for _, id in versions}))
        return ((folder + name, blobs[id]) for name, id in versions if id in blobs)

    def _git(self, folder: str) -> Inspector:
        return Inspector(os.path.join(self.root, folder), self._deadline)

    def _is_a_repository(self, folder: str) -> bool:
        return os.path.exists(os.path.join(self.root, folder, ".git"))

    def _by_repository(self, paths: list[str]) -> Iterator[tuple[str, list[str]]]:
        def folder_of(path: str) -> str:
            inner = (path[: at + 1] for at in reversed(range(len(path))) if path[at] == "/")
            return next(filter(self._is_a_repository, inner), "")

        for folder, alike in groupby(sorted((folder_of(path), path) for path in paths), lambda each: each[0]):
            if self._is_a_repository(folder):
                yield folder, [path.removeprefix(folder) for _, path in alike]

    def _index(self, folder: str) -> str:
        """A copy of git's own, in which it can remember untracked files. Git goes by its time, so that stays."""
        ours = f"{self._own_folder}/index-{digest(folder)}"
        checkout = around(os.path.join(self.root, folder))
        theirs = f"{checkout.own_folder if checkout else self._own_folder}/index"
        _delete(f"{ours}.lock")
        try:
            found = os.stat(theirs)
        except FileNotFoundError:
            _delete(ours)
            return ours
        version = (found.st_ino, found.st_ctime_ns, found.st_size)
        with Record(f"{ours}.copied") as copied:
            if copied.get("version") != version or not os.path.exists(ours):
                copied.clear()
                shutil.copy2(theirs, ours)
                copied["version"] = version
        return ours

    def _committed(self, folder: str, names: list[str]) -> dict[str, str]:
        listed = b""
        with suppress(GitRefused):  # There is no commit yet.
            listed = self._git(folder).ask("ls-tree", "-z", "HEAD", "--", *(f":(literal){name}" for name in names))
        entries = (record.partition("\t") for record in os.fsdecode(listed).split("\0"))
        return {name: facts.split()[2] for facts, _, name in entries if " blob " in facts}

    def _ignored(self, folder: str, names: list[str]) -> set[str]:
        asked = b"".join(os.fsencode(f"./{name}\0") for name in names)
        with suppress(GitRefused):  # None of them is.
            listed = self._git(folder).ask("check-ignore", "--no-index", "-z", "--stdin", input=asked) if names else b""
            return {each.removeprefix("./") for each in os.fsdecode(listed).split("\0")}
        return set()

    def _sizes(self, folder: str, objects: list[str]) -> list[tuple[str, int] | None]:
        listed = self._git(folder).ask("cat-file", "--batch-check", input=_lines(objects)) if objects else b""
        answers = (line.split() for line in listed.split(b"\n")[:-1])
        return [(each[0].decode(), int(each[2])) if each[1:-1] == [b"blob"] else None for each in answers]

    def _blobs(self, folder: str, ids: set[str]) -> Iterator[tuple[str, bytes]]:
        small = [each for each in self._sizes(folder, list(ids)) if each and each[1] <= LARGEST_FILE]
        listed = self._git(folder).ask("cat-file", "--batch", input=_lines([id for id, _ in small])) if small else b""
        end = 0
        for id, size in small:
            start = listed.index(b"\n", end) + 1
            end = start + size + 1
            yield id, listed[start : end - 1]


def _delete(file: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(file)


def _lines(names: list[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))

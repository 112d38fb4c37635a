"""A trial merge, by git, of the files in which two sides' edits can meet.

It runs in a scratch repository that holds copies of only those. So its cost does not grow with the real one, whose
objects it cannot touch and whose merge drivers it cannot run.
"""

import os
import posixpath
import re
import tempfile
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

from iacp.checkout.git import GitRefused, Inspector, git_line
from iacp.checkout.merges.findings import NOWHERE, Clash, Finding, Span, Spot, excerpt
from iacp.checkout.merges.history import REGULAR, SUBMODULE, Edits, History, Side, Version
from iacp.checkout.work import lines
from iacp.checkout.work.objects import Objects

OLDEST_GIT = (2, 38)

_Files = dict[str, tuple[str, bytes]]
# What git can do about a file with no program of the repository's. `ours` is by custom a driver that never fails.
_BUILT_IN = re.compile(r"^(\S+).*\s(merge=union|merge=ours|merge=binary|-merge|binary)(?=\s|$)", re.MULTILINE)


class Trial(NamedTuple):
    """`merged` has the files that both sides changed, and that merge cleanly."""

    findings: list[Finding]
    merged: dict[str, bytes]


def is_git_too_old() -> bool:
    return tuple(map(int, re.findall(r"\d+", git_line("/", "version"))[:2])) < OLDEST_GIT


def meeting(ours: Edits, theirs: Edits) -> set[str]:
    """The paths that both changed, that are a file on one side and a folder on the other, or in a folder that moved."""
    # Two deletions may be two renames.
    found = {path for path in ours.keys() & theirs.keys() if not ours[path].new or ours[path].new != theirs[path].new}
    for one, other in ((ours, theirs), (theirs, ours)):
        added = [path for path, edit in one.items() if not edit.old]
        emptied = _folders(path for path, edit in other.items() if not edit.new) if added else set()
        for path in added:
            if files := [each for each in _folders([path]) if each in other and other[each].new]:
                found |= {path, *files}
            elif posixpath.dirname(path) in emptied:
                found.add(path)
    return found


def merge(
    history: History, sides: tuple[Side, Side], edits: tuple[Edits, Edits], paths: set[str], folder: str
) -> Trial:
    everything = edits[0] | edits[1]
    # Git pairs a deleted file with an added one, to follow a rename.
    if any(path not in each or not each[path].new for path in paths for each in edits):
        paths = paths | {path for each in edits for path, edit in each.items() if None in edit}
    base = {path: everything[path].old for path in paths}
    versions = [base, *(base | {path: each[path].new for path in paths if path in each} for each in edits)]
    contents = history.read(version for each in versions for version in each.values())
    listings = [history.files(side) for side in sides] if None in [*versions[1].values(), *versions[2].values()] else []
    trees = [_as_files(each, contents) | _placeholders(base, listings) for each in versions]
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        attributes = [Path(root, ".gitattributes") for side in sides if (root := side.root)]
        return _merge_in(Path(scratch), trees, next(filter(Path.is_file, attributes), None), history.deadline)


def _merge_in(scratch: Path, trees: list[_Files], attributes: Path | None, deadline: float) -> Trial:
    for name in ("refs", "info"):
        (scratch / name).mkdir()
    (scratch / "HEAD").write_text("ref: refs/heads/main\n")
    built_in = _BUILT_IN.findall(attributes.read_text("latin-1")) if attributes else []
    rules = "".join(f"{pattern} {way.replace('=ours', '=union')}\n" for pattern, way in built_in)
    (scratch / "info/attributes").write_text(rules, "latin-1")
    objects = Objects(str(scratch / "objects"))
    base = _commit(objects, trees[0], "")
    commits = [_commit(objects, each, f"parent {base}\n") for each in trees[1:]]
    git = Inspector(str(scratch), deadline, {"GIT_DIR": str(scratch), "GIT_CONFIG_GLOBAL": os.devnull})
    try:
        listed = git.ask("merge-tree", "--write-tree", "-z", "--no-messages", *commits)
    except GitRefused as refusal:
        if not (listed := refusal.output):
            raise
    tree, *records = os.fsdecode(listed).split("\0")[:-1]
    stages: dict[str, dict[int, bytes]] = {}
    for facts, _, path in (each.partition("\t") for each in records):
        _, id, stage = facts.split()
        stages.setdefault(re.sub(r"~[0-9a-f]{40}$", "", path), {})[int(stage)] = objects.get(id) or b""
    both = [path for path in trees[1].keys() & trees[2].keys() - stages.keys() if "\n" not in path]
    both = [path for path in both if trees[1][path] != trees[0].get(path) != trees[2][path]]
    merged = dict(zip(both, git.blobs([f"{tree}:{path}" for path in both]), strict=True))
    return Trial([_finding(path, each, trees) for path, each in sorted(stages.items())], merged)


def _finding(path: str, stages: dict[int, bytes], trees: list[_Files]) -> Finding:
    """Stage 1 is the base, and 2 and 3 are the sides."""
    base, ours, theirs = (lines.split(stages.get(stage)) for stage in (1, 2, 3))
    if {2, 3} <= stages.keys():
        is_text = not any(map(lines.is_binary, stages.values()))
        clashes = _clashes(path, base, ours, theirs) if is_text else []
        return Finding("merge", path, "content" if 1 in stages else "add/add", clashes or [Clash((Spot(path),) * 2)])
    how = "delete" if 1 in stages and len(stages) == 2 and path in trees[0] else "rename"
    return Finding("merge", path, how, [Clash((Spot(path),) * 2)])


def _clashes(path: str, base: list[bytes], ours: list[bytes], theirs: list[bytes]) -> list[Clash]:
    """Git has said that they conflict, and this is where: the edits that touch, or else those that come closest."""

    def distance(a: lines.Hunk, b: lines.Hunk) -> int:
        return max(0, a.old.start - b.old.stop, b.old.start - a.old.stop)

    def spot(text: list[bytes], hunk: lines.Hunk) -> Spot:
        first, last = span_of(hunk.new)
        return Spot(path, (first, last), excerpt(text, first, last) if hunk.new else "")

    pairs = [
        (a, b)
        for a, b in product(lines.hunks(base, ours), lines.hunks(base, theirs))
        if (a.old, ours[a.new.start : a.new.stop]) != (b.old, theirs[b.new.start : b.new.stop])
    ]
    least = min((distance(*each) for each in pairs), default=0)
    return [
        Clash((spot(ours, a), spot(theirs, b)), span_of(a.old) if base else NOWHERE)
        for a, b in pairs
        if distance(a, b) == least
    ]


def span_of(numbers: range) -> Span:
    """Counted from 1. Where there are no lines, it is the one before."""
    return (numbers.start + 1, numbers.stop) if numbers else (max(numbers.start, 1),) * 2


def _as_files(versions: dict[str, Version | None], contents: dict[Version, bytes]) -> _Files:
    return {path: (each.mode.replace(SUBMODULE, REGULAR), contents[each]) for path, each in versions.items() if each}


def _placeholders(base: dict[str, Version | None], listings: list[dict[str, Version]]) -> _Files:
    """One file for each folder that both sides still have, or git would take it to have been renamed."""
    kept = _folders(path for path, version in base.items() if version)
    for listing in listings:
        kept &= _folders(listing)
    return {f"{each}/.iacp-unchanged": (REGULAR, b"") for each in kept} if listings else {}


def _folders(paths: Iterable[str]) -> set[str]:
    found: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in found:
            found.add(path)
    return found


def _commit(objects: Objects, files: _Files, parent: str) -> str:
    stamp = "iacp <iacp> 0 +0000"
    return objects.put(
        f"tree {_tree(objects.put, files)}\n{parent}author {stamp}\ncommitter {stamp}\n\n".encode(), kind="commit"
    )


def _tree(put: Callable[..., str], files: _Files) -> str:
    entries, folders = {}, dict[str, _Files]()
    for path, (mode, content) in files.items():
        name, is_folder, rest = path.partition("/")
        if is_folder:
            folders.setdefault(name, {})[rest] = mode, content
        else:
            entries[os.fsencode(name)] = mode, put(content)
    # Git sorts a folder as if its name ended in a slash.
    entries |= {os.fsencode(f"{name}/"): ("40000", _tree(put, inner)) for name, inner in folders.items()}
    listed = (
        b"%b %b\0%b" % (mode.encode(), name.rstrip(b"/"), bytes.fromhex(id))
        for name, (mode, id) in sorted(entries.items())
    )
    return put(b"".join(listed), kind="tree")

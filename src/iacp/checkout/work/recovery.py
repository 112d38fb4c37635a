"""Bringing a loss back into the files as they are now. It adds, and takes out nothing that is not committed."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from iacp.checkout.work import lines
from iacp.checkout.work.journal import Journal, Loss, LostFile
from iacp.checkout.work.snapshots import File, read


class Repair(NamedTuple):
    """The file at `path` holds `now`, and should hold `mended`. None is no file.

    It is not the lost file's own path where the two cannot be merged. It `has_rivals` if lines that replaced the lost
    ones stay beside them.
    """

    path: str
    now: bytes | None
    mended: bytes | None
    mode: int
    has_rivals: bool = False

    def apply(self, root: str) -> None:
        file = Path(root, self.path)
        if self.mended is None:
            file.unlink()
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f".iacp-{os.urandom(4).hex()}")
        try:
            if stat.S_ISLNK(self.mode):
                draft.symlink_to(os.fsdecode(self.mended))
            else:
                draft.write_bytes(self.mended)
                draft.chmod(stat.S_IMODE(self.mode))
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def repairs(journal: Journal, loss: Loss, root: str) -> list[Repair]:
    """Empty if all of it is there."""
    found = (_repair(journal, loss, root, path, file) for path, file in loss.files.items() if not file.is_restored)
    return [each for each in found if each.now != each.mended]


def _repair(journal: Journal, loss: Loss, root: str, path: str, lost: LostFile) -> Repair:
    before, base, now = journal.objects.get(lost.blob), journal.objects.get(lost.base), read(os.path.join(root, path))
    if not _is_free(root, path, now):
        return _beside(root, path.replace("/", "-"), loss, before, lost)
    if any(map(lines.is_binary, (before, now.content))) or any(map(stat.S_ISLNK, (lost.mode, now.mode))):
        if now.content in (None, base, before):
            return Repair(path, now.content, before, lost.mode)
        return _beside(root, path, loss, before, lost)
    if before is None:  # The victim had deleted it.
        return Repair(path, now.content, None if now.content == base else now.content, now.mode)
    old, put_back = lines.split(before), {*lost.lines, *lost.around}
    mended = lines.mend(old, put_back, set(lost.undone), lines.split(base), lines.split(now.content))
    has_rivals = any(hunk.new and hunk.old.start - 1 in put_back for hunk in lines.hunks(old, mended))
    return Repair(path, now.content, b"".join(mended), now.mode or lost.mode, has_rivals)


def _is_free(root: str, path: str, now: File) -> bool:
    """Not if a folder has taken its place, a file or a link has taken its folder's, or it cannot be read."""
    folders = [Path(root, each) for each in Path(path).parents[:-1]]
    is_barred = any(each.is_symlink() or each.is_file() for each in folders)
    return not (is_barred or now.is_beyond_us or (now.content is None and os.path.lexists(Path(root, path))))


def _beside(root: str, path: str, loss: Loss, before: bytes | None, lost: LostFile) -> Repair:
    """An earlier copy stays as it is, since somebody may be working on it."""
    copy = f"{path}.recovered-{loss.id}"
    now = read(os.path.join(root, copy)).content
    return Repair(copy, now, before if now is None else now, lost.mode)

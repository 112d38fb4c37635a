"""Contents that may be needed again, as git's loose objects in a folder of ours."""

import hashlib
import os
import zlib
from pathlib import Path

from iacp.checkout.work.records import open_private


class Objects:
    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)

    def put(self, content: bytes, id: str = "", kind: str = "blob") -> str:
        """Under git's own `id` for it, if that is known."""
        blob = b"%b %d\0%b" % (kind.encode(), len(content), content)
        id = id or hashlib.sha1(blob, usedforsecurity=False).hexdigest()
        if not self.has(id):
            replace_private(self._file(id), zlib.compress(blob, 1))
        return id

    def has(self, id: str) -> bool:
        return self._file(id).exists()

    def get(self, id: str | None) -> bytes | None:
        """None stands for no file, in both directions."""
        return zlib.decompress(self._file(id).read_bytes()).partition(b"\0")[2] if id else None

    def size_of(self, ids: set[str]) -> int:
        return sum(self._file(id).stat().st_size for id in ids if self.has(id))

    def keep_only(self, ids: set[str]) -> None:
        for file in self._folder.glob("??/*"):
            if file.parent.name + file.name not in ids:
                file.unlink()

    def _file(self, id: str) -> Path:
        return self._folder / id[:2] / id[2:]


def replace_private(file: Path, content: bytes) -> None:
    """A reader never sees a part of it. Writers must take turns."""
    draft = f"{file}.draft"
    with open(open_private(draft, os.O_WRONLY | os.O_TRUNC), "wb") as opened:
        opened.write(content)
    os.replace(draft, file)

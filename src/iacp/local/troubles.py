"""What has gone wrong on this machine: the hook tells the person of each trouble once, and `iacp doctor` lists them.

Anything may call `note`. A trouble is the file `troubles/KIND@WHOSE`, with an empty one beside it once it is told.
"""

import os
import time

from iacp.local import home, quickjson

KEPT_FOR = 7 * 86_400

_TOLD = ".told"
# What the disk would not take. This process can still tell it.
_unwritten: dict[str, str] = {}


def note(kind: str, text: str, whose: str = "") -> None:
    """It is told once for each `kind` and `whose`: in that session or, with none, in the first that can. Never raises.

    `text` is whole sentences for the person: what happened, and what to do.
    """
    try:
        home.write(f"{home.TROUBLES}/{kind}@{whose}", {"text": text})
    except OSError:
        _unwritten[f"{kind}@{whose}"] = text


def take_untold(whose: str, may_repeat: bool) -> list[str]:
    """One that cannot be marked as told is given only if it `may_repeat`."""
    files, texts = _files(), []
    for name in sorted({*files, *_unwritten}):
        if not name.endswith(("@", f"@{whose}")) or name + _TOLD in files:
            continue
        is_first = _mark_as_told(name)
        if is_first or (is_first is None and may_repeat):
            texts.append(_unwritten.pop(name, "") or _read(name)[0])
    return [text for text in texts if text]


def recent() -> dict[str, float]:
    """Each text with the time at which it last came up, the oldest first."""
    found = sorted((_read(name) for name in _files() if not name.endswith(_TOLD)), key=lambda each: each[1])
    return {text: at for text, at in found if text and time.time() - at < KEPT_FOR}


def prune() -> None:
    for files in home.unused(home.TROUBLES, KEPT_FOR, lambda name: name.removesuffix(_TOLD)).values():
        home.delete(files)


def _mark_as_told(name: str) -> bool | None:
    """Whether this process was the first to. None if the disk takes no mark."""
    mark = home.path(home.TROUBLES, name + _TOLD)
    try:
        home.make(home.TROUBLES)
        os.close(os.open(mark, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return False if os.path.exists(mark) else None
    return True


def _files() -> list[str]:
    try:
        return os.listdir(home.path(home.TROUBLES))
    except OSError:
        return []


def _read(name: str) -> tuple[str, float]:
    """Not through `home.read`, for which a damaged trouble would be one more."""
    try:
        with open(home.path(home.TROUBLES, name), "rb") as file:
            return str(quickjson.loads(file.read().decode()).get("text", "")), os.fstat(file.fileno()).st_mtime
    except (OSError, ValueError):
        return "", 0

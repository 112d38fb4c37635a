"""What follows from the ids of contents alone never changes, so a process that lives long works it out once."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# By kind, for those that are large.
_MOST = defaultdict(lambda: 1_000, tree=4, journal=50, reliances=100, diff=200, module=200)
_kept: defaultdict[Hashable, dict[Hashable, Any]] = defaultdict(dict)
_changing = threading.Lock()


def remembered(key: tuple[str, *tuple[Hashable, ...]], work_out: Callable[[], T]) -> T:
    """The key starts with its kind. Of each, the least recently used goes first."""
    kept = _kept[key[0]]
    value: T = kept.get(key, kept)
    if value is kept:
        value = work_out()
    with _changing:
        kept.pop(key, None)
        kept[key] = value
        if len(kept) > _MOST[key[0]]:
            del kept[next(iter(kept))]
    return value

"""Which needs a person has been alerted to, kept on disk so that each alerts once, also across restarts."""

import hashlib
from collections.abc import Iterator

from iacp.local import home
from iacp.protocol.records import Need

# A need may drop off the hub's short list and come back, so more are remembered than it ever lists.
_REMEMBERED = 1_000


def unalerted(needs: list[Need], channel: str) -> Iterator[Need]:
    """The person's own that are new on that `channel`. Each counts as alerted once the next is asked for."""
    file = f"alerts/{hashlib.sha256(channel.encode()).hexdigest()[:16]}.json"
    keys: list[str] = home.read(file).get("keys", [])
    for need in needs:
        if need.is_yours and need.key not in keys:
            yield need
            home.write(file, {"keys": (keys := [*keys[-_REMEMBERED:], need.key])})

"""Which chat makes a call of IACP's tools. The call does not say, but a hook runs before it and leaves a note."""

import os

from iacp.checkout.work.records import digest
from iacp.local import home

_FOLDER = "calls"
# The person may take this long to approve a call, in seconds.
_KEPT_FOR = 3_600


def announce(chat: str, tool: str, arguments: dict[str, object]) -> None:
    home.write(f"{_FOLDER}/{_name(tool, arguments)}.{digest(chat)}", {"chat": chat})


def take_callers(tool: str, arguments: dict[str, object]) -> list[str]:
    """The chats that have announced this very call."""
    for files in home.unused(_FOLDER, _KEPT_FOR, lambda file: file).values():
        home.delete(files)
    chats = []
    for file in os.listdir(home.make(_FOLDER)):
        if file.startswith(_name(tool, arguments)) and not file.endswith(".tmp"):
            chats.append(home.read(f"{_FOLDER}/{file}").get("chat"))
            home.delete([home.path(_FOLDER, file)])
    return list(filter(None, chats))


def _name(tool: str, arguments: dict[str, object]) -> str:
    return digest(repr((tool, sorted(arguments.items()))))

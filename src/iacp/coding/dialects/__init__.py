"""One module for each coding client: it reads that client's payloads and writes its answers.

A dialect decides nothing. It turns a payload into a `Happening`, and the hub's guidance into output.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    Json = dict[str, Any]

    class Dialect(Protocol):
        NAME: str

        def read(self, payload: Json) -> "Happening | None":
            """None for an event that does not concern the hub."""

        def write(self, payload: Json, proceed: bool, text: str) -> Json:
            """Empty when there is nothing to say."""

        def client_pid(self) -> str | None:
            """The process whose relay serves this session, where that is how the two find each other."""


CLIENTS = {"claude-code": "claude_code"}


class Happening:
    """`mute` means that text would not reach the agent itself now; `whole`, that it has lost its context."""

    def __init__(
        self, moment: str, paths: "list[str] | None" = None, detail: str = "", whole: bool = False, mute: bool = False
    ) -> None:
        self.moment = moment
        self.paths = paths or []
        self.detail = detail
        self.whole = whole
        self.mute = mute


def named(client: str) -> "Dialect":
    dialect: Dialect = __import__(f"{__name__}.{CLIENTS[client]}", fromlist=["read"])
    return dialect

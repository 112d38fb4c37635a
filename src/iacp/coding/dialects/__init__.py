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

        def client_pid(self) -> int | None:
            """The process whose relay serves this session, where that is how the two find each other."""


CLIENTS = {"claude-code": "claude_code", "codex": "codex", "gemini": "gemini"}


class Happening:
    """A moment of `hooks.report`, with what only this machine needs to know about it.

    `mute`: text would not reach the agent itself now. `whole`: it has lost its context. `is_cleared`: the
    session replaces the one that its client ran before. `command`: a shell command, to be run in `folder`.
    `skips_git_hooks`: that shell does. `delegates`: a subagent starts or ends, and its events are not marked.
    """

    paths: "tuple[str, ...] | list[str]" = ()
    command = folder = detail = ""
    whole = mute = is_cleared = skips_git_hooks = False
    delegates: bool | None = None

    def __init__(self, moment: str, **facts: "Any") -> None:
        self.moment = moment
        vars(self).update(facts)


def named(client: str) -> "Dialect":
    dialect: Dialect = __import__(f"{__name__}.{CLIENTS[client]}", fromlist=["read"])
    return dialect

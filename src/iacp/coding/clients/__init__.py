"""The registry of coding clients. Each is one folder here, and `coding/contract.py` says what that declares."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from iacp.coding.contract import Client, Json, Process, Settings

# As in `iacp hook NAME`. Set-up takes the first if it sees no sign of any.
NAMES = ("claude-code", "codex", "gemini", "copilot", "opencode", "cursor")


def client(name: str) -> "Client":
    found: Client = load(name, "client").Client()
    return found


def sender(name: str, payload: "Json") -> "Client":
    """What answers `iacp hook NAME`: that client, unless another has run a hook from its settings."""
    guests = (client(other).as_guest(payload) for other in NAMES if other != name)
    return next(filter(None, guests), client(name))


def process(name: str) -> "Process":
    found: Process = load(name, "process").Process(client(name))
    return found


def settings(name: str) -> "Settings":
    found: Settings = load(name, "settings").Settings()
    return found


def load(name: str, module: str) -> "Any":
    return __import__(f"{__name__}.{name.replace('-', '_')}.{module}", fromlist=["_"])


def installed() -> list[str]:
    """A client inside an editor or an app is on no PATH, and may not have made its folder yet."""
    from shutil import which

    return [name for name in NAMES if which(settings(name).program) or settings(name).folder().is_dir()] or [NAMES[0]]


def enclosing() -> "tuple[Client, str] | None":
    """The client that this process runs inside, if any, and its session's id, which is empty if it cannot be told."""
    found = [(each, id) for each in map(client, NAMES) if (id := each.session_around()) is not None]
    # One client inside another leaves the variables of both, and they do not say which is the inner one.
    return (found[0][0], "") if len(found) > 1 else next(iter(found), None)

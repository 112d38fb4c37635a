"""Which hub a program calls, and as whom."""

import os

from iacp.local import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Endpoint:
    """`agent` is None for a person. Only the local hub has a `version`, and no `url` until it has run."""

    # For a program inside a coding client that cannot tell which agent it works for.
    is_read_only = False

    def __init__(self, url: str, token: str, agent: str | None, is_local: bool, version: str | None) -> None:
        self.url = url.rstrip("/")
        self.token = token.strip()
        self.agent = agent
        self.is_local = is_local
        self.version = version

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", **({"IACP-Agent": self.agent} if self.agent else {})}


def find(
    team_hub: str | None,
    identify: "Callable[[str | None], str] | None",
    url: str | None = None,
    token: str | None = None,
) -> Endpoint:
    """`IACP_URL`, else the repository's `team_hub`, else the local one. A remote hub never falls back.

    `identify` makes an agent's identity, given this machine's name at that hub if it has another there. Without it the
    caller is the machine's person. A token that is stored for one hub is never sent to another.
    """
    given = url or os.environ.get("IACP_URL") or team_hub or ""
    url = given.rstrip("/")
    local = home.read(home.HUB_FILE)
    is_local = url in ("", local.get("url"))
    if given:
        check_address(given)
    elif local.get("url"):
        check_address(local["url"], f"The hub's address in {home.path(home.HUB_FILE)}")
    known = local if is_local else home.read(home.MACHINE_FILE).get("logins", {}).get(url, {})
    token = token or os.environ.get("IACP_TOKEN") or known.get("agent_token" if identify else "token", "")
    if not (token or is_local):
        raise home.LocalError(f"There is no token for {url}. Run `iacp login {url} CODE`, or set IACP_TOKEN.")
    agent = identify(known.get("host")) if identify else None
    return Endpoint(url or local.get("url", ""), token or "", agent, is_local, known.get("version"))


def check_address(url: str, whose: str = "The hub's address") -> None:
    if _is_plain(url):  # The parser takes longer to import than the hook takes to run.
        return
    from iacp.protocol.origins import fault_in

    if fault := fault_in(url):
        raise home.LocalError(f"{whose}, {url!r}, {fault}.")


def _is_plain(url: str) -> bool:
    scheme, _, rest = url.partition("://")
    host, _, port = rest.partition("/")[0].partition(":")
    return (
        scheme in ("http", "https")
        and url.isascii()
        and url.isprintable()
        and " " not in url
        and all(len(label) < 64 and label.replace("-", "").isalnum() for label in host.split("."))
        and (not port or (port.isdecimal() and len(port) < 6 and int(port) < 1 << 16))
    )

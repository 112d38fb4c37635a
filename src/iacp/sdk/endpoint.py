"""Which hub a program talks to, and as whom."""

import os
from dataclasses import dataclass, field

from iacp.local import checkouts, home, hubs, sessions
from iacp.local.home import LocalError
from iacp.protocol.errors import IacpError
from iacp.protocol.identity import parse_agent


@dataclass(frozen=True)
class Standing:
    """`is_read_only` is for a program inside a coding client that cannot tell which agent it works for."""

    url: str
    token: str = field(repr=False)
    agent: str | None
    folder: str
    is_read_only: bool

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", **({"IACP-Agent": self.agent} if self.agent else {})}


def locate(url: str | None, token: str | None, agent: str | None, folder: str | None) -> Standing:
    """What is given wins over the environment, and that over what set-up recorded for the folder's repository."""
    # Whoever brings a token says who they are. Otherwise a command that an agent runs must not be its owner's.
    client = None if agent or token or os.environ.get("IACP_TOKEN") else sessions.enclosing()
    agent = agent or (None if token else os.environ.get("IACP_AGENT"))
    name, session_id = client or ("", None)
    try:
        folder = folder or os.getcwd()
        enabled = checkouts.enabled_around(folder)
        team_hub = enabled[1].get("hub") if enabled else home.read(home.MACHINE_FILE).get("hub")
        address = hubs.find(team_hub, as_agent=bool(agent or session_id), url=url, token=token)
        if session_id:
            agent = sessions.identity(name, session_id, address.host)
        elif agent and ":" not in agent:
            agent = f"{agent}:main" if "@" in agent else f"{agent}@{address.host or home.host()}:main"
    except (LocalError, OSError) as error:
        raise IacpError("not_set_up", str(error), "") from None
    # HTTP would fail on either in a way that looks like a hub that is down.
    if address.url and not address.url.lower().startswith(("http://", "https://")):
        raise IacpError("not_set_up", f"The hub's address, {address.url}, is not an http or https URL.", "")
    token = address.token.strip()
    if not (token.isascii() and token.isprintable()):
        raise IacpError("not_set_up", "The token has a character that no token has.", "Copy it again.")
    is_read_only = client is not None and not agent
    return Standing(address.url, token, parse_agent(agent) if agent else None, folder, is_read_only)

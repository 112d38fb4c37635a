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
    is_read_only: bool = False

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", **({"IACP-Agent": self.agent} if self.agent else {})}


def locate(url: str | None, token: str | None, agent: str | None) -> Standing:
    """What is given wins over the environment, and that over what set-up recorded for this repository."""
    # Whoever brings a token says who they are. Otherwise a command that an agent runs must not be its owner's.
    client = None if agent or token or os.environ.get("IACP_TOKEN") else sessions.enclosing()
    agent = agent or (None if token else os.environ.get("IACP_AGENT"))
    name, session_id = client or ("", None)
    try:
        enabled = checkouts.enabled_around(os.getcwd())
        team_hub = enabled[1].get("hub") if enabled else home.read(home.MACHINE_FILE).get("hub")
        address = hubs.find(team_hub, as_agent=bool(agent or session_id), url=url, token=token)
        if session_id:
            agent = sessions.identity(name, session_id, address.host)
        elif agent and ":" not in agent:
            agent = f"{agent}:main" if "@" in agent else f"{agent}@{address.host or home.host()}:main"
    except (LocalError, OSError) as error:
        raise IacpError("not_set_up", str(error), "") from None
    is_read_only = client is not None and not agent
    return Standing(address.url, address.token, parse_agent(agent) if agent else None, is_read_only)

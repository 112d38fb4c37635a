"""Which hub a program talks to and as whom, from its arguments, its environment and the client that it runs in."""

import os
from dataclasses import dataclass, replace
from functools import partial

from iacp.coding import clients
from iacp.local import endpoints, home, repositories
from iacp.local.endpoints import Endpoint
from iacp.local.home import LocalError
from iacp.protocol.errors import IacpError
from iacp.protocol.identity import parse_agent


@dataclass(frozen=True, repr=False)
class Settings:
    url: str | None = None
    token: str | None = None
    agent: str | None = None
    timeout: float = 10
    patience: float = 5
    folder: str | None = None


def locate(settings: Settings) -> tuple[Settings, Endpoint]:
    """What is given wins over the environment, and that over what set-up recorded for the folder's repository.

    The settings come back with that folder, so that retries and renewals find the same hub wherever the program goes.
    """
    # Whoever brings a token says who they are. Otherwise a command that an agent runs must not be its person's.
    around = None if settings.agent or settings.token or os.environ.get("IACP_TOKEN") else clients.enclosing()
    named = settings.agent or (None if settings.token else os.environ.get("IACP_AGENT"))
    identify = partial(around[0].identity, around[1]) if around and around[1] else named and partial(_in_full, named)
    try:
        folder = settings.folder or os.getcwd()
        endpoint = endpoints.find(repositories.hub_for(folder), identify or None, settings.url, settings.token)
    except (LocalError, OSError) as error:
        raise IacpError("not_set_up", str(error), "") from None
    # HTTP would fail on it in a way that looks like a hub that is down.
    if not (endpoint.token.isascii() and endpoint.token.isprintable()):
        raise IacpError("not_set_up", "The token has a character that no token has.", "Copy it again.")
    endpoint.agent = parse_agent(endpoint.agent) if endpoint.agent else None
    endpoint.is_read_only = around is not None and not endpoint.agent
    return replace(settings, folder=folder), endpoint


def _in_full(agent: str, host: str | None) -> str:
    return agent if ":" in agent else f"{agent}:main" if "@" in agent else f"{agent}@{host or home.host()}:main"

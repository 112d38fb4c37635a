"""Which hub a client calls, and with which token."""

import os

from iacp.local import home


class Address:
    """`host` is this machine's name in that hub's identities. `version` is known only for the local hub."""

    def __init__(self, url: str, token: str, host: str | None, is_local: bool, version: str | None) -> None:
        self.url = url.rstrip("/")
        self.token = token
        self.host = host
        self.is_local = is_local
        self.version = version


def find(team_hub: str | None, as_agent: bool, url: str | None = None, token: str | None = None) -> Address:
    """`IACP_URL`, else the repository's `team_hub`, else the local one, whose `url` is empty until it has run.

    A token that is stored for one hub is never sent to another, and a remote hub never falls back.
    """
    url = (url or os.environ.get("IACP_URL") or team_hub or "").rstrip("/")
    local = home.read(home.HUB_FILE)
    is_local = url in ("", local.get("url"))
    known = local if is_local else home.read(home.MACHINE_FILE).get("logins", {}).get(url, {})
    token = token or os.environ.get("IACP_TOKEN") or known.get("agent_token" if as_agent else "token", "")
    if not (token or is_local):
        raise home.LocalError(f"There is no token for {url}. Run `iacp login {url} CODE`, or set IACP_TOKEN.")
    return Address(url or local.get("url", ""), token or "", known.get("host"), is_local, known.get("version"))

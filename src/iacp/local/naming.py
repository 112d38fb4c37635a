"""The name under which a repository's clones meet, and when one clone's may not be its teammates'."""

import hashlib
import os
import re

from iacp.checkout.origins import origin_of, ssh_host, without_alias
from iacp.local import home
from iacp.protocol.repositories import repository_name

_AT_A_DOMAIN = re.compile(r"[^/]+\.[a-z]{2,}/")
_AT_AN_ADDRESS = re.compile(r"[\d.]+/")


class Naming:
    """`best` is the first of the remote's spellings that has a real domain. `literal` is the one that git fetches."""

    def __init__(self, git_folder: str) -> None:
        written, fetched = origin_of(git_folder)
        if os.path.isabs(fetched):
            title = os.path.basename(fetched.removesuffix("/.git").removesuffix(".git"))
            digest = hashlib.sha256(os.fsencode(fetched)).hexdigest()[:6]
            written = fetched = f"local/{home.host()}/{title}-{digest}"
        self.literal = repository_name(fetched)
        spellings = [repository_name(written), self.literal, repository_name(without_alias(fetched))]
        self._real = [name for name in spellings if _AT_A_DOMAIN.match(name)]
        self.best = self._real[0] if self._real else self.literal
        self._alias = None if self._real or _AT_AN_ADDRESS.match(self.literal) else ssh_host(fetched)

    def doubt(self, name: str) -> tuple[str, str] | None:
        """Why teammates' clones may have another name than this, and what to do."""
        lost = "Agents in clones with different names do not see each other's leases."
        if name != self.best:
            return f"A new clone would be {self.best}. {lost}", _fix(self.best)
        if self._real and self._real[-1] != name:
            return f"Your git or ssh settings take its remote to {self._real[-1]}. {lost}", _fix(self._real[-1])
        if self._alias:
            return f"{self._alias} may be an SSH alias that only this machine knows. {lost}", _fix("NAME")
        return None


def _fix(other: str) -> str:
    return f"Give it the name that teammates' `iacp doctor` shows, as in `iacp setup --name {other}`."

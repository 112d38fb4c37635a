"""One name for a repository, however its remote is spelled."""

import re
import unicodedata
from urllib.parse import unquote

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>[^/]*?)(?::\d*)?/(?P<path>.*)")
_SCP = re.compile(r"(?:[^/@]*@)?(?P<host>[^/:]+):(?P<path>.*)")
_SSH_FRONTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}


def repository_name(remote: str) -> str:
    """`git@github.com:Acme/shop.git` and `https://me:key@github.com/acme/shop/` are `github.com/acme/shop`."""
    name = remote.strip().lower()
    if found := _URL.fullmatch(name) or _SCP.fullmatch(name):
        name = f"{_SSH_FRONTS.get(found['host'], found['host'])}/{unquote(found['path']).lower()}"
    # Azure DevOps spells one repository `ssh.dev.azure.com:v3/a/b/c` and `dev.azure.com/a/b/_git/c`.
    name = name.replace("ssh.dev.azure.com/v3/", "dev.azure.com/").replace("/_git/", "/")
    segments = unicodedata.normalize("NFC", name).rstrip("/").removesuffix(".git").split("/")
    name = "/".join(re.sub(r"[^\w.~+-]+", "-", each) for each in segments if each.strip("."))
    if not name:
        raise ValueError("a repository is named like github.com/acme/shop")
    return name

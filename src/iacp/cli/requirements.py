"""What a command needs before it can begin, each with the error that says how to supply it."""

import os
import sys
from importlib.util import find_spec

import typer

from iacp.local.home import LocalError


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise LocalError(f"This needs IACP's extra `{extra}`. Install '.[{extra}]' from its folder into {sys.prefix}.")


def token_for(url: str, variable: str | None) -> str | None:
    """An MCP server's bearer token. It comes from the environment, since arguments are there for anyone to see."""
    if not url.startswith(("http://", "https://")):
        raise typer.BadParameter(f"{url} is not an http or https URL.")
    if variable and not os.environ.get(variable):
        raise typer.BadParameter(f"The variable {variable} is not set.")
    return os.environ[variable] if variable else None

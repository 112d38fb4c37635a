"""Options that several commands take, and the errors that say how to supply what they need."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import typer

from iacp.local.home import LocalError
from iacp.protocol.durations import parse_duration
from iacp.protocol.origins import fault_in


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise LocalError(f"This needs IACP's extra `{extra}`. Install '.[{extra}]' from its folder into {sys.prefix}.")


def token_for(url: str, variable: str | None) -> str | None:
    """An MCP server's bearer token. It comes from the environment, since arguments are there for anyone to see."""
    if fault := fault_in(url):
        raise typer.BadParameter(f"{url!r} {fault}.")
    if variable and not os.environ.get(variable):
        raise typer.BadParameter(f"The variable {variable} is not set.")
    return os.environ[variable] if variable else None


def duration_option(help: str, *names: str) -> Any:
    return typer.Option(*names, parser=seconds_in, metavar="DURATION", help=help)


def seconds_in(text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def text_in(source: Path | None, option: str) -> str:
    """A file's text or, with none, that of standard input."""
    try:
        return (source.read_bytes() if source else sys.stdin.buffer.read()).decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise typer.BadParameter(f"{source or 'Standard input'} is not UTF-8.", param_hint=option) from None

"""Options that take a length of time."""

from typing import Any

import typer

from iacp.protocol.durations import parse_duration


def duration_option(help: str, *names: str) -> Any:
    def parse(text: str) -> float:
        try:
            return parse_duration(text)
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return typer.Option(*names, parser=parse, metavar="DURATION", help=help)

"""Printing. Whatever another member wrote reaches the terminal as text, never as an escape or as markup."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

import typer
from pydantic_core import to_jsonable_python

from iacp.protocol.durations import duration
from iacp.protocol.records import Message

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    return _STEERING.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str) -> None:
    print(inert(text), flush=True)


def complain(text: str) -> None:
    print(f"iacp: {inert(text)}", file=sys.stderr)


def show_log() -> None:
    """For a command that runs until it is stopped."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("iacp").setLevel(logging.INFO)


def print_json(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value)), flush=True)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]], when_empty: str) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="dim")
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(" ".join(inert(cell).split())) for cell in row))
    # In a pipe nothing is wrapped, so that each row stays one line for grep.
    console = Console(width=None if sys.stdout.isatty() else 100_000)
    console.print(Text(title, style="bold"))
    console.print(table if table.row_count else Text(when_empty))


def print_message(message: Message) -> None:
    """Its text is indented, so that no line of it can pass for another message's heading."""
    heading = f"#{message.id} {message.at.astimezone():%b %d %H:%M} {message.sender}"
    heading += f" to {', '.join(message.to)}" if message.to else ""
    heading += f" in {message.channel}" + (f", replying to #{message.reply_to}" if message.reply_to else "")
    heading += " (deleted)" if message.deleted else " (edited)" * bool(message.revision)
    heading += " (request)" if message.intent == "request" else ""
    options = [f"Options: {' | '.join(message.options)}"] if message.options else []
    say("\n    ".join([heading, *"\n".join([message.text, *options]).split("\n")]))


def since(moment: datetime) -> str:
    return duration(datetime.now(UTC) - moment)


def excerpt(text: str, length: int = 100) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."

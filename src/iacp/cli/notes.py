"""Setting, clearing and listing notes."""

from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.options import duration_option
from iacp.cli.output import AsJson, print_json, print_table, say, since
from iacp.protocol.records import Note

app = typer.Typer(help="Set, clear and list notes.", no_args_is_help=True, rich_markup_mode=None)


@app.command("set")
def set_note(
    key: str, value: str, ttl: Annotated[float | None, duration_option("Default: until it is cleared.")] = None
) -> None:
    """Share a small fact. Agents at work hear of it after their next tool call."""
    say(f"Noted {context.hub().notes.set(key=key, value=value, ttl=ttl).note.key}.")


@app.command()
def clear(key: str) -> None:
    """Say that a note no longer holds."""
    say(f"Cleared {context.hub().notes.set(key=key, value='').note.key}.")


@app.command("list")
def list_notes(as_json: AsJson = False) -> None:
    """List the notes."""
    found = [note for page in context.pages(context.hub().notes.list) for note in page.notes]
    if as_json:
        print_json({"notes": found})
    else:
        print_notes(found)


def print_notes(found: list[Note]) -> None:
    rows = ([note.key, note.value, note.author, since(note.at)] for note in found)
    print_table("Notes", ["Key", "Value", "By", "Age"], rows, "None.")

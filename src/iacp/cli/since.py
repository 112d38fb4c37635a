"""What happened while you were away, on one screen."""

from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.options import seconds_in
from iacp.cli.output import AsJson, excerpt, print_json, say
from iacp.protocol.answers import Happening, Summary

# With the headings, they fill forty lines.
_MOST_LINES = {"Finished": 14, "Decided": 6, "Failed": 6, "Still open": 8}


def since(
    span: Annotated[float, typer.Argument(parser=seconds_in, metavar="[DURATION]", help="Default: 1h.")] = 3600,
    everything: Annotated[bool, typer.Option("--all", help="Leave nothing out, however long it is.")] = False,
    as_json: AsJson = False,
) -> None:
    """Tell what was finished, decided and failed since then, and what is still open."""
    summary = context.hub().summary.get(seconds=span)
    if as_json:
        print_json(summary)
    else:
        print_summary(summary, everything)


def print_summary(summary: Summary, everything: bool = False) -> None:
    sections = dict(zip(_MOST_LINES, (summary.finished, summary.decided, summary.failed, summary.open), strict=True))
    for heading, happenings in sections.items():
        most = len(happenings) if everything else _MOST_LINES[heading]
        # The newest of what happened, but the most pressing of what is open.
        shown = happenings[:most] if happenings is summary.open else happenings[-most:]
        left_out = f" ({len(shown)} of {len(happenings)}; --all lists them)" if len(shown) < len(happenings) else ""
        say(f"{heading}{left_out}" + ("" if shown else ": nothing."))
        for each in shown:
            say(_line(each, everything))
    if summary.is_cut:
        say("So much happened that the oldest of it is left out. Ask for a shorter time.")


def _line(happening: Happening, is_whole: bool) -> str:
    text = " ".join(happening.text.split())
    return f"  {happening.at.astimezone():%a %H:%M}  {text if is_whole else excerpt(text, 300)}"

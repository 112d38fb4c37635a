"""The demo, and what it counted."""

import asyncio
import signal
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer

from iacp.cli.access import show_console
from iacp.cli.output import AsJson, print_json, print_table, say
from iacp.cli.since import print_summary
from iacp.sdk import Client


def demo(
    as_json: AsJson = False,
    console: Annotated[
        bool, typer.Option("--console", help="Then keep its hub running, and open the console.")
    ] = False,
) -> None:
    """Watch scripted agents collide, and then finish work alone. It needs no model, and leaves nothing behind."""
    from iacp.demo.scenes import SCENES, an_afternoon
    from iacp.demo.stage import throwaway_hub
    from iacp.demo.unattended import an_hour_away

    tell = (lambda _: None) if as_json else say
    tell("These agents are scripted: no model runs. The SDK and the hub, a throwaway one, are real.")
    counts = {}
    # Or a SIGTERM would leave the hub running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with throwaway_hub() as theatre:
        for play in ("off", "on"):
            stage = theatre.stage(play, is_coordinated=play == "on", narrate=lambda line: tell(f"    {line}"))
            tell(f"\nCoordination {play}")
            for scene in SCENES:
                tell(f"  {scene.__doc__}")
                asyncio.run(scene(stage))
            counts[play] = asdict(stage.tally)
        if not as_json:
            _print_counts(counts)
        tell("\nLeft alone")
        summary = asyncio.run(an_hour_away(theatre.stage("alone", is_coordinated=True, narrate=stage.narrate)))
        if as_json:
            print_json({"scripted": True, **counts, "since": summary})
        else:
            say("\nYou come back, and run `iacp since 1h`:\n")
            print_summary(summary)
        if console:
            tell("\nThe hub runs until you press Ctrl-C. This link to its console works once:")
            with Client(stage.url, stage.person_token) as person, suppress(KeyboardInterrupt):
                show_console(person, opens=True)
                asyncio.run(an_afternoon(stage))


def _print_counts(counts: dict[str, dict[str, int]]) -> None:
    say("")
    rows = ([name.replace("_", " "), str(off), str(counts["on"][name])] for name, off in counts["off"].items())
    print_table("Counted in these scripted plays", ["", "off", "on"], rows, "")

"""Stopping agents, and letting them go on."""

from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.output import say
from iacp.protocol.identity import short_name

Which = Annotated[
    str | None, typer.Argument(help="Default: all of yours in this repository; outside one, in every one.")
]
Everyone = Annotated[bool, typer.Option("--everyone", help="For an admin: everyone's agents, not only your own.")]


def pause(
    agent: Which = None,
    reason: Annotated[str, typer.Option(help="What they are told.")] = "",
    everyone: Everyone = False,
) -> None:
    """Deny agents' edits and shell commands until you resume them, also in sessions that start later."""
    paused = context.hub().agents.pause(agent=agent, repo=_repo(), everyone=everyone, reason=reason)
    say(f"{paused.text} It stops {', '.join(map(short_name, paused.agents)) or 'nobody yet'}.")
    same = f" {agent}" if agent else " --everyone" * everyone
    say(f"A command that is already running goes on. Lift it with `iacp resume{same}`.")


def resume(agent: Which = None, everyone: Everyone = False) -> None:
    """Lift a pause, and wake the agents that it stopped."""
    say(context.hub().agents.resume(agent=agent, repo=_repo(), everyone=everyone).text)


def _repo() -> str | None:
    return here.repo if (here := context.checkout()) else None

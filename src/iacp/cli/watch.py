"""Alerting a person who is not looking."""

import html
import shlex
import shutil
import subprocess
import time
from contextlib import suppress
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.output import complain, excerpt, inert, say
from iacp.local.alerts import unalerted
from iacp.protocol.records import Need
from iacp.sdk import HubUnavailable, Refusal

# Some needs arise only with the passing of time, so there is no event to wait for.
LOOK_EVERY = 2.0
_APPLESCRIPT = ["-e", "on run words", "-e", 'display notification (item 1 of words) with title "IACP"', "-e", "end run"]


def watch(
    notify: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help="It gets the need as its last argument. Default: the desktop's; '' for none."
        ),
    ] = None,
) -> None:
    """Print each new need, ring the terminal and run a notifier, until you press Ctrl-C."""
    notifier, hub, shown, is_reachable = _notifier(notify), context.hub(), set[str](), True
    say(f"Watching for what needs you{f', and telling {notifier[0]}' if notifier else ''}.")
    with suppress(KeyboardInterrupt):
        while True:
            try:
                needs, is_reachable = [each for each in hub.attention.get().needs if each.is_yours], True
            except (HubUnavailable, Refusal) as error:
                if isinstance(error, Refusal) and not error.may_pass:
                    raise
                if is_reachable:
                    complain(f"{error.detail} Waiting for it.")
                is_reachable = False
            else:
                for need in (each for each in needs if each.key not in shown):
                    say(f"{need.since.astimezone():%H:%M}  {_in_one_line(need)} {' '.join(need.next_step.split())}")
                    shown.add(need.key)
                for need in unalerted(needs, "terminal"):
                    _alert(notifier, need)
            time.sleep(LOOK_EVERY)


def _notifier(command: str | None) -> list[str]:
    if command is None:
        desktop = [["notify-send", "IACP"], ["osascript", *_APPLESCRIPT]]
        return next((each for each in desktop if shutil.which(each[0])), [])
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--notify") from None
    if words and not shutil.which(words[0]):
        raise typer.BadParameter(f"There is no program {words[0]}.", param_hint="--notify")
    return words


def _alert(notifier: list[str], need: Need) -> None:
    print("\a", end="", flush=True)
    if not notifier:
        return
    # It starts with our own words, so that nobody's text can pass for an option. notify-send reads markup.
    text = f"Needs you: {_in_one_line(need)}"
    text = html.escape(text, quote=False).replace("\\", "\\\\") if notifier[0].endswith("notify-send") else text
    try:
        subprocess.run([*notifier, text], stdin=subprocess.DEVNULL, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        complain(f"{notifier[0]} failed ({type(error).__name__}), so that need was only printed.")


def _in_one_line(need: Need) -> str:
    return inert(" ".join(f"{excerpt(need.title, 300)}{need.detail and f' ({need.detail})'}.".split()))

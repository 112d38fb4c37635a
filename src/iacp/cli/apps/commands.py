"""The commands of `iacp app`, but for the build."""

import asyncio
import json
import os
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from iacp.cli.apps import build, dev
from iacp.cli.apps.dev import TokenFrom
from iacp.cli.options import token_for
from iacp.cli.output import AsJson, complain, excerpt, print_json, print_table, say, since
from iacp.handoff.journal import Entry, Outcome, followed, read_all
from iacp.local.home import LocalError

app = typer.Typer(
    help="Build apps for ChatGPT and other MCP hosts, on the handoff kit.", no_args_is_help=True, rich_markup_mode=None
)
Url = Annotated[str, typer.Argument(help="The app's MCP endpoint, such as http://127.0.0.1:8000/mcp.")]

OUTCOMES: dict[Outcome | None, str] = {
    "unfinished": "unfinished: interrupted, or still running",
    "replayed": "replayed: not run again",
    "refused": "refused",
    "ignored": "ignored",
}


@app.command()
def new(name: str) -> None:
    """Write a small working app in ./NAME, and build its widget."""
    from iacp.handoff.views import checked

    try:
        folder = Path(checked(name))
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="NAME") from None
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise LocalError(f"./{name} exists already. Choose another name.")
    starter = Path(str(resources.files("iacp.handoff") / "starter"))
    for source in starter.rglob("*"):
        if source.is_file() and source.suffix != ".pyc":
            target = folder / re.sub("^gitignore", ".gitignore", str(source.relative_to(starter)))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(source.read_text(encoding="utf-8").replace("starter", name), encoding="utf-8")
    os.chdir(folder)
    try:
        build.build()
    except LocalError as error:
        complain(f"Its widget is not built yet. {error} Then run `iacp app build` in ./{name}.")
    say(f"Wrote ./{name}. Next: `cd {name}` and `iacp app dev`. Its README has the rest.")


app.command()(build.build)


@app.command()
def check(
    url: Url,
    token_from: TokenFrom = None,
    as_json: AsJson = False,
) -> None:
    """Report what ChatGPT's submission or Claude would refuse. Exits 1 if there is anything."""
    from fastmcp import Client
    from fastmcp.client.transports import StreamableHttpTransport

    from iacp.handoff import submission

    token = token_for(url, token_from)
    try:
        client = Client(StreamableHttpTransport(url, auth=token), timeout=20)
        findings = asyncio.run(submission.check(client))
    except Exception as error:  # The MCP client raises many kinds.
        raise LocalError(f"Cannot examine {url}: {error}. If it needs a sign-in, use --token-from.") from None
    if as_json:
        print_json(findings)
    else:
        passed = "Nothing found in its annotations, schemas and widgets. People review the rest."
        say("\n".join(f"{each.about}: {each.problem}" for each in findings) or passed)
    raise typer.Exit(1 if findings else 0)


@app.command()
def log(
    conversation: Annotated[str | None, typer.Argument(help="Show this one's timeline. Default: the latest.")] = None,
    target: Annotated[str, typer.Option("--app", help="The app, as MODULE:NAME.")] = "app:app",
    as_json: AsJson = False,
) -> None:
    """Show an app's conversations. Each has a timeline, and how often the model did as directed."""
    found = build.import_app(target)
    try:
        logs = asyncio.run(read_all(found.store, found.name))
    except ValueError as error:
        raise LocalError(str(error)) from None
    print_logs(logs, conversation, as_json)


app.command()(dev.dev)


def print_logs(logs: dict[str, list[Entry]], wanted: str | None, as_json: bool) -> None:
    if wanted and wanted not in logs:
        raise LocalError(f"There is no conversation {wanted}. Leave it out to list them.")
    logs = {wanted: logs[wanted]} if wanted else logs
    if as_json:
        judged = {name: zip(entries, followed(entries), strict=True) for name, entries in logs.items()}
        print_json({name: [{**dict(each), "followed": was} for each, was in pairs] for name, pairs in judged.items()})
        return
    rows = (
        [
            name,
            f"{since(log[-1].at)} ago",
            str(len(log)),
            str(sum(bool(each.error) and not each.is_repeat for each in log)),
            _rate(followed(log)),
        ]
        for name, log in logs.items()
    )
    print_table("Conversations", ["id", "last", "calls", "errors", "directions followed"], rows, "None yet.")
    if logs:
        say(f"\nIn all, the model followed {_rate([each for log in logs.values() for each in followed(log)])}.")
        name, entries = logs.popitem()
        say("\n".join(["", f"Timeline of {name}", *_timeline(entries)]))


def _timeline(entries: list[Entry]) -> Iterator[str]:
    for entry, was_followed in zip(entries, followed(entries), strict=True):
        arguments = excerpt(json.dumps(entry.arguments, ensure_ascii=False))
        notes = [
            "the same request again, as a host retries" if entry.is_repeat else None,
            OUTCOMES.get(entry.outcome),
            entry.error and f"error {entry.error}",
        ]
        noted = "".join(f"  [{note}]" for note in notes if note)
        yield f"{entry.at.astimezone():%X}  {entry.by:6}  {entry.tool} {arguments}  {entry.ms} ms{noted}"
        verdict = {True: " [followed]", False: " [NOT followed]", None: ""}[was_followed]
        if entry.by == "widget" and entry.report:
            yield f"{'':18}for the widget to pass on: {entry.report}{verdict}"
        elif entry.by == "model" and entry.directions:
            yield from (f"{'':18}widget event: {each}" for each in entry.widget_events)
            yield f"{'':18}{entry.directions}{verdict}"


def _rate(verdicts: list[bool | None]) -> str:
    return f"{verdicts.count(True)} of {len(verdicts) - verdicts.count(None)}"

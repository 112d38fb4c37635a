"""The Slack bridge, and the app that it runs as."""

import json
from pathlib import Path
from typing import Annotated

import typer

from iacp.cli.options import require_extra
from iacp.cli.output import show_log
from iacp.local import home
from iacp.slack.manifest import MANIFEST

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def slack(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(help="What to mirror. Default: slack.toml in IACP_HOME.")] = None,
) -> None:
    """Mirror channels to Slack and back.

    It needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN, and a bridge's token in IACP_TOKEN.
    """
    if context.invoked_subcommand:
        return
    require_extra("slack", "slack_sdk", "aiohttp")
    from iacp.slack.config import Config, Tokens

    settings = Config.read(config or Path(home.path("slack.toml")))
    tokens = Tokens.from_environment()
    from iacp.slack.bridge import run

    show_log()
    run(settings, tokens, Path(home.make(), "slack.db"))


@app.command()
def manifest() -> None:
    """Print the manifest of the Slack app to create."""
    print(json.dumps(MANIFEST, indent=2))

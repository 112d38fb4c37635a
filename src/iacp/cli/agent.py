"""A resident agent, from a model's name."""

from pathlib import Path
from typing import Annotated

import typer

from iacp.cli.options import require_extra, text_in, token_for
from iacp.cli.output import show_log
from iacp.local import tracing
from iacp.sdk.resident.runner import ResidentOptions, serve


def agent(
    name: Annotated[str, typer.Argument(help="Its name, or a full identity.")],
    model: Annotated[str, typer.Option(help="As Pydantic AI names it: PROVIDER:MODEL.")],
    prompt: Annotated[str, typer.Option(help="Its instructions.")] = "",
    prompt_file: Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="A file of them.")] = None,
    mcp: Annotated[
        list[str] | None,
        typer.Option(metavar="[VARIABLE=]URL", help="An MCP server, and the variable that holds its bearer token."),
    ] = None,
    max_steps: Annotated[int, typer.Option(min=1, help="Model requests for one answer.")] = 20,
    channel: Annotated[list[str] | None, typer.Option(help="A channel to join, besides general.")] = None,
    role: Annotated[str | None, typer.Option(help="A role to take. Default: its name.")] = None,
    addressed_only: Annotated[bool, typer.Option("--addressed-only", help="Leave work that names nobody.")] = False,
) -> None:
    """Run an agent that answers in the chat and does tasks."""
    require_extra("pydantic-ai", "pydantic_ai")
    servers = dict(map(_server, mcp or []))
    instructions = "\n\n".join(filter(None, [prompt, text_in(prompt_file, "--prompt-file") if prompt_file else ""]))
    from iacp.sdk.resident.model import ModelMind

    show_log()
    options = ResidentOptions(channels=channel or [], answers=not addressed_only)
    if role:
        options["role"] = role
    serve(ModelMind(name, model, instructions, servers, max_steps, tracing.start(name)), name, **options)


def _server(given: str) -> tuple[str, str | None]:
    variable, _, rest = given.partition("=")
    return (rest, token_for(rest, variable)) if variable.isidentifier() else (given, token_for(given, None))

"""Asking which rules of the policy apply."""

from datetime import timedelta
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.output import AsJson, complain, print_json, print_table, say
from iacp.protocol.durations import duration

app = typer.Typer(help="Look into the hub's policy, iacp.toml.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def explain(
    agent: Annotated[str, typer.Argument(help="An agent or a person.")],
    resource: str,
    token: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the one that it joined with.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the terms that a lease would get, and the rule behind each."""
    explained = context.hub().policy.explain(agent=agent, resource=context.resources([resource])[0], token=token)
    if as_json:
        print_json(explained)
        return
    rows = (
        [name, _shown(name, each.value), f"rule {each.rule}" if each.rule else "default"]
        for name, each in explained.settings.items()
    )
    title = f"{agent} (token {explained.token or 'unknown; give --token'}) on {explained.resource}"
    print_table(title, ["Setting", "Value", "From"], rows, "")
    for number, rule in explained.rules.items():
        say(f"Rule {number}: {', '.join(f'{key} = {_shown(key, value)}' for key, value in rule.items())}")
    if explained.problem:
        complain(f"{explained.problem} The policy from before that is still in force.")


def _shown(name: str, value: float | str | None) -> str:
    if name.startswith("max_") and not isinstance(value, str):
        return "no limit" if value is None else duration(timedelta(seconds=value))
    return str(value)

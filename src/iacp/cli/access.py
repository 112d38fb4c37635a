"""Tokens, and bringing a teammate onto a hub."""

import os
from typing import Annotated, TypeVar
from urllib.parse import urlsplit

import typer

from iacp.checkout.discovery import around
from iacp.cli import context
from iacp.cli.hub import call_stopped_hub
from iacp.cli.options import duration_option
from iacp.cli.output import AsJson, complain, print_json, print_table, say, since
from iacp.coding import clients
from iacp.local import autostart, endpoints, home, repositories
from iacp.local.home import LocalError
from iacp.protocol import operations as ops
from iacp.protocol.records import NewTokenRole, Record, Token
from iacp.sdk import Client, Refusal

A = TypeVar("A", bound=Record)

tokens = typer.Typer(help="Make, list and revoke tokens.", no_args_is_help=True, rich_markup_mode=None)

InWorkspace = Annotated[str | None, typer.Option(help="Default: your own.")]


@tokens.command()
def create(
    name: Annotated[str, typer.Argument(help="A person's name, or a label for any other token.")],
    role: Annotated[NewTokenRole, typer.Option(help="What it may do.")],
    workspace: Annotated[str | None, typer.Option(help="Created if need be. Default: your own.")] = None,
    identity: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Globs, with commas. Default: NAME@*, or * for a bridge.")
    ] = None,
    person: Annotated[str | None, typer.Option(help="Whose agents these are. Default: yours.")] = None,
    ttl: Annotated[float | None, duration_option("Default: it does not expire.")] = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    call = ops.tokens_create(name=name, role=role, workspace=workspace, identity=identity, person=person, ttl=ttl)
    print(_administer(call).secret)


@tokens.command("list")
def list_tokens(workspace: InWorkspace = None, as_json: AsJson = False) -> None:
    """List the tokens in force, and when each was last used."""
    pages = context.pages(lambda **at: _administer(ops.tokens_list(workspace=workspace, **at)))
    found = [token for page in pages for token in page.tokens]
    if as_json:
        print_json({"tokens": found})
    else:
        columns = ["Id", "Name", "Role", "Person", "Identity or app", "Last used", "Expires"]
        print_table("Tokens", columns, map(_row, found), "None.")


@tokens.command()
def revoke(
    id: Annotated[int, typer.Argument(help="As `iacp token list` shows it.")], workspace: InWorkspace = None
) -> None:
    """End a token at once."""
    say(f"Revoked token {id} ({_administer(ops.tokens_revoke(id=id, workspace=workspace)).token.name}).")


def invite(name: Annotated[str, typer.Argument(help="The person's name.")], workspace: InWorkspace = None) -> None:
    """Make a one-time code with which a teammate joins this hub."""
    secret = _administer(ops.tokens_invite(name=name, workspace=workspace)).secret
    url = context.hub().url or "URL"
    say(f"Have {name} run this in their clone, once, within a day:\n\n  iacp login {url} {secret}\n")
    if urlsplit(url).hostname in ("127.0.0.1", None):
        say("Put in the address at which their machine reaches this hub; see `iacp serve --help`.")


def code() -> None:
    """Print a one-time code to sign in to ChatGPT or a browser."""
    print(context.hub().tokens.sign_in().secret)


def open_console(only_print: Annotated[bool, typer.Option("--print", help="Only print the link.")] = False) -> None:
    """Open the console in a browser, signed in as you."""
    show_console(context.hub(), opens=not only_print)


def show_console(hub: Client, opens: bool) -> None:
    # In the fragment, which a browser sends to no server and puts in no log.
    print(link := f"{hub.url}/#code={hub.tokens.sign_in().secret}", flush=True)
    if opens:
        import webbrowser

        webbrowser.open(link)


def login(
    url: Annotated[str, typer.Argument(help="The team's hub.")],
    code: Annotated[str, typer.Argument(help="From `iacp invite`.")],
) -> None:
    """Join a team's hub. It is for this repository or, outside one, your default."""
    endpoints.check_address(url)
    url, parts = url.rstrip("/"), urlsplit(url)
    with Client(url, code, patience=0.5) as hub:
        try:
            redeemed = hub.tokens.redeem(host=home.host())
        except Refusal as refusal:
            if refusal.code not in ("unauthorized", "forbidden"):
                raise
            raise LocalError("That code is wrong, used or expired. Ask for another `iacp invite`.") from None
    checkout = around(os.getcwd())
    machine = home.read(home.MACHINE_FILE)
    machine.setdefault("logins", {})[url] = redeemed.model_dump()
    home.write(home.MACHINE_FILE, machine if checkout else {**machine, "hub": url})
    uses = f"{repositories.enable(checkout, url)} uses it" if checkout else "It is your default hub"
    say(f"You are {redeemed.person} on {url}. {uses}. Next: `iacp setup` in the repository.")
    if parts.scheme == "http" and parts.hostname not in ("127.0.0.1", "localhost", "::1"):
        complain("Over plain http, anyone on the network can read your tokens. Put the hub behind TLS.")


def _administer(call: ops.Call[A]) -> A:
    """Through the hub, or straight in the data folder when the local hub is not running."""
    hub = context.hub()
    is_local = hub.url in ("", home.read(home.HUB_FILE).get("url"))
    is_operator = not (hub.agent or clients.enclosing() or os.environ.get("IACP_TOKEN"))
    if is_local and is_operator and not autostart.running_pid():
        return call_stopped_hub(call)
    return hub.call(call)


def _row(token: Token) -> list[str]:
    used = f"{since(token.used_at)} ago" if token.used_at else "never"
    expires = f"{token.expires_at.astimezone():%Y-%m-%d %H:%M}" if token.expires_at else ""
    role = "webhook" if token.only_for_webhooks else token.role
    return [str(token.id), token.name, role, token.person, token.identity or token.client or "", used, expires]

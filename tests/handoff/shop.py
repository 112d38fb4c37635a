"""A small app for the kit's tests, and a caller that opens a new MCP session for every call, as some hosts do."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import ClassVar

from fastmcp import Client
from fastmcp.server.auth import AccessToken, TokenVerifier
from pydantic import BaseModel, SecretStr

from iacp.handoff import (
    App,
    Conversation,
    Event,
    Failure,
    SqliteStore,
    ToolResults,
    View,
    call_tool,
    done,
    explain,
    wait_for_widget,
)


class Basket(BaseModel):
    items: list[str] = []


class Added(Event):
    item: str


class Paid(Event):
    pass


class Till(View):
    events: ClassVar = (Added, Paid)

    margin: str = "hidden-42"
    count: int = 0


class Users(TokenVerifier):
    async def verify_token(self, token):
        return AccessToken(token=token, client_id="host", scopes=[], subject=token.partition(".")[0])


def shop(folder, **options):
    """Each payment and each order is a line in the folder's `ledger`."""
    app = App("shop", state=Basket, store=SqliteStore(folder / "shop.db"), domain="https://shop.test", **options)
    page = folder / "till.html"
    if not page.exists():
        page.write_text("<html><head></head></html>")
    till = app.widget("till", Till, html=page, resource_domains=["https://img.example"])
    reads = {"read_only": True, "destructive": False, "open_world": False}

    def write(line):
        with (folder / "ledger").open("a") as ledger:
            print(line, file=ledger)

    @app.tool(**reads, widget=till, formerly=["show_till"])
    async def open_till(chat: Conversation[Basket]) -> ToolResults[Basket]:
        """Show the till."""
        return wait_for_widget(chat.state, Till())

    @app.tool(**reads)
    def receipt(chat: Conversation[Basket], login: SecretStr | None = None, note: str = "") -> ToolResults[Basket]:
        """What is in the basket."""
        return explain(chat.state)

    @app.tool(**reads)
    async def stock() -> ToolResults[bool]:
        """Whether anything was sold."""
        return explain((folder / "ledger").exists())

    @app.tool(**reads, polls=True)
    async def delivery() -> ToolResults[str]:
        """Where the parcel is."""
        return explain("on its way")

    @app.tool(read_only=False, destructive=False, open_world=True)
    async def order(item: str, chat: Conversation[Basket]) -> ToolResults[Basket]:
        """Order an item."""
        before = chat.state.items
        await asyncio.sleep(0.01)
        chat.state.items = [*before, item]
        if item == "unicorn":
            raise Failure("sold_out", "That is sold out.", "Offer something else.", left=0)
        write(item)
        if item == "crash":
            os._exit(1)
        if item == "bug":
            raise RuntimeError("password=hunter2")
        return explain(chat.state)

    @app.action(till, reports="The user added {item}.", destructive=False, open_world=False)
    async def add(event: Added, view: Till, chat: Conversation[Basket]) -> ToolResults[Basket]:
        if event.item == "unicorn":
            raise Failure("sold_out", "That is sold out.")
        chat.state.items.append(event.item)
        view.count += 1
        return wait_for_widget(chat.state, view)

    @app.action(till, reports="The user paid.", destructive=True, open_world=True, then=["receipt"])
    async def pay(event: Paid, view: Till) -> ToolResults[None]:
        write("payment")
        return call_tool("receipt", None) if view.count else done(None)

    @app.refresh(till)
    async def close_at_night(view: Till) -> None:
        if (folder / "night").exists():
            view.outcome = "The shop has closed."

    return app


def ledger(folder):
    return (folder / "ledger").read_text().split() if (folder / "ledger").exists() else []


class Result:
    def __init__(self, result):
        self.content = result.structured_content
        assert json.loads(result.content[0].text) == self.content
        self.step = self.content["agent_directions"]["assistant_instruction"]
        self.output = self.content["output"]
        self.code = self.output["code"] if result.is_error else None
        self.meta = result.meta or {}
        self.shown = self.meta.get("iacp/view")


class Caller:
    def __init__(self, server, session="a-conversation-of-the-host", meta=None, **options):
        self._server = server
        self._meta = ({"openai/session": session} if session else {}) | (meta or {}) or None
        # Plain http has no use for the certificates, and reading them costs more than a call.
        self._options = options | {"verify": False} if isinstance(server, str) else options

    async def acall(self, tool, **arguments):
        async with Client(self._server, **self._options) as client:
            return Result(await client.call_tool(tool, arguments, meta=self._meta, raise_on_error=False))

    def __call__(self, tool, **arguments):
        return asyncio.run(self.acall(tool, **arguments))

    def press(self, shown, tool, action_id, **event):
        """As a widget, whose calls need not carry the host's id."""
        widget = Caller(self._server, None, **self._options)
        return widget(tool, view=shown["id"], proof=shown["proof"], action_id=action_id, event=event)


if __name__ == "__main__":
    shop(Path(sys.argv[1]), auth=Users()).run(port=int(sys.argv[2]))

"""An app on the handoff kit of 0.1.0. It stands for its users' own: add to it, and never adapt it to a change.

As a script it begins two conversations in the default store, and prints the view that each was shown.
"""

import asyncio
import json

from fastmcp import Client
from pydantic import BaseModel

from iacp.handoff import App, Conversation, ToolResults, call_tool, explain, wait_for_widget
from iacp.handoff.stock import Item, Selected, ShortList


class Trip(BaseModel):
    bags: list[str] = []
    train: str | None = None


def create_app():
    app = App("trains", state=Trip)
    trains = app.widget("trains", ShortList)

    @app.tool(read_only=False, destructive=False, open_world=False)
    async def add_bag(bag: str, chat: Conversation[Trip]) -> ToolResults[Trip]:
        """Add a bag to the trip."""
        chat.state.bags.append(bag)
        return explain(chat.state)

    @app.tool(read_only=True, destructive=False, open_world=False, widget=trains)
    async def search_trains() -> ToolResults[None]:
        """Let the user choose a train."""
        return wait_for_widget(None, ShortList(title="Trains", items=[Item(id="T9", title="09:40")]))

    @app.action(trains, reports="The user chose {id}.", destructive=False, open_world=False, then=["review_trip"])
    async def choose_train(event: Selected, chat: Conversation[Trip]) -> ToolResults[None]:
        chat.state.train = event.id
        return call_tool("review_trip", None)

    @app.tool(read_only=True, destructive=False, open_world=False)
    async def review_trip(chat: Conversation[Trip]) -> ToolResults[Trip]:
        """Give the trip so far."""
        return explain(chat.state)

    return app


def call(app, conversation, tool, **arguments):
    """As a host whose id for the conversation is that."""

    async def run():
        async with Client(app.server()) as client:
            return await client.call_tool(tool, arguments, meta={"openai/session": f"conversation-of-{conversation}"})

    return asyncio.run(run())


def press(app, conversation, shown):
    click = {"view": shown["id"], "proof": shown["proof"], "action_id": "click", "event": {"id": "T9"}}
    return call(app, conversation, "choose_train", **click)


if __name__ == "__main__":
    app = create_app()
    call(app, "undecided", "add_bag", bag="skis", action_id="1")
    shown = {each: call(app, each, "search_trains").meta["iacp/view"] for each in ("undecided", "decided")}
    press(app, "decided", shown["decided"])
    print(json.dumps(shown))

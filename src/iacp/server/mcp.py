"""The agents' MCP server, on the handoff kit. Run as a module, it prints the list of tools that the relay ships."""

import asyncio

from fastmcp.server.http import StarletteWithLifespan
from starlette.middleware import Middleware

from iacp import __version__
from iacp.handoff import App, Failure
from iacp.protocol.errors import Refusal
from iacp.protocol.mcp import INSTRUCTIONS, SERVER_NAME
from iacp.server.tools import TOOLS
from iacp.server.tools.delivery import Deliveries


def as_failure(refusal: Refusal) -> Failure:
    return Failure(refusal.code, refusal.detail, refusal.next_step, **refusal.facts)


def create_app() -> StarletteWithLifespan:
    # The hub checks Host and Origin itself.
    return _app().http_app(host_origin_protection=False, middleware=[Middleware(Deliveries)])


def _app() -> App:
    # An agent's state is the hub's, so there are no conversations. A model pays for every field, even an empty one.
    app = App(
        SERVER_NAME,
        state=None,
        instructions=INSTRUCTIONS,
        version=__version__,
        failures={Refusal: as_failure},
        omit_defaults=True,
    )
    for tool, only_reads in TOOLS.items():
        app.tool(read_only=only_reads, destructive=False, open_world=False)(tool)
    return app


if __name__ == "__main__":
    # Output schemas are three times as long as the rest, and some clients put them before the model.
    kept = {"name", "title", "description", "input_schema", "annotations"}
    tools = (each.to_mcp_tool() for each in asyncio.run(_app().server().list_tools()))
    lines = (each.model_dump_json(include=kept, by_alias=True, exclude_none=True) for each in tools)
    print('{"tools": [', ",\n".join(lines), "]}", sep="\n")

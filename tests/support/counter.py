"""An MCP Apps server that owes nothing to the kit, and notes each call that reaches it."""

from pathlib import Path
from typing import Any, NamedTuple

from fastmcp import FastMCP
from fastmcp.apps import AppConfig, ResourceCSP
from fastmcp.server.middleware import Middleware
from fastmcp.tools import ToolResult

URI = "ui://counter/widget.html"
HIDDEN = "only-for-the-widget"


class Received(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    conversation: str | None


class Counter(Middleware):
    def __init__(self, declared=(), auth=None, domain=None):
        self.count = 0
        self.received = []
        mcp = FastMCP("Counter", instructions="Count with care.", middleware=[self], auth=auth)
        self.server, self.http_app = mcp, mcp.http_app
        csp = ResourceCSP(connect_domains=list(declared), resource_domains=list(declared))

        @mcp.resource(URI, app=AppConfig(csp=csp, prefers_border=True, domain=domain))
        def widget():
            return Path(__file__).with_suffix(".html").read_text()

        @mcp.tool(app=AppConfig(resource_uri=URI), meta={"openai/ui": {"entrypoints": [{"type": "global"}]}})
        def show(label: str = "apples", step: int = 1, is_loud: bool = False, tags: list[str] | None = None):
            """Show the counter."""
            facts = {"label": label, "tags": tags, "conversation": "handle-1"}
            return ToolResult(structured_content=facts, meta={"hidden": HIDDEN})

        @mcp.tool(app=AppConfig(visibility=["app"]))
        def add():
            self.count += 1
            return ToolResult(structured_content={"count": self.count}, meta={"hidden": HIDDEN})

        @mcp.tool(app=AppConfig(visibility=["model"]))
        def reset(action_id: str, conversation: str | None = None):
            """Start from nought."""
            self.count = 0
            return "It is nought."

        @mcp.tool(app=AppConfig(resource_uri="ui://counter/missing.html"))
        def show_missing():
            return "Shown."

    async def on_call_tool(self, context, call_next):
        meta = context.fastmcp_context.request_context.meta
        self.received.append(Received(context.message.name, context.message.arguments, meta.get("openai/session")))
        return await call_next(context)

"""An app: its tools, its widgets and their actions."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, LiteralString, TypeVar
from urllib.parse import urlsplit

import platformdirs
import uvicorn
from fastmcp import FastMCP
from fastmcp.server.auth import AuthProvider
from fastmcp.server.http import StarletteWithLifespan
from key_value.aio.protocols import AsyncKeyValue
from mcp.types import ToolAnnotations
from pydantic import BaseModel

from iacp.handoff.actions import Action, OpenView, open_view
from iacp.handoff.calls import ModelTool, Surroundings
from iacp.handoff.conversations import Conversations
from iacp.handoff.handlers import APP_ONLY, Handler, HandoffTool, OldDefinitions, Translations, schema_of
from iacp.handoff.replies import Problem
from iacp.handoff.results import ToolResults
from iacp.handoff.sqlite import SqliteStore
from iacp.handoff.views import OPEN_VIEW, View, checked
from iacp.handoff.widgets import Widget

F = TypeVar("F", bound=Callable[..., Any])
V = TypeVar("V", bound=View)

WEEK = 7 * 86_400


class NoState(BaseModel):
    pass


class App:
    """`state` is the model of what each conversation keeps, for `ttl` seconds after its last use. With None there
    are no conversations, and so no widgets, log or guards against repeats.

    `domain` is the app's public origin. `failures` turns the app's own exceptions into a `Failure`.
    """

    def __init__(
        self,
        name: str,
        *,
        state: type[BaseModel] | None = NoState,
        instructions: str | None = None,
        version: str | None = None,
        domain: str | None = None,
        auth: AuthProvider | None = None,
        store: AsyncKeyValue | None = None,
        ttl: float = WEEK,
        failures: Translations | None = None,
        omit_defaults: bool = False,
    ) -> None:
        if state and (needed := [name for name, field in state.model_fields.items() if field.is_required()]):
            raise TypeError(f"A conversation starts empty, so {state.__name__}.{needed[0]} needs a default.")
        self.name = checked(name)
        self.store = store or SqliteStore(platformdirs.user_data_path("iacp-apps") / f"{name}.db")
        self.widgets: dict[str, Widget] = {}
        self._state = state
        self._describing: dict[str, Any] = {"instructions": instructions, "version": version, "auth": auth}
        self._domain = domain
        self._ttl = ttl
        self._translations = failures or {}
        self._omits_defaults = omit_defaults
        self._tools: dict[str, tuple[ModelTool | Action, ToolAnnotations, dict[str, Any]]] = {}
        self._renamed: dict[str, str] = {}
        self._leads: list[tuple[str, str]] = []

    def widget(
        self,
        name: str,
        view: type[View],
        *,
        html: str | Path | None = None,
        description: str = "",
        connect_domains: Sequence[str] = (),
        resource_domains: Sequence[str] = (),
        replaces: bool = True,
    ) -> Widget:
        """A stock view needs no `html`. If it `replaces`, showing it again closes the one before."""
        if self._state is None or name in self.widgets:
            raise ValueError(f"The widget {name} needs a name of its own, and an app whose `state` is not None.")
        file = Path(html).absolute() if html else None
        made = Widget(self.name, checked(name), view, file, description, connect_domains, resource_domains, replaces)
        return self.widgets.setdefault(name, made)

    def tool(
        self,
        *,
        read_only: bool,
        destructive: bool,
        open_world: bool,
        widget: Widget | None = None,
        then: Sequence[str] = (),
        idempotent: bool = False,
        polls: bool = False,
        sidebar: bool = False,
        formerly: Sequence[str] = (),
    ) -> Callable[[F], F]:
        """A tool for the model, described by its docstring. The tools that it names in `then` must exist."""

        def register(function: F) -> F:
            handler = Handler(function, self._omits_defaults)
            if not handler.description:
                raise TypeError(f"{handler.name} needs a docstring: that is all that the model knows of it.")
            hints = _hints(read_only, destructive, open_world, idempotent)
            tool = ModelTool(handler, widget, hints, polls or sidebar, self._state is not None)
            meta = {"openai/ui": {"entrypoints": [{"type": "global"}]}} if sidebar else {}
            self._add(tool, hints, meta, then, formerly)
            return function

        return register

    def action(
        self,
        widget: Widget,
        *,
        reports: LiteralString,
        destructive: bool,
        open_world: bool,
        then: Sequence[str] = (),
        formerly: Sequence[str] = (),
        once: bool = False,
        closes: Sequence[Widget] = (),
    ) -> Callable[[F], F]:
        """What an event of that widget does. Only the widget can call it. `reports` it in the third person.

        If it happens `once` for a view, a try after an unknown outcome keeps its `chat.action_id` even if the user has
        changed the event. It `closes` the open views of the widgets that it makes out of date.
        """

        def register(function: F) -> F:
            action = Action(Handler(function), widget, reports, once, closes)
            if any(each not in self.widgets.values() for each in closes):
                raise ValueError(f"{action.handler.name} closes a widget that this app's `widget` did not make.")
            if widget.actions.setdefault(action.event_name, action.handler.name) != action.handler.name:
                raise ValueError(f"The event {action.event_name} of {widget.name} has an action already.")
            self._add(action, _hints(False, destructive, open_world, True), APP_ONLY, then, formerly)
            return function

        return register

    def refresh(
        self, widget: Widget, *, settled_too: bool = False
    ) -> Callable[[Callable[[V], Awaitable[None]]], Callable[[V], Awaitable[None]]]:
        """Brings an open view up to date before it is shown again or acted on, as by giving it an `outcome`."""

        def register(function: Callable[[V], Awaitable[None]]) -> Callable[[V], Awaitable[None]]:
            widget.refresh, widget.refreshes_settled = function, settled_too
            return function

        return register

    def server(self) -> FastMCP:
        """Raises if something that a tool names does not exist."""
        for_the_model = [name for name, (tool, _, _) in self._tools.items() if isinstance(tool, ModelTool)]
        for source, target in self._leads:
            if target not in for_the_model:
                raise ValueError(f"{source} leads to `{target}`, which is not a tool that the model can call.")
        server = FastMCP(self.name, mask_error_details=True, **self._describing)
        store = Conversations(self.name, self._state, self.store, self._ttl) if self._state else None
        server.add_middleware(OldDefinitions(self._renamed, for_the_model, store))
        around = Surroundings(store, self._translations, for_the_model)
        add = partial(HandoffTool, translations=self._translations, seen_through=store is not None)
        for name, (tool, hints, meta) in self._tools.items():
            is_action = isinstance(tool, Action)
            shows = tool.widget.tool_meta() if tool.widget and not is_action else {}
            served = add(
                name=name,
                description=tool.handler.description or "For the widget only.",
                parameters=schema_of(tool.arguments),
                output_schema=tool.handler.output_schema(in_conversation=bool(store) and not is_action),
                annotations=hints,
                meta=meta | shows or None,
                answer=partial(tool, around=around),
                writes=not hints.read_only_hint,
            )
            server.add_tool(served)
        for widget in self.widgets.values():
            widget.add_to(server, self._domain)
        if self.widgets and store:
            opener = add(
                name=OPEN_VIEW,
                description="For the widget only: gives it its state.",
                parameters=schema_of(OpenView),
                output_schema=schema_of(ToolResults[Problem | None]),
                annotations=_hints(read_only=True, destructive=False, open_world=False, idempotent=True),
                meta=APP_ONLY,
                answer=partial(open_view, widgets=self.widgets, store=store),
                writes=False,
            )
            server.add_tool(opener)
        return server

    def http_app(self, path: str = "/mcp", **options: Any) -> StarletteWithLifespan:
        """Sessionless, for both versions of the protocol. It answers to loopback and to its `domain`."""
        hosts = [urlsplit(self._domain).netloc] if self._domain else []
        defaults: dict[str, Any] = {
            "stateless_http": True,
            "json_response": True,
            "host_origin_protection": True,
            "allowed_hosts": hosts,
        }
        return self.server().http_app(path, **defaults | options)

    def run(self, host: str = "127.0.0.1", port: int = 8000) -> None:
        uvicorn.run(self.http_app(), host=host, port=port, ws="none")

    def _add(
        self,
        tool: ModelTool | Action,
        hints: ToolAnnotations,
        meta: dict[str, Any],
        then: Sequence[str],
        formerly: Sequence[str],
    ) -> None:
        name = tool.handler.name
        if name in (*self._tools, OPEN_VIEW):
            raise ValueError(f"There is a tool called {name} already.")
        if tool.widget and tool.widget not in self.widgets.values():
            raise ValueError(f"The widget of {name} is not one that this app's `widget` made.")
        self._tools[name] = tool, hints, meta
        self._leads += [(name, each) for each in _listed(then)]
        self._renamed |= dict.fromkeys(_listed(formerly), name)


def _hints(read_only: bool, destructive: bool, open_world: bool, idempotent: bool) -> ToolAnnotations:
    if read_only and destructive:
        raise ValueError("A tool cannot be both read_only and destructive.")
    return ToolAnnotations(
        read_only_hint=read_only,
        destructive_hint=destructive,
        open_world_hint=open_world,
        idempotent_hint=idempotent or None,
    )


def _listed(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names

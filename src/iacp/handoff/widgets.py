"""A widget as a resource: one HTML file under a versioned URI, described for standard hosts and for ChatGPT."""

import hashlib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fastmcp import FastMCP
from fastmcp.apps import UI_MIME_TYPE

from iacp.handoff import stock
from iacp.handoff.views import View

BUILT = Path(__file__).with_name("built")


@dataclass(eq=False)
class Widget:
    """`actions` names the tool that takes each of its events."""

    app_name: str
    name: str
    view_type: type[View]
    file: Path | None
    description: str
    connect_domains: Sequence[str]
    resource_domains: Sequence[str]
    replaces: bool
    actions: dict[str, str] = field(default_factory=dict)
    refresh: Callable[[Any], Awaitable[None]] | None = None
    refreshes_settled: bool = False

    @property
    def html(self) -> str:
        """Read anew each time, so that a rebuilt widget needs no restart."""
        of_stock = (BUILT / stock.FILES[each] for each in self.view_type.__mro__ if each in stock.FILES)
        if (file := self.file or next(of_stock, None)) is None:
            raise ValueError(f"The widget {self.name} is not one of the kit's, so it needs `html`.")
        if not file.exists():
            fix = "Run `iacp app build`." if self.file else "Install IACP again, with Node on the PATH."
            raise FileNotFoundError(f"The widget {self.name} has not been built: there is no {file}. {fix}")
        # A stock widget serves under many names, and needs its own to find its state after a reload.
        tag = f'<meta name="iacp-widget" content="{self.name}">'
        return re.sub(r"<head\b[^>]*>", rf"\g<0>{tag}", file.read_text(encoding="utf-8-sig"), count=1)

    @property
    def uri(self) -> str:
        """Hosts cache a widget by its URI, so that changes with its content."""
        return self._uri(hashlib.sha256(self.html.encode()).hexdigest()[:12])

    def tool_meta(self) -> dict[str, Any]:
        return {"ui": {"resourceUri": self.uri}, "openai/outputTemplate": self.uri, "openai/widgetAccessible": True}

    def add_to(self, server: FastMCP, domain: str | None) -> None:
        connect, resources = list(self.connect_domains), list(self.resource_domains)
        ui: dict[str, Any] = {"csp": {"connectDomains": connect, "resourceDomains": resources}, "prefersBorder": False}
        meta = {
            "ui": ui,
            "openai/widgetCSP": {"connect_domains": connect, "resource_domains": resources},
            # Not as `ui.domain`, where Claude refuses any but its own.
            **({"openai/widgetDomain": domain} if domain else {}),
            **({"openai/widgetDescription": self.description} if self.description else {}),
        }

        def current() -> str:
            return self.html

        def older(version: str) -> str:
            """A host may still have last week's tool definitions."""
            return self.html

        for uri, read in ((self.uri, current), (self._uri("{version}"), older)):
            server.resource(
                uri, name=self.name, description=self.description or self.name, mime_type=UI_MIME_TYPE, meta=meta
            )(read)

    def _uri(self, version: str) -> str:
        return f"ui://{self.app_name}/{self.name}/{version}.html"

"""A widget in the conversation: its HTML, the policy that it runs under, and the result that it is sent."""

import asyncio
import re
from base64 import b64decode
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

from fastmcp.apps import UI_MIME_TYPE
from mcp_types import CallToolResult, TextContent, TextResourceContents, Tool

from iacp.handoff.domains import fault_in_domain
from iacp.handoff.host.faults import Fault
from iacp.handoff.host.server import HostError, Server
from iacp.handoff.host.transcript import Call, Remark

_HOSTS_OWN_META = {"host/status": "finished"}
_WRONG_RESULT = CallToolResult(content=[TextContent(text="Restored.")], structured_content={"status": "restored"})
# Anything else could add a keyword or a directive to the policy.
_SOURCE = re.compile(r"[\w.*:/\[\]-]+", re.ASCII)


@dataclass
class Widget:
    call: Call
    tool: Tool
    uri: str
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    html: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    loads: int = 0
    view_state: dict[str, Any] | None = None
    context: Remark | None = None

    async def load(self, server: Server) -> None:
        """Read anew each time, so that a reload shows the author's last build."""
        page = next((each for each in (await server.read(self.uri)).contents if each.mime_type == UI_MIME_TYPE), None)
        if page is None:
            raise HostError(f"{self.uri} is not a widget: its MIME type must be {UI_MIME_TYPE}.")
        meta = page.meta or {}
        if "ui" not in meta:
            meta = next((each.meta or {} for each in await server.resources() if each.uri == self.uri), {})
        settings = meta.get("ui") or {}
        if fault := fault_in_domain(settings.get("domain"), server.url):
            raise HostError(f"{self.uri} is refused. {fault}")
        self.html = page.text if isinstance(page, TextResourceContents) else b64decode(page.blob).decode()
        self.settings = settings
        self.loads += 1

    async def opening_result(self, faults: Set[Fault]) -> CallToolResult | None:
        await self.answered.wait()
        if self.call.result is None:
            raise HostError(self.call.failure)
        if self.loads > 1 and "no_result_after_reload" in faults:
            return None
        if self.loads > 1 and "wrong_result_after_reload" in faults:
            return _WRONG_RESULT
        if "meta_replaced" in faults:
            return self.call.result.model_copy(update={"meta": _HOSTS_OWN_META})
        return self.call.result

    @property
    def policy(self) -> str:
        """The Content-Security-Policy that the MCP Apps specification derives from the declared domains."""
        resources = self._declared("resourceDomains")
        directives = {
            "default-src": [],
            "script-src": ["'unsafe-inline'", *resources],
            "style-src": ["'unsafe-inline'", *resources],
            "img-src": ["data:", *resources],
            "media-src": ["data:", *resources],
            "font-src": resources,
            "connect-src": self._declared("connectDomains"),
            "frame-src": self._declared("frameDomains"),
            "base-uri": self._declared("baseUriDomains"),
            "form-action": [],
        }
        return "; ".join(" ".join([name, *(sources or ["'none'"])]) for name, sources in directives.items())

    def _declared(self, key: str) -> list[str]:
        return [domain for domain in (self.settings.get("csp") or {}).get(key) or [] if _SOURCE.fullmatch(domain)]

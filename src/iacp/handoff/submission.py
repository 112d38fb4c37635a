"""What ChatGPT's submission or Claude would refuse in a running MCP server, as far as a program can tell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from fastmcp import Client
from fastmcp.apps import UI_MIME_TYPE
from mcp import MCPError
from mcp.types import TextResourceContents, Tool

from iacp.handoff.domains import fault_in_domain

LARGEST_WIDGET = 500_000
LONGEST_STATUS = 64

_PLACEHOLDER = re.compile(r"(^|\.)example(\.(com|net|org))?$")
_SCRIPT_BODY = re.compile(r"(<script\b[^>]*>).*?</script>", re.DOTALL | re.IGNORECASE)
_LOADED = re.compile(
    r"""(?:<(?:script|img|link|source|audio|video)\b[^>]*?\b(?:src|href)=|url\()["']?(https?://[^/"'\s)>]+)""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Finding:
    about: str
    problem: str


async def check(client: Client[Any]) -> list[Finding]:
    url = getattr(client.transport, "url", "")
    async with client:
        tools = await client.list_tools()
        findings = [Finding(tool.name, problem) for tool in tools for problem in _of_tool(tool)]
        for uri in dict.fromkeys(filter(None, map(_widget_of, tools))):
            try:
                contents = await client.read_resource(uri)
            except MCPError:
                contents = []
            page = next((each for each in contents if isinstance(each, TextResourceContents)), None)
            problems = _of_widget(page, url) if page else ["A tool names it, and it cannot be read."]
            findings += [Finding(uri, problem) for problem in problems]
    return findings if tools else [Finding("the server", "It has no tools.")]


def _widget_of(tool: Tool) -> str | None:
    meta = tool.meta or {}
    uri: str | None = meta.get("ui", {}).get("resourceUri") or meta.get("openai/outputTemplate")
    return uri


def _of_tool(tool: Tool) -> Iterator[str]:
    hints = tool.annotations.model_dump(by_alias=True, exclude_none=True) if tool.annotations else {}
    if missing := [name for name in ("readOnlyHint", "destructiveHint", "openWorldHint") if name not in hints]:
        yield f"Its annotations lack {', '.join(missing)}."
    if hints.get("readOnlyHint") and hints.get("destructiveHint"):
        yield "It is marked as both read-only and destructive."
    if not (tool.description or "").strip():
        yield "It has no description."
    if not (tool.output_schema or {}).get("properties"):
        yield "It has no output schema that names its fields."
    for key in ("openai/toolInvocation/invoking", "openai/toolInvocation/invoked"):
        if len((tool.meta or {}).get(key, "")) > LONGEST_STATUS:
            yield f"Its {key} is longer than {LONGEST_STATUS} characters."


def _of_widget(page: TextResourceContents, url: str) -> Iterator[str]:
    meta = page.meta or {}
    ui = meta.get("ui", {})
    if page.mime_type != UI_MIME_TYPE:
        yield f"Its MIME type is {page.mime_type}, and must be {UI_MIME_TYPE}."
    if fault := fault_in_domain(ui.get("domain"), url):
        yield fault
    if not meta.get("openai/widgetDomain"):
        yield "It has no widget domain (openai/widgetDomain). In the kit, that is App(domain=...)."
    for domain in dict.fromkeys(filter(None, [ui.get("domain"), meta.get("openai/widgetDomain")])):
        if _PLACEHOLDER.search(urlsplit(domain).hostname or domain):
            yield f"Its widget domain, {domain}, is a placeholder. Give the address that the app is served at."
    if ui.get("csp") is None and meta.get("openai/widgetCSP") is None:
        yield "It declares no content security policy (_meta.ui.csp)."
    allowed = [
        *(ui.get("csp") or {}).get("resourceDomains", []),
        *meta.get("openai/widgetCSP", {}).get("resource_domains", []),
    ]
    for origin in dict.fromkeys(_LOADED.findall(_SCRIPT_BODY.sub(r"\1", page.text))):
        if not any(fnmatchcase(urlsplit(origin).netloc, urlsplit(each).netloc or each) for each in allowed):
            yield f"It loads from {origin}, which its content security policy does not allow."
    if (size := len(page.text.encode())) > LARGEST_WIDGET:
        yield f"It is {size // 1000} KB. No limit is published, but large widgets are reported not to load."

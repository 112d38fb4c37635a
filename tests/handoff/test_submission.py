import asyncio
from hashlib import sha256

import pytest
from fastmcp import Client, FastMCP
from fastmcp.apps import AppConfig

from iacp.handoff import App, ToolResults
from iacp.handoff.domains import fault_in_domain
from iacp.handoff.stock import ShortList
from iacp.handoff.submission import check
from tests.handoff.shop import shop
from tests.support.counter import Counter


def problems(server):
    return "\n".join(f"{each.about}: {each.problem}" for each in asyncio.run(check(Client(server))))


def test_an_app_on_the_kit_passes(tmp_path):
    (tmp_path / "till.html").write_text('<head></head><img src="https://img.example/a.png">')
    assert problems(shop(tmp_path).server()) == ""


def test_a_domain_that_only_one_host_accepts_is_named():
    for_chatgpt = problems(Counter(domain="https://counter.example").server)
    assert "Its _meta.ui.domain is 'https://counter.example', and Claude shows no widget" in for_chatgpt
    for_claude = problems(Counter(domain=f"{'0f' * 16}.claudemcpcontent.com").server)
    assert "Claude" not in for_claude
    assert "It has no widget domain (openai/widgetDomain)" in for_claude


def test_at_a_public_url_claudes_domain_must_be_the_one_for_that_url():
    url = "https://shop.example/mcp"
    own = f"{sha256(url.encode()).hexdigest()[:32]}.claudemcpcontent.com"
    assert fault_in_domain(own, url) is None
    assert own in fault_in_domain(f"{'0f' * 16}.claudemcpcontent.com", url)


@pytest.mark.parametrize(
    ("domain", "is_refused"),
    [("https://starter.example", True), ("https://app.example.com", True), ("https://counterexample.com", False)],
)
def test_a_placeholder_is_not_a_domain(domain, is_refused):
    app = App("rail", domain=domain)

    @app.tool(read_only=True, destructive=False, open_world=False, widget=app.widget("trains", ShortList))
    def show() -> ToolResults[None]:
        """Show."""

    assert ("is a placeholder" in problems(app.server())) == is_refused


def test_each_thing_that_would_be_refused_is_named():
    server = FastMCP("careless")

    @server.tool(app=AppConfig(resource_uri="ui://page"), annotations={"readOnlyHint": True})
    def show(): ...

    @server.tool(app=AppConfig(resource_uri="ui://gone"))
    def lose(): ...

    @server.resource("ui://page")
    def page() -> str:
        return '<script src="https://cdn.example/a.js"></script>'

    found = problems(server)
    expected = [
        "show: Its annotations lack destructiveHint, openWorldHint",
        "show: It has no description",
        "show: It has no output schema",
        "ui://page: It has no widget domain",
        "ui://page: It declares no content security policy",
        "ui://page: It loads from https://cdn.example",
        "ui://gone: A tool names it",
    ]
    assert [each for each in expected if each not in found] == []

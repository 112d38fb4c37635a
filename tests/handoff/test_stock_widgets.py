"""What the widget library does for every widget, seen in the stock ones, in real Chromium."""

import pytest
from fastmcp.server.auth import StaticTokenVerifier
from playwright.sync_api import expect

from iacp.handoff import App, Failure, ToolResults, ignored, wait_for_widget
from iacp.handoff.stock import Input, Item, Review, Selected, ShortList
from tests.handoff.pressing import press, told

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)


@pytest.mark.parametrize("lost", ["the tab's storage", "the host's storage"])
def test_a_draft_survives_a_reload(open_host, lost):
    app = App("form")

    @app.tool(read_only=True, destructive=False, open_world=False, widget=app.widget("form", Review))
    async def show() -> ToolResults[None]:
        """Show."""
        return wait_for_widget(None, Review(title="Trip", inputs=[Input(name="name", label="Name", value="Ada")]))

    host = open_host(app)
    if lost == "the host's storage":
        host.page.route("**/save_view_state", lambda route: route.abort())
    host.call("show")
    with host.page.expect_event("requestfinished" if lost == "the tab's storage" else "requestfailed", saves_bo):
        host.widget.get_by_label("Name").fill("Bo")
    if lost == "the tab's storage":
        host.widget.locator("body").evaluate("() => sessionStorage.clear()")
    host.reload()
    expect(host.widget.get_by_label("Name")).to_have_value("Bo")


def saves_bo(request):
    return request.url.endswith("/save_view_state") and '"Bo"' in request.post_data


def test_a_failure_stands_by_its_button_and_offers_only_what_can_help(open_host):
    tokens = {"secret": {"client_id": "dana"}}
    app = App("rooms", auth=StaticTokenVerifier(tokens))
    rooms = app.widget("rooms", ShortList)

    @app.tool(read_only=True, destructive=False, open_world=False, widget=rooms)
    async def show() -> ToolResults[None]:
        """Show."""
        items = [Item(id=each, title=each) for each in ("attic", "cellar", "hall", "porch")]
        return wait_for_widget(None, ShortList(title="Rooms", items=items))

    @app.action(rooms, reports="The user took {id}.", destructive=False, open_world=False)
    async def take(event: Selected) -> ToolResults[int]:
        if event.id == "hall":
            return ignored("Someone else has it.")
        raise Failure("locked", "It is locked.", can_retry=event.id == "cellar")

    host = open_host(app, token="secret")
    host.call("show")
    widget, retry = host.widget, host.widget.get_by_role("button", name="Retry")
    for room, retries in (("attic", 0), ("cellar", 1)):
        widget.get_by_role("button", name=room).click()
        row = widget.get_by_role("listitem").filter(has_text=room)
        expect(row.get_by_role("alert")).to_contain_text("It is locked.")
        expect(widget.get_by_role("alert")).to_have_count(1)
        expect(retry).to_have_count(retries)

    press(widget, "hall", "That press changed nothing. Someone else has it.")
    told(host, "was ignored. Someone else has it.")
    assert "The user took" not in host.seen_by_model

    tokens.clear()
    press(widget, "porch", "Sign in to this app again")
    expect(retry).to_have_count(0)
    told(host, "signed out")

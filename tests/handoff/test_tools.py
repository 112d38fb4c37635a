import asyncio
import json

import pytest
from fastmcp import Client
from pydantic import BaseModel

from iacp.handoff import App, Conversation, ToolResults, call_tool, explain, wait_for_widget
from iacp.handoff.stock import Cancelled, Confirmation, Input, Review, Selected, ShortList, Submitted
from tests.handoff.shop import Basket, Caller, Till, ledger, shop

READS = {"read_only": True, "destructive": False, "open_world": False}


@pytest.fixture
def call(tmp_path):
    return Caller(shop(tmp_path).server())


def ask(server, question):
    async def run():
        async with Client(server) as client:
            return await question(client)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ({"action_id": "1"}, "invalid_field", "item"),
        ({"action_id": "1", "itme": "tea"}, "unknown_field", "itme"),
        ({"action_id": "1", "item": ["s3cret"]}, "invalid_field", "string"),
        ({"action_id": "1", "item": "unicorn"}, "sold_out", "Offer something else."),
        ({"action_id": "1", "item": "bug"}, "outcome_unknown", "check whether"),
    ],
)
def test_a_failure_is_a_result_with_a_code_and_a_next_step_and_changes_no_state(call, arguments, code, words):
    result = call("order", **arguments)
    said = json.dumps(result.content)
    assert result.code == code
    assert words in said
    assert not any(leak in said for leak in ("s3cret", "hunter2", "Traceback", "pydantic"))
    assert call("receipt").output == {"items": []}


@pytest.mark.parametrize(
    ("returned", "logged"),
    [
        (None, "must return ToolResults"),
        (explain({"items": 3}), "valid list"),
        (call_tool("missing", Basket()), "`missing`"),
        (wait_for_widget(Basket(), Till()), "no widget"),
    ],
)
def test_a_wrong_result_is_never_sent_as_a_success(returned, logged, caplog):
    app = App("wrong")

    @app.tool(**READS)
    async def look() -> ToolResults[Basket]:
        """Look."""
        return returned

    assert Caller(app.server())("look").code == "internal_error"
    assert logged in caplog.text


def test_what_does_not_exist_or_is_not_said_fails_before_serving():
    async def look() -> ToolResults[int]:
        """Look."""

    async def choose(event: Selected) -> ToolResults[Basket]: ...

    async def untyped(chat: Conversation[Basket]):
        """Look."""

    class Strict(BaseModel):
        needed: int

    app, acts = App("early"), {"destructive": False, "open_world": False}
    with pytest.raises(TypeError, match="open_world"):
        app.tool(read_only=True, destructive=False)
    with pytest.raises(TypeError, match="ToolResults"):
        app.tool(**READS)(untyped)
    with pytest.raises(TypeError, match="needed"):
        App("strict", state=Strict)
    with pytest.raises(ValueError, match="widget of look"):
        app.tool(**READS, widget=App("other").widget("list", ShortList))(look)
    with pytest.raises(TypeError, match="no event Selected"):
        app.action(app.widget("sure", Confirmation), reports="", **acts)(choose)
    with pytest.raises(TypeError, match="title"):
        app.action(app.widget("list", ShortList), reports="The user chose {title}.", **acts)(choose)
    app.tool(**READS, then=["pay"])(look)
    with pytest.raises(ValueError, match="`pay`"):
        app.server()
    (unbuilt := App("unbuilt")).widget("till", Till, html="till.html")
    with pytest.raises(FileNotFoundError, match="iacp app build"):
        unbuilt.server()


def test_a_call_repeated_with_nothing_changed_points_to_the_earlier_result(call, tmp_path):
    first, _, again = call("open_till"), call("stock"), call("open_till")
    assert (again.code, again.output["earlier"], again.shown) == ("repeated_call", first.output, first.shown)
    assert again.step.endswith(first.step)
    (tmp_path / "ledger").touch()
    assert call("stock").output is True
    call("order", item="tea", action_id="1")
    assert call("open_till").code is None
    assert [call("delivery").code for _ in range(3)] == [None] * 3


def test_a_write_is_judged_by_its_action_id(call, tmp_path):
    results = [call("order", item="tea", action_id=id) for id in ("1", "1", "2")]
    assert [each.output["items"] for each in results] == [["tea"], ["tea"], ["tea", "tea"]]
    assert [call("order", item="bug", action_id="3").code for _ in range(2)] == ["outcome_unknown"] * 2
    assert ledger(tmp_path) == ["tea", "tea", "bug"]


def test_last_weeks_definitions_work_or_get_a_next_step(tmp_path):
    old_uri = shop(tmp_path).widgets["till"].uri
    (tmp_path / "till.html").write_text("<html><head></head>new</html>")
    app = shop(tmp_path)
    assert app.widgets["till"].uri != old_uri
    (page,) = ask(app.server(), lambda client: client.read_resource(old_uri))
    assert page.text == '<html><head><meta name="iacp-widget" content="till"></head>new</html>'
    assert page.mime_type == "text/html;profile=mcp-app"
    assert (
        page.meta["ui"]["csp"]["resourceDomains"]
        == page.meta["openai/widgetCSP"]["resource_domains"]
        == ["https://img.example"]
    )
    call = Caller(app.server())
    assert call("show_till").shown["widget"] == "till"
    gone = call("buy")
    assert gone.code == "unknown_tool"
    assert "open_till, receipt" in gone.step


def test_actions_are_listed_but_marked_as_not_for_the_model(tmp_path):
    tools = ask(shop(tmp_path).server(), lambda client: client.list_tools())
    private = [tool for tool in tools if (tool.meta or {}).get("ui", {}).get("visibility") == ["app"]]
    assert {tool.name for tool in private} == {"add", "pay", "open_view"}
    assert {(tool.meta["openai/visibility"], tool.meta["openai/widgetAccessible"]) for tool in private} == {
        ("private", True)
    }


@pytest.mark.parametrize(
    ("kind", "value", "problem"),
    [
        ("text", " ", "is needed"),
        ("text", "x" * 1001, "at most"),
        ("email", "a@b", "valid email"),
        ("number", "nan", "valid number"),
        ("date", "2027-02-30", "valid date"),
    ],
)
def test_a_review_is_validated_on_the_server_too(kind, value, problem):
    review = Review(title="Check", inputs=[Input(name="a", label="It", kind=kind, required=True)])
    review.check(Cancelled())
    with pytest.raises(Exception, match=problem):
        review.check(Submitted(values={"a": value}))


def test_setting_something_back_is_not_a_loop():
    app = App("lamp")

    @app.tool(read_only=False, destructive=False, open_world=False, idempotent=True)
    async def switch(on: bool) -> ToolResults[bool]:
        """Switch the lamp."""
        return explain(on)

    call = Caller(app.server())
    assert [call("switch", on=on).code for on in (True, False, True, True)] == [None, None, None, "repeated_call"]

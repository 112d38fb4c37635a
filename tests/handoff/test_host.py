"""The local host, in real Chromium, against a plain MCP Apps server."""

import asyncio
import json
import signal
import subprocess

import httpx2
import pytest
from fastmcp.server.auth import StaticTokenVerifier
from playwright.sync_api import expect

from iacp.handoff.testing import HostError
from tests.support.counter import HIDDEN, Counter
from tests.support.model import Model, completion, words

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

MESSAGE = "The user added <b>one</b>."
TOKEN = "the-apps-own-token"


@pytest.fixture
def counter():
    return Counter()


def shown(host, name):
    """What the widget was sent."""
    field = host.widget.get_by_test_id(name)
    expect(field).not_to_be_empty()
    return json.loads(field.inner_text())


def in_widget(host, script, argument=None):
    shown(host, "input")
    return host.widget.locator("body").evaluate(f"(_, given) => {script}", argument)


def ask(host, method, **params):
    """The host's answer to a request of the widget."""
    return in_widget(host, "request(...given)", [method, params])


def press_add(host):
    shown(host, "result")
    host.widget.get_by_role("button", name="Add").click()


def signed_in():
    return Counter(auth=StaticTokenVerifier({TOKEN: {"client_id": "dana"}}))


def start_dev(machine, *arguments, **variables):
    process = machine.start(machine.command, "app", "dev", *arguments, env=variables, stderr=subprocess.PIPE)
    greeting = process.stdout.readline()
    assert "Open http://127.0.0.1:" in greeting, process.stderr.read()
    return process, greeting.split()[-1]


def test_the_widget_gets_the_whole_result_and_the_model_no_meta(open_host, counter):
    host = open_host(counter)
    result = host.call("show", label="pears")
    assert result.meta["hidden"] == shown(host, "result")["_meta"]["hidden"] == HIDDEN
    assert shown(host, "result")["structuredContent"] == {"label": "pears", "tags": None, "conversation": "handle-1"}
    assert shown(host, "input") == {"label": "pears"}

    press_add(host)
    assert host.wait_until(lambda: host.messages) == [MESSAGE]
    press_add(host)
    host.wait_until(lambda: len(host.messages) == 2)
    assert host.context == ["The count is 2."]

    panel = host.page.get_by_label("What the model sees")
    expect(panel).to_contain_text("The count is 2.")
    for seen in (host.seen_by_model, panel.text_content()):
        assert all(text in seen for text in ("Count with care.", "Show the counter.", "pears", MESSAGE))
        assert HIDDEN not in seen
        assert '"count"' not in seen


def test_meta_replaced_spares_the_replies_to_the_widgets_own_calls(open_host, counter):
    host = open_host(counter, faults=["meta_replaced"])
    host.call("show")
    result = shown(host, "result")
    assert result["structuredContent"]["label"] == "apples"
    assert "hidden" not in result["_meta"]
    assert ask(host, "tools/call", name="add")["result"]["_meta"]["hidden"] == HIDDEN


def test_a_reload_replays_the_first_result_and_keeps_the_view_state(open_host, counter):
    host = open_host(counter)
    host.call("show")
    first = shown(host, "result")
    ask(host, "ui/set-view-state", state={"page": 2})
    host.reload()
    assert shown(host, "state") == {"page": 2}
    assert shown(host, "result") == first
    assert len(counter.received) == 1


def test_no_result_after_reload(open_host, counter):
    host = open_host(counter, faults=["no_result_after_reload"])
    host.call("show")
    assert "structuredContent" in shown(host, "result")
    with host.page.expect_response("**/opening_result") as answer:
        host.reload()
    assert answer.value.json() is None
    ask(host, "ping")
    expect(host.widget.get_by_test_id("result")).to_be_empty()


def test_wrong_result_after_reload(open_host, counter):
    host = open_host(counter, faults=["wrong_result_after_reload"])
    host.call("show")
    assert "label" in shown(host, "result")["structuredContent"]
    host.page.get_by_role("button", name="Reload widget").click()
    expect(host.widget.get_by_test_id("result")).to_contain_text("restored")
    assert "label" not in shown(host, "result")["structuredContent"]
    assert "_meta" not in shown(host, "result")


def test_follow_up_dropped_accepts_and_loses_messages_and_context(open_host, counter):
    host = open_host(counter, faults=["follow_up_dropped"])
    host.call("show")
    content = [{"type": "text", "text": "Lost words."}]
    assert ask(host, "ui/message", role="user", content=content)["result"] == {}
    assert ask(host, "ui/update-model-context", content=content)["result"] == {}
    assert host.dropped == ["Lost words."] * 2
    assert host.messages == host.context == []
    assert "Lost words." not in host.seen_by_model


def test_call_repeated_sends_the_same_arguments_twice_for_model_and_widget(open_host, counter):
    host = open_host(counter, faults=["call_repeated"])
    host.call("reset")
    host.call("show")
    assert ask(host, "tools/call", name="add")["result"]["structuredContent"] == {"count": 2}
    assert [call.tool for call in counter.received] == ["reset", "reset", "show", "show", "add", "add"]
    assert counter.received[::2] == counter.received[1::2]


def test_calls_share_a_conversation_id_unless_it_is_switched_off(open_host, counter):
    host = open_host(counter)
    host.call("show")
    ask(host, "tools/call", name="add")
    host.new_conversation()
    host.call("show")
    host.switch("no_conversation_id")
    host.call("reset")
    ask(host, "tools/call", name="add")
    first, widgets, second, *later = (call.conversation for call in counter.received)
    assert first == widgets != second
    assert len(first) >= 32
    assert later == [None, None]


def test_a_call_passes_back_the_handle_and_makes_up_an_action_id(open_host, counter):
    host = open_host(counter)
    host.call("reset")
    host.call("show")
    host.call("reset")
    host.call("reset", action_id="mine")
    first, _, second, third = (call.arguments for call in counter.received)
    assert "conversation" not in first
    assert first["action_id"] != second["action_id"]
    assert third == {"action_id": "mine", "conversation": "handle-1"}


def test_visibility_is_enforced_both_ways_until_it_is_switched_off(open_host, counter):
    host = open_host(counter)
    host.call("show")
    assert '"name": "add"' not in host.seen_by_model
    with pytest.raises(HostError, match="not offered the tool add"):
        host.call("add")
    assert "not offered" in ask(host, "tools/call", name="reset", arguments={"action_id": "1"})["error"]["message"]
    assert len(counter.received) == 1

    host.switch("visibility_enforced", False)
    assert '"name": "add"' in host.seen_by_model
    host.call("add")
    ask(host, "tools/call", name="reset", arguments={"action_id": "1"})
    assert [call.tool for call in counter.received] == ["show", "add", "reset"]


def test_csp_allows_only_declared_origins_until_it_is_switched_off(open_host):
    declared, undeclared = (Model(lambda *_: "{}").url for _ in range(2))
    host = open_host(Counter(declared=[declared]))
    reach = "fetch(given, {method: 'POST', body: '{}', mode: 'no-cors'}).then(() => true, () => false)"
    host.call("show")
    assert in_widget(host, reach, declared)
    assert not in_widget(host, reach, undeclared)

    host.switch("csp_enforced", False)
    host.reload()
    assert in_widget(host, reach, undeclared)


def test_only_the_page_can_call_through_the_host(open_host):
    counter = signed_in()
    host = open_host(counter, token=TOKEN, without=["csp_enforced"])
    host.call("show")
    origin, key = host.page.url.split("/#")
    call = {"tool": "add", "arguments": {}}
    url = f"{origin}/commands/call_for_widget"

    assert (
        in_widget(host, "{ try { return top.location.hash } catch (error) { return error.name } }") == "SecurityError"
    )
    in_widget(host, "fetch(given[0], {method: 'POST', body: given[1], mode: 'no-cors'})", [url, json.dumps(call)])
    assert httpx2.post(url, json=call).status_code == 403
    keyed = {"Authorization": f"Bearer {key}"}
    assert httpx2.post(url, json=call, headers={**keyed, "Host": "rebound.example"}).status_code == 404
    assert counter.count == 0

    assert httpx2.post(url, json=call, headers=keyed).json()["structuredContent"] == {"count": 1}
    assert TOKEN not in httpx2.post(f"{origin}/commands/watch", json={"after": -1}, headers=keyed).text


def test_the_sidebar_opens_a_widget_with_no_arguments_and_no_model(open_host, counter):
    host = open_host(counter, theme="dark", width=375)
    host.open_from_sidebar("show")
    assert shown(host, "input") == {}
    assert shown(host, "theme") == "dark"
    assert in_widget(host, "innerWidth") < 375
    assert "handle-1" not in host.seen_by_model
    with pytest.raises(HostError, match="sidebar is not offered"):
        host.open_from_sidebar("reset")


def test_a_widget_that_cannot_be_read_fails_the_call(open_host, counter):
    with pytest.raises(HostError, match=r"cannot be shown.*missing\.html"):
        open_host(counter).call("show_missing")


def test_a_widget_is_shown_only_with_a_domain_that_claude_accepts(open_host):
    with pytest.raises(HostError, match=r"ui\.domain is 'https://counter\.example'.*openai/widgetDomain"):
        open_host(Counter(domain="https://counter.example")).call("show")
    host = open_host(Counter(domain=f"{'0f' * 16}.claudemcpcontent.com"))
    host.call("show", label="pears")
    assert shown(host, "input") == {"label": "pears"}


def test_a_call_returns_once_a_slow_page_has_scrolled_to_it(open_host, counter):
    host = open_host(counter)
    host.call("show")
    host.page.evaluate("""() => {
        const { json } = Response.prototype;
        Response.prototype.json = function () {
            return new Promise((resolve) => setTimeout(resolve, 1000, json.call(this)));
        };
    }""")
    host.call("reset")
    top = host.page.evaluate("id => document.getElementById(id)?.getBoundingClientRect().top", host.calls[-1].id)
    assert top == pytest.approx(0, abs=1)


def test_a_person_plays_the_model_in_the_page(open_host, counter):
    host = open_host(counter)
    page = host.page
    page.get_by_label("call_repeated").click()
    expect(page.get_by_label("call_repeated")).to_be_checked()
    page.get_by_label("Tool", exact=True).select_option("show")
    page.get_by_label("label").fill("12")
    page.get_by_label("step").fill("12")
    page.get_by_label("is_loud").select_option("true")
    page.get_by_label("tags").fill('["red"]')
    page.get_by_role("button", name="Call", exact=True).click()
    host.wait_until(lambda: host.widgets)
    shown(host, "result")
    arguments = {"label": "12", "step": 12, "is_loud": True, "tags": ["red"]}
    assert [call.arguments for call in counter.received] == [arguments] * 2

    page.get_by_role("button", name="Use dark theme").click()
    expect(host.widget.get_by_test_id("theme")).to_have_text('"dark"')
    page.get_by_role("button", name="New conversation").click()
    expect(page.get_by_text("You are the model")).to_be_visible()
    page.get_by_role("button", name="Show", exact=True).click()
    assert host.wait_until(lambda: host.calls)[0].by == "sidebar"


def test_a_model_calls_tools_and_a_widgets_message_starts_its_next_turn(open_host, machine):
    model = Model(lambda *_: None)
    host = open_host(signed_in(), token=TOKEN)
    variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "none", "APP_TOKEN": TOKEN}
    options = ["--model", "openai-chat:scripted", "--token-from", "APP_TOKEN"]
    process, address = start_dev(machine, host.server_url, *options, **variables)
    page = host.page
    page.goto(address)

    def step(answer):
        request = model.requests.get(timeout=60)
        model.answer(answer)
        return request

    page.get_by_label("Message", exact=True).fill("Count my apples.")
    page.keyboard.press("Enter")
    first = step(completion(tool="show"))
    assert [tool["function"]["name"] for tool in first["tools"]] == ["show", "reset", "show_missing"]
    assert [message["content"] for message in first["messages"]] == ["Count with care.", "Count my apples."]
    result = step(completion(text="Here it is."))["messages"][-1]["content"]
    expect(page.get_by_role("list", name="Conversation")).to_contain_text("Here it is.")
    assert "handle-1" in result
    assert result == page.get_by_label("What the model sees").locator("pre").last.text_content()

    widget = page.frame_locator("iframe").frame_locator("iframe")
    expect(widget.get_by_test_id("result")).to_contain_text(HIDDEN)
    add = widget.get_by_role("button", name="Add")
    add.click()
    pressed_at = add.bounding_box()
    assert words(step(completion(tool="add"))["messages"][-2:]).split("\n")[1::2] == ["The count is 1.", MESSAGE]
    assert "not offered the tool add" in step(completion(text="One."))["messages"][-1]["content"]
    expect(page.get_by_role("list", name="Conversation")).to_contain_text("One.")
    assert add.bounding_box() == pressed_at, "the model's turn moved the widget from under the pointer"
    add.click()
    last = words(step("not an answer"))
    assert "The count is 2." in last
    assert "The count is 1." not in last
    assert HIDDEN not in last
    expect(page.get_by_text("The model's turn failed")).to_be_visible()

    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)


@pytest.mark.usefixtures("_chromium")
def test_other_tests_can_run_asyncio_while_the_browser_is_open():
    assert asyncio.run(asyncio.sleep(0, "ran")) == "ran"

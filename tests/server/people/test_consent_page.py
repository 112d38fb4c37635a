"""The page on which a person lets a client in, in real Chromium."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.server.people.test_sign_in import Flow

pytestmark = [pytest.mark.slow, pytest.mark.only_on("sqlite")]
expect.set_options(timeout=30_000)


class SlowCallback(BaseHTTPRequestHandler):
    """A client's callback, which hands the test its code and answers only once the test lets it."""

    def do_GET(self):
        if code := dict(parse_qsl(urlsplit(self.path).query)).get("code"):
            self.server.codes.put(code)
            self.server.may_answer.wait()
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<h1>Connected</h1>")


@pytest.fixture
def callback():
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowCallback) as server:
        server.codes, server.may_answer = Queue(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.may_answer.set()
        server.shutdown()


@pytest.mark.parametrize(("has_scripts", "ending"), [(True, "Connected"), (False, "You have already allowed")])
def test_a_second_click_on_allow_while_the_callback_is_slow_ends_signed_in(
    chromium, workspace, callback, has_scripts, ending
):
    flow, redirect = Flow(workspace), f"http://127.0.0.1:{callback.server_port}/callback"
    with chromium.new_page(java_script_enabled=has_scripts) as page:
        page.goto(flow.authorize(redirect_uri=redirect).headers["Location"])
        page.get_by_role("textbox").fill(workspace.admin.tokens.sign_in().secret)
        allow = page.get_by_role("button", name="Allow").bounding_box()
        page.mouse.click(allow["x"] + 9, allow["y"] + 9)
        tokens = flow.exchange(callback.codes.get(timeout=30), redirect_uri=redirect)
        page.mouse.click(allow["x"] + 9, allow["y"] + 9)
        if has_scripts:
            callback.may_answer.set()
        expect(page.get_by_text(ending)).to_be_visible()
    assert flow.opens(tokens)
    assert callback.codes.empty()
    assert [token.client for token in workspace.admin.tokens.list().tokens if token.client] == ["Chat"]

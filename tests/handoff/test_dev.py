"""`iacp app dev` while its author edits the app, in real Chromium."""

import signal
import subprocess

import httpx2
import pytest
from playwright.sync_api import expect

from iacp.handoff import App, ToolResults, developer
from tests.handoff.shop import Caller
from tests.support.in_process import iacp_app
from tests.support.machine import eventually, is_listening

expect.set_options(timeout=60_000)

APP = '''
from iacp.handoff import App, ToolResults, View, explain, wait_for_widget

app = App("draft")
READS = {"read_only": True, "destructive": False, "open_world": False}

@app.tool(**READS, widget=app.widget("page", View, html="page.html"))
def show() -> ToolResults[None]:
    """Show."""
    return wait_for_widget(None, View())
'''
NEW_TOOL = '''
@app.tool(**READS)
def divide() -> ToolResults[float]:
    """Divide."""
    return explain(1 / 0)
'''


@pytest.mark.slow
def test_it_opens_the_page_and_follows_each_edit_with_no_restart(machine, chromium):
    source, widget, browser, opened = (machine.home / each for each in ("app.py", "page.html", "browser", "opened"))
    source.write_text(APP)
    widget.write_text("<head></head>First build")
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    process = machine.start(
        machine.command, "app", "dev", cwd=machine.home, env={"BROWSER": str(browser)}, stderr=subprocess.PIPE
    )
    invitation = eventually(lambda: opened.exists() and opened.read_text().strip(), 60)

    with chromium.new_page() as page:
        page.goto(invitation)
        assert page.url == process.stdout.readline().split()[-1]
        assert httpx2.get(invitation).status_code == 403
        call, shown = page.get_by_role("button", name="Call"), page.frame_locator("iframe").frame_locator("iframe")
        call.click()
        expect(shown.get_by_text("First build")).to_be_visible()
        widget.write_text("<head></head>Second build")
        page.get_by_role("button", name="Reload widget").click()
        expect(shown.get_by_text("Second build")).to_be_visible()

        source.write_text(f"{APP}misspelt\n")
        expect(page.get_by_role("alert")).to_contain_text('app.py", line 11')
        source.write_text(APP + NEW_TOOL)
        page.get_by_label("Tool", exact=True).select_option("divide", timeout=60_000)
        expect(page.get_by_role("alert")).to_have_count(0)
        call.click()
        expect(page.get_by_role("alert")).to_contain_text('app.py", line 15, in divide')
        assert "ZeroDivisionError" not in page.get_by_label("What the model sees").text_content()
        app_port = httpx2.URL(page.get_by_text("/mcp").first.inner_text()).port

    process.send_signal(signal.SIGINT)
    process.communicate(timeout=30)
    assert (process.returncode, is_listening(app_port)) == (0, False)


@pytest.mark.slow
def test_with_a_url_it_finds_a_new_tool_when_the_author_comes_back(machine, open_host):
    app = App("draft")
    server = app.server()
    host = open_host(type("Served", (), {"http_app": staticmethod(server.http_app)}))
    process = machine.start(machine.command, "app", "dev", host.server_url, "--no-open")
    host.page.goto(process.stdout.readline().split()[-1])
    expect(host.page.get_by_text("This app offers the model no tools.")).to_be_visible()
    server.tool(lambda: "Here.", name="newcomer")
    host.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(host.page.get_by_label("Tool", exact=True)).to_have_value("newcomer")


def test_with_no_app_to_run_it_says_so(machine):
    refused = iacp_app(machine, "dev")
    assert (refused.returncode, refused.stderr.startswith("iacp: There is no module app here.")) == (1, True)


def test_only_the_developers_own_host_gets_a_traceback():
    app = App("draft")

    @app.tool(read_only=True, destructive=False, open_world=False)
    def divide() -> ToolResults[float]:
        """Divide."""
        raise ZeroDivisionError

    def traceback(key):
        return Caller(app.server(), meta={developer.KEY: key})("divide").meta.get(developer.TRACEBACK, "")

    assert traceback("no key has been made") == ""
    assert "ZeroDivisionError" in traceback(developer.own_key())
    assert traceback("another machine's") == ""

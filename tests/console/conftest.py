from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from iacp.server.console import BUILT
from tests.console.morning import serve_morning
from tests.support.machine import Machine

expect.set_options(timeout=20_000)

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) => fault(`${event.violatedDirective}: ${event.blockedURI}`))
"""


@pytest.fixture(scope="module")
def morning():
    """For tests that only look. Its past recedes as they run, so each file has a fresh one."""
    with Machine() as machine:
        yield serve_morning(machine)


@pytest.fixture
def open_console(chromium):
    """Opens a hub's console, signed in as a client if one is given.

    The test fails if a page throws, breaks its content security policy or asks another host for anything.
    """
    assert BUILT.is_dir(), "scripts/build-web builds the console"
    faults = []

    def open_page(hub, client=None, width=1280):
        page = stack.enter_context(chromium.new_context(viewport={"width": width, "height": 900})).new_page()
        page.expose_function("fault", lambda fault: faults.append(fault))
        page.add_init_script(REPORT_VIOLATIONS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(f"{hub.url}/") or faults.append(request.url))
        page.goto(f"{hub.url}/#code={client.tokens.sign_in().secret}" if client else hub.url)
        if client:
            expect(page.get_by_role("status")).to_have_text("Live")
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults

"""Test an app in the local host, in real Chromium. It needs IACP's extra `testing`.

    pytest_plugins = ["iacp.handoff.testing"]

    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_train_can_be_chosen(open_host, fault):
        host = open_host(app, faults=[fault])
        host.call("search", origin="Leeds")
        host.widget.get_by_role("button", name="09:40").click()
        expect(host.widget.get_by_text("Selected")).to_be_visible()

Playwright's event loop occupies the thread of a test that uses `open_host`, so only other tests can `asyncio.run`.
"""

import asyncio
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Literal, Protocol, TypeVar

import pytest
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp_types import CallToolResult
from playwright.sync_api import Browser, FrameLocator, Locator, Page, sync_playwright
from starlette.types import ASGIApp

from iacp.handoff.host.faults import FAULTS, Fault, switched_on
from iacp.handoff.host.host import Host
from iacp.handoff.host.server import HostError, Server
from iacp.handoff.host.transcript import Call, Remark
from iacp.handoff.host.web import hosting, serving

__all__ = ["FAULTS", "Fault", "HostError", "OpenHost", "OpenedHost", "open_host"]

T = TypeVar("T")

BROWSER_VARIABLE = "IACP_CHROMIUM"
PATIENCE = 30
# The headless shell has no windows to build, which halves the cost of a page.
_CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")
_BROWSERS = (*_CHROMIUMS, "google-chrome", "google-chrome-stable", "chrome")


class Servable(Protocol):
    def http_app(self) -> ASGIApp: ...


class OpenedHost:
    """A host with its page open. The test plays the model through its methods, and the user through `widget`."""

    def __init__(self, host: Host, portal: BlockingPortal, page: Page) -> None:
        self.page = page
        self.server_url = host.server.url
        self._host = host
        self._portal = portal

    def call(self, tool: str, /, **arguments: Any) -> CallToolResult:
        """Call as a model does: it passes back the `conversation` handle, and makes up a required `action_id`.

        A tool's error is a result. `HostError` means that the host refused the call, or that no result came.
        """
        result: CallToolResult = self._portal.call(self._host.chat.call_for_model, tool, arguments)
        self._wait_for_page()
        return result

    def open_from_sidebar(self, tool: str) -> CallToolResult:
        result: CallToolResult = self._portal.call(self._host.chat.call, "sidebar", tool, {})
        self._wait_for_page()
        return result

    def reload(self) -> None:
        """Reload the page, and with it every widget."""
        self.page.reload()
        self._wait_for_page()

    def new_conversation(self) -> None:
        self._portal.call(self._host.new_conversation)

    def switch(self, fault: Fault, is_on: bool = True) -> None:
        switched_on([fault])
        self._portal.call(self._host.switch, fault, is_on)

    def wait_until(self, look: Callable[[], T]) -> T:
        """Give what `look` returns once it is true. It looks again whenever the conversation changes."""
        while True:
            version = self._host.version
            if found := look():
                return found
            try:
                self._portal.call(asyncio.wait_for, self._host.changed_since(version), PATIENCE)
            except TimeoutError:
                raise AssertionError(f"It is not so, and nothing has happened for {PATIENCE} s.") from None

    @property
    def widgets(self) -> list[FrameLocator]:
        """Oldest first."""
        return [self._card(id).frame_locator("iframe").frame_locator("iframe") for id in list(self._host.chat.widgets)]

    @property
    def widget(self) -> FrameLocator:
        """The newest."""
        if not self.widgets:
            raise HostError("No call in this conversation has shown a widget.")
        return self.widgets[-1]

    @property
    def seen_by_model(self) -> str:
        """Instructions, tools, results, messages and context, including context that was later replaced."""
        chat = self._host.chat
        tools = [tool.model_dump(by_alias=True, exclude_none=True) for tool in chat.offered]
        texts = [chat.listing.instructions, json.dumps(tools, ensure_ascii=False), *(e.for_model for e in chat.entries)]
        return "\n\n".join(filter(None, texts))

    @property
    def messages(self) -> list[str]:
        """The widgets' follow-ups that reached the model."""
        return [each.text for each in self._remarks if each.kind == "message" and not each.is_dropped]

    @property
    def context(self) -> list[str]:
        """What each widget last gave as model context."""
        return [widget.context.text for widget in list(self._host.chat.widgets.values()) if widget.context]

    @property
    def dropped(self) -> list[str]:
        """The messages and context that `follow_up_dropped` lost."""
        return [each.text for each in self._remarks if each.is_dropped]

    @property
    def calls(self) -> list[Call]:
        """Every call, whether `by` the model, a widget or the sidebar."""
        return [entry for entry in self._host.chat.entries if isinstance(entry, Call)]

    @property
    def _remarks(self) -> list[Remark]:
        return [entry for entry in self._host.chat.entries if isinstance(entry, Remark)]

    def _card(self, id: str) -> Locator:
        return self.page.locator(f'[data-widget="{id}"]')

    def _wait_for_page(self) -> None:
        """The page scrolls to a call when it hears of it, which must not be in the middle of the test's next click."""
        if calls := self.calls:
            self.page.locator(f'[id="{calls[-1].id}"]').wait_for(state="attached")
        for id in list(self._host.chat.widgets):
            shown = self._card(id).locator("iframe, [role=alert]")
            if shown.get_attribute("role") == "alert":
                raise HostError(shown.inner_text())


class OpenHost:
    """The type of the fixture `open_host`. Each call is another host, with a conversation and a page of its own."""

    def __init__(self, browser: Browser, portal: BlockingPortal, stack: ExitStack) -> None:
        self._browser = browser
        self._portal = portal
        self._stack = stack

    def __call__(
        self,
        app: str | Servable,
        *,
        faults: Iterable[Fault] = (),
        without: Iterable[Fault] = (),
        token: str | None = None,
        theme: Literal["light", "dark"] = "light",
        width: int = 1280,
    ) -> OpenedHost:
        """`app` is an MCP URL, or an app to serve. Visibility and CSP are enforced unless named in `without`."""
        enter, on_loop = self._stack.enter_context, self._portal.wrap_async_context_manager
        switches = switched_on(faults, without)
        url = app if isinstance(app, str) else f"{enter(on_loop(serving(app.http_app())))}/mcp"
        host = Host(Server(url, token), switches)
        address = enter(on_loop(hosting(host)))
        page = enter(self._browser.new_page(color_scheme=theme, viewport={"width": width, "height": 900}))
        page.goto(address)
        return OpenedHost(host, self._portal, page)


@pytest.fixture
def open_host(chromium: Browser) -> Iterator[OpenHost]:
    with start_blocking_portal() as portal, ExitStack() as stack:
        yield OpenHost(chromium, portal, stack)


@pytest.fixture
def chromium(_chromium: tuple[Browser, asyncio.AbstractEventLoop]) -> Iterator[Browser]:
    """The session's one browser, for pages other than a host's."""
    browser, loop = _chromium
    with _running(loop):
        yield browser


@pytest.fixture(scope="session")
def _chromium(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[Browser, asyncio.AbstractEventLoop]]:
    # With none found, Playwright uses its own, or says how to install it.
    program = os.environ.get(BROWSER_VARIABLE) or next(filter(None, map(shutil.which, _BROWSERS)), None)
    environment = {"HOME": str(tmp_path_factory.mktemp("chromium")), "PATH": os.environ.get("PATH", os.defpath)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, env={**environment}, args=["--disable-quic"])
        loop = asyncio.get_running_loop()
        with _running(None):
            yield browser, loop
        browser.close()


@contextmanager
def _running(loop: asyncio.AbstractEventLoop | None) -> Iterator[None]:
    """Playwright leaves its paused loop marked as running, which would make `asyncio.run` fail in every later test."""
    before = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(before)

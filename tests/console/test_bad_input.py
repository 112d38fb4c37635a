import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from iacp.protocol.records import Checkout
from tests.console.pages import panel, post, rows, show

pytestmark = pytest.mark.slow

HTML = "<img src=x onerror=fault(1)><i id=injected>"


@pytest.fixture
def other_site(tmp_path):
    """Another origin on loopback, such as a project's own dev server."""
    (tmp_path / "index.html").write_text("<title>Other</title>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.promise("inert")
def test_what_others_wrote_stays_text_in_every_view(workspace, open_console):
    holder, waiter = workspace.agent("holder"), workspace.agent("waiter")
    holder.agents.join(checkout=Checkout(repo="github.com/acme/shop", root=f"/{HTML}", branch=HTML))
    holder.agents.set_state(state="working", detail=HTML)
    holder.leases.acquire(resources=[f"db:{HTML}"], reason=HTML)
    waiter.leases.acquire(resources=[f"db:{HTML}"], queue=True)
    waiter.messages.ask(text=HTML, options=[HTML])
    waiter.notes.set(key=HTML, value=HTML)
    waiter.tasks.create(title=HTML)
    page = open_console(workspace, workspace.admin)

    for view, titles in {
        "Now": ["Needs you", "Agents", "Notes"],
        "Chat": ["Channel"],
        "Bottlenecks": ["Time lost to waiting", "Who waits for whom", "Open tasks", "Unanswered requests"],
        "Tasks": ["Open tasks"],
        "Timeline": ["Timeline"],
    }.items():
        show(page, view)
        for title in titles:
            expect(panel(page, title)).to_contain_text(HTML)
        expect(page.locator("main img, #injected")).to_have_count(0)
    rows(page, "Timeline").first.get_by_role("button").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"held db:{HTML}")


@pytest.mark.promise("inert")
def test_markdown_loads_nothing_and_links_only_to_the_web(workspace, open_console, other_site):
    agent = workspace.agent("helper")
    links = f"[a](javascript:fault(1)) [b](data:text/html,x) [c](/#code=X) [d]({other_site}/d) ![e]({other_site}/e.png)"
    deep, long = "> " * 3000 + "deep", "*a " * 20_000 + "long"
    for text in (f"links {links}", deep, long):
        agent.messages.post(text=text)
    page = open_console(workspace, workspace.admin)
    show(page, "Chat")
    channel = panel(page, "Channel")
    linked = post(channel, "links").locator(".markdown")
    expect(linked).to_have_text("links a b c d e")
    targets = linked.locator("a, img").evaluate_all("(all) => all.map((each) => [each.href, each.rel])")
    assert targets == [[f"{other_site}/{name}", "noopener noreferrer"] for name in ("d", "e.png")]
    expect(channel.locator(".verbatim")).to_have_text([deep, long])


def test_another_site_in_the_same_browser_can_neither_read_nor_write(workspace, open_console, other_site):
    console = open_console(workspace, workspace.admin)
    assert console.context.cookies() == []
    page = console.context.new_page()
    page.goto(other_site)

    outcomes = page.evaluate(
        """([hub, secret]) => {
            const post = { method: "POST", body: '{"text": "forged"}' }, plain = { mode: "no-cors" };
            const headers = { Authorization: `Bearer ${secret}` };
            const tries = [
                fetch(`${hub}/v1/messages.post`, { ...post, ...plain, credentials: "include" }),
                fetch(`${hub}/v1/messages.post`, { ...post, headers }),
                fetch(`${hub}/v1/messages.history`, { method: "POST", headers }),
                fetch(`${hub}/v1/events`, { credentials: "include" }),
            ];
            return Promise.all(tries.map((each) => each.then((answer) => answer.type, () => "blocked")));
        }""",
        [workspace.url, workspace.token],
    )
    assert outcomes == ["opaque", "blocked", "blocked", "blocked"]
    assert workspace.admin.messages.history().messages == []

    with page.expect_console_message(lambda message: "frame-ancestors" in message.text):
        page.set_content(f'<iframe src="{workspace.url}/"></iframe>')

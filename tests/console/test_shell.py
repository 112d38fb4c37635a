import pytest
from playwright.sync_api import expect

from iacp.sdk import Client, Refusal
from tests.console.pages import button, panel, rows, show

pytestmark = pytest.mark.slow


def test_a_code_signs_in_and_signing_out_ends_the_token(workspace, open_console):
    page = open_console(workspace)
    expect(page.get_by_role("main")).to_contain_text("Run iacp open")
    page.get_by_label("Code").fill("AAAA-AAAA-AAAA")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("code")
    page.get_by_label("Code").fill(workspace.admin.tokens.sign_in().secret)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("Live")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("Live")

    browser = Client(workspace.url, page.evaluate("JSON.parse(localStorage['iacp.session']).secret"))
    assert browser.agents.list().agents == []
    button(page, "Sign out").click()
    expect(page.get_by_label("Code")).to_be_visible()
    expect(page.get_by_role("status")).to_have_count(0)
    with pytest.raises(Refusal) as refused:
        browser.agents.list()
    assert refused.value.code == "unauthorized"


def test_a_link_leaves_no_code_in_the_address_and_revoking_its_token_signs_out(workspace, open_console):
    page = open_console(workspace, workspace.admin)
    assert page.url == f"{workspace.url}/#/now"
    (token,) = (each for each in workspace.admin.tokens.list().tokens if each.client == "console")
    workspace.agent("helper").messages.ask(text="Ship?")
    expect(page).to_have_title("(1) Now · IACP")
    workspace.admin.tokens.revoke(id=token.id)
    for _ in range(2):
        expect(page.get_by_role("main")).to_contain_text("this browser's token was revoked")
        expect(page).to_have_title("IACP")
        page.reload()


def test_a_sign_out_that_did_not_reach_the_hub_says_that_the_token_lives_on(workspace, open_console):
    page = open_console(workspace, workspace.admin)
    page.context.set_offline(True)
    button(page, "Sign out").click()
    expect(page.get_by_label("Code")).to_be_visible()
    (token,) = (each for each in workspace.admin.tokens.list().tokens if each.client == "console")
    expect(page.get_by_role("status")).to_contain_text(
        f"still valid. An admin can end it: iacp token revoke {token.id}"
    )


def test_it_says_when_the_hub_is_gone_and_catches_up_by_itself(hub, open_console):
    agent = hub.agent("helper")
    agent.agents.set_state(state="working", detail="before the crash")
    page = open_console(hub, hub.admin)
    # With the page's timers of 15 seconds gone, only the stream can bring it up to date.
    page.add_init_script("setInterval = () => 0")
    page.reload()
    expect(rows(page, "Agents")).to_contain_text(["before the crash"])

    hub.process.kill()
    expect(page.get_by_role("status")).to_have_text("Disconnected")
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    # So that the change is made before the page is back, and no event tells of it.
    page.context.set_offline(True)
    hub.crash_and_restart()
    agent.agents.set_state(state="blocked", detail="while it was away")
    page.context.set_offline(False)
    expect(rows(page, "Agents")).to_contain_text(["while it was away"])
    expect(page.get_by_role("status")).to_have_text("Live")
    expect(page.get_by_role("alert")).to_have_count(0)

    agent.agents.set_state(state="working", detail="after it came back")
    expect(rows(page, "Agents")).to_contain_text(["after it came back"])


def test_every_view_fits_a_phone(morning, open_console):
    page = open_console(morning, morning.admin, width=360)
    views = {"Now": "freeze", "Chat": "acme/shop", "Timeline": "tester", "Bottlenecks": "db:orders", "Tasks": "Release"}
    for view, text in views.items():
        show(page, view)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert page.get_by_role("main").evaluate("(main) => main.scrollWidth") == 360, view


def test_a_viewer_sees_everything_and_can_change_nothing(morning, open_console):
    viewer = Client(morning.url, morning.secret("wall", "viewer"))
    page = open_console(morning, viewer)
    needs = rows(page, "Needs a person")
    expect(needs).to_contain_text(["count refunds?", "waits for deploy:staging", "codex@mac:41b7e0 is blocked"])
    expect(needs).to_contain_text(["Waits for you"] * 3)
    expect(needs.get_by_role("button")).to_have_count(0)
    expect(button(page, "Pause")).to_have_count(0)
    tester = rows(page, "Agents").filter(has_text="holds deploy:staging")
    tester.get_by_role("button").click()
    expect(tester).to_contain_text("browser tests on 4.2")
    expect(tester.get_by_role("button")).to_have_count(1)

    show(page, "Tasks")
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["#1 Run the browser tests", "#2 Release 4.2"])

    page.goto(f"{morning.url}/#/chat?channel=github.com/acme/reports")
    expect(panel(page, "Channel")).to_contain_text("Leave them out")
    expect(panel(page, "Channel").locator("button, textarea")).to_have_count(0)

    status = page.evaluate("""async () => {
        const headers = { Authorization: `Bearer ${JSON.parse(localStorage["iacp.session"]).secret}` };
        return (await fetch("/v1/messages.post", { method: "POST", headers, body: '{"text": "hi"}' })).status;
    }""")
    assert status == 403

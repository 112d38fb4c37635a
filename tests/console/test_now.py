import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.console.pages import button, panel, rows, show

pytestmark = pytest.mark.slow

# For each element, whether the last letter of a word in it is drawn, and not cut off.
IN_SIGHT = """(elements, word) => elements.map((element) => {
    const text = [...element.childNodes].find((node) => node.textContent.includes(word)), letter = new Range();
    const end = text.textContent.indexOf(word) + word.length;
    letter.setStart(text, end - 1);
    letter.setEnd(text, end);
    const { x, y, width, height } = letter.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === element;
})"""


def test_it_says_who_is_stuck_on_what_and_whether_it_is_on_me(morning, open_console):
    page = open_console(morning, morning.admin)
    page.clock.set_system_time(datetime.now(UTC) - timedelta(days=1))  # Ages are by the hub's clock.
    page.reload()
    expect(rows(page, "Needs you")).to_contain_text(
        [
            "Should the report count refunds?",
            "deployer@ci:1 waits for deploy:staging",
            "codex@mac:41b7e0 is blocked: ",
        ]
    )
    expect(page).to_have_title("(3) Now · IACP")
    agents = rows(page, "Agents")
    expect(agents).to_have_text(
        [
            re.compile(r"analyst.*blocked ?on you ?for \d+ min.*count refunds"),
            re.compile(r"codex.*acme/shop · gift-cards ?blocked ?on you.*npm publish.*1 unread"),
            re.compile(r"deployer.*acme/shop · main · role release ?waiting ?for .*deploy:staging behind tester@ci:1"),
            re.compile(r"claude.*working.*cart's totals.*holds src/cart.py"),
            re.compile(r"gemini.*acme/docs · guides ?idle"),
            re.compile(r"tester.*qa.*task 1: Run the browser tests.*holds deploy:staging"),
        ]
    )
    expect(panel(page, "Notes")).to_contain_text("No deploys to production after 16:00")

    page.keyboard.press("/")
    page.keyboard.type("gift-cards")
    expect(agents).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(agents.first).to_contain_text("Please rebase on main")


def test_needs_appear_as_they_arise_and_can_be_settled(workspace, open_console):
    page = open_console(workspace, workspace.admin)
    expect(panel(page, "Agents")).to_contain_text("Run iacp setup in a repository")
    needs = panel(page, "Needs you")
    holder, waiter = workspace.agent("holder"), workspace.agent("waiter")

    question = holder.messages.ask(text="Which region?", options=["East", "West"]).question
    button(needs, "West").click()
    assert holder.messages.ask(id=question.id, wait=20).answer.choice == "West"

    held = holder.leases.acquire(resources=["db:orders"]).lease
    waiter.leases.acquire(resources=["db:orders"], queue=True)
    button(needs, "Revoke").click()
    assert holder.leases.get(id=held.id).lease.status == "granted"
    button(needs, "Revoke it now").click()
    expect(needs).to_contain_text("Revoked. waiter@mac:1 has it now.")
    button(needs, "Clear 2 settled").click()
    expect(rows(page, "Needs you")).to_have_count(0)
    granted = waiter.leases.acquire(resources=["db:orders"])
    assert granted.status == "granted"

    holder.leases.acquire(resources=["db:orders"], queue=True)
    button(needs, "Leave it").click()
    expect(needs).to_contain_text("Nothing needs you")
    assert waiter.leases.get(id=granted.lease.id).lease.upheld_by == "dana"

    first = workspace.admin.tasks.create(title="Build").task
    workspace.admin.tasks.create(title="Ship", after=[first.id])
    workspace.admin.tasks.finish(id=first.id, status="cancelled")
    button(needs, "Cancel task").click()
    button(needs, "Cancel it now").click()
    expect(needs).to_contain_text("Nothing needs you")
    assert [task.status for task in workspace.admin.tasks.list().tasks] == ["cancelled", "cancelled"]


def test_a_pause_shows_in_every_view_and_each_need_notifies_once(workspace, open_console):
    page = open_console(workspace, workspace.admin)
    notified = []
    page.context.expose_function("notified", lambda body: notified.append(body))
    # Headless Chromium refuses every notification, so this stands in for the desktop.
    page.context.add_init_script("""window.Notification = class extends EventTarget {
        static get permission() { return localStorage.permission ?? "default"; }
        static async requestPermission() { return (localStorage.permission = "granted"); }
        constructor(title, { body }) { super(); notified(body); }
    }""")
    page.reload()
    page.get_by_role("button", name="Notify me").click()
    for count, name in enumerate("ab", 1):
        workspace.agent(name).messages.ask(text=f"From {name}?")
        expect(rows(page, "Needs you")).to_have_count(count)
        page.reload()
    workspace.admin.agents.pause(reason="bad <b>merge</b>")
    for view in "12345":
        expect(page.get_by_text("bad <b>merge</b>")).to_be_visible()
        page.keyboard.press(view)
    assert notified == ["From a?\na@mac:1 asks", "From b?\nb@mac:1 asks"]


def test_it_shows_who_has_changed_what_until_that_is_committed(workspace, open_console):
    page, agent = open_console(workspace, workspace.admin), workspace.agent("claude")
    where = {"repo": "github.com/acme/shop", "root": "/work/shop"}
    authors = [{"agent": "claude@mac:1", "lines": [[3, 9], [12, 12]]}, {"may_be": ["a@mac:1", "b@mac:1"]}]
    agent.changes.report(checkout=where, files=[{"path": "src/<b>cart.py", "authors": authors}])
    shown = r"src/<b>cart.py.*mac:/work/shop.*claude@mac:1 at 3.9, 12.*unknown \(a@mac:1 or b@mac:1\) added no lines"
    expect(rows(page, "Uncommitted changes").first).to_have_text(re.compile(shown))
    agent.changes.report(checkout=where, files=[{"path": "src/<b>cart.py"}])
    expect(panel(page, "Uncommitted changes")).to_have_count(0)


def test_it_shows_a_conflict_between_checkouts_while_it_lasts(workspace, open_console):
    page, agent = open_console(workspace, workspace.admin), workspace.agent("claude")
    report = {"checkout": {"repo": "github.com/acme/shop", "root": "/a"}, "compared": ["mac:/a", None]}
    sides = [{"place": "mac:/a", "branch": "cents", "agents": ["claude@mac:1"]}, {"branch": "origin/main"}]
    facts = {"id": "0" * 8, "kind": "merge", "how": "content", "path": "cart.py", "sides": sides}
    agent.conflicts.report(**report, conflicts=[{**facts, "parts": [{"spots": [{"path": "cart.py"}] * 2}]}])
    shown = r"cents and origin/main have a merge conflict in cart.py.*acme/shop · claude@mac:1"
    expect(rows(page, "Conflicts between checkouts")).to_have_text([re.compile(shown)])
    agent.conflicts.report(**report)
    expect(panel(page, "Conflicts between checkouts")).to_have_count(0)


def test_agents_are_paused_and_resumed_and_it_tells_what_happened_since_i_left(workspace, open_console):
    agent = workspace.agent("helper")
    agent.tasks.create(title="Build")
    agent.tasks.finish(id=agent.tasks.claim().task.id, result="All green")
    page = open_console(workspace, workspace.admin)
    page.get_by_label("Whom to pause").select_option("helper@mac:1")
    page.get_by_label("Reason").fill("bad merge")
    button(page, "Pause").click()
    expect(page.get_by_text("Paused. dana has paused helper@mac:1 (bad merge).")).to_be_visible()
    button(page, "Resume").click()
    expect(page.get_by_text("Resumed helper@mac:1.")).to_be_visible()
    assert workspace.admin.agents.statuses().pauses == []

    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=3))
    with page.expect_request("**/summary.get") as asked:
        button(page, "Since I left").click()
    assert round(asked.value.post_data_json["seconds"] / 3600) == 3
    expect(panel(page, "Finished")).to_contain_text('did task 1 ("Build"): "All green"')
    expect(panel(page, "Decided")).to_contain_text("dana lifted the pause")


def test_a_long_repository_name_leaves_the_files_name_in_sight(workspace, open_console):
    file = f"file:github.com/acme/{'a-very-long-name-' * 8}/src/cart.py"
    workspace.agent("holder").leases.acquire(resources=[file])
    workspace.agent("waiter").leases.acquire(resources=[file], queue=True)
    page = open_console(workspace, workspace.admin)
    for view, places in {"Now": 3, "Bottlenecks": 2}.items():
        show(page, view)
        expect(page.get_by_text("cart.py")).to_have_count(places)
        for width in (360, 1280):
            page.set_viewport_size({"width": width, "height": 1600})
            assert page.get_by_text("cart.py").evaluate_all(IN_SIGHT, "cart.py") == [True] * places, (view, width)

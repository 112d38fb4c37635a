"""A press or a reply decides what was on screen, and nothing else."""

import pytest
from playwright.sync_api import expect

from tests.console.pages import behind, button, centre, panel, post, rows, second_click, show

pytestmark = pytest.mark.slow

# Notes whether the buttons are off at the very moment when the row first shows a word.
WATCH = """(row, word) => new MutationObserver(() => {
    if (row.textContent.includes(word)) window.wereOff ??= [...row.querySelectorAll("button")].map((b) => b.disabled);
}).observe(row, { subtree: true, childList: true, characterData: true })"""


def ask(agent, text):
    return agent.messages.ask(text=text, options=["Yes", "No"]).question


def answer_to(agent, question, wait=0):
    answer = agent.messages.ask(id=question.id, wait=wait).answer
    return answer and answer.text


def test_a_double_click_answers_one_question(workspace, open_console):
    a, b = workspace.agent("a"), workspace.agent("b")
    ask(a, "Bump the version?")
    dangerous = ask(b, "Drop the production table?")
    page = open_console(workspace, workspace.admin)
    first = rows(page, "Needs you").first
    place = centre(button(first, "Yes"))
    page.mouse.click(*place)
    expect(first).to_contain_text("settled")
    expect(first).to_contain_text("You answered: Yes")
    assert centre(button(first, "Yes")) == place
    page.mouse.click(*place)

    # Even if the rows do move, the second click is not for the button that has come.
    button(page, "Clear 1 settled").press("Enter")
    expect(first).to_contain_text("Drop the production table?")
    assert centre(button(first, "Yes")) == place
    second_click(page, place)
    button(first, "No").click()
    assert answer_to(b, dangerous, wait=20) == "No"


def test_a_choice_on_a_question_that_has_changed_or_is_answered_is_refused_by_its_button(workspace, open_console):
    agent = workspace.agent("a")
    question = ask(agent, "Wipe STAGING?")
    page = open_console(workspace, workspace.admin)
    need = rows(page, "Needs you").first
    expect(need).to_contain_text("STAGING")
    need.evaluate(WATCH, "TESTING")
    agent.messages.edit(id=question.id, text="Wipe TESTING?")
    expect(need).to_contain_text("TESTING")
    assert page.evaluate("wereOff") == [True, True]
    with behind(page, "attention.get"):
        edited = agent.messages.edit(id=question.id, text="Wipe PRODUCTION?").message
        button(need, "Yes").click()
        expect(need.get_by_role("alert")).to_contain_text('has been changed to "Wipe PRODUCTION?"')
    assert answer_to(agent, question) is None

    show(page, "Chat")
    asked = post(panel(page, "Channel"), "Wipe PRODUCTION?")
    expect(asked).to_contain_text("dana: seen")
    with behind(page, "messages.history"):
        workspace.admin.messages.post(reply_to=question.id, text="Never", revision=edited.revision)
        button(asked, "Yes").click()
        expect(asked.get_by_role("alert")).to_contain_text('answered by dana: "Never"')
    workspace.admin.messages.post(reply_to=question.id, text="On second thoughts")
    expect(asked).to_contain_text("Answer of dana: Never")
    expect(asked.get_by_role("alert")).to_be_visible()
    expect(asked.get_by_role("button")).to_have_count(0)


def test_a_typed_reply_answers_its_own_question_as_it_stood_at_the_first_key(workspace, open_console):
    a, b = workspace.agent("a"), workspace.agent("b")
    first = ask(a, "Bump the version?")
    b.receipts.confirm(receipt=b.messages.history(thread=first.id).receipt)
    second = b.messages.post(text="Wipe STAGING?", to=["dana"], options=["Yes", "No"], reply_to=first.id).message
    page = open_console(workspace, workspace.admin)
    rows(page, "Needs you").filter(has_text="STAGING").get_by_role("link", name="Reply").click()
    thread, box = panel(page, "Thread"), page.get_by_label("Reply")
    expect(box).to_be_focused()
    page.keyboard.type("Go ahead")
    b.messages.edit(id=second.id, text="Wipe PRODUCTION?")
    expect(thread).to_contain_text("Answers b@mac:1: Wipe PRODUCTION?")
    page.keyboard.press("Enter")
    expect(thread.get_by_role("alert")).to_contain_text("your answer was not sent")
    expect(box).to_have_value("Go ahead")
    page.keyboard.press("Enter")
    assert (answer_to(b, second, wait=20), answer_to(a, first)) == ("Go ahead", None)

    for _ in range(2):
        post(thread, "Bump").get_by_role("link", name="Reply").click()
        expect(box).to_be_focused()
    expect(thread).to_contain_text("Answers a@mac:1: Bump the version?")


def test_a_reply_that_could_mean_several_questions_asks_which(workspace, open_console):
    agent = workspace.agent("a")
    root = agent.messages.post(text="Releasing").message
    for text in ("Bump?", "Push?"):
        agent.messages.post(text=text, to=["dana"], intent="request", reply_to=root.id)
    page = open_console(workspace, workspace.admin)
    page.goto(f"{workspace.url}/#/chat?thread={root.id}")
    page.get_by_label("Reply").fill("Yes")
    page.keyboard.press("Enter")
    expect(panel(page, "Thread").get_by_role("status")).to_contain_text("answers none of the 2 open questions")


def test_a_verdict_is_for_the_waiters_that_were_shown_and_says_what_came_of_it(workspace, open_console):
    holder, first, second = map(workspace.agent, ("holder", "first", "second"))
    held = holder.leases.acquire(resources=["db:orders"]).lease
    shown = first.leases.acquire(resources=["db:orders"], queue=True).lease
    page = open_console(workspace, workspace.admin)
    stale = rows(page, "Needs you").filter(has_text="first@mac:1 waits")
    place = centre(button(stale, "Revoke"))
    page.mouse.dblclick(*place)
    page.mouse.click(*place)
    expect(button(stale, "Revoke it now")).to_be_enabled()
    assert centre(button(stale, "Revoke")) == place

    with behind(page, "attention.get"):
        first.leases.release(id=shown.id)
        second.leases.acquire(resources=["db:orders"], queue=True)
        for name, operation in (("Revoke it now", "leases.revoke"), ("Leave it", "leases.uphold")):
            with page.expect_response(f"**/{operation}"):
                button(stale, name).click()
            expect(stale.get_by_role("alert")).to_contain_text("nothing was done. Now it is second@mac:1.")
    assert holder.leases.get(id=held.id).lease.status == "granted"

    second.agents.set_state(state="working")  # An event, on which the page catches up.
    fresh = rows(page, "Needs you").filter(has_text="second@mac:1 waits")
    button(fresh, "Leave it").click()
    expect(fresh.get_by_role("status")).to_have_text("It stays with holder@mac:1. In line: second@mac:1.")

    agent = rows(page, "Agents").filter(has_text="holds db:orders")
    agent.get_by_role("button").click()
    expect(agent).to_contain_text("In line: second@mac:1")
    button(agent, "Revoke").click()
    button(agent, "Revoke it now").click()
    expect(panel(page, "Agents").get_by_role("status")).to_have_text("Revoked. second@mac:1 has it now.")

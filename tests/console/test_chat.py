import pytest
from playwright.sync_api import expect

from tests.console.pages import button, panel, post, show
from tests.support.machine import eventually

pytestmark = pytest.mark.slow


def test_a_request_is_followed_from_posted_to_seen_to_handled(workspace, open_console):
    agent = workspace.agent("helper")
    agent.agents.join()
    page = open_console(workspace, workspace.admin)
    show(page, "Chat")
    channel = panel(page, "Channel")
    page.get_by_label("To", exact=True).select_option("helper@mac:1")
    page.get_by_label("Message").fill("Check the **totals**")
    page.keyboard.press("Enter")
    request = post(channel, "Check the totals")
    expect(request.locator("strong")).to_have_text("totals")
    expect(request).to_contain_text("helper@mac:1: not seen")

    inbox = agent.inbox.list()
    agent.receipts.confirm(receipt=inbox.receipt)
    expect(request).to_contain_text("helper@mac:1: seen")

    asked = inbox.items[0].message
    agent.messages.post(text="They add up", reply_to=asked.id)
    expect(request).to_contain_text("helper@mac:1: handled")
    expect(post(channel, "They add up")).to_contain_text("dana: seen")

    request.get_by_role("link", name="1 reply").click()
    page.get_by_label("Reply").fill("Thank you")
    page.keyboard.press("Enter")
    expect(panel(page, "Thread").get_by_role("article")).to_contain_text(["totals", "They add up", "Thank you"])
    assert agent.messages.history(thread=asked.id).messages[-1].text == "Thank you"


def test_a_question_is_answered_with_one_of_its_options(workspace, open_console):
    agent = workspace.agent("helper")
    question = agent.messages.ask(text="Which region?", options=["East", "West"]).question
    page = open_console(workspace, workspace.admin)
    show(page, "Chat")
    asked = post(panel(page, "Channel"), "Which region?")
    button(asked, "East").click()
    expect(asked).to_contain_text("✓ East")
    expect(asked.get_by_role("button")).to_have_count(0)
    assert agent.messages.ask(id=question.id).answer.choice == "East"


def test_old_messages_are_reached_by_paging_and_by_search(workspace, open_console):
    agent = workspace.agent("helper")
    first = agent.messages.post(text="The certificate has expired", channel="ops").message
    for number in range(45):
        agent.messages.post(text=f"Check {number}", channel="ops")
    page = open_console(workspace, workspace.admin)
    page.keyboard.press("2")
    page.get_by_role("link", name="# ops").click()
    channel = panel(page, "Channel")
    expect(post(channel, "Check 44")).to_be_in_viewport()
    expect(post(channel, "certificate")).to_have_count(0)
    button(channel, "Show earlier messages").click()
    expect(channel.get_by_role("article").first).to_contain_text("certificate")

    page.get_by_label("Search").fill("EXPIRED certificate")
    page.keyboard.press("Enter")
    results = panel(page, "Results")
    expect(results.get_by_role("article")).to_contain_text(["The certificate has expired"])
    agent.messages.delete(id=first.id)
    expect(results).to_contain_text("No message has all those words")


def test_a_post_whose_answer_was_lost_keeps_its_text_and_lands_once(workspace, open_console):
    page = open_console(workspace, workspace.admin)
    show(page, "Chat")
    page.route("**/messages.post", lambda route: (route.fetch(), route.abort()), times=1)
    page.get_by_label("Message").fill("Only once")
    button(page, "Send").click()
    expect(page.get_by_role("alert")).to_have_text("The hub cannot be reached.")
    assert eventually(lambda: workspace.admin.messages.history().messages)
    button(page, "Send").click()
    expect(page.get_by_label("Message")).to_be_empty()
    assert [message.text for message in workspace.admin.messages.history().messages] == ["Only once"]

import pytest
from playwright.sync_api import expect

from tests.console.pages import button, panel, post, rows, show
from tests.support.machine import eventually

pytestmark = pytest.mark.slow


def test_a_request_is_followed_from_posted_to_seen_to_answered(workspace, open_console):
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
    expect(request).to_contain_text("helper@mac:1: answered")
    expect(post(channel, "They add up")).to_contain_text("dana: seen")

    request.get_by_role("link", name="1 reply").click()
    page.get_by_label("Reply").fill("Thank you")
    page.keyboard.press("Enter")
    expect(panel(page, "Thread").get_by_role("article")).to_contain_text(["totals", "They add up", "Thank you"])
    assert agent.messages.history(thread=asked.id).messages[-1].text == "Thank you"

    agent.inbox.ack(messages=[workspace.admin.messages.post(text="Tidy up", to=["helper"]).message.id])
    workspace.admin.messages.post(text="Deploy", to=["helper"])
    expect(post(channel, "Tidy up")).to_contain_text("helper@mac:1: dismissed")
    expect(post(channel, "Deploy")).to_contain_text("helper@mac:1: not seen")
    agent.agents.leave()
    expect(post(channel, "Deploy")).to_contain_text("helper@mac:1: left without reading it")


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


def test_only_what_was_on_screen_is_seen_and_a_hit_opens_its_thread_there(workspace, open_console):
    agent = workspace.agent("helper")
    root = agent.messages.post(text="The log").message
    texts = ["The needle", *(f"Line {number}" for number in range(45))]
    sent = [agent.messages.post(text=text, to=["dana"], reply_to=root.id).message for text in texts]

    def unread():
        return {item.message.text for item in workspace.admin.inbox.list(unread=True).items}

    page = open_console(workspace, workspace.admin)
    show(page, "Chat")
    channel = panel(page, "Channel")
    expect(post(channel, "Line 44")).to_contain_text("dana: seen")
    expect(post(channel, "Line 20")).not_to_be_in_viewport()
    assert {"The needle", "Line 20"} <= unread()
    post(channel, "Line 20").scroll_into_view_if_needed()
    expect(post(channel, "Line 20")).to_contain_text("dana: seen")

    page.get_by_label("Search").fill("needle")
    page.keyboard.press("Enter")
    panel(page, "Results").get_by_role("link", name="Thread").click()
    hit = panel(page, "Thread").locator("article[aria-current=true]")
    expect(hit).to_contain_text(sent[0].text)
    expect(hit).to_be_in_viewport()


def test_a_draft_keeps_its_addressee(workspace, open_console):
    workspace.agent("helper").agents.join()
    page = open_console(workspace, workspace.admin)
    rows(page, "Agents").get_by_role("button").click()
    page.get_by_role("link", name="Write to it").click()
    page.get_by_label("Message").fill("Only for you")
    show(page, "Now")
    show(page, "Chat")
    button(page, "Send").click()
    expect(page.get_by_label("Message")).to_be_empty()
    (sent,) = workspace.admin.messages.history().messages
    assert (sent.text, sent.to) == ("Only for you", ["helper@mac:1"])

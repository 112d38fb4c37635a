"""A user's press in a widget, and what the model hears of it."""

from playwright.sync_api import expect


def press(widget, button, then):
    widget.get_by_role("button", name=button).click()
    expect(widget.get_by_text(then)).to_be_visible()


def told(host, words):
    return host.wait_until(lambda: next((each for each in host.context if words in each), None))

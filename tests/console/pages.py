"""Finding things in the console as its reader does."""

from contextlib import contextmanager


def show(page, view):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=view).click()


def panel(page, title):
    return page.get_by_role("region", name=title, exact=True)


def rows(page, title):
    return panel(page, title).get_by_role("listitem")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def post(within, text):
    """The message that says so, and not one that quotes it."""
    return within.get_by_role("article").filter(has=within.page.locator(".markdown", has_text=text))


@contextmanager
def behind(page, *operations):
    """Meanwhile the page cannot read these, and so goes on showing what it had."""
    for name in operations:
        page.route(f"**/{name}", lambda route: route.abort())
    yield
    page.unroute_all()


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def second_click(page, place):
    """The second half of a double click, however long the page took to move after the first."""
    page.mouse.move(*place)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

"""Finding things in the console as its reader does."""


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

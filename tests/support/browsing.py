"""Ways around the page of `view`."""

PHONE = {"viewport": {"width": 390, "height": 760}}


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def press(page, name):
    page.locator("#panel").get_by_role("button", name=name).first.click()


def row(page, entity_id):
    return page.locator("tbody tr", has=page.locator("th").get_by_title(entity_id, exact=True))

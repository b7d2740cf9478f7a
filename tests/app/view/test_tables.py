"""Imported tables on the page, and their filters."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browsing import PHONE, press

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def deals(cli):
    """Deal N is worth N.50, closed in month N % 12 + 1, and is won if N is even."""
    accounts = ["Wonderland", "Acme", *(f"Firm {n}" for n in range(28))]
    Path("accounts.csv").write_text("account,size\n" + "".join(f"{a},1\n" for a in accounts))
    rows = (
        f"d{n},{accounts[n % 3]},{['Won', 'Lost'][n % 2]},{n}.50,2017-{n % 12 + 1:02}-15,"
        f"{f'a long note on deal {n}' if n % 10 else ''}\n"
        for n in range(60)
    )
    Path("deals.csv").write_text("deal_id,account,stage,value,closed,note\n" + "".join(rows))
    assert cli("import", "tale.db", "accounts.csv", "deals.csv").status == 0


def names(page):
    return page.get_by_role("table", name="deal").locator("tbody .entity")


def filter_of(page, column):
    return page.get_by_role("table", name="deal").get_by_label(f"Filter {column}", exact=True)


def test_the_main_table_comes_first_under_the_worlds_name_with_each_id_once(show):
    page = show()
    expect(page.locator("h1")).to_have_text("tale")
    expect(page.locator(".toggle b")).to_have_text(["deal", "account"])
    expect(page.locator("thead th").first).to_have_text("deal_id")
    expect(page.locator("tbody tr").first).to_be_in_viewport()
    assert page.locator("tbody tr").first.inner_text().count("d0") == 1
    press(page, "account 30")
    expect(page.get_by_role("table", name="account").get_by_text("Acme")).to_be_in_viewport()


def test_filters_combine_and_each_keeps_to_its_column(show):
    page = show()
    filter_of(page, "stage").select_option(label="Won")
    expect(page.locator(".toggle").first).to_contain_text("30 of 60 entities")
    filter_of(page, "account").select_option(label="Wonderland")
    filter_of(page, "value").press_sequentially(">= 42.5")
    expect(names(page)).to_have_text(["d42", "d48", "d54"])
    expect(page).to_have_url(re.compile("42.5"))
    page.reload()
    filter_of(page, "closed").fill("<2017-07")
    expect(names(page)).to_have_text(["d48"])
    press(page, "Clear filters")
    expect(names(page)).to_have_count(25)


def test_a_filter_compares_numbers_dates_and_texts_as_such(show):
    page = show()
    for column, written, wanted in [
        ("value", "9..11", [9, 10]),
        ("value", "1.5", [1]),
        ("value", "<0.500000000000000000001", [0]),
        ("closed", "2017-12", [11, 23, 35, 47, 59]),
        ("note", "DEAL 59", [59]),
        ("note", "=a long note on deal 5", [5]),
        ("note", "=", [0, 10, 20, 30, 40, 50]),
        ("deal_id", "=d1", [1]),
        ("value", ">much", []),
    ]:
        filter_of(page, column).fill(written)
        expect(names(page)).to_have_text([f"d{n}" for n in wanted])
        expect(filter_of(page, column)).to_have_attribute("aria-invalid", str(not wanted).lower())
        filter_of(page, column).fill("")


def test_a_reload_keeps_sort_page_and_theme_and_a_new_sort_starts_at_the_top(show):
    page = show(color_scheme="light")
    page.get_by_role("button", name="Dark").click()
    for name in ("value", "value", "Next page"):
        press(page, name)
    page.reload()
    expect(names(page).first).to_have_text("d34")
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 28)")
    press(page, "closed")
    expect(page.locator(".pager").first).to_contain_text("1–25 of 60")


def test_on_a_phone_the_focus_is_never_covered_and_the_sheet_can_be_closed(show):
    is_uncovered = """() => {
        const focus = document.activeElement;
        const { left, right, top, bottom } = focus.getBoundingClientRect();
        const corners = [[left + 3, top + 3], [right - 3, bottom - 3]];
        return corners.every((corner) => focus.contains(document.elementFromPoint(...corner)));
    }"""
    page = show(**PHONE)
    cell = page.locator("tbody tr").nth(1).locator(".value").first
    cell.click()
    page.locator("#inspector").evaluate("(sheet) => sheet.scrollTo(0, sheet.scrollHeight)")
    assert page.locator("#inspector").evaluate("(sheet) => sheet.scrollTop") > 50
    close = page.get_by_role("button", name="Close", exact=True)
    expect(close).to_be_in_viewport(ratio=1)

    cell.focus()
    for key in ["End", *["ArrowLeft"] * 4, *["ArrowDown"] * 15, *["ArrowUp"] * 10, *["Tab"] * 4]:
        page.keyboard.press(key)
        assert page.evaluate(is_uncovered), key

"""A book on the page. A simulated model writes it."""

import pytest
from playwright.sync_api import expect

from canonlog.engine.store import open_world
from tests.support.books import FILLER, HANDOVER, Simulated, begin, key_plan, run

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def ledger(world):
    with open_world("tale.db") as ledger:
        yield ledger


def open_part(page, title):
    page.get_by_role("navigation").get_by_role("button", name=title).click()


def test_a_book_that_is_only_begun_shows_its_premise_and_what_is_to_come(ledger, show):
    begin(ledger)
    page = show()
    expect(page.locator("#panel")).to_contain_text("A key passes from hand to hand.")
    open_part(page, "1. Not planned")
    expect(page.locator(".beat .byline .badge")).to_have_text(["pending", "pending"])


def test_a_change_is_planned_until_the_prose_shows_it(ledger, show):
    run(begin(ledger, plan=key_plan()), only=HANDOVER)
    page = show()
    open_part(page, "Dusk")
    page.locator("#panel .step", has_text="confirmed").click()
    expect(page.locator("blockquote")).to_have_text("So Shen Yan has the black key.")
    page.get_by_role("button", name="2. Dawn ›").click()
    expect(page.locator("#panel .step")).to_have_text("holder: Shen Yan → Mei planned")

    page.get_by_role("tab", name="State").click()
    page.locator("tr", has_text="obj:black-key").get_by_role("button", name="Mei").click()
    expect(page.locator(".evidence .badge")).to_have_text("planned")
    expect(page.locator("blockquote")).to_have_count(0)


def test_a_failed_beat_has_its_flags_and_its_draft_as_text(ledger, show):
    def overrule(kind, prompt, text):
        return f"{FILLER} {MARKUP}" if kind == "beat" and "hands it over" in prompt else None

    plan = key_plan()
    plan["metadata"]["title"] = plan["macro_arc"][0]["chapters"][0]["title"] = MARKUP
    run(begin(ledger, plan=plan), Simulated(overrule))
    page = show()
    expect(page.locator("h1, .heading")).to_have_text([MARKUP, MARKUP])
    flagged = page.locator(".beat", has_text=HANDOVER)
    expect(flagged).to_contain_text("change-not-shown")

    flagged.get_by_role("button", name=HANDOVER).click()
    expect(page.locator(".heading")).to_have_text(f"1. {MARKUP}")
    expect(flagged).to_contain_text("not in the book")
    expect(flagged.locator(".prose")).to_have_text(f"{FILLER} {MARKUP}")
    page.get_by_role("searchbox").fill("mei has the black key")
    expect(page.locator(".beat")).to_contain_text("arc-1/chapter-2/beat-1")

"""A book on the page. A simulated model writes it."""

import pytest
from playwright.sync_api import expect

from canonlog.engine.store import open_world
from tests.support.books import FILLER, HANDOVER, Simulated, begin, key_plan, run
from tests.support.browsing import open_tab, row
from tests.support.pages import ROOT
from tests.support.transactions import KEY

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
    expect(page.locator(".beat .byline .badge")).to_have_text(["to write", "to write"])


def test_a_change_is_planned_until_the_prose_shows_it(ledger, show):
    run(begin(ledger, plan=key_plan()), only=HANDOVER)
    page = show()
    open_part(page, "Dusk")
    page.locator("#panel .step", has_text="confirmed").click()
    expect(page.locator("blockquote")).to_have_text("So Shen Yan has the black key.")
    page.get_by_role("button", name="2. Dawn ›").click()
    expect(page.locator("#panel .step")).to_have_text("holder: Shen Yan → Mei planned")

    page.get_by_role("tab", name="State").click()
    expect(row(page, KEY).locator("td", has_text="Mei")).to_have_text("Mei planned")
    row(page, KEY).get_by_role("button", name="Mei").click()
    expect(page.locator(".evidence .badge")).to_have_text("planned")
    expect(page.locator("blockquote")).to_have_count(0)
    page.locator(".history li", has_text="confirmed").locator(".seq").click()
    expect(row(page, KEY).locator("td", has_text="Shen Yan")).to_have_text("Shen Yan")
    open_tab(page, "Timeline")
    expect(page.locator(".lane", has_text="black key").locator(".doubtful")).to_have_text("Mei")


def test_a_change_that_the_prose_lacks_is_unconfirmed_wherever_it_is_shown(ledger, show):
    def overrule(kind, prompt, text):
        return FILLER if kind == "beat" and "hands it over" in prompt else None

    run(begin(ledger, plan=key_plan()), Simulated(overrule), only=HANDOVER, prose_check="flag")
    page = show()
    expect(page.locator(".outline li").first).to_contain_text("unconfirmed")
    open_part(page, "Dusk")
    page.locator("#panel .step", has_text="unconfirmed").click()
    page.locator(".evidence").get_by_role("button", name="event").click()
    open_tab(page, "State")
    expect(row(page, KEY).locator("td", has_text="Shen Yan")).to_have_text("Shen Yan unconfirmed")


def test_a_plan_opens_as_an_outline_and_all_its_words_can_be_searched(cli, show):
    cli("book", "new", "tale.db", "--words", 900, "--premise", "Nell has a key.")
    assert cli("book", "load", "tale.db", ROOT / "tests/app/view/untitled_plan.yaml").status == 0
    page = show()
    expect(page.locator(".outline h4")).to_have_text("Chapter 1")
    expect(page.locator(".outline li").nth(1)).to_contain_text("Marlow thanks Nell")
    expect(page.locator(".legend").first).to_contain_text("to write")
    open_part(page, "Chapter 1")
    expect(page.locator("#panel")).not_to_contain_text("Not planned")

    found = page.locator(".outline > *")
    page.get_by_role("searchbox").fill("Nell gives the key to Marlow.")
    expect(found.locator("h3, h4")).to_have_text(["Arc 1", "Chapter 1"])
    for words in ("asks to see the chapel", "eyes light up"):
        page.get_by_role("searchbox").fill(words)
        expect(found).to_contain_text("Chapter 1, beat 2")


def test_the_bible_of_a_book_leads_to_its_chapters(ledger, show):
    run(begin(ledger, plan=key_plan()))
    page = show(f"tab=bible&subject={KEY}")
    held = page.locator(".detail", has_text="confirmed").first
    expect(held.locator("blockquote")).to_contain_text("Mei has the black key")
    page.get_by_role("button", name="2. Dawn: in the scene").click()
    expect(page.locator(".heading")).to_have_text("2. Dawn")


def test_a_chapter_is_found_by_its_title(ledger, show):
    begin(ledger, plan=key_plan())
    expect(show("query=dawn").locator(".outline h4")).to_have_text("2. Dawn")


def test_a_failed_beat_has_its_flags_and_its_draft_as_text(ledger, show):
    def overrule(kind, prompt, text):
        return f"{FILLER} {MARKUP}" if kind == "beat" and "hands it over" in prompt else None

    plan = key_plan()
    plan["metadata"]["title"] = plan["macro_arc"][0]["chapters"][0]["title"] = MARKUP
    run(begin(ledger, plan=plan), Simulated(overrule))
    page = show()
    expect(page.locator("h1, .heading")).to_have_text([MARKUP, MARKUP])
    expect(page.locator(".outline li:has(.pip.error)").first).to_contain_text("change-not-shown")

    open_part(page, f"1. {MARKUP}")
    flagged = page.locator(".beat", has=page.get_by_title(HANDOVER))
    expect(page.locator(".heading")).to_have_text(f"1. {MARKUP}")
    expect(flagged).to_contain_text("not in the book")
    expect(flagged.locator(".prose")).to_have_text(f"{FILLER} {MARKUP}")
    page.get_by_role("searchbox").fill("mei is given it")
    expect(page.locator(".beat")).to_contain_text("Chapter 2, beat 1")

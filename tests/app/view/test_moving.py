"""Getting about the page: Back, pages, search, and the dots under the slider."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import open_tab, row
from tests.support.transactions import KEY, LIN, MEI, change, handover, tx

pytestmark = pytest.mark.browser


def test_a_story_opens_at_its_first_scene_and_each_page_at_its_top(world, show):
    world.apply_many({"text": f"Scene {n}. {'Rain fell. ' * 30}"} for n in range(2, 66))
    page = show()
    open_tab(page, "Story")
    expect(page.locator("#panel").get_by_text("Scene 2.")).to_be_in_viewport()
    for first in (21, 41):
        page.locator("#panel > .pager").get_by_label("Next page").click()
        expect(page.locator("#panel").get_by_text(f"Scene {first}.")).to_be_in_viewport(ratio=1)
    page.get_by_role("slider").fill("7")
    page.get_by_role("slider").fill("65")
    expect(page.locator("#panel").get_by_text("Scene 65.")).to_be_in_viewport()


def test_back_retraces_each_move_and_a_drag_or_a_search_is_one(tide_bell, show):
    page = show(color_scheme="light")
    slider, search = page.get_by_role("slider"), page.get_by_role("searchbox")
    for seq in "987":
        slider.fill(seq)
    search.press_sequentially("key")
    row(page, "obj:key").get_by_role("button", name="Corvin").click()
    open_tab(page, "Rules")
    expect(search).to_have_value("")
    page.get_by_role("button", name="Dark").click()

    page.go_back()
    expect(search).to_have_value("key")
    page.go_back()
    expect(page.locator("#inspector")).to_be_empty()
    page.go_back()
    expect(search).to_have_value("")
    expect(slider).to_have_value("7")
    page.go_back()
    expect(slider).to_have_value("20")
    page.reload()
    expect(page.get_by_role("button", name="Dark")).to_have_attribute("aria-pressed", "true")
    page.go_forward()
    expect(slider).to_have_value("7")


def test_back_returns_to_the_line_that_was_being_read(tide_bell, show):
    page = show("tab=story")
    line = page.locator("#panel").get_by_text("The tide closed over him")
    page.locator(".entry", has_text="The tide closed over him").locator(".entity").first.click()
    page.get_by_role("button", name="Open in the bible").click()
    expect(page.locator(".heading")).to_be_in_viewport()
    page.go_back()
    expect(line).to_be_in_viewport()


def test_a_dot_leads_to_its_rejection_and_a_name_there_to_that_moment(tide_bell, show):
    page = show()
    page.locator(".dot").first.click()
    rejection = page.locator("article.current")
    expect(rejection).to_contain_text("Rejected after event 8")
    page.get_by_role("slider").fill("20")
    page.locator("#panel article").first.get_by_role("button", name="the tower key").first.click()
    expect(page.get_by_role("slider")).to_have_value("8")
    expect(page.locator("#inspector .facts").first).to_contain_text("holderCorvin")


def test_search_finds_ids_changes_and_fields(world, show):
    world.apply({"creates": [{"id": "obj:rope"}]})
    world.apply(tx(change(MEI, "injuries", "a burn", op="append"), text="It hurt."))
    world.apply(handover(LIN, MEI))
    world.apply({"deletes": ["obj:rope"]})
    page = show("tab=story")
    for words, events in [("obj:rope", ["2", "5"]), ("a burn", ["3"]), ("holder", ["4"])]:
        page.get_by_role("searchbox").fill(words)
        expect(page.locator(".entry > .seq")).to_have_text(events)
    open_tab(page, "Timeline")
    page.get_by_role("searchbox").fill("holder")
    expect(page.locator(".toggle")).to_contain_text("obj · holder")
    expect(page.locator(".lanes").get_by_title(KEY)).to_be_visible()

"""The page in a real browser, used as a reader would use it."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from canonlog import World
from tests.support.browsing import open_tab, row
from tests.support.reader import reading
from tests.support.transactions import KEY, LIN, MEI, SHEN, change, handover, tx

pytestmark = pytest.mark.browser

SCRIPT = "<script>alert(1)</script>"
# Every table's values by ID and field, from the tooltips, which hold them as they are stored.
READ_TABLES = """() => Object.fromEntries([...document.querySelectorAll("tbody tr")].map((row) => {
    const names = [...row.closest("table").tHead.rows[0].cells].map((cell) => cell.textContent);
    const values = (cell) => [...cell.querySelectorAll(".value[title]")].map((v) => v.title);
    const cells = [...row.cells].map((cell, column) => [names[column], values(cell)]);
    const filled = cells.filter(([, found]) => found.join(""));
    return [row.querySelector(".entity").title, Object.fromEntries(filled)];
}))"""


def as_tooltips(entity):
    lists = {k: v if isinstance(v, list) else [v] for k, v in entity.items() if v not in (None, [])}
    return {
        name: [str(m).lower() if isinstance(m, bool) else str(m) for m in values]
        for name, values in lists.items()
        if name != "name"
    }


def test_at_every_event_the_tables_agree_with_the_engine(tide_bell, show):
    with World.open("tale.db") as world:
        world.apply({"creates": [{"id": "obj:rope", "holder": "Osk"}], "deletes": ["obj:lantern"]})
        page = show()
        for seq in range(1, world.seq + 1):
            page.get_by_role("slider").fill(str(seq))
            state = world.state(at=seq)
            expected = {i: as_tooltips(e) for i, e in state.items() if not i.startswith("loc:")}
            assert page.evaluate(READ_TABLES) == expected, seq


def test_a_click_on_a_value_shows_its_sentence_and_the_entitys_history(world, show):
    text = "🗝🗝 The lamp went out. In the dark,\nMrs. Lin gave Mei the key and left. Silence."
    world.apply(tx(change(KEY, "holder", MEI, quote="gave Mei the key"), text=text))
    world.apply(handover(MEI, SHEN, text="Morning came."))
    page = show("at=2")
    row(page, KEY).get_by_role("button", name="Mei").click()
    sentence = "In the dark, Mrs. Lin gave Mei the key and left."
    expect(page.locator("blockquote")).to_have_text(sentence)
    expect(page.locator("mark")).to_have_text(["gave Mei the key"] * 2)

    history = page.locator(".history .step", has_text="holder")
    steps = ["holder: Lin Zheng", "holder: Lin Zheng → Mei", "holder: Mei → Shen Yan"]
    expect(history).to_have_text(steps)
    history.last.click()
    expect(page.locator(".evidence")).to_contain_text("No words were quoted")
    expect(page.locator("blockquote")).to_have_count(0)


def test_each_member_of_a_set_has_its_own_sentence(tide_bell, show):
    page = show()
    row(page, "char:ilse").get_by_text("the bell was silenced on purpose").click()
    expect(page.locator("blockquote")).to_have_text("No sleeping man had done this.")
    expect(page.locator("#inspector")).not_to_contain_text("holder of")
    page.get_by_role("slider").fill("13")
    expect(page.locator("#inspector")).to_contain_text("holder of the ledger, since event 13")


def test_an_imported_value_shows_its_file_and_line(cli, show):
    Path("plants.csv").write_text("id,height\nfern,30\nmoss,2\n")
    assert cli("import", "tale.db", "plants.csv", "--type", "plant", "--key", "id").status == 0
    page = show()
    row(page, "plant:moss").get_by_role("button", name="2").click()
    expect(page.locator(".evidence")).to_contain_text("plants.csv, line 3")


def test_an_ingested_scene_names_its_place_in_the_manuscript(cli, world, endpoint, show):
    endpoint.script(reading({}))
    Path("draft.md").write_text("# Chapter 1\n\nIt rained.\n")
    assert cli("ingest", "tale.db", "draft.md", *endpoint.flags).status == 0
    expect(show("tab=state").locator("#scene")).to_contain_text("Chapter 1, draft.md, line 3")


def test_bars_span_the_events_for_which_a_value_was_held(world, show):
    world.apply(handover(LIN, MEI))
    world.apply({"text": "Nothing happens."})
    world.apply(tx(change(KEY, "holder", SHEN), change(KEY, "holder", LIN)))
    world.apply({"deletes": [KEY]})
    lane = show("tab=timeline").locator(".lane", has_text="the black key")
    expect(lane.locator(".bar")).to_have_text(["Lin Zheng", "Mei", "Shen Yan", "Lin Zheng"])
    track = lane.locator("div").bounding_box()
    boxes = [bar.bounding_box() for bar in lane.locator(".bar").all()]
    edges = [x for box in boxes for x in (box["x"], box["x"] + box["width"])]
    events = [1 + 5 * (x - track["x"]) / track["width"] for x in edges]
    assert events == pytest.approx([1, 2, 2, 4, 4, 4.5, 4.5, 5], abs=0.05)


def test_rejections_come_with_their_evidence_whatever_their_shape(tide_bell, show):
    with World.open("tale.db") as world:
        world.apply_many([["not", "a", "mapping"], {"text": 7}])
    page = show("tab=rejections")
    expect(page.locator("#panel article")).to_have_count(5)
    first = page.locator("#panel article").first
    expect(first).to_contain_text("Corvin has the tower key (since event 4), but this")
    expect(first.locator("q").first).to_have_text("Osk gave up the key")
    first.get_by_role("button", name="event 4").click()
    expect(page.locator("#scene")).to_contain_text("Corvin climbed the tower")
    page.get_by_role("slider").fill("17")
    page.get_by_role("button", name="then 1 rejection").click()
    expect(page.locator("#scene")).to_contain_text("The dead do not travel")


def test_the_story_scrolls_to_the_slider(tide_bell, show):
    page = show("tab=story&at=1")
    page.get_by_role("slider").fill("17")
    expect(page.locator("#panel").get_by_text("The tide closed over him")).to_be_in_viewport()


def test_it_works_by_keyboard_alone(tide_bell, show):
    page = show()
    focus, press = page.locator(":focus"), page.keyboard.press
    for key in ["Tab", "Tab", "Tab", "Home", *["ArrowRight"] * 3, "]", "]", "["]:
        press(key)
    expect(page.get_by_role("slider")).to_have_value("5")
    press("/")
    page.keyboard.type("tower key")
    for key in ["Tab", "Tab", "Tab", "ArrowDown", "ArrowRight"]:
        press(key)
    expect(focus).to_have_text("Corvin")
    press("Enter")
    expect(focus.locator("mark")).to_have_text("Osk gave up the key")
    for key in ["Escape", "[", "["]:
        press(key)
    expect(focus).to_have_text("Osk")
    for key in ["/", "Shift+Tab", "ArrowRight", "Enter"]:
        press(key)
    expect(page.get_by_role("tab", selected=True)).to_have_text("Bible")
    expect(focus).to_have_text("Bible")


def test_the_address_keeps_the_place_and_a_wrong_one_is_harmless(tide_bell, show):
    page = show("tab=nowhere&at=999&entity=char:nobody&step=x&page+state+obj=x@&sort+state+obj=1")
    expect(page.get_by_role("slider")).to_have_value("20")
    page.get_by_role("slider").fill("4")
    row(page, "obj:key").get_by_role("button", name="Corvin").click()
    expect(page).to_have_url(re.compile("at=4&entity=obj%3Akey&step="))
    page.reload()
    expect(page.locator("blockquote")).to_contain_text("Osk gave up the key")


def test_it_follows_the_systems_theme_and_fits_a_phone(tide_bell, show):
    page = show(color_scheme="dark", viewport={"width": 360, "height": 700})
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 24, 28)")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 244, 237)")
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, tab.text_content()


def test_stored_text_stays_text_in_every_view(show):
    markup = "</title></script><!--<script><img src=x onerror=alert(2)> $content &amp;"
    hero, field = f"<b>:{SCRIPT}", "<i>"
    rule = {"id": markup, "rule": markup, "check": {"type": "exists", "object": hero, "field": "x"}}
    cast = {hero: {"name": SCRIPT, "__proto__": markup}, "constructor:toString": {field: hero}}
    domain = {"name": markup, "description": markup, "entities": cast, "constraints": [rule]}
    with World.create("tale.db", domain, allow_violations=True) as world:
        told = {"text": markup, "id": markup, "operation": markup}
        assert world.apply(tx(change(hero, field, markup, quote=markup), **told), by=markup).ok
        assert not world.apply(tx(change(hero, field, 1, from_=SCRIPT), text=markup), by=markup).ok

    page = show()
    assert page.title() == f"{markup} · canonlog"
    row(page, hero).get_by_role("button", name=SCRIPT, exact=True).click()
    expect(page.locator("#inspector h2")).to_have_text(SCRIPT)
    expect(page.locator("#inspector")).to_contain_text(f"__proto__{markup}")
    for tab in page.get_by_role("tab").all():
        tab.click()
        expect(page.locator("#panel")).to_contain_text(markup)
        assert page.locator("img, body script:not(#content)").count() == 0


def test_numbers_are_shown_exactly_and_sorted_as_numbers(show):
    fields = {"count": {"type": "int"}, "price": {"type": "decimal", "nullable": True}}
    prices = {"a": "10.50", "b": None, "c": "-2", "d": "9.000000000000000000001", "e": "-11"}
    rows = {f"row:{name}": {"price": price, "count": 2**63 - 1} for name, price in prices.items()}
    World.create("tale.db", {"types": {"row": {"fields": fields}}, "entities": rows}).close()
    page = show()
    expect(row(page, "row:d")).to_contain_text(f"{2**63 - 1}{prices['d']}")
    for order in ("ecdab", "adceb", "abcde"):
        page.get_by_role("button", name="price").click()
        expect(page.locator("tbody .entity")).to_have_text(list(order))


def test_ten_thousand_rows_are_drawn_a_page_at_a_time_with_their_violations(show):
    with World.create("tale.db", "sales-example") as world:
        deal = {"agent": "agent:east", "product": "product:p100"}
        deals = [
            {"id": f"deal:n{n}", **deal, "close_value": -1 if n % 100 == 99 else n}
            for n in range(10_000)
        ]
        assert world.apply({"creates": deals}, allow_violations=True).ok
    page = show("entity=agent:east")
    expect(page.locator("#panel")).to_contain_text("1–25 of 10,004")
    for tab in page.get_by_role("tab").all():
        tab.click()
        assert page.locator("body *").count() < 2000, tab.text_content()

    open_tab(page, "Violations 100")
    expect(page.locator("#panel .diagnostic").first).to_contain_text("never negative")
    open_tab(page, "State")
    page.get_by_role("searchbox").fill("n9999")
    expect(page.locator("td[data-violation]")).to_have_text("-1")
    page.locator("td[data-violation] button").click()
    expect(page.locator("#inspector .diagnostic")).to_contain_text("never negative")


def test_a_lane_with_more_changes_than_pixels_is_merged_until_zoomed(world, show):
    world.apply_many([handover(LIN, MEI), handover(MEI, LIN)] * 200)
    page = show("tab=timeline&query=key")
    expect(page.locator(".bar")).to_have_text("401 changes")
    page.get_by_role("button", name="50 events").click()
    expect(page.locator(".bar")).to_have_text(["Mei", "Lin Zheng"] * 25)

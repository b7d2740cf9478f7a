"""The bible, the findings and the manuscript of a novel, which a scripted reader has read."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from canonlog import World
from tests.support import novel
from tests.support.browsing import PHONE, open_tab, press
from tests.support.novel import ARRIVAL, BONES, DEATH, JIM, NAMING, RAIN, WRONG_CHEEK
from tests.support.reader import conflict, detail, member, reading
from tests.support.transactions import LIN, MEI, change, tx

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
PAGE = ["--page", "p.html"]
KIN = "🗝🗝 Mrs. Hawkins, my mother, kept the inn."
SCRIPT = novel.SCRIPT | {
    "my mother": [
        member("char:mother", "Mrs. Hawkins"),
        member(JIM, present=False),
        detail("char:mother", "Mrs. Hawkins is the mother of Jim.", "relation"),
    ],
    "had healed": [conflict("left cheek", "The cut has healed.", "change")],
    "A sign said": [
        member("char:sign", MARKUP, who=MARKUP),
        member(JIM),
        detail("char:sign", f"{MARKUP} knows Jim.", "relation"),
        detail(None, MARKUP, "time"),
        conflict("left cheek", MARKUP),
    ],
}


@pytest.fixture
def read(cli, endpoint):
    endpoint.script(reading(SCRIPT))

    def read(command, *chapters, flags=(), first=1):
        Path(f"{command}.md").write_text(novel.manuscript(chapters, first), "utf-8")
        return cli(command, "tale.db", f"{command}.md", "--json", *endpoint.flags, *flags)

    return read


def test_a_page_of_the_bible_has_what_is_known_by_the_slider_with_its_quotes(read, show):
    read("ingest", ARRIVAL, RAIN, NAMING, f"The captain's cut had healed. {DEATH}")
    page = show()
    expect(page.locator("h1")).to_have_text("tale")
    expect(page.locator(".index .entity")).to_have_text(["Billy Bones", "Jim"])
    press(page, "Billy Bones")
    entry = page.locator(".bible article")
    expect(entry).to_contain_text("Also called the captain")
    expect(entry.locator("button.cell")).to_have_text(["1", "3", "4"])
    expect(entry).to_contain_text("Is Billy Bones alive? no since ch. 4")
    cut = entry.locator(".detail", has_text="has a cut")
    expect(cut).to_contain_text("ch. 1, line 3 · no longer so from ch. 4")
    sentence = "The captain came in June, with a cut on his left cheek."
    expect(cut.locator("blockquote")).to_have_text(sentence)

    page.get_by_role("slider").fill("2")
    expect(page.locator("#chapter")).to_have_text("Ch. 1")
    expect(entry.locator("h2")).to_have_text("the captain")
    expect(entry.locator("button.cell")).to_have_text(["1"])
    statements = ["The captain has a cut on his left cheek.", "the captain has the chart"]
    expect(entry.locator(".statement")).to_have_text(statements)
    expect(cut).not_to_contain_text("no longer")

    press(page, "ch. 1, line 3")
    expect(page.locator(".manuscript mark")).to_have_text(sentence)
    page.go_back()
    press(page, "the chart")
    expect(entry.locator("blockquote")).to_have_text("He kept the chart.")
    page.get_by_role("slider").fill("5")
    expect(entry.locator(".toggle b")).to_have_text(["As things stand", "Earlier"])
    said = ["Jim has the chart since ch. 4", "Billy Bones has the chart from ch. 1"]
    expect(entry.locator(".detail > p")).to_have_text(said)


def test_the_bible_follows_merges_and_corrections_and_can_be_searched(cli, read, show):
    read("ingest", ARRIVAL, KIN)
    [cut] = cli("why", "tale.db", BONES, "--json").json["details"]
    cli("correct", "tale.db", cut["id"], "The cut is from a sabre.")
    assert cli("merge", "tale.db", "Mrs. Hawkins", BONES).status == 0
    page = show("at=2")
    expect(page.locator(".index .entity")).to_have_text(["Mrs. Hawkins", "Jim"])
    page.get_by_role("searchbox").fill("sabre")
    expect(page.locator(".detail blockquote")).to_contain_text("on his left cheek")


def test_story_time_has_the_dates_and_events_of_each_chapter(read, show):
    read("ingest", ARRIVAL, DEATH)
    page = show()
    press(page, "Story time")
    expect(page.locator(".stop h3")).to_have_text(["Chapter 1", "Chapter 2"])
    expect(page.locator(".when .statement")).to_have_text("It is June.")
    page.get_by_label("Whose timeline").select_option(label="Jim")
    expect(page.locator(".statement")).to_have_text(["It is June."])


def test_story_time_goes_by_the_clock_and_puts_a_flashback_where_it_happened(world, show):
    for day, text in [(2, "Lin woke."), (5, "Mei left.")]:
        world.apply(tx(change("clock:story", "day", day), text=text))
    assert world.apply({"text": "Lin had dreamt of Mei.", "as_of": 2}).ok
    stops = show("tab=bible&subject=time").locator(".stop")
    expect(stops.locator("h3")).to_have_text(["day 2", "day 5"])
    expect(stops.first.locator(".statement")).to_have_text(["Lin woke.", "Lin had dreamt of Mei."])
    expect(stops.first).to_contain_text("flashback")


def test_the_picture_has_a_line_for_each_relation_so_far(read, show):
    read("ingest", ARRIVAL, KIN)
    page = show("subject=relations")
    expect(page.locator(".person")).to_have_text(["Jim", "Mrs. Hawkins"])
    expect(page.locator(".web path")).to_have_count(1)
    expect(page.locator(".tie .statement")).to_have_text("Mrs. Hawkins is the mother of Jim.")
    press(page, "By scenes")
    expect(page.locator(".tie")).to_have_text("Jim and the captain · 1 scene")
    press(page, "As stated")
    page.get_by_role("slider").fill("2")
    expect(page.locator("#panel")).to_contain_text("No relation is known")


def test_a_field_that_refers_to_a_person_is_a_relation(show):
    fields = {"spouse": {"type": "ref", "to": "char", "nullable": True}}
    cast = {LIN: {"spouse": MEI}, MEI: {}, "char:bo": {}}
    World.create("tale.db", {"types": {"char": {"fields": fields}}, "entities": cast}).close()
    page = show("tab=bible&subject=relations")
    page.locator(".person", has_text="mei").click()
    expect(page.locator("path.lit")).to_have_count(1)
    expect(page.locator(".tie .detail")).to_have_text("lin-zheng spouse: mei")


def test_a_finding_is_marked_in_the_manuscript_beside_what_it_contradicts(cli, read, show):
    long_way = "\n\n".join(f"It rained on day {n}." for n in range(60))
    done = read("ingest", ARRIVAL, f"{KIN}\n\n{long_way}\n\n{WRONG_CHEEK}", flags=PAGE)
    [found] = done.json["diagnostics"]
    page = show(file="p.html")
    card = page.locator(".finding")
    expect(card.locator(".headline")).to_have_text("1 · Trait The cut was on the left cheek.")
    against = "The captain came in June, with a cut on his left cheek."
    expect(card.locator("mark")).to_have_text(["his right cheek", against])
    expect(card.locator("code")).to_have_text(f"canonlog dismiss tale.db {found['id']}")

    page.get_by_role("button", name="1 finding at event 3").click()
    expect(page.locator(".flag")).to_have_text("his right cheek")
    expect(page.locator(".flag")).to_be_in_viewport()
    expect(card.locator("blockquote")).to_have_text(against)
    flag, note = page.locator(".flag").bounding_box(), card.bounding_box()
    assert note["x"] > flag["x"] + flag["width"]
    assert note["y"] == pytest.approx(flag["y"], abs=20)
    press(page, "ch. 1, line 3")
    expect(page.locator("mark.current")).to_have_text(against)
    page.get_by_role("searchbox").fill("june, with a cut")
    expect(page.locator(".beat .prose")).to_have_text(against)

    cli("dismiss", "tale.db", found["id"])
    expect(show("tab=findings").locator("#panel")).to_contain_text("No contradiction was found")


def test_lint_writes_a_page_of_the_draft_though_the_manuscript_has_the_same_words(read, show):
    read("ingest", ARRIVAL, WRONG_CHEEK)
    done = read("lint", f"{RAIN} {WRONG_CHEEK}", first=2, flags=["--at", "ch:1", *PAGE])
    assert (done.status, len(done.json["diagnostics"])) == (1, 1)
    page = show(file="p.html")
    expect(page.locator(".side .link")).to_have_text(["draft, line 3", "ch. 1, line 3"])
    expect(page.locator("#chapter")).to_have_text("Ch. 1")
    open_tab(page, "Manuscript")
    expect(page.locator(".run > .prose").last).to_contain_text(RAIN)
    expect(page.locator(".flag")).to_have_text("his right cheek")


def test_what_was_not_checked_is_not_called_clean(read, show):
    read("ingest", ARRIVAL, WRONG_CHEEK, flags=["--no-check"])
    expect(show("tab=findings").locator(".lead")).to_contain_text("2 of 2 sections had no full")


def test_what_was_read_stays_text_and_fits_a_phone(read, show):
    read("ingest", ARRIVAL, f"A sign said {MARKUP} of the captain's cheek. {'x' * 200}")
    subjects = ["char:", "time", "relations", "char:img-src-x-onerror-alert-1"]
    views = [f"tab=bible&subject={subject}" for subject in subjects]
    for address in ["tab=findings", "tab=manuscript&chapter=1", *views]:
        page = show(address, **PHONE)
        expect(page.locator("#panel")).to_contain_text(MARKUP)
        assert page.locator("img, body script:not(#content)").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address

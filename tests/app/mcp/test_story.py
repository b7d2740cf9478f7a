"""The tools that answer from a manuscript, which a scripted reader has ingested."""

from pathlib import Path

import pytest

from canonlog import Detail, World
from tests.support.novel import ARRIVAL, BONES, CHART, DEATH, JIM, NAMING, SCRIPT, manuscript
from tests.support.reader import reading

CUT = "The captain has a cut on his left cheek."


@pytest.fixture
def novel(endpoint):
    endpoint.script(reading(SCRIPT))
    Path("book.md").write_text(manuscript([ARRIVAL, NAMING, DEATH]))
    with World.create("tale.db", "narrative") as world:
        world.ingest("book.md", **endpoint.settings)
        yield world


def test_search_cites_chapter_and_line_up_to_a_chapter(novel, call):
    [hit] = call("search", words="died at noon")["hits"]
    assert (hit["quote"], hit["chapter"], hit["line"]) == ("The captain died at noon.", 3, 12)
    assert call("search", words="died at noon", at="ch:2") == {"hits": []}
    assert "no chapter 9" in call("search", words="noon", at="ch:9", is_error=True)["error"]


def test_ask_uses_the_servers_model(novel, call, endpoint):
    endpoint.script({"notes": [1], "answer": "The left.", "search": None})
    reply = call("ask", question="Which cheek was cut?", at="ch:1")
    assert (reply["answer"], reply["citations"][0]["chapter"]) == ("The left.", 1)
    assert "forge" not in endpoint.said()
    call("ask", question="Which?", base_url=endpoint.url, is_error=True)


def test_state_and_why_give_chapters_and_details(novel, call):
    then = call("state", selector="the captain", at="ch:1")
    assert (then["chapter"], then["entities"][BONES]["alive"]) == (1, True)
    assert [detail["statement"] for detail in then["details"]] == [CUT]
    assert "details" not in call("state")
    death = call("why", object="Billy Bones", field="alive")
    assert (death["changes"][-1]["chapter"], "details" in death) == (3, False)
    assert [d["chapter"] for d in call("why", object="Billy Bones")["details"]] == [1, 3]


def test_details_and_the_bible_come_whole_in_pages(novel, call):
    said = [f"Jim has freckle {number}, {'very ' * 40}small." for number in range(250)]
    assert novel.apply(
        {"details": [Detail(statement=s, about=[JIM]).model_dump() for s in said]}
    ).ok

    def pages(tool, **arguments):
        found = [call(tool, **arguments)]
        while offset := found[-1]["next_offset"]:
            found.append(call(tool, offset=offset, **arguments))
        assert len(found) > 2
        return found

    assert [d["statement"] for page in pages("why", object=JIM) for d in page["details"]] == said
    novel.bible("bible.md")
    assert "".join(page["markdown"] for page in pages("bible")) == Path("bible.md").read_text(
        "utf-8"
    )


def test_the_bible_gives_one_entry(novel, call):
    entry = call("bible", entity="the sailor")["markdown"]
    assert "### Billy Bones" in entry and CUT in entry and "### Jim" not in entry
    call("bible", entity="Silver", is_error=True)


def test_merge_writes_as_the_agent(novel, call):
    seq = novel.apply({"creates": [{"id": "obj:map", "name": "the map"}]}).seq
    assert call("merge", keep=CHART, other="the map", dry_run=True)["ok"] and novel.seq == seq
    assert call("merge", keep=CHART, other="the map")["seq"] == seq + 1
    assert (list(novel.state("the map")), next(novel.log(seq + 1)).by) == ([CHART], "agent")


def test_a_merge_does_not_get_round_a_rule(call):
    rule = {"id": "people", "for": "order", "when": "changed(approved)", "check": 'by != "agent"'}
    domain = {
        "types": {"order": {"fields": {"approved": {"type": "bool", "default": False}}}},
        "constraints": [rule],
        "entities": {"order:big": {}, "order:small": {"approved": True}},
    }
    World.create("tale.db", domain).close()
    refused = call("merge", keep="order:big", other="order:small", is_error=True)
    assert ("people", "order:big") in [
        (d["constraint"], d["object"]) for d in refused["diagnostics"]
    ]

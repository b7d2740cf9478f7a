import re
import shlex
from pathlib import Path

import pytest

from canonlog import InputError
from canonlog.engine.llm import read_config
from tests.support.books import FILLER, HANDOVER, key_plan, save, simulated
from tests.support.endpoint import error
from tests.support.pages import ROOT
from tests.support.transactions import KEY

PAGE = (ROOT / "docs" / "books.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


@pytest.fixture
def book(cli, world):
    """Runs `canonlog book` on the worked world, in which a plan is loaded."""

    def book(command, *arguments):
        return cli("book", command, "tale.db", *arguments)

    assert book("new", "--premise", "A key.", "--words", 240).status == 0
    assert book("load", save(key_plan())).status == 0
    return book


def test_the_documented_examples_run(cli, endpoint):
    endpoint.script(simulated)
    Path("plan.yaml").write_text(blocks("yaml")[0])
    for line in "".join(blocks("sh")[:2]).splitlines():
        line = line.replace("http://localhost:11434/v1", endpoint.url)
        done = cli(*shlex.split(line)[1:])
        assert done.status == 0, done.err
    assert "Lin has the black key" in done.out
    assert Path("tale.epub").is_file()
    Path("canonlog.toml").write_text(blocks("toml")[0])
    assert read_config().tiers.fast.model == "small-model"


def test_a_failed_beat_is_shown_and_made_again(cli, book, endpoint):
    endpoint.script(lambda r: FILLER if "This passage: Lin Zheng hands" in str(r) else simulated(r))
    done = book("run", *endpoint.flags, "--attempts", 1)
    assert (done.status, f"{HANDOVER} failed" in done.out) == (1, True)
    assert "not in the book" in book("show", "1.1").out
    assert "1 failed" in book("status").out
    assert (book("audit").status, book("export", "b.md").status) == (1, 1)

    endpoint.script(simulated)
    assert book("redo", "root", "--failed", "--note", "Show it.", *endpoint.flags).status == 0
    assert book("show", "1.1", "--json").json["changes"][0]["status"] == "confirmed"
    assert "confirmed" in cli("why", "tale.db", f"{KEY}.holder").out
    assert book("accept", "1.1").status == 2


@pytest.mark.parametrize(("domain", "words"), [("narrative", 12_000), ("manual", 5000)])
def test_the_estimate_is_near_what_a_run_then_costs(cli, endpoint, domain, words):
    Path("canonlog.toml").write_text("[prices.scripted]\ninput = 1\noutput = 4\n")
    endpoint.script(simulated)
    cli("book", "new", "b.db", "--premise", "A key.", "--words", words, "--domain", domain)
    expected = cli("book", "estimate", "b.db", "--model", "scripted", "--json").json["total"]
    assert cli("book", "run", "b.db", *endpoint.flags).status == 0
    actual = cli("book", "audit", "b.db", "--json").json["total"]
    for key in ("calls", "prompt_tokens", "completion_tokens", "cost"):
        assert expected[key] == pytest.approx(actual[key], rel=0.25), key
    assert actual["calls"] <= 5 * words / 1000 and actual["largest_call"] < 8000
    assert cli("book", "estimate", "b.db", "--json").json["total"]["calls"] == 0


def test_a_sample_of_voice_reaches_the_writer(cli):
    Path("me.md").write_text("I count *spoons*. Nobody else will.")
    new = ["book", "new", "b.db", "--premise", "A key.", "--words", 240]
    assert cli(*new, "--voice", "absent.md").status == 2
    cli(*new, "--domain", "narrative-example", "--voice", "me.md")
    cli("book", "load", "b.db", save(key_plan()))
    assert "Nobody else will." in cli("book", "show", "b.db", "1.1", "--prompt").out


def test_a_written_book_is_searched_asked_and_linted_as_an_ingested_one(cli, book, world, endpoint):
    endpoint.script(simulated)
    book("run", *endpoint.flags)
    [hit, *_] = cli("search", "tale.db", "So Mei has the black key", "--json").json["hits"]
    line = book("show", "2", "--text", "--json").json["text"].split("\n")[hit["line"] - 1]
    assert (hit["chapter"], hit["quote"] in line) == (2, True)
    early = cli("search", "tale.db", "black key", "--at", "ch:1", "--json").json["hits"]
    assert {each["chapter"] for each in early} - {None} == {1}

    def cite(request):
        note = re.search(r"^(\d+)\. .*So Mei has", request["messages"][1]["content"], re.M)
        return {"notes": [int(note[1])], "answer": "Mei.", "search": None}

    endpoint.script(cite)
    answer = cli("ask", "tale.db", "Has Mei the black key?", *endpoint.flags, "--json").json
    assert answer["citations"][0]["chapter"] == 2
    endpoint.script(simulated)
    Path("next.txt").write_text("Mei looked at the black key.")
    assert cli("lint", "tale.db", "next.txt", *endpoint.flags).status == 0
    assert "So Mei has" in str(endpoint.requests[-1])
    assert "(ch. 2, line" in world.bible_text()


def test_an_ingested_book_has_a_bible_too(cli, world, endpoint):
    endpoint.script(simulated)
    Path("tale.md").write_text(f"# Dusk\n\n{FILLER}\n\n# Dawn\n\nMei slept.")
    assert cli("ingest", "tale.db", "tale.md", *endpoint.flags).status == 0
    bible = cli("book", "bible", "tale.db", "--json").json
    chapters = [{"title": "Dusk", "words": 18}, {"title": "Dawn", "words": 2}]
    assert (bible["macro_arc"][0]["chapters"], KEY in bible["global_entities"]) == (chapters, True)


def test_a_refused_brief_leaves_no_world(cli):
    Path("open.yaml").write_text("name: open")
    done = cli("book", "new", "b.db", "--premise", "A.", "--words", 500, "--domain", "open.yaml")
    assert (done.status, Path("b.db").exists()) == (2, False)


def test_a_beat_is_revised_and_the_cost_is_shown_first(book, endpoint):
    endpoint.script(simulated)
    book("run", *endpoint.flags)
    endpoint.script({"beats": [{"instruction": "Lin Zheng keeps it."}]}, simulated)
    tried = book("revise", "1.1", "Lin keeps the key.", "--dry-run", *endpoint.flags)
    assert (tried.status, book("export", "b.md").status) == (0, 0)
    assert f"{HANDOVER} planned again, to patch" in tried.out
    assert "this no longer comes about here: Shen Yan has the black key" in tried.out
    endpoint.script(error(401, "no"))
    done = book("revise", "1.1", "Lin keeps the key.", "--plan-only", *endpoint.flags)
    assert "- obj:black-key.holder becomes char:shen-yan" in done.err
    assert re.search(
        r"1 must be patched and 0 written: about \d+ calls and [\d,]+ tokens", done.err
    )
    assert (done.status, "`canonlog book run` patches" in done.out) == (0, True)
    assert "the author asks: Lin keeps the key." in book("show", "1.1").out
    endpoint.script(simulated)
    assert book("run", *endpoint.flags).status == 0


def test_a_revision_that_the_endpoint_stops_can_be_abandoned(book, endpoint):
    endpoint.script(error(401, "no"))
    assert book("revise", "1.1", "Lin keeps the key.", *endpoint.flags).status == 3
    assert f"{HANDOVER} is being revised" in book("status").out
    assert (book("abandon").status, book("abandon").status) == (0, 2)


def test_the_authors_text_is_offered_as_a_revision_and_read_once(book, endpoint):
    endpoint.script(simulated)
    Path("mine.txt").write_text(f"{FILLER}\n\nSo Mei has the black key.\n")
    offered = book("edit", "1.1", "mine.txt", *endpoint.flags).out
    assert "+ obj:black-key.holder becomes char:mei" in offered
    command = shlex.split(re.search(r"`canonlog book edit tale.db (.*?)`", offered)[1])
    done = book("edit", *command, "--plan-only", *endpoint.flags, "--json")
    assert done.json["revision"]["replanned"][0] == HANDOVER
    assert book("audit", "--json").json["levels"]["reading"]["calls"] == 1
    assert book("show", "1.1", "--text").out == Path("mine.txt").read_text()


def test_the_authors_text_outlives_a_failure_of_the_reader(book, endpoint):
    endpoint.script("rubbish")
    Path("mine.txt").write_text("Lin Zheng gave Shen Yan the black key.\n")
    assert book("edit", "1.1", "mine.txt", *endpoint.flags).status == 3
    assert book("show", "1.1", "--text").out == Path("mine.txt").read_text()


def test_python_follows_a_book_from_branch_to_branch(world, endpoint):
    endpoint.script(simulated)
    world.book.new("A key.", 240)
    world.book.load(key_plan())
    assert world.book.run(**endpoint.settings).ok
    world.rename("Shen Yan", "Wei Lan")
    assert (world.branch, "Wei Lan" in world.book.text("1.1")) == ("revision-1", True)
    assert world.book.edit("1.1", "So Mei has the black key.", **endpoint.settings).implied
    assert world.book.revise("1.1", **endpoint.settings).ok
    assert (world.branch, world.why(KEY, "holder")[1].new) == ("revision-2", "char:mei")
    world.book.extend(600)
    assert world.book.run(prose_check="off", **endpoint.settings).ok
    assert set(world.book.status().values()) == {"completed"}
    world.book.export("tale.md")
    assert "Chapter 3" in Path("tale.md").read_text()
    with pytest.raises(InputError, match="until must be one of"):
        world.book.run(until="dawn")


def test_the_example_storys_plan_loads(cli):
    cli("book", "new", "b.db", "--premise", "A key.", "--words", 12000)
    loaded = cli("book", "load", "b.db", ROOT / "examples/postage-due/plan.yaml", "--json").json
    assert len(loaded["to_write"]) == 12

import json
from pathlib import Path

import pytest

from canonlog.benchmark.reading.books import PlantedBook, books_in, build_held_out
from canonlog.benchmark.reading.grading import PlantedDraft
from canonlog.engine.errors import InputError
from tests.support.reader import conflict, detail, member, reading

CANON = "Ann had green eyes. She kept a grey mare.\n\nTom was her brother. He was a smith.\n"
CLEAN = "Ann shut her eyes and slept.\n\nTom rode the mare home.\n\nIt rained all night.\n"
EDITS = {
    "her eyes": "her brown eyes",
    "Tom rode the mare": "Her cousin Tom\nrode the black mare",
    "all night": "all night, and Tom lied that he was a king",
}
KEY = {
    "errors": [
        {"kind": "trait", "line": 1, "quote": "brown eyes", "why": "Green."},
        {"kind": "relation", "line": 3, "quote": "Her cousin Tom", "why": "Brother."},
        {"kind": "object", "line": 4, "quote": "the black mare", "why": "Grey."},
    ],
    "decoys": [{"line": 6, "quote": "he was a king", "why": "A lie."}],
}
SCRIPT = {
    "had green eyes": [member("char:ann", "Ann"), detail("char:ann", "Ann has green eyes.")],
    "brown eyes": [conflict("green eyes")],
}


@pytest.fixture
def book(tmp_path) -> PlantedBook:
    edits = [{"old": old, "new": new} for old, new in EDITS.items()]
    recipe = KEY | {"source": "novel.txt", "canon": [1, 3], "draft": [4, 8], "edits": edits}
    (tmp_path / "ann.json").write_text(json.dumps(recipe))
    (tmp_path / "novel.txt").write_text(CANON + CLEAN)
    [built] = build_held_out(tmp_path, tmp_path / "books", recipes=tmp_path)
    return built


def rival(request):
    """Scripted: it reports the decoy where there is one, and else the rain."""
    said = "he was a king" if "a king" in request["messages"][1]["content"] else "It rained"
    return {"contradictions": [{"quote": said, "words": said, "against": "smith", "why": "No."}]}


@pytest.fixture
def bench(cli, endpoint, book):
    endpoint.script(reading(SCRIPT, otherwise=rival))
    command = "bench", "continuity", str(book.folder.parent), "--out", "work"
    return lambda *flags: cli(*command, *flags)


def test_a_recipe_gives_the_canon_and_both_drafts(book, tmp_path):
    assert [book.file(part).read_text() for part in ("canon", "clean")] == [CANON, CLEAN]
    assert "Her cousin Tom\nrode the black mare home." in book.file("planted").read_text()
    (tmp_path / "novel.txt").write_text("A preface.\n\n\n\n" + CANON + CLEAN)
    with pytest.raises(InputError, match="not the edition"):
        build_held_out(tmp_path, tmp_path / "others", recipes=tmp_path)
    with pytest.raises(InputError, match="--book takes ann, and not bob"):
        books_in(book.folder.parent, ["bob"])


@pytest.mark.parametrize(
    ("finding", "kinds"),
    [
        ({"quote": "Ann shut her brown eyes and slept.", "words": "slept"}, ["trait"]),
        ({"quote": "ann shut … “her brown eyes and slept”"}, ["trait"]),
        ({"quote": "Her cousin Tom rode the black mare home.", "words": "black"}, ["object"]),
        ({"quote": "Her cousin Tom rode the black mare home.", "words": "home"}, []),
        ({"quote": "Tom lied that he was", "words": "Tom"}, ["decoy"]),
        ({"quote": "Tom", "line": 6}, ["decoy"]),
        ({"quote": "Words that are not there."}, []),
        ({"quote": ""}, []),
    ],
)
def test_a_finding_must_touch_the_sentence_or_one_of_several_its_words(book, finding, kinds):
    assert [each.kind for each in PlantedDraft(book).hit_by(finding)] == kinds


def test_each_arm_is_graded_and_a_second_run_needs_no_model(bench, endpoint):
    first = bench("--json", *endpoint.flags).json
    whole, retrieval, canonlog = first["arms"]
    assert canonlog["found"] == {"trait": 1}
    assert [each["line"] for each in canonlog["missed"]] == [3, 4]
    assert canonlog["false"] == canonlog["decoys_flagged"] == []
    for arm in whole, retrieval:
        assert (arm["found"], len(arm["decoys_flagged"]), len(arm["false"])) == ({}, 1, 1)
        assert (arm["calls"], arm["whole_tokens"]) == (2, whole["tokens"])
    assert len(endpoint.requests) == 1 + sum(arm["calls"] for arm in first["arms"])
    endpoint.requests.clear()
    assert bench("--json").json == first
    assert "“the black mare” Grey." in bench().out
    assert not endpoint.requests


def test_steps_can_be_run_apart_and_keep_their_replies(bench, endpoint):
    only = "--arm", "canonlog", *endpoint.flags
    assert "--step read first" in bench("--step", "clean", *only).err
    assert "tokens per" in bench("--step", "read", *only).out
    [row] = bench("--step", "clean", "--json", *only).json["books"]
    assert (row["drafts"], row["false"], "found" in row) == (1, [], False)
    endpoint.requests.clear()
    Path("work/ann/canonlog-read/result.json").unlink()
    assert bench("--step", "read", "--json", *only).json["reading"]["ann"]["largest_call"] > 0
    assert not endpoint.requests

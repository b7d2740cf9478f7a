import csv
import io
from pathlib import Path
from unittest.mock import ANY

import openpyxl
import pytest

from canonlog import World

FIELDS = {
    "text": "text", "n": "int", "x": "float", "price": "decimal", "day": "date", "ok": "bool",
    "kind": {"type": "enum", "values": ["NA", "Big", 7], "nullable": True},
    "to": {"type": "ref", "to": "item", "nullable": True},
    "any": {"type": "ref", "nullable": True},
    "tags": {"type": "set", "of": "text"},
    "near": {"type": "set", "of": "ref", "to": "item"},
}  # fmt: skip
AWKWARD = [
    {"id": "item:007", "text": "=1+1", "n": -(2**63), "x": 0.1 + 0.2, "price": "1.234"},
    {"id": "item:=a", "text": "'=quoted", "day": "1850-01-02", "to": "item:007", "kind": "NA"},
    {"id": "item:a/b, c", "text": 'a"b\n\x1b_x000D_', "tags": ["a;b", "[c]", "7"], "kind": 7},
    {"id": "item:no", "ok": False},
    {"id": "item:item:x", "text": "-5", "near": ["item:007", "item:a/b, c"], "any": "item:=a"},
    {"id": "item:2.0", "text": "NA", "price": "12345678901234567890.12", "to": "item:item:x"},
    {"id": "item:é", "name": "+47 1", "x": 1e-30, "day": "2024-03-05", "aliases": ["Acme, Inc."]},
]  # fmt: skip
FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl"]


def fill(creates):
    with World.open("w.db") as world:
        assert world.apply({"creates": creates}).ok


@pytest.mark.parametrize("file_format", FORMATS)
def test_an_export_gives_a_new_world_the_same_entities(shop, cli, file_format):
    shop.create(item=FIELDS)
    fill(AWKWARD)
    state = shop.state()
    assert cli("export", "w.db", f"items.{file_format}", "--json").json["rows"] == len(AWKWARD)
    Path("w.db").unlink()
    shop.create(item=FIELDS)
    run = cli("import", "w.db", f"items.{file_format}")
    assert run.status == 0, run.out
    assert shop.state() == state


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("file_format", FORMATS)
def test_export_then_import_changes_nothing(shop, cli, file_format, is_open):
    shop.create() if is_open else shop.create(item=FIELDS)
    unseen = [
        {"id": "item:p", "text": " a\r\n", "tags": []},
        {"id": "item:q", "text": "", "n": None},
    ]
    fill([*AWKWARD, *unseen])
    cli("export", "w.db", f"items.{file_format}")
    run = cli("import", "w.db", f"items.{file_format}", "--json")
    assert (run.json["ok"], run.json["seq"]) == (True, None), run.out


def test_the_first_key_still_fits_an_export(shop, cli):
    shop.load("code,n\na,1\n")
    exported = cli("export", "w.db").out
    assert exported.startswith("id,code,n,canonlog_export\r\na,a,1,event 2 (")
    assert shop.load(exported, "--key", "code").json["unchanged"] == 1
    assert shop.load("id,code,n\nb,a,1\n", "--key", "code").status == 1


def test_text_is_never_a_formula(shop, cli):
    shop.create(item={"text": "text", "n": "int"})
    fill([{"id": "item:a", "text": "=SUM(A1)", "n": -5}])
    assert list(csv.reader(io.StringIO(cli("export", "w.db").out)))[1][:3] == [
        "a",
        "'=SUM(A1)",
        "-5",
    ]
    cli("export", "w.db", "out.xlsx")
    cells = openpyxl.load_workbook("out.xlsx")["item"][2]
    assert [(cell.value, cell.data_type) for cell in cells[1:3]] == [("=SUM(A1)", "s"), (-5, "n")]


def test_export_of_the_past_and_of_several_types(shop, cli):
    shop.load("id,n\na,1\n")
    shop.load("id,n\na,2\nb,3\n")
    past = cli("export", "w.db", "--at", 2, "--format", "jsonl").lines
    assert past == [{"id": "a", "n": 1, "canonlog_export": ANY}]
    chosen = cli("export", "w.db", "--where", "n>2", "--json").json
    assert chosen == {"item": [{"id": "b", "n": 3, "canonlog_export": ANY}]}
    shop.load("id,n\nx,1\n", "--extend", name="boxes.csv")
    assert "choose with --type from box, item" in cli("export", "w.db", "all.csv").err
    assert cli("export", "w.db", "all.xlsx").status == 0
    assert cli("import", "w.db", "all.xlsx", "--json").json["unchanged"] == 3
    assert "never overwritten" in cli("export", "w.db", "w.db", "--format", "json").err


@pytest.fixture
def stocked(shop):
    shop.create(item=FIELDS, box={"size": "int"})
    fill(
        [
            {"id": "item:a", "name": "Salt and Pepper", "price": "9.50", "kind": "Big"},
            {"id": "item:b", "price": "100", "to": "item:a", "day": "2024-03-05", "tags": ["x"]},
            {"id": "item:c", "to": "item:b", "ok": True},
            {"id": "box:d", "size": 1},
        ]
    )
    return shop


@pytest.mark.parametrize(
    ("condition", "keys"),
    [
        ("price=9.5", "a"),
        ("price > 10", "b"),
        ("price>1 and kind != big", "b"),
        ("price=", "c"),
        ("name=Salt and Pepper", "a"),
        ("name~PEPPER", "a"),
        ("to='salt and pepper'", "b"),
        ("to.to.kind=Big", "c"),
        ("day<=5 March 2024", "b"),
        ("tags=x", "b"),
        ("ok=yes", "c"),
        ("size>=1", "d"),
        ('{"any": [{"type": "exists", "field": "ok"}, {"type": "exists", "field": "day"}]}', "bc"),
    ],
)
def test_where(stocked, condition, keys):
    assert "".join(entity_id[-1] for entity_id in stocked.state("--where", condition)) == keys


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("prise=1", 'did you mean "price"'),
        ("kind=Bigg", 'did you mean "Big"'),
        ("price=lots", "not a number"),
        ("day>01/02/2024", "YYYY-MM-DD"),
        ("name>a", "needs a number or a date"),
        ("price", "not a condition"),
        ("to=nobody", "no entity"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_an_error_and_not_an_empty_result(
    stocked, condition, words
):
    run = stocked.cli("state", "w.db", "--where", condition)
    assert run.status == 2
    assert words in run.err


def test_only_an_import_advises_null(stocked):
    assert "--null" not in stocked.cli("state", "w.db", "--where", "kind=N/A").err
    assert '--null "N/A"' in stocked.said(stocked.load("id,kind\nz,N/A\n"))


def test_each_list_of_a_json_file_shares_one_warning_about_its_encoding(shop):
    text = '{"cafés": [{"id": "Zoë", "in": "Besançon"}], "items": [{"id": "crème brûlée"}]}'
    run = shop.load(text, name="all.json", encoding="cp1252")
    assert shop.said(run).count("was read as Windows-1252") == 1


def test_count_sum_and_limit(stocked, cli):
    totals = cli("state", "w.db", "item:*", "--sum", "price", "--json").json
    assert (totals["count"], totals["sums"]) == (3, {"price": "109.50"})
    limited = cli("state", "w.db", "--limit", 1, "--json")
    assert (list(limited.json["entities"]), limited.err[:10]) == (["box:d"], "and 3 more")

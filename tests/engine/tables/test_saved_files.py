"""A file as people save it gives the same world as a clean one, or an error that says why not."""

import csv
import io
import json
import re
import zipfile
from datetime import datetime
from unittest.mock import Mock

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog.engine.errors import InputError
from canonlog.engine.store import scratch_world
from canonlog.engine.tables import ImportOptions, import_tables, infer
from canonlog.engine.tables.formats import workbook as xlsx
from canonlog.world.base import ignore

CLEAN = """\
id,name,zip,price,qty,day,region
A1,José Müller,01234,1234.50,1200,2024-03-25,NA
A2,"Smith, Ann",90210,-5.25,3,2024-01-02,EU
"""
WORLD = {
    "item:A1": {
        "name": "José Müller", "zip": "01234", "price": "1234.50", "qty": 1200,
        "day": "2024-03-25", "region": "NA",
    },
    "item:A2": {
        "name": "Smith, Ann", "zip": "90210", "price": "-5.25", "qty": 3,
        "day": "2024-01-02", "region": "EU",
    },
}  # fmt: skip
HEADER, FIRST, SECOND = CLEAN.splitlines()
SEMICOLONS = """\
ID; Name ;ZIP;Price;Qty;Day;Region
A1;José Müller;01234;1.234,50 €;1.200;25.03.2024;NA
A2;Smith, Ann;90210;-5,25 €;3;02.01.2024 00:00;EU
"""
RECORDS = [{"id": i.removeprefix("item:"), **fields} for i, fields in WORLD.items()]
SAVED = {
    "clean": CLEAN.encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16 with tabs": SEMICOLONS.replace(";", "\t").replace("1.200", "1200").encode("utf-16"),
    "cp1252 with semicolons": SEMICOLONS.encode("cp1252"),
    "declared separator": f"sep=;\n{SEMICOLONS}".encode(),
    "decomposed, no-break space": CLEAN.replace("é ", "e\u0301\xa0").encode(),
    "title and blanks": f"Stock,,,\nBy,Ann\n\n{HEADER}\n,,,\n{FIRST}\n  \n{SECOND}\n\n".encode(),
    "two files joined": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}".encode(),
    "separator after rows": f"{HEADER}\n{FIRST},\n{SECOND},\n".encode(),
    "separator after all": CLEAN.replace("\n", ",\n").encode(),
    "american": CLEAN.replace("1234.50,1200,2024-03-25", '"$1,234.50","1,200",3/25/2024')
    .replace("-5.25,3,2024-01-02", "($5.25),3.0,1/2/2024")
    .replace("01234", '="01234"')
    .encode(),
    "json": json.dumps(RECORDS, indent=1).encode(),
    "json in an envelope": json.dumps({"count": 2, "data": RECORDS}).encode("utf-16"),
    "json lines": "\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
}


def workbook(name="items.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return book


@pytest.mark.parametrize("is_declared", [False, True], ids=["inferred", "declared"])
@pytest.mark.parametrize("way", SAVED)
def test_the_same_world(shop, way, is_declared):
    if is_declared:
        kinds = {"zip": "text", "price": "decimal", "qty": "int", "day": "date", "region": "text"}
        shop.create(item=kinds)
    run = shop.load(SAVED[way], name="items.txt")
    assert (run.status, run.json["rows"]) == (0, 2), run.out
    assert shop.state() == WORLD


def test_a_workbook_is_read_as_it_is_shown(shop, cli):
    rows = [
        ["Stock"],
        [],
        [None, "id", "zip", "price", "day", "region", "note"],
        [None, "A1", 1234, 0.1 + 0.2, datetime(2024, 3, 25), "NA", "one_x000D_\ntwo"],
        [None, "A2", 90210, 1.234, datetime(2024, 1, 2), None, None],
    ]
    book = workbook(Notes=[["Read me"]], Items=rows)
    book["Items"]["C4"].number_format = "00000"
    book["Items"].merge_cells("F4:F5")
    book.save("items.xlsx")
    assert cli("import", "w.db", "items.xlsx").status == 0
    assert shop.state() == {
        "item:A1": {
            "zip": "01234", "price": "0.3", "day": "2024-03-25", "region": "NA", "note": "one\ntwo"
        },
        "item:A2": {"zip": "90210", "price": "1.234", "day": "2024-01-02", "region": "NA"},
    }  # fmt: skip


def test_sheets_are_chosen_by_name(shop, cli):
    workbook(Pots=[["id", "size"], ["p", 1]], Seeds=[["id", "size"], ["s", 2]])
    assert '"Seeds"' in cli("import", "w.db", "items.xlsx", "--sheet", "Seed").err
    assert "--sheet" in cli("import", "w.db", "items.xlsx", "--type", "thing").err
    assert cli("import", "w.db", "items.xlsx", "--sheet", "seeds").status == 0
    assert list(shop.state()) == ["seed:s"]


def test_a_formula_without_its_value_is_not_a_blank(cli):
    workbook(Items=[["id", "size"], ["a", "=1+1"]])
    run = cli("import", "w.db", "items.xlsx")
    assert run.status == 2
    assert "cell B2, has a formula that was never calculated" in run.err


def test_a_workbook_that_unpacks_out_of_all_proportion_is_refused(cli):
    with zipfile.ZipFile("items.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/workbook.xml", b" " * 2**25)
    assert "unpacks to 32 MB" in cli("import", "w.db", "items.xlsx").err


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('id,name,note\na,"x\ny",\nb,Smith, Ann,\nc,z,\n', ("bad-row", 4)),
        ("id,name,size\na,x,1\nb,2\nc,z,3\n", ("bad-row", 3)),
        ("id,size\na,1\nb,2\nTotal,3\n", ("bad-row", 4)),
        ("id,size\na,1\nb,2\na,3\n", ("duplicate-id", 4)),
        ("id,size\n,kg\na,1\nb,2\n", ("missing-key", 2)),
        ("id,Size,size\na,1,2\n", ("duplicate-column", None)),
        ("id,day\na,2024-03-25\nb,01/02/2024\n", ("ambiguous-date", 3)),
        ("id,day\na,25/02/2024\nb,02/25/2024\n", ("ambiguous-date", 3)),
        ("id;size\na;1,234\n", ("ambiguous-number", 2)),
        ("id\tsize\tcost\na\t1.200\t2,5\n", ("ambiguous-number", 2)),
        ('id,size\na,1.5\nb,2.5\nc,"2,5"\n', ("ambiguous-number", 4)),
        ("id,cost\na,$5\nb,€5\n", ("ambiguous-number", 3)),
        ("id,rate\na,5%\nb,5\n", ("ambiguous-number", 2)),
        ("id,size\na,1\nb,#DIV/0!\n", ("wrong-type", 3)),
        ("id,day\na,45356\n", ("wrong-type", 2)),
        ("id,born\na,25/03/55\n", ("ambiguous-date", 2)),
        ("id,size\n1.23457E+11,1\n", ("lossy", 2)),
        ("id,ean\na,x1\nb,4.00638E+12\n", ("lossy", 3)),
        ("id,name\na,Ann\nb,#REF!\n", ("lossy", 3)),
    ],
)
def test_a_doubtful_table_is_rejected_at_its_line(shop, tmp_path, content, fault):
    run = shop.load(content)
    assert (run.status, shop.errors(run)) == (1, [fault])
    assert [path.name for path in tmp_path.iterdir()] == ["items.csv"]


@pytest.mark.parametrize(
    ("content", "flags", "value"),
    [
        ("id,x\na,01/02/2024\n", ["--date-format", "DD/MM/YYYY"], "2024-02-01"),
        ("id,x\na,01/02/2024\n", ["--date-format", "dmy", "--date-format", "x=mdy"], "2024-01-02"),
        ("id,day\na,45356\n", ["--date-format", "excel"], "2024-03-05"),
        ("id,day\na,45356\n", ["--coerce", "day"], 45356),
        ("id,x\na,25/03/55\n", ["--coerce", "x"], "2055-03-25"),
        ("id;x\na;1,234\n", ["--decimal", ","], "1.234"),
        ("id;x\na;1,234\n", ["--decimal", "."], 1234),
        ("id,x\na,NA\n", ["--null", "NA"], None),
        ("id:x\na:1\n", ["--delimiter", ":"], 1),
        ("id,x\na,Москва\n".encode("cp1251"), ["--encoding", "cp1251"], "Москва"),
        ("by,me\nid,x\na,b\n", ["--header", "2"], "b"),
        ("by,me\nid,x\na,b\n", ["--key", "id"], "b"),
    ],
)
def test_an_option_settles_it(shop, content, flags, value):
    assert shop.load(content, *flags).status == 0
    assert list(shop.state()["item:a"].values()) == ([] if value is None else [value])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id,size\na,1\nb,N/A\n", '"N/A" is read as no value'),
        ("id,size\na,1\nb,2\nc,about 3\n", "taken for text"),
        ("id,name\na,Zoë\n".encode("cp1252"), "Windows-1252"),
    ],
)
def test_an_assumption_is_told(shop, content, words):
    run = shop.load(content)
    assert run.status == 0
    assert words in shop.said(run)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "id,n\n" + "a,1\n" * 9 + "id,a,b,c,d\n" + "b,1,2,3,4\n" * 20, "line 1 or 11"),
        ("t.csv", "town,2023,2024\nOslo,none,few\nBergen,1,2\n", "may be line 1 or 2"),
        ("t.csv", "a,5,2024-01-01\nb,6,2024-01-02\n", "no header"),
        ("t.csv", 'id,name\na,"open\nb,c\n', "line 2, has a quotation mark"),
        ("t.csv", "id,x\na,Москва\n".encode("cp1251"), "--encoding"),
        ("t.csv", "id,x\na,é\nb,".encode() + b"\xe9", "from line 3"),
        ("t.csv", bytes(range(8)) * 50, "binary"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "save it as XLSX"),
        ("t.xls", "<html><table>", "HTML"),
        ("t.xlsx", b"PK\x03\x04 cut short", "not a readable XLSX"),
        ("t.json", "[1, 2]", "record 1, is not one object"),
        ("t.json", '{"id": {"0": "a", "1": "b"}, "n": {"0": 1, "1": 2}}', "by column"),
        ("t.json", "[" * 100_000, "nested too deeply"),
        ("t.jsonl", '{"id": 1}\n{"id": 2, "id": 3}\n', "line 2, is unusable"),
        ("t.jsonl", '{"id": 1}\n{"id": "\\ud800"}\n', "surrogate"),
        ("t.jsonl", '{"id": 1}\n\n{"id": \n', "line 3, is not JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_is_named_with_the_cause(shop, name, content, words):
    run = shop.load(content, name=name)
    assert run.status == 2
    assert words in run.err


def test_json_keeps_what_it_knows(shop):
    records = '[{"id": 1, "at": {"city": "Oslo"}, "tags": ["a;b"], "rate": 1.234}, {"id": 2}]'
    assert shop.load(records, "--decimal", ",", name="items.json").status == 0
    first = {"at_city": "Oslo", "tags": ["a;b"], "rate": "1.234"}
    assert shop.state() == {"item:1": first, "item:2": {}}
    shop.load('{"id": 1, "rate": null}\n{"id": 2, "tags": ["c"]}', name="items.jsonl")
    assert shop.state() == {"item:1": first | {"rate": None}, "item:2": {"tags": ["c"]}}


def test_standard_input(cli, shop):
    assert cli("import", "w.db", "-", "--type", "item", stdin=CLEAN).status == 0
    assert shop.state() == WORLD


PIECES = st.sampled_from(
    [*',,;\t\n\n\r"[]{}:=\'%$*?/-. \0', "id", "name", "aliases", '"id"', "null", "1", "0", "1e999",
     "9" * 70, "01/02/03", "2024-01-01", "é", "\ufeff", "NA", '"\\ud800"', "Total", "item:", "\x1c"]
)  # fmt: skip
OPENINGS = st.sampled_from(
    ["", "id,n,d,day,to,tags\n", "id,n\na,", "id,to\na,", '{"id":1,"n":', "[{"]
)
TEXTS = st.builds(
    lambda start, rest: start + "".join(rest), OPENINGS, st.lists(PIECES, max_size=14)
)
FIELDS = {
    "n": {"type": "int"},
    "d": {"type": "decimal"},
    "day": {"type": "date"},
    "to": {"type": "ref", "to": "item"},
    "tags": {"type": "set", "of": "float"},
}


def test_any_bytes_give_a_result_or_a_diagnostic(tmp_path):
    path, outcomes = tmp_path / "items", set()

    @settings(max_examples=300)
    @given(TEXTS.map(str.encode) | st.binary(max_size=40))
    def attempt(data):
        path.write_bytes(data)
        options = ImportOptions(dry_run=True, ignore_extra=True)
        try:
            outcomes.add(import_tables(declared, [path], options, ignore).ok)
            import_tables(undeclared, [path], options, ignore)
            infer([path], options, ignore)
        except InputError:
            outcomes.add("unreadable")

    domain = {"types": {"item": {"fields": FIELDS}}}
    with scratch_world(domain) as declared, scratch_world({}) as undeclared:
        attempt()
    assert outcomes == {True, False, "unreadable"}


def test_a_damaged_workbook_gives_a_result_or_a_diagnostic(tmp_path):
    workbook("whole.xlsx", Items=[["id", "day", "n"], ["a", datetime(2024, 3, 25), 1.5]])
    with zipfile.ZipFile("whole.xlsx") as whole:
        parts = {name: whole.read(name) for name in whole.namelist()}
    outcomes = set()

    @settings(max_examples=60)
    @given(st.sampled_from([n for n in parts if "theme" not in n]), st.integers(0, 2000), PIECES)
    def attempt(name, place, piece):
        with zipfile.ZipFile("t.xlsx", "w") as damaged:
            for each, data in parts.items():
                at = place % len(data)
                damaged.writestr(
                    each, data[:at] + piece.encode() + data[at + 1 :] if each == name else data
                )
        try:
            outcomes.add(bool(infer([tmp_path / "t.xlsx"], ImportOptions(), ignore).document))
        except InputError:
            outcomes.add(False)

    attempt()
    assert outcomes == {True, False}


@pytest.mark.parametrize("delimiter", ["\t", "|"])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Halt, he cried', "Nobody moved, not once.", 'The pipe is 3"'],
        ['"Halt," he cried.', "Nobody moved."],
        ['"Halt."', "Nobody moved."],
        ["Nobody moved.", '"Halt, he cried'],
    ],
)
def test_a_file_that_quotes_nothing_keeps_its_quotation_marks(shop, texts, delimiter):
    rows = [("id", "text"), *((f"r{n}", text) for n, text in enumerate(texts))]
    assert shop.load("".join(delimiter.join(row) + "\n" for row in rows)).status == 0
    assert shop.column("text") == texts


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_tsv_file_that_quotes_is_unwrapped(shop, quoting):
    texts = ['"Halt," he cried.', "two\nlines", "a\ttab", "plain", '"Halt."']
    writer = csv.writer(text := io.StringIO(), delimiter="\t", quoting=quoting)
    writer.writerows([("id", "text"), *((f"r{n}", each) for n, each in enumerate(texts))])
    assert shop.load(text.getvalue()).status == 0
    assert shop.column("text") == texts


def test_a_strict_workbook_is_read_like_any_other(shop, cli):
    book = workbook(Items=[["id", "day", "n"], ["a", datetime(2024, 3, 25), 1.5]])
    book.iso_dates = True
    book.save("usual.xlsx")
    usual = rb"http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    with zipfile.ZipFile("usual.xlsx") as old, zipfile.ZipFile("items.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(usual, rb"http://purl.oclc.org/ooxml/\1/", old.read(name)))
    assert cli("import", "w.db", "items.xlsx").status == 0
    assert shop.state() == {"item:a": {"day": "2024-03-25", "n": "1.5"}}


def test_the_gap_before_a_stray_formatted_cell_costs_no_work(shop, cli, monkeypatch):
    book = workbook(Items=[["id", "n"], ["a", 1]])
    for stray in ("XFD2", "B50000"):
        book["Items"][stray].number_format = "0.00"
    book.save("items.xlsx")
    spies = {name: Mock(wraps=getattr(xlsx, name)) for name in ("_reporting", "_cell")}
    for name, spy in spies.items():
        monkeypatch.setattr(xlsx, name, spy)
    assert cli("import", "w.db", "items.xlsx").status == 0
    assert shop.state() == {"item:a": {"n": 1}}
    assert all(0 < spy.call_count < 20 for spy in spies.values())

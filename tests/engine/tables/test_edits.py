"""A table that comes back changes the cells that were edited, and undoes no later event."""

import csv
import io
import os
import sys
from pathlib import Path

import openpyxl
import pytest

from canonlog import World

ROOMS = "id,beds,rate,note\nr1,2,80.50,quiet\nr2,3,95,\n"


def edit(name, old, new):
    """As a person would, in the program that the file is for."""
    if name.endswith("xlsx"):
        book = openpyxl.load_workbook(name)
        [cell] = (cell for row in book.active for cell in row if str(cell.value) == old)
        cell.value = new
        book.save(name)
    else:
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new))


@pytest.fixture
def back(shop, cli):
    shop.load(ROOMS)
    return lambda name, *flags: cli("import", "w.db", name, "--type", "item", *flags, "--json")


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.json", "out.jsonl"])
def test_only_the_edited_cells_of_an_export_change(shop, cli, back, name):
    cli("export", "w.db", name)
    shop.load("id,beds,note\nr1,1,quiet\nr2,3,damp\n")
    edit(name, "quiet", "sunny")
    run = back(name)
    assert (run.json["changed"], "since the export are passed over: 2" in shop.said(run)) == (
        1,
        True,
    )
    assert (shop.column("beds"), shop.column("note")) == ([1, 3], ["sunny", "damp"])
    assert back(name).json["seq"] is None


def test_an_edit_against_a_later_event_is_refused_by_name(shop, cli, back):
    cli("export", "w.db", "out.csv")
    cli("correct", "w.db", "item:r1.note", "noisy", "--by", "ana")
    cli("correct", "w.db", "item:r2.beds", "4")
    edit("out.csv", "quiet", "sunny")
    [clash, _] = back("out.csv").json["diagnostics"]
    assert (clash["code"], clash["object"], clash["field"]) == ("clash", "item:r1", "note")
    assert (clash["line"], clash["set_by"]["seq"], clash["set_by"]["by"]) == (2, 3, "ana")
    assert back("out.csv", "--overwrite").status == 0
    assert (shop.column("note"), shop.column("beds")) == (["sunny", None], [2, 4])


def test_an_export_is_known_on_another_branch(shop, cli, back):
    cli("correct", "w.db", "item:r1.beds", "9")
    cli("export", "w.db", "out.csv")
    cli("undo", "w.db")
    cli("correct", "w.db", "item:r2.beds", "4")
    edit("out.csv", "quiet", "sunny")
    assert back("out.csv").json["changed"] == 1
    assert shop.column("beds") == [2, 4]


def test_rows_may_be_added_to_an_export_and_deleted_from_the_world(shop, cli, back):
    cli("export", "w.db", "out.csv")
    cli(
        "apply",
        "w.db",
        "-",
        stdin={"deletes": ["item:r2"], "creates": [{"id": "item:r4", "beds": 1}]},
    )
    with Path("out.csv").open("a") as file:
        file.write("r3,1,60,new\n")
    assert back("out.csv").json["created"] == 1
    assert list(shop.state()) == ["item:r1", "item:r3", "item:r4"]
    with Path("out.csv").open("a") as file:
        file.write("r4,6,,,\n")
    assert shop.errors(back("out.csv")) == [("clash", 5)]


def test_a_row_of_an_export_that_lost_a_cell_is_not_shifted(shop, cli, back):
    cli("export", "w.db", "out.csv")
    edit("out.csv", ",quiet", "")
    assert shop.errors(back("out.csv")) == [("bad-row", 2)]


def test_the_past_can_be_imported_as_it_stands(shop, cli, back):
    cli("correct", "w.db", "item:r1.beds", "9")
    cli("export", "w.db", "out.csv", "--at", 2)
    assert back("out.csv", "--map", "canonlog_export=", "--overwrite").json["changed"] == 1
    assert shop.column("beds") == [2, 3]


def test_a_pipe_gets_just_the_fields(back, monkeypatch):
    reading, writing = os.pipe()
    with (
        os.fdopen(writing, "w") as pipe,
        World.open("w.db") as world,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stdout", pipe)
        world.export("-")
    with os.fdopen(reading) as pipe:
        assert pipe.read() == ROOMS


def test_a_source_file_does_not_take_back_a_correction(shop, cli, back):
    cli("correct", "w.db", "item:r1.beds", "1")
    cli("correct", "w.db", "item:r2.note", "damp")
    assert shop.errors(shop.load(ROOMS)) == [("clash", 2), ("clash", 3)]
    assert shop.load("id,beds\nr1,5\n").json["changed"] == 1
    assert shop.load(ROOMS, "--overwrite").json["changed"] == 2


REWRITTEN = {
    "00417": "417", "4006381333931": "4.00638E+12", "+4722334455": "4722334455", "1.10": "1.1",
    "2024-03-05": "3/5/2024", "3-4": "4-Mar", "true": "TRUE", "Café": "CafÃ©",
}  # fmt: skip


def test_what_a_spreadsheet_rewrites_in_an_export_is_no_edit(shop, cli):
    shop.create(item={"code": "text", "x": "float", "to": {"type": "ref", "to": "item"}})
    rows = (f"{n:03},{code},0.12345678901234,001\n" for n, code in enumerate(REWRITTEN, start=1))
    shop.load("id,code,x,to\n" + "".join(rows))
    state = shop.state()
    header, *rows = csv.reader(io.StringIO(cli("export", "w.db").out))
    saved = [
        [int(i), REWRITTEN[code.lstrip("'")], "0.123456789", 1, stamp]
        for i, code, _, _, stamp in rows
    ]
    saved[0][2] = "7"
    csv.writer(text := io.StringIO()).writerows([header, *reversed(saved)])
    assert shop.load(text.getvalue()).json["changed"] == 1
    state["item:001"]["x"] = 7.0
    assert shop.state() == state


def test_any_other_table_may_not_strip_a_code_of_its_zeros(shop):
    shop.load("id,zip\na,00417\n")
    assert shop.errors(shop.load("id,zip\na,417\n")) == [("clash", 2)]
    assert shop.load("id,zip\na,418\n").json["changed"] == 1


def test_a_blank_never_brings_the_default_back(shop):
    fields = {
        "open": {"type": "bool", "default": True},
        "vip": {"type": "bool", "default": True, "nullable": True},
    }
    shop.create(item=fields)
    shop.load("id,open,vip\na,no,no\nb,,\n")
    run = shop.load("id,open,vip\na,N/A,no\nb,,\n")
    assert (shop.errors(run), "open cannot be cleared" in shop.said(run)) == (
        [("wrong-type", 2)],
        True,
    )
    assert shop.load("id,open,vip\na,no,\nb,,\n").json["changed"] == 1
    assert (shop.column("open"), shop.column("vip")) == ([False, True], [None, True])

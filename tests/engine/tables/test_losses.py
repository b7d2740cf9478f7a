"""A value is stored as it is meant, or refused with a way on."""

import json

import openpyxl
import pytest

from canonlog import World


@pytest.mark.parametrize(
    "content",
    [
        "id,x\na,€2.750\n",
        "id,x\na,2.500\nb,40\n",
        'id,x\na,"2,125"\nb,"1,375"\n',
        'id,x\na,"1,789 €"\n',
        "id\tx\na\t2.125\n",
        "id|x\na|2,125\n",
    ],
)
def test_three_digits_after_a_mark_are_not_guessed_at(shop, content):
    run = shop.load(content)
    assert (shop.errors(run), "--decimal" in shop.said(run)) == ([("ambiguous-number", 2)], True)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("id,x\na,2.125\nb,3\n", "2.125"),
        ("id,x\na,2.500\nb,1.250\n", "2.500"),
        ('id,x\na,"2,500"\nb,40\n', 2500),
        ("id\tx\na\t$2,125\n", "2125"),
        ("id\tx\na\t2.750 €\nb\t9,50 €\n", "2750"),
    ],
)
def test_three_digits_are_read_where_the_table_shows_how(shop, content, value):
    assert shop.load(content).status == 0
    assert shop.column("x")[0] == value


@pytest.mark.parametrize(
    ("cell", "number"), [("0042", 42), ("2E3", 2000), ("+4722334455", 4722334455)]
)
def test_a_code_is_not_made_a_number(shop, cell, number):
    shop.load("id,x\na,17\n")
    run = shop.load(f"id,x\nb,{cell}\n")
    assert (shop.errors(run), '--coerce "x"' in shop.said(run)) == ([("lossy", 2)], True)
    shop.load(f"id,x\nb,{cell}\n", "--coerce", "x")
    with World.open("w.db") as world:
        assert world.evolve({"types": {"item": {"fields": {"x": {"type": "text"}}}}}).ok
    shop.load(f"id,x\nc,{cell}\n")
    assert shop.column("x") == ["17", str(number), cell]


@pytest.mark.parametrize("later", ["id,cost\nb,9 kr\n", "id,Cost (€)\nb,9\n"])
def test_a_field_keeps_its_currency_from_import_to_import(shop, cli, later):
    shop.load("id,cost\na,£5\n")
    assert shop.load("id,cost\nc,7\nd,8 GBP\n").status == 0
    assert "in different units" in shop.said(run := shop.load(later))
    assert run.status == 1
    cli("undo", "w.db")
    cli("undo", "w.db")
    assert shop.load(later).status == 0


def test_two_files_of_one_import_have_one_currency(shop, cli):
    files = shop.write("items 1.csv", "id,x\na,5 €\n"), shop.write("items 2.csv", "id,x\nb,CHF 5\n")
    assert "items 1.csv (€) are in different units" in cli("import", "w.db", *files).out
    assert cli("import", "w.db", *files, "--coerce", "x").status == 0


@pytest.mark.parametrize(
    ("second", "faults"), [("[$$-409]0", []), ("[$¥-411]#,##0", [("ambiguous-number", 3)])]
)
def test_a_workbook_shows_its_currencies_in_the_cells_formats(shop, cli, second, faults):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["id", "x"], ["a", 9.5], ["b", 3000]):
        sheet.append(row)
    sheet["B2"].number_format, sheet["B3"].number_format = '"$"0.00;[Red]-"$"0.00', second
    book.save("items.xlsx")
    assert shop.errors(cli("import", "w.db", "items.xlsx", "--json")) == faults


def test_json_lists_keep_their_order_repeats_and_kind(shop):
    record = {"id": "a", "rolls": [6, 1, 6], "stops": ["b", "", "b"], "rates": [1, 2.5]}
    shop.load(json.dumps([record, {"id": "b", "stops": "x"}]), name="items.json")
    assert shop.state() == {
        "item:a": {"rolls": [6, 1, 6], "stops": ["b", "", "b"], "rates": ["1", "2.5"]},
        "item:b": {"stops": ["x"]},
    }
    assert shop.load('{"id": "a", "rolls": [1, 6, 6]}', name="items.json").json["changed"] == 1


@pytest.mark.parametrize(
    ("spec", "value", "words"),
    [
        (None, [{"sku": "x"}, 1], "list of objects"),
        (None, [[1, 2], [3, 4]], "or of lists"),
        (None, [1, None, 2], "no value"),
        ("text", ["x", "y"], "is a list"),
        ({"type": "set", "of": "text"}, ["x", "x"], "has repeats"),
    ],
)
def test_a_list_that_its_field_cannot_hold_is_refused(shop, spec, value, words):
    if spec:
        shop.create(item={"x": spec})
    content = json.dumps([{"id": "a", "x": value}])
    run = shop.load(content, name="items.json")
    assert (shop.errors(run), words in shop.said(run)) == ([("lossy", 1)], True)
    assert shop.load(content, "--coerce", "x", name="items.json").status == 0


def test_an_open_domain_does_not_drop_repeats(shop):
    shop.create()
    assert shop.errors(shop.load('{"id": "a", "x": [1, 1]}', name="items.json")) == [("lossy", 1)]


@pytest.mark.parametrize(
    ("cell", "flags", "stored"),
    [
        ("25.03.2024 14:05", [], "2024-03-25T14:05:00Z"),
        ("3/25/2024 12:05:09 AM", [], "2024-03-25T00:05:09Z"),
        ("25 Mar 2024 at 3 pm", [], "2024-03-25T15:00:00Z"),
        ("Mon 25 Mar 2024 23:30:00 GMT-5", [], "2024-03-26T04:30:00Z"),
        ("01/02/2024 9:00", ["--date-format", "mdy"], "2024-01-02T09:00:00Z"),
        ("45376.75", ["--date-format", "excel"], "2024-03-25T18:00:00Z"),
        ("25|03|2024 07h15", ["--date-format", "%d|%m|%Y %Hh%M"], "2024-03-25T07:15:00Z"),
    ],
)
def test_a_date_with_a_time_is_inferred_as_a_datetime(shop, cell, flags, stored):
    assert shop.load(f"id,sent_at\na,{cell}\n", *flags).status == 0
    assert shop.column("sent_at") == [stored]


@pytest.mark.parametrize(
    ("kind", "cell", "code"),
    [
        ("datetime", "01/02/2024 09:00", "ambiguous-date"),
        ("datetime", "2024-03-25 09:00 IST", "wrong-type"),
        ("datetime", "2024-03-25 25:00", "wrong-type"),
        ("date", "2024-03-25 09:00", "lossy"),
    ],
)
def test_a_time_is_neither_guessed_nor_dropped(shop, kind, cell, code):
    shop.create(item={"at": kind})
    assert shop.errors(shop.load(f"id,at\na,{cell}\n")) == [(code, 2)]


def test_a_time_is_dropped_on_request(shop):
    shop.create(item={"at": "date"})
    shop.load("id,at\na,2024-03-25 23:00 -05:00\n", "--coerce", "at")
    assert shop.column("at") == ["2024-03-25"]

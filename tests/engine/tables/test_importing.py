import csv
from pathlib import Path

import pytest

from canonlog import World

REF = {"type": "ref", "to": "item", "nullable": True}
POSITIVE = {
    "id": "positive",
    "check": {"type": "range", "object": "item:*", "field": "n", "min": 1},
}
SUMMED = {
    "id": "summed",
    "check": {
        "type": "equals",
        "object": "order:*",
        "field": "total",
        "value": {"total": "n", "over": "line:*", "by": "order"},
    },
}


def orders(shop, lines, *flags, totals="id,total\no1,3\no2,5\n"):
    if not Path("w.db").exists():
        line = {"order": {"type": "ref", "to": "order"}, "n": "int"}
        shop.create([SUMMED], order={"total": "int"}, line=line)
    files = shop.write("lines.csv", lines), shop.write("orders.csv", totals)
    return shop.cli("import", "w.db", *files, *flags, "--json")


def rejected(name="bad.csv"):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_newer_copy_records_only_what_changed_and_why_names_its_row(shop):
    shop.create(item={"n": "int", "price": "decimal", "note": "text"})
    shop.load("id,n,price,note\na,1,2.50,x\nb,2,3,y\n")
    again = shop.load("id,n,price,note\nb,2,3.00,y\na,1,2.5,x\n").json
    assert (again["seq"], again["unchanged"], shop.seq()) == (None, 2, 2)

    newer = shop.load("id,n,note\nc,3,z\na,1,x\nb,7,\n", name="items-2.csv").json
    assert [newer[key] for key in ("created", "changed", "unchanged")] == [1, 1, 1]
    with World.open("w.db") as world:
        *_, last = world.log()
        assert [(c.field, c.new) for c in last.effect.changes] == [("n", 7), ("note", None)]
        sources = [change.quote for change in world.why("item:b", "n")]
        assert sources == ["items.csv, line 3", "items-2.csv, line 4"]
        world.rebuild()
        assert [change.quote for change in world.why("item:b", "n")] == sources


def test_a_blank_takes_the_default_and_cannot_clear_what_must_have_a_value(shop):
    shop.create(item={"n": {"type": "int", "default": 5}, "m": {"type": "int"}})
    shop.load("id,n,m\na,,1\n")
    assert shop.state() == {"item:a": {"n": 5, "m": 1}}
    assert shop.errors(shop.load("id,n,m\na,,\n")) == [("wrong-type", 2)]


def test_headers_find_their_fields(shop):
    shop.create(item={"closeDate": "date", "size": "int", "parent": REF, "n": "int"})
    table = "Item ID,CLOSE DATE,Item Size,Parent ID,Count,Remark\na,2024-01-02,1,a,2,x\n"
    assert shop.errors(shop.load(table)) == [("unknown-field", None)] * 2
    assert "no table has a column" in shop.load(table, "--map", "Cuont=n").err
    assert shop.load(table, "--map", "item.count=n", "--map", "Remark=").status == 0
    assert shop.state()["item:a"] == {
        "closeDate": "2024-01-02",
        "size": 1,
        "parent": "item:a",
        "n": 2,
    }
    assert shop.load(table, "--ignore-extra").status == 0


def test_composite_keys_do_not_collide(shop):
    table = "a,b,day\nx/y,z,25/03/2024\nx,y/z,25/03/2024\nx,what?,25/03/2024\n"
    assert shop.load(table, "--key", "a,b,day").status == 0
    keys = ["x%2Fy/z", "x/what%3F", "x/y%2Fz"]
    assert list(shop.state()) == [f"item:{key}/2024-03-25" for key in keys]


def test_a_guessed_key_that_meets_no_entity_must_be_named(shop):
    shop.load("code,colour\na,red\n")
    assert "name the key" in shop.load("colour,code\nred,a\n").err


def test_a_row_keyed_by_name_is_about_the_entity_of_that_name(shop, cli):
    shop.create(item={"n": "int"})
    cli("apply", "w.db", "-", stdin={"creates": [{"id": "item:7", "name": "Big Pot"}]})
    shop.load("item,n\nbig pot,2\n")
    assert shop.state() == {"item:7": {"name": "Big Pot", "n": 2}}


def test_references_resolve_by_key_name_or_alias_even_to_later_events(shop, small_pages):
    shop.create(item={"to": REF})
    rows = "1,4,,4\n2,Two,,THE LAST\n3,Three,,final\n5,Five,,item:2\n4,the last,end; final,4.0\n"
    assert shop.load(f"id,name,aliases,to\n{rows}").json["seq"] > 3
    assert shop.column("to") == ["item:4", "item:4", "item:4", "item:4", "item:2"]
    assert shop.cli("verify", "w.db").status == 0


def test_a_misspelt_reference_is_one_cause_and_one_alias_settles_it(shop):
    shop.create(item={"to": REF})
    table = "id,to\nBig Pot,\n" + "".join(f"r{n},BigPot\n" for n in range(30))
    [cause] = shop.load(table).json["diagnostics"]
    assert (cause["count"], [e["line"] for e in cause["examples"]]) == (30, [3, 4, 5])
    assert '--alias "BigPot=Big Pot"' in cause["help"]
    assert shop.load(table, "--alias", "BigPot=Big Pot").status == 0
    assert shop.load(table + "more,bigpot\n").json["created"] == 1


def test_very_many_causes_make_a_short_report(shop):
    shop.create(item={"to": REF})
    causes = shop.load("id,to\n" + "".join(f"r{n},{n}\n" for n in range(300))).json["diagnostics"]
    assert (len(causes), sum(cause["count"] for cause in causes)) == (11, 300)


def test_rules_are_judged_at_the_end_of_all_tables(shop, small_pages):
    assert shop.errors(orders(shop, "id,order,n\nl1,o1,1\nl2,o2,5\nl3,o1,1\n")) == [
        ("constraint", 2)
    ]
    assert (shop.state(), shop.seq()) == ({}, 1)
    assert "summed" in shop.cli("rejections", "w.db", "--json").out
    assert orders(shop, "id,order,n\nl1,o1,1\nl2,o2,5\nl3,o1,2\n").status == 0

    [alone] = orders(shop, "id,order,n\nl2,o2,6\n").json["diagnostics"]
    assert (alone["object"], alone["file"], alone["line"]) == ("order:o2", "lines.csv", 2)
    assert alone["set_by"]["quote"] == "orders.csv, line 3"
    assert orders(shop, "id,order,n\nl2,o2,6\n", totals="id,total\no2,6\n").status == 0


def test_a_faulty_row_is_not_echoed_by_its_neighbours(shop):
    run = orders(shop, "id,order,n\nl1,o1,three\nl2,o2,5\n", totals="id,total\no1,3\no2,five\n")
    assert shop.errors(run) == [("wrong-type", 2), ("wrong-type", 3)]


def test_rules_on_steps_see_the_state_before_the_import(shop, small_pages):
    check = {"type": "transition", "object": "item:*", "field": "s", "allowed": {"a": ["b"]}}
    shop.create([{"id": "steps", "check": check | {"initial": "a"}}], item={"s": "text"})
    assert shop.errors(shop.load("id,s\nx,a\ny,b\n")) == [("constraint", 3)]
    shop.load("id,s\nx,a\ny,a\nz,a\n")
    assert shop.load("id,s\nx,b\ny,a\nz,b\n").status == 0
    assert shop.errors(shop.load("id,s\nx,b\ny,b\nz,a\n")) == [("constraint", 4)]


def test_totals_over_the_world_are_kept_across_events(shop, small_pages):
    amount = {"total": "n", "over": "item:*"}
    check = {"type": "range", "field": amount, "max": 10}
    shop.create([{"id": "cap", "check": check}], item={"n": "int"})
    assert shop.load("id,n\na,1\nb,2\nc,3\nd,4\n").status == 0
    assert shop.load("id,n\na,9\nb,0\nc,0\nd,0\ne,1\n").status == 0
    assert shop.errors(shop.load("id,n\nf,1\n", "--rejects", "bad.csv")) == [("constraint", None)]
    assert shop.cli("verify", "w.db").status == 0


@pytest.mark.parametrize(
    "check",
    [
        {"type": "equals", "field": "to", "value": {"field": "$id"}},
        {"type": "unique", "field": "to"},
        {"not": {"type": "not_equals", "field": "to.to", "value": {"field": "$id"}}},
    ],
)
def test_rows_with_equal_values_may_still_differ_to_a_rule(shop, small_pages, check):
    shop.create([{"id": "rule", "check": {"object": "item:*", **check}}], item={"to": REF})
    assert [code for code, _ in shop.errors(shop.load("id,to\na,a\nb,a\n"))] == ["constraint"]


def test_admitted_violations_stay_in_the_audit_until_they_are_fixed(shop, cli):
    shop.create([POSITIVE], item={"n": "int"})
    [cause] = shop.load("id,n\na,0\nb,0\nc,1\n", "--allow-violations").json["diagnostics"]
    assert (cause["severity"], cause["count"]) == ("warning", 2)
    assert shop.load("id,n\na,1\nb,0\nd,1\n").status == 0
    assert [d["object"] for d in cli("audit", "w.db", "--json").json["diagnostics"]] == ["item:b"]
    assert shop.load("id,n\ne,many\n", "--allow-violations").status == 1


def test_rejects_are_set_aside_with_all_that_depends_on_them(shop, small_pages):
    shop.create([POSITIVE], item={"n": "int", "to": REF})
    table = "id,n,to\na,1,b\nb,1,c\nc,0,\nd,x,\ne,1,\ne,2,\nf,1,,9\ng,1,e\n"
    run = shop.load(table, "--rejects", "bad.csv")
    assert (run.status, run.json["rejected"], list(shop.state())) == (0, 6, ["item:e", "item:g"])
    rows = rejected()
    assert [row["id"] for row in rows] == list("abcdef")
    assert rows[3]["rejected_from"] == "items.csv, line 5"
    assert rows[5][None] == ["9"]

    mended = Path("bad.csv").read_text().replace(",c,0,", ",c,1,").splitlines()[:4]
    assert shop.load("\n".join(mended), "--type", "item", name="bad.csv").json["created"] == 3
    assert "is being imported" in shop.load(table, "--rejects", "items.csv").err


def test_rejects_of_several_tables_leave_a_world_that_keeps_its_rules(shop):
    run = orders(shop, "id,order,n\nl1,o1,1\nl2,o1,two\nl3,o2,5\n", "--rejects", "bad.csv")
    assert (run.status, list(shop.state())) == (0, ["line:l3", "order:o2"])
    assert [row["id"] for row in rejected()] == ["l1", "l2", "o1"]


def test_a_dry_run_shows_the_changes_and_writes_nothing(shop, tmp_path):
    assert shop.load("id,n\na,1\n", "--dry-run").json["created"] == 1
    assert not Path("w.db").exists()
    shop.load("id,n\na,1\n")
    before = Path("w.db").read_bytes()
    run = shop.load("id,n\na,2\nb,x\n", "--dry-run", "--rejects", "bad.csv")
    assert run.json["sample"]["changes"] == [{"object": "item:a", "field": "n", "from": 1, "to": 2}]
    assert (Path("w.db").read_bytes(), Path("bad.csv").exists()) == (before, False)


def test_an_id_that_was_deleted_is_not_used_again(shop, cli):
    shop.load("id,n\na,1\n")
    cli("apply", "w.db", "-", stdin={"deletes": ["item:a"]})
    assert shop.errors(shop.load("id,n\na,1\n")) == [("duplicate-id", 2)]


def test_extend_adds_to_the_domain_only_if_the_rows_are_taken(shop):
    shop.create(item={"colour": {"type": "enum", "values": ["red"]}})
    assert shop.load("id,colour,n\na,RED,1\nb,blue,2\n", "--extend").status == 0
    assert shop.state()["item:a"] == {"colour": "red", "n": 1}
    assert shop.errors(shop.load("id,item\nx,a\n", name="boxes.csv")) == [("unknown-type", None)]
    seq = shop.seq()
    assert shop.load("id,item\nx,a\nx,b\n", "--extend", name="boxes.csv").status == 1
    assert shop.seq() == seq
    assert shop.load("id,item\nx,a\n", "--extend", name="boxes.csv").status == 0
    assert shop.state("box:x") == {"box:x": {"item": "item:a"}}


def test_an_open_domain_takes_any_table(shop):
    shop.create()
    shop.load("id,Zip,N,Paid\na,01234,5.5,true\n")
    assert shop.state() == {"item:a": {"zip": "01234", "n": 5.5, "paid": True}}


def test_a_column_that_ends_in_an_unfilled_field_is_not_left_out_in_silence(shop):
    shop.create(item={"price": "int"})
    table, advice = "id,List Price,Remark\na,5,fine\n", '--map "List Price=price"'
    assert advice in shop.said(shop.load(table))
    done = shop.load(table, "--ignore-extra")
    [warning] = done.json["diagnostics"]
    assert (done.status, advice in warning["help"], shop.column("price")) == (0, True, [None])


def test_the_middle_of_an_import_is_no_state_to_ask_about(shop, cli, small_pages):
    last = shop.load("id,n\na,1\nb,2\nc,4\nd,8\ne,16\n").json["seq"]
    shop.load("id,n\na,0\n")
    assert "middle of an import: name event 1" in cli("state", "w.db", "--sum", "n", "--at", 2).err
    assert cli("state", "w.db", "--sum", "n", "--at", last, "--json").json["sums"] == {"n": "31"}

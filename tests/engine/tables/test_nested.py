"""Nested JSON imports as it comes."""

import json

import pytest

from canonlog import World

ORDERS = {
    "A1": {
        "ship": {"city": "Oslo"},
        "lines": [
            {"sku": "x", "taxes": [{"rate": 0.25}, {"rate": 0.1}]},
            {"sku": "y", "note": "gift", "taxes": []},
        ],
    },
    "B2": {"ship": {"city": "Bern"}, "lines": [{"sku": "x"}]},
}
STATE = {
    "order:A1": {"ship_city": "Oslo"},
    "order:B2": {"ship_city": "Bern"},
    "order_line:A1/1": {"order": "order:A1", "position": 1, "sku": "x"},
    "order_line:A1/2": {"order": "order:A1", "position": 2, "sku": "y", "note": "gift"},
    "order_line:B2/1": {"order": "order:B2", "position": 1, "sku": "x"},
    "order_line_tax:A1/1/1": {"order_line": "order_line:A1/1", "position": 1, "rate": "0.25"},
    "order_line_tax:A1/1/2": {"order_line": "order_line:A1/1", "position": 2, "rate": "0.1"},
}
LISTED = [{"id": key, **order} for key, order in ORDERS.items()]


def load(shop, document, *flags, name="orders.json"):
    text = document if isinstance(document, str) else json.dumps(document)
    return shop.load(text, *flags, name=name)


@pytest.mark.parametrize(
    "document",
    [
        ORDERS,
        LISTED,
        {"orders": ORDERS},
        {"data": {"orders": LISTED}},
        "\n".join(map(json.dumps, LISTED)),
    ],
    ids=["by key", "listed", "named", "wrapped", "lines"],
)
def test_children_refer_to_their_parents_in_order(shop, small_pages, document):
    assert load(shop, document).json["diagnostics"] == []
    assert shop.state() == STATE
    assert load(shop, document).json["unchanged"] == len(STATE)


def test_the_inferred_domain_takes_the_file_and_its_export(cli, shop):
    domain = cli("infer", shop.write("orders.json", json.dumps(ORDERS))).out
    cli("init", "w.db", "--domain", shop.write("d.yaml", domain))
    assert load(shop, ORDERS).json["created"] == len(STATE)
    cli("export", "w.db", "all.json")
    assert cli("import", "w.db", "all.json", "--json").json["unchanged"] == len(STATE)
    cli("init", "copy.db", "--domain", "d.yaml")
    cli("import", "copy.db", "all.json")
    assert cli("state", "copy.db", "--json").json["entities"] == STATE


def test_why_and_a_fault_name_the_outer_record(shop):
    load(shop, ORDERS)
    with World.open("w.db") as world:
        assert world.why("order_line:B2/1.sku")[0].quote == "orders.json [lines], record 2"
    faulty = {"C3": {"lines": [{}, {}]}, "D4": {"lines": [{"taxes": [{"rate": "much"}]}]}}
    [fault] = load(shop, faulty).json["diagnostics"]
    assert (fault["file"], fault["line"]) == ("orders.json [lines] [taxes]", 2)


@pytest.mark.parametrize(
    ("first", "second", "ids"),
    [
        ([{"id": "p"}], [{"id": "q"}], ["card:p", "card:q"]),
        ([{"CardId": 7}], [{"CardId": 8}], ["card:7", "card:8"]),
        ([{"id": 1}], [{"id": 1}], ["user_card:a/1", "user_card:b/1"]),
        ([{"id": 1}, {"id": 2}], [], ["user_card:a/1", "user_card:a/2"]),
        ([{"n": 1}], {"n": 2}, ["user_card:a/1", "user_card:b/1"]),
        ({"p": {"id": "p"}}, {"q": {"id": "q"}}, ["card:p", "card:q"]),
        ({"v1": {"n": 1}}, {"v1": {"n": 2}}, ["user_card:a/v1", "user_card:b/v1"]),
        ({"old": {"n": 1}, "new": {"n": 2}}, [], ["user_card:a/new", "user_card:a/old"]),
    ],
)
def test_a_child_keeps_an_id_only_if_it_is_its_own(shop, first, second, ids):
    users = [{"id": "a", "cards": first}, {"id": "b", "cards": second}]
    assert load(shop, users, name="users.json").json["diagnostics"] == []
    assert [each for each in shop.state() if "card" in each] == ids
    assert load(shop, users[:1], name="users.json").json["seq"] is None


def test_a_tree_is_one_type(shop):
    leaf = {"id": "c", "nodes": []}
    load(shop, [{"id": "a", "nodes": [{"id": "b", "nodes": [leaf]}]}], name="nodes.json")
    assert shop.column("parent") == [None, "node:a", "node:b"]


def test_a_domain_names_the_parent_and_may_take_an_object_whole(shop):
    sale, traits = {"type": "ref", "to": "order"}, {"type": "set", "of": "text"}
    shop.create(order={}, line={"sale": sale, "traits": traits})
    lines = [{"order_id": "A1", "traits": {"RAM": 8, "hue": "red"}}]
    lines.append({"order_id": "A1", "traits": None})
    assert load(shop, {"A1": {"lines": lines}}).json["diagnostics"] == []
    assert shop.state("line:*") == {
        "line:A1/1": {"sale": "order:A1", "traits": ["RAM: 8", "hue: red"]},
        "line:A1/2": {"sale": "order:A1"},
    }


def test_keys_that_differ_in_case_are_one_column_unless_a_record_has_both(shop):
    assert load(shop, [{"id": 1, "RAM": 8}, {"id": 2, "ram": 4}]).status == 0
    assert shop.column("ram") == [8, 4]
    both = load(shop, [{"id": 1, "RAM": 8, "ram": 4}])
    assert shop.errors(both) == [("duplicate-column", None)]


def test_a_record_inherits_nothing_from_the_one_that_had_its_place(shop):
    load(shop, ORDERS)
    load(shop, {"A1": {"lines": [{"sku": "y", "note": "gift"}, {"sku": "x"}]}})
    assert [line.get("note") for line in shop.state("order_line:A1/*").values()] == ["gift", None]


@pytest.mark.parametrize("lines", [[{"sku": "y"}], []])
def test_a_list_that_has_lost_rows_is_a_clash(shop, lines):
    load(shop, ORDERS)
    shorter = ORDERS | {"A1": {"lines": lines}}
    assert shop.errors(load(shop, shorter)) == [("clash", 1)]
    assert load(shop, shorter, "--overwrite").status == 0


def test_a_child_moves_to_another_parent_only_when_told(shop):
    load(shop, {"A1": {"lines": [{"id": "x"}]}})
    moved = {"B2": {"lines": [{"id": "x"}]}}
    assert shop.errors(load(shop, moved)) == [("clash", 1)]
    load(shop, moved, "--overwrite")
    assert shop.state()["line:x"]["order"] == "order:B2"


@pytest.mark.parametrize("flags", [["--ignore-extra"], ["--map", "lines="]])
def test_children_can_be_left_out(shop, flags):
    shop.create(order={"ship_city": "text"})
    assert {code for code, _ in shop.errors(load(shop, ORDERS))} == {"unknown-type"}
    assert load(shop, ORDERS, *flags).json["created"] == 2


def test_children_can_be_kept_as_json_or_given_a_type(shop):
    load(shop, ORDERS, "--coerce", "lines")
    assert shop.state()["order:B2"]["lines"] == '[{"sku":"x"}]'
    load(shop, ORDERS, "--extend", "--type", "order", "--type", "row", "--type", "tax")
    assert shop.state()["tax:A1/1/2"]["row"] == "row:A1/1"


def test_an_open_domain_gets_references_too(shop):
    shop.create()
    load(shop, ORDERS, "--type", "sale")
    assert shop.state()["sale_line:B2/1"] == {"sale": "sale:B2", "position": 1, "sku": "x"}


def test_the_children_of_a_refused_row_are_set_aside_with_it(shop):
    shop.create(order={"n": "int"}, order_line={"order": {"type": "ref", "to": "order"}})
    orders = {"A1": {"n": "x", "lines": [{}]}, "B2": {"n": 2, "lines": [{}]}}
    assert load(shop, orders, "--rejects", "bad.csv").json["rejected"] == 2
    assert list(shop.state()) == ["order:B2", "order_line:B2/1"]

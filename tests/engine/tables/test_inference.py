import re

from canonlog.engine.text import parse_yaml

SHOPS = "Shop ID,Town,Postcode\n1,Oslo,0171\n2,true,5003\n"
SALES = "No,Shop ID,Units,Kind,Price,Rate,Phone,Day,Paid,Note,Follows\n" + "".join(
    f"s{n},{n % 2 + 1},{n % 2 + 1},{('null', 'a: b')[n % 2]},{n},{n}.5,+47{n},{n + 1} May 2024,"
    f"{('Yes', 'no')[n % 2]},note {n},{f's{n - 1}' if n else ''}\n"
    for n in range(30)
)


def test_types_enums_and_references(shop, cli):
    files = shop.write("shops.csv", SHOPS), shop.write("Sales 2024.csv", SALES)
    types = cli("infer", *files, "--json").json["domain"]["types"]
    kinds = {name: spec.get("to", spec["type"]) for name, spec in types["sale"]["fields"].items()}
    assert kinds == {
        "no": "text", "shop_id": "shop", "units": "int", "kind": "enum", "price": "decimal",
        "rate": "decimal", "phone": "text", "day": "date", "paid": "bool", "note": "text",
        "follows": "sale",
    }  # fmt: skip
    assert types["shop"]["fields"]["postcode"]["type"] == "text"


def test_the_printed_domain_is_the_same_and_its_suggested_rules_hold(shop, cli):
    files = shop.write("shops.csv", SHOPS), shop.write("sales.csv", SALES)
    text = cli("infer", *files).out
    assert parse_yaml(text)[0]["types"] == cli("infer", *files, "--json").json["domain"]["types"]
    ruled = re.sub(r"^#  ", "  ", text, flags=re.MULTILINE)
    rules = [rule["id"] for rule in parse_yaml(ruled)[0]["constraints"]]
    assert {"sale-price-required", "sale-price-not-negative", "sale-note-unique"} <= set(rules)
    assert "sale-follows-required" not in rules
    assert cli("init", "w.db", "--domain", shop.write("d.yaml", ruled)).status == 0
    assert cli("import", "w.db", *files).status == 0


def test_the_last_row_counts_as_much_as_the_first(shop, cli):
    rows = "".join(f"r{n},{n},{n}\n" for n in range(1500))
    shop.load(f"id,a,b\n{rows}last,007,1.5\n")
    assert shop.state("item:last") == {"item:last": {"a": "007", "b": "1.5"}}


def test_files_of_one_type_share_its_fields(shop, cli):
    files = shop.write("jan.csv", "id,n\na,1\n"), shop.write("feb.csv", "id,n\nb,1.5\n")
    assert cli("import", "w.db", *files, "--type", "item").status == 0
    assert shop.column("n") == ["1", "1.5"]

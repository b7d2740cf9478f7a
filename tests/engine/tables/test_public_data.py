"""The right answers are those that were published with the data, or counted without canonlog."""

from canonlog import World
from tests.support.transactions import change, tx

CRM = [
    *("--type", "account", "--type", "product", "--type", "agent", "--type", "deal"),
    *("--map", "sales_price=price", "--map", "regional_office=office"),
    *("--map", "sales_agent=agent", "--ignore-extra"),
]
WON = "deal:1C1I7A6R"


def test_crm(public_data, cli, endpoint):
    names = ("accounts", "products", "sales_teams", "sales_pipeline")
    files = [public_data / "crm" / f"{name}.csv" for name in names]
    cli("init", "w.db", "--domain", "sales")
    [cause] = cli("import", "w.db", *files, *CRM, "--json").json["diagnostics"]
    assert cause["count"] == 1480
    assert 'did you mean "GTX Pro"' in cause["help"]

    assert cli("import", "w.db", *files, *CRM, "--alias", "GTXPro=GTX Pro").status == 0
    won = cli("state", "w.db", "--where", "stage=Won", "--sum", "close_value", "--json").json
    assert (won["count"], won["sums"]) == (4238, {"close_value": "10005534"})
    assert cli("state", "w.db", WON, "--json").json["entities"][WON]["close_date"] == "2017-03-01"

    reopening = tx(change(WON, "stage", "Engaging"))
    endpoint.script(reopening)
    for run in (
        cli("apply", "w.db", "-", "--json", stdin=reopening),
        cli("do", "w.db", "Reopen deal 1C1I7A6R", *endpoint.flags, "--json"),
    ):
        assert run.status == 1
        assert run.json["diagnostics"][0]["set_by"]["quote"] == "sales_pipeline.csv, line 2"


def test_chinook(public_data, cli):
    file = public_data / "chinook" / "ChinookData.json"
    domain = cli("infer", file, "--json").json["domain"]
    amount = {"product": [{"field": "unit_price"}, {"field": "quantity"}]}
    lines = {"total": amount, "over": "invoice_line:*", "by": "invoice_id"}
    check = {"type": "equals", "object": "invoice:*", "field": "total", "value": lines}
    with World.create("w.db", domain | {"constraints": [{"id": "sum", "check": check}]}) as world:
        assert cli("import", "w.db", file, "--json").json["diagnostics"] == []
        assert len(world.state("invoice:*")) == 412
        assert world.state("invoice:2")["invoice:2"]["billing_postal_code"] == "0171"
        [fault] = world.apply(tx(change("invoice_line:1", "quantity", 2))).diagnostics
        assert (fault.constraint, fault.object, fault.expected) == ("sum", "invoice:1", "2.97")

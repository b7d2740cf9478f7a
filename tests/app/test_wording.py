"""A rejection is told in words: what is so and since when, the rule, and what would meet it."""

import json
from pathlib import Path

import pytest

from canonlog import World
from canonlog.engine.text.english import denied
from canonlog.view.content import content_of
from tests.support.given import to, yaml

RETAIL = Path(__file__).parents[2] / "examples" / "retail"
HAND_TO_HAND = "Things change hands only between people in one place"
DESCENT = {"id": "descent", "state_changes": [to("char:mei.location", "loc:vault")]}
HANDOVER = {"text": "Lin gave her the key.", "state_changes": [to("obj:black-key.holder", "Mei")]}
ACROSS_TOWN = (
    f"{HAND_TO_HAND}: Lin Zheng has the black key, Mei is at the vault (since descent, event 2) "
    "and Lin Zheng is at the inn, but after this Mei has the black key"
)


def changes(*each):
    return {"state_changes": list(each)}


def call(name, **args):
    return {"actions": [{"name": name, "args": args}]}


def worded(world, transaction, **options):
    found = world.in_words(world.apply(transaction, **options).diagnostics)[0]
    return found.message, found.help


@pytest.fixture
def tale():
    with World.create("tale.db", "narrative-example") as world:
        assert world.apply(DESCENT).ok
        yield world


def test_it_says_who_is_where_since_when_and_what_would_mend_it(tale):
    mend = "the rule is met if Mei is at the inn, or if Lin Zheng is at the vault"
    assert worded(tale, HANDOVER) == (ACROSS_TOWN, mend)


@pytest.mark.parametrize(
    ("domain", "transaction", "facts", "mend"),
    [
        (
            "narrative-example",
            call("tell", speaker="Lin", listener="Mei", fact="vault-empty"),
            "Lin Zheng does not know that the vault is empty",
            "Lin Zheng knows that the vault is empty",
        ),
        (
            "narrative-example",
            {"creates": [{"id": "char:wu", "name": "Old Wu", "knows": ["fact:vault-of-gold"]}]},
            '"the vault is full of gold" is not true, '
            "but after this Old Wu knows that the vault is full of gold",
            None,
        ),
        (
            "narrative-example",
            changes(to("char:zhao-qi.knows", [])),
            "after this Zhao Qi does not know that the vault is empty",
            "it stays so that Zhao Qi knows that the vault is empty",
        ),
        (
            "narrative-example",
            changes(to("obj:sword.holder", None) | {"from": "Mei"}),
            "Zhao Qi has the sword, but this takes it that Mei has the sword",
            None,
        ),
        (
            "sales-example",
            changes(to("deal:d3.stage", "Won")),
            "the stage of deal:d3 is Prospecting, but after this its stage is Won",
            "the stage of deal:d3 is Engaging or Lost",
        ),
        (
            "sales-example",
            call("win", deal="d2", value=4800, on="2026-01-01"),
            "the engage date of deal:d2 is 2026-02-20, but after this its close date is 2026-01-01",
            "the close date of deal:d2 is no earlier than 2026-02-20",
        ),
        (
            "adventure-example",
            call("pay", who="Wren", to="Marta", gold=50),
            "Wren has 12 gold",
            "Wren has at least 50 gold",
        ),
        (
            "adventure-example",
            call("go", who="Wren", to="crypt"),
            "the Drowned Man does not lead to the crypt",
            "the Drowned Man leads to the crypt",
        ),
    ],
)
def test_each_kind_of_test_has_its_words(domain, transaction, facts, mend):
    with World.scratch(domain) as world:
        message, help = worded(world, transaction)
    assert message.rpartition(": ")[2] == facts
    assert help == (mend and f"the rule is met if {mend}")


def test_a_sum_is_told_as_the_compiler_has_it_but_by_names():
    domain = yaml("""
        types: {boat: {}, crate: {fields: {boat: {type: ref, to: boat}}}}
        entities: {boat:b: {name: the Petrel}}
        constraints: [{id: load, for: boat, check: "len([c for c in crate if c.boat == self]) < 1"}]
    """)
    with World.scratch(domain) as world:
        message, _ = worded(world, {"creates": [{"id": "crate:c", "boat": "boat:b"}]})
    assert message.endswith("is 1, but must be less than 1")
    assert "the Petrel" in message
    assert "boat:b" not in message


def test_a_name_that_two_bear_comes_with_its_id(tale):
    tale.apply({"creates": [{"id": "char:mei-2", "name": "Mei"}]})
    assert "Mei (char:mei) is at" in worded(tale, changes(to("obj:sword.holder", "char:mei")))[0]


def test_a_name_is_never_taken_for_a_slot_or_a_pattern(tale):
    tale.apply(changes(to("char:mei.name", r"{value} \1")))
    message, _ = worded(tale, changes(to("obj:sword.holder", "char:mei")))
    assert message.endswith(r"after this {value} \1 has the sword")


def test_an_imported_value_has_its_row_and_a_role_is_told_no_source():
    late = call("cancel_pending_order", order_id="#W2", reason="no longer needed")
    said = "The order must be pending: the status of order:#W2 is delivered"
    with World.scratch(RETAIL / "domain.yaml") as shop:
        shop.import_tables(*(RETAIL / f"{name}.json" for name in ("users", "products", "orders")))
        assert (
            worded(shop, late, by="user:ada_moss_1")[0] == f"{said} (since orders.json, record 2)"
        )
        assert worded(shop.as_role("customer", "user:ada_moss_1"), late)[0] == said


def test_a_value_from_a_manuscript_has_its_chapter_and_line(tale):
    scene = {"text": "It rained.\n\nLin left."}
    scene |= changes(to("char:lin-zheng.location", "loc:ferry") | {"quote": "Lin left."})
    place = {"file": "draft/tale.md", "line": 12, "lines": [12, 14], "chapter": "Rain", "number": 2}
    tale._ledger.apply([scene], "ingest", about={"ingest": place})
    assert "Lin Zheng is at the ferry (since ch. 2, tale.md:14)" in worded(tale, HANDOVER)[0]


@pytest.mark.parametrize(
    ("text", "line"),
    [("{}\n\n%s\n", 3), ("%s", 1), ('\n[\n  {"text": "a,\\n]"},\n\n  %s\n]', 5), ("[%s]", 1)],
)
def test_apply_gives_the_line_of_the_file(tale, cli, text, line):
    Path("scenes.json").write_text(text % json.dumps(HANDOVER))
    shown = cli("apply", "tale.db", "scenes.json").out
    assert f"{ACROSS_TOWN}\n  at: scenes.json:{line}, state_changes[0]\n" in shown


def test_json_keeps_its_ids_and_later_the_words_are_those_of_the_time(tale, cli):
    [found] = tale.apply(HANDOVER).to_json()["diagnostics"]
    assert "obj:black-key.holder.location is loc:vault" in found["message"]
    tale.apply(changes(to("char:mei.location", "loc:inn")))
    assert cli("rejections", "tale.db", "--json").json["rejections"][0]["diagnostics"] == [found]
    assert (
        f"  Lin gave her the key.\nerror[constraint]: {ACROSS_TOWN}"
        in cli("rejections", "tale.db").out
    )
    [on_page] = content_of(tale, None)["rejections"][0]["diagnostics"]
    assert (on_page["message"], on_page["object"]) == (ACROSS_TOWN, "obj:black-key")


def test_a_rejected_import_is_listed(cli):
    cli("init", "shop.db", "--domain", "sales-example")
    Path("product.csv").write_text("id,price\np1,-1\np2,-2\n")
    assert cli("import", "shop.db", "product.csv").status == 1
    assert "A price is never negative" in cli("rejections", "shop.db").out


def test_a_stored_warning_is_told_by_names(tale, cli):
    tale.apply(changes(to("char:zhao-qi.knows", [])))
    assert "What is known stays known: Zhao Qi's knows" in cli("log", "tale.db").out


@pytest.mark.parametrize(
    ("written", "meant"),
    [("obj:sword", None), ("sword", None), ("obj:stroy", None), ("obj:story", "clock:story")],
)
def test_a_suggestion_is_not_some_other_kind_of_thing(written, meant):
    with World.scratch("narrative") as world:
        [found] = world.apply({"deletes": [written]}).diagnostics
    assert found.help == (
        f"did you mean {meant}?" if meant else 'a new entity must be listed in "creates"'
    )


@pytest.mark.parametrize(
    ("said", "denial"),
    [
        ("{subject} is at {value}", "{subject} is not at {value}"),
        ("{value} has {subject}", "{value} does not have {subject}"),
        ("{subject} lies at {value}", "{subject} does not lie at {value}"),
        ("{subject} carries {value}", "{subject} does not carry {value}"),
        ("{subject} does {value} damage", "{subject} does not do {value} damage"),
        ("{subject}: {value} left", "it is not so that {subject}: {value} left"),
    ],
)
def test_a_wording_is_denied(said, denial):
    assert denied(said) == denial

from decimal import Decimal

import msgspec
import pytest

from canonlog.compiler import Change, Diagnostic, Effect, SetBy, StateChange, execution
from tests.support.given import Given, to, town


def test_changes_apply_in_order_and_record_the_true_earlier_value():
    effect = town().accepts(to("char:ann.gold", 1, from_=10), to("Annie.gold", 2, from_=1))
    assert effect.changes == (Change("char:ann", "gold", 10, 1), Change("char:ann", "gold", 1, 2))


def test_an_empty_transaction_and_a_change_to_the_same_value_do_nothing():
    world = town()
    assert world.accepts() == Effect()
    assert world.accepts(to("obj:key.price", "2.500"), to("char:ann.tags", [])) == Effect()


def test_an_effect_survives_json():
    effect = town().accepts(
        to("char:ann.gold", 1, quote="poor"), to("char:bo.gold", 1),
        text="so poor", creates=["loc:sea"], deletes=["obj:key"],
    )  # fmt: skip
    assert effect.to_json() == {
        "creates": {"loc:sea": {}},
        "changes": [
            {
                "object": "char:ann",
                "field": "gold",
                "from": 10,
                "to": 1,
                "quote": "poor",
                "span": [3, 7],
            },
            {"object": "char:bo", "field": "gold", "from": 5, "to": 1},
        ],
        "deletes": {"obj:key": {"holder": "char:ann", "price": "2.50"}},
    }
    assert msgspec.convert(effect.to_json(), Effect) == effect


def test_a_stale_claim_names_the_real_value_and_the_event_that_made_it():
    world = town()
    world.accepts(to("obj:key.holder", "Bo", quote="took it"), text="Bo took it.", by="gm")
    fault = world.rejects(to("obj:key.holder", "char:cy", from_="Annie"))
    assert fault.to_json() == {
        "code": "stale-from",
        "severity": "error",
        "path": "state_changes[0].from",
        "message": "obj:key.holder is char:bo, not char:ann",
        "object": "obj:key",
        "field": "holder",
        "expected": "char:ann",
        "actual": "char:bo",
        "set_by": {"seq": 2, "by": "gm", "quote": "took it"},
    }
    assert Diagnostic.from_json(fault.to_json()) == fault


def test_a_claim_made_stale_by_the_same_transaction_says_so():
    fault = town().rejects(to("char:ann.gold", 1), to("char:ann.gold", 2, from_=10))
    assert (fault.help, fault.set_by) == ("state_changes[0] of this transaction made it so", None)


@pytest.mark.parametrize(
    ("target", "claim"),
    [
        ("char:ann.gold", None),
        ("char:ann.gold", "10"),
        ("char:ann.alive", 1),
        ("obj:key.holder", "nobody"),
    ],
)
def test_wrong_claims(target, claim):
    world = town()
    entity, field = target.split(".")
    assert world.rejects(to(target, world[entity][field], from_=claim)).code == "stale-from"


def test_right_claims():
    town().accepts(
        to("char:cy.gold", 1, from_=None),
        to("char:cy.friends", ["Bo"], from_=[]),
        to("char:bo.friends", ["cy"], from_=None),
        to("obj:key.price", 3, from_=2.5),
    )


def test_a_value_that_no_longer_fits_its_type_can_still_be_claimed():
    world = Given("entities: {a:1: {n: many}}")
    world.evolve("types: {a: {fields: {n: {type: int}}}}", allow_violations=True)
    world.accepts(to("a:1.n", 9, from_="many"))


def test_a_domain_can_lower_a_code_to_a_warning():
    world = town(severity={"stale-from": "warning"})
    verdict = world.when(to("char:ann.gold", 1, from_=3))
    assert [(d.code, d.severity) for d in verdict.diagnostics] == [("stale-from", "warning")]
    assert world["char:ann"]["gold"] == 1


@pytest.mark.parametrize("written", ["char:ann", "ann", "Ann Lee", " ann  LEE", "Annie", "Ａnnie"])
def test_an_entity_is_found_by_id_name_or_alias(written):
    assert town().accepts(to(f"{written}.gold", 1)).changes[0].object == "char:ann"


def test_a_name_follows_its_changes():
    world = town()
    world.accepts(to("char:cy.name", "Cy O’Day"), to("cy o'day.gold", 1), to("Bo.name", "Rob"))
    world.accepts(to("Rob.name", "Robin"))
    assert world.rejects(to("Rob.gold", 1)).help == "did you mean char:bo?"


def test_a_name_that_fits_two_is_settled_by_the_type_of_the_field():
    world = town()
    world.accepts(creates=[{"id": "loc:bo"}])
    world.accepts(to("obj:key.holder", "bo"))
    fault = world.rejects(to("bo.name", "x"))
    assert (fault.code, fault.message) == ("ambiguous-object", '"bo" could mean 2 entities')
    assert (fault.path, fault.help) == ("state_changes[0].object", "write one of [char:bo, loc:bo]")


def test_an_ambiguous_claim_is_not_called_stale():
    world = town()
    world.accepts(to("char:cy.name", "Annie"))
    fault = world.rejects(to("obj:key.holder", "Bo", from_="Annie"))
    assert (fault.code, fault.path) == ("ambiguous-object", "state_changes[0].from")
    assert (fault.object, fault.field) == ("obj:key", "holder")


@pytest.mark.parametrize(
    ("change", "code", "key", "message", "help"),
    [
        (
            to("char:anne.gold", 1),
            "unknown-object",
            "object",
            "there is no entity char:anne",
            "did you mean char:ann?",
        ),
        (
            to("Zed.gold", 1),
            "unknown-object",
            "object",
            'there is no entity "Zed"',
            'a new entity must be listed in "creates"',
        ),
        (
            to("char:ann.location", "rood"),
            "unknown-object",
            "to",
            'there is no entity "rood"',
            "did you mean loc:road?",
        ),
        (
            to("char:ann.golld", 1),
            "unknown-field",
            "field",
            'char:ann has no field "golld"',
            'did you mean "gold"?',
        ),
        (
            to("loc:inn.zzz", 1),
            "unknown-field",
            "field",
            'loc:inn has no field "zzz"',
            'choose from ["name", "aliases", "definition", "capacity"]',
        ),
    ],
)
def test_a_typo_creates_nothing_and_gets_a_suggestion(change, code, key, message, help):
    fault = town().rejects(change)
    assert (fault.code, fault.path) == (code, f"state_changes[0].{key}")
    assert (fault.message, fault.help) == (message, help)
    assert (fault.object, fault.field) == (change["object"], change["field"])


def test_new_entities_take_defaults_and_may_refer_to_each_other():
    world = town()
    dee = {"id": "char:dee", "location": "the sea", "alive": None, "scores": None, "gold": None}
    world.accepts(to("char:dee.mood", "calm"), creates=[dee, {"id": "loc:sea", "name": "The Sea"}])
    assert world["char:dee"] == {"location": "loc:sea", "alive": True, "gold": None, "mood": "calm"}


@pytest.mark.parametrize(
    ("creates", "code", "path", "message"),
    [
        (["char:ann"], "duplicate-id", "creates[0]", "char:ann already exists"),
        (["loc:a", "loc:a"], "duplicate-id", "creates[1]", "loc:a is created twice"),
        (["chr:dee"], "unknown-type", "creates[0]", 'there is no type "chr"'),
        (["dee"], "schema", "creates[0]", '"dee" is not an ID'),
        (
            [{"id": "loc:a", "size": 1}],
            "unknown-field",
            "creates[0].size",
            'loc:a has no field "size"',
        ),
        ([{"id": "loc:a", "name": 1}], "wrong-type", "creates[0].name", "name takes text, not 1"),
    ],
)
def test_faulty_creates(creates, code, path, message):
    fault = town().rejects(creates=creates)
    assert (fault.code, fault.path, fault.message) == (code, path, message)


def test_an_id_is_the_same_in_either_unicode_form():
    world = town()
    world.accepts(creates=["loc:cafe\u0301"])
    assert world["loc:caf\u00e9"] == {}
    assert world.rejects(creates=["loc:caf\u00e9"]).code == "duplicate-id"


def test_a_deleted_id_is_never_used_again():
    world = town()
    world.accepts(deletes=["key", "obj:key"])
    assert world["obj:key"] is None
    assert world.rejects(creates=["obj:key"]).code == "duplicate-id"
    fault = world.rejects(deletes=["obj:key"])
    assert (fault.message, fault.path, fault.object) == (
        "obj:key was deleted",
        "deletes[0]",
        "obj:key",
    )


def test_what_is_referred_to_cannot_be_deleted():
    world = town("{type: exists, object: 'obj:*', field: holder.alive}")
    assert world.rejects(deletes=["char:cy", "Annie"]) == Diagnostic(
        "still-referenced",
        "char:ann cannot be deleted: it is referred to by [obj:key]",
        "deletes[1]",
        object="char:ann",
        help="change those references in the same transaction",
    )
    world.accepts(to("obj:key.holder", "Bo"), deletes=["char:ann"])
    world.accepts(deletes=["char:bo", "obj:key"])


@pytest.mark.parametrize(
    ("text", "quote", "spanned"),
    [
        ("She said no. She said no.", "said no", "said no"),
        ("He took\n  the key.", "took the key", "took\n  the key"),
        ("“It’s mine,” he said.", '"It\'s mine," he', "It’s mine,” he"),
        ("the cafe\u0301 shut", "caf\u00e9 shut", "cafe\u0301 shut"),
        ("cafe\u0301 or cafe", "cafe", "cafe"),
        ("他把「钥匙」给了她", "把钥匙给", "把「钥匙」给"),
    ],
)
def test_a_quote_is_found_and_its_span_kept(text, quote, spanned):
    [change] = town().accepts(to("char:ann.gold", 1, quote=quote), text=text).changes
    start, end = change.span
    assert (text[start:end], change.quote) == (spanned, quote)
    assert not text[end:].startswith("\u0301")


@pytest.mark.parametrize(
    ("text", "quote", "message"),
    [
        ("He took it.", "he took", 'the quote "he took" is not in the text'),
        ("caf\u00e9", "cafe", 'the quote "cafe" is not in the text'),
        ("a b", " ", 'the quote " " is not in the text'),
        (None, "X", 'the quote "X" needs a "text" to be in'),
    ],
)
def test_a_quote_that_is_not_there(text, quote, message):
    assert town().rejects(to("char:ann.gold", 1, quote=quote), text=text) == Diagnostic(
        "quote-not-found",
        message,
        "state_changes[0].quote",
        object="char:ann",
        field="gold",
        help="copy the words exactly as the text has them",
    )


def test_a_domain_can_require_quotes():
    assert town(require_quotes=True).rejects(to("char:ann.gold", 1)) == Diagnostic(
        "quote-not-found",
        "this domain needs a quote for every change",
        "state_changes[0].quote",
        object="char:ann",
        field="gold",
    )


def test_a_false_quote_that_is_let_through_is_not_recorded():
    verdict = town(severity={"quote-not-found": "warning"}).when(to("Bo.gold", 1, quote="x"))
    assert verdict.ok
    assert verdict.effect.changes == (Change("char:bo", "gold", 5, 1),)


ASSERTIONS = {
    "ann-alive": {"type": "equals", "object": "char:ann", "field": "alive", "value": True},
    "dee-alive": {"type": "equals", "object": "char:dee", "field": "alive", "value": True},
    "none-paid": {"type": "unchanged", "object": "char:*", "field": "gold"},
}


def test_assertions_see_the_combined_result():
    world = town(assertions=ASSERTIONS)
    world.accepts(to("ann.alive", False), to("ann.alive", True), assertions=["ann-alive"])
    fault = world.rejects(to("ann.alive", False), assertions=["none-paid", "ann-alive"])
    assert (fault.code, fault.path, fault.constraint) == (
        "assertion-failed",
        "assertions[1]",
        "ann-alive",
    )
    assert (fault.expected, fault.actual, fault.set_by) == (True, False, SetBy(2, "user", None))
    assert world.rejects(to("Bo.gold", 0), assertions=["none-paid"]).object == "char:bo"


def test_an_assertion_about_nobody_fails():
    assert town(assertions=ASSERTIONS).rejects(assertions=["dee-alive"]).code == "assertion-failed"


def test_an_unknown_assertion():
    assert town(assertions=ASSERTIONS).rejects(assertions=["anne-alive"]) == Diagnostic(
        "unknown-assertion",
        'the domain has no assertion "anne-alive"',
        "assertions[0]",
        help='did you mean "ann-alive"?',
    )


def test_assertions_can_be_lowered_but_not_waived():
    assert not town(assertions=ASSERTIONS).when(assertions=["dee-alive"], allow_violations=True).ok
    lowered = town(assertions=ASSERTIONS, severity={"assertion-failed": "warning"})
    assert lowered.when(assertions=["dee-alive"]).ok


@pytest.mark.parametrize(
    "part", [{"creates": ["loc:a"]}, {"deletes": ["key"]}, {"state_changes": [to("Bo.gold", 1)]}]
)
def test_a_flashback_changes_nothing(part):
    town().accepts(as_of=1, text="Long ago.")
    message = "a flashback (as_of) changes nothing, but this one has changes"
    assert town().rejects(as_of=1, **part) == Diagnostic("schema", message, "as_of")


def test_python_callers_write_from_with_an_underscore():
    change = StateChange(object="Bo", field="gold", from_=4, to=Decimal(1))
    assert town().rejects(change).code == "stale-from"


def test_a_transaction_is_cut_short_after_many_faults():
    found = town().when(*[to("Bo.gold", "x")] * 300).diagnostics
    message = "checking stopped after 200 changes that could not be made"
    assert found[200:] == (Diagnostic("too-large", message, "state_changes[199]"),)


def test_appends_that_would_record_too_much_are_refused(monkeypatch):
    monkeypatch.setattr(execution, "MAX_VALUES", 6)
    appends = [to("Bo.scores", number, "append") for number in range(5)]
    town().accepts(*appends[:3])
    assert town().rejects(*appends) == Diagnostic(
        "too-large",
        "the changes would record more than 6 values",
        "state_changes[3]",
        help="append many members as one list",
    )


def test_a_suggestion_knows_aliases():
    world = town()
    world.accepts(to("cy.aliases", ["the stranger"]))
    assert world.rejects(to("the strangr.gold", 1)).help == "did you mean char:cy?"


def test_creating_what_exists_says_how_to_change_it():
    fault = town().rejects(creates=["char:ann"])
    assert (fault.object, fault.help) == ("char:ann", 'to change it, use "state_changes"')

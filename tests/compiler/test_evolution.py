import pytest

from canonlog.compiler import Change, Diagnostic, Effect, Invalid, SetBy, extend_domain
from canonlog.engine.errors import InputError
from canonlog.engine.text import load_domain
from tests.support.given import TOWN, Given, ruled, to, town, yaml

RICH = "{type: range, object: 'char:*', field: gold, min: 6}"


def domain(fields="n: {type: int}", entities="a:1: {n: 1}"):
    return yaml(f"{{types: {{a: {{fields: {{{fields}}}}}}}, entities: {{{entities}}}}}")


def test_a_start_is_judged_only_by_rules_that_read_state_alone():
    Given(ruled("{type: unchanged, object: 'char:*', field: '*'}"))
    Given(ruled("{type: equals, object: 'char:*', field: $by, value: gm}"))
    [fault] = Given({}).evolve(ruled(RICH)).diagnostics
    assert (fault.object, fault.severity) == ("char:bo", "error")


def test_a_rule_that_the_state_breaks_is_refused_unless_allowed():
    world = town()
    world.accepts(to("ann.gold", 1), to("Bo.gold", 6), by="gm")
    refused = world.evolve(ruled(RICH))
    assert [(d.object, d.set_by) for d in refused.diagnostics] == [
        ("char:ann", SetBy(2, "gm", None))
    ]
    assert not refused.ok
    assert world.evolve(ruled(RICH), allow_violations=True).ok
    assert [d.object for d in world.audit()] == ["char:ann"]


def test_an_admitted_violation_does_not_block_the_next_domain():
    world = town(RICH)
    reworded = [{"id": "r", "rule": "Everyone is rich", "check": yaml(RICH)}]
    assert world.evolve(ruled(constraints=reworded)).diagnostics == ()
    assert not world.evolve(ruled(RICH.replace("6", "7"))).ok


def test_raising_a_warning_to_an_error_is_a_new_violation():
    world = town(constraints=[{"id": "r", "severity": "warning", "check": yaml(RICH)}])
    assert not world.evolve(ruled(RICH)).ok


def test_a_new_unique_rule_sees_the_present_values():
    world = town()
    assert not world.evolve(ruled("{type: unique, object: 'char:*', field: location}")).ok


def test_new_entities_are_created_and_new_defaults_filled():
    world = Given(domain())
    verdict = world.evolve(
        domain("n: {type: int}, m: {type: int, default: 7}", "a:1: {n: 1}, a:2: ")
    )
    assert verdict.effect == Effect({"a:2": {"m": 7}}, (Change("a:1", "m", None, 7),))


def test_a_default_may_be_a_reference():
    world = Given(domain("boss: {type: ref, default: Top}", "a:1: {name: Top}"))
    assert world["a:1"]["boss"] == "a:1"


def test_a_deleted_entity_does_not_come_back():
    world = Given(domain())
    world.accepts(creates=["a:2"], deletes=["a:1", "a:2"])
    assert world.evolve(domain(entities="a:1: {n: 2}")).effect == Effect()
    with pytest.raises(Invalid, match="a:2 was deleted"):
        world.evolve(domain(entities="a:2: "))


def test_an_edited_starting_value_takes_effect():
    world = Given(domain("n: {type: int, default: 0}, r: {type: ref}", "a:1: {r: '1'}, a:2: "))
    verdict = world.evolve(
        domain("n: {type: int, default: 0}, r: {type: ref}", "a:1: {n: 2, r: '2'}, a:2: ")
    )
    assert verdict.effect.changes == (Change("a:1", "n", 0, 2), Change("a:1", "r", "a:1", "a:2"))


def test_an_edit_that_events_overtook_is_reported_and_left():
    world = Given(domain(entities="a:0: {n: 1}, a:1: {n: 1}, a:2: {n: 1}"))
    world.accepts(to("a:1.n", 5), to("a:2.n", 5), deletes=["a:0"])
    verdict = world.evolve(domain(entities="a:0: {n: 1}, a:1: {n: 5}, a:2: {n: 2}"))
    assert verdict.effect == Effect()
    assert verdict.diagnostics == (
        Diagnostic(
            "overtaken",
            "a:2.n stays 5: the log has changed it since the start",
            "entities.a:2.n",
            "warning",
            "a:2",
            "n",
            help="change it with a transaction",
        ),
    )


def test_a_starting_value_that_was_not_edited_says_nothing():
    world = Given(domain())
    world.accepts(to("a:1.n", 5))
    verdict = world.evolve(domain(entities="a:1: {n: 1, name: One}"))
    assert (verdict.diagnostics, world["a:1"]) == ((), {"n": 5, "name": "One"})


def test_a_faulty_edit_is_a_mistake_in_the_file():
    with pytest.raises(Invalid) as raised:
        Given(domain()).evolve(domain(entities="a:1: {n: x}"))
    assert [(d.code, d.path) for d in raised.value.diagnostics] == [
        ("wrong-type", "entities.a:1.n")
    ]


@pytest.mark.parametrize(
    ("old", "value", "new", "stored"),
    [
        ("int", 1, "decimal", "1"),
        ("decimal", "1.50", "float", 1.5),
        ("decimal", "2.0", "int", 2),
        ("decimal", "1.50", "text", "1.50"),
        ("int", 17, "text", "17"),
        ("text", "1", "ref", "a:1"),
    ],
)
def test_values_take_the_form_of_their_new_type(old, value, new, stored):
    world = Given(domain(f"n: {{type: {old}}}", "a:1: "))
    world.accepts(to("a:1.n", value))
    assert world.evolve(domain(f"n: {{type: {new}}}", "a:1: ")).diagnostics == ()
    assert world["a:1"]["n"] == stored


@pytest.mark.parametrize(
    ("new", "code", "message"),
    [
        (domain("n: {type: bool}", ""), "wrong-type", "n takes true or false, not 1"),
        (domain("", ""), "unknown-field", 'a:1 has no field "n"'),
    ],
)
def test_a_value_that_the_new_types_cannot_hold(new, code, message):
    [fault] = Given(domain()).evolve(new).diagnostics
    assert (fault.code, fault.message, fault.object, fault.field) == (code, message, "a:1", "n")
    assert (fault.actual, fault.set_by, fault.path) == (1, SetBy(1, "user", None), "")


def test_entities_of_a_type_that_is_gone():
    found = Given(domain(entities="a:1: , a:2: ")).evolve("types: {b: }").diagnostics
    assert found == tuple(
        Diagnostic("unknown-type", f"{i} is of a type that the domain lacks", object=i)
        for i in ("a:1", "a:2")
    )


def test_a_field_that_was_cleared_may_be_dropped():
    world = Given(domain("n: {type: int, nullable: true}"))
    world.accepts(to("a:1.n", None))
    assert world.evolve(domain("", "a:1: ")).diagnostics == ()


def test_a_rule_that_names_nobody_gets_a_warning():
    check = yaml("{type: exists, object: 'char:anne', field: name}")
    found = town(check, assertions={"a": check}).started.diagnostics
    assert found == tuple(
        Diagnostic(
            "unknown-object",
            f"{name} names char:anne, which does not exist",
            path,
            "warning",
            "char:anne",
            constraint=name,
            help="did you mean char:ann?",
        )
        for name, path in (("r", "constraints[0]"), ("a", "assertions.a"))
    )


BASE = TOWN | yaml("""
    name: base
    prose: Be brief.
    constraints: [{id: a, rule: old, for: char, when: alive, check: gold}, {id: b}]
    never: [base claim, {claim: of a, rests_on: a}, {claim: of both, rests_on: [a, b]}]
    assertions: {x: {type: exists, field: $by}}
    severity: {stale-from: warning}
""")


def test_extending_adds_to_types_and_entities():
    merged = extend_domain(BASE, yaml("""
        extends: base
        name: mine
        prose:
        types: {loc: {fields: {capacity: {type: float}, dry: {type: bool}}}, obj: , ship: }
        entities: {loc:inn: {capacity: 9}}
        constraints: [{id: c}]
        never: [own claim]
        assertions: {x: {not: {type: exists, field: $by}}}
        severity: {unknown-assertion: warning}
    """))  # fmt: skip
    assert (merged["name"], merged["prose"], "extends" in merged) == ("mine", "Be brief.", False)
    assert merged["types"] == TOWN["types"] | {
        "loc": {
            "fields": {"capacity": {"type": "float", "nullable": True}, "dry": {"type": "bool"}}
        },
        "ship": None,
    }
    assert merged["entities"] == TOWN["entities"] | {"loc:inn": {"name": "the inn", "capacity": 9}}
    assert [rule["id"] for rule in merged["constraints"]] == ["c", "a", "b"]
    assert merged["never"] == ["own claim", *BASE["never"]]
    assert merged["assertions"] == {"x": {"not": {"type": "exists", "field": "$by"}}}
    assert merged["severity"] == {"stale-from": "warning", "unknown-assertion": "warning"}


A = BASE["constraints"][0]
WHOLE = {"type": "exists", "object": "obj:*", "field": "price"}


@pytest.mark.parametrize(
    ("own", "rule", "claims"),
    [
        ({"rule": "new"}, A | {"rule": "new"}, 3),
        ({"severity": "warning"}, A | {"severity": "warning"}, 1),
        ({"check": "gold > 1"}, A | {"check": "gold > 1"}, 1),
        ({"when": None}, {"id": "a", "rule": "old", "for": "char", "check": "gold"}, 1),
        ({"check": WHOLE}, {"id": "a", "rule": "old", "check": WHOLE}, 1),
    ],
)
def test_a_rule_is_merged_key_by_key_and_keeps_its_claims_if_only_reworded(own, rule, claims):
    merged = extend_domain(BASE, {"extends": "base", "constraints": [{"id": "a"} | own]})
    assert merged["constraints"] == [rule, {"id": "b"}]
    assert merged["never"] == BASE["never"][:claims]


def test_leaving_a_rule_out_drops_only_the_claims_that_rest_on_it():
    merged = extend_domain(BASE, {"extends": "base", "without": ["b"]})
    assert (merged["constraints"], merged["never"]) == ([A], BASE["never"][:2])
    assert "without" not in merged


@pytest.mark.parametrize(
    ("own", "field"),
    [
        ({"ask": "So?"}, {"type": "bool", "default": True, "hidden": True, "ask": "So?"}),
        ({"type": "bool", "hidden": None}, {"type": "bool", "default": True}),
        ({"type": "text"}, {"type": "text", "hidden": True}),
    ],
)
def test_a_field_is_merged_key_by_key(own, field):
    domain, _ = load_domain(
        {
            "extends": "narrative",
            "types": {"fact": {"fields": {"is_true": own}}},
            "actions": {"go": {"description": "Someone rides."}},
        }
    )
    assert domain.document["types"]["fact"]["fields"]["is_true"] == field
    assert domain.schema.types["fact"].known_through
    assert (domain.actions["go"].description, len(domain.actions["go"].params)) == (
        "Someone rides.",
        2,
    )


@pytest.mark.parametrize(
    "key", ["types", "entities", "constraints", "triggers", "actions", "never"]
)
@pytest.mark.parametrize("value", [7, [7], {"char": 7, "go": 7}, [{"id": ["a"]}]])
def test_a_difference_of_the_wrong_shape_is_a_mistake(key, value):
    with pytest.raises(InputError):
        load_domain({"extends": "narrative", key: value})


def test_without_must_name_a_rule_of_the_base():
    with pytest.raises(Invalid) as raised:
        extend_domain(BASE, {"extends": "base", "without": ["a", "bb"]})
    assert raised.value.diagnostics == (
        Diagnostic(
            "schema",
            'base has no constraint, trigger, action or role "bb"',
            "without[1]",
            help='did you mean "b"?',
        ),
    )


def test_an_entity_that_a_transaction_created_may_be_written_into_the_file():
    world = Given(domain())
    world.accepts(creates=["a:2"])
    assert world.evolve(domain(entities="a:1: {n: 1}, a:2: {n: 2}")).diagnostics == ()
    assert world["a:2"] == {"n": 2}

"""Derived fields are current whenever they are read, and nothing can write to them."""

import pytest

from canonlog.compiler import BulkLoad, Change, Layer
from tests.support.given import Given, mistakes, to
from tests.support.shop import doing, it, shop

FIELDS = {
    "customer.spent": {
        "type": "decimal",
        "derived": "sum(o.total for o in order if o.customer == self)",
    },
    "order.total": {"type": "decimal", "derived": "sum(l.total for l in line if l.order == self)"},
    "order.lines": {"type": "set", "to": "line", "derived": "[l for l in line if l.order == self]"},
    "line.total": {"type": "decimal", "derived": "price * count"},
}


def test_a_new_world_has_them_as_first_values():
    world = Given(shop(FIELDS))
    assert world["customer:ann"]["spent"] == "0.40"
    assert world.started.effect.changes == ()


def test_the_effect_has_one_net_change_for_each():
    effect = Given(shop(FIELDS)).accepts(to("line:2.count", 5), to("line:2.count", 2))
    assert effect.changes[2:] == (
        Change("line:2", "total", "0.20", "0.40", cause="derived"),
        Change("order:1", "total", "0.40", "0.60", cause="derived"),
        Change("customer:ann", "spent", "0.40", "0.60", cause="derived"),
    )


def test_both_ends_of_a_moved_reference_follow():
    world = Given(shop(FIELDS))
    world.accepts(to("line:1.order", "order:2"))
    assert [world[f"order:{n}"]["total"] for n in (1, 2)] == ["0.20", "0.20"]


def test_a_derived_reference_does_not_hold_up_a_delete():
    world = Given(shop(FIELDS))
    world.accepts(deletes=["line:1"])
    assert world["order:1"]["lines"] == ["line:2"]


def test_a_statement_reads_what_the_last_one_caused():
    world = doing("create(line, order=order[1], price=1)\nby.rank = by.spent * 10", FIELDS)
    world.accepts(by="customer:ann", **it())
    assert world["customer:ann"]["rank"] == 14


def test_a_rule_on_each_step_sees_it_move_in_that_step():
    rule = {"id": "r", "for": "line", "when": "changed(count)", "check": "order.total < 1"}
    world = Given(shop(FIELDS, constraints=[rule]))
    assert world.rejects(to("line:2.count", 9), to("line:2.count", 1)).path == "state_changes[0]"


def test_a_trigger_reads_it():
    trigger = {"id": "t", "for": "customer", "when": "spent > 100", "do": 'tags += "rich"'}
    world = Given(shop(FIELDS, triggers=[trigger]))
    world.accepts(to("line:2.price", 500))
    assert world["customer:ann"]["tags"] == ["rich"]


@pytest.mark.parametrize(
    "attempt",
    [
        {"state_changes": [to("order:1.total", 5)]},
        {"creates": [{"id": "order:3", "total": 5}]},
    ],
)
def test_it_cannot_be_written(attempt):
    assert Given(shop(FIELDS)).rejects(**attempt).code == "derived-field"


def test_a_starting_entity_cannot_give_it():
    [fault] = mistakes(shop(FIELDS, entities={"order:1": {"total": 1}}))
    assert (fault.code, fault.path) == ("derived-field", "entities.order:1.total")


def test_an_edited_expression_is_worked_out_for_all():
    world = Given(shop({"line.n": {"type": "int", "derived": "count"}}))
    verdict = world.evolve(shop({"line.n": {"type": "int", "derived": "count * count"}}))
    assert verdict.effect.changes == (Change("line:1", "n", 2, 4, cause="derived"),)


def test_a_value_that_its_type_cannot_hold_rejects_the_change():
    world = Given(shop({"customer.half": {"type": "int", "derived": "(rank + 1) / 2"}}))
    assert "customer:bo.half cannot be derived" in world.rejects(to("Bo.rank", 2)).message


def test_an_import_derives_across_its_parts_and_passes_over_the_column():
    world = Given(shop(FIELDS))
    state = Layer(world.state, world.domain.index)
    load = BulkLoad(world.domain, state, "user", state.set_by)
    parts = (
        {"line:4": {"order": "order:3", "price": "2", "total": "99"}},
        {"order:3": {"customer": "customer:bo"}, "order:1": {"total": "99"}},
    )
    for rows in parts:
        verdict = load.part(state, rows)
        assert verdict.ok
        state.update(verdict.effect.fold(state.entity), verdict.tallies)
    state.update(load.last_part(state).effect.fold(state.entity), {})
    assert [state.entity(f"customer:{name}")["spent"] for name in ("ann", "bo")] == ["0.40", "2"]

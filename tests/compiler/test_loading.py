"""A load of rows is judged as one step, whatever their order and however they are parted."""

import pytest

from canonlog.compiler import BulkLoad, Change, Diagnostic, Effect, SetBy, bulk_load
from tests.support.given import to, town


class Loaded:
    def __init__(self, world, *parts):
        load = BulkLoad(world.domain, world.state, "clerk", world.state.set_by)
        self.verdicts = []
        for rows in parts:
            self.verdicts.append(verdict := load.part(world.state, rows))
            world.state.update(verdict.effect.fold(world.state.entity), verdict.tallies)
        self.dangling = list(load.dangling(world.state))
        self.violations = list(load.violations(world.state))


def test_a_row_creates_an_entity_or_sets_the_fields_that_differ():
    rows = {"char:dee": {"location": "the inn"}, "char:bo": {"gold": 5, "location": "road"}}
    [verdict] = Loaded(town(), rows).verdicts
    assert verdict.effect == Effect(
        {"char:dee": {"location": "loc:inn", "alive": True}},
        (Change("char:bo", "location", "loc:inn", "loc:road"),),
    )


def test_a_faulty_row_is_left_out_and_named():
    rows = {"char:dee": {"gold": "x"}, "char:bo": {"location": "obj:key"}, "loc:sea": {}}
    [verdict] = Loaded(town(), rows).verdicts
    assert verdict.effect == Effect({"loc:sea": {}})
    found = [(d.code, d.path, d.object) for d in verdict.diagnostics]
    assert found == [
        ("wrong-type", "char:dee.gold", "char:dee"),
        ("wrong-type", "char:bo", "char:bo"),
    ]


def test_a_row_may_refer_to_one_in_a_later_part():
    loaded = Loaded(town(), {"char:dee": {"location": "loc:sea"}}, {"loc:sea": {}})
    assert (loaded.dangling, loaded.verdicts[0].diagnostics) == ([], ())


def test_a_reference_to_nothing_takes_its_referrers_with_it():
    rows = {
        "char:dee": {"gold": 1, "location": "loc:sea"},
        "obj:cup": {"holder": "char:dee"},
        "char:ann": {"location": "loc:sea", "friends": ["char:dee"]},
        "obj:key": {"price": 1},
    }
    assert Loaded(town(), rows).dangling == [
        Diagnostic(
            "unknown-object",
            f"it refers to {target}, which is not taken",
            row,
            object=row,
            field=field,
            actual=target,
        )
        for row, field, target in [
            ("char:ann", "location", "loc:sea"),
            ("char:dee", "location", "loc:sea"),
            ("obj:cup", "holder", "char:dee"),
        ]
    ]


def test_a_reference_to_a_faulty_row_dangles():
    rows = {"loc:sea": {"capacity": "x"}, "char:dee": {"location": "loc:sea"}}
    assert [d.object for d in Loaded(town(), rows).dangling] == ["char:dee"]


def test_the_parts_are_one_step():
    world = town("{not: {type: changed, object: 'char:*', field: gold}}")
    world.accepts(to("Bo.title", "Sir"))
    parts = [{"char:ann": {"gold": 1}, "char:bo": {"gold": 1}}, {"char:ann": {"gold": 10}}]
    [fault] = Loaded(world, *parts, {"char:bo": {"gold": 2, "title": "Mr"}}).violations
    assert (fault.path, fault.set_by) == ("char:bo", SetBy(1, "user", None))
    assert fault.message == "r: char:bo.gold would go from 5 to 2, but must stay as it is"


@pytest.mark.parametrize(
    ("check", "rows", "blamed"),
    [
        (
            "{type: exists, object: 'loc:*', field: name}",
            {"loc:a": {}, "loc:b": {}},
            ["loc:a", "loc:b"],
        ),
        (
            "{type: unique, object: 'char:*', field: gold}",
            {"char:d": {"gold": 1}, "char:e": {"gold": 1}},
            ["char:d"],
        ),
        (
            "{type: range, object: 'obj:*', field: holder.gold, min: 2}",
            {"char:ann": {"gold": 1}},
            ["char:ann"],
        ),
        ("{type: count, object: 'char:*', max: 4}", {"char:d": {}, "char:e": {}}, [""]),
        (
            "{type: unchanged, field: {total: gold, over: 'char:*'}}",
            {"char:bo": {"gold": 1}, "char:d": {"gold": 4}},
            [],
        ),
        (
            "{type: unchanged, field: {total: gold, over: 'char:*'}}",
            {"char:bo": {"gold": 1}, "char:d": {"gold": 5}},
            [""],
        ),
        (
            "{type: unchanged, object: 'loc:*', field: {count: 'char:*', by: location}}",
            {"char:bo": {"location": "road"}, "char:cy": {"location": "inn"}},
            [],
        ),
        (
            "{type: unchanged, object: inn, field: {count: 'char:*', by: location}}",
            {"char:d": {"location": "inn"}},
            ["char:d"],
        ),
        ("{type: not_equals, field: $operation, value: import}", {"loc:a": {}}, [""]),
        ("{type: not_equals, field: $by, value: clerk}", {"loc:a": {}}, [""]),
        ("{type: not_equals, field: $by, value: clerk}", {"char:bo": {"gold": 5}}, []),
    ],
)
def test_rules_are_judged_at_the_end(check, rows, blamed, monkeypatch):
    monkeypatch.setattr(bulk_load, "_JUDGED_AT_ONCE", 1)
    one_by_one = [{entity_id: row} for entity_id, row in rows.items()]
    for parts in ([rows], one_by_one):
        assert [d.path for d in Loaded(town(check), *parts).violations] == blamed


def test_a_load_keeps_the_tallies():
    world = town("{type: range, field: {total: gold, over: 'char:*'}, max: 20}")
    world.accepts(to("Bo.gold", 6))
    assert Loaded(world, {"char:bo": {"gold": 7}}, {"char:dee": {"gold": 3}}).violations == []
    assert world.rejects(to("Bo.gold", 8)).actual == 21

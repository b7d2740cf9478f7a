"""What expressions mean, and when a rule that is one is judged."""

from collections import Counter

import pytest

from canonlog.compiler import Layer
from tests.support.given import Given, to
from tests.support.shop import doing, it, ruled, shop

ORDER = {"type": "ref", "to": "order"}


def value_of(expression):
    """As the evidence of a failed requirement gives it."""
    world = doing(f"x = ({expression})\nassert x != x", o=ORDER)
    return world.rejects(by="customer:ann", operation="sale", **it(o=1)).values["x"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2 == 0.3", True),
        ("0.12345678901234567890123 + 1", "1.12345678901234567890123"),
        ("10 / 3 * 3", 10),
        ("1 / 3", "0." + "3" * 28),
        ("1 / 8", "0.125"),
        ("-7 // 2", -4),
        ("-7 % 2", 1),
        ("1 / 0", None),
        ("line[3].price + 1", None),
        ("round(2.5) + round(3.5)", 6),
        ("round(1.005, 2)", 1),
        ("abs(0.5 - 2)", "1.5"),
        ("o.customer.name + '!'", "Ann!"),
        ("f'{o.customer.name} has {o.customer.scores}'", "Ann has 3, 1, 3"),
        ("o.customer['first-name']", "A"),
        ("order[2].customer.name", None),
        ("o.customer == 'customer:ann' == by", True),
        ("by.rank", 3),
        ("operation", "sale"),
        ("customer['cy']", None),
        ("line[o.customer.rank].order", "order:2"),
        ("order[2].customer or o.customer", "customer:ann"),
        ("'many' if by.rank > 2 else 'few'", "many"),
        ("1 < by.rank <= 3", True),
        ("line[3].price < 1 or line[3].price >= 1", False),
        ("line[3].price is null", True),
        ("'new' in customer['bo'].tags", True),
        ("o.status not in ['shipped', 'cancelled']", True),
        ("by.scores[-1] + by.scores[1]", 4),
        ("by.scores[3]", None),
        ("by.scores == [3, 3, 1]", False),
        ("by.scores - [3] + [4]", [1, 3, 4]),
        ("customer['bo'].tags == ['new', 'new']", True),
        ("[len(by.scores), len(by.tags), len(by.name), len(line)]", [3, 0, 3, 3]),
        ("sum(l.price * l.count for l in line)", "0.40"),
        ("sum(l.price for l in line if l.order == o)", "0.30"),
        ("sum(l.count > 1 for l in line)", 1),
        ("[l for l in line if l.order.customer == by]", ["line:1", "line:2"]),
        ("[l for l in line if l.order.customer == order[2].customer]", ["line:3"]),
        ("[c for c in customer if customer['bo'] in c.friends]", ["customer:ann"]),
        ("[l for x in order for l in line if l.order == x and l.count == 1]", ["line:2", "line:3"]),
        ("[a * b for a, b in zip(by.scores, [10, 100])]", [30, 100]),
        ("[min(l.price for l in line), max(by.scores), max(1, None, 2)]", ["0.10", 3, 2]),
        ("min(l.price for l in line if l.count > 9)", None),
        ("max([l.price for l in line if l.count > 9], default=0)", 0),
        ("[all(l.price for l in line), any(by.scores), all(by.tags)]", [False, True, True]),
        ("o.placed", "2026-02-28T16:00:00Z"),
        ("now - o.placed <= hours(24)", True),
        ("(now - o.placed) / minutes(30)", 40),
        ("o.placed + days(1.5)", "2026-03-02T04:00:00Z"),
        ("o.due - days(5)", "2026-02-28"),
        ("o.due + hours(1)", "2026-03-05T01:00:00Z"),
        ("date(now) < o.due and now < o.due", True),
        ("o.placed == '2026-02-28 17:00+01:00'", True),
        ("o.due + days(9999999)", None),
    ],
)
def test_the_value_of(expression, value):
    assert value_of(expression) == value


def test_a_rule_gives_the_same_evidence_as_its_structured_twin():
    twin = {"type": "range", "object": "line:*", "field": "order.customer.rank", "max": 3}
    written = ruled("order.customer.rank <= 3", "order.customer", "line")
    found, expected = (w.when(to("Ann.rank", 4)).diagnostics for w in (written, ruled(twin)))
    assert len(found) == 2
    assert [(d.message, d.object, d.field, d.actual, d.set_by) for d in found] == [
        (d.message, d.object, d.field, d.actual, d.set_by) for d in expected
    ]


def test_all_names_the_member_that_fails():
    world = ruled("all(friend.rank < 5 for friend in friends)", of="customer")
    fault = world.rejects(to("Bo.rank", 5))
    assert fault.message == "r: customer:bo.rank is 5, but must be less than 5"
    assert (fault.object, fault.field, fault.set_by.seq) == ("customer:bo", "rank", 1)


def test_before_reads_only_what_is_inside_it():
    world = ruled("before(customer).rank == 7", "customer != before(customer)", "order:1")
    world.accepts(to("order:1.customer", "Bo"), to("Ann.rank", 7))
    assert world.rejects(to("order:1.customer", "Ann")).actual == 1


def test_before_follows_the_reference_of_a_new_entity():
    world = ruled('before(order.status) == "pending"', "not before(self)", "line")
    world.accepts(to("order:1.status", "shipped"), creates=[{"id": "line:4", "order": "order:1"}])
    assert world.rejects(creates=[{"id": "line:5", "order": "order:1"}]).actual == "shipped"


def test_changed_is_judged_at_each_step_and_before_on_the_whole():
    there_and_back = to("Ann.rank", 0), to("Ann.rank", 3)
    ruled("rank == before(rank)", of="customer").accepts(*there_and_back)
    assert not ruled("not changed(rank)", of="customer").when(*there_and_back).ok


def test_at_start_reaches_past_the_last_step():
    world = ruled("rank <= at_start(rank) + 2", "changed(rank)", "customer")
    assert world.rejects(*(to("Ann.rank", rank) for rank in (4, 5, 6))).path == "state_changes[2]"


def test_who_may_touch_an_entity_at_all():
    world = ruled("customer == by or by.rank > 5", "changed(self)", "order")
    world.accepts(to("order:1.status", "shipped"), by="customer:ann")
    world.rejects(to("order:1.due", None), by="customer:bo")
    world.rejects(to("order:1.due", None), by="a stranger")
    world.accepts(to("Bo.rank", 6))
    world.accepts(to("order:1.due", None), by="customer:bo")


@pytest.mark.parametrize(
    "change",
    [to("line:2.price", 5), to("line:4.order", "order:1"), to("order:2.customer", "Ann")],
)
def test_a_loop_is_judged_again_when_any_link_of_it_moves(change):
    world = ruled("sum(l.price for l in line if l.order.customer == self) < 5", of="customer")
    world.accepts(to("line:3.price", 9), creates=[{"id": "line:4", "price": 9}])
    assert world.rejects(change).object == "customer:ann"


def test_those_with_no_reference_share_null():
    world = ruled("len([o for o in order if o.customer == customer]) < 2", of="order")
    found = world.when(creates=["order:3"]).diagnostics
    assert [fault.object for fault in found] == ["order:2", "order:3"]


class _Counting(Layer):
    def __init__(self, world):
        super().__init__(world.state, world.domain.index)
        self.reads = Counter()

    def entity(self, entity_id):
        self.reads[entity_id] += 1
        return super().entity(entity_id)

    def ids(self, prefix=""):
        raise AssertionError(f"{prefix} was scanned")


_OWN = "for l in line if l.order == self"
_LOOP = "o = order\nfor l in line:\n  if l.order == o:\n    l.price = 1"


@pytest.mark.parametrize(
    "rest",
    [
        {"constraints": [{"id": "r", "check": "sum(l.count for l in line if l.count > 0) < 999"}]},
        {"constraints": [{"id": "r", "for": "order", "check": f"all(l.count {_OWN})"}]},
        {"fields": {"order.n": {"type": "int", "derived": f"sum(l.count {_OWN})"}}},
        {"triggers": [{"id": "t", "for": "line", "when": "count == 5", "do": _LOOP}]},
    ],
)
def test_a_test_on_a_reference_or_a_plain_sum_never_scans(rest):
    world = Given(shop(**rest))
    world.accepts(creates=[{"id": f"line:x{n}", "order": "order:2"} for n in range(50)])
    world.state = counting = _Counting(world)
    world.accepts(to("line:1.count", 5))
    assert not [entity_id for entity_id in counting.reads if entity_id.startswith("line:x")]


def test_an_open_domain_takes_expressions_too():
    rule = {"id": "r", "for": "a", "check": "sum(x.n for x in b if x.owner == self) <= limit"}
    entities = {"a:1": {"limit": 3}, "b:1": {"owner": "a:1", "n": 2}}
    world = Given({"entities": entities, "constraints": [rule]})
    world.accepts(to("b:1.n", 3))
    assert world.rejects(to("b:1.n", 4)).actual == 4


def test_a_rule_that_takes_too_many_steps_has_failed(monkeypatch):
    world = ruled("all(a + b >= 0 for a in scores for b in scores)", of="customer")
    monkeypatch.setattr("canonlog.compiler.rules.tree.MAX_WORK", 100)
    assert "more than 100 steps" in world.rejects(to("Bo.scores", [1] * 10)).message

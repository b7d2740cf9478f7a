"""What follows by itself."""

from dataclasses import replace

from canonlog.compiler import Change
from tests.support.given import NOON, Given, to
from tests.support.shop import shop


def triggered(*triggers, **rest):
    keys = ("for", "when", "do")
    written = [{"id": f"t{n}", **dict(zip(keys, t, strict=True))} for n, t in enumerate(triggers)]
    return Given(shop(triggers=written, **rest))


def test_it_fires_on_a_raw_change_and_before_the_result_is_judged():
    rule = {"id": "r", "for": "customer", "check": "rank <= 10"}
    world = triggered(("customer", "rank > 10", "rank = 10"), constraints=[rule])
    *_, last = world.accepts(to("Bo.rank", 99)).changes
    assert last == Change("customer:bo", "rank", 99, 10, cause="trigger t0")
    assert last.is_consequence


def test_one_sets_off_another_in_either_order():
    world = triggered(
        ("line", 'order.status == "cancelled" and count', "count = 0"),
        ("order", "customer.rank < 0", 'status = "cancelled"'),
    )
    world.accepts(to("Ann.rank", -1))
    assert [world[f"line:{n}"]["count"] for n in (1, 2, 3)] == [0, 0, 1]


def test_changed_fires_once_for_each_change():
    world = triggered(
        ("customer", "changed(name)", "rank += 1"),
        ("customer", "changed(rank) and len(scores) < 9", "scores += before(rank)"),
    )
    world.accepts(to("Bo.name", "Bob"), to("customer:bo.rank", 5))
    assert world["customer:bo"]["scores"] == [1, 5]


def test_one_whose_reason_has_been_taken_away_is_passed_over():
    world = triggered(("line", "order.customer.rank == 9", "order.customer.rank = 0\ncount = 7"))
    world.accepts(to("Ann.rank", 9))
    assert [world[f"line:{n}"]["count"] for n in (1, 2)] == [7, 1]


def test_a_new_entity_counts_as_changed():
    world = triggered(("order", "not placed and not before(self)", "placed = now"))
    world.accepts(creates=["order:3"])
    assert (world["order:3"]["placed"], world["order:2"].get("placed")) == (NOON.now, None)


def test_time_alone_sets_one_off():
    world = triggered(("order", 'now > due and status == "pending"', 'status = "cancelled"'))
    assert world.accepts().changes == ()
    world.accepts(context=replace(NOON, now="2026-03-06T00:00:00Z"))
    assert world["order:1"]["status"] == "cancelled"


def test_a_trigger_may_delete_its_own_entity():
    world = triggered(("line", "count == 0", "delete(self)"))
    assert world.accepts(to("line:1.count", 0)).deleted_by == {"line:1": "trigger t0"}


def test_a_deleted_entity_fires_nothing():
    world = triggered(("line", "changed(count)", "price = 0"))
    assert world.accepts(deletes=["line:1"]).changes == ()


def test_a_requirement_in_a_trigger_blames_what_woke_it():
    world = triggered(("customer", "changed(rank)", 'assert by == self, "Only oneself"'))
    fault = world.rejects(to("Bo.name", "Bob"), to("Ann.rank", 4))
    assert (fault.code, fault.path) == ("requirement", "state_changes[1]")


def test_a_hundred_rounds_settle_and_more_do_not():
    world = triggered(("customer", "rank > 3", "rank -= 1"))
    world.accepts(to("Bo.rank", 103))
    fault = world.rejects(to("Bo.rank", 104))
    assert (fault.code, fault.path) == ("unsettled", "state_changes[0]")
    assert fault.message == "triggers are still firing after 100 rounds: t0"

"""An action checks, and expands into changes that every rule judges."""

from collections import Counter
from dataclasses import replace

import msgspec
import pytest

from canonlog.compiler import Change, Diagnostic, Effect, SetBy
from tests.support.given import NOON, Given, call, mistakes, to
from tests.support.shop import doing, it, shop

ORDER = {"type": "ref", "to": "order"}
WHO = {"type": "ref", "to": "customer"}


def test_a_change_keeps_its_action_its_call_and_its_quote():
    world = doing("who.rank += 1", who=WHO)
    calls = [call("it", who="Ann"), call("it", who="bo") | {"quote": "Bo rose"}]
    effect = world.accepts(to("Bo.rank", 9, from_=2), actions=calls, text="Then Bo rose.")
    assert effect.changes == (
        Change("customer:ann", "rank", 3, 4, cause="action it", call=0),
        Change("customer:bo", "rank", 1, 2, "Bo rose", (5, 12), "action it", 1),
        Change("customer:bo", "rank", 2, 9),
    )
    assert msgspec.convert(effect.to_json(), Effect) == effect


def test_a_failed_requirement_has_its_evidence_and_undoes_everything():
    world = doing('o.due = None\nassert o.status == "pending", f"{o} is on its way."', o=ORDER)
    world.accepts(to("order:1.status", "shipped"), by="clerk")
    assert world.rejects(allow_violations=True, **it(o=1)) == Diagnostic(
        "requirement",
        'order:1 is on its way: order:1.status is "shipped", but must be "pending"',
        "actions[0]",
        object="order:1",
        field="status",
        expected="pending",
        actual="shipped",
        set_by=SetBy(2, "clerk", None),
        action="it",
        values={"o": "order:1", "o.status": "shipped"},
    )
    assert world["order:1"]["due"] == "2026-03-05"


def test_a_requirement_blames_the_earlier_call_that_broke_it():
    world = doing('assert o.status == "pending"\no.status = "shipped"', o=ORDER)
    fault = world.rejects(actions=[call("it", o=1)] * 3)
    assert (fault.path, fault.set_by) == ("actions[1]", None)
    assert fault.help == "actions[0] of this transaction made it so"


def test_constraints_judge_what_an_action_does():
    rule = {"id": "r", "for": "customer", "check": "rank >= 0"}
    world = Given(shop(constraints=[rule], actions={"it": {"do": "by.rank -= 2"}}))
    fault = world.rejects(by="customer:bo", **it())
    assert (fault.constraint, fault.path) == ("r", "actions[0]")


@pytest.mark.parametrize(
    ("given", "code", "path", "help"),
    [
        (call("its"), "unknown-action", "name", 'did you mean "it"?'),
        (call("it", ho="Ann"), "bad-argument", "args.ho", 'did you mean "who"?'),
        (call("it"), "bad-argument", "args.who", "call it as it(who: customer, n: int)"),
        (call("it", who="Anne"), "unknown-object", "args.who", "did you mean customer:ann?"),
        (call("it", who="order:1"), "wrong-type", "args.who", None),
        (call("it", who="Ann", n="2"), "wrong-type", "args.n", None),
    ],
)
def test_a_faulty_call(given, code, path, help):
    world = doing("who.rank = n", who=WHO, n={"type": "int", "default": 7})
    fault = world.rejects(actions=[given])
    assert (fault.code, fault.path, fault.help) == (code, f"actions[0].{path}", help)


@pytest.mark.parametrize(
    ("do", "field", "value"),
    [
        ("by.scores += 3\nby.scores += [1, 1]", "scores", [3, 1, 3, 3, 1, 1]),
        ("by.scores -= 3", "scores", [1, 3]),
        ("by.scores = [1, 3, 3]", "scores", [1, 3, 3]),
        ("by.friends += [by, customer['bo']]", "friends", ["customer:bo", "customer:ann"]),
        ("by.friends -= 'Bo'", "friends", []),
        ("by.tags += 'a'\nby.tags += 'a'", "tags", ["a"]),
        ("by.name += ' Lee'", "name", "Ann Lee"),
        ("by.rank *= 4\nby.rank //= 5", "rank", 2),
        ("n = 0\nfor s in by.scores:\n  n += s\nby.rank = n", "rank", 7),
        ("for s in by.scores:\n  by.scores += s", "scores", [3, 1, 3, 3, 1, 3]),
        ("if by.rank > 5:\n  pass\nelif by.rank > 2:\n  by.rank = 0\nelse:\n  pass", "rank", 0),
        ("by.rank = 10\nby.rank += before(by.rank)", "rank", 13),
        ("by.friends += create(customer, name='Cy')", "friends", ["customer:bo", "customer:cy"]),
        ("\n    # Twice.\n    by.rank += 1\n    by.rank += 1\n  ", "rank", 5),
        ("by['first-name'] = None", "first-name", None),
    ],
)
def test_statements(do, field, value):
    world = doing(do)
    world.accepts(by="customer:ann", **it())
    assert world["customer:ann"][field] == value


@pytest.mark.parametrize(
    ("do", "code", "words"),
    [
        ("order[2].customer.rank = 1", "unknown-object", "order[2].customer.rank cannot be set"),
        ("line[3].price += 1", "wrong-type", "line:3.price is null"),
        ("line[1].count /= 4", "wrong-type", "count takes a whole number"),
        ("delete(order[1])", "still-referenced", "referred to by [line:1, line:2]"),
        ("create(order, id=1)", "duplicate-id", "order:1 already exists"),
    ],
)
def test_what_cannot_be_done_is_a_rejection(do, code, words):
    fault = doing(do).rejects(**it())
    assert (fault.code, fault.path) == (code, "actions[0]")
    assert words in fault.message


def test_a_loop_whose_body_moves_the_reference_meets_what_joins():
    world = doing(
        "for l in line:\n  if l.order == o:\n    l.count = 9\n    line[3].order = o", o=ORDER
    )
    world.accepts(**it(o=1))
    assert world["line:3"]["count"] == 9


def test_one_action_calls_another_that_is_written_later():
    both = {
        "params": {"a": WHO},
        "do": "for friend in a.friends:\n  lift(friend)\nlift(n=5, who=a)",
    }
    lift = {"params": {"who": WHO, "n": {"type": "int", "default": 1}}, "do": "who.rank += n"}
    world = Given(shop(actions={"it": both, "lift": lift}))
    assert [change.new for change in world.accepts(**it(a="Ann")).changes] == [2, 8]
    assert world.domain.actions["it"].writes == {("customer", "rank")}


def test_create_and_delete():
    world = doing(
        "new = create(order, customer=o.customer, placed=now)\n"
        "create(line, order=new, price=1 / 4)\n"
        "delete([l for l in line if l.order == o] + [o])",
        o=ORDER,
    )
    effect = world.accepts(**it(o=1))
    assert world["order:3"] == {"customer": "customer:ann", "placed": NOON.now, "status": "pending"}
    assert world["line:4"]["price"] == "0.25"
    assert effect.created_by == {"order:3": "action it", "line:4": "action it"}
    assert list(effect.deleted_by) == list(effect.deletes) == ["line:1", "line:2", "order:1"]
    assert list(world.accepts(**it(o=3)).creates) == ["order:4", "line:5"]


def test_a_new_id_comes_from_the_name_and_is_never_used_again():
    world = doing("create(customer, name=name)", name={"type": "text"})
    made = [[*world.accepts(**it(name=name)).creates] for name in ("Cy Ü", "Bo", "Bo", "?")]
    assert made == [["customer:cy-ü"], ["customer:bo-2"], ["customer:bo-3"], ["customer:1"]]


def test_compiled_again_it_gives_the_earlier_ids_and_leaves_the_reserved():
    world = doing("create(order)\ncreate(order)")
    again = replace(NOON, earlier_ids=("order:8",), reserved_ids={"order:3"})
    first, second = world.accepts(context=again, **it()).creates
    assert first == "order:8"
    assert second != "order:3"


def test_dice_follow_from_the_seed_and_are_recorded():
    def thrown(seed):
        world = doing('by.rank = roll("3d6 - d4 + 2")')
        effect = world.accepts(by="customer:bo", context=replace(NOON, seed=seed), **it())
        [roll] = effect.rolls
        assert world["customer:bo"]["rank"] == roll.total == sum(roll.faces) + 2
        return roll.faces

    assert thrown("a") == thrown("a") != thrown("b")
    assert thrown("a")[3] < 0


def test_dice_are_fair():
    effect = doing('by.scores = [roll("100d6") for n in by.scores + by.scores]').accepts(
        by="customer:ann", **it()
    )
    counts = Counter(face for roll in effect.rolls for face in roll.faces)
    assert sorted(counts) == [1, 2, 3, 4, 5, 6]
    assert all(70 < count < 130 for count in counts.values())


def test_the_evidence_shows_the_dice_that_failed():
    verdict = doing('assert roll("d1000") > 1000').when(**it())
    [fault], [roll] = verdict.diagnostics, verdict.effect.rolls
    assert fault.actual == fault.values['roll("d1000")'] == roll.total


def test_a_domain_that_needs_quotes_needs_one_for_each_call():
    world = Given(shop(require_quotes=True, actions={"it": {"do": "pass"}}))
    assert world.rejects(**it()).path == "actions[0].quote"


def test_several_things_are_set_once_all_are_read():
    swap = "a.rank, b.rank, gap = b.rank, a.rank, a.rank - b.rank\na.scores = [gap]"
    world = doing(swap, a=WHO, b=WHO)
    world.accepts(**it(a="Ann", b="Bo"))
    ann, bo = world["customer:ann"], world["customer:bo"]
    assert (ann["rank"], bo["rank"], ann["scores"]) == (1, 3, [2])


@pytest.mark.parametrize("values", ["1", "1, 2, 3", "who.scores"])
def test_each_thing_that_is_set_takes_one_value(values):
    document = shop(actions={"it": {"params": {"who": WHO}, "do": f"who.rank, n = {values}"}})
    assert [f.message for f in mistakes(document)] == ["each thing that is set takes one value"]

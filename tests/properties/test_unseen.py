"""Two worlds that differ only in what an observer may not see tell it the same, byte for byte."""

import inspect
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from canonlog import InputError, World
from canonlog.compiler import Diagnostic, SetBy
from canonlog.engine.store import events, writer
from canonlog.view import render
from tests.support.given import to
from tests.support.market import market
from tests.support.transactions import LIN, SHEN, ZHAO

ANN = "customer:ann"
MODEL = {"model": "large", "base_url": "http://127.0.0.1:9/v1"}

names = st.sampled_from(["b1", "b2", "a3", "a11", "pens", "Ann"])


def call(name, **args):
    return {"actions": [{"name": name, "args": args}]}


def change(*arguments):
    return {"state_changes": [to(*arguments)]}


# Nothing here touches what Ann sees. Some of it is rejected, which she must not notice either.
unseen_deeds = st.one_of(
    names.map(lambda n: {"creates": [{"id": f"order:{n}", "name": n, "customer": "customer:bob"}]}),
    names.map(lambda n: {"creates": [{"id": f"customer:{n}", "friends": [ANN], "aliases": [n]}]}),
    names.map(lambda n: {"creates": [{"id": f"line:{n}", "order": "b1", "product": "pen"}]}),
    names.map(lambda n: call("cancel", order=f"order:{n}")),
    names.map(lambda n: {"deletes": [f"order:{n}"]}),
    names.map(lambda n: change("customer:bob.address", f"{n} Street") | {"text": n}),
    names.map(lambda n: change("product:pen.last_buyer", f"customer:{n}")),
    st.sampled_from(["append", "remove"]).map(
        lambda op: change(f"{ANN}.friends", "customer:bob", op)
    ),
    st.integers(1, 9).map(lambda n: change("product:pen.cost", n)),
    st.integers(0, 4).map(lambda n: change(f"{ANN}.risk", n)),
    st.just({"deletes": ["line:b1-1", "order:b1"]}),
    st.just({"details": [{"statement": "Ann is watched", "about": [ANN]}]}),
)
own_deeds = st.one_of(
    st.one_of(names, st.sampled_from(["a1", "a2", "order:b1", "order:b"])).map(
        lambda n: call("cancel", order=n)
    ),
    st.sampled_from(["5 Elm Close", "1 Ash Road"]).map(lambda a: call("move", address=a)),
    st.just(call("ship", order="b1")),
    st.just(change("order:b1.status", "shipped")),
)
# The last two take an order out of her sight, and bring it back.
seen_deeds = st.sampled_from(
    [
        change("product:pen.price", 4),
        call("ship", order="order:a1"),
        change("order:a1.customer", None),
        change("order:a1.customer", ANN),
    ]
)
unseen = st.lists(unseen_deeds, max_size=3)
steps = st.tuples(unseen, unseen, st.none() | seen_deeds, own_deeds)


def exported(world):
    world.export("out.csv", types=["product"], force=True)
    return Path("out.csv").read_text()


def naming(word):
    return Diagnostic("constraint", f"{word}.name", set_by=SetBy(2, "customer:bob", None))


def reads(words, fields):
    """Every read that a restricted world has, with arguments that aim at the unseen."""
    for word in (None, "*", *words):
        yield lambda w, word=word: w.state(word).to_json()
        yield lambda w, word=word: w.state(word, at=1).to_json()
        yield lambda w, word=word: w.totals(word)
    for word in words:
        yield lambda w, word=word: w.resolve(word)
        yield lambda w, word=word: [each.to_json() for each in w.why(word)]
    for condition in fields:
        yield lambda w, condition=condition: w.state(where=[condition]).to_json()
    task = f"What of {', '.join(words)}?"
    yield lambda w: (w.describe(task), w.first_request(task, **MODEL), w.context(task, **MODEL))
    yield lambda w: ([e.to_json() for e in w.log()], w.head, w.seq, w.diff(1).to_json())
    yield lambda w: (w.rejections(), w.rules(), w.actions(), w.triggers(), w.domain(), w.chapter())
    yield lambda w: (w.rejections(in_words=True), w.in_words(naming(word) for word in words))
    yield lambda w: (w.state(at=w.seq).to_json(), w.state(limit=1).left_out)
    yield lambda w: w.state(at=w.seq + 1)
    yield lambda w: (w.annotations(), render(w).decode())
    yield lambda w: (w.tools().definitions, w.tools().call("state"), w.tools().instructions)


def told(world, each_read):
    def answer(read):
        try:
            return read(world)
        except InputError as error:
            return error.message

    return [json.dumps(answer(read), default=repr) for read in each_read]


@pytest.fixture(autouse=True)
def stopped_clock(monkeypatch):
    for module in (events, writer):
        monkeypatch.setattr(module, "timestamp", lambda: "2026-03-01T09:30:00.000Z")


quick = settings(
    max_examples=8, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@quick
@given(st.lists(steps, min_size=1, max_size=4))
def test_a_role_cannot_tell_two_worlds_apart(history):
    words = ["order:b1", "b2", "a3", "order:a11", "bob", "Ann", "order:*", "product:pen", "a1"]
    conditions = ["cost>1", "risk=0", "last_buyer=", "customer=bob", "last_buyer.address~Street"]
    every = [*reads(words, conditions), exported, lambda w: w.totals("product:*", sums=["cost"])]
    answers = []
    for side in (0, 1):
        with World.scratch(market()) as world:
            ann, receipts = world.as_role("shopper", ANN), []
            for *hidden, shared, own in history:
                world.apply_many(hidden[side], by="customer:bob")
                world.apply_many(filter(None, [shared]), by=f"clerk {side}")
                receipt = ann.apply(own)
                receipts.append(repr((receipt, ann.in_words(receipt.diagnostics))))
                assert present(ann.state(at=ann.seq)) == present(ann.state())
            answers.append([*receipts, *told(ann, every)])
    assert answers[0] == answers[1]


def present(state):
    return {i: {k: v for k, v in entity.items() if v is not None} for i, entity in state.items()}


@quick
@given(st.lists(st.tuples(names, names, st.booleans()), min_size=1, max_size=3))
def test_a_character_cannot_tell_two_worlds_apart(secrets):
    """The worlds have as many events, since a character is told their numbers."""
    every = list(reads(["fact:b1", "b2", "fact:*", LIN, "pens"], ["is_true=true", "knows=b1"]))
    answers = []
    for side in (0, 1):
        with World.scratch("narrative-example") as world:
            for number, secret in enumerate(secrets):
                fact = {"id": f"fact:{secret[side]}{number or ''}", "is_true": secret[2] == side}
                learnt = change(f"{LIN}.believes", fact["id"], "append")
                assert world.apply(learnt | {"creates": [fact], "text": fact["id"]}).ok
            shen = world.as_viewpoint(SHEN)
            tries = [
                call("tell", speaker=LIN, listener=ZHAO, fact="fact:b1"),
                {"state_changes": [to(f"{LIN}.believes", []) | {"from": ["fact:vault-of-gold"]}]},
            ]
            answers.append([repr(shen.apply_many(tries)), *told(shen, every)])
    assert answers[0] == answers[1]


def test_whatever_is_not_tried_above_is_refused():
    source = Path(__file__).read_text()
    writes = {"act", "apply", "apply_file", "apply_many", "do"}
    of_no_state = {"as_role", "as_viewpoint", "for_a_model", "observer", "branch", "close", "label"}
    of_no_state |= {"created", "load_model", "reading", "compiled_domain"}
    with World.scratch(market()) as world:
        ann = world.as_role("shopper", ANN)
        public = {name for name in dir(ann) if not name.startswith("_")}
        untried = {n for n in public - writes - of_no_state if f"w.{n}" not in source} - {"export"}
        assert {"audit", "ask", "book", "dump", "search", "on_branch", "undo"} <= untried
        for name in untried:
            with pytest.raises(InputError, match="is for the owner"):
                inspect.isroutine(member := getattr(ann, name)) and member("x")

"""Whatever is handed over yields a result or a diagnostic, and never a traceback."""

import json
from contextlib import suppress
from copy import deepcopy
from itertools import cycle
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog import InputError, RejectedError
from canonlog.compiler import CheckSpec, DomainSpec, Transaction
from canonlog.compiler.spec import CheckType, FieldSpec, OperandSpec
from canonlog.engine.fuzz import fuzz_world
from canonlog.engine.llm import Capabilities, Reply
from canonlog.engine.play import Task, carry_out
from canonlog.engine.store import create_world, scratch_world
from canonlog.engine.text import dump_json
from canonlog.engine.text import shipped_domains as shipped_files
from canonlog.testing import scratch
from tests.support import generated
from tests.support.given import TOWN, to

SHAPES = (CheckSpec, OperandSpec, FieldSpec, DomainSpec, Transaction)
KEYS = sorted({f.alias or name for shape in SHAPES for name, f in shape.model_fields.items()})
WORDS = [
    *get_args(CheckType), *TOWN["entities"], *TOWN["types"]["char"]["fields"], "append", "remove",
    "add", "before", "*", "a:*", "a:0", "n", "to", "to.n", "all.*", "$id", "$by", "set", "ref", "",
    "2026-01-01", "1.5", "\ud800", "\x00",
]  # fmt: skip
scalars = st.one_of(
    st.sampled_from(WORDS),
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(max_size=5),
)
any_json = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS + WORDS), inner, max_size=3)
    ),
    max_leaves=4,
)

TRANSACTION = {
    "id": "t",
    "text": "Ann paid Bo.",
    "creates": [{"id": "char:dee", "friends": ["Bo"], "debt": "1.5"}, "loc:sea"],
    "state_changes": [
        to("ann.gold", 1, from_=10, quote="paid"),
        to("key.price", 1, "add"),
        to("Bo.tags", "x", "append"),
    ],
    "deletes": ["char:cy"],
    "assertions": [],
}


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from places(data[key])


@st.composite
def damaged(draw, documents):
    """Random JSON is turned away at the door. A good document with one bad part gets further."""
    document = deepcopy(draw(documents))
    holder, key = draw(st.randoms(use_true_random=True)).choice(list(places(document)))
    is_added = isinstance(holder, dict) and draw(st.booleans())
    holder[draw(st.sampled_from(KEYS)) if is_added else key] = draw(any_json)
    return document


def spliced(text):
    data = text.encode()
    cuts = st.tuples(st.integers(0, len(data)), st.integers(0, 3), st.binary(max_size=4))
    return cuts.map(lambda cut: data[: cut[0]] + cut[2] + data[cut[0] + cut[1] :])


transactions = any_json | damaged(st.just(TRANSACTION))
domains = damaged(st.randoms(use_true_random=True).map(generated.domain))


@pytest.fixture(scope="module")
def town():
    with scratch(TOWN) as world:
        yield world


@settings(max_examples=200)
@given(transaction=transactions)
def test_any_json_as_a_transaction(town, transaction):
    receipt = town.apply(transaction, dry_run=True)
    assert receipt.ok or receipt.diagnostics
    assert json.loads(dump_json(receipt.to_json()))["ok"] == receipt.ok


@settings(max_examples=40)
@given(data=st.binary(max_size=30) | spliced(json.dumps(TRANSACTION)))
def test_any_bytes_as_a_transaction(cli, data):
    if not Path("w.db").exists():
        create_world("w.db", TOWN, "user")
    assert cli("apply", "w.db", "-", "--json", stdin=data).status in (0, 1, 2)
    assert cli("verify", "w.db").status == 0


@settings(max_examples=150)
@given(document=domains | any_json.filter(lambda value: isinstance(value, dict)))
def test_any_json_as_a_domain(document):
    with suppress(InputError, RejectedError), scratch_world(document) as ledger:
        assert fuzz_world(ledger, tries=3, seconds=1e9).tries == 3


@settings(max_examples=30)
@given(
    data=st.binary(max_size=30) | spliced(shipped_files()["sales-example"].read_text("utf-8")),
    suffix=st.sampled_from(["yaml", "yaml", "json"]),
)
def test_any_bytes_as_a_domain_file(cli, data, suffix):
    Path(f"d.{suffix}").write_bytes(data)
    assert cli("fuzz", f"d.{suffix}", "--tries", 1).status in (0, 1, 2)


class Scripted:
    """No model: it gives the replies that it was handed."""

    name = "scripted"

    def __init__(self, texts, is_small=False):
        self.capabilities = Capabilities(is_small=is_small)
        self._texts = cycle(texts)

    def complete(self, request, patience):
        return Reply(next(self._texts))


replies = st.one_of(
    st.text(max_size=20),
    transactions.map(json.dumps),
    transactions.map(lambda reply: f"<think>{{</think>```json\n{json.dumps(reply)}\n```"),
    spliced(json.dumps(TRANSACTION)).map(lambda data: data.decode(errors="replace")),
)


@settings(max_examples=80)
@given(texts=st.tuples(replies, replies))
def test_any_text_as_a_models_reply(town, texts):
    outcome = carry_out(
        town._ledger, Scripted(texts), Task("Ann pays Bo"), attempts=2, dry_run=True
    )
    assert outcome.ok or outcome.diagnostics
    assert json.loads(dump_json(outcome.to_json()))["attempts"] in (1, 2)


STORY = (
    "Mei Lin Lin's the key ferry vault empty Kell gives takes tells goes to from and after , . "
    "that she it not 3 days later chapter by add thing rename delete 林 ! ("
)
story_words = st.lists(st.sampled_from(STORY.split()), min_size=1, max_size=9).map(" ".join)
answers = st.dictionaries(
    st.sampled_from(["giver", "speaker", "who", "days", "chapter", "how", "name", "fact", "done"]),
    st.one_of(story_words, st.integers(), st.none(), st.lists(st.none(), max_size=1)),
).map(json.dumps)


@settings(max_examples=80)
@given(
    instruction=story_words,
    texts=st.lists(st.one_of(story_words, answers, st.just("give")), min_size=1, max_size=4),
)
def test_any_words_taken_a_step_at_a_time(instruction, texts):
    with scratch_world("narrative-example") as ledger:
        task = Task(instruction, with_text=False)
        outcome = carry_out(ledger, Scripted(texts, is_small=True), task)
    assert outcome.ok or outcome.diagnostics

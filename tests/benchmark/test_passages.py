"""The labelled passages are sound, so that a low score is the reader's fault."""

from importlib.resources import files

import pytest

from canonlog import World
from canonlog.engine.text import parse_yaml


@pytest.fixture(scope="module", params=["tuning", "held_out"])
def labelled(request):
    file = files("canonlog.benchmark") / "reading" / "passages" / f"{request.param}.yaml"
    return parse_yaml(file.read_text("utf-8"))[0]


def test_a_third_of_the_passages_change_nothing(labelled):
    passages = labelled["passages"]
    assert len({passage["id"] for passage in passages}) == len(passages) == 51
    assert {passage["world"] for passage in passages} == labelled["worlds"].keys()
    assert sum(not passage["changes"] for passage in passages) == 17


def test_every_label_is_a_real_change_that_compiles_and_is_quoted(labelled):
    for name, cast in labelled["worlds"].items():
        domain = {"name": name, "extends": "narrative", "entities": cast}
        with World.create(f"{name}.db", domain) as world:
            for passage in labelled["passages"]:
                if passage["world"] == name:
                    check(passage, world.fork(passage["id"]))


def check(passage, world):
    for entity, values in passage.get("given", {}).items():
        for field, value in values.items():
            assert world.apply(change(entity, field, value)).ok, passage["id"]
    for entity, field, value, quote in passage["changes"]:
        before = world.seq
        receipt = world.apply(change(entity, field, value))
        assert receipt.ok and not receipt.diagnostics, passage["id"]
        assert world.why(entity, field)[-1].seq > before, passage["id"]
        assert passage["text"].count(quote) == 1, passage["id"]


def change(entity, field, value):
    op = "append" if field == "knows" else "set"
    return {"state_changes": [{"object": entity, "field": field, "op": op, "to": value}]}

"""The embedded model. The 135M sibling tests the protocol, and says nothing of accuracy."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from canonlog import World

pytestmark = pytest.mark.real_model

SMALL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_real_model_gives_a_well_formed_transaction_that_the_compiler_judges(cli):
    types = {"person": {}, "thing": {"fields": {"holder": {"type": "ref", "to": "person"}}}}
    cast = {"person:ann": {}, "person:bo": {}, "thing:cup": {"holder": "person:ann"}}
    World.create("w.db", {"types": types, "entities": cast}).close()
    # Room for the longest reply that the schema allows, since this model may well give it.
    Path("canonlog.toml").write_text("max_tokens = 7000")

    done = cli(
        "do", "w.db", "Ann passes the cup to Bo.", "--model", SMALL, "--json", "--attempts", 1
    )
    faults = {found["code"] for found in done.json["diagnostics"] if found["severity"] == "error"}
    assert (done.status, done.json["seq"]) == ((1, None) if faults else (0, 2))
    assert not faults & {"bad-reply", "schema", "unknown-field"}
    with closing(sqlite3.connect("w.db")) as database:
        assert database.execute("SELECT prompt_tokens FROM model_calls").fetchone()[0] > 200


def test_an_interrupted_conversion_leaves_nothing_that_looks_finished(monkeypatch, tmp_path):
    from canonlog.engine.llm import embedded

    def interrupted(files, target, progress):
        target.write_bytes(b"GGUF, in part")
        raise KeyboardInterrupt

    monkeypatch.setenv("CANONLOG_CACHE", str(tmp_path))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(embedded, "convert", interrupted)
        embedded.weights_for(SMALL, print)
    assert list(tmp_path.glob("*.gguf")) == []
    assert embedded.weights_for(SMALL, print).stat().st_size > 50_000_000


@pytest.mark.parametrize(("name", "status"), [("absent.gguf", 2), ("broken.gguf", 3)])
def test_a_file_that_is_no_model_is_named(cli, world, name, status):
    Path("broken.gguf").write_bytes(b"not a model")
    done = cli("do", "tale.db", "Go.", "--model", f"local:{name}")
    assert (done.status, name in done.err) == (status, True)

"""The Python names that users rely on. Add to these lists; never take away from them."""

import dataclasses
import inspect
from pathlib import Path

import pytest

import canonlog
import canonlog.testing
from canonlog import Book, World, infer_domain
from tests.support.books import FILLER, key_plan, simulated
from tests.support.reader import reading

EXPORTS = {
    canonlog: """ActionCall Book CanonlogError Change Diagnostic Difference Effect Event FieldChange
        Findings InputError ModelError Outcome Receipt RejectedError SetBy Snapshot StateChange
        Confirmation Toolbox
        StoreError Transaction Verification World check_models draft_domain import_new_world
        infer_domain new_book preview_manuscript Game Turn Citation Detail Finding""",
    canonlog.testing: "WorldMachine assert_never histories scratch transactions",
}

# Parameters before `;` may be given by position, in that order. Those after it are keywords.
CALLS = {
    World: {
        "create": "path domain; allow_violations by",
        "open": "path; branch",
        "restore": "path dump",
        "close": "",
        "act": "action; by role now dry_run",
        "as_role": "role by",
        "as_viewpoint": "character",
        "tools": "; role by confirm read_only",
        "actions": "; at",
        "apply": "transaction; by dry_run expect_seq allow_violations now",
        "apply_many": "transactions; by dry_run expect_seq atomic allow_violations now",
        "do": "instruction; model base_url attempts viewpoint budget prose prose_check by dry_run",
        "game": "player; model base_url timeout budget attempts by",
        "design": "premise; model base_url timeout",
        "context": "instruction; viewpoint budget prose model base_url",
        "ingest": "path; discover encoding model base_url",
        "lint": "path; at encoding model base_url",
        "ask": "question; at viewpoint model base_url",
        "search": "words; at limit",
        "details": "entity; at",
        "bible": "path; at force",
        "bible_text": "entity; at",
        "merge": "keep other; by dry_run allow_violations",
        "dismiss": "; undo",
        "import_tables": "",
        "export": "path; types where at force",
        "evolve": "domain; allow_violations dry_run by",
        "fork": "name; at",
        "branches": "",
        "switch": "name",
        "undo": "steps",
        "revise": "seq; insert name by dry_run allow_violations",
        "repair": "seq; name by dry_run allow_violations",
        "rename": "entity name; aliases only by dry_run",
        "state": "selector; where at",
        "why": "entity field; at",
        "diff": "since until",
        "log": "first last",
        "rejections": "",
        "domain": "; at",
        "audit": "; at",
        "fuzz": "",
        "verify": "; head",
        "rebuild": "",
        "dump": "path; force",
    },
    Book: {
        "new": "premise words",
        "extend": "words premise",
        "run": "",
        "revise": "path wish",
        "edit": "path text; by",
        "plan": "",
        "load": "plan; by dry_run drop_own_text",
        "status": "",
        "text": "path",
        "audit": "",
        "export": "path; allow_gaps force",
    },
    canonlog.testing: {
        "assert_never": "source; seed tries by",
        "transactions": "source; by",
        "histories": "source; max_size by",
        "scratch": "domain",
    },
}

ATTRIBUTES = {
    "ActionCall": "name args quote",
    "Change": "object field old new quote span cause call to_json",
    "Diagnostic": """code message path severity object field constraint expected actual set_by help
        file line quote column action values to_json""",
    "Difference": "creates changes deletes actions to_json",
    "Effect": "creates changes deletes created_by deleted_by rolls to_json",
    "Event": """branch seq hash prev time by kind id effect transaction about domain diagnostics
        to_json""",
    "FieldChange": "seq field old new by quote span beat status cause to_json",
    "Findings": "ok diagnostics to_json",
    "Outcome": "ok seq diagnostics effect attempts text transaction to_json",
    "Receipt": "ok seq diagnostics effect to_json",
    "SetBy": "seq by quote",
    "Snapshot": "seq items to_json",
    "StateChange": "object field op from_ to quote",
    "Transaction": "id operation text as_of creates actions state_changes deletes assertions",
    "Verification": "ok seq head diagnostics to_json",
    "World": "seq branch book",
}


@pytest.mark.parametrize("module", EXPORTS, ids=lambda module: module.__name__)
def test_the_exported_names(module):
    assert set(EXPORTS[module].split()) - set(module.__all__) == set()
    assert all(hasattr(module, name) for name in module.__all__)


@pytest.mark.parametrize("owner", CALLS, ids=lambda owner: owner.__name__)
def test_the_parameters(owner):
    for name, listed in CALLS[owner].items():
        positional, _, keywords = (part.split() for part in listed.partition(";"))
        parameters = dict(inspect.signature(getattr(owner, name)).parameters)
        parameters.pop("self", None)
        assert list(parameters)[: len(positional)] == positional, name
        assert set(keywords) - parameters.keys() == set(), name


@pytest.mark.parametrize("name", ATTRIBUTES)
def test_the_attributes(name):
    kind = getattr(canonlog, name)
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else ()
    known = {*dir(kind), *fields, *getattr(kind, "model_fields", ())}
    assert set(ATTRIBUTES[name].split()) - known == set()


@pytest.mark.parametrize("name", ["InputError", "ModelError", "RejectedError", "StoreError"])
def test_every_exception_is_a_canonlog_error(name):
    assert issubclass(getattr(canonlog, name), canonlog.CanonlogError)


def test_an_exception_carries_diagnostics():
    with pytest.raises(canonlog.InputError) as raised:
        World.create("new.db", {"typos": {}})
    assert raised.value.diagnostics


def is_report(result):
    return isinstance(result.ok, bool) and isinstance(result.to_json(), dict)


def test_what_the_methods_give(world, endpoint):
    assert isinstance(world.act("go", who="Mei", to="ferry"), canonlog.Receipt)
    assert isinstance(world.evolve("narrative-example"), canonlog.Receipt)
    assert isinstance(world.rename("Mei", "May"), canonlog.Receipt)
    assert isinstance(world.state(), canonlog.Snapshot)
    assert isinstance(world.why("May", "location")[-1], canonlog.FieldChange)
    assert isinstance(next(world.log()), canonlog.Event)
    assert isinstance(world.diff(1), canonlog.Difference)
    assert isinstance(world.diff(1), canonlog.Effect)
    assert isinstance(world.audit(), canonlog.Findings)
    assert isinstance(world.verify(), canonlog.Verification)
    assert {"name", "description", "params"} <= world.actions()[0].keys()
    assert (world.fork("other").branch, world.branches()) == ("other", ["main", "other"])
    assert is_report(world.fuzz(seed=1, tries=3, seconds=5, by=["user"]))
    revised = world.revise(2, dry_run=True)
    assert is_report(revised) and not revised.broken

    endpoint.script(reading({}, {"state_changes": []}))
    Path("draft.md").write_text("It rained.")
    assert isinstance(world.do("Wait.", prose=False, **endpoint.settings), canonlog.Outcome)
    assert {"role", "content"} <= world.context("Wait.", **endpoint.settings)[0].keys()
    assert is_report(world.lint("draft.md", **endpoint.settings))
    assert is_report(world.ingest("draft.md", **endpoint.settings))


def test_the_options_of_an_import():
    Path("plants.csv").write_text("id,price\nfern,2.50\n")
    options = {
        **{"types": ["plant"], "keys": [], "sheets": [], "columns": {}, "date_formats": {}},
        **{"decimal": ".", "nulls": [], "delimiter": ",", "encoding": "utf-8", "header": 1},
        **{"aliases": {}, "ignore_extra": False, "extend": False, "allow_violations": False},
        **{"rejects": None, "force": False, "dry_run": False, "by": "ann"},
    }
    with World.create("shop.db", infer_domain("plants.csv", **options)) as world:
        assert is_report(world.import_tables("plants.csv", **options))
        assert world.export("out.csv") == {"plant": 1}


def test_the_options_of_a_book(world, endpoint):
    endpoint.script(simulated)
    brief = {"title": "Key", "author": "Ann", "language": "en", "chapters": 1, "beat_words": 300}
    options = endpoint.settings | {
        **{"workers": 1, "attempts": 2, "prose_check": "off", "plan_check": "flag"},
        **{"max_tokens": 10**6, "max_cost": None, "timeout": 60},
        **dict.fromkeys(("frontier", "mid", "fast"), "scripted"),
    }
    world.book.new("A key.", 240, **brief)
    assert is_report(world.book.load(key_plan()))
    assert is_report(world.book.run(until="outlines", **options))
    assert is_report(world.book.revise("1.2", "Zhao Qi sleeps.", **options))
    assert is_report(world.book.edit("1.2", FILLER, **options))
    assert is_report(world.book.audit())

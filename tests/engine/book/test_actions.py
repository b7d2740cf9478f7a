"""Books in domains that have actions, triggers and derived fields."""

import json
from pathlib import Path

import pytest

from canonlog.engine.book import (
    PlanCheck,
    Until,
    assignment,
    audit_book,
    plan_document,
    planned_changes,
    rename_with_book,
)
from canonlog.engine.book.revising.own_text import OwnText
from canonlog.engine.book.revising.revision import revision_request
from canonlog.engine.book.state import begin_revision
from canonlog.engine.errors import RejectedError
from canonlog.engine.llm import size_of
from canonlog.engine.store import field_history, scratch_world, take_snapshot, verify_world
from canonlog.engine.text import dump_json, dump_yaml
from tests.support.books import (
    ASIDE,
    FILLER,
    FIRST,
    HANDOVER,
    PASSING_ON,
    Simulated,
    Small,
    beat,
    beats_of,
    begin,
    current,
    head,
    load,
    replanning,
    run,
    said,
    texts,
    tree,
)
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, call, change

EMPTY = "fact:vault-empty"
WHO = {"who": {"type": "ref", "to": "char"}}
RICHER = {
    "extends": "narrative-example",
    "types": {
        "char": {
            "fields": {
                "route": {"type": "list", "of": "ref", "to": "loc", "reading": False},
                "wounds": {"type": "int", "derived": "len(injuries)"},
            }
        }
    },
    "actions": {
        "gamble": {"params": WHO, "do": 'who.alive = roll("1d6") > 3'},
        "unmask": {"params": WHO, "do": 'who.pronouns = "they"'},
        "forge": {
            "params": WHO | {"name": {"type": "text"}},
            "do": "create(obj, name=name, holder=who)",
        },
    },
    "triggers": [
        {"id": "bled", "for": "char", "when": "wounds > 1 and alive", "do": "alive = False"}
    ],
}


@pytest.fixture
def richer():
    with scratch_world(RICHER) as ledger:
        yield ledger


def give(giver, receiver, thing=KEY):
    return call("give", giver=giver, thing=thing, receiver=receiver)


def plan_of(*chapters):
    """Each chapter is its beats, or what is said of one that a model is to outline."""
    told = (
        {"beats": each} if isinstance(each, list) else {"words": 300} | each for each in chapters
    )
    listed = [{"title": f"Day {n}", "purpose": "It goes on."} | each for n, each in enumerate(told)]
    return {"metadata": {"title": "T"}, "macro_arc": [{"title": "All", "chapters": listed}]}


def outlined(ledger, *replies, chapter=None, **options):
    """Each reply is the steps of the only beat."""
    model = replanning(*([beat("Things happen.", *steps)] for steps in replies))
    begin(ledger, plan=plan_of(chapter or {}))
    assert run(ledger, model, until=Until.OUTLINES, **options).ok
    return model.requests


def offered(request, key, choice):
    """The actions or fields that a request's schema allows under `key`."""
    [*_, parts] = request.schema["properties"].values()
    if not (steps := parts["items"]["properties"].get(key)):
        return set()
    kinds = steps["anyOf"][1]["items"]["anyOf"]
    return {name for kind in kinds for name in kind["properties"][choice]["enum"]}


def size(request):
    return size_of(request.messages) + len(dump_json(request.schema)) // 3


def now(ledger, entity_id):
    return take_snapshot(current(ledger).ledger, entity_id)[entity_id]


def revise(ledger, path, *beats, wish="Otherwise."):
    begin_revision(current(ledger).ledger, revision_request(tree(ledger), path, wish))
    model = replanning(*([each] for each in beats))
    return run(ledger, model).revision, model.prompts("planning")


@pytest.fixture
def written(ledger):
    first = [beat("It is handed over.", give("Lin", "Shen Yan")), beat("Zhao Qi waits.")]
    assert run(begin(ledger, plan=plan_of(first, [beat("It is passed on.", give(SHEN, MEI))]))).ok
    return ledger


def test_a_planner_is_offered_actions_and_raw_changes_only_where_none_serves(ledger):
    [request] = outlined(ledger, [give(LIN, MEI)])
    actions = current(ledger).conventions.domain.actions
    assert offered(request, "actions", "name") == set(actions)
    assert offered(request, "state_changes", "field") == {"status"}
    whole = said(request) + json.dumps(request.schema)
    assert {whole.count(action.description) for action in actions.values()} == {1}
    assert (strict_mode_faults(request.schema), now(ledger, KEY)["holder"]) == ([], MEI)


def test_dice_fixed_fields_and_derived_fields_are_not_offered(richer):
    [request] = outlined(richer, [])
    assert {"gamble", "unmask", "forge"} & offered(request, "actions", "name") == {"forge"}
    assert offered(request, "state_changes", "field") == {"status", "route"}
    assert not any(word in said(request) for word in ("gamble", "wounds", "within="))


def test_no_model_is_asked_which_place_is_inside_which():
    with scratch_world("narrative") as ledger:
        model = Simulated()
        assert run(begin(ledger, 2400, chapters=8), model, until=Until.OUTLINES).ok
    assert not any('"inside"' in json.dumps(request.schema) for request in model.requests)


def test_a_domain_without_actions_hears_nothing_of_them():
    with scratch_world("manual") as ledger:
        model = Simulated()
        assert run(begin(ledger, 1200, chapters=2), model, until=Until.OUTLINES).ok
    assert not any("action" in (said(r) + json.dumps(r.schema)).lower() for r in model.requests)


def test_a_failed_requirement_goes_back_with_the_call_and_its_values(ledger):
    _, again = outlined(ledger, [give(SHEN, MEI)], [give(LIN, MEI)])
    [fault] = said(again).partition("Avoid its faults:\n")[2].splitlines()
    assert f"beats[0].actions[0]: give(giver={SHEN}, thing={KEY}, receiver={MEI})" in fault
    assert "Nobody can give what they do not have" in fault
    assert LIN in fault


def test_a_lenient_run_keeps_the_calls_that_pass(ledger):
    away = call("go", who=LIN, to="loc:ferry")
    outlined(ledger, [give(SHEN, MEI), give(LIN, MEI), away], plan_check=PlanCheck.FLAG)
    assert beats_of(plan_document(head(ledger)), 0)[0]["actions"] == [give(LIN, MEI), away]
    assert [flag.code for flag in tree(ledger).flags[FIRST]] == ["requirement"]


@pytest.mark.parametrize(
    "listed",
    [
        {"name": "give", "args": ["Lin", "the black key", "Mei"]},
        {"action": "give", "giver": LIN, "thing": "black-key", "receiver": MEI, "why": None},
    ],
)
def test_a_call_that_ignores_the_schema_is_taken_where_its_meaning_is_plain(ledger, listed):
    model = replanning([{"instruction": "It is given.", "actions": listed}])
    assert run(begin(ledger, plan=plan_of({})), model, until=Until.OUTLINES).ok
    assert beats_of(plan_document(head(ledger)), 0)[0]["actions"] == [give(LIN, MEI)]


def test_key_actions_become_the_key_changes_that_an_outline_must_reach(ledger):
    days = call("time_passes", days=2)
    chapters = [
        {"purpose": "One.", "key_actions": [call("drop", who=LIN, thing=KEY), days]},
        {"purpose": "Two.", "key_actions": None},
    ]
    plan = {"metadata": {"title": "T"}, "macro_arc": [{"title": "All", "summary": "It goes on."}]}
    model = replanning({"entities": {}}, {"chapters": chapters})
    assert run(begin(ledger, 1200, plan, chapters=2), model, until=Until.ARCS).ok
    assert {"drop", "time_passes"} & offered(model.requests[1], "key_actions", "name") == {"drop"}
    first = plan_document(head(ledger))["macro_arc"][0]["chapters"][0]
    assert first["key_changes"] == [change(KEY, "holder", None), change(KEY, "left_at", "loc:inn")]
    assert "key_actions" not in first


def test_a_key_change_that_the_actions_missed_is_then_offered_raw(ledger):
    gone = change(SHEN, "location", None)
    requests = outlined(ledger, [], [gone], chapter={"key_changes": [gone]})
    fields = [offered(request, "state_changes", "field") for request in requests]
    assert fields == [{"status"}, {"status", "location"}]


@pytest.mark.parametrize(
    ("chapter", "cause"),
    [
        ([beat("Mei bets her life.", call("gamble", who=MEI))], "rolls dice"),
        ({"key_actions": [call("forge", who=MEI, name="a nail")]}, "only a beat"),
    ],
)
def test_what_cannot_be_planned_is_refused_at_its_line(richer, chapter, cause):
    Path("plan.yaml").write_text(text := dump_yaml(plan_of(chapter)))
    with pytest.raises(RejectedError) as refused:
        load(begin(richer), Path("plan.yaml"))
    [fault] = refused.value.diagnostics
    assert (fault.code, cause in fault.message) == ("cannot-be-planned", True)
    assert fault.action in text.splitlines()[fault.line - 1]


def test_a_plan_is_printed_with_its_calls_and_not_what_they_did(written):
    plan = plan_document(head(written))
    first = beats_of(plan, 0)[0]
    assert (first["actions"], "state_changes" in first) == ([give(LIN, SHEN)], False)
    assert not load(written, plan).is_new_branch
    assert field_history(written, KEY, "holder")[1].cause == "action give"
    assert [each.status for each in planned_changes(current(written), HANDOVER)] == ["confirmed"]


def test_a_list_keeps_its_order_and_its_repeats_in_a_plan(richer):
    inn, ferry = "loc:inn", "loc:ferry"
    routes = [[inn, ferry, inn], [ferry, inn, inn]]
    begin(richer, plan=plan_of([beat("She walks.", change(MEI, "route", r)) for r in routes]))
    assert [step.new for step in field_history(richer, MEI, "route")[-4:]] == [
        [inn],
        [inn, ferry],
        *routes,
    ]


def test_the_writer_meets_everyone_whom_a_call_names(ledger):
    told = call("tell", speaker=ZHAO, listener=MEI, fact=EMPTY)
    begin(ledger, plan=plan_of([beat("It comes out.", call("go", who=MEI, to="ferry"), told)]))
    assert {ZHAO, MEI, EMPTY} <= set(assignment(current(ledger), HANDOVER).in_play)


def test_a_purpose_is_kept_from_a_viewpoint_who_lacks_a_secret_that_a_call_tells(ledger):
    learns = beat("It comes out.", call("learn", who=MEI, fact=EMPTY), closing="It is empty.")
    begin(ledger, plan=plan_of([learns, beat("He waits.", viewpoint=LIN)]))
    inputs = assignment(current(ledger), ASIDE).inputs
    assert (inputs.purpose, inputs.so_far) == ("", [])


@pytest.mark.parametrize("more", ["", " So Mei is alive: False."])
def test_what_follows_by_rule_is_neither_demanded_of_the_prose_nor_a_fault_in_it(richer, more):
    def overrule(kind, prompt, text):
        return text + more if kind == "beat" else None

    wounds = [call("wound", who=MEI, injury=injury) for injury in ("a cut", "a burn")]
    assert run(begin(richer, plan=plan_of([beat("Mei is hurt.", *wounds)])), Simulated(overrule)).ok
    book = current(richer)
    assert {change.field for change in assignment(book, HANDOVER).changes} == {"injuries"}
    followed = {s.change.field for s in planned_changes(book, HANDOVER) if s.status == "follows"}
    assert (followed, sum(audit_book(tree(richer)).changes.values())) == ({"alive", "wounds"}, 2)
    assert "state_changes" not in beats_of(plan_document(book.ledger), 0)[0]


def test_what_an_action_clears_on_the_way_is_not_demanded_of_the_prose(ledger):
    melts, drops = call("destroy", thing=KEY), call("drop", who=ZHAO, thing="obj:sword")
    book = current(begin(ledger, plan=plan_of([beat("Both are gone.", melts, drops)])))
    assert [(c.object, c.field) for c in assignment(book, HANDOVER).changes] == [
        (KEY, "destroyed"),
        ("obj:sword", "holder"),
        ("obj:sword", "left_at"),
    ]


def test_a_revision_plans_again_a_later_call_whose_requirement_now_fails(written):
    before = texts(written)
    revision, prompts = revise(written, "1.1", beat("He keeps it."), beat("Now.", give(LIN, MEI)))
    assert revision.replanned == revision.to_write == [HANDOVER, PASSING_ON]
    assert f"- give(giver={LIN}, thing={KEY}, receiver={SHEN})" in prompts[0]
    assert "Nobody can give what they do not have" in prompts[1]
    assert (now(written, KEY)["holder"], texts(written)[ASIDE]) == (MEI, before[ASIDE])
    assert verify_world(revision.book.ledger).ok


def test_a_revision_expands_a_later_call_again_without_a_model(ledger):
    drops = beat("He puts it down.", call("drop", who=LIN, thing=KEY))
    run(begin(ledger, plan=plan_of([beat("He waits."), drops])))
    revision, _ = revise(ledger, "1.1", beat("He goes.", call("go", who=LIN, to="loc:vault")))
    assert (revision.replanned, revision.to_write) == ([HANDOVER], [HANDOVER, ASIDE])
    assert now(ledger, KEY)["left_at"] == "loc:vault"


def test_a_revision_that_creates_nothing_plans_again_the_beat_that_used_it(richer):
    forges = beat("Mei forges it.", call("forge", who=MEI, name="nail"))
    run(begin(richer, plan=plan_of([forges, beat("She hands it on.", give(MEI, LIN, "nail"))])))
    assert "obj:nail" in assignment(current(richer), HANDOVER).in_play
    revision, _ = revise(richer, "1.1", beat("Mei rests."), beat("She has nothing to give."))
    assert revision.replanned == [HANDOVER, ASIDE]
    assert "obj:nail" not in take_snapshot(revision.book.ledger)


def test_an_own_text_keeps_the_calls_that_it_shows_and_replaces_the_others(ledger):
    goes = call("go", who=ZHAO, to="loc:vault")
    run(begin(ledger, plan=plan_of([beat("Both happen.", goes, give(LIN, SHEN))])))
    shown = ["So Zhao Qi is at the vault.", "So Mei has the black key."]
    OwnText(book := current(ledger), HANDOVER).store(" ".join([FILLER, *shown]), "user")
    OwnText(book, HANDOVER).check(Simulated(), 1)
    revise(ledger, "1.1", wish=None)
    [planned] = beats_of(plan_document(head(ledger)), 0)
    assert planned["actions"] == [goes]
    assert [(step["field"], step["to"]) for step in planned["state_changes"]] == [("holder", MEI)]
    assert [each.quote for each in planned_changes(current(ledger), HANDOVER)] == shown


def test_a_rename_respells_a_calls_texts_and_the_changes_that_repeat_them(ledger):
    bite = "a bite from Shen Yan"
    bitten = {
        "key_changes": [change(MEI, "injuries", bite, op="append")],
        "beats": [beat("She is bitten.", call("wound", who=MEI, injury=bite))],
    }
    mends = beat("It mends.", change(MEI, "injuries", bite, op="remove"))
    run(begin(ledger, plan=plan_of(bitten | {"words": 60}, [mends])))
    rename_with_book(ledger, SHEN, "Wei Lan", "user")
    plan = plan_document(head(ledger))
    assert dump_json(plan["macro_arc"]).count(b"a bite from Wei Lan") == 3
    assert (now(ledger, MEI)["injuries"], run(ledger).calls) == ([], 0)


def test_a_rename_leaves_alone_an_action_of_the_same_name(ledger):
    rename_with_book(ledger, "obj:sword", "drop", "user")
    draft = [beat("It falls.", call("drop", who=ZHAO, thing="drop"))]
    begin(ledger, plan=plan_of({}, draft))
    rename_with_book(ledger, "obj:sword", "sabre", "user")
    assert run(ledger, until=Until.OUTLINES).ok
    assert now(ledger, "obj:sword")["left_at"] == "loc:ferry"


def test_a_small_models_call_stays_if_it_is_spoken_of_and_the_reading_has_not_settled_it(ledger):
    goes, wrong = call("go", who=MEI, to="loc:inn"), give(MEI, LIN)
    told = beat("At the inn, Mei takes the black key from Lin.", goes, wrong, call("die", who=ZHAO))

    model = Small(lambda *_: {"beats": [told]}, "Does Mei take or receive")
    assert run(begin(ledger, plan=plan_of({})), model, until=Until.OUTLINES).ok
    [planned] = beats_of(plan_document(head(ledger)), 0)
    assert (planned["actions"], now(ledger, KEY)["holder"]) == ([goes], MEI)


def test_an_action_that_reads_the_time_can_be_planned():
    cast = {"agent:ann": {}, "product:saw": {}}
    cast["deal:1"] = {"agent": "agent:ann", "product": "product:saw"}
    with scratch_world({"extends": "sales", "entities": cast}) as ledger:
        outlined(ledger, [call("engage", deal=1)])
        assert now(ledger, "deal:1")["engage_date"] is not None


def test_no_call_passes_8000_tokens_with_its_schema_however_many_actions_there_are():
    params = {f"party_{n}": WHO["who"] for n in range(6)}
    actions = {
        f"verb_{n}": {"description": FILLER * 5, "params": params | {f"x{n}": {"type": "text"}}}
        | {"do": "party_0.alive = False"}
        for n in range(60)
    }
    cast = {f"char:someone-or-other-{n}": {"definition": FILLER * 9} for n in range(200)}
    with scratch_world({"extends": "narrative", "entities": cast, "actions": actions}) as ledger:
        model = Simulated()
        assert run(begin(ledger, 60_000), model, until=Until.OUTLINES).ok
    assert max(size(request) + request.max_tokens for request in model.requests) < 8000
    assert min(request.max_tokens for request in model.requests) > 2300


def test_a_capable_planner_is_told_its_caps_and_may_have_a_full_cast():
    with scratch_world("narrative") as ledger:
        run(begin(ledger, 100_000), model := Simulated(), until=Until.ARCS)
    bible, arcs, *_ = model.prompts("planning")
    assert all(cap in bible for cap in ('"char", up to 9', '"fact", up to 6', "definition 400"))
    assert "at most 1000 characters" in arcs and "changes of each, at most 5" in arcs
    assert max(size(request) + request.max_tokens for request in model.requests) < 8000

import json

import pytest

from canonlog.engine.book import PlanCheck, Until, accept_drafts
from canonlog.engine.errors import InputError
from canonlog.engine.llm import size_of
from canonlog.engine.store import find_violations, scratch_world, take_snapshot
from tests.support.books import FIRST, SECOND, Simulated, Small, begin, current, run, said, tree
from tests.support.schemas import strict_mode_faults
from tests.support.transactions import KEY, LIN, MEI, SHEN, ZHAO, change


def two_chapters(*key_changes):
    chapters = [
        {"title": title, "purpose": "It goes on.", "words": 300, "key_changes": changes}
        for title, changes in zip(("Dusk", "Dawn"), key_changes, strict=True)
    ]
    return {"metadata": {"title": "T"}, "macro_arc": [{"title": "All", "chapters": chapters}]}


def outlining(title, *replies):
    """Each reply is the changes of a chapter's one beat. The last is repeated."""
    left = list(replies)

    def overrule(kind, prompt, text):
        if any(f"{words}: {title}" in prompt for words in ("This chapter", "the book ends")):
            changes = left.pop(0) if len(left) > 1 else left[0]
            return {"beats": [{"instruction": "Things happen.", "state_changes": changes}]}
        return None

    return Simulated(overrule)


@pytest.mark.parametrize("domain", ["narrative", "manual", "sales"])
def test_one_pipeline_writes_a_book_in_any_domain_with_schemas_fit_for_strict_mode(domain):
    with scratch_world(domain) as ledger:
        model = Simulated()
        lenient = {"plan_check": PlanCheck.FLAG} if domain == "sales" else {}
        outcome = run(begin(ledger, 2400, chapters=8), model, **lenient)
        assert (outcome.ok, outcome.words) == (True, 2400)
        assert find_violations(ledger).ok
    kinds = {tuple(r.schema["properties"]): r.schema for r in model.requests if r.schema}
    assert len(kinds) >= 5
    assert [fault for schema in kinds.values() for fault in strict_mode_faults(schema)] == []


def test_each_level_goes_to_its_tier_and_hears_the_style(ledger):
    models = {tier: Simulated(name=tier) for tier in ("frontier", "mid", "fast")}
    run(begin(ledger, 1200, chapters=2, style="No adverbs.", language="fr"), models)
    levels = {(note["model"], note["purpose"]) for note in ledger.notes("model_calls")}
    assert levels == {
        ("frontier", "book:root"),
        ("frontier", "book:arc"),
        ("mid", "book:outline"),
        ("fast", "book:beat"),
        ("fast", "book:reading"),
        ("fast", "book:continuity"),
    }
    prompts = [p for m in models.values() for kind in ("planning", "beat") for p in m.prompts(kind)]
    assert all("No adverbs." in prompt and '"fr"' in prompt for prompt in prompts)


@pytest.mark.parametrize(
    ("until", "completed"), [(Until.BIBLE, 1), (Until.ARCS, 2), (Until.OUTLINES, 4)]
)
def test_a_run_stops_for_review_and_the_next_repeats_nothing(ledger, until, completed):
    first, second = Simulated(), Simulated()
    assert run(begin(ledger, 1200, chapters=2), first, until=until).ok
    assert [node.status for node in tree(ledger).nodes.values()].count("completed") == completed
    assert run(ledger, second).ok
    assert not set(map(said, first.requests)) & set(map(said, second.requests))


def test_prompts_stay_small_however_much_there_is_to_say():
    long = "很长的描述。" * 200
    cast = {f"char:c{n}": {"name": f"C{n}", "definition": long} for n in range(200)}
    rules = [{"id": f"r{n}", "rule": long} for n in range(20)]
    with scratch_world({"extends": "narrative", "entities": cast, "constraints": rules}) as ledger:
        model = Simulated()
        assert run(begin(ledger, 1600, chapters=2, style=long, language="zh"), model).ok
    for request in model.requests:
        assert size_of(request.messages) < 5500
        assert size_of(request.messages) + request.max_tokens < 8000


@pytest.mark.parametrize("count", [27, 120])
def test_a_planner_is_shown_a_whole_cast_or_at_least_whom_its_part_speaks_of(count):
    long = "A net-mender of sixty, small and broad, who forgets nothing that she has heard. " * 5
    cast = {f"char:c{n}": {"name": f"Cousin{n}", "definition": long} for n in range(count)}
    cast["char:z"] = {"name": "Maret Tamm", "definition": long}
    plan = two_chapters([], [])
    plan["macro_arc"][0]["chapters"][0]["purpose"] = "Maret gets a letter."
    with scratch_world({"extends": "narrative", "entities": cast}) as ledger:
        model = Simulated()
        run(begin(ledger, plan=plan), model, until=Until.OUTLINES)
    prompt = next(each for each in model.prompts("planning") if "This chapter: Dusk" in each)
    wanted = cast if count < 40 else ["char:z"]
    assert [entity_id for entity_id in wanted if entity_id not in prompt.split()] == []


def test_an_outline_that_breaks_a_rule_goes_back_with_the_evidence(ledger):
    model = outlining("Dusk", [change(KEY, "holder", ZHAO)], [change(KEY, "holder", MEI)])
    assert run(begin(ledger, plan=two_chapters([], [])), model, until=Until.OUTLINES).ok
    assert "Things change hands only between people in one place" in said(model.requests[1])
    assert take_snapshot(ledger, KEY)[KEY]["holder"] == MEI


def test_a_plan_that_is_too_long_goes_back_and_is_never_cut(ledger):
    plans = [f"{'They talk of rope. ' * count}He burns the will." for count in (90, 60)]

    def overrule(kind, prompt, text):
        return {"beats": [{"instruction": plans["may have 1000" in prompt]}]}

    assert run(
        begin(ledger, plan=two_chapters([], [])), Simulated(overrule), until=Until.OUTLINES
    ).ok
    assert {scene.beat.instruction for scene in current(ledger).scenes.values()} == {plans[1]}


def test_a_list_that_is_too_long_goes_back_too(ledger):
    crowd = {"instruction": "They meet.", "entities": [f"char:c{n}" for n in range(13)]}
    model = Simulated(
        lambda kind, prompt, text: None if "may have" in prompt else {"beats": [crowd]}
    )
    run(begin(ledger, plan=two_chapters([], [])), model, until=Until.OUTLINES)
    assert "has 13 entities, and may have 12" in said(model.requests[1])


def test_an_outline_must_reach_its_key_changes(ledger):
    goal = change(KEY, "holder", SHEN)
    model = outlining("Dusk", [], [goal])
    assert run(begin(ledger, plan=two_chapters([goal], [])), model, until=Until.OUTLINES).ok
    assert f"not in force at the end: {KEY}.holder becomes {SHEN}" in said(model.requests[1])


def test_an_outline_drafted_from_an_implied_state_is_redrafted_from_the_true_one(ledger):
    goal = change(KEY, "holder", SHEN)
    dusk = outlining("Dusk", [change(SHEN, "location", "loc:ferry")])
    dawn = outlining("Dawn", [goal], [change(SHEN, "location", "loc:inn"), goal])
    model = Simulated(lambda *call: dusk.overrule(*call) or dawn.overrule(*call))
    assert run(begin(ledger, plan=two_chapters([], [goal])), model, until=Until.OUTLINES).ok
    states = [
        next(x for x in p.splitlines() if x.startswith(SHEN)) for p in model.prompts("planning")
    ]
    assert ["loc:ferry" in line for line in states] == [False, False, True]


def test_an_outline_may_not_kill_someone_whom_a_later_chapter_needs(ledger):
    model = outlining("Dusk", [change(SHEN, "alive", False)], [change(ZHAO, "alive", False)])
    plan = two_chapters([], [change(KEY, "holder", SHEN)])
    assert run(begin(ledger, plan=plan), model, until=Until.OUTLINES).ok
    assert f"and {SECOND} needs" in said(model.requests[1])


def test_a_plan_out_of_attempts_stops_its_layer_until_it_is_accepted_less_its_faults(ledger):
    model = outlining("Dusk", [change(KEY, "holder", ZHAO), change(MEI, "location", "loc:vault")])
    outcome = run(begin(ledger, plan=two_chapters([], [])), model)
    asked = sum("This chapter: Dusk" in prompt for prompt in model.prompts("planning"))
    assert (outcome.ok, list(outcome.failed), asked) == (False, [FIRST], 3)
    assert not current(ledger).scenes

    accept_drafts(ledger, FIRST, "user")
    state = take_snapshot(ledger)
    assert (state[KEY]["holder"], state[MEI]["location"]) == (LIN, "loc:vault")
    assert [flag.code for flag in tree(ledger).flags[FIRST]] == ["constraint"]


def test_a_lenient_run_drops_what_is_refused_and_adds_what_was_missed(ledger):
    model = outlining("Dusk", [change(KEY, "holder", ZHAO)])
    begin(ledger, plan=two_chapters([change(KEY, "holder", MEI)], []))
    assert run(ledger, model, until=Until.OUTLINES, plan_check=PlanCheck.FLAG).ok
    assert take_snapshot(ledger, KEY)[KEY]["holder"] == MEI
    assert [f.code for f in tree(ledger).flags[FIRST]] == ["constraint", "key-change-missed"]


def test_the_clock_follows_the_chapters_so_that_rules_can_read_it(ledger):
    run(begin(ledger, 2400, chapters=8), until=Until.OUTLINES)
    assert take_snapshot(ledger, "clock:story")["clock:story"]["chapter"] == 8


def test_a_reply_that_ignores_the_schema_is_taken_where_its_meaning_is_plain(ledger):
    learns = {"object": "Mei", "field": "knows", "to": "vault-empty", "from": "?", "why": "x"}
    beats = [{"summary": "Lin tells all.", "changes": [learns], "entities": "Mei", "length": 7}]
    reply = f"<think>hm</think>Sure:\n```json\n{json.dumps({'beats': beats})}\n```"
    begin(ledger, plan=two_chapters([], []))
    assert run(ledger, Simulated(lambda *call: reply), until=Until.OUTLINES).ok
    assert take_snapshot(ledger, MEI)[MEI]["knows"] == ["fact:vault-empty"]
    assert current(ledger).scenes[f"{FIRST}/beat-1"].beat.entities == [MEI, LIN]


@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        ({"name": "open"}, "with types"),
        ({"extends": "narrative", "require_quotes": True}, "require_quotes"),
        ({"extends": "narrative", "book": {"fixed": ["char.pronoun"]}}, "char.pronouns"),
        ({"extends": "narrative", "book": {"froms": "x"}}, "unknown key"),
    ],
)
def test_a_domain_that_cannot_carry_a_book_is_refused(domain, cause):
    with scratch_world(domain) as ledger, pytest.raises(InputError, match=cause):
        begin(ledger)


def test_a_small_models_changes_are_read_from_its_instructions(ledger):
    listed = {"object": "char:mei", "field": "knows", "op": "append", "to": "fact:vault-empty"}
    walks = {"object": "char:mei", "field": "location", "to": "loc:ferry"}
    told = {
        "instruction": "Mei takes the black key to the ferry.",
        "state_changes": [listed, walks],
    }

    def overrule(kind, prompt, text):
        return {"beats": [told]} if "Outline this" in prompt else None

    run(begin(ledger, 300), Small(overrule, "Does Mei take or receive"), until=Until.OUTLINES)
    changes = current(ledger).scenes["arc-1/chapter-1/beat-1"].changes
    assert [(c.field, c.new) for c in changes] == [
        ("holder", "char:mei"),
        ("location", "loc:ferry"),
    ]

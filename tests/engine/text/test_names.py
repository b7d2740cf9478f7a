"""Every part of the engine finds names alike: the longest name wins a stretch of words."""

import pytest

from canonlog import World
from canonlog.engine.store import scratch_world
from canonlog.engine.text import NameFinder, named_in
from tests.support.books import Simulated, beat, begin, current, run
from tests.support.reader import SMALL, answering

WALK = "Lin walked to Mei Inn."
LIN, MEI, INN = "char:c1", "char:c2", "loc:l1"
ENTITIES = {INN: {"name": "Mei Inn"}, LIN: {"name": "Lin"}, MEI: {"name": "Mei"}}
DOMAIN = {"extends": "narrative", "entities": ENTITIES}


@pytest.fixture(params=["given", "indexed"])
def source(request):
    with scratch_world(DOMAIN) as ledger, ledger.view() as view:
        yield ENTITIES if request.param == "given" else view.state


def test_each_match_has_its_entities_and_its_words(source):
    assert list(NameFinder(source).matches(WALK)) == [((LIN,), 0, 1), ((INN,), 3, 5)]


def test_a_name_counts_where_it_stands_alone(source):
    assert named_in("MEI INN is where Mei met Lin, and Lin stayed.", source) == [INN, MEI, LIN]


def test_overlapping_names_can_be_asked_for(source):
    assert named_in(WALK, source, overlapping=True) == [LIN, INN, MEI]


def test_a_small_model_has_no_choice_of_who_goes_where(endpoint):
    endpoint.script("go")
    with World.create("w.db", DOMAIN) as world:
        options = {"model": "small-1b", "prose": False, "prose_check": "off"}
        outcome = world.do(WALK, base_url=endpoint.url, **options)
    assert [call["args"] for call in outcome.transaction["actions"]] == [{"who": LIN, "to": INN}]
    assert len(endpoint.requests) == 1


def test_the_reader_asks_about_lin_and_the_inn(cli, endpoint, tmp_path):
    World.create("w.db", DOMAIN).close()
    (draft := tmp_path / "draft.txt").write_text(WALK)
    endpoint.script(answering({}))
    assert cli("lint", "w.db", draft, "--model", SMALL, "--base-url", endpoint.url).status == 0
    questions = [each["messages"][-1]["content"].rpartition("\n")[2] for each in endpoint.requests]
    assert any("Lin" in question and "Mei Inn" in question for question in questions)
    assert not any("Mei" in question.replace("Mei Inn", "") for question in questions)


def test_a_book_introduces_the_terms_that_a_beat_names():
    terms = {f"term:t{n}": entity for n, entity in enumerate(ENTITIES.values())}
    arc = {"title": "", "chapters": [{"title": "", "beats": [beat(WALK)]}]}
    plan = {"metadata": {"title": "Inns"}, "global_entities": terms, "macro_arc": [arc]}
    with scratch_world("manual") as ledger:
        run(begin(ledger, plan=plan), Simulated())
        [scene] = current(ledger).scenes.values()
    assert {terms[change.object]["name"] for change in scene.changes} == {"Lin", "Mei Inn"}

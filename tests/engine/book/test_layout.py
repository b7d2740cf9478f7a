import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from canonlog.engine.book import Brief, layout, start_book
from canonlog.engine.book.plan import MAX_ARCS, MAX_BEATS, MAX_CHAPTERS
from canonlog.engine.errors import InputError


@settings(max_examples=60)
@given(st.integers(300, 1_900_000), st.integers(300, 1300), st.randoms(use_true_random=False))
def test_the_beats_add_up_to_the_book_and_every_node_stays_small(words, beat_words, random):
    brief, beats = Brief(premise="p", words=words, beat_words=beat_words), []
    layout.require_feasible(brief)
    arcs = layout.arc_budgets(brief)
    leanings = random.choices([-1, 0, 1], k=MAX_BEATS)
    for arc in arcs:
        chapters = layout.chapter_budgets(brief, arc)
        assert len(chapters) <= MAX_CHAPTERS
        for chapter in chapters:
            count = layout.beat_count(brief, chapter)
            assert count <= MAX_BEATS
            beats += layout.beat_budgets(chapter, leanings[:count])
    assert len(arcs) <= MAX_ARCS
    assert sum(beats) == words
    assert 300 <= min(beats) <= max(beats) <= 1300


@pytest.mark.parametrize("chapters", [13, 25, 40, 239])
def test_the_number_of_chapters_asked_for_is_kept(chapters):
    brief = Brief(premise="p", words=100_000, chapters=chapters)
    assert sum(len(layout.chapter_budgets(brief, n)) for n in layout.arc_budgets(brief)) == chapters


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"words": 0}, "words"),
        ({"words": 10**18}, "do not fit"),
        ({"chapters": 2, "words": 100_000}, "do not fit"),
        ({"chapters": 9}, "need at least"),
        ({"premise": " \n"}, "empty"),
        ({"premise": "word " * 2000}, "longer than"),
        ({"language": "French"}, "language"),
        ({"language": "en\n"}, "language"),
    ],
)
def test_a_brief_that_cannot_be_met_is_refused(ledger, asked, cause):
    with pytest.raises(InputError, match=cause):
        start_book(ledger, {"premise": "p", "words": 1000} | asked)

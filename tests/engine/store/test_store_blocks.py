"""What every store promises of `reading`, `writing` and `claim`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from canonlog.engine.errors import StoreError
from canonlog.engine.store import new_store
from canonlog.engine.store.projections import HistoryRow, ProjectionBatch
from canonlog.engine.store.worlds import open_store


@pytest.fixture
def other(store, place):
    with closing(open_store(place)) as other:
        yield other


def put(store, *ids):
    with store.writing():
        store.projections("main").write(ProjectionBatch({i: {} for i in ids}))


def ids(store):
    with store.reading():
        return list(store.projections("main").ids())


def count_up(store):
    for _ in range(15):
        with store.writing():
            main = store.projections("main")
            main.write(ProjectionBatch(tallies={"n": (main.tally("n") or 0) + 1}))


def test_a_write_is_seen_by_others_only_when_it_ends(store, other):
    with store.writing():
        put(store, "a:1")
        assert (ids(store), ids(other)) == (["a:1"], [])
    assert ids(other) == ["a:1"]


@pytest.mark.parametrize("failure", [LookupError, KeyboardInterrupt])
def test_a_write_that_fails_leaves_nothing_and_frees_the_lock(store, other, failure):
    with pytest.raises(failure), store.writing():
        put(store, "a:1")
        raise failure
    put(other, "a:2")
    assert ids(store) == ["a:2"]


def test_an_inner_write_fails_alone(store):
    with store.writing():
        put(store, "a:1")
        with pytest.raises(LookupError), store.writing():
            put(store, "a:2")
            raise LookupError
        put(store, "a:3")
    assert ids(store) == ["a:1", "a:3"]


def test_an_inner_write_that_the_database_refuses_fails_alone(store):
    row = HistoryRow("a:1", "at", 1, 1, None, 2, "user")
    with store.writing():
        put(store, "a:1")
        with pytest.raises(Exception, match=r"(?i)unique"), store.writing():
            store.projections("main").write(ProjectionBatch({"a:2": {}}, [row, row]))
        put(store, "a:3")
    assert ids(store) == ["a:1", "a:3"]


def test_a_write_that_the_database_refuses_is_not_acknowledged(store):
    row = HistoryRow("a:1", "at", 1, 1, None, 2, "user")
    with pytest.raises(StoreError, match="cannot write"), store.writing():
        store.projections("main").write(ProjectionBatch({"a:1": {}}, [row, row]))
    assert ids(store) == []


def test_what_was_asked_ahead_is_never_out_of_date(store, other):
    main = store.projections("main")
    with store.writing():
        main.ask_ahead(["a:1", "a:2", "a:3"])
        assert main.entity("a:2") is None
        main.write(ProjectionBatch({"a:1": {"n": 1}}))
        assert main.entity("a:1") == {"n": 1}
        main.ask_ahead(["a:1", "a:3"])
        main.write(ProjectionBatch({"a:1": {"n": 2}}))
        main.ask_ahead(["a:1", "a:3"])
        assert main.entity("a:1") == {"n": 2}
    put(other, "a:3")
    with store.reading():
        assert main.entity("a:3") == {}


def test_a_read_has_one_view_and_holds_no_writer_up(store, other):
    with store.reading():
        assert ids(store) == []
        put(other, "a:1")
        assert ids(store) == []
    assert ids(store) == ["a:1"]


def test_a_write_inside_a_read_is_a_bug_that_shows_at_once(store):
    with pytest.raises(RuntimeError, match="inside a read"), store.reading():
        put(store, "a:1")


def test_a_result_that_was_half_read_pins_nothing(store, other):
    put(store, *(f"a:{n}" for n in range(300)))
    with store.reading():
        half_read = iter(store.projections("main").ids())
        assert len([next(half_read) for _ in range(150)]) == 150
    put(other, "b:1")
    put(store, "b:2")
    assert len(ids(store)) == 302


def test_writers_take_turns_whether_or_not_they_share_a_store(store, other):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(count_up, [store, store, other, other]))
    with store.reading():
        assert store.projections("main").tally("n") == 60


def test_a_job_has_one_claimant_and_holds_nobody_up(store, other):
    with store.claim("book") as first:
        with other.claim("book") as rival, store.claim("book") as again:
            assert (first, rival, again) == (True, False, False)
        with other.claim("book") as still, other.claim("ingest") as another_job:
            assert (still, another_job) == (False, True)
        put(other, "a:1")
    with other.claim("book") as afterwards:
        assert afterwards


def test_worlds_share_neither_rows_nor_locks(store, new_place):
    with store.claim("book"), store.writing(), new_store(new_place()) as neighbour:
        put(store, "a:1")
        with neighbour.claim("book") as is_ours:
            assert (is_ours, ids(neighbour)) == (True, [])


def test_a_closed_store_says_so(store):
    put(store, "a:1")
    store.close()
    with pytest.raises(StoreError, match="closed"):
        ids(store)

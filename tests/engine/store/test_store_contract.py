"""What every store must do with rows."""

from decimal import Decimal
from random import Random

import pytest

from canonlog.engine.errors import StoreError
from canonlog.engine.store import WHOLE, Head
from canonlog.engine.store.events import BEFORE_THE_FIRST, EventRow
from canonlog.engine.store.log import NOTE_KINDS, Branch
from canonlog.engine.store.projections import HistoryRow, LookupRow, ProjectionBatch

AWKWARD = ["", "\0", "\0\0", "\x01", "\x01\x01", "\x02", " ", "%s", "'", "?", "B", "\\u0000", "_"]
AWKWARD += ["a", "a\0b", "ab", "e\u0301", "é", "林", "\uffff", "😀"]


def record(branch, seq, kind="transaction", id=None, body=b"{}"):
    return EventRow(branch, seq, kind, id, f"{branch}-{seq}", body)


def step(entity, field, seq, position=1):
    new = {"set": seq} if field == WHOLE else seq
    return HistoryRow(entity, field, seq, position, None, new, "user")


def incompressible(length):
    random = Random(length)
    return "".join(chr(random.randrange(0x10000, 0x10FFFF)) for _ in range(length))


@pytest.fixture
def log(store):
    """main has events 1 to 4; draft shares two of them; redraft shares three of draft's."""
    with store.writing():
        for name, parent, at in ("main", None, 0), ("draft", "main", 2), ("redraft", "draft", 3):
            store.log.add_branch(Branch(name, parent, at, "today"))
        store.log.append([record("main", 1, "init"), record("main", 2, id="shared")])
        store.log.append([record("main", 3, "evolve"), record("main", 4, id="late")])
        store.log.append([record("draft", 3, id="own"), record("draft", 4, "evolve")])
        yield store.log


@pytest.fixture
def main(store, log):
    return store.projections("main")


def hashes(records):
    return [record.hash for record in records]


def test_branches_come_in_the_order_they_were_added(log):
    assert [branch.name for branch in log.branches()] == ["main", "draft", "redraft"]
    assert log.branches()[1] == Branch("draft", "main", 2, "today")


def test_a_branch_reads_its_ancestry_up_to_each_fork(log):
    assert hashes(log.records("draft")) == ["main-1", "main-2", "draft-3", "draft-4"]
    assert hashes(log.records("redraft")) == ["main-1", "main-2", "draft-3"]
    assert hashes(log.records("draft", 2, 3)) == ["main-2", "draft-3"]
    assert hashes(log.records("draft", 5)) == []
    assert list(log.bodies("draft", 3)) == [(h, b"{}") for h in ("main-1", "main-2", "draft-3")]
    assert log.head("main") == Head(4, "main-4")
    assert log.head("redraft") == Head(3, "draft-3")


def test_a_branch_may_share_nothing(log):
    log.add_branch(Branch("anew", "main", 0, "today"))
    assert (log.head("anew"), log.domain_record("anew")) == (BEFORE_THE_FIRST, None)
    log.append([record("anew", 1, "init")])
    assert hashes(log.records("anew")) == ["anew-1"]


def test_own_records_leave_the_ancestry_out(log):
    assert log.branches_with_events() == ["draft", "main"]
    assert hashes(log.own_records("draft")) == ["draft-3", "draft-4"]


def test_ids_are_scoped_to_a_branch_with_its_ancestry(log):
    assert log.record_with_id("redraft", "shared") == record("main", 2, id="shared")
    assert log.record_with_id("redraft", "own").hash == "draft-3"
    assert log.record_with_id("draft", "late") is None
    assert log.record_with_id("main", "own") is None


def test_the_domain_is_that_of_the_latest_event_to_set_it(log):
    asked = [("main", 4), ("main", 2), ("draft", 4), ("redraft", 4), ("main", 3)]
    found = [log.domain_record(*place) for place in asked]
    assert hashes(found) == ["main-3", "main-1", "draft-4", "main-1", "main-3"]


def test_a_body_comes_back_byte_for_byte(log):
    body = '{"z": 1.10,  "a": "e\u0301 😀 \\u0000 \\\\ %s ?"}\r\n'.encode()
    log.append([record("main", 5, body=body)])
    assert next(log.records("main", 5)).body == body


def test_a_long_log_is_read_whole_while_other_rows_are_written(log, main):
    log.append(record("main", seq) for seq in range(5, 2301))
    seqs = []
    for found in log.records("main"):
        seqs.append(found.seq)
        if found.seq % 100 == 0:
            main.write(ProjectionBatch({"a:1": {"seq": found.seq}}))
    assert seqs == list(range(1, 2301))
    assert [len(list(log.records("main", 1, n))) for n in (99, 100, 101)] == [99, 100, 101]


@pytest.mark.parametrize("again", [record("main", 1), record("main", 2, id="taken")])
def test_a_number_or_an_id_is_used_once(store, again):
    with store.writing():
        store.log.add_branch(Branch("main", None, 0, "today"))
        store.log.append([record("main", 1, id="taken")])
    with pytest.raises(StoreError), store.writing():
        store.log.append([again])
    with store.reading():
        assert list(store.log.records("main")) == [record("main", 1, id="taken")]


def test_entities_are_present_deleted_or_unknown(store, main):
    entity = {"z": 2**63 - 1, "a": [0.1, True, None, "1"]}
    main.write(ProjectionBatch({"a:1": entity, "a:2": {"n": 1}, "ab:1": {}}))
    main.write(ProjectionBatch({"a:2": None}))
    assert [main.entity(i) for i in ("a:1", "a:2", "a:3", "ab:1")] == [entity, None, None, {}]
    assert list(main.entity("a:1")) == ["z", "a"]
    assert [main.was_deleted(i) for i in ("a:1", "a:2", "a:3")] == [False, True, False]
    assert (list(main.ids()), list(main.ids("a:")), main.count()) == (["a:1", "ab:1"], ["a:1"], 2)
    assert list(main.entities("a:")) == [("a:1", entity), ("a:2", None)]
    assert store.projections("draft").count() == 0


def test_any_text_is_kept_and_ordered_by_code_point(log, main):
    main.write(ProjectionBatch({text: {text: text} for text in reversed(AWKWARD)}))
    main.write(ProjectionBatch(index=[LookupRow(text, text, text) for text in AWKWARD]))
    log.append(record("main", seq, id=text) for seq, text in enumerate(AWKWARD, start=5))
    assert list(main.entities()) == [(text, {text: text}) for text in sorted(AWKWARD)]
    for text in AWKWARD:
        starting = sorted(other for other in AWKWARD if other.startswith(text))
        assert list(main.ids(text)) == [row.key for row in main.lookup(text)] == starting
        assert list(main.find(text, text)) == [text]
        assert log.record_with_id("main", text).id == text


def test_keys_may_be_of_any_length(store, log):
    long, name = incompressible(5000), incompressible(200)
    branch = incompressible(100)
    rows = [LookupRow(long + "a", name, name), LookupRow(long + "b", name, "b:1")]
    longest = store.projections(branch)
    longest.write(ProjectionBatch(history=[step(name, name, 1)], index=rows))
    longest.write(ProjectionBatch(tallies={long + "a": 1, long + "b": 2}))
    log.append([record(branch, 1, id=incompressible(500))])
    assert list(longest.find(long + "a")) == [name]
    assert list(longest.lookup(long)) == rows
    assert [longest.tally(long + end) for end in "abc"] == [1, 2, None]


def test_index_entries_are_found_and_removed(main):
    rows = [LookupRow("k", "f", "a:2"), LookupRow("k", "g", "a:2"), LookupRow("k", "g", "a:1")]
    main.write(ProjectionBatch(index=[*rows, LookupRow("kk", "f", "a:3")]))
    assert (list(main.find("k")), list(main.find("k", "f"))) == (["a:1", "a:2"], ["a:2"])
    main.write(ProjectionBatch(unindex=rows[:2]))
    assert list(main.lookup("k")) == [rows[2], LookupRow("kk", "f", "a:3")]


@pytest.mark.parametrize("value", [0, -(10**30), Decimal("1.10"), Decimal("-1E-400")])
def test_a_tally_is_exact(main, value):
    main.write(ProjectionBatch(tallies={"gold": 7}))
    main.write(ProjectionBatch(tallies={"gold": value}))
    assert repr(main.tally("gold")) == repr(value)


def test_history_is_newest_first_through_the_ancestry(store, main):
    born, moved, named = step("a:1", WHOLE, 1, 0), step("a:1", "at", 2), step("a:1", "name", 2, 2)
    quoted = HistoryRow("a:1", "at", 3, 1, "x\0", [1.5], "a\0b", "said\0", 0, 5)
    main.write(
        ProjectionBatch(history=[born, moved, named, step("a:1", "at", 3), step("a:2", "at", 2)])
    )
    draft = store.projections("draft")
    draft.write(ProjectionBatch(history=[quoted]))
    assert list(draft.history("a:1")) == [quoted, named, moved, born]
    assert list(draft.history("a:1", "at")) == [quoted, moved, born]
    assert list(draft.history("a:1", "at", 1)) == [born]
    assert list(draft.own_history()) == [quoted]


def test_indexes_are_cleared_by_branch_and_projections_all_at_once(store, main):
    batch = ProjectionBatch(
        {"a:1": {}}, [step("a:1", "f", 3)], [], [LookupRow("k", "f", "a:1")], {"t": 1}
    )
    draft = store.projections("draft")

    def sizes(branch):
        return branch.count(), len([*branch.own_history()]), len([*branch.lookup()])

    main.write(batch)
    draft.write(batch)
    main.clear_indexes()
    assert (sizes(main), main.tally("t")) == ((1, 1, 0), None)
    assert (sizes(draft), draft.tally("t")) == ((1, 1, 1), 1)
    store.clear_projections()
    assert (sizes(main), sizes(draft), draft.tally("t")) == ((0, 0, 0), (0, 0, 0), None)


def test_notes_are_kept_by_kind_and_branch(store, log):
    notes = [{"branch": "main", "cost": Decimal("0.10")}, {"branch": "draft", "text": "\0"}]
    for kind in NOTE_KINDS:
        assert store.notes.latest(kind) is None
        for note in notes:
            store.notes.add(kind, note)
        assert list(store.notes.read(kind)) == notes
        assert list(store.notes.read(kind, "main")) == notes[:1]
        assert store.notes.latest(kind) == notes[1]

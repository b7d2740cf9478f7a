"""A world's event log, in SQLite or PostgreSQL, and everything that is projected from it.

Start at `worlds.py`, which opens a world as a `Ledger` (`ledger.py`). A commit goes through
`writer.py`, which compiles and appends, and `projector.py`, which keeps the state. `store.py` holds
the tables, over a `Database` (`database.py`). `forking.py` gives a new branch its state, and
`revision/` changes the past on one.
"""

from canonlog.engine.store.branches import (
    BranchSummary,
    Difference,
    UndoResult,
    branch_off,
    diff_points,
    fork_branch,
    list_branches,
    note_step,
    switch_branch,
    undo_steps,
    unused_branch_name,
)
from canonlog.engine.store.disclosure import Disclosure
from canonlog.engine.store.events import (
    BOOK_BRIEF_ID,
    FIRST_SECTION_ID,
    LAST,
    Event,
    Head,
    checked_time,
)
from canonlog.engine.store.integrity import Verification, rebuild_projections, verify_world
from canonlog.engine.store.ledger import Ledger, apply_resumably, checked_text, checked_texts
from canonlog.engine.store.loader import Loader
from canonlog.engine.store.projections import WHOLE
from canonlog.engine.store.queries import (
    FieldChange,
    Findings,
    Snapshot,
    as_input_error,
    describe_actions,
    disclosed,
    field_history,
    find_violations,
    ids_where,
    known_id,
    parse_action_arguments,
    split_target,
    take_snapshot,
    totals_where,
)
from canonlog.engine.store.renaming import Renamed, Renaming, Respelling, rename_entity
from canonlog.engine.store.revision.replay import StepFinding
from canonlog.engine.store.revision.revision import Revision, RevisionReport, unfinished_revisions
from canonlog.engine.store.revision.steps import (
    Edit,
    RevisionStep,
    calls_in,
    event_groups,
    recorded_steps,
    remarks_among,
    repeat_events,
    write_steps,
)
from canonlog.engine.store.seen import SeenLedger
from canonlog.engine.store.states import past_view, read_events, replay_log
from canonlog.engine.store.store import Store
from canonlog.engine.store.worlds import (
    WorldLocation,
    create_world,
    dump_world,
    is_url,
    new_store,
    open_world,
    restore_world,
    scratch_world,
    world_exists,
    world_label,
)
from canonlog.engine.store.writer import Evolution, Receipt, Writer

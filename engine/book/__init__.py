"""Plan and write a long book from a tree of short calls, none of which sees earlier prose.

The tree is root (the Bible), arcs, chapters and beats. Start at operations.py, which has all that
changes a book, and tree.py, which reads one. plan.py is the plan's shape, records.py how the log
keeps it, and state.py what is read back. run.py drives planning/, writing/ and revising/.
"""

from canonlog.engine.book.audit import Audit, audit_book, style_of
from canonlog.engine.book.changes import describe_step, explicit_fields
from canonlog.engine.book.costs import Bill, Costs, ModelCall, estimate_costs
from canonlog.engine.book.export import Edition, export_book, export_story
from canonlog.engine.book.layout import word_budgets
from canonlog.engine.book.loading import LoadResult
from canonlog.engine.book.operations import (
    BookSize,
    abandon_revision,
    accept_drafts,
    edit_beat,
    extend_book,
    load_plan,
    redo_node,
    revise_book,
    run_book,
    start_book,
    start_book_in,
)
from canonlog.engine.book.plan import Beat, Brief
from canonlog.engine.book.plan_file import bible_document, plan_document
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.records import record_of
from canonlog.engine.book.revising.own_text import EditResult, read_text_file
from canonlog.engine.book.revising.renaming import rename_with_book
from canonlog.engine.book.revising.revision import BookRevision
from canonlog.engine.book.run import (
    DEFAULT_ATTEMPTS,
    NodeProgress,
    PlanCheck,
    RunOptions,
    RunResult,
    Until,
)
from canonlog.engine.book.state import BookState
from canonlog.engine.book.tree import (
    Node,
    NodeDetails,
    Tree,
    node_details,
    planned_changes,
    read_tree,
    with_beats,
)
from canonlog.engine.book.writing.assignment import Assignment, assignment
from canonlog.engine.book.writing.writer import BeatWriter, describe_fact, prose_request

"""Plan and write a long book from a tree of short calls, each of which recalls only what it needs.

The tree is root (the Bible), arcs, chapters and beats. Start at operations.py, which has all that
changes a book, and tree.py, which reads one. plan.py is the plan's shape, records.py how the log
keeps it, and state.py what is read back. run.py drives planning/, writing/ and revising/.
"""

from canonlog.engine.book.audit import Audit, audit_book, style_of
from canonlog.engine.book.canon import end_of_book_chapter, load_book_canon
from canonlog.engine.book.changes import describe_step, explicit_fields
from canonlog.engine.book.costs import Bill, Costs, ModelCall, estimate_costs, spent_costs
from canonlog.engine.book.export import Edition, export_book, export_story
from canonlog.engine.book.layout import ROOT, word_budgets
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
from canonlog.engine.book.options import (
    DEFAULT_ATTEMPTS,
    NodeProgress,
    PlanCheck,
    RunOptions,
    Until,
)
from canonlog.engine.book.plan import Beat, Brief, summary_of
from canonlog.engine.book.plan_file import bible_document, plan_document
from canonlog.engine.book.prompt_parts import CALL_TOKENS
from canonlog.engine.book.records import record_of
from canonlog.engine.book.revising.correcting import BookCorrection, correct_in_book
from canonlog.engine.book.revising.own_text import EditResult, read_text_file
from canonlog.engine.book.revising.renaming import rename_with_book
from canonlog.engine.book.revising.revision import BookRevision
from canonlog.engine.book.run import RunResult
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
from canonlog.engine.book.writing.assignment import assignment
from canonlog.engine.book.writing.prompts import ProsePrompt

"""A long book from a tree of short calls. No call sees earlier prose, only state."""

from canonlog.engine.book.audit import Audit, style_of
from canonlog.engine.book.book import Book
from canonlog.engine.book.changes import declared, in_words
from canonlog.engine.book.costs import Bill, Call, Costs
from canonlog.engine.book.details import Details
from canonlog.engine.book.export.edition import Edition
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.loading import Loaded, load_file
from canonlog.engine.book.plan import Arc, Beat, Brief, Chapter
from canonlog.engine.book.plan_file import bible_document, plan_document
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.presence import has_book
from canonlog.engine.book.records import record_of
from canonlog.engine.book.revising.own_text import Edited, text_in
from canonlog.engine.book.revising.pending_revision import abandon_revision, pending_request
from canonlog.engine.book.revising.publishing import Revised
from canonlog.engine.book.revising.renaming import rename_with_book
from canonlog.engine.book.running.claim import claimed
from canonlog.engine.book.running.launch import Routing, edit_text, launch, order_revision, settled
from canonlog.engine.book.running.options import (
    DEFAULT_ATTEMPTS,
    TIER_OF_LEVEL,
    Options,
    PlanCheck,
    Until,
)
from canonlog.engine.book.running.run import News, Outcome, Run
from canonlog.engine.book.standing import standings, with_beats
from canonlog.engine.book.start import Extent, checked_brief, extend, start_in
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.wording import conversation, joined, listed
from canonlog.engine.book.writing.assignment import Assignment, assignment
from canonlog.engine.book.writing.checks import Checker
from canonlog.engine.book.writing.prompt import prose_request, statement
from canonlog.engine.book.writing.writer import Writer

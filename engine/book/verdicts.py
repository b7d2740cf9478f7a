"""The author's word on a node: take its best draft, or have it made again."""

from dataclasses import replace

from canonlog.engine.book import layout, records
from canonlog.engine.book.book import Book
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.loading import load
from canonlog.engine.book.placing import places
from canonlog.engine.book.plan import Plan, total_words
from canonlog.engine.book.plan_file import whole_plan
from canonlog.engine.book.planning.fitting import fit
from canonlog.engine.book.planning.slots import open_slots
from canonlog.engine.book.revising.pending_revision import require_no_revision
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.wording import WISH_TOKENS
from canonlog.engine.errors import InputError
from canonlog.engine.llm import estimate_tokens
from canonlog.engine.store import checked_text


def accept(tree: Tree, node: Node, by: str) -> list[str]:
    """The failed beats at or under a node; or else the plan that is next, less its faults."""
    book = tree.book
    if failed := _failed_drafts(tree, node):
        entries = []
        for path in failed:
            faults = tuple(replace(f, severity="warning") for f in book.prose[path].faults)
            entries.append(replace(book.prose[path], status="accepted", faults=faults).entry(path))
        records.append(book.ledger, entries, by)
        return failed
    slots = open_slots(book)
    if slots and slots[0].path == node.path and (draft := book.drafts.get(slots[0].fingerprint)):
        records.append(book.ledger, fit(book, slots, draft.part, draft.by).entries, draft.by)
        return [node.path]
    raise InputError(f"{node.path} is {node.status}, and has no failed draft to accept")


def redo(tree: Tree, node: Node, note: str, by: str, *, only_failed: bool) -> Book:
    """Mark it to be made again. Gives the book, on a new branch if a compiled plan had to go."""
    note, book, paths = checked_wish(note, "the note"), tree.book, [node.path]
    require_no_revision(book.ledger)
    if only_failed:
        if not (paths := [b.path for b in tree.beats(node.path) if b.status == "failed"]):
            raise InputError(f"no beat of {node.path} has failed")
    elif node.path in book.compiled:
        _require_places(book, plan := _without(tree, node.path))
        book = Book(load(book, plan, by).ledger)
    records.append(book.ledger, [records.redo_entry(path, note) for path in paths], by)
    book.refresh()
    return book


def checked_wish(text: str, what: str) -> str:
    if estimate_tokens((text := checked_text(text, what))[: WISH_TOKENS * 20]) > WISH_TOKENS:
        raise InputError(f"{what} is longer than {WISH_TOKENS} tokens, or about 120 words")
    return text


def _require_places(book: Book, plan: Plan | None) -> None:
    if lost := [path for path, place in places(book, plan).items() if place is None]:
        advice = "`book revise` keeps it, and `book redo` of that beat gives it up"
        raise InputError(f"{lost[0]} has your own text, which this could displace: {advice}")


def _failed_drafts(tree: Tree, node: Node) -> list[str]:
    return [beat.path for beat in tree.beats(node.path) if beat.status == "failed" and beat.text]


def _without(tree: Tree, path: str) -> Plan | None:
    """The plan less what one node decided."""
    if path == ROOT or (plan := whole_plan(tree.book)) is None:
        return None
    arcs = list(plan.macro_arc)
    arc_path = path.partition("/")[0]
    index = list(tree.book.arcs()).index(arc_path)
    arc = arcs[index]
    if layout.level_of(path) == 1:
        arcs[index] = arc.but(words=total_words(arc), entities={}, chapters=[])
    else:
        chapters = list(arc.chapters)
        place = [chapter.path for chapter in tree.under(arc_path)].index(path)
        chapters[place] = chapters[place].but(words=total_words(chapters[place]), beats=[])
        arcs[index] = arc.but(chapters=chapters)
    return plan.but(macro_arc=arcs)

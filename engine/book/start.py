"""Begin a book in a world, or a sequel to one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from canonlog.compiler import Invalid, plain, shaped
from canonlog.engine.book import layout, records
from canonlog.engine.book.book import Book
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_ARCS_IN_ALL, Brief, total_words
from canonlog.engine.book.planning.briefing import PREMISE_TOKENS
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.presence import has_book
from canonlog.engine.book.revising.pending_revision import require_no_revision
from canonlog.engine.book.running.claim import claimed
from canonlog.engine.errors import InputError
from canonlog.engine.llm import estimate_tokens
from canonlog.engine.reading import chapters_read
from canonlog.engine.store import (
    Ledger,
    WorldLocation,
    new_store,
    open_world,
    world_exists,
    world_label,
)
from canonlog.engine.text import DomainLike

DEFAULT_DOMAIN = "narrative"

_BY = "user"
_GOING_ON = "The book goes on from where it stands."


class Extent(NamedTuple):
    words: int
    arcs: int
    chapters: int
    beats: int


def checked_brief(given: Mapping[str, Any]) -> Brief:
    try:
        brief = shaped(Brief, plain({k: v for k, v in given.items() if v is not None}))
    except Invalid as invalid:
        raise InputError("the book cannot be started", invalid.diagnostics) from None
    if not brief.premise.strip():
        raise InputError("the premise is empty")
    if estimate_tokens(brief.premise[: PREMISE_TOKENS * 20]) > PREMISE_TOKENS:
        advice = "put the detail in a plan file, or in the world's entities"
        raise InputError(f"the premise is longer than {PREMISE_TOKENS:,} tokens: {advice}")
    layout.require_feasible(brief)
    return brief


def start_in(
    place: WorldLocation, brief: Brief, domain: DomainLike | None, branch: str | None
) -> Extent:
    """In the world that is there, or else in a new one."""
    if world_exists(place):
        if domain is not None:
            raise InputError(f"{world_label(place)} exists, and has its own domain")
        with open_world(place, branch) as ledger:
            return start(ledger, brief)
    with new_store(place) as store:
        Ledger(store).start(domain or DEFAULT_DOMAIN, _BY)
        return start(Ledger.open(store, branch), brief)


def start(ledger: Ledger, brief: Brief) -> Extent:
    with ledger.writer() as writer:
        Conventions.of(writer.view.domain)
        if has_book(ledger):
            raise InputError("this world has a book already: `canonlog book run` goes on with it")
        records.submit(writer, [records.brief_entry(brief)], _BY)
    return _extent(Book(ledger))


def extend(ledger: Ledger, words: int, premise: str | None) -> Extent:
    """Ask that an outlined book, or an ingested one, go on from its final state."""
    with claimed(ledger.store):
        return _extend(
            ledger, {"premise": _GOING_ON if premise is None else premise, "words": words}
        )


def _extend(ledger: Ledger, asked: dict[str, Any]) -> Extent:
    if not has_book(ledger):
        if not (chapters := chapters_read(ledger)):
            raise InputError("this world has no book, and no ingested one: `book new` starts one")
        return start(ledger, checked_brief(asked | {"follows": chapters}))
    book = Book(ledger)
    require_no_revision(ledger)
    if not book.sequel:
        require_outlines(book)
    sequel = checked_brief(asked | {"beat_words": book.brief.beat_words})
    if (
        sum(path in book.compiled for path in book.arcs()) + len(layout.arc_budgets(sequel))
        > MAX_ARCS_IN_ALL
    ):
        raise InputError(f"a book has at most {MAX_ARCS_IN_ALL} arcs")
    records.append(ledger, [records.extend_entry(sequel)], _BY)
    book.refresh()
    return _extent(book)


def _extent(book: Book) -> Extent:
    beats = book.beats().values()
    return Extent(sum(map(total_words, beats)), len(book.arcs()), len(book.chapters()), len(beats))

"""Every operation that changes a book. Each takes a ledger, and holds the book's claim itself."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from canonlog.compiler import Invalid, plain, shaped
from canonlog.engine.book import layout, records
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.loading import LoadResult, lost_own_text, replace_plan
from canonlog.engine.book.options import READING, TIER_OF_LEVEL, RunOptions, Until
from canonlog.engine.book.plan import MAX_ARCS_IN_ALL, Brief, Plan, total_words
from canonlog.engine.book.plan_file import read_plan, whole_plan
from canonlog.engine.book.planning.briefing import PREMISE_TOKENS
from canonlog.engine.book.planning.compiling import compile_plan
from canonlog.engine.book.planning.slots import open_slots, require_outlines
from canonlog.engine.book.prompt_parts import checked_wish
from canonlog.engine.book.revising.own_text import EditResult, OwnText
from canonlog.engine.book.revising.revision import keep_retcons, revision_request
from canonlog.engine.book.run import Run, RunResult, connect_and_run
from canonlog.engine.book.state import (
    BookState,
    begin_revision,
    claimed,
    close_revision,
    pending_request,
    require_no_revision,
)
from canonlog.engine.book.tree import Tree
from canonlog.engine.errors import InputError, ModelError
from canonlog.engine.llm import (
    TIERS,
    Model,
    UsageMeter,
    connect_tiers,
    estimate_tokens,
    read_config,
)
from canonlog.engine.reading import Strictness, chapters_read
from canonlog.engine.store import (
    Ledger,
    WorldLocation,
    checked_text,
    new_store,
    open_world,
    world_exists,
    world_label,
)
from canonlog.engine.text import DomainLike, SourceMap, whole_sentences

_DEFAULT_DOMAIN = "narrative"
_BY = "user"
# More than any prompt has room for.
_VOICE_CHARACTERS = 4000
_SEQUEL_PREMISE = "The book goes on from where it stands."


class BookSize(NamedTuple):
    """How long a book is laid out to be."""

    words: int
    arcs: int
    chapters: int
    beats: int


def start_book(ledger: Ledger, brief: Mapping[str, Any]) -> BookSize:
    """Start a book in a world. `brief` has the fields of `Brief`, and None for one not given."""
    return _start(ledger, _checked_brief(brief))


def start_book_in(
    place: WorldLocation,
    brief: Mapping[str, Any],
    domain: DomainLike | None = None,
    branch: str | None = None,
) -> BookSize:
    """Start a book in the world at a place, or in a new world that is kept only if it starts."""
    checked = _checked_brief(brief)
    if world_exists(place):
        if domain is not None:
            raise InputError(f"{world_label(place)} exists, and has its own domain")
        with open_world(place, branch) as ledger:
            return _start(ledger, checked)
    with new_store(place) as store:
        Ledger(store).start(domain or _DEFAULT_DOMAIN, _BY)
        return _start(Ledger.open(store, branch), checked)


def extend_book(ledger: Ledger, words: int, premise: str | None = None) -> BookSize:
    """Ask that an outlined book, or an ingested one, go on from its final state."""
    asked = {"premise": _SEQUEL_PREMISE if premise is None else premise, "words": words}
    with claimed(ledger.store):
        if not ledger.has_book():
            if chapters := chapters_read(ledger):
                return start_book(ledger, asked | {"follows": chapters})
            raise InputError("this world has no book, and no ingested one: `book new` starts one")
        book = BookState(ledger)
        require_no_revision(ledger)
        if not book.sequel:
            require_outlines(book)
        sequel = _checked_brief(asked | {"beat_words": book.brief.beat_words})
        planned = sum(path in book.compiled for path in book.arcs())
        if planned + len(layout.arc_budgets(sequel)) > MAX_ARCS_IN_ALL:
            raise InputError(f"a book has at most {MAX_ARCS_IN_ALL} arcs")
        records.append(ledger, [records.extend_entry(sequel)], _BY)
        book.refresh()
    return _size(book)


def load_plan(
    ledger: Ledger,
    source: Path | Mapping[str, Any],
    by: str,
    *,
    name: str | None = None,
    dry_run: bool = False,
    drop_own_text: bool = False,
) -> LoadResult:
    """Compile the author's plan. One that alters what was compiled goes on a new branch, `name`."""
    with _claimed_book(ledger) as book:
        plan, origin = read_plan(source, book)
        by = checked_text(by, "by")
        require_no_revision(ledger)
        if not drop_own_text and (lost := lost_own_text(book, plan)):
            raise InputError(
                f"{lost} has your own text, which would be left without a beat: keep that "
                "beat's instruction, or give the text up with `book load --drop-own-text`"
            )
        return replace_plan(book, plan, by, origin, name=name, dry_run=dry_run)


def run_book(ledger: Ledger, options: RunOptions, *, model: Model | None = None) -> RunResult:
    """Make what the book still lacks. An open `model` takes the place of those in `options`."""
    with _claimed_book(ledger) as book:
        if model is None:
            return connect_and_run(book, options)
        return Run(book, dict.fromkeys(TIERS, model), options).go()


def revise_book(
    ledger: Ledger, path: str, wish: str | None, options: RunOptions, *, dry_run: bool = False
) -> RunResult:
    """Plan a beat or a chapter again on a new branch, and patch what rests on the old plan.

    With no `wish`, the book follows the text that `edit_beat` took, or at the root its corrections.
    """
    with _claimed_book(ledger) as book:
        request = revision_request(Tree(book, is_claimed=True), path, wish)
        settings = options.settings(["mid"])  # Nothing is recorded if there is no model.
        if dry_run:
            require_no_revision(ledger)
            with connect_tiers(settings, options.on_note) as models:
                return Run(book, models, options, read_config().prices).preview(request)
        begin_revision(ledger, request)
        return connect_and_run(book, options)


def abandon_revision(ledger: Ledger) -> str:
    """Give up a revision whose plan is not whole, or else on following corrections.

    Returns its path.
    """
    with _claimed_book(ledger) as book:
        if (request := pending_request(ledger)) is None and not book.has_untraced:
            raise InputError("this book has no unfinished revision")
        close_revision(ledger)
        if (path := request.path if request else ROOT) == ROOT:
            keep_retcons(book, [retcon for retcon in book.retcons if retcon.is_traced])
    return path


def edit_beat(
    ledger: Ledger, path: str, text: str | None, by: str, options: RunOptions
) -> EditResult:
    """Store the author's own text of a beat, and then read it against the plan."""
    with _claimed_book(ledger) as book:
        path = Tree(book, is_claimed=True).locate(path).path
        own = OwnText(book, path)
        is_due = text is not None or own.needs_check()
        is_read = is_due and options.prose_check != Strictness.OFF
        settings = options.settings(["fast"] if is_read else [])
        own.store(text, by)
        with connect_tiers(settings, options.on_note) as models:
            for model in models.values():
                reader = UsageMeter(ledger, [model], {}).metered(model, READING, path=path)
                try:
                    own.check(reader, options.attempts)
                except Invalid as invalid:
                    raise ModelError(f"your text is in the book, unread: {invalid}") from None
        return own.report()


def accept_drafts(ledger: Ledger, path: str, by: str) -> list[str]:
    """Accept the failed beats at or under a node, or else its draft plan less the faults.

    Returns the paths of what was accepted.
    """
    with _claimed_book(ledger) as book:
        tree = Tree(book, is_claimed=True)
        node = tree.locate(path)
        if failed := [b.path for b in tree.beats(node.path) if b.status == "failed" and b.text]:
            records.append(ledger, [book.prose[p].accepted().entry(p) for p in failed], by)
            return failed
        slots = open_slots(book)
        is_next = slots and slots[0].path == node.path
        if is_next and (draft := book.drafts.get(slots[0].fingerprint)):
            entries, _ = compile_plan(book, slots, draft.part, draft.by)
            records.append(ledger, entries, draft.by)
            return [node.path]
    raise InputError(f"{node.path} is {node.status}, and has no failed draft to accept")


def redo_node(
    ledger: Ledger, path: str, note: str, options: RunOptions, *, only_failed: bool = False
) -> RunResult:
    """Make a node again, or only the failed beats under it. A compiled plan gets a new branch."""
    with _claimed_book(ledger) as book:
        tree = Tree(book, is_claimed=True)
        node = tree.locate(path)
        until = Until.PROSE if only_failed else list(Until)[node.level]
        options.settings([TIER_OF_LEVEL[until.level]])  # Nothing is undone if there is no model.
        book = mark_for_redo(tree, node.path, note, only_failed=only_failed)
        if book.ledger.branch != ledger.branch:
            options.on_branch(book.ledger)
            options.on_note(f"now on the new branch {book.ledger.branch}")
        return connect_and_run(book, replace(options, until=until, only=node.path))


def mark_for_redo(tree: Tree, path: str, note: str, *, only_failed: bool = False) -> BookState:
    """Record that a node is to be made again, and return the book on the branch that has that."""
    note, book, paths = checked_wish(note, "the note"), tree.book, [path]
    require_no_revision(book.ledger)
    if only_failed:
        if not (paths := [beat.path for beat in tree.beats(path) if beat.status == "failed"]):
            raise InputError(f"no beat of {path} has failed")
    elif path in book.compiled:
        plan = _plan_without(tree, path)
        if lost := lost_own_text(book, plan):
            advice = "`book revise` keeps it, and `book redo` of that beat gives it up"
            raise InputError(f"{lost} has your own text, which this could displace: {advice}")
        book = BookState(replace_plan(book, plan, _BY, SourceMap()).ledger)
    records.append(book.ledger, [records.redo_entry(each, note) for each in paths], _BY)
    book.refresh()
    return book


@contextmanager
def _claimed_book(ledger: Ledger) -> Iterator[BookState]:
    with claimed(ledger.store):
        yield BookState(ledger)


def _checked_brief(given: Mapping[str, Any]) -> Brief:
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
    return brief.but(voice=whole_sentences(brief.voice[:_VOICE_CHARACTERS]).strip())


def _start(ledger: Ledger, brief: Brief) -> BookSize:
    with ledger.writer() as writer:
        Conventions(writer.view.domain)
        if ledger.has_book():
            raise InputError("this world has a book already: `canonlog book run` goes on with it")
        records.submit(writer, [records.brief_entry(brief)], _BY)
    return _size(BookState(ledger))


def _size(book: BookState) -> BookSize:
    beats = book.beats().values()
    words = sum(map(total_words, beats))
    return BookSize(words, len(book.arcs()), len(book.chapters()), len(beats))


def _plan_without(tree: Tree, path: str) -> Plan | None:
    """Return the plan less what one node decided."""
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

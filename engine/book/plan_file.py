"""A plan as a file that the author can edit."""

from collections.abc import Mapping
from itertools import count, groupby
from pathlib import Path
from typing import Any

from canonlog.compiler import Location, all_entities, mistake, plain, shaped, type_of
from canonlog.engine.book import layout
from canonlog.engine.book.changes import explicit_fields
from canonlog.engine.book.plan import (
    FEWEST_WORDS,
    MAX_BEAT_WORDS,
    MAX_BEATS,
    MAX_CHAPTERS,
    MIN_BEAT_WORDS,
    Arc,
    Beat,
    Brief,
    Chapter,
    K,
    Metadata,
    P,
    Part,
    Plan,
    Style,
    children,
    children_key,
    document,
    summary_of,
    total_words,
    with_children,
)
from canonlog.engine.book.planning.slots import draft_key, root_key
from canonlog.engine.book.state import BookState
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Canon, nameable_types
from canonlog.engine.store import Ledger
from canonlog.engine.text import (
    SourceMap,
    count_words,
    file_label,
    parse_json,
    parse_yaml,
    read_text,
)

_MAX_PLAN_BYTES = 16 * 2**20

# For a part with nothing under it.
_MOST_WORDS: dict[type, int] = {
    Beat: MAX_BEAT_WORDS,
    Chapter: MAX_BEATS * MAX_BEAT_WORDS,
    Arc: MAX_CHAPTERS * MAX_BEATS * MAX_BEAT_WORDS,
}


def whole_plan(book: BookState) -> Plan | None:
    """Return the plan as deep as it goes, drafts included, or None if there is no Bible yet."""
    draft = book.drafts.get(root_key(book))
    plan = book.bible or (draft.part if draft else None)
    if not isinstance(plan, Plan):
        return None
    arcs, numbers = [], count(book.brief.follows + 1)
    for number, entry in enumerate(plan.macro_arc, start=1):
        path = layout.arc_path(number)
        arc = _latest(book, path, draft_key(path, 0, entry), entry)
        outlines = [
            _latest(book, layout.chapter_path(path, next(numbers)), draft_key(path, n, each), each)
            for n, each in enumerate(arc.chapters, start=1)
        ]
        arcs.append(arc.but(chapters=outlines))
    return plan.but(macro_arc=arcs)


def plan_document(ledger: Ledger) -> dict[str, Any]:
    """Return the whole plan as a document, which `load_plan` takes back."""
    return document(_lean(_required_plan(ledger)))


def bible_document(ledger: Ledger) -> dict[str, Any]:
    """Return the Bible and its arcs as a document, which can be loaded like any plan.

    An ingested manuscript has one too: its entities as they now stand, and its chapters.
    """
    if ledger.has_manuscript() and not ledger.has_book():
        return _ingested_bible(ledger)
    plan = _required_plan(ledger)
    arcs = [arc.but(words=total_words(arc), chapters=[]) for arc in plan.macro_arc]
    return document(plan.but(metadata=plan.metadata.but(words=total_words(plan)), macro_arc=arcs))


def _ingested_bible(ledger: Ledger) -> dict[str, Any]:
    with ledger.view() as (_, domain, state):
        types = nameable_types(domain, state.ids())
        known = ((i, entity) for i, entity in all_entities(state) if type_of(i) in types)
        cast = {i: explicit_fields(domain.schema, i, entity) for i, entity in known}
    sections = [entry.section for entry in Canon.load(ledger).sections if entry.record]
    runs = (list(run) for _, run in groupby(sections, lambda section: section.chapter))
    sizes = [(run[0].title or "", sum(count_words(each.text) for each in run)) for run in runs]
    title, words = Path(sections[0].file or "").stem, sum(size for _, size in sizes)
    chapters = [{"title": heading, "words": size} for heading, size in sizes]
    arc = {"title": title, "words": words, "chapters": chapters}
    return {
        "metadata": {"title": title, "words": words},
        "global_entities": cast,
        "macro_arc": [arc],
    }


def _lean(part: Part) -> Part:
    """With a length on the leaves alone, so that an edit need not be added up by hand."""
    parts: list[Any] = [c if isinstance(c, Beat) else _lean(c) for c in children(part)]
    keeps_length = isinstance(part, Plan) or not parts
    return with_children(part, parts).but(**({} if keeps_length else {"words": None}))


def read_plan(source: Path | Mapping[str, Any], book: BookState) -> tuple[Plan, SourceMap]:
    """Read a plan and complete it from the book's. Its faults are reported at the origin given."""
    origin = SourceMap("the plan" if isinstance(source, Mapping) else file_label(source))
    with origin.reporting():
        if isinstance(source, Mapping):
            data: Any = source
        elif source.suffix.lower() == ".json":
            data = parse_json(read_text(source, _MAX_PLAN_BYTES))
        else:
            data, origin.lines = parse_yaml(read_text(source, _MAX_PLAN_BYTES))
        if data is None:
            raise InputError(f"{origin.file} is empty: it holds no plan")
        return _completed(shaped(Plan, plain(data)), whole_plan(book), book.brief), origin


def _completed(given: Plan, present: Plan | None, brief: Brief) -> Plan:
    """Fill in what a plan leaves unsaid: the parts under an unchanged heading, and lengths."""
    old_arcs = present.macro_arc if present else []
    old_chapters = [chapter for arc in old_arcs for chapter in arc.chapters]
    arcs = _inheriting(given.macro_arc, old_arcs)
    arcs = [arc.but(chapters=_inheriting(arc.chapters, old_chapters)) for arc in arcs]
    # An arc that is still to be planned has no event in which to bring its entities in.
    early = {i: fields for arc in arcs if not arc.chapters for i, fields in arc.entities.items()}
    plan = given.but(
        global_entities=given.global_entities | early,
        macro_arc=[arc if arc.chapters else arc.but(entities={}) for arc in arcs],
        metadata=_with_brief(given.metadata, brief),
    )
    stated = given.metadata.words
    return _budgeted(plan, stated or brief.words, stated is not None, ())


def _with_brief(metadata: Metadata, brief: Brief) -> Metadata:
    style = Style(notes=brief.style, restricted_words=brief.restricted_words)
    asked = {"author": brief.author, "language": brief.language, "style": style}
    unsaid = {
        k: value for k, value in asked.items() if value and k not in metadata.model_fields_set
    }
    return metadata.but(words=None, **unsaid)


def _latest(book: BookState, path: str, key: str, entry: K) -> K:
    found = book.compiled.get(path) or book.drafts.get(key)
    if found is None or not isinstance(found.part, type(entry)):
        return entry
    # A draft may have been made for other key changes.
    keys = {"key_actions": entry.key_actions, "key_changes": entry.key_changes}
    return found.part if path in book.compiled else found.part.but(**keys)


def _required_plan(ledger: Ledger) -> Plan:
    if (plan := whole_plan(BookState(ledger))) is None:
        raise InputError("there is no Bible yet: `canonlog book run --until bible` makes it")
    return plan


def _inheriting(given: list[K], present: list[K]) -> list[K]:
    """A part that leaves out its children keeps them, if its summary and length are as before."""
    kept = []
    for part in given:
        twin = next((old for old in present if _is_unchanged(part, old)), None)
        is_silent = children_key(part) not in part.model_fields_set
        kept.append(with_children(part, children(twin)) if twin and is_silent else part)
    return kept


def _is_unchanged(new: Arc | Chapter, old: Arc | Chapter) -> bool:
    gists = {summary_of(new), summary_of(old)}
    is_alike = len(gists) == 1 and (new.title == old.title or gists != {""})
    return is_alike and new.words in (None, total_words(old))


def _budgeted(part: P, words: int, is_stated: bool, at: Location) -> P:
    """The words that its children do not claim are shared among those that claim none."""
    parts, key = children(part), children_key(part)
    claims = [_claim(child) for child in parts]
    left, unclaimed = words - sum(filter(None, claims)), claims.count(None)
    if not parts and words > (most := _MOST_WORDS[type(part)]):
        message = f"a model plans at most {most:,} words of one part, not {words:,}"
        raise mistake((*at, "words"), message, f"split it, or write its {key}")
    if parts and is_stated and not unclaimed and left:
        message = f"its {key} add up to {words - left:,} words, not {words:,}"
        place = (*at, "words") if at else ("metadata", "words")
        raise mistake(place, message, "change their lengths, or leave this one out")
    shares = iter(layout.divide(left, [1] * unclaimed) if unclaimed else ())
    done = []
    for index, (child, claim) in enumerate(zip(parts, claims, strict=True)):
        share = claim or _within_limits(child, next(shares))
        if isinstance(child, Beat):
            done.append(child.but(words=share))
        else:
            child = _budgeted(child, share, child.words is not None, (*at, key, index))
            done.append(child.but(words=total_words(child) or share))
    return with_children(part, done)


def _claim(part: Arc | Chapter | Beat) -> int | None:
    claims = [_claim(child) for child in children(part)]
    return part.words or (sum(filter(None, claims)) if claims and all(claims) else None)


def _within_limits(part: Arc | Chapter | Beat, share: int) -> int:
    share = share if share >= FEWEST_WORDS else MIN_BEAT_WORDS
    return share if children(part) else min(share, _MOST_WORDS[type(part)])

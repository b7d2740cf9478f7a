"""Find everything that an editor should look at in a book. No model is called."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from canonlog.compiler import Diagnostic, names_of, passes, show
from canonlog.engine.book.changes import as_state_changes, describe_step
from canonlog.engine.book.costs import Costs, spent_costs
from canonlog.engine.book.layout import ROOT
from canonlog.engine.book.planning.slots import open_slots
from canonlog.engine.book.tree import Tree, planned_changes
from canonlog.engine.book.writing.checks import LENGTH_TOLERANCE
from canonlog.engine.text import count_words, split_sentences, words

_CAPITALISED = r"(?<=[\p{L},;] )\p{Lu}\p{Ll}[\p{L}\p{M}]+"
_LOWER_CASE = r"\b\p{Ll}[\p{L}\p{M}]+"
# German capitalises every noun, so there a capital says nothing.
_LANGUAGES_OF_CAPITALS = ("de", "lb")
_FEWEST_USES, _FEWEST_BEATS, _MAX_UNKNOWN_NAMES = 3, 2, 50
_VOCABULARY_WINDOW = 200
_FEWEST_CHAPTERS_TO_COMPARE = 3
_DRIFT = {"sentence_length": 0.3, "vocabulary": 0.15}


@dataclass(frozen=True)
class ChapterStyle:
    """Measures of a chapter's style.

    `vocabulary` is the share of different words among each 200, so length does not sway it.
    """

    path: str
    words: int
    sentence_length: float
    vocabulary: float


@dataclass(frozen=True)
class Audit:
    """What `book audit` reports. `changes` counts the planned changes by their status."""

    diagnostics: tuple[Diagnostic, ...]
    words: int
    target: int
    changes: Mapping[str, int]
    style: list[ChapterStyle]
    costs: Costs

    @property
    def ok(self) -> bool:
        return passes(self.diagnostics)

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "diagnostics": [found.to_json() for found in self.diagnostics],
            "words": self.words,
            "target": self.target,
            "changes": self.changes,
            "style": list(map(asdict, self.style)),
            "largest_prompt": self.costs.total.largest_prompt,
            **self.costs.to_json(),
        }


def audit_book(tree: Tree) -> Audit:
    """Collect the flags, unconfirmed changes, unknown names, loose ends, drift and costs."""
    book, target = tree.book, tree.nodes[ROOT].target
    found = [flag for flags in tree.flags.values() for flag in flags]
    counts = dict.fromkeys(("planned", "confirmed", "unconfirmed"), 0)
    for path in book.scenes:
        for change, status, _ in planned_changes(book, path):
            if status in counts:
                counts[status] += 1
            if status == "unconfirmed":
                steps = as_state_changes(book.schema, [change], claims=False)
                planned = "; ".join(map(describe_step, steps))
                message = f"no sentence was found to show that {planned}"
                place = {"object": change.object, "field": change.field}
                found.append(_warning("unconfirmed", message, path, **place))
    chapters = (path for path, node in tree.nodes.items() if node.level == 2)
    style = list(filter(None, (style_of(path, tree.text_of(path)) for path in chapters)))
    found += [*_unknown_names(tree), *_loose_ends(tree), *_drift(style), *_length(tree, target)]
    return Audit(tuple(found), tree.words, target, counts, style, spent_costs(book))


def style_of(path: str, text: str) -> ChapterStyle | None:
    """Measure the style of a text, or return None if it has no words."""
    if not ((told := split_sentences(text)) and (tokens := words(text))):
        return None
    starts = range(0, max(len(tokens) - _VOCABULARY_WINDOW, 0) + 1, _VOCABULARY_WINDOW)
    windows = [tokens[start : start + _VOCABULARY_WINDOW] for start in starts]
    variety = statistics.fmean(len(set(window)) / len(window) for window in windows)
    length = count_words(text)
    return ChapterStyle(path, length, round(length / len(told), 1), round(variety, 3))


def _length(tree: Tree, target: int) -> Iterator[Diagnostic]:
    if gaps := tree.gaps:
        message = f"{len(gaps):,} of {len(tree.beats()):,} beats are not written"
        yield _warning("gap", message, gaps[0])
    elif abs(tree.words - target) > LENGTH_TOLERANCE * target:
        message = f"the book has {tree.words:,} words, and was meant to have {target:,}"
        yield _warning("length", message, ROOT)


def _unknown_names(tree: Tree) -> Iterator[Diagnostic]:
    """A name is a word that has a capital in mid-sentence, and is never in lower case."""
    import regex

    book = tree.book
    if book.metadata.language.partition("-")[0] in _LANGUAGES_OF_CAPITALS:
        return
    known = set()
    for entity in filter(None, book.timeline.entities_at().values()):
        known.update(words(" ".join([*names_of(entity), entity.get("definition") or ""])))
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for beat in tree.beats():
        if beat.words and beat.text:
            known.update(regex.findall(_LOWER_CASE, beat.text))
            for name in regex.findall(_CAPITALISED, beat.text):
                uses[name][beat.path] += 1
    recurring = [
        name
        for name, beats in uses.items()
        if len(beats) >= _FEWEST_BEATS and beats.total() >= _FEWEST_USES
        if not known.issuperset(words(name))
    ]
    for name in sorted(recurring, key=lambda name: -uses[name].total())[:_MAX_UNKNOWN_NAMES]:
        beats = uses[name]
        message = f"{show(name)} comes {beats.total()} times in {len(beats)} beats"
        yield _warning("unknown-name", f"{message}, and the Bible lacks it", next(iter(beats)))


def _loose_ends(tree: Tree) -> Iterator[Diagnostic]:
    if open_slots(tree.book):
        return  # The end is not planned yet.
    for entity_id, entity in tree.book.timeline.entities_at().items():
        for name in tree.book.conventions.loose_ends(entity_id, entity) if entity else ():
            value = show((entity or {}).get(name))
            message = f"{entity_id}.{name} is still {value} at the end"
            yield _warning("loose-end", message, ROOT, object=entity_id, field=name)


def _drift(chapters: list[ChapterStyle]) -> Iterator[Diagnostic]:
    if len(chapters) < _FEWEST_CHAPTERS_TO_COMPARE:
        return
    for measure, tolerance in _DRIFT.items():
        usual = statistics.median(getattr(chapter, measure) for chapter in chapters)
        for chapter in chapters:
            if abs((value := getattr(chapter, measure)) - usual) > tolerance * usual:
                message = f"its {measure.replace('_', ' ')} is {value:g}; the book's is {usual:g}"
                yield _warning("style-drift", message, chapter.path)


def _warning(code: str, message: str, node: str, **place: Any) -> Diagnostic:
    return Diagnostic(code, message, node, "warning", **place)

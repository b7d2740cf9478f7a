"""Calls, tokens and cost for each level: those spent, and those that a run would take."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import mean
from typing import Any, NamedTuple

from canonlog.engine.book.options import (
    LAST_PASS,
    OUTLINES,
    PURPOSES,
    READING,
    REVISION,
    TIER_OF_LEVEL,
    RunOptions,
    due_beats,
)
from canonlog.engine.book.planning.caps import PlanCaps
from canonlog.engine.book.prompt_parts import is_english
from canonlog.engine.book.revising.candidates import Candidates
from canonlog.engine.book.state import BookState
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.writing.assignment import unsettled_beats
from canonlog.engine.book.writing.last_pass import NOTES_TOKENS
from canonlog.engine.book.writing.memory import BookMemory
from canonlog.engine.book.writing.writer import prose_prompt
from canonlog.engine.llm import (
    Config,
    Price,
    Tier,
    assumed_capabilities,
    model_name,
    read_config,
    size_of,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger

# What an estimate assumes, in tokens, of what cannot yet be counted.
_CAST_PROMPTS, _PARTS_PROMPT, _OUTLINE_PROMPT = (900, 2600), 4200, 4800
_ENTITY_REPLY, _START_REPLY, _PART_REPLY = 70, 25, 270
_BEAT_PROMPT, _ENDING, _READING_PROMPT, _PASS_PROMPT = 1500, 500, 2100, 900
# For each token of prose: its reading's reply, and the details that later prompts may recall.
_READ, _NOTED = 0.7, 0.2
_MOST_RECALLED, _PASS_REPLY = 2200, 30
_REVIEW_PROMPT, _REVIEW_REPLY, _PATCH_PROMPT, _PATCHED = 2000, 120, 2500, 0.4
_ENGLISH_WORD, _OTHER_WORD = 1.35, 2.0


class ModelCall(NamedTuple):
    """The tokens of one call, made or foreseen."""

    purpose: str
    model: str | None
    prompt_tokens: int
    completion_tokens: int


@dataclass
class Bill:
    """The sum of some calls. `cost` is None if any was to a model without a price."""

    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    largest_prompt: int = 0
    largest_call: int = 0
    cost: float | None = 0

    def add(self, call: ModelCall, price: Price | None) -> None:
        """Count one more call."""
        _, _, prompt, completion = call
        self.calls += 1
        self.prompt_tokens += prompt
        self.completion_tokens += completion
        self.largest_prompt = max(self.largest_prompt, prompt)
        self.largest_call = max(self.largest_call, prompt + completion)
        if self.cost is not None:
            self.cost = self.cost + price.of(prompt, completion) if price else None

    def __add__(self, other: "Bill") -> "Bill":
        return Bill(
            self.calls + other.calls,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            max(self.largest_prompt, other.largest_prompt),
            max(self.largest_call, other.largest_call),
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"cost": self.cost and round(self.cost, 6)}


@dataclass(frozen=True)
class Costs:
    """A bill for each level of the tree and for reading, and their total."""

    levels: Mapping[str, Bill]
    total: Bill

    @classmethod
    def of(cls, calls: Iterable[ModelCall], prices: Mapping[str, Price]) -> "Costs":
        """Add up calls by their purpose."""
        bills, total = {purpose: Bill() for purpose in PURPOSES}, Bill()
        for call in calls:
            for bill in (bills[call.purpose], total):
                bill.add(call, prices.get(call.model or ""))
        return cls({purpose.removeprefix("book:"): bills[purpose] for purpose in bills}, total)

    def to_json(self) -> dict[str, Any]:
        levels = {level: bill.to_json() for level, bill in self.levels.items()}
        return {"levels": levels, "total": self.total.to_json()}


def spent_costs(book: BookState) -> Costs:
    """Add up the book's calls on every branch, since a dropped plan was paid for all the same."""
    calls = (
        ModelCall(note["purpose"], note["model"], note["prompt_tokens"], note["completion_tokens"])
        for note in _calls_made(book)
    )
    return Costs.of(calls, read_config().prices)


def estimate_costs(ledger: Ledger, options: RunOptions) -> Costs:
    """Estimate what a run would spend on the rest of the book, if nothing is retried or mended."""
    tree, config = Tree(BookState(ledger), is_claimed=True), read_config()
    models = {tier: model_name(config, tier, name) for tier, name in options.model_names.items()}
    made = _calls_made(tree.book)
    reasoning = {tier: _reasoning(config, tier, name or "", made) for tier, name in models.items()}
    calls, forecast = [], _Forecast(tree, options)
    for node in tree.nodes.values():
        if node.level <= options.until.level:
            is_small = assumed_capabilities(models[TIER_OF_LEVEL[node.level]] or "").is_small
            for purpose, prompt, reply in forecast.calls(node, is_small=is_small):
                name = models[
                    tier := TIER_OF_LEVEL[OUTLINES if purpose == REVISION else node.level]
                ]
                calls.append(
                    ModelCall(purpose, name, round(prompt), round(reply) + reasoning[tier])
                )
    return Costs.of(calls, config.prices)


def _calls_made(book: BookState) -> list[dict[str, Any]]:
    store = book.ledger.store
    with store.reading():
        return [note for note in store.notes.read("model_calls") if note.get("purpose") in PURPOSES]


def _reasoning(config: Config, tier: Tier, model: str, made: list[dict[str, Any]]) -> int:
    """The tokens of it in one call: the model's mean so far, or else the room that is set."""
    seen = [note.get("reasoning_tokens", 0) for note in made if note["model"] == model]
    return round(mean(seen)) if seen else config.thinking_tokens_for(tier, model)


def _to_review(book: BookState) -> set[str]:
    """The beats that a run will read for what rests on a correction."""
    if not (untraced := [retcon for retcon in book.retcons if not retcon.is_traced]):
        return set()
    candidates = Candidates(book)
    return {path for path in book.scenes if candidates.reaching(path, untraced)}


class _Forecast:
    """Foresees the calls of a book's nodes, which are given to it in reading order."""

    def __init__(self, tree: Tree, options: RunOptions) -> None:
        self._tree, self._book, self._memory = tree, tree.book, BookMemory(tree.book)
        self._is_read = options.prose_check != Strictness.OFF
        self._due = due_beats(book := tree.book, options)
        self._to_patch, self._to_review = unsettled_beats(book), _to_review(book)
        language = book.bible.metadata.language if book.bible else book.brief.language or "en"
        self._word = _ENGLISH_WORD if is_english(language) else _OTHER_WORD
        # The tokens of the prose before the present beat, and of that part which is still to come.
        self._told = self._unwritten = 0.0

    def calls(self, node: Node, *, is_small: bool) -> Iterator[tuple[str, float, float]]:
        """Yield the purpose, prompt tokens and reply tokens of each call that a node needs."""
        is_wanted = node.status != "completed" and not node.text
        if parts := len(self._tree.under(node.path)):
            yield from self._planning(node, parts, is_small=is_small) if is_wanted else ()
            return
        prose, is_noted = node.target * self._word, self._is_read and not is_small
        if node.path in self._to_review:
            yield REVISION, _REVIEW_PROMPT + prose, _REVIEW_REPLY
        if node.path in self._to_patch and not is_small:
            yield PURPOSES[node.level], _PATCH_PROMPT + prose, prose * _PATCHED
            yield REVISION, _REVIEW_PROMPT, _REVIEW_REPLY
            if self._is_read:
                yield REVISION, _REVIEW_PROMPT + prose, _REVIEW_REPLY
                yield READING, _READING_PROMPT + prose, prose * _READ
        elif is_wanted:
            yield PURPOSES[node.level], self._prompt(node, is_small=is_small), prose
            if self._is_read:
                yield READING, _READING_PROMPT + prose, prose * _READ
        if node.path in self._due or (is_wanted and is_noted and self._told):
            notes = min(self._told * 3 * _NOTED, NOTES_TOKENS)
            yield LAST_PASS, _PASS_PROMPT + prose + notes, _PASS_REPLY
        self._told, self._unwritten = self._told + prose, self._unwritten + prose * is_wanted

    def _planning(
        self, node: Node, parts: int, *, is_small: bool
    ) -> Iterator[tuple[str, float, float]]:
        purpose, share = PURPOSES[node.level], 0.6 if is_small else 1
        if node.level == 2:
            yield purpose, _OUTLINE_PROMPT * share, parts * _PART_REPLY
        elif node.level == 0 or parts > 1:
            is_bible = node.level == 0 and not self._book.bible
            scale = PlanCaps(is_small).cast_scale(self._book.brief.words) if is_bible else 1
            cast = sum(self._book.conventions.shares.values()) * scale
            yield purpose, _CAST_PROMPTS[not is_bible], cast * _ENTITY_REPLY
            yield purpose, _PARTS_PROMPT * share, cast * _START_REPLY + parts * _PART_REPLY

    def _prompt(self, node: Node, *, is_small: bool) -> float:
        """What can be counted now, and what it will recall of prose that is yet to be written."""
        known: float = _BEAT_PROMPT + min(self._told * _NOTED, _MOST_RECALLED / 2)
        if node.path in self._book.scenes:
            request = prose_prompt(self._memory, node.path, is_small=is_small).request()
            known = size_of(request.messages)
        if is_small:
            return known
        details = min(self._unwritten * _NOTED / 4, _MOST_RECALLED / 2) * self._is_read
        return known + min(self._unwritten, _ENDING) + details

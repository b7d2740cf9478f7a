"""Calls, tokens and cost for each level: those spent, and those that a run would take."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import mean
from typing import Any, NamedTuple

from canonlog.engine.book.prompt_parts import is_english
from canonlog.engine.book.run import PURPOSES, READING, TIER_OF_LEVEL, RunOptions
from canonlog.engine.book.state import BookState
from canonlog.engine.book.tree import Node, Tree
from canonlog.engine.book.writing.assignment import assignment
from canonlog.engine.book.writing.writer import prose_request
from canonlog.engine.llm import Config, Price, Tier, model_name, read_config, size_of
from canonlog.engine.reading import Strictness
from canonlog.engine.store import Ledger

# What an estimate assumes, in tokens, of what cannot yet be counted.
_PLANNING_PROMPT, _BEAT_PROMPT, _READING_PROMPT = 2000, 600, 1200
_CAST_REPLY, _READING_REPLY = 700, 150
_REPLY_PER_CHILD = 180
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
    """Estimate what a run would spend on the rest of the book, if no reply is retried."""
    tree, config = Tree(BookState(ledger), is_claimed=True), read_config()
    models = {tier: model_name(config, tier, name) for tier, name in options.model_names.items()}
    made = _calls_made(tree.book)
    reasoning = {tier: _reasoning(config, tier, name or "", made) for tier, name in models.items()}
    calls = []
    for node in tree.nodes.values():
        if node.status != "completed" and node.level <= options.until.level and not node.text:
            tier = TIER_OF_LEVEL[node.level]
            for purpose, prompt, reply in _calls(tree, node, options):
                calls.append(ModelCall(purpose, models[tier], prompt, reply + reasoning[tier]))
    return Costs.of(calls, config.prices)


def _calls_made(book: BookState) -> list[dict[str, Any]]:
    store = book.ledger.store
    with store.reading():
        return [note for note in store.notes.read("model_calls") if note.get("purpose") in PURPOSES]


def _reasoning(config: Config, tier: Tier, model: str, made: list[dict[str, Any]]) -> int:
    """The tokens of it in one call: the model's mean so far, or else the room that is set."""
    seen = [note.get("reasoning_tokens", 0) for note in made if note["model"] == model]
    return round(mean(seen)) if seen else config.thinking_tokens_for(tier, model)


def _calls(tree: Tree, node: Node, options: RunOptions) -> Iterator[tuple[str, int, int]]:
    book, purpose = tree.book, PURPOSES[node.level]
    if parts := len(tree.under(node.path)):
        if node.level == 1 and parts == 1:
            return
        if node.level < 2:
            yield purpose, _PLANNING_PROMPT, _CAST_REPLY
        yield purpose, _PLANNING_PROMPT, parts * _REPLY_PER_CHILD
        return
    prompt = _BEAT_PROMPT
    if node.path in book.scenes:
        request = prose_request(assignment(book, node.path), book.schema)
        prompt = size_of(request.messages)
    language = book.bible.metadata.language if book.bible else book.brief.language or "en"
    prose = round(node.target * (_ENGLISH_WORD if is_english(language) else _OTHER_WORD))
    yield purpose, prompt, prose
    if options.prose_check != Strictness.OFF:
        yield READING, _READING_PROMPT + prose, _READING_REPLY

"""Write one outline from state and by plain sequential prompting, and compare the results.

Nothing is written to the world. The judge shares no prompt with our reader, and is not told who
wrote a passage.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from canonlog.benchmark.recording import LoggingModel, ReplayableModel, tokens_used
from canonlog.compiler import Invalid, QuotedText, show
from canonlog.engine.book import (
    DEFAULT_ATTEMPTS,
    Assignment,
    BeatWriter,
    Bill,
    BookState,
    ModelCall,
    assignment,
    describe_fact,
    explicit_fields,
    prose_request,
    require_outlines,
    style_of,
)
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import (
    NULL,
    Model,
    Price,
    Request,
    RetryBudget,
    bullet_list,
    conversation,
    estimate_tokens,
    joined,
    json_in,
    object_of,
    size_of,
    text_of,
)
from canonlog.engine.reading import Strictness

# Gives each beat's text in turn, and calls the model only when the next is asked for.
_BookArm: TypeAlias = Callable[[BookState, Model], Iterator[str]]

_ROLLING_TOKENS = 8000

_CAST_TOKENS = 2500

_PARTS = 5

_JUDGING = (
    "You check one passage against facts that hold when it begins. Something that it shows to "
    'change is no contradiction. Reply in JSON: "contradiction" copies the words that treat as '
    "already true what a fact denies, or is null."
)
_VERDICT = object_of({"contradiction": {"anyOf": [NULL, text_of(300)]}})


def _tree(book: BookState, model: Model) -> Iterator[str]:
    """As `book run` writes, with its reading and retries. A failed beat gives its best draft."""
    writer = BeatWriter(book, Strictness.BLOCK, DEFAULT_ATTEMPTS)
    for path in book.scenes:
        try:
            yield writer.write(path, model, model).text
        except Invalid:
            yield ""


ARMS: dict[str, _BookArm] = {
    "tree": _tree,
    "rolling": lambda book, model: _in_sequence(book, model, _ROLLING_TOKENS),
    "full": lambda book, model: _in_sequence(book, model, None),
}


def _in_sequence(book: BookState, model: Model, budget: int | None) -> Iterator[str]:
    """Each call has the cast as it first stood, and earlier prose in place of state."""
    cast, written = _cast(book), list[str]()
    for path in book.scenes:
        task = assignment(book, path)
        ours = prose_request(task, book.conventions.domain.schema)
        system, order = joined(ours.messages[0]["content"], cast), _order(task)
        earlier = written
        if budget is not None:
            room = budget - size_of(conversation(system, order)) - (ours.max_tokens or 0)
            sizes = accumulate(estimate_tokens(text) + 10 for text in reversed(written))
            earlier = written[len(written) - sum(size <= room for size in sizes) :]
        so_far = joined("The text so far:", *earlier) if earlier else ""
        messages = conversation(system, joined(so_far, order))
        request = Request(messages, None, ours.max_tokens, ours.temperature)
        written.append(model.complete(request, RetryBudget()).text.strip())
        yield written[-1]


def _cast(book: BookState) -> str:
    schema, timeline = book.conventions.domain.schema, book.timeline
    first: dict[str, str] = {}
    for scene in book.scenes.values():
        for entity_id in scene.beat.entities:
            if entity_id not in first:
                entity = timeline.entity_at(entity_id, scene.entry) or {}
                fields = explicit_fields(schema, entity_id, entity).items()
                first[entity_id] = " ".join([entity_id, *(f"{k}={show(v)}" for k, v in fields)])
    return bullet_list(
        "The cast, each as it is when it first appears:", first.values(), _CAST_TOKENS
    )


def _order(task: Assignment) -> str:
    inputs = task.inputs
    parts = {
        "Chapter": joined(inputs.chapter, inputs.purpose, gap=": "),
        "Told from the viewpoint of": inputs.viewpoint,
        "The next passage": inputs.instruction,
        "It opens": inputs.opening,
        "It closes": inputs.closing,
    }
    lines = (f"{label}: {text}" for label, text in parts.items() if text)
    closing = f"Contradict nothing. Write the passage now, in about {inputs.words} words."
    return joined(*lines, closing, gap="\n")


class _Passage(NamedTuple):
    part: int
    text: str
    calls: list[ModelCall]
    # None if the judge's reply could not be used.
    contradicts: bool | None


def run(
    book: BookState,
    model: Model,
    judge: Model,
    prices: Mapping[str, Price],
    replies: Path | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Write the outline in each way, and judge it by fifths.

    An arm that the endpoint refuses, as for too long a context, is reported as far as it got.
    """
    require_outlines(book)
    arms, beats = {}, len(book.scenes)
    for number, (name, arm) in enumerate(ARMS.items()):
        passages, stopped = list[_Passage](), None
        try:
            for passage in _passages(
                book, arm, ReplayableModel(model, replies), ReplayableModel(judge, replies)
            ):
                passages.append(passage)
                advance(number * beats + len(passages), len(ARMS) * beats)
        except ModelError as error:
            if not passages:
                raise
            stopped = error.message
        parts = [list(part) for _, part in groupby(passages, key=lambda passage: passage.part)]
        by_position = [_figures(part, parts[0], prices) for part in parts]
        arms[name] = {**_figures(passages, None, prices), "stopped": stopped, "parts": by_position}
    names = {"model": model.name, "judge": judge.name, "is_circular": model.name == judge.name}
    return {**names, "beats": beats, "arms": arms}


def _passages(book: BookState, arm: _BookArm, model: Model, judge: Model) -> Iterator[_Passage]:
    counted = LoggingModel(model)
    for index, (path, text) in enumerate(zip(book.scenes, arm(book, counted), strict=True)):
        calls = [ModelCall("", model.name, *tokens_used(*call)) for call in counted.calls]
        counted.calls.clear()
        part = index * _PARTS // len(book.scenes)
        yield _Passage(part, text, calls, _contradicts(book, path, text, judge))


def _contradicts(book: BookState, path: str, text: str, judge: Model) -> bool | None:
    """A finding counts only with words that the passage has."""
    schema, figures = book.conventions.domain.schema, assignment(book, path).inputs.figures
    facts = [f"{figure.name}: {figure.definition}" for figure in figures if figure.definition]
    facts += (describe_fact(fact, schema) for figure in figures for fact in figure.facts)
    task = joined(bullet_list("Facts:", facts, 1500) or "Facts: none.", f"Passage:\n{text}")
    reply = judge.complete(Request(conversation(_JUDGING, task), _VERDICT, 200), RetryBudget())
    with suppress(Invalid):
        quote = json_in(reply, frozenset({"contradiction"})).get("contradiction")
        return isinstance(quote, str) and QuotedText(text).span(quote) is not None
    return None


def _figures(
    passages: list[_Passage], opening: list[_Passage] | None, prices: Mapping[str, Price]
) -> dict[str, Any]:
    """Drift is the change of a measure since the `opening` part, as a share of it."""
    bill = Bill()
    for call in (call for passage in passages for call in passage.calls):
        bill.add(call, prices.get(call.model or ""))
    style, first = (style_of("", joined(*(p.text for p in ps))) for ps in (passages, opening or []))
    figures: dict[str, Any] = {
        "beats": len(passages),
        "words": style.words if style else 0,
        "contradictions": sum(passage.contradicts is True for passage in passages),
        "unjudged": sum(passage.contradicts is None for passage in passages),
    }
    if style and first:
        for name in ("sentence_length", "vocabulary"):
            figures[f"{name}_drift"] = round(getattr(style, name) / getattr(first, name) - 1, 3)
    return figures | bill.to_json()

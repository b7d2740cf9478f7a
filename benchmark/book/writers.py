"""Three ways to write one outline. All have the same model, style rules and beats."""

from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import TypeAlias

from canonlog.compiler import Invalid, show
from canonlog.engine.book import (
    DEFAULT_ATTEMPTS,
    Assignment,
    BeatChecker,
    BeatWriter,
    BookState,
    assignment,
    conversation,
    explicit_fields,
    joined,
    listed,
    prose_request,
)
from canonlog.engine.llm import Model, Request, RetryBudget, estimate_tokens, size_of
from canonlog.engine.reading import Strictness

# Gives each beat's text in turn, and calls the model only when the next is asked for.
Arm: TypeAlias = Callable[[BookState, Model], Iterator[str]]

ROLLING_TOKENS = 8000

_CAST_TOKENS = 2500


def tree(book: BookState, model: Model) -> Iterator[str]:
    """As `book run` writes, with its reading and retries. A failed beat gives its best draft."""
    writer = BeatWriter(book, BeatChecker(book), Strictness.BLOCK, DEFAULT_ATTEMPTS)
    for path in book.scenes:
        try:
            yield writer.write(assignment(book, path), model, model, lambda faults: None).text
        except Invalid:
            yield ""


def rolling(book: BookState, model: Model) -> Iterator[str]:
    return _in_sequence(book, model, ROLLING_TOKENS)


def full(book: BookState, model: Model) -> Iterator[str]:
    return _in_sequence(book, model, None)


ARMS: dict[str, Arm] = {"tree": tree, "rolling": rolling, "full": full}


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
        request = Request(
            conversation(system, joined(so_far, order)), None, ours.max_tokens, ours.temperature
        )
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
    return listed("The cast, each as it is when it first appears:", first.values(), _CAST_TOKENS)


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

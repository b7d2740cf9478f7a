"""The tree against plain sequential prompting, on one outline, by position in the book.

Nothing is written to the world. The judge shares no prompt with our reader, and is not told who
wrote a passage.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from canonlog.benchmark.book.writers import ARMS, Arm
from canonlog.benchmark.recording import Recorded
from canonlog.compiler import Invalid, QuotedText
from canonlog.engine.book import (
    Bill,
    BookState,
    ModelCall,
    assignment,
    conversation,
    joined,
    listed,
    require_outlines,
    statement,
    style_of,
)
from canonlog.engine.errors import ModelError
from canonlog.engine.llm import (
    NULL,
    Model,
    ModelWrapper,
    Price,
    Reply,
    Request,
    RetryBudget,
    estimate_tokens,
    json_in,
    object_of,
    size_of,
    text_of,
)

PARTS = 5

_JUDGING = (
    "You check one passage against facts that hold when it begins. Something that it shows to "
    'change is no contradiction. Reply in JSON: "contradiction" copies the words that treat as '
    "already true what a fact denies, or is null."
)
_VERDICT = object_of({"contradiction": {"anyOf": [NULL, text_of(300)]}})


class _Passage(NamedTuple):
    part: int
    text: str
    calls: list[ModelCall]
    # None if the judge's reply could not be used.
    contradicts: bool | None


@dataclass
class _Counted(ModelWrapper):
    calls: list[ModelCall] = field(default_factory=list)

    def complete(self, request: Request, retries: RetryBudget) -> Reply:
        reply = self.model.complete(request, retries)
        prompt = reply.prompt_tokens or size_of(request.messages)
        self.calls.append(
            ModelCall("", self.name, prompt, reply.completion_tokens or estimate_tokens(reply.text))
        )
        return reply


def run(
    book: BookState,
    model: Model,
    judge: Model,
    prices: Mapping[str, Price],
    replies: Path | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """An arm that the endpoint refuses, as for too long a context, is reported as far as it got."""
    require_outlines(book)
    arms, beats = {}, len(book.scenes)
    for number, (name, arm) in enumerate(ARMS.items()):
        passages, stopped = list[_Passage](), None
        try:
            for passage in _passages(book, arm, Recorded(model, replies), Recorded(judge, replies)):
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


def _passages(book: BookState, arm: Arm, model: Model, judge: Model) -> Iterator[_Passage]:
    counted = _Counted(model)
    for index, (path, text) in enumerate(zip(book.scenes, arm(book, counted), strict=True)):
        calls, counted.calls = counted.calls, []
        part = index * PARTS // len(book.scenes)
        yield _Passage(part, text, calls, _contradicts(book, path, text, judge))


def _contradicts(book: BookState, path: str, text: str, judge: Model) -> bool | None:
    """A finding counts only with words that the passage has."""
    schema, figures = book.conventions.domain.schema, assignment(book, path).inputs.figures
    facts = [f"{figure.name}: {figure.definition}" for figure in figures if figure.definition]
    facts += (statement(fact, schema) for figure in figures for fact in figure.facts)
    task = joined(listed("Facts:", facts, 1500) or "Facts: none.", f"Passage:\n{text}")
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
        figures["sentence_length_drift"] = round(
            style.sentence_length / first.sentence_length - 1, 3
        )
        figures["vocabulary_drift"] = round(style.vocabulary / first.vocabulary - 1, 3)
    return figures | bill.to_json()

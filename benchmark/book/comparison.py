"""Write a finished book's outline again, in sequence with a rolling summary, and judge the two.

The rival has the same plan, style and advice, the whole premise and cast, and calls of the same
size. It has no state, no reading and no last pass. Nothing is written to the world.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from canonlog.benchmark.book.judge import judge_books
from canonlog.benchmark.recording import LoggingModel, ReplayableModel, tokens_used
from canonlog.engine.book import (
    CALL_TOKENS,
    ROOT,
    Bill,
    BookState,
    ModelCall,
    ProsePrompt,
    Tree,
    assignment,
    spent_costs,
)
from canonlog.engine.errors import InputError
from canonlog.engine.llm import (
    Model,
    Price,
    Request,
    RetryBudget,
    bullet_list,
    clip,
    conversation,
    joined,
    lines_within,
    size_of,
)
from canonlog.engine.text import count_words, name_of

_CAST_TOKENS, _SUMMARY_TOKENS = 1600, 1000
_PLANNING = ("root", "arc", "outline")
_SUMMING_UP = (
    "You keep the running summary of a book for its writer, who sees little else of it. Rewrite it "
    "to take in the new passage. Keep what happened, who knows what, and the details that later "
    "passages must not contradict. Reply with the summary alone, in about 500 words."
)


def run(
    book: BookState,
    model: Model,
    judge: Model | None,
    prices: Mapping[str, Price],
    replies: Path | None = None,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Write the rival and, given a `judge`, judge both books. Each bill counts the planning."""
    tree = Tree(book)
    if tree.gaps:
        raise InputError("the book is not finished: `canonlog book run` writes it")
    logged, rival = LoggingModel(ReplayableModel(model, replies)), dict[str, str]()
    for path, text in _in_sequence(book, logged):
        rival[path] = text
        advance(len(rival), len(book.scenes))
    spent, bill = spent_costs(book), Bill()
    for call in logged.calls:
        bill.add(ModelCall("", model.name, *tokens_used(*call)), prices.get(model.name))
    texts = {"tree": {beat.path: beat.text or "" for beat in tree.beats()}, "rolling": rival}
    bills = {"tree": spent.total, "rolling": sum((spent.levels[p] for p in _PLANNING), bill)}
    books = {name: _whole(tree, beats) for name, beats in texts.items()}
    arms = {
        name: {
            "words": sum(map(count_words, beats.values())),
            **bills[name].to_json(),
            "text": books[name],
        }
        for name, beats in texts.items()
    }
    size = {"beats": len(book.scenes), "target": tree.nodes[ROOT].target}
    result = {"model": model.name, **size, "arms": arms}
    if judge is None:
        return result
    verdict = judge_books(ReplayableModel(judge, replies), book.brief.premise, books)
    for name, arm in arms.items():
        arm["contradictions"] = sum(each["book"] == name for each in verdict["contradictions"])
        arm["preferred"] = sum(reading["better"] == name for reading in verdict["readings"])
    judged = {"label": "model-judged", "judge": judge.name, "is_circular": model.name == judge.name}
    return judged | result | verdict


def _in_sequence(book: BookState, model: Model) -> Iterator[tuple[str, str]]:
    """Each call has the summary, and as much of the last passage as there is room for."""
    summary = text = ""
    for number, (path, scene) in enumerate(book.scenes.items(), start=1):
        text = model.complete(_request(book, path, summary, text), RetryBudget()).text.strip()
        yield path, text
        if number < len(book.scenes):
            asked = joined(
                f"The summary so far:\n{summary or '(none)'}",
                f"Chapter: {scene.chapter.title}",
                f"The passage:\n{text}",
            )
            request = Request(conversation(_SUMMING_UP, asked), None, _SUMMARY_TOKENS)
            summary = model.complete(request, RetryBudget()).text.strip()


def _request(book: BookState, path: str, summary: str, last: str) -> Request:
    task, scene = assignment(book, path), book.scenes[path]
    ours, inputs = ProsePrompt(task, book.schema, task.inputs.words).request(), task.inputs
    entities = {i: task.state.entity(i) for i in [*scene.beat.entities, *book.timeline.entities]}
    cast = (
        f"{name_of(i, e)}: {e['definition']}"
        for i, e in entities.items()
        if e and e.get("definition")
    )
    known = joined(
        f"The premise: {book.brief.premise}",
        book.brief.voice and f"Write in the voice of this sample: {clip(book.brief.voice, 500)}",
        bullet_list("The cast:", cast, _CAST_TOKENS),
        summary and f"The story so far:\n{summary}",
    )
    parts = {
        "Chapter": joined(scene.chapter.title, scene.chapter.purpose, gap=": "),
        "Told from the viewpoint of": inputs.viewpoint,
        "This passage": inputs.instruction,
        "It opens": inputs.opening,
        "It closes": inputs.closing,
    }
    order = joined(
        *(f"{label}: {task.in_words(text)}" for label, text in parts.items() if text),
        "This passage ends the book." * (path == list(book.scenes)[-1]),
        f"Contradict nothing. Now write the passage, in about {inputs.words} words.",
        gap="\n",
    )
    system = ours.messages[0]["content"]
    room = CALL_TOKENS - (ours.max_tokens or 0) - size_of(conversation(system, known + order)) - 20
    ending = "\n".join(reversed(lines_within(reversed(last.splitlines()), room))).strip()
    user = joined(known, ending and f"The last passage ended:\n{ending}", order)
    return replace(ours, messages=conversation(system, user))


def _whole(tree: Tree, beats: Mapping[str, str]) -> str:
    """Both books are set alike, so that nothing but their words tells them apart."""
    chapters = (node for node in tree.nodes.values() if node.level == 2)
    return "\n\n".join(
        f"## {number}. {chapter.title}\n\n"
        + "\n\n* * *\n\n".join(beats[beat.path] for beat in tree.under(chapter.path))
        for number, chapter in enumerate(chapters, start=1)
    )

"""Precision and recall on passages whose changes are known. They are model-labelled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from canonlog.benchmark.reading.baseline import Found, list_the_changes
from canonlog.benchmark.reading.domain import narrative_reading
from canonlog.benchmark.recording import ReplayableModel
from canonlog.compiler import QuotedText, bind_domain, same
from canonlog.engine.llm import Model
from canonlog.engine.reading import Reader, Stage
from canonlog.engine.text import count_words, parse_yaml

GRADED = ("location", "alive", "knows", "holder", "destroyed")


@dataclass(frozen=True)
class Case:
    id: str
    text: str
    stage: Stage
    labels: list[Found]


@dataclass
class Tally:
    passages: int = 0
    exactly_right: int = 0
    labelled: int = 0
    found: int = 0
    right: int = 0
    rightly_quoted: int = 0
    errors: list[str] = field(default_factory=list)

    def add(self, case: Case, found: list[Found]) -> None:
        """A quote is right if it overlaps the labelled words."""
        missed, invented = list(case.labels), []
        for change in found:
            if label := next((x for x in missed if _is_the_same(x, change)), None):
                missed.remove(label)
                self.right += 1
                self.rightly_quoted += _overlap(label.span, change.span)
            else:
                invented.append(change)
        self.passages += 1
        self.exactly_right += not (missed or invented)
        self.labelled += len(case.labels)
        self.found += len(found)
        for what, changes in (("missed", missed), ("invented", invented)):
            self.errors += (f"{case.id} {what} {c.object}.{c.field} = {c.value}" for c in changes)


def run(
    model: Model,
    half: Literal["tuning", "held_out"],
    method: Literal["reader", "baseline"],
    passages: int | None = None,
    replies: Path | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    recorded, tally, cases = (
        ReplayableModel(model, replies),
        Tally(),
        list(cases_of(half))[:passages],
    )
    read = closed_questions if method == "reader" else list_the_changes
    for done, case in enumerate(cases):
        on_progress(done, len(cases))
        tally.add(case, read(recorded, case.text, case.stage))
    thousands = sum(count_words(case.text) for case in cases) / 1000
    return {
        "model": model.name,
        "precision": share(tally.right, tally.found),
        "recall": share(tally.right, tally.labelled),
        "quote_accuracy": share(tally.rightly_quoted, tally.right),
        **{f"{k}_per_1000_words": round(v / thousands) for k, v in vars(recorded.usage).items()},
        **vars(tally),
    }


def closed_questions(model: Model, text: str, stage: Stage) -> list[Found]:
    return [
        Found(*s.move.place, s.move.value, s.span) for s in Reader(model).read(text, stage).changes
    ]


def cases_of(half: str) -> Iterator[Case]:
    source = files("canonlog.benchmark.reading") / "passages" / f"{half}.yaml"
    data, _ = parse_yaml(source.read_text("utf-8"))
    domain = bind_domain(narrative_reading(GRADED))
    for passage in data["passages"]:
        given, text = passage.get("given", {}), QuotedText(passage["text"])
        entities = {
            i: domain.schema.defaults(i) | entity | given.get(i, {})
            for i, entity in data["worlds"][passage["world"]].items()
        }
        labels = [Found(i, name, to, text.span(quote)) for i, name, to, quote in passage["changes"]]
        yield Case(passage["id"], passage["text"], Stage(domain, entities), labels)


def share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def _is_the_same(a: Found, b: Found) -> bool:
    return (a.object, a.field) == (b.object, b.field) and same(a.value, b.value)


def _overlap(a: tuple[int, int] | None, b: tuple[int, int] | None) -> bool:
    return bool(a and b and a[0] < b[1] and b[0] < a[1])

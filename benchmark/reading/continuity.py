"""Have each arm check each book's planted and clean drafts, and report what it found and spent."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from canonlog.benchmark.reading import rivals
from canonlog.benchmark.reading.books import PlantedBook
from canonlog.benchmark.reading.grading import PlantedDraft
from canonlog.benchmark.reading.steps import (
    WORLD_FILE,
    MeasuredWorld,
    Result,
    new_world,
    read_into,
    reading_cost,
    result_of,
    run_step,
)
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model
from canonlog.engine.reading import NOT_READ, Finding

_DRAFTS = ("planted", "clean")


@dataclass(frozen=True)
class ContinuityRun:
    """Some books and arms, and the folder that keeps their work: a folder in it for each step."""

    books: Sequence[PlantedBook]
    arms: Sequence[str]
    folder: Path
    workers: int

    def work(
        self, steps: Sequence[str], connect: Callable[[], Model], note: Callable[[str], None]
    ) -> None:
        """Do those of the steps that are not done. `connect` is called only if there is one."""
        for book in self.books:
            PlantedDraft(book)  # A key that does not fit is refused before it costs anything.
        for book, step, arm in product(self.books, steps, self.arms):
            folder = self._step(book, arm, step)
            if (step == "read" and arm != "canonlog") or result_of(folder):
                continue
            note(f"{book.name}: {folder.name}")
            task = partial(self._check, book, arm, step)
            run_step(folder, connect(), partial(self._read, book) if step == "read" else task)

    def report(self) -> Result:
        """Grade the steps that are done."""
        rows = [self._graded(book, arm) for book, arm in product(self.books, self.arms)]
        readings = {
            book.name: reading
            for book in self.books
            if "canonlog" in self.arms
            and (reading := result_of(self._step(book, "canonlog", "read")))
        }
        costs = {name: reading_cost([each]) for name, each in readings.items()}
        costs |= {"all": reading_cost(list(readings.values()))} if len(costs) > 1 else {}
        rows = [row for row in rows if row["drafts"]]
        totals = [_total(own) for arm in self.arms if (own := [r for r in rows if r["arm"] == arm])]
        return {"books": rows, "arms": totals, "reading": costs}

    def _step(self, book: PlantedBook, arm: str, step: str) -> Path:
        return self.folder / book.name / f"{arm}-{step}"

    def _read(self, book: PlantedBook, model: Model) -> Result:
        with new_world(self._step(book, "canonlog", "read"), model) as world:
            return read_into(world, book.file("canon"))

    def _check(self, book: PlantedBook, arm: str, draft: str, model: Model) -> Result:
        if arm == "whole":
            found = rivals.whole(model, book.file("canon"), book.file(draft))
        elif arm == "retrieval":
            found = rivals.retrieval(model, book.file("canon"), book.file(draft), self.workers)
        else:
            found = self._lint(book, draft, model)
        return {"findings": [each.to_json() for each in found]}

    def _lint(self, book: PlantedBook, draft: str, model: Model) -> list[Finding]:
        if not result_of(read := self._step(book, "canonlog", "read")):
            raise InputError(f"{book.name} is not read yet: run with --step read first")
        with MeasuredWorld.open(read / WORLD_FILE) as world:
            world.reader = model
            return list(world.lint(book.file(draft), workers=self.workers).diagnostics)

    def _graded(self, book: PlantedBook, arm: str) -> Result:
        done = {d: result for d in _DRAFTS if (result := result_of(self._step(book, arm, d)))}
        wholes = [result_of(self._step(book, "whole", draft)) for draft in done]
        results = list(done.values())
        row: Result = {
            "book": book.name,
            "arm": arm,
            "models": sorted({each["model"] for each in results}),
            "drafts": len(done),
            "calls": sum(each["calls"] for each in results),
            "tokens": sum(each["tokens"] for each in results),
            "whole_tokens": sum(e["tokens"] for e in wholes if e) if all(wholes) else None,
            "largest_call": max((each["largest_call"] for each in results), default=0),
            "not_read": sum(f["code"] == NOT_READ for each in results for f in each["findings"]),
        }
        row |= _on_planted(book, list(_findings(done["planted"]))) if "planted" in done else {}
        return row | (_on_clean(list(_findings(done["clean"]))) if "clean" in done else {})


def _findings(result: Result) -> Iterator[Result]:
    return (each for each in result["findings"] if each["code"] != NOT_READ)


def _on_planted(book: PlantedBook, findings: list[Result]) -> Result:
    draft, errors, decoys = PlantedDraft(book), book.key.errors, book.key.decoys
    hits = [(finding, draft.hit_by(finding)) for finding in findings]
    flagged = [each for _, hit in hits for each in hit]
    as_errors = [each for finding, hit in hits if finding["severity"] == "error" for each in hit]
    return {
        "errors": Counter(each.kind for each in errors),
        "found": Counter(each.kind for each in errors if each in flagged),
        "only_warned_of": sum(each in flagged and each not in as_errors for each in errors),
        "decoys": len(decoys),
        "missed": [each.model_dump() for each in errors if each not in flagged],
        "decoys_flagged": [each.model_dump() for each in decoys if each in flagged],
        "not_planted": [finding for finding, hit in hits if not hit],
    }


def _on_clean(findings: list[Result]) -> Result:
    false = [each for each in findings if each["severity"] == "error"]
    return {"false": false, "warnings_on_clean": len(findings) - len(false)}


def _total(rows: list[Result]) -> Result:
    """One arm's rows as one. Counts add up, and lists are joined."""
    total: Result = {}
    for key in dict.fromkeys(key for row in rows for key in row):
        first, *rest = values = [row[key] for row in rows if key in row]
        total[key] = None if None in values or isinstance(first, str) else sum(rest, first)
    models, largest = sorted(set(total["models"])), max(row["largest_call"] for row in rows)
    return total | {"book": "all", "arm": rows[0]["arm"], "models": models, "largest_call": largest}

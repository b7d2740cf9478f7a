"""The plan of a run: which models and arms, on which texts, with how many seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from canonlog.engine.errors import InputError

ArmName: TypeAlias = Literal[
    "canonlog", "no-bounce", "prompt-only", "rag", "bare", "no-story", "nothing-changed"
]
TaskName: TypeAlias = Literal["read", "continue"]
CorpusName: TypeAlias = Literal["story", "sales", "babi"]

ARMS: tuple[ArmName, ...] = get_args(ArmName)
CONTROLS: tuple[ArmName, ...] = ("no-story", "nothing-changed")
TASKS: tuple[TaskName, ...] = get_args(TaskName)


@dataclass(frozen=True)
class Study:
    """One task on one kind of text, which is one table of the report."""

    task: TaskName
    corpus: CorpusName
    length: int
    runs: int
    size: int
    changes: int
    chapters: int


@dataclass(frozen=True)
class RunPlan:
    """The options of a run, as plan.json keeps them."""

    models: tuple[str, ...]
    studies: tuple[Study, ...]
    arms: tuple[ArmName, ...] = ARMS
    budget: int = 8000
    seed: int = 1
    # With none, each model judges its own chapters.
    judge: str | None = None
    babi: Path | None = None
    novel: Path | None = None

    def __post_init__(self) -> None:
        if any(study.corpus == "babi" for study in self.studies) and not (self.babi and self.novel):
            raise InputError("the babi corpus needs both --babi FILE and --novel FILE")
        if not any(map(self.arms_in, self.studies)):
            raise InputError(
                "there is nothing to run: babi is only read, and no-bounce only writes"
            )

    def arms_in(self, study: Study) -> list[ArmName]:
        """List a study's arms. Reading has no `no-bounce`, since `ingest` never retries."""
        return [arm for arm in self.arms if study.task == "continue" or arm != "no-bounce"]

    def rounds(self, most_runs: int | None = None) -> Iterator[tuple[Study, int]]:
        """Yield each study with each seed, Read first, so that a run cut short is balanced."""
        runs = range(most_runs or max(study.runs for study in self.studies))
        for task, run in product(TASKS, runs):
            for study in self.studies:
                if study.task == task and run < study.runs and self.arms_in(study):
                    yield study, self.seed + run


@dataclass(frozen=True)
class Grid:
    """The tasks, corpora and lengths to combine."""

    tasks: Sequence[TaskName] = TASKS
    corpora: Sequence[CorpusName] = ("story", "sales")
    lengths: Sequence[int] = (20_000, 95_000)
    runs: int = 11
    size: int = 6
    changes: int = 60
    chapters: int = 5

    def studies(self) -> tuple[Study, ...]:
        """Make a study for each combination."""
        cells = product(self.tasks, self.corpora, sorted(self.lengths))
        return tuple(
            Study(task, corpus, length, self.runs, self.size, self.changes, self.chapters)
            for task, corpus, length in dict.fromkeys(cells)
            if (task, corpus) != ("continue", "babi")
        )


SMALL_BUDGET = 1500
# For the embedded model: 63 fields to each arm and length, and a glimpse of Continue.
SMALL = (
    Grid(["read"], ["story"], [3000, 12_000], runs=3, size=4, changes=16),
    Grid(["continue"], ["story"], [1500], runs=1, size=3, changes=6, chapters=1),
)

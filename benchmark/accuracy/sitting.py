"""Put a plan's cases to its arms, with one model."""

from collections.abc import Iterator
from dataclasses import dataclass

from canonlog.benchmark.accuracy import trial
from canonlog.benchmark.accuracy.arms.arm import Kit
from canonlog.benchmark.accuracy.arms.retrieval import Ranker
from canonlog.benchmark.accuracy.arms.roster import opened
from canonlog.benchmark.accuracy.corpus.babi import scatter
from canonlog.benchmark.accuracy.corpus.case import Case
from canonlog.benchmark.accuracy.corpus.generator import generate
from canonlog.benchmark.accuracy.judge import Judge
from canonlog.benchmark.accuracy.meter import Meter, Spend
from canonlog.benchmark.accuracy.plan import ArmName, Plan, Study
from canonlog.engine.llm import Model


@dataclass(frozen=True)
class Round:
    study: Study
    seed: int
    case: Case


@dataclass(frozen=True)
class Trial:
    model: str
    study: Study
    seed: int
    arm: ArmName
    grades: trial.Grades
    spend: Spend
    largest_prompt: int
    unusable: int
    # Whether the judge was right about each text of known verdict in this case.
    judge_tests: tuple[bool, ...]


def rounds_of(plan: Plan, most_runs: int | None = None) -> Iterator[Round]:
    for study, seed in plan.rounds(most_runs):
        if study.corpus == "babi":
            assert plan.babi and plan.novel
            case = scatter(plan.babi, plan.novel, seed, study.length)
        else:
            goals = study.chapters if study.task == "continue" else 0
            case = generate(study.corpus, seed, study.length, study.size, study.changes, goals)
        yield Round(study, seed, case)


@dataclass(frozen=True)
class Sitting:
    model: Model
    judge: Model
    ranker: Ranker
    budget: int

    def trial(self, round_: Round, name: ArmName) -> Trial:
        study, case, meter = round_.study, round_.case, Meter(self.model)
        kit = Kit(meter, case.brief, self.budget)
        judge = Judge(Kit(Meter(self.judge), case.brief, self.budget))
        with opened(name, kit, self.ranker, case.opening) as arm:
            is_read = study.task == "read"
            grades = trial.read(arm, case) if is_read else trial.continue_(arm, case, judge)
        tests = tuple(judge.tested(case))
        spent = meter.spend, meter.largest_prompt, kit.unusable
        return Trial(meter.name, study, round_.seed, name, grades, *spent, tests)

"""`bench accuracy`, `bench estimate` and `bench report`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog.benchmark.accuracy.plan import (
    ARMS,
    SMALL,
    SMALL_BUDGET,
    TASKS,
    CorpusName,
    Grid,
    RunPlan,
)
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError, needing
from canonlog.engine.llm import choose_model, connect, model_name, read_config

T = TypeVar("T")

_Folder = Annotated[Path, Argument(help="Where the raw replies and the report are kept.")]


def _number(help: str, least: int, most: int) -> Any:
    return Option(metavar="N", min=least, max=most, help=help)


def _names(help: str) -> Any:
    return Option(metavar="NAME", help=f"{help} May be repeated.")


@dataclass
class _PlanOptions:
    """The options that a run and its estimate share."""

    model: Annotated[list[str] | None, _names("A model to measure.")] = None
    small: Annotated[bool, Option("--small", help="The short plan, for the embedded model.")] = (
        False
    )
    task: Annotated[list[str] | None, _names("read or continue; both by default.")] = None
    corpus: Annotated[list[str] | None, _names("story, sales or babi.")] = None
    arm: Annotated[list[str] | None, _names(f"{', '.join(ARMS)}; all by default.")] = None
    length: Annotated[
        list[int] | None,
        _number("Characters of text (20,000 and 95,000). May be repeated.", 1000, 10**7),
    ] = None
    runs: Annotated[int | None, _number(f"Seeds for each table ({Grid.runs}).", 1, 1000)] = None
    size: Annotated[int | None, _number(f"People in the cast ({Grid.size}).", 3, 100)] = None
    changes: Annotated[int | None, _number(f"Events in a text ({Grid.changes}).", 1, 10**4)] = None
    chapters: Annotated[int | None, _number(f"To write ({Grid.chapters}).", 1, 5)] = None
    budget: Annotated[int | None, _number(f"Tokens a prompt ({RunPlan.budget:,}).", 1, 10**7)] = (
        None
    )
    seed: Annotated[int, _number("Of the first run.", 0, 10**9)] = RunPlan.seed
    judge: Annotated[
        str | None, Option(metavar="NAME", help="The model that judges written chapters.")
    ] = None
    babi: Annotated[Path | None, Option(metavar="FILE", help="Of bAbI set 1, 2 or 8.")] = None
    novel: Annotated[Path | None, Option(metavar="FILE", help="To scatter it through.")] = None

    def plan(self) -> RunPlan:
        models = self.model or list(filter(None, [model_name(read_config(), None, None)]))
        if not models:
            raise InputError("name a model with --model, CANONLOG_MODEL or canonlog.toml")
        tasks = _among(self.task, TASKS, "--task") or TASKS
        corpora = _among(self.corpus, get_args(CorpusName), "--corpus")
        asked: dict[str, Any] = vars(self) | {"lengths": self.length}
        chosen = {name: asked[name] for name in vars(Grid()) if asked.get(name)}
        studies = (
            study
            for grid in (SMALL if self.small else [Grid()])
            for usual in [[*grid.corpora, "babi"] if self.babi or self.novel else grid.corpora]
            for study in replace(grid, corpora=corpora or usual, **chosen).studies()
            if study.task in tasks
        )
        return RunPlan(
            tuple(dict.fromkeys(models)),
            tuple(studies),
            _among(self.arm, ARMS, "--arm") or ARMS,
            self.budget or (SMALL_BUDGET if self.small else RunPlan.budget),
            self.seed,
            self.judge,
            self.babi and self.babi.resolve(),
            self.novel and self.novel.resolve(),
        )


def _among(given: list[str] | None, known: Sequence[T], flag: str) -> tuple[T, ...]:
    if unknown := [name for name in given or () if name not in known]:
        raise InputError(f"{flag} takes {', '.join(map(str, known))}, and not {unknown[0]}")
    return tuple(name for name in known if name in (given or ()))


def accuracy(
    out: Output,
    folder: _Folder,
    asked: _PlanOptions,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """State accuracy, against a bare model, RAG and a prompt-only state. Run it again to resume."""
    plan = asked.plan()
    with needing("bench"):
        from canonlog.benchmark.accuracy.runs import run

    names = filter(None, [*plan.models, plan.judge])
    settings = {name: choose_model(name, base_url, timeout) for name in names}
    with out.progress("trials") as advance:
        result = run(plan, folder, lambda name: connect(settings[name], out.note), advance)
    out.result(result, lambda: Group(*_report(result, folder)))


def estimate(
    out: Output,
    asked: _PlanOptions,
    speed: Annotated[
        tuple[float, float] | None,
        Option(metavar="READ WRITE", help="The model's tokens a second, to give hours too."),
    ] = None,
) -> None:
    """The calls, tokens and cost of `bench accuracy` with the same options. It calls no model."""
    from canonlog.benchmark.accuracy.estimate import estimate

    if speed and not all(rate > 0 for rate in speed):
        raise InputError("--speed takes two numbers over zero")
    with out.waiting("rehearsing"):
        result = estimate(asked.plan(), read_config().prices, speed)
    rows = [
        {key: row.get(key, "") for key in ("model", "task", "arm")}
        | {key.replace("_", " "): _cell(key, row[key]) for key in result["total"]}
        for row in [*result["rows"], {"model": "total", **result["total"]}]
    ]
    note = "Rough: replies were simulated. A cost needs the model's `prices` in canonlog.toml."
    out.result(result, lambda: Group(_table(rows), "", note))


def report(out: Output, folder: _Folder) -> None:
    """Make the tables and chart of `bench accuracy` again from its raw replies, with no model."""
    with needing("bench"):
        from canonlog.benchmark.accuracy.runs import replay

    with out.progress("trials") as advance:
        result = replay(folder, advance)
    out.result(result, lambda: Group(*_report(result, folder)))


def _report(result: Mapping[str, Any], folder: Path) -> Iterator[RenderableType]:
    from canonlog.benchmark.accuracy.report import progress_line, sections

    for section in sections(result):
        yield Text(section.title, "bold")
        for rows in section.tables:
            yield from (_table(rows), "")
        yield from (Text.assemble(("warning: ", "yellow"), each) for each in section.warnings)
        yield ""
    yield f"{progress_line(result)} The tables and the chart are in {folder / 'report.md'}."


def _cell(key: str, figure: float | None) -> str:
    return "-" if figure is None else format(figure, ",.2f" if key in ("cost", "hours") else ",")


def _table(rows: Sequence[Mapping[str, str]]) -> RenderableType:
    return display.table(list(rows[0]), (list(row.values()) for row in rows))

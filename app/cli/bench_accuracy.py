"""The commands of the accuracy benchmark."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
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
    Plan,
)
from canonlog.cli import display, options
from canonlog.cli.command import Command
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError, needing

T = TypeVar("T")

_Folder = Annotated[
    Path, Argument(help="Where the raw replies and the report are kept.", show_default=False)
]


def _number(help: str, least: int, most: int) -> Any:
    return Option(metavar="N", min=least, max=most, help=help)


def _names(help: str) -> Any:
    return Option(metavar="NAME", help=f"{help} May be repeated.")


def _plan(
    model: Annotated[list[str] | None, _names("A model to measure.")] = None,
    small: Annotated[
        bool, Option("--small", help="The short plan, for the embedded model.")
    ] = False,
    task: Annotated[list[str] | None, _names("read or continue; both by default.")] = None,
    corpus: Annotated[list[str] | None, _names("story, sales or babi.")] = None,
    arm: Annotated[list[str] | None, _names(f"{', '.join(ARMS)}; all by default.")] = None,
    length: Annotated[
        list[int] | None,
        _number("Characters of text (20,000 and 95,000). May be repeated.", 1000, 10**7),
    ] = None,
    runs: Annotated[int | None, _number(f"Seeds for each table ({Grid.runs}).", 1, 1000)] = None,
    size: Annotated[int | None, _number(f"People in the cast ({Grid.size}).", 3, 100)] = None,
    changes: Annotated[int | None, _number(f"Events in a text ({Grid.changes}).", 1, 10**4)] = None,
    chapters: Annotated[int | None, _number(f"To write ({Grid.chapters}).", 1, 5)] = None,
    budget: Annotated[int | None, _number(f"Tokens a prompt ({Plan.budget:,}).", 1, 10**7)] = None,
    seed: Annotated[int, _number("Of the first run.", 0, 10**9)] = Plan.seed,
    judge: Annotated[
        str | None, Option(metavar="NAME", help="The model that judges written chapters.")
    ] = None,
    babi: Annotated[Path | None, Option(metavar="FILE", help="Of bAbI set 1, 2 or 8.")] = None,
    novel: Annotated[Path | None, Option(metavar="FILE", help="To scatter it through.")] = None,
) -> Plan:
    from canonlog.engine.llm import model_name, read_config

    if not (models := model or list(filter(None, [model_name(read_config(), None, None)]))):
        raise InputError("name a model with --model, CANONLOG_MODEL or canonlog.toml")
    tasks = _among(task, TASKS, "--task") or TASKS
    corpora = _among(corpus, get_args(CorpusName), "--corpus")
    asked = {"lengths": length, "runs": runs, "size": size, "changes": changes}
    chosen: dict[str, Any] = {k: v for k, v in (asked | {"chapters": chapters}).items() if v}
    studies = (
        study
        for grid in (SMALL if small else [Grid()])
        for usual in [[*grid.corpora, "babi"] if babi or novel else grid.corpora]
        for study in replace(grid, corpora=corpora or usual, **chosen).studies()
        if study.task in tasks
    )
    return Plan(
        tuple(dict.fromkeys(models)),
        tuple(studies),
        _among(arm, ARMS, "--arm") or ARMS,
        budget or (SMALL_BUDGET if small else Plan.budget),
        seed,
        judge,
        babi and babi.resolve(),
        novel and novel.resolve(),
    )


def _among(given: list[str] | None, known: Sequence[T], flag: str) -> tuple[T, ...]:
    if unknown := [name for name in given or () if name not in known]:
        raise InputError(f"{flag} takes {', '.join(map(str, known))}, and not {unknown[0]}")
    return tuple(name for name in known if name in (given or ()))


def _planned(command: Callable[..., None]) -> Command:
    """Puts the options of `_plan` in place of `plan`: a run and its estimate take the same."""
    shared = inspect.signature(_plan).parameters

    @wraps(command)
    def with_options(out: Output, /, **arguments: Any) -> None:
        plan = _plan(**{name: arguments.pop(name) for name in shared})
        command(out, plan=plan, **arguments)

    own = inspect.signature(command).parameters.values()
    parameters = [each for p in own for each in (shared.values() if p.name == "plan" else [p])]
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    return with_options


@_planned
def accuracy(
    out: Output,
    folder: _Folder,
    plan: Plan,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """State accuracy, against a bare model, RAG and a prompt-only state. Run it again to resume."""
    from canonlog.engine.llm import choose_model, connect

    with needing("bench"):
        from canonlog.benchmark.accuracy.runs import run

    names = filter(None, [*plan.models, plan.judge])
    settings = {name: choose_model(name, base_url, timeout) for name in names}
    with out.progress("trials") as advance:
        result = run(plan, folder, lambda name: connect(settings[name], out.note), advance)
    out.result(result, lambda: Group(*_report(result, folder)))


@_planned
def estimate(
    out: Output,
    plan: Plan,
    speed: Annotated[
        tuple[float, float] | None,
        Option(metavar="READ WRITE", help="The model's tokens a second, to give hours too."),
    ] = None,
) -> None:
    """The calls, tokens and cost of `bench accuracy` with the same options. It calls no model."""
    from canonlog.benchmark.accuracy.estimate import estimate
    from canonlog.benchmark.accuracy.report.tables import shown
    from canonlog.engine.llm import read_config

    if speed and not all(rate > 0 for rate in speed):
        raise InputError("--speed takes two numbers over zero")
    with out.waiting("rehearsing"):
        result = estimate(plan, read_config().prices, speed)
    rows = [
        {key: row.get(key, "") for key in ("model", "task", "arm")}
        | {
            key.replace("_", " "): shown(row[key], ",.2f" if key in ("cost", "hours") else ",")
            for key in result["total"]
        }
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
    from canonlog.benchmark.accuracy.report.tables import sections, standing

    for section in sections(result):
        yield Text(section.title, "bold")
        for rows in section.tables:
            yield from (_table(rows), "")
        yield from (Text.assemble(("warning: ", "yellow"), each) for each in section.warnings)
        yield ""
    yield f"{standing(result)} The tables and the chart are in {folder / 'report.md'}."


def _table(rows: Sequence[Mapping[str, str]]) -> RenderableType:
    return display.table(list(rows[0]), (list(row.values()) for row in rows))

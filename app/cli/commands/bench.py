"""Measure accuracy and speed."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any, Literal

from rich.console import Group, RenderableType
from typer import Argument, Option

from canonlog.cli import bench_accuracy, display, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError, needing
from canonlog.engine.llm import choose_model, connect, read_config
from canonlog.engine.play import Task
from canonlog.engine.reading import Strictness

bench = Subcommands("Measure accuracy and speed.")
bench(bench_accuracy.accuracy)
bench(bench_accuracy.estimate)
bench(bench_accuracy.report)

_Rounds = Annotated[int, Option(metavar="N", min=1, help="Figures are medians of so many.")]
_Replies = Annotated[
    Path | None, Option(metavar="FILE", help="Keep raw replies here, and resume from them.")
]


@bench
def instructions(
    out: Output,
    cases: Annotated[
        str, Option("--set", metavar="SET", help="held_out, tuning, or a file of your own.")
    ] = "held_out",
    prose: Annotated[bool, Option("--prose/--no-prose", help="Ask for a scene too.")] = False,
    prose_check: Annotated[Strictness | None, Option(help="As for `do`.")] = None,
    first: Annotated[int | None, Option(metavar="N", min=1, help="Only the first N.")] = None,
    replies: _Replies = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """How often `do` makes exactly the right change, on model-labelled instructions."""
    from canonlog.benchmark.instructions import labelled

    shipped = {file.stem: file for file in labelled.SETS.glob("*.yaml")}
    file, manner = (
        shipped.get(cases, Path(cases)),
        Task("", with_text=prose, prose_check=prose_check),
    )
    connection = connect(choose_model(model, base_url, timeout), out.note)
    with connection as connected, out.progress("instructions") as advance:
        result = labelled.run(connected, file, manner, first, replies, advance)
    _report(out, result)


@bench
def reading(
    out: Output,
    half: Annotated[Literal["held_out", "tuning"], Option(help="Which passages.")] = "held_out",
    method: Annotated[
        Literal["reader", "baseline"], Option(help='The baseline is "list the changes".')
    ] = "reader",
    passages: Annotated[int | None, Option(metavar="N", min=1, help="Only the first N.")] = None,
    replies: _Replies = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """Precision and recall of a model's reading, on model-labelled passages."""
    from canonlog.benchmark.reading import labelled

    connection = connect(choose_model(model, base_url, timeout), out.note)
    with connection as connected, out.progress("passages") as advance:
        result = labelled.run(connected, half, method, passages, replies, advance)
    _report(out, result)


@bench
def babi(
    out: Output,
    file: Annotated[Path, Argument(help="A file of bAbI set 1, 2 or 8.")],
    questions: Annotated[int, Option(metavar="N", min=1, help="How many, in all.")] = 100,
    skip: Annotated[int, Option(metavar="N", min=0, help="Stories to pass over first.")] = 0,
    replies: _Replies = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """Read bAbI stories, and answer their questions from projected state."""
    from canonlog.benchmark.reading import babi

    connection = connect(choose_model(model, base_url, timeout), out.note)
    with connection as connected, out.progress("questions") as advance:
        result = babi.run(connected, file, questions, skip, replies, advance)
    _report(out, result)


@bench
def book(
    out: Output,
    words: Annotated[int, Option(metavar="N", min=1000, help="In the book.")] = 100_000,
    large_words: Annotated[
        int, Option(metavar="N", min=1000, help="In the book that tests scale.")
    ] = 1_000_000,
    compare: Annotated[
        str | None,
        Option(metavar="WORLD", help="Instead, have a model write its outline in sequence too."),
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="NAME", help="The model that looks for contradictions.")
    ] = None,
    replies: _Replies = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
) -> None:
    """The speed-up of 8 workers and the size of calls, against a simulated endpoint."""
    from canonlog.benchmark.book import comparison, run
    from canonlog.engine.book import BookState
    from canonlog.engine.store import open_world

    if compare is None:
        if judge or replies or model or base_url:
            raise InputError("only --compare WORLD uses a model: without it, one is simulated")
        _report(out, run(words=words, large_words=large_words, report=out.note))
        return
    writing, judging = (choose_model(name, base_url, timeout) for name in (model, judge or model))
    with ExitStack() as stack, open_world(compare) as ledger:
        models = {s: stack.enter_context(connect(s, out.note)) for s in {writing, judging}}
        advance, prices = stack.enter_context(out.progress("beats")), read_config().prices
        result = comparison.run(
            BookState(ledger), models[writing], models[judging], prices, replies, advance
        )
    _report(out, result)


@bench
def tables(
    out: Output,
    rows: Annotated[int, Option(metavar="N", min=1, help="Of 20 columns each.")] = 100_000,
    large_rows: Annotated[
        int, Option(metavar="N", min=0, help="For the test of scale; 0 skips it.")
    ] = 1_000_000,
    rounds: _Rounds = 3,
) -> None:
    """The speed and memory of `import`, against csv with a bare SQLite insert."""
    from canonlog.benchmark.tables import run

    _report(out, run(rows, large_rows or None, rounds))


@bench
def engine(out: Output, rounds: _Rounds = 21) -> None:
    """Commits and replay, against the eventsourcing library and bare SQLite."""
    with needing("bench"):
        from canonlog.benchmark.engine.peers import run

    _report(out, run(rounds=rounds))


@bench
def scale(
    out: Output,
    entities: Annotated[int, Option(metavar="N", min=100, help="In the large world.")] = 100_000,
    events: Annotated[int, Option(metavar="N", min=1000, help="In the large world.")] = 1_000_000,
    rounds: _Rounds = 21,
) -> None:
    """The cost of a commit and of a read in a large world, against a small one."""
    from canonlog.benchmark.engine.scale import Size, run

    _report(out, run(large=Size(entities, events), rounds=rounds))


@bench
def stores(
    out: Output,
    url: Annotated[str, Argument(help="A postgresql:// database in which to make scratch worlds.")],
    rounds: _Rounds = 5,
) -> None:
    """Commits a second on PostgreSQL, beside SQLite."""
    with needing("postgres"):
        from canonlog.benchmark.stores import run

    _report(out, run(url, rounds=rounds))


def _report(out: Output, result: dict[str, Any]) -> None:
    out.result(result, lambda: _figures(result))


def _figures(value: Any) -> RenderableType:
    if isinstance(value, dict):
        grid = display.table(
            ["", ""], ((k.replace("_", " "), _figures(v)) for k, v in value.items())
        )
        grid.show_header = False
        return grid
    if isinstance(value, list):
        return Group(*map(_figures, value))
    return f"{value:,}" if type(value) in (int, float) else str(value)

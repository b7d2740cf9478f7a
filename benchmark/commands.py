"""The `canonlog bench` commands. Each imports its benchmark only when it is run."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Annotated, Any

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog.benchmark.accuracy import commands as accuracy_commands
from canonlog.benchmark.reading import commands as reading_commands
from canonlog.cli import display, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError, needing
from canonlog.engine.llm import Model, choose_model, connect, read_config
from canonlog.engine.play import Task
from canonlog.engine.reading import Strictness
from canonlog.engine.store import open_world

bench = Subcommands("Measure accuracy and speed.")
bench(reading_commands.continuity)
bench(reading_commands.held_out)
bench(reading_commands.cast)
bench(accuracy_commands.accuracy)
bench(accuracy_commands.estimate)
bench(accuracy_commands.report)


def _count(help: str, least: int = 1) -> Any:
    return Option(metavar="N", min=least, help=help)


_Rounds = Annotated[int, _count("Figures are medians of so many.")]
_Replies = Annotated[
    Path | None, Option(metavar="FILE", help="Keep raw replies here, and resume from them.")
]


def _connect(out: Output, endpoint: options.ModelOptions) -> AbstractContextManager[Model]:
    return connect(choose_model(endpoint.model, endpoint.base_url, endpoint.timeout), out.note)


@bench
def lint(
    out: Output,
    words: Annotated[int, _count("In the small canon.", 1000)] = 42_000,
    large_words: Annotated[int, _count("In the large one.", 1000)] = 1_000_000,
) -> None:
    """The cost of a lint against a long canon and a short one, with a simulated reader."""
    from canonlog.benchmark.reading.scale import run

    _report(out, run((words, large_words), out.note))


@bench
def instructions(
    out: Output,
    endpoint: options.ModelOptions,
    cases: Annotated[
        str, Option("--set", metavar="SET", help="held_out, tuning, or a file of your own.")
    ] = "held_out",
    prose: Annotated[bool, Option(help="Ask for a scene too.")] = False,
    prose_check: Annotated[Strictness | None, Option(help="As for `do`.")] = None,
    first: Annotated[int | None, _count("Only the first N.")] = None,
    replies: _Replies = None,
) -> None:
    """How often `do` makes exactly the right change, on model-labelled instructions."""
    from canonlog.benchmark.instructions import SETS, run

    file = {file.stem: file for file in SETS.glob("*.yaml")}.get(cases, Path(cases))
    task = Task("", with_text=prose, prose_check=prose_check)
    with _connect(out, endpoint) as connected, out.progress("instructions") as advance:
        result = run(connected, file, task, first, replies, advance)
    _report(out, result)


@bench
def book(
    out: Output,
    endpoint: options.ModelOptions,
    words: Annotated[int, _count("In the book.", 1000)] = 100_000,
    large_words: Annotated[int, _count("In the book that tests scale.", 1000)] = 1_000_000,
    compare: Annotated[
        str | None,
        Option(metavar="WORLD", help="Instead, judge its book against one written in sequence."),
    ] = None,
    judge: Annotated[
        str | None, Option(metavar="NAME", help="The model that reads both books.")
    ] = None,
    no_judge: Annotated[
        bool, Option("--no-judge", help="Only write the rival into --replies, to be judged later.")
    ] = False,
    replies: _Replies = None,
) -> None:
    """The speed-up of 8 workers and the size of calls, against a simulated endpoint."""
    from canonlog.benchmark.book import comparison, speed
    from canonlog.engine.book import BookState

    if compare is None:
        if judge or no_judge or replies or endpoint.model or endpoint.base_url:
            raise InputError("only --compare WORLD uses a model: without it, one is simulated")
        _report(out, speed.run(words=words, large_words=large_words, report=out.note))
        return
    if no_judge and (judge or not replies):
        raise InputError("--no-judge needs --replies FILE to keep the rival in, and no --judge")
    names = endpoint.model, judge or endpoint.model
    writing, judging = (choose_model(name, endpoint.base_url, endpoint.timeout) for name in names)
    with ExitStack() as stack, open_world(compare) as ledger:
        models = {s: stack.enter_context(connect(s, out.note)) for s in {writing, judging}}
        advance, prices = stack.enter_context(out.progress("beats")), read_config().prices
        writer, reader = models[writing], None if no_judge else models[judging]
        result = comparison.run(BookState(ledger), writer, reader, prices, replies, advance)
    out.result(result, lambda: _comparison(result))


def _comparison(result: dict[str, Any]) -> RenderableType:
    keys = ["words", "contradictions", "preferred", "calls", "prompt_tokens", "completion_tokens"]
    arms = result["arms"]
    keys = [key for key in keys if key in arms["tree"]]
    rows = ([key.replace("_", " "), *(f"{arms[name][key]:,}" for name in arms)] for key in keys)
    table = display.table(["", *arms], rows)
    if "judge" not in result:
        return table
    better = result["better"] or "neither, in both orders"
    lines = [f"\nThe better book: {better}. Model-judged, by {result['judge']}."]
    lines += ["The judge is also the writer."] * result["is_circular"]
    for each in result["readings"]:
        lines.append(f"\nWith {each['order'][0]} as A: {each['reasons']}")
    for each in result["contradictions"]:
        lines.append(f"\n{each['book']}: {each['why']}\n  “{each['earlier']}”\n  “{each['later']}”")
    return Group(table, *map(Text, lines))


@bench
def tables(
    out: Output,
    rows: Annotated[int, _count("Of 20 columns each.")] = 100_000,
    large_rows: Annotated[int, _count("For the test of scale; 0 skips it.", 0)] = 1_000_000,
    rounds: _Rounds = 3,
) -> None:
    """The speed and memory of `import`, against csv with a bare SQLite insert."""
    from canonlog.benchmark.tables import run

    _report(out, run(rows, large_rows or None, rounds))


@bench
def policy(
    out: Output,
    folder: Annotated[
        Path, Argument(help="With users.json, products.json, orders.json and cases.jsonl.")
    ],
) -> bool:
    """Whether the retail example gives each case's verdicts and outcome, and how fast."""
    from canonlog.benchmark.policy import run

    with out.progress("cases") as advance:
        result = run(folder, advance)
    _report(out, result)
    return not result["disagreements"]


@bench
def engine(out: Output, rounds: _Rounds = 21) -> None:
    """Commits, actions, replay and `verify`, against the eventsourcing library and bare SQLite."""
    with needing("bench"):
        from canonlog.benchmark.peers import run

    _report(out, run(rounds=rounds))


@bench
def scale(
    out: Output,
    entities: Annotated[int, _count("In the large world.", 100)] = 100_000,
    events: Annotated[int, _count("In the large world.", 1000)] = 1_000_000,
    rounds: _Rounds = 21,
) -> None:
    """The cost of a commit and of a read in a large world, against a small one."""
    from canonlog.benchmark.scale import WorldSize, run

    _report(out, run(large=WorldSize(entities, events), rounds=rounds))


@bench
def growth(
    out: Output,
    appends: Annotated[int, _count("To the long set.", 10)] = 1000,
    rows: Annotated[int, _count("In the large world.", 100)] = 55_000,
    rounds: _Rounds = 5,
) -> None:
    """The time and bytes of an append and of an `undo`, against those at a tenth of the size."""
    from canonlog.benchmark.growth import run

    _report(out, run(appends, rows, rounds))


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


@bench
def play(
    out: Output,
    turns: Annotated[int, Option(metavar="N", min=50, help="The later turn to compare.")] = 2000,
) -> None:
    """A game's engine time and request sizes, early and late, with a simulated model."""
    from canonlog.benchmark.play import measure_play

    _report(out, measure_play(turns))


def _report(out: Output, result: dict[str, Any]) -> None:
    out.result(result, lambda: _figures(result))


def _figures(value: Any) -> RenderableType:
    if isinstance(value, dict):
        rows = ((key.replace("_", " "), _figures(each)) for key, each in value.items())
        grid = display.table(["", ""], rows)
        grid.show_header = False
        return grid
    if isinstance(value, list):
        return Group(*map(_figures, value))
    return f"{value:,}" if type(value) in (int, float) else str(value)

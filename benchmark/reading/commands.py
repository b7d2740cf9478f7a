"""`bench continuity`, `bench held-out` and `bench cast`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model, choose_model, connect
from canonlog.world.prose import WORKERS

_Row = Mapping[str, Any]
_Kept = Annotated[
    Path | None, Option("--out", metavar="DIR", help="Keep the work here, and resume from it.")
]
_Workers = Annotated[int, Option(metavar="N", min=1, max=64, help="Calls at a time.")]
_LISTS = {
    "missed": "Missed",
    "decoys_flagged": "Decoys reported",
    "false": "False findings on the clean draft",
    "not_planted": "Other findings on the planted draft",
}


class _Arm(StrEnum):
    WHOLE = "whole"
    RETRIEVAL = "retrieval"
    CANONLOG = "canonlog"


class _Step(StrEnum):
    READ = "read"
    PLANTED = "planted"
    CLEAN = "clean"


def continuity(
    out: Output,
    folder: Annotated[Path, Argument(help="With a folder for each book.")],
    endpoint: options.ModelOptions,
    book: Annotated[list[str] | None, Option(metavar="NAME", help="May be repeated.")] = None,
    arm: Annotated[list[_Arm] | None, Option(help="May be repeated; all by default.")] = None,
    step: Annotated[list[_Step] | None, Option(help="May be repeated; all by default.")] = None,
    kept: _Kept = None,
    workers: _Workers = WORKERS,
) -> None:
    """The planted errors that `lint` finds in novels, against the whole text and retrieval."""
    from canonlog.benchmark.reading.books import books_in
    from canonlog.benchmark.reading.continuity import ContinuityRun

    books = books_in(folder, book or ())
    arms = [each.value for each in _Arm if each in (arm or _Arm)]
    with _workplace(out, endpoint, kept) as (work, model):
        run = ContinuityRun(books, arms, work, workers)
        run.work([each.value for each in _Step if each in (step or _Step)], model, out.note)
        result = run.report()
    out.result(result, lambda: Group(*_continuity_report(result)))


def held_out(
    out: Output,
    sources: Annotated[Path, Argument(help="The `gutenberg` folder of NLTK's data.")],
    folder: Annotated[Path, Argument(help="Where the books are written.")],
) -> None:
    """Build the held-out books for `bench continuity`. Their errors are model-planted."""
    from canonlog.benchmark.reading.books import build_held_out

    rows = [
        {"book": book.name, "errors": len(book.key.errors), "decoys": len(book.key.decoys)}
        for book in build_held_out(sources, folder)
    ]
    out.result({"books": rows}, lambda: _table(rows))


def cast(
    out: Output,
    file: Annotated[Path, Argument(help="Labelled openings, one on each line.")],
    endpoint: options.ModelOptions,
    first: Annotated[int | None, Option(metavar="N", min=1, help="Only so many.")] = None,
    skip: Annotated[int, Option(metavar="N", min=0, help="Begin after so many.")] = 0,
    kept: _Kept = None,
    workers: _Workers = WORKERS,
) -> None:
    """The share of a novel's named people whom `ingest` makes exactly one entity."""
    from canonlog.benchmark.reading.cast import openings_in, run

    if not (openings := openings_in(file)[skip:][:first]):
        raise InputError(f"{file} has no opening after the first {skip}")
    with _workplace(out, endpoint, kept) as (work, model):
        result = run(openings, work, model, workers)
    out.result(result, lambda: Group(*_cast_report(result)))


@contextmanager
def _workplace(
    out: Output, endpoint: options.ModelOptions, kept: Path | None
) -> Iterator[tuple[Path, Callable[[], Model]]]:
    """A folder for the work, and a model that is chosen only once there is work for it."""
    with ExitStack() as stack:

        @cache
        def model() -> Model:
            settings = choose_model(endpoint.model, endpoint.base_url, endpoint.timeout)
            return stack.enter_context(connect(settings, out.note))

        yield kept or Path(stack.enter_context(TemporaryDirectory())), model


def _continuity_report(result: _Row) -> Iterator[RenderableType]:
    books, arms = result["books"], result["arms"]
    rows = [*books, *arms] if len(books) > len(arms) else books
    for row in books:
        for key, title in _LISTS.items():
            if listed := row.get(key):
                yield Text(f"{title}: {row['book']}, {row['arm']}", "bold")
                yield Group(*map(_item, listed), "")
    kinds = [
        {"kind": kind} | {a["arm"]: _share(a["found"][kind], a["errors"][kind]) for a in graded}
        for graded in [[each for each in arms if "errors" in each]]
        for kind in sorted({kind for each in graded for kind in each["errors"]})
    ]
    reading = [{"reading": name} | cost for name, cost in result["reading"].items()]
    tables: list[list[Any]] = [kinds, list(map(_found, rows)), list(map(_spent, rows)), reading]
    yield from (Group(_table(each), "") for each in tables if each)
    for row in (each for each in books if each["not_read"]):
        yield Text(f"{row['book']}, {row['arm']}: {row['not_read']} excerpts got no usable reply")


def _found(row: _Row) -> _Row:
    cells = dict.fromkeys(["found", "as warning", "decoys", "false", "warnings"], "-")
    if "errors" in row:
        cells["found"] = _share(row["found"].total(), row["errors"].total())
        cells["as warning"] = row["only_warned_of"]
        cells["decoys"] = _share(len(row["decoys_flagged"]), row["decoys"])
    if "false" in row:
        cells |= {"false": str(len(row["false"])), "warnings": row["warnings_on_clean"]}
    return {"book": row["book"], "arm": row["arm"]} | cells


def _spent(row: _Row) -> _Row:
    of_whole = f"{row['tokens'] / row['whole_tokens']:.2f}" if row["whole_tokens"] else "-"
    spent = {key: row[key] for key in ("book", "arm", "drafts", "calls", "tokens")}
    return spent | {"of whole": of_whole, "largest": row["largest_call"]}


def _item(each: _Row) -> Text:
    """Something planted, or a finding."""
    line = f"line {each['line']}: " if each.get("line") else ""
    said = each.get("words") or each.get("quote")
    return Text(f"  {line}“{said}” {each.get('why') or each.get('message')}")


def _cast_report(result: _Row) -> Iterator[RenderableType]:
    for each in result["failures"]:
        found = "; ".join(" / ".join(names) for names in each["entities"].values())
        names = " / ".join(each["names"])
        yield Text(f"{each['book']}: {names} is {each['fault']}" + f": {found}" * bool(found))
    share = f"{result['share']:.1%}" if result["people"] else "-"
    right = {"openings": result["openings"], "right": _share(result["right"], result["people"])}
    yield _table([right | {"share": share} | result["reading"]])


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole}"


def _table(rows: list[Any]) -> RenderableType:
    cells = ([Text(v if isinstance(v, str) else f"{v:,}") for v in row.values()] for row in rows)
    return display.table([key.replace("_", " ") for key in rows[0]], cells)

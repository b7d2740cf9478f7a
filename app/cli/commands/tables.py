"""Spreadsheets in and out."""

from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.compiler import Cause, Diagnostic, show
from canonlog.engine.errors import InputError
from canonlog.engine.store import open_world, world_exists, world_label
from canonlog.engine.tables import ImportReport

_READING = "If a file is not read as it should be"
_SAMPLE_LINES = 10

_Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="CSV, TSV, XLSX, JSON or JSON Lines; - is stdin.")
]
_Types = Annotated[
    list[str] | None,
    Option("--type", metavar="TYPE", help="One for each table, in order. Else from its name."),
]
_Keys = Annotated[
    list[str] | None,
    Option("--key", metavar="COL[,COL]", help="What tells rows apart. One for each table."),
]
_Sheets = Annotated[
    list[str] | None,
    Option("--sheet", metavar="NAME", help="A sheet, or a list in a JSON object. Else all."),
]
_Map = Annotated[
    list[str] | None,
    Option("--map", metavar="[TYPE.]COL=FIELD", help="Rename a column. COL= leaves it out."),
]
_DateFormats = Annotated[
    list[str] | None,
    Option(
        "--date-format",
        metavar="[COL=]FORMAT",
        help="dmy, mdy, ymd, excel, or a pattern such as %d.%m.%Y.",
        rich_help_panel=_READING,
    ),
]
_Nulls = Annotated[
    list[str] | None,
    Option("--null", metavar="TEXT", help="Read this as no value.", rich_help_panel=_READING),
]
_Coerced = Annotated[
    list[str] | None,
    Option(
        "--coerce",
        metavar="COL",
        help="Let it lose what its field cannot hold, such as the zeros of 007.",
        rich_help_panel=_READING,
    ),
]
_NoTotals = Annotated[
    bool, Option("--no-totals", help="No row is one of totals.", rich_help_panel=_READING)
]
_Decimal = Annotated[
    str | None, Option(metavar=".|,", help="The decimal mark.", rich_help_panel=_READING)
]
_Delimiter = Annotated[
    str | None, Option(metavar="CHAR", help="What separates cells.", rich_help_panel=_READING)
]
_Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Such as cp1251.", rich_help_panel=_READING)
]
_Header = Annotated[
    int | None, Option(metavar="N", min=1, help="The header's row.", rich_help_panel=_READING)
]
Where = Annotated[
    list[str] | None,
    Option(
        "--where", metavar="CONDITION", help="Such as size>=3 or owner.name~lee. All must hold."
    ),
]


def import_(
    out: Output,
    world: options.WorldName,
    files: _Files,
    types: _Types = None,
    keys: _Keys = None,
    sheets: _Sheets = None,
    columns: _Map = None,
    aliases: Annotated[
        list[str] | None,
        Option("--alias", metavar="TEXT=KEY", help="Give an entity another name for references."),
    ] = None,
    ignore_extra: Annotated[
        bool, Option("--ignore-extra", help="Leave out columns that have no field.")
    ] = False,
    extend: Annotated[
        bool, Option("--extend", help="Add the types, fields and enum values that are lacking.")
    ] = False,
    allow_violations: options.AllowViolations = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Take a cell even if it clashes with a later event.")
    ] = False,
    rejects: Annotated[
        Path | None, Option(metavar="FILE", help="Set faulty rows aside here, and take the rest.")
    ] = None,
    force: options.Force = False,
    dry_run: options.DryRun = False,
    by: options.By = "import",
    branch: options.Branch = None,
    date_formats: _DateFormats = None,
    decimal: _Decimal = None,
    nulls: _Nulls = None,
    coerced: _Coerced = None,
    no_totals: _NoTotals = False,
    delimiter: _Delimiter = None,
    encoding: _Encoding = None,
    header: _Header = None,
) -> bool:
    """Load tables, all or nothing. A world that does not exist is created to fit them."""
    from canonlog.engine.tables import ImportOptions, import_as_new_world, import_tables

    wanted = ImportOptions(
        types=types or (),
        keys=keys or (),
        sheets=sheets or (),
        columns=_pairs(columns, "--map"),
        aliases=_pairs(aliases, "--alias"),
        ignore_extra=ignore_extra,
        extend=extend,
        allow_violations=allow_violations,
        overwrite=overwrite,
        rejects=rejects,
        force=force,
        dry_run=dry_run,
        by=by,
        date_formats=date_formats or (),
        decimal=decimal,
        nulls=nulls or (),
        coerced=coerced or (),
        no_totals=no_totals,
        delimiter=delimiter,
        encoding=encoding,
        header=header,
    )
    is_new = branch is None and not world_exists(world)
    with out.progress("rows") as progress:
        if is_new:
            report = import_as_new_world(world, files, wanted, progress)
        else:
            with open_world(world, branch) as ledger:
                report = import_tables(ledger, files, wanted, progress)
    out.result(report.to_json(), lambda: _described(report, dry_run, rejects))
    if is_new and report.ok and not dry_run:
        out.note(f"created {world_label(world)} with an inferred domain: `domain` prints it")
    return report.ok


def infer(
    out: Output,
    files: _Files,
    types: _Types = None,
    keys: _Keys = None,
    sheets: _Sheets = None,
    columns: _Map = None,
    date_formats: _DateFormats = None,
    decimal: _Decimal = None,
    nulls: _Nulls = None,
    coerced: _Coerced = None,
    no_totals: _NoTotals = False,
    delimiter: _Delimiter = None,
    encoding: _Encoding = None,
    header: _Header = None,
) -> None:
    """Print the domain that tables imply, to edit and give to `init`."""
    from canonlog.engine.tables import (
        TableOptions,
        infer,
    )

    wanted = TableOptions(
        types=types or (),
        keys=keys or (),
        sheets=sheets or (),
        columns=_pairs(columns, "--map"),
        date_formats=date_formats or (),
        decimal=decimal,
        nulls=nulls or (),
        coerced=coerced or (),
        no_totals=no_totals,
        delimiter=delimiter,
        encoding=encoding,
        header=header,
    )
    with out.progress("rows") as progress:
        inferred = infer(files, wanted, progress)
    if out.as_json:
        diagnostics = [found.to_json() for found in inferred.diagnostics]
        out.json({"domain": inferred.document, "diagnostics": diagnostics})
        return
    out.write(inferred.text.encode())
    for found in inferred.diagnostics:
        out.note(display.diagnostic(found))


def export(
    out: Output,
    world: options.WorldName,
    file: Annotated[
        Path, Argument(help="Ending in .csv, .tsv, .xlsx, .json or .jsonl; - is stdout.")
    ] = Path("-"),
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="XLSX and JSON hold several.")
    ] = None,
    where: Where = None,
    file_format: Annotated[
        str | None, Option("--format", metavar="FORMAT", help="If the name does not tell it.")
    ] = None,
    at: options.At = None,
    force: options.Force = False,
    branch: options.Branch = None,
) -> None:
    """Write entities as a table. Importing it again changes nothing."""
    from canonlog.engine.tables import export

    is_piped = file == Path("-")
    file_format = file_format or ("json" if is_piped and out.as_json else None)
    with open_world(world, branch) as ledger:
        counts = export(
            ledger,
            file,
            types=types or (),
            where=where or (),
            at=at,
            file_format=file_format,
            force=force,
        )
    if not is_piped:
        rows = sum(counts.values())
        summary = f"wrote {display.counted(rows, 'row')} to {file}"
        out.result({"ok": True, "rows": rows, "types": counts}, lambda: summary)


def _pairs(written: list[str] | None, flag: str) -> dict[str, str]:
    pairs = {}
    for text in written or ():
        left, _, right = text.rpartition("=")
        if not left:
            raise InputError(f"{flag} takes two names joined by =, not {show(text)}")
        pairs[left.strip()] = right.strip()
    return pairs


def _described(report: ImportReport, dry_run: bool, rejects: Path | None) -> Text:
    lines: list[Text | str] = [
        f"{t.file}: {display.counted(t.rows, 'row')} of {t.type}, keyed by {', '.join(t.key)}"
        for t in report.tables
    ]
    lines += map(_cause, report.diagnostics)
    if not report.ok:
        return display.lines([*lines, Text("rejected: nothing was imported", "bold red")])
    if dry_run or report.changed:
        shown = display.effect_lines(report.sample)
        lines += [f"  {line}" for line in shown[:_SAMPLE_LINES]]
        lines += ["  …"] if len(shown) > _SAMPLE_LINES else []
    counts = f"{report.created:,} new, {report.changed:,} changed, {report.unchanged:,} unchanged"
    if report.rejected:
        counts += f", {report.rejected:,} set aside in {rejects}"
    verdict = f"imported up to event {report.seq}" if report.seq else "nothing to record"
    verdict = "would be imported" if dry_run else verdict
    return display.lines([*lines, Text.assemble((verdict, "bold green"), f": {counts}")])


def _cause(found: Diagnostic) -> Text:
    """Further rows go between the first row's place and the help."""
    examples = found.examples[1:] if isinstance(found, Cause) else ()
    told, *details = display.diagnostic(found).split()
    more = [
        Text.assemble(("  also: ", "cyan"), f"{found.file}:{each.get('line', '')}", said)
        for each in examples
        for said in ["" if found.message.endswith(each["message"]) else f": {each['message']}"]
        if "line" in each
    ]
    return display.lines([told, *details[:1], *more, *details[1:]])

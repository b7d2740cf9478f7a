"""The commands that take spreadsheets in and out. `lore.py` has their part for cards."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from rich.text import Text
from typer import Argument, Option

from canonlog import Diagnostic, InputError, World, draft_domain, import_new_world
from canonlog.cli import display, lore, options
from canonlog.cli.command import SeenWorld
from canonlog.cli.output import Output
from canonlog.compiler import Cause, show
from canonlog.engine.store import world_label
from canonlog.engine.tables import TABLE_FORMATS, ImportReport
from canonlog.engine.text import STDOUT, effect_lines, is_card_file

_SAMPLE_LINES = 10
_SUFFIXES = ", ".join(f".{name}" for name in TABLE_FORMATS)

_Files = Annotated[list[Path], Argument(metavar="FILE...", help=f"{_SUFFIXES}; - is stdin.")]
_Imported = Annotated[
    list[Path],
    Argument(metavar="FILE...", help=f"{_SUFFIXES}; - is stdin. Or character cards and lorebooks."),
]
_Texts = list[str] | None


def _remedy(*flags: str, **settings: Any) -> Any:
    return Option(*flags, rich_help_panel="If a file is not read as it should be", **settings)


@dataclass
class _FileOptions:
    """What `import` and `infer` may be told about their files."""

    types: Annotated[
        _Texts,
        Option("--type", metavar="TYPE", help="One for each table, in order. Else from its name."),
    ] = None
    keys: Annotated[
        _Texts,
        Option("--key", metavar="COL[,COL]", help="What tells rows apart. One for each table."),
    ] = None
    sheets: Annotated[
        _Texts,
        Option("--sheet", metavar="NAME", help="A sheet, or a list in a JSON object. Else all."),
    ] = None
    columns: Annotated[
        _Texts,
        Option("--map", metavar="[TYPE.]COL=FIELD", help="Rename a column. COL= leaves it out."),
    ] = None
    date_formats: Annotated[
        _Texts,
        _remedy(
            "--date-format",
            metavar="[COL=]FORMAT",
            help="dmy, mdy, ymd, excel, or a pattern such as %d.%m.%Y.",
        ),
    ] = None
    decimal: Annotated[str | None, _remedy(metavar=".|,", help="The decimal mark.")] = None
    nulls: Annotated[_Texts, _remedy("--null", metavar="TEXT", help="Read this as no value.")] = (
        None
    )
    coerced: Annotated[
        _Texts,
        _remedy(
            "--coerce",
            metavar="COL",
            help="Let it lose what its field cannot hold, such as the zeros of 007.",
        ),
    ] = None
    no_totals: Annotated[bool, _remedy("--no-totals", help="No row is one of totals.")] = False
    delimiter: Annotated[str | None, _remedy(metavar="CHAR", help="What separates cells.")] = None
    encoding: Annotated[str | None, _remedy(metavar="NAME", help="Such as cp1251.")] = None
    header: Annotated[int | None, _remedy(metavar="N", min=1, help="The header's row.")] = None


@dataclass
class _LoadOptions:
    """How `import` is to treat the rows."""

    aliases: Annotated[
        _Texts,
        Option("--alias", metavar="TEXT=KEY", help="Give an entity another name for references."),
    ] = None
    ignore_extra: Annotated[
        bool, Option("--ignore-extra", help="Leave out columns that have no field.")
    ] = False
    extend: Annotated[
        bool, Option("--extend", help="Add the types, fields and enum values that are lacking.")
    ] = False
    allow_violations: options.AllowViolations = False
    overwrite: Annotated[
        bool, Option("--overwrite", help="Take a cell or an entry even if it clashes.")
    ] = False
    rejects: Annotated[
        Path | None, Option(metavar="FILE", help="Set faulty rows aside here, and take the rest.")
    ] = None
    force: options.Force = False
    dry_run: options.DryRun = False
    by: options.By = "import"


def import_(
    out: Output,
    world: options.WorldName,
    files: _Imported,
    reading: _FileOptions,
    loading: _LoadOptions,
    cards: lore.CardOptions,
    branch: options.Branch = None,
) -> bool:
    """Load tables, or cards and lorebooks, all or nothing. A missing world is made to fit them."""
    if cards != lore.CardOptions() or (not reading.types and any(map(is_card_file, files))):
        shared = {name: vars(loading)[name] for name in ("overwrite", "dry_run", "by")}
        if (reading, loading) != (_FileOptions(), _LoadOptions(**shared)):
            raise InputError("cards and lorebooks take none of the options that are for tables")
        return lore.import_lore(out, world, files, branch, vars(cards) | shared)
    keywords = _keywords(vars(reading) | vars(loading))
    is_new = branch is None and not World.exists(world)
    with out.progress("rows") as advance:
        if is_new:
            report = import_new_world(world, *files, on_progress=advance, **keywords)
        else:
            with World.open(world, branch=branch) as opened:
                report = opened.import_tables(*files, on_progress=advance, **keywords)
    out.verdict(report, lambda: _described(report, loading.dry_run, loading.rejects))
    if is_new and report.ok and not loading.dry_run:
        out.note(f"created {world_label(world)} with an inferred domain: `domain` prints it")
    return report.ok


def infer(out: Output, files: _Files, reading: _FileOptions) -> None:
    """Print the domain that tables imply, to edit and give to `init`."""
    with out.progress("rows") as advance:
        inferred = draft_domain(*files, on_progress=advance, **_keywords(vars(reading)))
    if out.as_json:
        diagnostics = [found.to_json() for found in inferred.diagnostics]
        out.json({"domain": inferred.document, "diagnostics": diagnostics})
        return
    out.write(inferred.text.encode())
    for found in inferred.diagnostics:
        out.note(display.diagnostic(found))


def export(
    out: Output,
    world: SeenWorld,
    file: Annotated[Path, Argument(help=f"Ending in {_SUFFIXES}; - is stdout.")] = STDOUT,
    types: Annotated[
        _Texts, Option("--type", metavar="TYPE", help="XLSX and JSON hold several.")
    ] = None,
    where: options.Where = None,
    file_format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="If the name does not tell it, or lorebook."),
    ] = None,
    at: options.At = None,
    force: options.Force = False,
) -> None:
    """Write entities as a table or a lorebook. Importing it again changes nothing."""
    if (file_format or "").lower() == "lorebook":
        if types or where or at:
            raise InputError("a lorebook is of the whole present: leave out --type, --where, --at")
        entries = world.export_lorebook(file, force=force)
        if file != STDOUT:
            said = f"wrote {display.counted(entries, 'entry', 'entries')} to {file}"
            out.result({"ok": True, "entries": entries}, lambda: said)
        return
    file_format = file_format or ("json" if file == STDOUT and out.as_json else None)
    counts = world.export(
        file, types=types or (), where=where or (), at=at, file_format=file_format, force=force
    )
    if file != STDOUT:
        rows = sum(counts.values())
        summary = f"wrote {display.counted(rows, 'row')} to {file}"
        out.result({"ok": True, "rows": rows, "types": counts}, lambda: summary)


def _keywords(given: dict[str, Any]) -> dict[str, Any]:
    keywords = {name: value for name, value in given.items() if value is not None}
    for name, flag in (("columns", "--map"), ("aliases", "--alias")):
        if name in keywords:
            keywords[name] = dict(_pair(text, flag) for text in keywords[name])
    return keywords


def _pair(text: str, flag: str) -> tuple[str, str]:
    left, _, right = text.rpartition("=")
    if not left:
        raise InputError(f"{flag} takes two names joined by =, not {show(text)}")
    return left.strip(), right.strip()


def _described(report: ImportReport, dry_run: bool, rejects: Path | None) -> Text:
    lines: list[Text | str] = [
        f"{t.file}: {display.counted(t.rows, 'row')} of {t.type}, keyed by {', '.join(t.key)}"
        for t in report.tables
    ]
    lines += map(_diagnostic_with_examples, report.diagnostics)
    if not report.ok:
        return display.lines([*lines, Text("rejected: nothing was imported", "bold red")])
    if dry_run or report.changed:
        shown = effect_lines(report.sample)
        lines += [f"  {line}" for line in shown[:_SAMPLE_LINES]]
        lines += ["  …"] if len(shown) > _SAMPLE_LINES else []
    counts = f"{report.created:,} new, {report.changed:,} changed, {report.unchanged:,} unchanged"
    if report.rejected:
        counts += f", {report.rejected:,} set aside in {rejects}"
    verdict = f"imported up to event {report.seq}" if report.seq else "nothing to record"
    verdict = "would be imported" if dry_run else verdict
    return display.lines([*lines, Text.assemble((verdict, "bold green"), f": {counts}")])


def _diagnostic_with_examples(found: Diagnostic) -> Text:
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

"""Read prose that is already written."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Group, RenderableType
from typer import Argument, Option

from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.compiler import Diagnostic
from canonlog.engine.llm import choose_model, connect
from canonlog.engine.store import open_world
from canonlog.engine.text import file_label

if TYPE_CHECKING:
    from canonlog.engine.text import Manuscript


_File = Annotated[Path, Argument(help="A .txt, .md, .docx or .epub file, or a folder of them.")]


def ingest(
    out: Output,
    world: options.WorldName,
    file: _File,
    discover: Annotated[
        bool, Option("--discover", help="Create the entities and aliases that the world lacks.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the chapters found, and call no model.")
    ] = False,
    encoding: options.Encoding = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Read a manuscript into a world, and report where it breaks continuity. It resumes."""
    from canonlog.engine.reading import ingestion
    from canonlog.engine.text import read_manuscript

    def report(finding: Diagnostic) -> None:
        if not out.as_json:
            out.show(display.diagnostic(finding))

    with open_world(world, branch) as ledger:
        manuscript = read_manuscript(file, encoding)
        if dry_run:
            _show_chapters(out, manuscript)
            return True
        for line in _left_out(manuscript):
            out.note(line)
        connection = connect(choose_model(model, base_url, timeout), out.note)
        with connection as connected, out.progress("paragraphs read") as advance:
            result = ingestion.ingest(
                ledger,
                connected,
                manuscript,
                discovers=discover,
                on_progress=advance,
                on_finding=report,
            )
    counts = (
        display.counted(result.sections, "section") + " read",
        display.counted(result.changes, "change"),
        display.counted(len(result.created), "new entity", "new entities"),
        display.counted(len(result.diagnostics), "finding"),
    )
    if result.resumed_after:
        out.note(f"{display.counted(result.resumed_after, 'paragraph')} had been read before")
    out.result(result.to_json(), lambda: f"{', '.join(counts)}; the log is at event {result.seq}")
    return result.ok


def lint(
    out: Output,
    world: options.WorldName,
    file: _File,
    at: Annotated[
        int | None, Option(metavar="SEQ", min=1, help="The event that the draft follows.")
    ] = None,
    encoding: options.Encoding = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Report where a draft contradicts the world, and what it would change. It writes nothing."""
    from canonlog.engine.reading import described, linting
    from canonlog.engine.text import read_draft

    with open_world(world, branch) as ledger:
        draft = read_draft(file, encoding)
        connection = connect(choose_model(model, base_url, timeout), out.note)
        with connection as connected, out.progress("paragraphs read") as advance:
            result = linting.lint(ledger, connected, draft, at=at, on_progress=advance)

    def for_people() -> RenderableType:
        if not (result.calls or result.diagnostics):
            return "nothing was checked: the draft speaks of nothing that this world tracks"
        rows = [
            (f"{c.file}:{c.line}", described(c.sighting.move), " ".join(c.sighting.quote.split()))
            for c in result.changes
        ]
        changes = display.table(["at", "change", "text"], rows) if rows else "no changes"
        return Group(changes, "", display.findings(result.diagnostics, "no contradictions"))

    out.result(result.to_json(), for_people)
    return result.ok


def correct(
    out: Output,
    world: options.WorldName,
    target: Annotated[str, Argument(metavar="ID.FIELD", help="The field that is wrong.")],
    value: Annotated[
        str, Argument(help="The right value, null, or a member to add to a set. Write -1 as -- -1.")
    ],
    remove: Annotated[bool, Option("--remove", help="Take this member out of the set.")] = False,
    allow_violations: options.AllowViolations = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    branch: options.Branch = None,
) -> bool:
    """Put a misread value right. It is a transaction like any other."""
    from canonlog.engine.reading.correction import correction

    with open_world(world, branch) as ledger:
        transaction = correction(ledger, target, value, "remove" if remove else None)
        [receipt] = ledger.apply(
            [transaction], by, dry_run=dry_run, allow_violations=allow_violations
        )
    out.result(receipt.to_json(), lambda: display.receipt(receipt))
    if not receipt.ok and any(found.code == "constraint" for found in receipt.diagnostics):
        out.note("if the present value was never true, --allow-violations overrules this")
    return receipt.ok


def _show_chapters(out: Output, manuscript: "Manuscript") -> None:
    chapters = [{"title": c.title, "words": c.words, "part": c.part} for c in manuscript.chapters]
    skipped = [
        {"reason": s.reason, "words": s.words, "file": file_label(s.file), "line": s.line}
        for s in manuscript.skipped
    ]
    rows = (
        (str(number), c.title, f"{c.words:,}", c.part or "")
        for number, c in enumerate(manuscript.chapters, start=1)
    )
    out.result(
        {"chapters": chapters, "skipped": skipped},
        lambda: Group(
            display.table(["", "chapter", "words", "part"], rows), *_left_out(manuscript)
        ),
    )


def _left_out(manuscript: "Manuscript") -> list[str]:
    return [
        f"left out: {s.reason}, {display.counted(s.words, 'word')} at {file_label(s.file)}:{s.line}"
        for s in manuscript.skipped
    ]

"""The commands that read prose that is already written: `ingest` and `lint`."""

from pathlib import Path
from typing import Annotated

from rich.console import Group, RenderableType
from typer import Argument, Option

from canonlog import Diagnostic, World, preview_manuscript
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.engine.reading import Lint, described
from canonlog.engine.text import Manuscript, file_label

_File = Annotated[Path, Argument(help="A .txt, .md, .docx or .epub file, or a folder of them.")]


def ingest(
    out: Output,
    world: World,
    file: _File,
    endpoint: options.ModelOptions,
    discover: Annotated[
        bool, Option("--discover", help="Create the entities and aliases that the world lacks.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the chapters found, and call no model.")
    ] = False,
    encoding: options.Encoding = None,
) -> bool:
    """Read a manuscript into a world, and report where it breaks continuity. It resumes."""

    def report(finding: Diagnostic) -> None:
        if not out.as_json:
            out.show(display.diagnostic(finding))

    manuscript = preview_manuscript(file, encoding)
    if dry_run:
        _show_chapters(out, manuscript)
        return True
    for line in _left_out(manuscript):
        out.note(line)
    world.load_model(**vars(endpoint))
    with out.progress("paragraphs read") as advance:
        result = world.ingest(
            manuscript, discover=discover, on_progress=advance, on_finding=report, **vars(endpoint)
        )
    counts = (
        display.counted(result.sections, "section") + " read",
        display.counted(result.changes, "change"),
        display.counted(len(result.created), "new entity", "new entities"),
        display.counted(len(result.diagnostics), "finding"),
    )
    if result.resumed_after:
        out.note(f"{display.counted(result.resumed_after, 'paragraph')} had been read before")
    return out.verdict(result, lambda: f"{', '.join(counts)}; the log is at event {result.seq}")


def lint(
    out: Output,
    world: World,
    file: _File,
    endpoint: options.ModelOptions,
    at: Annotated[
        int | None, Option(metavar="SEQ", min=1, help="The event that the draft follows.")
    ] = None,
    encoding: options.Encoding = None,
) -> bool:
    """Report where a draft contradicts the world, and what it would change. It writes nothing."""
    with out.progress("paragraphs read") as advance:
        result = world.lint(file, at=at, encoding=encoding, on_progress=advance, **vars(endpoint))
    return out.verdict(result, lambda: _linted(result))


def _linted(result: Lint) -> RenderableType:
    if not (result.calls or result.diagnostics):
        return "nothing was checked: the draft speaks of nothing that this world tracks"
    rows = [
        (f"{c.file}:{c.line}", described(c.sighting.move), " ".join(c.sighting.quote.split()))
        for c in result.changes
    ]
    changes = display.table(["at", "change", "text"], rows) if rows else "no changes"
    return Group(changes, "", display.findings(result.diagnostics, "no contradictions"))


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

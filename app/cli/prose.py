"""The commands that read a manuscript, check a draft, and answer from what was read."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from rich.console import Group, RenderableType
from rich.text import Text
from typer import Argument, Option

from canonlog import World, preview_manuscript
from canonlog.cli import display, options
from canonlog.cli.output import Output
from canonlog.cli.page import PageOptions
from canonlog.engine.errors import InputError
from canonlog.engine.reading import Citation, Finding, IngestEstimate, Ingestion, Lint
from canonlog.engine.text import MANUSCRIPT_SUFFIXES, STDOUT, Manuscript, file_label
from canonlog.world.prose import WORKERS

_STORY = "narrative"

_File = Annotated[Path, Argument(help=f"A {MANUSCRIPT_SUFFIXES} file, or a folder of them.")]
_Workers = Annotated[int, Option(metavar="N", min=1, max=64, help="The most calls at a time.")]


def ingest(
    out: Output,
    name: options.WorldName,
    file: _File,
    endpoint: options.ModelOptions,
    page: PageOptions,
    discover: Annotated[
        bool, Option("--discover", help="Add to the cast of a world that has its own.")
    ] = False,
    no_check: Annotated[
        bool, Option("--no-check", help="Only read it: look for no contradictions.")
    ] = False,
    workers: _Workers = WORKERS,
    max_cost: Annotated[
        float | None, Option(metavar="AMOUNT", min=0, help="The most to spend, at your prices.")
    ] = None,
    max_tokens: Annotated[int | None, Option(metavar="N", min=0, help="The most to use.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the chapters and an estimate, and call no model.")
    ] = False,
    encoding: options.Encoding = None,
    branch: options.Branch = None,
) -> bool:
    """Read a manuscript into a world, new or not, and report where it contradicts itself.

    Run it again to resume, or after an edit: only what changed is read.
    """
    page.check()
    manuscript, is_new = preview_manuscript(file, encoding), not World.exists(name)
    if is_new and branch:
        raise InputError("there is no such world, and so no branch to choose")
    if is_new and not dry_run:
        with World.scratch(_STORY, on_note=out.note) as trial:
            trial.load_model(**vars(endpoint))  # With no model, no empty world is left behind.
        World.create(name, _STORY).close()
    with ExitStack() as stack:
        is_pretended = is_new and dry_run
        opened = (
            World.scratch(_STORY)
            if is_pretended
            else World.open(name, branch=branch, on_note=out.note)
        )
        world = stack.enter_context(opened)
        if dry_run:
            model = {"model": endpoint.model, "base_url": endpoint.base_url}
            _preview(
                out, manuscript, world.estimate_ingest(manuscript, check=not no_check, **model)
            )
            return True
        for line in _left_out(manuscript):
            out.note(line)
        world.load_model(**vars(endpoint))
        was_on = world.branch
        with out.progress("sections") as advance:
            result = world.ingest(
                manuscript,
                discover=discover or None,
                check=not no_check,
                workers=workers,
                max_cost=max_cost,
                max_tokens=max_tokens,
                on_estimate=lambda estimate: out.note(_estimated(estimate)),
                on_progress=advance,
                on_finding=lambda found: None if out.as_json else out.show(_finding(found)),
                **vars(endpoint),
            )
        is_ok = out.verdict(result, lambda: _ingested(result, was_on))
        page.write(out, world)
    return is_ok


def lint(
    out: Output,
    world: World,
    file: _File,
    endpoint: options.ModelOptions,
    page: PageOptions,
    at: Annotated[
        str | None, Option(metavar="SEQ|ch:N", help="The event or chapter that the draft follows.")
    ] = None,
    workers: _Workers = WORKERS,
    encoding: options.Encoding = None,
) -> bool:
    """Report where a draft contradicts the story, and what it would change. It logs nothing."""
    page.check()
    with out.progress("excerpts") as advance:
        result = world.lint(
            file, at=at, workers=workers, encoding=encoding, on_progress=advance, **vars(endpoint)
        )
    is_ok = out.verdict(result, lambda: _linted(result))
    page.write(out, world, result)
    return is_ok


def dismiss(
    out: Output,
    world: World,
    ids: Annotated[list[str], Argument(metavar="ID...", help="As `ingest` or `lint` printed.")],
    undo: Annotated[bool, Option("--undo", help="Have them reported again.")] = False,
) -> None:
    """Stop findings from being reported, for as long as their sentences stay as they are."""
    world.dismiss(*ids, undo=undo)
    done = f"{display.counted(len(ids), 'finding')} {'restored' if undo else 'dismissed'}"
    out.result({"ok": True, "findings": ids, "dismissed": not undo}, lambda: done)


def ask(
    out: Output,
    world: World,
    question: Annotated[str, Argument(help="About the story, in any words.")],
    endpoint: options.ModelOptions,
    at: options.At = None,
    viewpoint: Annotated[
        str | None, Option("--as", metavar="CHAR", help="Answer from what this one could know.")
    ] = None,
) -> None:
    """Answer a question from the text, with its quotes."""
    result = world.ask(question, at=at, viewpoint=viewpoint, **vars(endpoint))
    cited = (Text.assemble("  ", _cited(each)) for each in result.citations)
    out.result(result.to_json(), lambda: display.lines([result.answer, *cited]))


def search(
    out: Output,
    world: World,
    words: Annotated[str, Argument(help="Words or a phrase to look for.")],
    at: options.At = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=10_000, help="The most to show.")] = 10,
) -> None:
    """Find sentences by their words, best first. No model is called."""
    hits = world.search(words, at=at, limit=limit)
    data = {"hits": [hit.to_json() for hit in hits]}
    out.result(data, lambda: display.lines([*map(_cited, hits)] or ["nothing found"]))


def bible(
    out: Output,
    world: World,
    file: Annotated[Path, Argument(help="Ending in .md or .docx; - is stdout.")] = STDOUT,
    at: options.At = None,
    force: options.Force = False,
) -> None:
    """Write the people, places, things, timeline and spellings, with quotes. No model is called."""
    sizes = world.bible(file, at=at, force=force)
    if file != STDOUT:
        parts = ", ".join(f"{name} {size:,}" for name, size in sizes.items() if size)
        out.result(
            {"ok": True, "file": str(file), **sizes}, lambda: f"wrote {file}: {parts or 'empty'}"
        )


def merge(
    out: Output,
    world: World,
    keep: Annotated[str, Argument(help="The ID or name that stays.")],
    other: Annotated[str, Argument(help="The one that is really the same.")],
    dry_run: options.DryRun = False,
    by: options.By = "user",
) -> bool:
    """Make two entities one, with the names, details and references of both."""
    receipt = world.merge(keep, other, by=by, dry_run=dry_run)
    return out.verdict(receipt, lambda: display.receipt(receipt, world=world))


def _cited(source: Citation) -> Text:
    return Text.assemble((f"{source.place}: ", "cyan"), source.quote)


def _finding(found: Finding) -> Text:
    """The sentence at fault, and the one that it contradicts, each with its place."""
    if not found.against:
        return Text.assemble(display.diagnostic(found), "\n")
    here = Citation(found.quote or "", found.chapter, found.line)
    title = Text.assemble(display.headline(found), (f"  [{found.id}]", "dim"))
    quotes = (
        Text.assemble(label, _cited(c))
        for label, c in (("  here    ", here), ("  before  ", found.against))
    )
    return display.lines([title, f"  at      {found.file}:{found.line}", *quotes, ""])


def _estimated(estimate: IngestEstimate) -> str:
    said = [f"to read: {display.counted(estimate.sections, 'section')}, {estimate.words:,} words"]
    said += (
        [f"about {estimate.calls:,} calls and {round(estimate.tokens, -2):,} tokens"]
        if estimate.calls and estimate.tokens
        else []
    )
    said += [f"at a cost of {estimate.cost:.2f}"] if estimate.cost else []
    return "; ".join(said)


def _summary(result: Ingestion | Lint) -> list[Text | str]:
    said = display.counted(len(result.diagnostics), "finding")
    said += f", and {result.dismissed:,} dismissed" if result.dismissed else ""
    said += f"; {display.counted(result.calls, 'call')}, {result.tokens:,} tokens"
    return [said, *([Text(result.unchecked, "yellow")] if result.unchecked else [])]


def _ingested(result: Ingestion, was_on: str) -> Text:
    counts = (
        display.counted(result.sections, "section") + " read",
        display.counted(len(result.created), "new entity", "new entities"),
        display.counted(result.details, "detail"),
        display.counted(result.changes, "change"),
    )
    said: list[Text | str] = [f"{', '.join(counts)}; the log is at event {result.seq}"]
    if result.resumed_after:
        said.append(f"{display.counted(result.resumed_after, 'paragraph')} had been read before")
    if result.branch != was_on:
        said.append(f"the edited story is on {result.branch}; {was_on} keeps it as it was")
    stopped = [f"stopped: {result.stopped}. Run it again to go on"] * bool(result.stopped)
    return display.lines([*said, *_summary(result), *stopped])


def _linted(result: Lint) -> RenderableType:
    rows = [(f"{s.file}:{s.line}", str(change), s.quote) for change, s in result.changes]
    changes = display.table(["at", "change", "text"], rows) if rows else "no changes"
    return Group(changes, "", *map(_finding, result.diagnostics), *_summary(result))


def _preview(out: Output, manuscript: Manuscript, estimate: IngestEstimate) -> None:
    chapters = [{"title": c.title, "words": c.words, "part": c.part} for c in manuscript.chapters]
    skipped = [
        {"reason": s.reason, "words": s.words, "file": file_label(s.file), "line": s.line}
        for s in manuscript.skipped
    ]
    rows = (
        (str(number), c.title, f"{c.words:,}", c.part or "")
        for number, c in zip(manuscript.chapter_numbers(), manuscript.chapters, strict=True)
    )
    table = display.table(["", "chapter", "words", "part"], rows)
    out.result(
        {"chapters": chapters, "skipped": skipped, "estimate": estimate._asdict()},
        lambda: Group(table, *_left_out(manuscript), _estimated(estimate)),
    )


def _left_out(manuscript: Manuscript) -> list[str]:
    return [
        f"left out: {s.reason}, {display.counted(s.words, 'word')} at {file_label(s.file)}:{s.line}"
        for s in manuscript.skipped
    ]

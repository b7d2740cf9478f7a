"""The `book` commands, which plan, write and revise a long book."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from rich.text import Text
from typer import Argument, Option

from canonlog import World, new_book
from canonlog.cli import book_display, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.cli.play import Attempts
from canonlog.engine.book import (
    DEFAULT_ATTEMPTS,
    BookRevision,
    NodeProgress,
    PlanCheck,
    RunResult,
    Until,
    read_text_file,
)
from canonlog.engine.reading import Strictness
from canonlog.engine.store import world_label
from canonlog.engine.text import MANUSCRIPT_SUFFIXES

book = Subcommands("Plan and write a long book, a short call at a time.")

_NodePath = Annotated[
    str,
    Argument(
        metavar="PATH", help="root, arc-1, arc-1/chapter-2 or 2, arc-1/chapter-2/beat-3 or 2.3."
    ),
]
_Until = Annotated[Until, Option(help="Stop after this layer, for review.")]
_PlanOnly = Annotated[
    bool, Option("--plan-only", help="Stop at the cost of the rewriting; `book run` does it.")
]
_ProseCheck = Annotated[
    Strictness, Option(help="Retry prose that breaks its plan, only flag it, or not read it.")
]
_Frontier = Annotated[str | None, Option(metavar="NAME", help="The model for the Bible and arcs.")]
_Mid = Annotated[str | None, Option(metavar="NAME", help="The model for outlines.")]
_Fast = Annotated[str | None, Option(metavar="NAME", help="The model that writes and reads beats.")]


@dataclass
class _BriefOptions:
    title: Annotated[str | None, Option(metavar="TEXT", help="If not the model's.")] = None
    author: Annotated[str | None, Option(metavar="NAME", help="For the title page.")] = None
    language: Annotated[
        str | None, Option(metavar="CODE", help="Such as en or pt-BR, if not the premise's.")
    ] = None
    style: Annotated[str | None, Option(metavar="TEXT", help="Your rules of style.")] = None
    restricted_words: Annotated[
        list[str] | None, Option("--avoid", metavar="WORD", help="A word never to use. Repeatable.")
    ] = None
    chapters: Annotated[int | None, Option(metavar="N", help="How many chapters.")] = None
    beat_words: Annotated[
        int | None, Option(metavar="N", help="The usual length of a beat: 300 to 1300, or 1000.")
    ] = None


@dataclass
class _WorkOptions(options.ModelOptions):
    workers: Annotated[
        int | None, Option(metavar="N", help="Calls at once: 8, or 1 with the embedded model.")
    ] = None
    attempts: Attempts = DEFAULT_ATTEMPTS
    prose_check: _ProseCheck = Strictness.BLOCK
    plan_check: Annotated[
        PlanCheck, Option(help="Retry a plan that breaks a rule, or drop and flag what does.")
    ] = PlanCheck.BLOCK


@dataclass
class _CappedOptions(_WorkOptions):
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="The most that this run may use.")
    ] = None
    max_cost: Annotated[
        float | None,
        Option(metavar="AMOUNT", help="The most that this run may cost, at your prices."),
    ] = None


@book
def new(
    out: Output,
    world: options.WorldName,
    premise: Annotated[str, Option(metavar="TEXT", help="What the book is about.")],
    words: Annotated[int, Option(metavar="N", help="Its length.")],
    brief: _BriefOptions,
    domain: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="For a new world: narrative, manual or your own."),
    ] = None,
    voice: Annotated[
        Path | None, Option(metavar="FILE", help="A sample of your prose, to be written like.")
    ] = None,
    branch: options.Branch = None,
) -> None:
    """Start a book, in a new world or in yours. No model is called."""
    sample = read_text_file(voice) if voice else None
    size = new_book(
        world, premise, words, domain=domain, branch=branch, voice=sample, **vars(brief)
    )
    opening = f"started a book in {world_label(world)}:"
    out.result({"ok": True, **size._asdict()}, lambda: book_display.layout(opening, size))


@book
def estimate(
    out: Output,
    world: World,
    until: _Until = Until.PROSE,
    prose_check: _ProseCheck = Strictness.BLOCK,
    model: options.ModelName = None,
    frontier: _Frontier = None,
    mid: _Mid = None,
    fast: _Fast = None,
) -> None:
    """Estimate the calls, tokens and cost of what is still to be made. No model is called."""
    costs = world.book.estimate(
        until=until, prose_check=prose_check, model=model, frontier=frontier, mid=mid, fast=fast
    )
    out.result(costs.to_json(), lambda: book_display.estimate(costs))


@book
def run(
    out: Output,
    world: World,
    how: _CappedOptions,
    until: _Until = Until.PROSE,
    frontier: _Frontier = None,
    mid: _Mid = None,
    fast: _Fast = None,
) -> bool:
    """Make what the book still lacks. It can be stopped at any time, and run again."""
    tiers = {"frontier": frontier, "mid": mid, "fast": fast}
    return _watch(out, world.book.run, until=until, **tiers, **vars(how))


@book
def status(
    out: Output,
    world: World,
    beats: Annotated[bool, Option("--beats", help="List every beat.")] = False,
) -> None:
    """Show the tree, and how far each node is."""
    tree = world.book.tree()
    nodes = {path: node.status for path, node in tree.nodes.items()}
    result = {"nodes": nodes, "words": tree.words, "target": tree.nodes["root"].target}
    out.result(result, lambda: book_display.status(tree, with_beats=beats))


@book
def show(
    out: Output,
    world: World,
    path: _NodePath,
    prompt: Annotated[bool, Option("--prompt", help="Show what a beat's writer is sent.")] = False,
    text: Annotated[bool, Option("--text", help="Print only its text, to edit.")] = False,
) -> None:
    """Show one node: its plan, its changes and how they stand, its text and its flags."""
    found = world.book.show(path, prompt=prompt)
    out.result(found.to_json(), lambda: (found.text or "") if text else book_display.node(found))


@book
def bible(out: Output, world: World) -> None:
    """Print the Bible: metadata, entities and the macro arc. `book load` takes it back."""
    out.document(world.book.bible(), indent=True)


@book
def plan(out: Output, world: World) -> None:
    """Print the whole plan, down to the beats, to be edited and given to `book load`."""
    out.document(world.book.plan(), indent=True)


@book
def load(
    out: Output,
    world: World,
    file: Annotated[Path, Argument(help="A Bible or a plan, in YAML or JSON; - for stdin.")],
    to: Annotated[str | None, Option(metavar="NAME", help="A new branch.")] = None,
    drop_own_text: Annotated[
        bool, Option("--drop-own-text", help="Give up your texts whose beats are gone.")
    ] = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
) -> None:
    """Compile your plan. If it alters what was compiled, the book goes on from a new branch."""
    loaded = world.book.load(file, to=to, by=by, dry_run=dry_run, drop_own_text=drop_own_text)
    out.result(loaded.to_json(), lambda: book_display.loaded(loaded, dry_run=dry_run))


@book
def accept(out: Output, world: World, path: _NodePath, by: options.By = "user") -> None:
    """Take the best draft of a failed node, or of each failed beat under it. Its flags stay."""
    paths = world.book.accept(path, by=by)
    out.result({"ok": True, "accepted": paths}, lambda: "\n".join(f"accepted {p}" for p in paths))


@book
def redo(
    out: Output,
    world: World,
    path: _NodePath,
    how: _WorkOptions,
    note: Annotated[str, Option(metavar="TEXT", help="What to do differently.")] = "",
    failed: Annotated[bool, Option("--failed", help="Only the failed beats under it.")] = False,
) -> bool:
    """Make a node again. A plan that was compiled is made again on a new branch."""
    return _watch(out, partial(world.book.redo, path, note, failed=failed), **vars(how))


@book
def revise(
    out: Output,
    world: World,
    path: _NodePath,
    how: _CappedOptions,
    wish: Annotated[
        str | None,
        Argument(
            metavar="TEXT",
            help="What should happen instead. Without it: your own text, or for root corrections.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List what would change, why, and the cost.")
    ] = False,
    plan_only: _PlanOnly = False,
    mid: _Mid = None,
    fast: _Fast = None,
) -> bool:
    """Plan a beat or a chapter again on a new branch, and patch only what rests on it."""
    until = Until.OUTLINES if plan_only else Until.PROSE
    work = partial(world.book.revise, path, wish, dry_run=dry_run)
    return _watch(out, work, until=until, mid=mid, fast=fast, **vars(how))


@book
def edit(
    out: Output,
    world: World,
    path: _NodePath,
    how: _CappedOptions,
    file: Annotated[
        Path | None, Argument(help=f"Your text: {MANUSCRIPT_SUFFIXES}; - for stdin.")
    ] = None,
    revise: Annotated[bool, Option("--revise", help="Make the book follow the text.")] = False,
    plan_only: _PlanOnly = False,
    encoding: options.Encoding = None,
    by: options.By = "user",
) -> bool:
    """Put your own text in a beat, read it against the plan, and see the revision it implies."""
    edited = world.book.edit(path, file=file, encoding=encoding, by=by, **vars(how))
    if not revise or (edited.is_followed and not edited.implied):
        out.result(edited.to_json(), lambda: book_display.edited(world.label, edited))
        return True
    until = Until.OUTLINES if plan_only else Until.PROSE
    return _watch(out, partial(world.book.revise, path), until=until, **vars(how))


@book
def abandon(out: Output, world: World) -> None:
    """Give up a `book revise` that was stopped before its plan was whole."""
    path = world.book.abandon()
    out.result({"ok": True, "abandoned": path}, lambda: f"abandoned the revision of {path}")


@book
def extend(
    out: Output,
    world: World,
    words: Annotated[int, Option(metavar="N", help="How many more.")],
    premise: Annotated[str | None, Option(metavar="TEXT", help="What comes next.")] = None,
) -> None:
    """Have a planned or an ingested book go on from its final state. `book run` writes it."""
    size, opening = world.book.extend(words, premise), "the book will have"
    out.result({"ok": True, **size._asdict()}, lambda: book_display.layout(opening, size))


@book
def audit(out: Output, world: World) -> bool:
    """List flags, unconfirmed changes, unknown names, loose ends, drift of style, and cost."""
    found = world.book.audit()
    return out.verdict(found, lambda: book_display.audit(found))


@book
def export(
    out: Output,
    world: World,
    file: Annotated[Path, Argument(help="Its ending gives the format: .md, .epub or .docx.")],
    allow_gaps: Annotated[bool, Option("--allow-gaps", help="Mark what is unwritten.")] = False,
    force: options.Force = False,
) -> None:
    """Write the completed beats as Markdown, EPUB or DOCX."""
    edition = world.book.export(file, allow_gaps=allow_gaps, force=force)
    result = {"ok": True, "file": str(file), "words": edition.words, "gaps": edition.gaps}
    out.result(result, lambda: book_display.exported(file, edition))


def _watch(out: Output, work: Callable[..., RunResult], **keywords: Any) -> bool:
    """Call a method that runs the book, and show each node as it is made."""
    first: tuple[float, int] | None = None

    def show_node(made: NodeProgress) -> None:
        nonlocal first  # The pace is taken from here, since loading a model is no part of it.
        since, done_then = first = first or (time.monotonic(), made.done)
        advance(made.done, made.total)
        line = book_display.progress(made)
        if done_then < made.done < made.total:
            left = (time.monotonic() - since) / (made.done - done_then) * (made.total - made.done)
            line.append(f"  about {timedelta(seconds=round(left))} to go", "dim")
        out.note(Text("\n").join([line, *book_display.reasons(made)]))

    def show_revision(revised: BookRevision) -> None:
        if not revised.is_dry_run:
            out.note(book_display.revised(revised))

    with out.progress("nodes") as advance:
        try:
            result = work(on_progress=show_node, on_revision=show_revision, **keywords)
        except KeyboardInterrupt:
            out.note("what was complete is kept, and `canonlog book run` goes on from there")
            raise
    return out.verdict(result, lambda: book_display.outcome(result))

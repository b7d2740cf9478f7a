"""Change a book that is planned or written."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from canonlog.cli import book_options, options
from canonlog.cli.commands.book import book as group
from canonlog.cli.output import Output
from canonlog.engine.book import DEFAULT_ATTEMPTS, PlanCheck, RunOptions, Until
from canonlog.engine.reading import Strictness
from canonlog.engine.store import open_world

book = group

_PlanOnly = Annotated[
    bool, Option("--plan-only", help="Stop at the cost of the rewriting; `book run` does it.")
]


@group
def revise(
    out: Output,
    world: options.WorldName,
    path: book_options.NodePath,
    wish: Annotated[str, Argument(metavar="TEXT", help="What should happen instead.")],
    plan_only: _PlanOnly = False,
    workers: book_options.Workers = None,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    prose_check: book_options.ProseCheckOption = Strictness.BLOCK,
    plan_check: book_options.PlanCheckOption = PlanCheck.BLOCK,
    max_tokens: book_options.MaxTokens = None,
    max_cost: book_options.MaxCost = None,
    model: options.ModelName = None,
    mid: book_options.Mid = None,
    fast: book_options.Fast = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Plan a beat or a chapter again on a new branch, and rewrite only what that affects."""
    from canonlog.cli.book_runs import watch
    from canonlog.engine.book import revise_book

    until = Until.OUTLINES if plan_only else Until.PROSE
    how = RunOptions(workers, attempts, until, plan_check, prose_check, max_tokens, max_cost)
    how = replace(how, model=model, base_url=base_url, timeout=timeout, mid=mid, fast=fast)
    with open_world(world, branch) as ledger:
        return watch(out, how, partial(revise_book, ledger, path, wish))


@group
def edit(
    out: Output,
    world: options.WorldName,
    path: book_options.NodePath,
    file: Annotated[
        Path | None, Argument(help="Your text: .txt, .md or .docx; - for stdin.")
    ] = None,
    revise: Annotated[bool, Option("--revise", help="Make the plan follow the text.")] = False,
    plan_only: _PlanOnly = False,
    encoding: options.Encoding = None,
    workers: book_options.Workers = None,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    prose_check: book_options.ProseCheckOption = Strictness.BLOCK,
    plan_check: book_options.PlanCheckOption = PlanCheck.BLOCK,
    max_tokens: book_options.MaxTokens = None,
    max_cost: book_options.MaxCost = None,
    by: options.By = "user",
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Put your own text in a beat, read it against the plan, and see the revision it implies."""
    from canonlog.cli import book_display
    from canonlog.cli.book_runs import watch
    from canonlog.engine.book import RunListener, edit_beat, read_text_file, revise_book

    until = Until.OUTLINES if plan_only else Until.PROSE
    how = RunOptions(workers, attempts, until, plan_check, prose_check, max_tokens, max_cost)
    how = replace(how, model=model, base_url=base_url, timeout=timeout)
    text = read_text_file(file, encoding) if file else None
    with open_world(world, branch) as ledger:
        edited = edit_beat(ledger, path, text, by, how, RunListener(on_note=out.note))
        if not (revise and edited.implied):
            out.result(edited.to_json(), lambda: book_display.edited(world, edited))
            return True
        return watch(out, how, partial(revise_book, ledger, path, None))


@group
def extend(
    out: Output,
    world: options.WorldName,
    words: Annotated[int, Option(metavar="N", help="How many more.")],
    premise: Annotated[str | None, Option(metavar="TEXT", help="What comes next.")] = None,
    branch: options.Branch = None,
) -> None:
    """Have a planned or an ingested book go on from its final state. `book run` writes it."""
    from canonlog.cli import book_display
    from canonlog.engine.book import extend_book

    with open_world(world, branch) as ledger:
        extent = extend_book(ledger, words, premise)
    out.result({"ok": True, **extent._asdict()}, lambda: book_display.extended(extent))


@group
def abandon(out: Output, world: options.WorldName, branch: options.Branch = None) -> None:
    """Give up a `book revise` that was stopped before its plan was whole."""
    from canonlog.engine.book import abandon_revision

    with open_world(world, branch) as ledger:
        path = abandon_revision(ledger)
    out.result({"ok": True, "abandoned": path}, lambda: f"abandoned the revision of {path}")

"""Plan and write a book."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from canonlog.cli import book_options, options
from canonlog.cli.command import Subcommands
from canonlog.cli.output import Output
from canonlog.engine.book import DEFAULT_ATTEMPTS, PlanCheck, RunOptions, Until
from canonlog.engine.reading import Strictness
from canonlog.engine.store import open_world

book = group = Subcommands("Plan and write a long book, a short call at a time.")


@group
def new(
    out: Output,
    world: options.WorldName,
    premise: Annotated[str, Option(metavar="TEXT", help="What the book is about.")],
    words: Annotated[int, Option(metavar="N", help="Its length.")],
    domain: book_options.Domain = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="If not the model's.")] = None,
    author: Annotated[str | None, Option(metavar="NAME", help="For the title page.")] = None,
    language: book_options.Language = None,
    style: Annotated[str | None, Option(metavar="TEXT", help="Your rules of style.")] = None,
    avoid: book_options.Avoid = None,
    chapters: Annotated[int | None, Option(metavar="N", help="How many chapters.")] = None,
    beat_words: book_options.BeatWords = None,
    branch: options.Branch = None,
) -> None:
    """Start a book, in a new world or in yours. No model is called."""
    from canonlog.cli import book_display
    from canonlog.engine.book import start_book_in

    brief: dict[str, Any] = {"premise": premise, "words": words, "title": title, "author": author}
    brief |= {"language": language, "style": style, "restricted_words": avoid}
    brief |= {"chapters": chapters, "beat_words": beat_words}
    shape = start_book_in(world, brief, domain, branch)
    out.result({"ok": True, **shape._asdict()}, lambda: book_display.started(world, shape))


@group
def run(
    out: Output,
    world: options.WorldName,
    workers: book_options.Workers = None,
    until: book_options.UntilOption = Until.PROSE,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    prose_check: book_options.ProseCheckOption = Strictness.BLOCK,
    plan_check: book_options.PlanCheckOption = PlanCheck.BLOCK,
    max_tokens: book_options.MaxTokens = None,
    max_cost: book_options.MaxCost = None,
    model: options.ModelName = None,
    frontier: book_options.Frontier = None,
    mid: book_options.Mid = None,
    fast: book_options.Fast = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Make what the book still lacks. It can be stopped at any time, and run again."""
    from canonlog.cli.book_runs import watch
    from canonlog.engine.book import run_book

    how = RunOptions(workers, attempts, until, plan_check, prose_check, max_tokens, max_cost)
    how = replace(how, model=model, base_url=base_url, timeout=timeout)
    how = replace(how, frontier=frontier, mid=mid, fast=fast)
    with open_world(world, branch) as ledger:
        return watch(out, how, partial(run_book, ledger))


@group
def status(
    out: Output,
    world: options.WorldName,
    beats: Annotated[bool, Option("--beats", help="List every beat.")] = False,
    branch: options.Branch = None,
) -> None:
    """Show the tree, and how far each node is."""
    from canonlog.cli import book_display
    from canonlog.cli.book_runs import opened_tree

    with opened_tree(world, branch) as tree:
        nodes = {path: node.status for path, node in tree.nodes.items()}
        result = {"nodes": nodes, "words": tree.words, "target": tree.nodes["root"].target}
        out.result(result, lambda: book_display.status(tree, with_beats=beats))


@group
def bible(out: Output, world: options.WorldName, branch: options.Branch = None) -> None:
    """Print the Bible: metadata, entities and the macro arc. `book load` takes it back."""
    from canonlog.cli.book_runs import print_document
    from canonlog.engine.book import bible_document

    with open_world(world, branch) as ledger:
        print_document(out, bible_document(ledger))


@group
def plan(out: Output, world: options.WorldName, branch: options.Branch = None) -> None:
    """Print the whole plan, down to the beats, to be edited and given to `book load`."""
    from canonlog.cli.book_runs import print_document
    from canonlog.engine.book import plan_document

    with open_world(world, branch) as ledger:
        print_document(out, plan_document(ledger))


@group
def load(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="A Bible or a plan, in YAML or JSON; - for stdin.")],
    to_branch: Annotated[str | None, Option("--to", metavar="NAME", help="A new branch.")] = None,
    drop_own_text: Annotated[
        bool, Option("--drop-own-text", help="Give up your texts whose beats are gone.")
    ] = False,
    dry_run: options.DryRun = False,
    by: options.By = "user",
    branch: options.Branch = None,
) -> None:
    """Compile your plan. If it alters what was compiled, the book goes on from a new branch."""
    from canonlog.cli import book_display
    from canonlog.engine.book import load_plan

    with open_world(world, branch) as ledger:
        loaded = load_plan(
            ledger, file, by, name=to_branch, dry_run=dry_run, drop_own_text=drop_own_text
        )
    out.result(loaded.to_json(), lambda: book_display.loaded(loaded, dry_run=dry_run))


@group
def show(
    out: Output,
    world: options.WorldName,
    path: book_options.NodePath,
    prompt: Annotated[bool, Option("--prompt", help="Show what a beat's writer is sent.")] = False,
    text: Annotated[bool, Option("--text", help="Print only its text, to edit.")] = False,
    branch: options.Branch = None,
) -> None:
    """Show one node: its plan, its changes and how they stand, its text and its flags."""
    from canonlog.cli import book_display
    from canonlog.cli.book_runs import opened_tree
    from canonlog.engine.book import node_details

    with opened_tree(world, branch) as tree:
        found = node_details(tree, path, with_prompt=prompt)
        out.result(
            found.to_json(), lambda: (found.text or "") if text else book_display.node(found)
        )


@group
def accept(
    out: Output,
    world: options.WorldName,
    path: book_options.NodePath,
    by: options.By = "user",
    branch: options.Branch = None,
) -> None:
    """Take the best draft of a failed node, or of each failed beat under it. Its flags stay."""
    from canonlog.engine.book import accept_drafts

    with open_world(world, branch) as ledger:
        paths = accept_drafts(ledger, path, by)
    out.result({"ok": True, "accepted": paths}, lambda: "\n".join(f"accepted {p}" for p in paths))


@group
def redo(
    out: Output,
    world: options.WorldName,
    path: book_options.NodePath,
    note: Annotated[str, Option(metavar="TEXT", help="What to do differently.")] = "",
    failed: Annotated[bool, Option("--failed", help="Only the failed beats under it.")] = False,
    workers: book_options.Workers = None,
    attempts: options.Attempts = DEFAULT_ATTEMPTS,
    prose_check: book_options.ProseCheckOption = Strictness.BLOCK,
    plan_check: book_options.PlanCheckOption = PlanCheck.BLOCK,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = None,
    branch: options.Branch = None,
) -> bool:
    """Make a node again. A plan that was compiled is made again on a new branch."""
    from canonlog.cli.book_runs import watch
    from canonlog.engine.book import redo_node

    how = RunOptions(workers, attempts, plan_check=plan_check, prose_check=prose_check)
    how = replace(how, model=model, base_url=base_url, timeout=timeout)
    with open_world(world, branch) as ledger:
        return watch(out, how, partial(redo_node, ledger, path, note, only_failed=failed))


@group
def estimate(
    out: Output,
    world: options.WorldName,
    until: book_options.UntilOption = Until.PROSE,
    prose_check: book_options.ProseCheckOption = Strictness.BLOCK,
    model: options.ModelName = None,
    frontier: book_options.Frontier = None,
    mid: book_options.Mid = None,
    fast: book_options.Fast = None,
    branch: options.Branch = None,
) -> None:
    """Estimate the calls, tokens and cost of what is still to be made. No model is called."""
    from canonlog.cli import book_display
    from canonlog.engine.book import estimate_costs

    how = RunOptions(until=until, prose_check=prose_check, model=model)
    with open_world(world, branch) as ledger:
        found = estimate_costs(ledger, replace(how, frontier=frontier, mid=mid, fast=fast))
    out.result(found.to_json(), lambda: book_display.estimate(found))


@group
def audit(out: Output, world: options.WorldName, branch: options.Branch = None) -> bool:
    """List flags, unconfirmed changes, unknown names, loose ends, drift of style, and cost."""
    from canonlog.cli import book_display
    from canonlog.cli.book_runs import opened_tree
    from canonlog.engine.book import audit_book

    with opened_tree(world, branch) as tree:
        found = audit_book(tree)
    out.result(found.to_json(), lambda: book_display.audit(found))
    return found.ok


@group
def export(
    out: Output,
    world: options.WorldName,
    file: Annotated[Path, Argument(help="Its ending gives the format: .md, .epub or .docx.")],
    allow_gaps: Annotated[bool, Option("--allow-gaps", help="Mark what is unwritten.")] = False,
    force: options.Force = False,
    branch: options.Branch = None,
) -> None:
    """Write the completed beats as Markdown, EPUB or DOCX."""
    from canonlog.cli import book_display
    from canonlog.cli.book_runs import opened_tree
    from canonlog.engine.book import export_book

    with opened_tree(world, branch) as tree:
        edition = export_book(tree, file, allow_gaps=allow_gaps, force=force)
    result = {"ok": True, "file": str(file), "words": edition.words, "gaps": edition.gaps}
    out.result(result, lambda: book_display.exported(file, edition))

"""Open a book for a command, and show a run as it goes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

from rich.text import Text

from canonlog.cli import book_display
from canonlog.cli.output import Output
from canonlog.engine.book import (
    BookRevision,
    NodeProgress,
    RunListener,
    RunOptions,
    RunResult,
    Tree,
    Until,
    estimate_costs,
    read_tree,
)
from canonlog.engine.store import open_world
from canonlog.engine.text import dump_yaml


@contextmanager
def opened_tree(world: str, branch: str | None) -> Iterator[Tree]:
    with open_world(world, branch) as ledger:
        yield read_tree(ledger)


def print_document(out: Output, document: dict[str, Any]) -> None:
    if out.as_json:
        out.json(document, indent=True)
    else:
        out.write(dump_yaml(document).encode())


def watch(
    out: Output, options: RunOptions, work: Callable[[RunOptions, RunListener], RunResult]
) -> bool:
    first: tuple[float, int] | None = None
    with out.progress("nodes") as advance:

        def tell(news: NodeProgress) -> None:
            nonlocal first  # The pace is taken from here, since loading a model is no part of it.
            since, done_then = first = first or (time.monotonic(), news.done)
            advance(news.done, news.total)
            line = book_display.news(news)
            if done_then < news.done < news.total:
                pace = (time.monotonic() - since) / (news.done - done_then)
                left = pace * (news.total - news.done)
                line.append(f"  about {timedelta(seconds=round(left))} to go", "dim")
            out.note(Text("\n").join([line, *book_display.reasons(news)]))

        def show(revised: BookRevision) -> None:
            rest = replace(options, until=Until.PROSE)
            due = estimate_costs(revised.book.ledger, rest)
            out.note(book_display.revised(revised, due))

        try:
            outcome = work(options, RunListener(tell, out.note, show))
        except KeyboardInterrupt:
            out.note("what was complete is kept, and `canonlog book run` goes on from there")
            raise
    out.result(outcome.to_json(), lambda: book_display.outcome(outcome))
    return outcome.ok

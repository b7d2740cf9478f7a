"""Open a book for a command, and show a run as it goes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import Any

from rich.text import Text

from canonlog.cli import book_display
from canonlog.cli.output import Output
from canonlog.engine.book import (
    Book,
    News,
    Options,
    Revised,
    Routing,
    Tree,
    Until,
    claimed,
    costs,
    launch,
)
from canonlog.engine.store import Ledger, open_world
from canonlog.engine.text import dump_yaml


@contextmanager
def opened_book(world: str, branch: str | None) -> Iterator[Book]:
    with open_world(world, branch) as ledger:
        yield Book(ledger)


@contextmanager
def opened_tree(world: str, branch: str | None) -> Iterator[Tree]:
    with opened_book(world, branch) as book:
        yield Tree(book)


@contextmanager
def claimed_book(world: str, branch: str | None) -> Iterator[Book]:
    with open_world(world, branch) as ledger, claimed(ledger.store):
        yield Book(Ledger.open(ledger.store, branch))


def print_document(out: Output, document: dict[str, Any]) -> None:
    if out.as_json:
        out.json(document, indent=True)
    else:
        out.write(dump_yaml(document).encode())


def watch(out: Output, book: Book, routing: Routing, options: Options) -> bool:
    first: tuple[float, int] | None = None
    with out.progress("nodes") as advance:

        def tell(news: News) -> None:
            nonlocal first  # The pace is taken from here, since loading a model is no part of it.
            since, done_then = first = first or (time.monotonic(), news.done)
            advance(news.done, news.total)
            line = book_display.news(news)
            if done_then < news.done < news.total:
                pace = (time.monotonic() - since) / (news.done - done_then)
                left = pace * (news.total - news.done)
                line.append(f"  about {timedelta(seconds=round(left))} to go", "dim")
            out.note(Text("\n").join([line, *book_display.reasons(news)]))

        def show(revised: Revised) -> None:
            rest = replace(options, until=Until.PROSE)
            due = costs.estimate(Tree(revised.book, is_claimed=True), rest, routing.names)
            out.note(book_display.revised(revised, due))

        try:
            outcome = launch(book, routing, options, tell, out.note, show)
        except KeyboardInterrupt:
            out.note("what was complete is kept, and `canonlog book run` goes on from there")
            raise
    out.result(outcome.to_json(), lambda: book_display.outcome(outcome, options.until))
    return outcome.ok

"""From the names of models to work done on a book."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.book.book import Book
from canonlog.engine.book.costs import READING
from canonlog.engine.book.revising import own_text
from canonlog.engine.book.revising.own_text import Edited
from canonlog.engine.book.revising.pending_revision import begin_revision
from canonlog.engine.book.revising.publishing import Revised
from canonlog.engine.book.revising.revision import order_for
from canonlog.engine.book.running.options import Options, PlanCheck, Until
from canonlog.engine.book.running.run import News, Outcome, Run, tiers_needed
from canonlog.engine.book.tree import Tree
from canonlog.engine.errors import InputError, ModelError
from canonlog.engine.llm import (
    TIERS,
    Settings,
    Tier,
    UsageMeter,
    choose_tiers,
    connect_tiers,
    read_config,
)
from canonlog.engine.reading import Strictness


@dataclass(frozen=True)
class Routing:
    """`model` serves each tier that `tiers` does not name. What is None is looked up as usual."""

    model: str | None = None
    base_url: str | None = None
    timeout: float | None = None
    tiers: Mapping[Tier, str | None] = field(default_factory=dict)

    @property
    def names(self) -> dict[Tier, str | None]:
        return {tier: self.tiers.get(tier) or self.model for tier in TIERS}

    def settings(self, tiers: list[Tier]) -> dict[Tier, Settings]:
        return choose_tiers({t: self.names[t] for t in tiers}, self.base_url, self.timeout)


def launch(
    book: Book,
    routing: Routing,
    options: Options,
    tell: Callable[[News], None] = lambda news: None,
    report: Callable[[str], None] = lambda message: None,
    on_revision: Callable[[Revised], None] = lambda revised: None,
) -> Outcome:
    """The caller holds the claim on the book. Only the tiers that have work to do need a model."""
    settings = routing.settings(tiers_needed(book, options))
    with connect_tiers(settings, report) as models:
        if options.workers is None and all(m.capabilities.server for m in models.values()):
            # Such a server queues calls until they time out, or shares one window among them.
            options = replace(options, workers=1)
        return Run(book, models, options, read_config().prices, tell, on_revision).go()


def order_revision(book: Book, path: str, wish: str | None, routing: Routing) -> None:
    """The next run makes it. Nothing is ordered if there is no model to do so."""
    order = order_for(Tree(book, is_claimed=True), path, wish)
    routing.settings(["mid"])
    begin_revision(book.ledger, order)


def edit_text(
    book: Book,
    path: str,
    text: str | None,
    by: str,
    routing: Routing,
    options: Options,
    report: Callable[[str], None] = lambda message: None,
) -> Edited:
    """The text is stored before it is read, so that no failure of the model loses it."""
    path = Tree(book, is_claimed=True).locate(path).path
    is_due = text is not None or own_text.needs_reading(book, path)
    settings = routing.settings(
        ["fast"] if is_due and options.prose_check != Strictness.OFF else []
    )
    own_text.take(book, path, text, by)
    with connect_tiers(settings, report) as models:
        for model in models.values():
            reader = UsageMeter(book.ledger, [model], {}).metered(model, READING, path=path)
            try:
                own_text.read(book, path, reader, options.attempts)
            except Invalid as invalid:
                raise ModelError(f"your text is in the book, unread: {invalid}") from None
    return own_text.report(book, path)


def settled(keywords: Mapping[str, Any]) -> tuple[Routing, Options]:
    """From the options of `book run`, as a Python program gives them."""
    given = dict(keywords)
    tiers = {tier: given.pop(tier, None) for tier in TIERS}
    endpoint = {name: given.pop(name, None) for name in ("model", "base_url", "timeout")}
    routing = Routing(**endpoint, tiers=tiers)
    for name, choices in {
        "until": Until,
        "plan_check": PlanCheck,
        "prose_check": Strictness,
    }.items():
        if name in given:
            if given[name] not in list(choices):
                raise InputError(f"{name} must be one of {', '.join(choices)}")
            given[name] = choices(given[name])
    return routing, Options(**given)

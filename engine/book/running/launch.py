"""From the names of models to a finished run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from canonlog.engine.book.book import Book
from canonlog.engine.book.running.options import Options
from canonlog.engine.book.running.run import News, Outcome, Run, tiers_needed
from canonlog.engine.model.connect import connect_tiers
from canonlog.engine.model.settings import TIERS, Settings, Tier, choose_tiers, read_config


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
) -> Outcome:
    """The caller holds the claim on the book. Only the tiers that have work to do need a model."""
    settings = routing.settings(tiers_needed(book, options))
    if options.workers is None and all(each.is_local for each in settings.values()):
        # The embedded server answers one call at a time, and more would only upset its cache.
        options = replace(options, workers=1)
    with connect_tiers(settings, report) as models:
        return Run(book, models, options, read_config().prices, tell).go()

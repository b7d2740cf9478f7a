"""Read a draft against a world, and write nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from canonlog.compiler import Entity, Layer, Number, Verdict
from canonlog.engine.llm import Model
from canonlog.engine.reading.continuity import Account, Continuity, Told
from canonlog.engine.reading.reader import Reader
from canonlog.engine.reading.sections import pieces_of, sections_of
from canonlog.engine.store import Findings, Ledger, View
from canonlog.engine.text import Manuscript


@dataclass(frozen=True)
class Lint(Findings):
    changes: tuple[Told, ...]
    # With none, the draft raised no question, and so nothing was checked.
    calls: int

    def to_json(self) -> dict[str, Any]:
        changes = [change.to_json() for change in self.changes]
        return super().to_json() | {"changes": changes, "calls": self.calls}


def lint(
    ledger: Ledger,
    model: Model,
    draft: Manuscript,
    *,
    at: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Lint:
    """Each section meets the state as the sections before it leave it."""
    world = _Supposed(ledger, ledger.head().seq if at is None else ledger.require_event(at))
    continuity = Continuity(Reader(model), world.view, f"model:{model.name}")
    pieces = pieces_of(draft)
    accounts: list[Account] = []
    for section in sections_of(pieces):
        on_progress(section.position, len(pieces))
        account = continuity.account(section, turns_chapter=bool(accounts) and not section.before)
        world.suppose(account.verdict)
        continuity.unlogged |= {told.sighting.move.place: told for told in account.changes}
        accounts.append(account)
    return Lint(
        tuple(found for account in accounts for found in account.findings),
        tuple(told for account in accounts for told in account.changes),
        continuity.reader.calls,
    )


@dataclass
class _Supposed:
    """A world at one event, with changes laid over it that are in no log."""

    ledger: Ledger
    seq: int
    entities: dict[str, Entity | None] = field(default_factory=dict)
    tallies: dict[str, Number] = field(default_factory=dict)

    @contextmanager
    def view(self) -> Iterator[View]:
        with self.ledger.view(self.seq) as (seq, domain, state):
            layer = Layer(state, domain.index)
            layer.update(self.entities, self.tallies)
            yield View(seq, domain, layer)

    def suppose(self, verdict: Verdict) -> None:
        with self.view() as view:
            self.entities |= verdict.effect.fold(view.state.entity)
        self.tallies |= verdict.tallies

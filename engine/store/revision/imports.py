"""An import is stored as several events, and is revised as one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple, Self

from canonlog.compiler import (
    MAX_FAULTS,
    Diagnostic,
    Domain,
    Effect,
    Entity,
    Layer,
    Load,
    Schema,
    State,
    Value,
    Verdict,
    admitted,
)
from canonlog.engine.store.branches import start_of
from canonlog.engine.store.events import Event, Sources
from canonlog.engine.store.loader import Loader
from canonlog.engine.store.receipt import Receipt
from canonlog.engine.store.revision.effects import without_derived
from canonlog.engine.store.writer import Writer


class Part(NamedTuple):
    """What the rows of one event wrote, without what was derived from that."""

    effect: Effect
    sources: Sources

    @classmethod
    def of(cls, event: Event, schema: Schema) -> Self:
        return cls(without_derived(event.effect, schema), event.sources)

    @property
    def rows(self) -> Mapping[str, Entity]:
        rows: dict[str, dict[str, Value]] = {i: dict(e) for i, e in self.effect.creates.items()}
        for change in self.effect.changes:
            rows.setdefault(change.object, {})[change.field] = change.new
        return rows


def acts(events: Iterable[Event]) -> Iterator[list[Event]]:
    """Each event alone, but those of one import together."""
    return (list(group) for _, group in groupby(events, start_of))


def whole_transaction(events: Sequence[Event]) -> dict[str, Any]:
    parts = [event.transaction or {} for event in events]
    keys = ("creates", "state_changes")
    return parts[0] | {key: [item for part in parts for item in part[key]] for key in keys}


def whole_effect(effects: Sequence[Effect]) -> Effect:
    creates = {i: entity for effect in effects for i, entity in effect.creates.items()}
    return Effect(creates, tuple(change for effect in effects for change in effect.changes))


def compile_parts(
    domain: Domain,
    state: State,
    parts: Iterable[Part],
    by: str,
    now: str | None,
    *,
    allow_violations: bool,
) -> Verdict:
    load, after = Load(domain, state, by, state.set_by, now), Layer(state, domain.index)
    found: list[Diagnostic] = []
    effects = []
    for part in parts:
        found += islice(_vanished(part, after), MAX_FAULTS)
        verdict = load.part(after, part.rows)
        after.update(verdict.effect.fold(after.entity), verdict.tallies)
        found += verdict.diagnostics
        effects.append(verdict.effect)
    verdict = load.last_part(after)
    after.update(verdict.effect.fold(after.entity), verdict.tallies)
    effects.append(verdict.effect)
    found += islice(load.dangling(after), MAX_FAULTS)
    found += admitted(load.violations(after), ("constraint",) if allow_violations else ())
    return Verdict(tuple(found), whole_effect(effects), after.tallies)


def write_parts(
    writer: Writer, parts: Iterable[Part], by: str, now: str | None, *, allow_violations: bool
) -> Receipt:
    loader = Loader(writer, by, allow_violations=allow_violations, now=now)
    faults = [found for part in parts for found in loader.add(part.rows, part.sources).diagnostics]
    found = (*faults, *loader.settle())
    return Receipt(loader.is_sound and not faults, writer.head.seq, found)


def _vanished(part: Part, state: State) -> Iterator[Diagnostic]:
    """The log has only the cells that such a row changed, which cannot make the entity anew."""
    for entity_id in dict.fromkeys(change.object for change in part.effect.changes):
        if state.entity(entity_id) is None:
            message = f"the import updated {entity_id}, which now does not exist"
            yield Diagnostic("unknown-object", message, entity_id, object=entity_id)

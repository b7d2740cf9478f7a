"""The path of an import to the log: its rows are compiled and appended a part at a time."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from canonlog.compiler import (
    IMPORT_OPERATION,
    MAX_TEXT,
    BulkLoad,
    Diagnostic,
    Effect,
    Entity,
    Invalid,
    Schema,
    Verdict,
    plain,
    type_of,
)
from canonlog.engine.store.events import (
    Sources,
    checked_time,
)
from canonlog.engine.store.writer import Writer
from canonlog.engine.text import dump_json


class Loader:
    """Writes an import's rows as several events that stand or fall together.

    It writes before it has judged, so the store's transaction must be undone unless `is_sound`.
    Each of its events has `load` set to the number of the first.
    """

    def __init__(
        self, writer: Writer, by: str, *, allow_violations: bool = False, now: str | None = None
    ) -> None:
        self.writer = writer
        self.is_sound = True
        self._by = by
        self._allow_violations = allow_violations
        seq, domain, state = writer.view
        self._first = seq + 1
        self._was_empty: dict[str, bool] = {}
        self._now = checked_time(now)
        writer.flush()
        set_before = partial(writer.stored.set_by, last=seq)  # Blind to the import's own events.
        self._load = BulkLoad(domain, state, by, set_before, self._now)

    def add(self, rows: Mapping[str, Entity], sources: Sources) -> Verdict:
        """Write the rows that have no fault as one event, if they change anything."""
        self._note_unused(rows)
        return self._write(self._load.part(self.writer.view.state, _storable(rows)), sources)

    def settle(self) -> Iterator[Diagnostic]:
        """Judge references and constraints over all rows. It must be read to its end."""
        try:
            self._write(self._load.last_part(self.writer.view.state), {})
        except Invalid as invalid:
            self.is_sound = False
            yield from invalid.diagnostics
            return
        state, is_sound = self.writer.view.state, True
        for found in self._load.dangling(state):
            is_sound = False
            yield found
        for found in self._load.violations(state):
            is_sound &= self._allow_violations or found.severity != "error"
            yield replace(found, severity="warning") if self._allow_violations else found
        self.is_sound = is_sound

    def abandon(self) -> None:
        """Have nothing of the import kept."""
        self.is_sound = False

    def _write(self, verdict: Verdict, sources: Sources) -> Verdict:
        effect = verdict.effect
        if touched := {*effect.creates, *(change.object for change in effect.changes)}:
            self.is_sound = False
            content: dict[str, Any] = {
                "transaction": _transaction(effect, self.writer.view.domain.schema),
                "load": {"first": self._first, "allow_violations": self._allow_violations},
                "sources": {
                    source: {i: number for i, number in numbers.items() if i in touched}
                    for source, numbers in sources.items()
                },
            }
            content |= {"now": self._now} if self.writer.view.domain.reads_now else {}
            self.writer.append(Verdict((), effect, verdict.tallies), self._by, content)
        self.writer.flush()
        return verdict

    def _note_unused(self, ids: Collection[str]) -> None:
        stored, load = self.writer.stored, self._load
        for name in set(map(type_of, ids)) - self._was_empty.keys():
            self._was_empty[name] = not any(stored.entities(f"{name}:"))
        stored.unused = {i for i in ids if self._was_empty[type_of(i)] and not load.has_touched(i)}


def _storable(rows: Mapping[str, Entity]) -> Mapping[str, Entity]:
    """Raises Invalid. Writing rows as JSON shows far sooner than `plain` that nothing is amiss."""
    with suppress(TypeError):
        if len(dump_json(rows)) <= MAX_TEXT:
            return rows
    return dict(plain(rows))


def _transaction(effect: Effect, schema: Schema) -> dict[str, Any]:
    creates = [{"id": i, **schema.without_derived(i, new)} for i, new in effect.creates.items()]
    written = (change for change in effect.changes if not change.cause)
    changes = [{"object": c.object, "field": c.field, "to": c.new} for c in written]
    return {"operation": IMPORT_OPERATION, "creates": creates, "state_changes": changes}

"""Try a plan on a state in memory. What the compiler refuses is noted and left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from canonlog.compiler.compile import compile_transaction
from canonlog.compiler.diagnostics import Diagnostic, Location, path_of
from canonlog.compiler.documents import shaped
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.schema import COMMON_FIELDS
from canonlog.compiler.state import Empty, Layer, State
from canonlog.compiler.transaction import StateChange, Transaction
from canonlog.compiler.values import same, show
from canonlog.compiler.verdict import Verdict
from canonlog.engine.book import records
from canonlog.engine.book.changes import declared, in_words, written
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import Cast
from canonlog.engine.book.planning.slots import Entities, Slot


class Rehearsal:
    def __init__(
        self, conventions: Conventions, slot: Slot, later: Sequence[Slot], by: str
    ) -> None:
        self.conventions = conventions
        self.state = self._state_of(slot.entities)
        self.later = later
        self.faults: list[Diagnostic] = []
        self._by = by
        self._goals = {(goal.object, goal.field) for goal in slot.goals}

    def register(self, cast: Cast, at: Location) -> Cast:
        """Create those that do not exist. Gives them as they were stored."""
        new = {i: fields for i, fields in cast.items() if self.state.entity(i) is None}
        verdict = self._compile(self.state, cast=new)
        if not verdict.ok:
            places = {f"creates[{n}]": path_of((*at, i)) for n, i in enumerate(new)}
            self.faults += (_moved(d, places, path_of(at)) for d in _errors(verdict))
            verdict = self._compile(self.state, cast=self._what_passes(new))
        self._take(verdict.effect)
        schema = self.conventions.domain.schema
        return {i: declared(schema, i, entity) for i, entity in verdict.effect.creates.items()}

    def amend(self, cast: Cast, at: Location) -> list[StateChange]:
        """The changes by which those that exist become as `cast` has them."""
        done: list[Change] = []
        for entity_id, fields in cast.items():
            if (entity := self.state.entity(entity_id)) is not None:
                changes = [
                    StateChange(object=entity_id, field=name, to=value)
                    for name, value in fields.items()
                    if not same(entity.get(name), value)
                ]
                done += self.perform(changes, (*at, entity_id), numbered=0)
        return written(done, claims=False)

    def perform(
        self, changes: Sequence[StateChange], at: Location, *, numbered: int | None = None
    ) -> list[Change]:
        """`at` is their list in the plan, which holds the last `numbered` of them, or all."""
        if not changes:
            return []
        effect, faults = self._try(changes)
        if not faults:
            self._take(effect)
            return list(effect.changes)
        added = 0 if numbered is None else len(changes) - numbered
        places = {f"state_changes[{n + added}]": path_of((*at, n)) for n in range(len(changes))}
        self.faults += (_moved(fault, places, path_of(at)) for fault in faults)
        return [done for change in changes for done in self.offer(change)]

    def offer(self, change: StateChange) -> list[Change]:
        """Made if it can be, and otherwise passed over in silence."""
        effect, faults = self._try([change])
        if faults:
            return []
        self._take(effect)
        return list(effect.changes)

    def _what_passes(self, cast: Cast) -> Cast:
        """Names first, so that the other fields have something to refer to."""
        kept: Cast = {}
        pieces = [
            *((i, {n: v for n, v in cast[i].items() if n in COMMON_FIELDS}) for i in cast),
            *((i, {n: v}) for i in cast for n, v in cast[i].items() if n not in COMMON_FIELDS),
        ]
        for entity_id, fields in pieces:
            more = kept | {entity_id: kept.get(entity_id, {}) | fields}
            if self._compile(self.state, cast=more).ok:
                kept = more
        return kept

    def _try(self, changes: Sequence[StateChange]) -> tuple[Effect, list[Diagnostic]]:
        verdict = self._compile(self.state, changes)
        return verdict.effect, _errors(verdict) or list(self._foreclosures(verdict.effect))

    def _foreclosures(self, effect: Effect) -> Iterator[Diagnostic]:
        """What cannot be undone must leave every later key change possible."""
        for change in effect.changes:
            if (change.object, change.field) in self._goals or isinstance(change.new, list):
                continue
            concerned = [slot for slot in self.later if _concerns(slot, change.object)]
            if concerned and self._is_final(change, effect):
                yield from self._first_obstructed(change, concerned)

    def _is_final(self, change: Change, effect: Effect) -> bool:
        after = Layer(self.state, self.conventions.domain.index, effect.fold(self.state.entity))
        undo = StateChange(object=change.object, field=change.field, to=change.old)
        return change.old is not None and not self._compile(after, [undo]).ok

    def _first_obstructed(self, change: Change, slots: list[Slot]) -> Iterator[Diagnostic]:
        for slot in slots:
            entity = {**(slot.entities.get(change.object) or {}), change.field: change.new}
            state = self._state_of(slot.entities | {change.object: entity})
            errors = _errors(self._compile(state, [*slot.tick, *slot.goals]))
            if errors and self._compile(self._state_of(slot.entities), slot.tick + slot.goals).ok:
                place = f"{change.object}.{change.field}"
                needed = "; ".join(map(in_words, slot.goals))
                message = f"{place} cannot go back from {show(change.new)}, and {slot.path} needs"
                help = "leave this change out"
                yield Diagnostic("blocks-later-plan", f"{message}: {needed}", help=help)
                return
            if any((g.object, g.field) == (change.object, change.field) for g in slot.goals):
                return

    def _compile(
        self, state: State, changes: Sequence[StateChange] = (), cast: Cast | None = None
    ) -> Verdict:
        data: dict[str, Any] = records.transaction(changes, cast)
        transaction = shaped(Transaction, data | {"operation": records.OPERATION})
        return compile_transaction(self.conventions.domain, state, transaction, by=self._by)

    def _take(self, effect: Effect) -> None:
        self.state.update(effect.fold(self.state.entity), {})

    def _state_of(self, entities: Entities) -> Layer:
        return Layer(Empty(), self.conventions.domain.index, entities)


def _concerns(slot: Slot, entity_id: str) -> bool:
    return any(entity_id in (goal.object, goal.to) for goal in slot.goals)


def _errors(verdict: Verdict) -> list[Diagnostic]:
    return [found for found in verdict.diagnostics if found.severity == "error"]


def _moved(fault: Diagnostic, places: Mapping[str, str], otherwise: str) -> Diagnostic:
    """From its place in a transaction to its place in the plan."""
    head, dot, rest = fault.path.partition(".")
    return replace(fault, path=places[head] + dot + rest if head in places else otherwise)

"""Checks on a step: they hold a field's earlier value against its later one."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from canonlog.compiler.diagnostics import ABSENT
from canonlog.compiler.index import ID
from canonlog.compiler.rules.checks import Check, Finding, Test, place
from canonlog.compiler.rules.operands import Operand, Path, Reading
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import ANY_FIELD, Watch
from canonlog.compiler.values import (
    Value,
    has_member,
    identity,
    members,
    order,
    same,
    show,
    to_json,
)


@dataclass(frozen=True)
class StepCheck(Check):
    """Holds wherever nothing moved."""

    operand: Operand

    @abstractmethod
    def allows(self, old: Value, new: Value) -> bool: ...

    @abstractmethod
    def demand(self, old: Value) -> str: ...

    def expected(self, old: Value) -> Value:
        return to_json(old)

    def help(self, old: Value, new: Value) -> str | None:
        return None

    def build(self) -> Test:
        return lambda scope: all(self.allows(old, new.value) for old, new in self.moves(scope))

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        moves = list(self.moves(scope))
        if not moves and not wanted:
            message = f"{self.operand.describe(scope.subject)} must change"
            return [Finding(message, *place(self.operand, scope), Reading(None))]
        return [
            self._finding(scope, old, new, wanted)
            for old, new in moves
            if self.allows(old, new.value) != wanted
        ]

    def watches(self) -> Iterable[Watch]:
        return self.operand.watches()

    @property
    def _is_whole_entity(self) -> bool:
        return isinstance(self.operand, Path) and self.operand.fields[-1] == ANY_FIELD

    def moves(self, scope: Scope) -> Iterator[tuple[Value, Reading]]:
        olds = self.operand.read(scope.earlier)
        news = self.operand.read(scope)
        for old, new in _paired(olds, news):
            if self._is_whole_entity:
                yield from _field_moves(scope, old, new)
            elif not same(old.value, new.value):
                yield old.value, new

    def _finding(self, scope: Scope, old: Value, new: Reading, wanted: bool) -> Finding:
        entity, field = place(self.operand, scope)
        what = self.operand.describe(scope.subject)
        if self._is_whole_entity:
            entity, field, what = new.entity, new.field, f"{new.entity}.{new.field}"
        move = f"{what} would go from {show(old)} to {show(new.value)}"
        help = self.help(old, new.value)
        if entity and scope.after.entity(entity) is None:
            clearing = "" if field == ID else f", clearing its {field} of {show(old)}"
            move = f"{entity} would be deleted{clearing}"
        elif entity and scope.before.entity(entity) is None and isinstance(self, Unchanged):
            help = "to exempt new entities, add the guard {type: exists, field: $id, at: before}"
        demand = self.demand(old) if wanted else "must not"
        expected = self.expected(old) if wanted else ABSENT
        return Finding(
            f"{move}, but {demand}", entity, field, new, expected, to_json(new.value), help
        )


def _paired(olds: list[Reading], news: list[Reading]) -> Iterator[tuple[Reading, Reading]]:
    """Through a set, each member is held against itself; one that joins or leaves, against null."""
    if len(olds) == len(news) == 1:
        yield olds[0], news[0]
        return
    old_of, new_of = ({reading.entity: reading for reading in side} for side in (olds, news))
    for entity, either in (old_of | new_of).items():
        null = either._replace(value=None)
        yield old_of.get(entity, null), new_of.get(entity, null)


def _field_moves(scope: Scope, old: Reading, new: Reading) -> Iterator[tuple[Value, Reading]]:
    entity_id = new.entity or ""
    if (old.value is None) != (new.value is None):
        was, now = (None, entity_id) if old.value is None else (entity_id, None)
        yield was, Reading(now, entity_id, ID)
        return
    earlier, later = old.value or {}, new.value or {}
    for name in sorted(earlier.keys() | later.keys()):
        field = scope.schema.field(entity_id, name)
        if not (field.same if field else same)(earlier.get(name), later.get(name)):
            yield earlier.get(name), Reading(later.get(name), entity_id, name)


class Unchanged(StepCheck):
    def build(self) -> Test:
        if self._is_whole_entity or not self.operand.is_single:
            return super().build()
        evaluate = self.operand.evaluate
        return lambda scope: same(evaluate(scope.earlier), evaluate(scope))

    def allows(self, old: Value, new: Value) -> bool:
        return False

    def demand(self, old: Value) -> str:
        return "must stay as it is"


@dataclass(frozen=True)
class Monotonic(StepCheck):
    grows: bool

    def moves(self, scope: Scope) -> Iterator[tuple[Value, Reading]]:
        """An unset set is an empty one, but a new entity's may start with any members."""
        for old, new in super().moves(scope):
            is_unset_set = old is None and isinstance(new.value, list)
            existed = is_unset_set and scope.before.entity(new.entity or "") is not None
            yield [] if existed else old, new

    def allows(self, old: Value, new: Value) -> bool:
        if old is None:
            return True
        if isinstance(old, list):
            smaller, larger = (old, members(new)) if self.grows else (members(new), old)
            return set(map(identity, smaller)) <= set(map(identity, larger))
        return order(new, old) == (1 if self.grows else -1)

    def demand(self, old: Value) -> str:
        return f"may only {'grow' if self.grows else 'shrink'}"


@dataclass(frozen=True)
class Transition(StepCheck):
    """`allowed` is keyed by a state's identity. A first value is a step from null."""

    allowed: Mapping[str, list[Value]]
    # Every state that is named, but null, in the order written.
    states: tuple[Value, ...]

    def allows(self, old: Value, new: Value) -> bool:
        if old is None and identity(None) not in self.allowed:
            return True
        return has_member(self._next(old), new)

    def demand(self, old: Value) -> str:
        if not self._next(old):
            return f"{show(old)} is final"
        return f"may only {'start as' if old is None else 'go to'} {show(self._next(old))}"

    def expected(self, old: Value) -> Value:
        return to_json(self._next(old))

    def help(self, old: Value, new: Value) -> str | None:
        if new is None:
            return f"clearing or deleting is a step to null, which {show(old)} does not list"
        return None

    def _next(self, old: Value) -> list[Value]:
        return self.allowed.get(identity(old), [])

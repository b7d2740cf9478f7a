"""Checks on a step: they hold a field's earlier value against its later one."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from canonlog.compiler.diagnostics import ABSENT
from canonlog.compiler.rules.checks import Combination, Equals, Not
from canonlog.compiler.rules.operands import Constant, Path
from canonlog.compiler.rules.tree import Check, CheckFailure, FieldValue, Operand, Scope, Test
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.state import ID
from canonlog.compiler.values import (
    Value,
    has_member,
    identity,
    is_subset,
    members,
    order,
    same,
    show,
    to_json,
)


@dataclass(frozen=True)
class StepCheck(Check):
    """A check on how a value changes. It holds wherever nothing moved."""

    operand: Operand
    before = True

    @abstractmethod
    def _allows(self, old: Value, new: Value) -> bool: ...

    @abstractmethod
    def _demand(self, old: Value) -> str: ...

    def _expected(self, old: Value) -> Value:
        return to_json(old)

    def _help(self, old: Value, new: Value) -> str | None:
        return None

    def build(self) -> Test:
        return lambda scope: all(self._allows(old, new.value) for old, new in self.moves(scope))

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        moves = list(self.moves(scope))
        if not moves and not wanted:
            message = f"{self.operand.describe(scope.subject)} must change"
            return [CheckFailure(message, *self.operand.place(scope))]
        return [
            self._failure(scope, old, new, wanted)
            for old, new in moves
            if self._allows(old, new.value) != wanted
        ]

    def misses(self, scope: Scope, wanted: bool) -> Iterable[tuple[FieldValue, list[Value]]]:
        for old, new in self.moves(scope):
            if self._allows(old, new.value) != wanted:
                yield new, [] if isinstance(old, list) or isinstance(self, Transition) else [old]

    @property
    def _is_whole_entity(self) -> bool:
        return isinstance(self.operand, Path) and self.operand.fields[-1] == ANY_FIELD

    def moves(self, scope: Scope) -> Iterator[tuple[Value, FieldValue]]:
        """Yield each value that changed, as it was and as it is."""
        for old, new in _paired(self.operand.read(scope.earlier), self.operand.read(scope)):
            if self._is_whole_entity:
                yield from _field_moves(scope, old, new)
            elif not same(old.value, new.value):
                yield old.value, new

    def _failure(self, scope: Scope, old: Value, new: FieldValue, wanted: bool) -> CheckFailure:
        entity, field = self.operand.place(scope)
        what = self.operand.describe(scope.subject)
        if self._is_whole_entity:
            entity, field, what = new.entity, new.field, f"{new.entity}.{new.field}"
        move = f"{what} would go from {show(old)} to {show(new.value)}"
        help = self._help(old, new.value)
        if entity and scope.after.entity(entity) is None:
            clearing = "" if field == ID else f", clearing its {field} of {show(old)}"
            move = f"{entity} would be deleted{clearing}"
        elif entity and scope.before.entity(entity) is None and isinstance(self, Unchanged):
            help = "to exempt new entities, add the guard {type: exists, field: $id, at: before}"
        demand = self._demand(old) if wanted else "must not"
        expected = self._expected(old) if wanted else ABSENT
        return CheckFailure(
            f"{move}, but {demand}", entity, field, new, expected, to_json(new.value), help
        )


def _paired(
    olds: list[FieldValue], news: list[FieldValue]
) -> Iterator[tuple[FieldValue, FieldValue]]:
    """Through a set, each member is held against itself; one that joins or leaves, against null."""
    if len(olds) == len(news) == 1:
        yield olds[0], news[0]
        return
    old_of, new_of = ({reading.entity: reading for reading in side} for side in (olds, news))
    for entity, either in (old_of | new_of).items():
        null = either._replace(value=None)
        yield old_of.get(entity, null), new_of.get(entity, null)


def _field_moves(
    scope: Scope, old: FieldValue, new: FieldValue
) -> Iterator[tuple[Value, FieldValue]]:
    entity_id = new.entity or ""
    if (old.value is None) != (new.value is None):
        was, now = (None, entity_id) if old.value is None else (entity_id, None)
        yield was, FieldValue(now, entity_id, ID)
        return
    earlier, later = old.value or {}, new.value or {}
    for name in sorted(earlier.keys() | later.keys()):
        field = scope.schema.field(entity_id, name)
        if not (field.same if field else same)(earlier.get(name), later.get(name)):
            yield earlier.get(name), FieldValue(later.get(name), entity_id, name)


class Unchanged(StepCheck):
    """Holds if nothing moved."""

    def build(self) -> Test:
        if self._is_whole_entity or not self.operand.is_single:
            return super().build()
        evaluate = self.operand.evaluate
        return lambda scope: same(evaluate(scope.earlier), evaluate(scope))

    def _allows(self, old: Value, new: Value) -> bool:
        return False

    def _demand(self, old: Value) -> str:
        return "must stay as it is"


@dataclass(frozen=True)
class Monotonic(StepCheck):
    """Holds if a number, a time or a set only grows, or only shrinks."""

    grows: bool

    def moves(self, scope: Scope) -> Iterator[tuple[Value, FieldValue]]:
        """An unset set is an empty one, but a new entity's may start with any members."""
        for old, new in super().moves(scope):
            is_unset_set = old is None and isinstance(new.value, list)
            existed = is_unset_set and scope.before.entity(new.entity or "") is not None
            yield [] if existed else old, new

    def _allows(self, old: Value, new: Value) -> bool:
        if old is None:
            return True
        if isinstance(old, list):
            smaller, larger = (old, members(new)) if self.grows else (members(new), old)
            return is_subset(smaller, larger)
        return order(new, old) == (1 if self.grows else -1)

    def _demand(self, old: Value) -> str:
        return f"may only {'grow' if self.grows else 'shrink'}"


@dataclass(frozen=True)
class Transition(StepCheck):
    """Holds if a value takes only allowed steps.

    `allowed` is keyed by a state's identity. A first value is a step from null.
    """

    allowed: Mapping[str, list[Value]]
    # Every state that is named, but null, in the order written.
    states: tuple[Value, ...]

    @property
    def literals(self) -> Sequence[Value]:
        return self.states

    def step(self, old: Value, new: Value) -> Check:
        """Make the check that its field, which must be a path, goes from `old` to `new`."""
        path = self.operand
        assert isinstance(path, Path)
        was = Equals(replace(path, before=True), Constant(old))
        checks = Not(Unchanged(path)), was, Equals(path, Constant(new))
        return Combination(checks, needs_all=True)

    def _allows(self, old: Value, new: Value) -> bool:
        if old is None and identity(None) not in self.allowed:
            return True
        return has_member(self._next(old), new)

    def _demand(self, old: Value) -> str:
        if not self._next(old):
            return f"{show(old)} is final"
        return f"may only {'start as' if old is None else 'go to'} {show(self._next(old))}"

    def _expected(self, old: Value) -> Value:
        return to_json(self._next(old))

    def _help(self, old: Value, new: Value) -> str | None:
        if new is None:
            return f"clearing or deleting is a step to null, which {show(old)} does not list"
        return None

    def _next(self, old: Value) -> list[Value]:
        return self.allowed.get(identity(old), [])

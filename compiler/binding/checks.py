"""Bind the checks of one rule."""

from collections.abc import Callable
from typing import NamedTuple

from canonlog.compiler.binding.operands import Frame, OperandBinder, allow_only
from canonlog.compiler.binding.types import NUMBER
from canonlog.compiler.diagnostics import Location, mistake
from canonlog.compiler.fields import NUMERIC, TIMES, Field
from canonlog.compiler.language.expressions import ExpressionBinder
from canonlog.compiler.language.source import Source, conjuncts
from canonlog.compiler.rules.aggregates import Unique
from canonlog.compiler.rules.checks import (
    Combination,
    Contains,
    Equals,
    Exists,
    In,
    Not,
    Range,
    all_of,
)
from canonlog.compiler.rules.operands import Constant
from canonlog.compiler.rules.steps import Monotonic, Transition, Unchanged
from canonlog.compiler.rules.tree import Check, Operand
from canonlog.compiler.spec import GROWING, CheckSpec, OperandSpec
from canonlog.compiler.state import ID
from canonlog.compiler.values import Value, identity, members, order, show

IN_A_RULE = {"roll": "only the do of an action or a trigger rolls dice"}

_STEP_TYPES = ("unchanged", "changed", "transition", "monotonic")

# The keys of which a type of check needs at least one, and those that it may also have.
_NEEDED_KEYS = {
    **{name: ["value"] for name in ("equals", "not_equals", "contains", "not_contains")},
    "range": ["min", "max"],
    "in": ["values"],
    "transition": ["allowed"],
    "count": ["value", "min", "max"],
}
_OPTIONAL_KEYS = {"transition": ["initial"], "monotonic": ["direction"], "count": ["where"]}


class _Part(NamedTuple):
    """A check whose `field` is bound, and whose other keys are still to be."""

    spec: CheckSpec
    operand: Operand
    field: Field | None
    frame: Frame
    at: Location

    @property
    def member(self) -> Field | None:
        return self.field and self.field.member


class CheckBinder(OperandBinder):
    """Turns the written checks of one rule into nodes of the rule tree."""

    def conditions(self, spec: str | CheckSpec, frame: Frame, at: Location) -> list[Check]:
        """Bind a structured check, or each part of an expression that `and` joins."""
        if isinstance(spec, CheckSpec):
            return [self.check(spec, frame, at)]
        source, node = Source.expression(spec, at)
        binder = ExpressionBinder(self, source, IN_A_RULE, frame.subject)
        return [binder.check(part) for part in conjuncts(node)]

    def check(self, spec: CheckSpec, frame: Frame, at: Location) -> Check:
        if spec.type is None:
            return self._combination(spec, frame, at)
        require_keys(spec, at)
        frame = self.enter(spec, frame, at)
        if spec.type == "unique":
            return self.unique(spec, frame, at, None)
        if spec.type in _STEP_TYPES:
            if frame.before:
                raise mistake(at, f"{spec.type} reads both states, so it cannot be at: before")
            self.read_before(frame, at)
            self.judged_each_change |= spec.type in ("changed", "transition")
        if spec.field is None:
            return self._count(spec, frame, at)
        whole = spec.type.endswith("changed")
        operand, field = self.source(spec.field, frame, (*at, "field"), may_be_whole=whole)
        check = _BUILDERS[spec.type](self, _Part(spec, operand, field, frame, at))
        if frame.is_sought and spec.type in ("range", "in"):
            # They hold on null, and a missing value is not what the claim is looking for.
            return all_of([Exists(operand), check])
        return check

    def unique(
        self, spec: CheckSpec, frame: Frame, at: Location, guards: tuple[Check, ...] | None
    ) -> Unique:
        """Bind a `unique` check. `guards` is None unless it is a constraint's whole check."""
        if not frame.subject or frame.subject.is_one_id or frame.anchor:
            raise mistake(at, 'unique needs a glob as its "object"')
        if not isinstance(spec.field, str) or spec.field.endswith(ID) or frame.before:
            raise mistake((*at, "field"), "unique needs a field or a path, read as it is now")
        path, _ = self.path(spec.field, frame, (*at, "field"))
        self.unique_fields.add(path.fields[-1])
        return Unique(path, frame.subject, guards or (), is_whole_check=guards is not None)

    def _combination(self, spec: CheckSpec, frame: Frame, at: Location) -> Check:
        key = "not" if spec.not_ else "any" if spec.any else "all" if spec.all else None
        if key is None:
            raise mistake(at, 'a check needs a "type", or one of any, all and not')
        allow_only(spec, [key, "object", "at"], show(key), at)
        frame = self.enter(spec, frame, at)
        if key == "not" and frame.is_sought is not None:
            frame = frame._replace(is_sought=not frame.is_sought)
        parts = self.checks(spec.not_ or spec.any or spec.all, frame, (*at, key))
        return Not(parts[0]) if key == "not" else Combination(parts, needs_all=key == "all")

    def _count(self, spec: CheckSpec, frame: Frame, at: Location) -> Check:
        counted = OperandSpec.model_construct(count=spec.object, where=spec.where)
        part = _Part(spec, self.total(counted, frame, at), NUMBER, frame, at)
        if "value" not in spec.model_fields_set:
            return self._range(part)
        allow_only(spec, ["type", "object", "at", "where", "value"], "a count with a value", at)
        return self._equals(part)

    def _key(self, part: _Part, key: str, like: Field | None) -> Operand:
        return self.value(getattr(part.spec, key), like, part.frame, (*part.at, key))

    def _equals(self, part: _Part) -> Check:
        value = self._key(part, "value", part.field)
        return Equals(part.operand, value, part.spec.type != "not_equals")

    def _contains(self, part: _Part) -> Check:
        if part.field and not part.field.is_many:
            message = f"{part.field.name} is not a set, so it has no members"
            raise mistake((*part.at, "field"), message, "text is never searched", "wrong-type")
        if isinstance(part.spec.value, list):
            message = f"{part.spec.type} takes one member, not a list"
            raise mistake((*part.at, "value"), message, "combine several with any or all")
        value = self._key(part, "value", part.member)
        return Contains(part.operand, value, part.spec.type == "contains")

    def _in(self, part: _Part) -> Check:
        at = (*part.at, "values")
        values = [self.literal(value, part.member, at) for value in part.spec.values or []]
        return In(part.operand, Constant(values))

    def _range(self, part: _Part) -> Check:
        _require_order(part, part.member)
        low, high = (self._key(part, key, part.member) for key in ("min", "max"))
        fixed = [b.value for b in (low, high) if isinstance(b, Constant) and b.value is not None]
        for bound in fixed:
            if order(bound, bound) is None:
                raise mistake(part.at, f"the bound {show(bound)} is neither a number nor a date")
        if len(fixed) == 2 and order(*fixed) not in (-1, 0):
            raise mistake(part.at, f"nothing is from {show(fixed[0])} to {show(fixed[1])}")
        return Range(part.operand, low, high)

    def _monotonic(self, part: _Part) -> Check:
        _require_order(part, part.field)
        return Monotonic(part.operand, grows=part.spec.direction in GROWING)

    def _transition(self, part: _Part) -> Check:
        def states(values: Value, *keys: str) -> list[Value]:
            return [self.literal(value, part.field, (*part.at, *keys)) for value in values]

        allowed, named = {}, []
        for key, following in (part.spec.allowed or {}).items():
            meanings = states(_meanings(key, part.field), "allowed", key)
            named.append(meanings[-1])
            for state in meanings:
                allowed[identity(state)] = states(members(following), "allowed", key)
        if part.spec.initial is not None:
            allowed[identity(None)] = states(members(part.spec.initial), "initial")
        named += (state for following in allowed.values() for state in following)
        distinct = {identity(state): state for state in named if state is not None}
        return Transition(part.operand, allowed, tuple(distinct.values()))


_BUILDERS: dict[str, Callable[[CheckBinder, _Part], Check]] = {
    "equals": CheckBinder._equals,
    "not_equals": CheckBinder._equals,
    "contains": CheckBinder._contains,
    "not_contains": CheckBinder._contains,
    "range": CheckBinder._range,
    "in": CheckBinder._in,
    "exists": lambda _, part: Exists(part.operand),
    "unchanged": lambda _, part: Unchanged(part.operand),
    "changed": lambda _, part: Not(Unchanged(part.operand)),
    "transition": CheckBinder._transition,
    "monotonic": CheckBinder._monotonic,
}


def require_keys(spec: CheckSpec, at: Location) -> None:
    """Raise Invalid if a check lacks a key that its type needs, or has one that it may not."""
    needed, optional = (keys.get(str(spec.type), []) for keys in (_NEEDED_KEYS, _OPTIONAL_KEYS))
    own = "object" if spec.type == "count" else "field"
    if spec.type == "count" and spec.field is not None:
        help = "for each entity, use type: range on {size: SET} or {count: GLOB, by: REF_FIELD}"
        raise mistake((*at, "field"), 'count takes no "field": it counts entities', help)
    allow_only(spec, ["type", "object", "at", own, *needed, *optional], str(spec.type), at)
    if not getattr(spec, own):
        raise mistake(at, f'{spec.type} needs "{own}"')
    if needed and not spec.model_fields_set.intersection(needed):
        raise mistake(at, f"{spec.type} needs {' or '.join(map(show, needed))}")


def _require_order(part: _Part, field: Field | None) -> None:
    if field is None or field.is_many or field.kind in (*NUMERIC, *TIMES):
        return
    if not field.values or any(order(value, field.values[0]) is None for value in field.values):
        message = f"{part.spec.type} needs a number or a date, and {field.name} is neither"
        raise mistake((*part.at, "field"), message, code="wrong-type")


def _meanings(key: str, field: Field | None) -> list[Value]:
    """A mapping's keys are text, but the states that they stand for may not be."""
    parsed = {"null": None, "true": True, "false": False}.get(key, NUMBER.load(key))
    if field is None:
        return [key, parsed]
    is_text = field.kind == "text" and parsed is not None
    if is_text or key in field.values:
        return [key]
    return [parsed]

"""Gather the `Evidence` of a check that has failed. Nothing here runs while a check holds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from itertools import islice, pairwise, product
from typing import Any, TypeAlias

from msgspec import structs

from canonlog.compiler.diagnostics import Diagnostic, Fault
from canonlog.compiler.evidence import Evidence, Relation, Statement
from canonlog.compiler.rules.aggregates import Quantifier, Total, Unique
from canonlog.compiler.rules.checks import (
    Among,
    Contains,
    Equals,
    Exists,
    In,
    Inequality,
    Predicate,
    Range,
)
from canonlog.compiler.rules.operands import Attribute, Caller, Path, field_value
from canonlog.compiler.rules.steps import Monotonic, StepCheck, Transition
from canonlog.compiler.rules.tree import Check, FieldValue, Operand, RuleNode, Scope, WorkBudget
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.state import ID, State, name_key
from canonlog.compiler.values import Value, has_member, is_number, members, same, to_json, without

_Place: TypeAlias = tuple[str, str]
_Remedy: TypeAlias = tuple[Statement, ...]

_MAX_FACTS = 8
_MAX_REMEDIES = 3
_MAX_MEMBERS = 3
_MAX_NAMES = 40
_NAME_LENGTH = 200
_MAYBE_ID = re.compile(r"""[\w-]+:[^\s,;()\[\]"]+""")
# For each sign, what it asks for, and what its failing does.
_RELATIONS: dict[str, tuple[Relation, Relation]] = {
    "<": ("less than", "at least"),
    "<=": ("at most", "more than"),
    ">": ("more than", "at most"),
    ">=": ("at least", "less than"),
}


def explained(
    found: Diagnostic,
    reason: str,
    check: Check | None,
    scope: Scope,
    guards: Sequence[Check] = (),
    help: str | None = None,
) -> Diagnostic:
    """Add its evidence to the diagnostic of a check. `reason` and `help` are what that replaces."""
    gatherer, evidence = (
        _Gatherer(structs.replace(scope, work=scope.work and WorkBudget())),
        Evidence(),
    )
    # A check that could not be worked out has no facts, and its message says why.
    with suppress(Fault):
        evidence = structs.replace(gatherer.evidence(check, guards), reason=reason, help=help)
    return with_names(replace(found, evidence=evidence), scope.after, scope.start or scope.before)


def stale_claim(found: Diagnostic, scope: Scope) -> Diagnostic:
    """Add its evidence to the diagnostic of a wrong `from`: what is so, and what was claimed."""
    gatherer, place = _Gatherer(scope), (found.object or "", found.field or "")
    since = astuple(found.set_by) if found.set_by else None
    actual = gatherer.statement(place, found.actual, since=since)
    claimed = gatherer.statement(place, found.expected, is_new=True)
    evidence = Evidence(found.message, facts=(actual, claimed))
    return with_names(replace(found, evidence=evidence), scope.after)


def with_names(found: Diagnostic, *states: State) -> Diagnostic:
    """Add the names of the entities that a diagnostic mentions, as the first state has them."""
    evidence = found.evidence or Evidence()
    statements = [*evidence.facts, *(each for remedy in evidence.remedies for each in remedy)]
    ids = [i for s in statements for i in (s.entity, *members(s.value)) if isinstance(i, str)]
    for word in _MAYBE_ID.findall(f"{found.message} {found.help or ''}"):
        parts = word.rstrip(":").split(".")
        ids += (".".join(parts[:end]) for end in range(1, len(parts) + 1))
    named = ((i, _name(i, states)) for i in islice(dict.fromkeys(ids), _MAX_NAMES))
    names = {entity_id: name for entity_id, name in named if name}
    return replace(found, evidence=structs.replace(evidence, names=names))


def _name(entity_id: str, states: Iterable[State]) -> str | None:
    """With the ID, where another entity has that name too."""
    for state in states:
        if isinstance(name := (state.entity(entity_id) or {}).get("name"), str) and name.strip():
            is_shared = len(list(islice(state.find(name_key(name)), 2))) > 1
            name = name if len(name) <= _NAME_LENGTH else f"{name[:_NAME_LENGTH]}…"
            return f"{name} ({entity_id})" if is_shared else name
    return None


class _Gatherer:
    def __init__(self, scope: Scope) -> None:
        self._scope, self._start = scope, scope.start or scope.before

    def evidence(self, check: Check | None, guards: Sequence[Check]) -> Evidence:
        tests = list(self._deciding(check, True)) if check else []
        facts = [fact for test in tests for fact in self._facts(*test)]
        reasons = (test for guard in guards for test in self._deciding(guard, False))
        facts += (f for test, _ in reasons for f in self._facts(test, None) if self._tells(f))
        facts = [fact for index, fact in enumerate(facts) if fact not in facts[:index]]
        # What the transaction does is never what is left out.
        new = [fact for fact in facts if fact.is_new][: _MAX_FACTS // 2]
        old = [fact for fact in facts if not fact.is_new][: _MAX_FACTS - len(new)]
        computed = (
            failure.message
            for test, wanted in tests
            if self._is_computed(test)
            for failure in test.failures(self._scope, wanted)
        )
        return Evidence(
            facts=(*old, *new),
            remedies=tuple(self._remedies(check, True)) if check else (),
            computed=tuple(islice(computed, _MAX_MEMBERS)),
        )

    def statement(self, place: _Place, value: Value = None, **more: Any) -> Statement:
        field = self._scope.schema.field(*place)
        typed = {"says": field.says, "kind": field.kind, "is_many": field.is_many} if field else {}
        return structs.replace(Statement(*place, to_json(value)), **typed, **more)

    def _deciding(self, check: Check, wanted: bool) -> Iterator[tuple[Check, bool]]:
        """The single tests because of which a check does not come out as `wanted`."""
        if check.holds(self._scope) != wanted:
            parts, _ = check.split(wanted)
            yield from (test for part in parts for test in self._deciding(*part))
            yield from [] if parts else [(check, wanted)]

    def _tells(self, fact: Statement) -> bool:
        """Of what makes a rule apply, only what is so and was written is worth telling."""
        field = self._scope.schema.field(fact.entity, fact.field)
        is_so = (fact.holds or fact.is_new) and fact.value not in (None, [])
        return is_so and not (field and field.derived)

    def _is_computed(self, test: Check) -> bool:
        if not isinstance(test, Predicate) or _is_field(test.operand):
            return isinstance(test, Unique)
        values = (reading.value for reading in test.operand.read(self._scope))
        return isinstance(test.operand, Caller) or any(map(is_number, values))

    def _facts(self, test: Check, wanted: bool | None) -> Iterator[Statement]:
        """Of the fields that a test reads. Only a test that is `wanted` has members at fault."""
        readings, asked = list(self._readings(test)), dict(self._memberships(test))
        if wanted is not None and isinstance(test, Quantifier | StepCheck):
            sources = [failure.source for failure in test.failures(self._scope, wanted)]
            readings += sources[:_MAX_MEMBERS]
        # A field that is only part of a sum or a list tells nothing by being empty.
        compared = (test.operand, test.against) if isinstance(test, Predicate) else ()
        direct = {_place(r) for each in compared if _is_field(each) for r in each.read(self._scope)}
        for place in dict.fromkeys(filter(None, map(_place, readings))):
            if place in asked:
                yield self._membership(place, asked[place])
            else:
                history = self._history(place)
                yield from (
                    f for f in history if f.value is not None or f.is_new or place in direct
                )

    def _readings(self, node: RuleNode) -> Iterator[FieldValue]:
        """What depends on a loop's own name reads as nothing, so its members are left out."""
        if isinstance(node, Total | Unique):
            return
        for part in node.parts:
            yield from self._readings(part)
        for step in node.fields_read(self._scope) if isinstance(node, Operand) else ():
            yield from step[:_MAX_MEMBERS]

    def _memberships(self, test: Check) -> Iterator[tuple[_Place, Value]]:
        """Each set that a test looks in, and what it looks for."""
        if not isinstance(test, Contains | Among):
            return
        collection, member = test.operand, test.against
        if isinstance(test, Among):
            collection, member = member, collection
        sets = collection.read(self._scope) if _is_field(collection) else []
        for held, sought in product(sets, member.read(self._scope)[:1]):
            if (place := _place(held)) and not held.is_cut and sought.value is not None:
                yield place, sought.value

    def _membership(self, place: _Place, member: Value) -> Statement:
        was, now = (has_member(members(v), member) for v in self._values(place)[::2])
        return self.statement(place, member, holds=now, is_new=was != now)

    def _values(self, place: _Place) -> list[Value]:
        states = self._start, self._scope.before, self._scope.after
        return [field_value(self._scope.schema, state, *place) for state in states]

    def _history(self, place: _Place) -> Iterator[Statement]:
        """What a field held at the start, and each value that it has been given since."""
        first, _, last = values = self._values(place)
        if place[1] == ID:
            yield from [self.statement(place, is_new=True)] if first and not last else []
        elif all(same(first, value) for value in values):
            yield self._settled(place, first)
        elif isinstance(first, list) or isinstance(last, list):
            for moved, is_gained in _moved(first, last):
                yield self.statement(place, moved, holds=is_gained, is_new=True)
        else:
            yield from [] if first is None else [self._settled(place, first)]
            steps = (new for old, new in pairwise(values) if not same(old, new))
            yield from (self.statement(place, new, is_new=True) for new in steps)

    def _settled(self, place: _Place, value: Value) -> Statement:
        set_by = self._start.set_by(*place)
        return self.statement(place, value, since=astuple(set_by) if set_by else None)

    def _remedies(self, check: Check, wanted: bool) -> list[_Remedy]:
        """The first few ways to have a check come out as `wanted`. There may be none to tell."""
        parts, needs_all = check.split(wanted)
        if not parts:
            return list(islice(self._meeting(check, wanted), _MAX_REMEDIES))
        each = [self._remedies(*part) for part in parts if part[0].holds(self._scope) != part[1]]
        together = (tuple(s for remedy in chosen for s in remedy) for chosen in product(*each))
        ways = together if needs_all else (remedy for remedies in each for remedy in remedies)
        return list(islice(ways, _MAX_REMEDIES))

    def _meeting(self, test: Check, wanted: bool) -> Iterator[_Remedy]:
        if isinstance(test, StepCheck) and wanted:
            yield from filter(None, [tuple(islice(self._steps_allowed(test), _MAX_MEMBERS))])
        if not isinstance(test, Predicate):
            return
        holds = wanted == test.positive
        if sets := list(self._memberships(test))[:_MAX_MEMBERS]:
            yield tuple(self.statement(place, member, holds=holds) for place, member in sets)
            return
        misses = list(islice(test.misses(self._scope, wanted), 2))
        if len(misses) != 1:
            return
        [(reading, against)] = misses
        if (place := _can_change(test.operand, reading)) and not reading.is_member:
            yield from filter(None, [tuple(self._demands(test, place, against, holds))])
        if isinstance(test, Equals) and holds and reading.value is not None:
            places = (_can_change(test.against, r) for r in test.against.read(self._scope)[:1])
            yield from ((self.statement(place, reading.value),) for place in filter(None, places))

    def _demands(
        self, test: Predicate, place: _Place, against: list[Value], holds: bool
    ) -> Iterator[Statement]:
        field = self._scope.schema.field(*place)
        match test:
            case Exists() if field and field.kind == "bool":
                yield self.statement(place, holds)
            case Exists():
                yield self.statement(place, holds=not holds)
            case Equals():
                yield self.statement(place, against[0], holds=holds)
            case In() | Among():
                yield self.statement(place, against, holds=holds, relation="one of")
            case Inequality() if against[0] is not None:
                yield self.statement(place, against[0], relation=_RELATIONS[test.sign][not holds])
            case Range() if holds:
                bounds = zip(("at least", "at most"), against, strict=True)
                yield from (
                    self.statement(place, b, relation=r) for r, b in bounds if b is not None
                )

    def _steps_allowed(self, test: StepCheck) -> Iterator[Statement]:
        for failure in test.failures(self._scope):
            if not (place := _place(failure.source)):
                continue
            (_, old, new), allowed = self._values(place), members(failure.expected)
            if isinstance(test, Transition) and (states := [s for s in allowed if s is not None]):
                yield self.statement(place, states, relation="one of")
            elif isinstance(old, list) or isinstance(new, list):
                for moved, is_gained in _moved(old, new):
                    if not isinstance(test, Monotonic) or test.grows != is_gained:
                        yield self.statement(place, moved, holds=not is_gained, relation="stays")
            elif isinstance(test, Monotonic):
                yield self.statement(place, old, relation="at least" if test.grows else "at most")
            elif place[1] != ID or old:
                yield self.statement(place, old, relation="stays")


def _moved(old: Value, new: Value) -> Iterator[tuple[list[Value], bool]]:
    """The members that a set gained, and those that it lost."""
    had, has = members(old), members(new)
    for moved, is_gained in ((without(has, had), True), (without(had, has), False)):
        if moved:
            yield moved, is_gained


def _is_field(operand: Operand) -> bool:
    return isinstance(operand, Path | Attribute)


def _place(reading: FieldValue) -> _Place | None:
    entity, name = reading.entity, reading.field
    return (entity, name) if entity and name and name != ANY_FIELD else None


def _can_change(operand: Operand, reading: FieldValue) -> _Place | None:
    """The field that was read, unless the way to it was cut, or it is the entity's own ID."""
    is_open = _is_field(operand) and not reading.is_cut and reading.field != ID
    return _place(reading) if is_open else None

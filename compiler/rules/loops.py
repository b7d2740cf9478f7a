"""Going through a collection, or through the entities of a type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.ids import Glob, type_of
from canonlog.compiler.index import ID, reference_key
from canonlog.compiler.rules.checks import Check, Finding, Test
from canonlog.compiler.rules.expressions import Expression
from canonlog.compiler.rules.operands import Evaluator, Operand, Reading
from canonlog.compiler.rules.scope import Scope, Work
from canonlog.compiler.rules.watches import Everyone, Forward, Only, Route, Watch
from canonlog.compiler.state import State
from canonlog.compiler.values import Ordered, Value, in_order, members


class Link(NamedTuple):
    """A loop's test that the index can answer: `fields` lead from an entity to one of `targets`."""

    fields: tuple[str, ...]
    targets: Operand
    # It is a test of equality with what may be null, which entities with no such link then pass.
    matches_null: bool
    # From a target back to those who seek it.
    ways_back: tuple[Route, ...]


@dataclass(frozen=True)
class Entities(Expression):
    """The entities of a type; with a link, only those that may pass its test."""

    type: str
    before: bool = False
    link: Link | None = None

    def build(self) -> Evaluator:
        prefix, before, link = f"{self.type}:", self.before, self.link
        targets = link.targets.evaluate if link else None

        def find(scope: Scope) -> Ordered:
            state = scope.before if before else scope.after
            if link and targets and ((sought := targets(scope)) or not link.matches_null):
                return Ordered(self._referrers(state, link.fields, members(sought)))
            return Ordered(state.ids(prefix))

        return find

    def watches(self) -> Iterable[Watch]:
        return [Watch(ID, route) for route in self.routes()]

    def routes(self) -> Iterable[Route]:
        own = Only(Glob(f"{self.type}:*"))
        if self.link is None or not self.link.ways_back:
            return [(own, Everyone())]
        forward = [Forward(name, self.link.matches_null) for name in self.link.fields]
        return [(own, *forward, *route) for route in self.link.ways_back]

    def _referrers(self, state: State, fields: tuple[str, ...], found: list[Value]) -> list[str]:
        for name in reversed(fields):
            keys = (reference_key(target) for target in found if isinstance(target, str))
            found = sorted({holder for key in keys for holder in state.find(key, name)})
        return [entity_id for entity_id in found if type_of(entity_id) == self.type]


@dataclass(frozen=True)
class Loop:
    """One `for`, with its `if`s. Several names go through as many sources side by side."""

    names: tuple[str, ...]
    sources: tuple[Operand, ...]
    conditions: tuple[Check, ...] = ()

    def rows(self, scope: Scope) -> Iterator[dict[str, Value]]:
        """What the names stand for, each time round."""
        columns = [in_order(source.evaluate(scope)) for source in self.sources]
        return (dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=False))

    def scopes(self, outer: Iterable[Scope]) -> Iterator[Scope]:
        for scope in outer:
            work = scope.work or Work()
            for row in self.rows(scope):
                work.spend()
                inner = scope._replace(names={**scope.names, **row}, work=work)
                if all(condition.holds(inner) for condition in self.conditions):
                    yield inner


def scopes_in(loops: tuple[Loop, ...], scope: Scope) -> Iterable[Scope]:
    """One for each time round the innermost loop."""
    start: Iterable[Scope] = [scope]
    return reduce(lambda outer, loop: loop.scopes(outer), loops, start)


def _parts(loops: tuple[Loop, ...]) -> list[Operand | Check]:
    sources = (source for loop in loops for source in loop.sources)
    return [*sources, *(condition for loop in loops for condition in loop.conditions)]


def flat(values: Iterable[Value]) -> Ordered:
    """Raises a Fault for a list within the list, which could hold itself over and over."""
    result = Ordered(values)
    if any(isinstance(value, list) for value in result):
        raise Fault("wrong-type", "a list cannot hold another")
    return result


@dataclass(frozen=True)
class Comprehension(Expression):
    loops: tuple[Loop, ...]
    element: Operand

    @property
    def parts(self) -> Iterable[Operand | Check]:
        return [*_parts(self.loops), self.element]

    def build(self) -> Evaluator:
        loops, element = self.loops, self.element.evaluate
        return lambda scope: flat(map(element, scopes_in(loops, scope)))

    def routes(self) -> Iterable[Route]:
        return self.element.routes()


@dataclass(frozen=True)
class Quantifier(Check):
    """`all(...)` or `any(...)`, whose evidence is that of the members which decide it."""

    text: str
    loops: tuple[Loop, ...]
    check: Check
    needs_all: bool

    @property
    def parts(self) -> Iterable[Operand | Check]:
        return [*_parts(self.loops), self.check]

    def build(self) -> Test:
        loops, holds, combine = self.loops, self.check.holds, all if self.needs_all else any
        return lambda scope: combine(map(holds, scopes_in(loops, scope)))

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        if self.needs_all != wanted:
            message = f"{self.text} must {'hold' if wanted else 'not hold'}"
            return [Finding(message, scope.subject, None, Reading(None), cause=id(self))]
        return [
            # Two members that fail alike are two faults.
            replace(finding, cause=(repr(inner.names), finding.cause))
            for inner in scopes_in(self.loops, scope)
            if self.check.holds(inner) != wanted
            for finding in self.check.findings(inner, wanted)
        ]

    def watches(self) -> Iterable[Watch]:
        return [watch for part in self.parts for watch in part.watches()]

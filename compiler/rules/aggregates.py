"""Nodes that range over many members or entities: loops, totals and uniqueness."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice

from msgspec import structs

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.rules.checks import Combination, Contains, Equals
from canonlog.compiler.rules.operands import Constant, Expression, Path
from canonlog.compiler.rules.tree import (
    Check,
    CheckFailure,
    Evaluator,
    FieldValue,
    Operand,
    RuleNode,
    Scope,
    Test,
    WorkBudget,
)
from canonlog.compiler.rules.watches import Everyone, Forward, Only, Route, Watch, from_entity
from canonlog.compiler.schema import Glob, Schema, type_of
from canonlog.compiler.state import ID, State, matching, reference_key, value_key
from canonlog.compiler.values import (
    Number,
    Ordered,
    Value,
    add,
    exact,
    has_member,
    identity,
    in_order,
    is_number,
    members,
    show,
    to_json,
)

_MEMBERS_SAMPLED = 6


@dataclass(frozen=True)
class Link:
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
        """Yield what the names stand for, each time round."""
        columns = [in_order(source.evaluate(scope)) for source in self.sources]
        return (dict(zip(self.names, row, strict=True)) for row in zip(*columns, strict=False))

    def scopes(self, outer: Iterable[Scope]) -> Iterator[Scope]:
        """Yield a scope for each time round that passes the conditions."""
        for scope in outer:
            work = scope.work or WorkBudget()
            for row in self.rows(scope):
                work.spend()
                inner = structs.replace(scope, names={**scope.names, **row}, work=work)
                if all(condition.holds(inner) for condition in self.conditions):
                    yield inner


@dataclass(frozen=True)
class _Looping(RuleNode):
    """A node whose other parts stand inside loops."""

    text: str
    loops: tuple[Loop, ...]

    @property
    def parts(self) -> Sequence[RuleNode]:
        sources = (source for loop in self.loops for source in loop.sources)
        conditions = (condition for loop in self.loops for condition in loop.conditions)
        return [*sources, *conditions, *super().parts]

    def operands(self, scope: Scope) -> Iterator[tuple[Operand, Scope]]:
        """For the first few times round, whether or not the loops' conditions hold there."""
        yield from ((source, scope) for source in self.loops[0].sources)
        unfiltered = tuple(replace(loop, conditions=()) for loop in self.loops)
        for inner in islice(_scopes_in(unfiltered, scope), _MEMBERS_SAMPLED):
            yield from RuleNode.operands(self, inner)


def _scopes_in(loops: tuple[Loop, ...], scope: Scope) -> Iterable[Scope]:
    """One for each time round the innermost loop."""
    start: Iterable[Scope] = [scope]
    return reduce(lambda outer, loop: loop.scopes(outer), loops, start)


def flat_list(values: Iterable[Value]) -> Ordered:
    """Make a list. Raises a Fault for a list within it, which could hold itself over and over."""
    result = Ordered(values)
    if any(isinstance(value, list) for value in result):
        raise Fault("wrong-type", "a list cannot hold another")
    return result


@dataclass(frozen=True)
class Comprehension(_Looping, Expression):
    """`[element for ...]`."""

    element: Operand

    def build(self) -> Evaluator:
        loops, element = self.loops, self.element.evaluate
        return lambda scope: flat_list(map(element, _scopes_in(loops, scope)))

    def routes(self) -> Iterable[Route]:
        return self.element.routes()


@dataclass(frozen=True)
class Quantifier(_Looping, Check):
    """`all(...)` or `any(...)`, whose evidence is that of the members which decide it."""

    check: Check
    needs_all: bool

    def build(self) -> Test:
        loops, holds, combine = self.loops, self.check.holds, all if self.needs_all else any
        return lambda scope: combine(map(holds, _scopes_in(loops, scope)))

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        if self.needs_all != wanted:
            message = f"{self.text} must {'hold' if wanted else 'not hold'}"
            return [CheckFailure(message, scope.subject, cause=id(self))]
        return [
            # Two members that fail alike are two faults.
            replace(failure, cause=(repr(inner.names), failure.cause))
            for inner in _scopes_in(self.loops, scope)
            if self.check.holds(inner) != wanted
            for failure in self.check.failures(inner, wanted)
        ]


@dataclass(frozen=True)
class Total(Operand):
    """A sum over entities; with no `amount`, a count of them.

    Without `by` it spans the world, so its value is kept as a running tally under `key`.
    """

    key: str
    over: Glob
    amount: Operand | None
    where: tuple[Check, ...]
    by: str | None = None
    anchor: str | None = None
    before: bool = False
    # Its amount and checks are about the entities that it runs over, and not about the subject.
    parts = ()

    @property
    def is_count(self) -> bool:
        return self.amount is None

    def read(self, scope: Scope) -> list[FieldValue]:
        state = scope.before if self.before else scope.after
        if self.by is None:
            return [FieldValue(state.tally(self.key))]
        group = state.find(reference_key(self.anchor or scope.subject or ""), self.by)
        return [FieldValue(self.sum(scope.schema, state, group))]

    def recount(self, schema: Schema, state: State) -> Number:
        """Work the sum out from every entity."""
        return self.sum(schema, state, matching(state, self.over))

    def sum(self, schema: Schema, state: State, entity_ids: Iterable[str]) -> Number:
        """Add up the shares of some entities."""
        total: Number = 0
        for entity_id in filter(self.over.matches, entity_ids):
            scope = Scope.of(schema, state, entity_id)
            if state.entity(entity_id) is None or not all(c.holds(scope) for c in self.where):
                continue
            for reading in self.amount.read(scope) if self.amount else [FieldValue(1)]:
                if is_number(reading.value):
                    total = add(total, exact(reading.value))
        return total

    def membership(self, scope: Scope) -> Combination:
        """Give the check that an entity of `over` must pass to be counted."""
        checks = list(self.where)
        if self.by:
            link, group = Path((self.by,)), Constant(self.anchor or scope.subject)
            either = Equals(link, group), Contains(link, group)
            checks.append(Combination(either, needs_all=False))
        return Combination(tuple(checks), needs_all=True)

    def member_watches(self) -> list[Watch]:
        """List the watches that lead to entities whose share of the sum may have changed."""
        watches = [Watch(ID), *(watch for check in self.where for watch in check.watches())]
        watches += self.amount.watches() if self.amount else ()
        return [watch.then(Only(self.over)) for watch in watches]

    def watches(self) -> Iterable[Watch]:
        if self.by is None:
            return [watch.then(Everyone()) for watch in self.member_watches()]
        start = from_entity(self.anchor) if self.anchor else ()
        watches = [*self.member_watches(), Watch(self.by, (Only(self.over),))]
        return [watch.then(Forward(self.by), *start) for watch in watches]

    def describe(self, subject: str | None) -> str:
        what = f"the total of {self.amount.describe(None)} over" if self.amount else "the number of"
        group = f" whose {self.by} is {self.anchor or subject}" if self.by else ""
        return f"{what} {'matching ' if self.where else ''}{self.over.pattern}{group}"


@dataclass(frozen=True)
class Unique(Check):
    """Holds if no peer, which matches `among` and passes the guards, has the same value.

    Null clashes with nothing.
    """

    path: Path
    among: Glob
    guards: tuple[Check, ...]
    is_whole_check: bool

    @property
    def parts(self) -> Sequence[RuleNode]:
        return [self.path]

    def build(self) -> Test:
        return lambda scope: next(self._clashes(scope), None) is None

    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        if not wanted:
            message = f"{self.path.describe(scope.subject)} must be shared with another entity"
            return [CheckFailure(message, scope.subject, self.path.dotted)]
        return [
            CheckFailure(
                f"{self.path.describe(scope.subject)} is {show(value)}, "
                f"and so is {self.path.describe(peer)}",
                scope.subject,
                self.path.dotted,
                source,
                actual=to_json(value),
                cause=identity(value),
            )
            for value, peer, source in self._clashes(scope)
        ]

    def watches(self) -> Iterable[Watch]:
        # Peers need no watch: whoever makes a clash has changed, and finds the other. But inside
        # a larger check, that one may be excused and the other not.
        own = list(self.path.watches())
        peers = (watch.then(Only(self.among), Everyone()) for watch in own)
        return own if self.is_whole_check else [*own, *peers]

    def _clashes(self, scope: Scope) -> Iterator[tuple[Value, str, FieldValue]]:
        for reading in self.path.read(scope):
            for value in members(reading.value):
                if clash := next(self._peers_with(value, scope), None):
                    yield value, *clash

    def _peers_with(self, value: Value, scope: Scope) -> Iterator[tuple[str, FieldValue]]:
        *links, last = self.path.fields
        peers = scope.after.find(value_key(value), last)
        for link in reversed(links):
            peers = sorted({p for e in peers for p in scope.after.find(reference_key(e), link)})
        for peer in peers:
            if peer == scope.subject or not self.among.matches(peer):
                continue
            about_peer = scope.about(peer)
            if all(guard.holds(about_peer) for guard in self.guards):
                for reading in self.path.read(about_peer):
                    if has_member(members(reading.value), value):
                        yield peer, reading

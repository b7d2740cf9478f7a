"""Find the edits that would bring a failing check nearer to passing.

The places to edit are those that the check reads. Each edit is only supposed, not compiled: whether
the rules allow it is the next thing to find out.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from msgspec import structs

from canonlog.compiler import (
    ANY_FIELD,
    ID,
    Caller,
    Check,
    Entities,
    Field,
    Glob,
    Operand,
    Scope,
    State,
    Total,
    Unique,
    Value,
    members,
)
from canonlog.engine.fuzz.goals import Subgoal
from canonlog.engine.fuzz.moves import EditGenerator, Edits, MoveEdit
from canonlog.engine.fuzz.sandbox import Sandbox, StatePair

NO_HELP = math.inf

_MAX_OPTIONS = 48
_ENOUGH = 8
_MEMBERS_TRIED = 4
_EDITS_PER_MEMBER = 3


class Remedy(NamedTuple):
    """Edits that may bring a subgoal nearer, and when to make them."""

    edits: Edits
    # Made before the moment in question, rather than as part of it.
    is_earlier: bool
    # What would then remain of the whole subgoal.
    distance: float


@dataclass(frozen=True)
class RemedyFinder:
    """Finds remedies among the places that a check reads."""

    sandbox: Sandbox
    moment: StatePair
    random: Random

    def towards(self, subgoal: Subgoal, test: Subgoal) -> list[Remedy]:
        """List remedies for one of a subgoal's unmet tests."""
        options = list(dict.fromkeys(self._options(test)))
        self.random.shuffle(options)
        now = test.distance(self.moment.scope)
        reads_before = any(node.before for node in test.check.walk())
        remedies: list[Remedy] = []
        for edits in options[:_MAX_OPTIONS]:
            within = self._within(edits)
            helps = test.distance(within) < now
            remedies.append(Remedy(edits, False, subgoal.distance(within) if helps else NO_HELP))
            if edits[-1].op != "caller" and (helps or reads_before):
                earlier = self._earlier(edits)
                if test.distance(earlier) < now:
                    remedies.append(Remedy(edits, True, subgoal.distance(earlier)))
            if sum(remedy.distance == 0 for remedy in remedies) >= _ENOUGH:
                break
        return remedies

    def _within(self, edits: Edits) -> Scope:
        scope = self.moment.scope
        caller = {edit.field: edit.value for edit in edits if edit.op == "caller"}
        after = self.sandbox.supposing(scope.after, edits)
        return structs.replace(scope, after=after, caller={**scope.caller, **caller})

    def _earlier(self, edits: Edits) -> Scope:
        """What the moment itself sets stays as it sets it."""
        scope, touches = self.moment
        lasting = tuple(e for e in edits if e.op != "set" or (e.object, e.field) not in touches)
        before = self.sandbox.supposing(scope.before, edits)
        return structs.replace(
            scope, before=before, after=self.sandbox.supposing(scope.after, lasting)
        )

    def _options(self, test: Subgoal) -> Iterator[Edits]:
        scope = self.moment.scope.about(test.subject)
        hints = self._hints(test.check, scope)
        for operand, inner in test.check.operands(scope):
            yield from self._of_operand(operand, inner, test, hints)

    def _hints(self, test: Check, scope: Scope) -> list[Value]:
        """The values that the test meets on its way."""
        readings = [r for operand, inner in test.operands(scope) for r in operand.read(inner)]
        if isinstance(test, Unique):
            peers = self.sandbox.pool.existing(test.among, scope.after, self.random)
            readings += (r for peer in peers for r in test.path.read(scope.about(peer)))
        return [value for r in readings if r.field != ANY_FIELD for value in members(r.value)]

    def _of_operand(
        self, operand: Operand, scope: Scope, test: Subgoal, hints: list[Value]
    ) -> Iterator[Edits]:
        for places in operand.fields_read(scope):
            for place in places[:_MEMBERS_TRIED]:
                if place.entity and place.field and not place.is_cut:
                    yield from self._at(place.entity, place.field, test, hints)
        if isinstance(operand, Entities):
            yield from self._of_type(operand, scope, test, hints)
        elif isinstance(operand, Total):
            yield from self._of_total(operand, scope, test)
        elif isinstance(operand, Caller) and operand.name != "$now":
            texts = [hint for hint in hints if isinstance(hint, str)]
            callers = self.sandbox.callers.some(texts, self.random)
            values = callers if operand.name == "$by" else [*texts, None, "other"]
            yield from ((MoveEdit("caller", "", operand.name, value),) for value in values)

    def _at(self, entity_id: str, name: str, test: Subgoal, hints: list[Value]) -> Iterator[Edits]:
        scope, pool = self.moment.scope, self.sandbox.pool
        field = scope.schema.field(entity_id, name)
        fields = pool.fields(entity_id) if name == ANY_FIELD else [field] if field else []
        if field and field.derived:
            yield from self._of_derived(entity_id, field, test, hints)
            return
        gaps = test.gaps(scope)
        # Where the moment changes the field, values near either side of that are worth trying.
        is_changed = any((entity_id, each.name) in self.moment.touches for each in fields)
        for state in (scope.after, scope.before) if is_changed else (scope.after,):
            generator = EditGenerator(pool, state, self.random)
            for each in fields:
                yield from generator.of_field(entity_id, each, hints, gaps)
        if name == ID or self.random.randrange(4) == 0:
            yield from EditGenerator(pool, scope.after, self.random).of_existence(entity_id)

    def _of_derived(
        self, entity_id: str, derived: Field, test: Subgoal, hints: list[Value]
    ) -> Iterator[Edits]:
        """A derived field moves only with what it follows from."""
        scope = self.moment.scope.about(entity_id)
        for derivation in self.sandbox.domain.derivations:
            if derivation.field is derived:
                for operand, inner in derivation.operand.operands(scope):
                    yield from self._of_operand(operand, inner, test, hints)

    def _of_type(
        self, entities: Entities, scope: Scope, test: Subgoal, hints: list[Value]
    ) -> Iterator[Edits]:
        """Have an entity come into being, go, or join those that a loop finds by a reference."""
        for entity_id in self._sample(Glob(f"{entities.type}:*"), scope.after):
            yield from EditGenerator(self.sandbox.pool, scope.after, self.random).of_existence(
                entity_id
            )
            if link := entities.link:
                targets = members(link.targets.evaluate(scope))
                yield from self._at(entity_id, link.fields[0], test, targets)

    def _of_total(self, total: Total, scope: Scope, test: Subgoal) -> Iterator[Edits]:
        """Change a member's amount, or have an entity join the members or leave them."""
        state, membership = scope.before if total.before else scope.after, total.membership(scope)
        for entity_id in self._sample(total.over, state):
            yield from EditGenerator(self.sandbox.pool, state, self.random).of_existence(entity_id)
            about = scope.about(entity_id)
            for term, inner in total.amount.operands(about) if total.amount else ():
                yield from self._of_operand(term, inner, test, [])
            if membership.checks:
                still = Scope.of(scope.schema, state, entity_id)
                is_member = state.entity(entity_id) is not None and membership.holds(still)
                yield from self._meeting(Subgoal(membership, entity_id, not is_member), still)

    def _sample(self, glob: Glob, state: State) -> list[str]:
        """A few entities that exist, and one that could."""
        existing = self.sandbox.pool.existing(glob, state, self.random)
        chosen = self.random.sample(existing, min(len(existing), _MEMBERS_TRIED))
        return [*chosen, *self.sandbox.pool.unused(glob, state)]

    def _meeting(self, subgoal: Subgoal, scope: Scope) -> Iterator[Edits]:
        """A few edits that together meet the subgoal, if such are found."""
        edits: Edits = ()
        for _ in range(_EDITS_PER_MEMBER):
            test = self.random.choice(subgoal.unmet_tests(scope) or [subgoal])
            found = replace(self, moment=StatePair(scope, {})).towards(subgoal, test)
            if not found:
                return
            best = min(found, key=lambda remedy: (remedy.distance, self.random.random()))
            edits += best.edits
            if best.distance == 0:
                yield edits
                return
            scope = Scope.of(scope.schema, self.sandbox.supposing(scope.after, best.edits))

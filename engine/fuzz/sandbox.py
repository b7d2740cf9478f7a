"""A copy of a world in memory, from any point of which moves can be tried."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from canonlog.compiler import (
    Change,
    CompileContext,
    Domain,
    Draft,
    Effect,
    Entity,
    Fault,
    Rule,
    Scope,
    State,
    TalliedState,
    Timeline,
    Touches,
    Transaction,
    Value,
    Verdict,
    all_entities,
    effect_touches,
    members,
    replace_entities,
    same,
)
from canonlog.engine.fuzz.callers import Callers
from canonlog.engine.fuzz.links import Links
from canonlog.engine.fuzz.moves import Edits, MoveEdit, SearchMove, Trail
from canonlog.engine.fuzz.value_pool import ValuePool
from canonlog.engine.store import checked_time


class Position(NamedTuple):
    """A state, and the accepted moves that led to it."""

    state: Timeline
    links: Links
    trail: Trail = ()


class StatePair(NamedTuple):
    """What a rule is judged on: one step of a transaction, or the whole of it."""

    scope: Scope
    touches: Touches

    def subjects(self, rule: Rule) -> Iterable[str | None]:
        """List the instances of a rule that it concerns."""
        return rule.subjects_touched(self.touches, self.scope)


class Sandbox:
    """A copy of a world in memory, on which moves are tried."""

    def __init__(
        self,
        domain: Domain,
        state: State,
        claims: Sequence[Rule] = (),
        by: Sequence[str] = (),
        role: str | None = None,
    ) -> None:
        """`state` is read here, and never again. Raises a Fault for an unknown role."""
        self.domain, self.role = domain, role
        limits = domain.require_role(role) if role else None
        self.may_edit = not limits or limits.may_edit
        self.actions = {n: a for n, a in domain.actions.items() if not limits or limits.may_call(n)}
        self._context = CompileContext(checked_time(), role=role, suggests=False)
        rules = (*domain.rules, *claims)
        gone = {i: None for rule in rules for i in rule.named_ids if state.was_deleted(i)}
        copy = Timeline(domain, dict(all_entities(state)) | gone)
        first = Timeline(domain, base=TalliedState(copy, domain))
        self.start = Position(first, Links(first))
        self.pool = ValuePool(domain, rules, state)
        self.callers = Callers(by or ["user"])
        if limits and not by:
            self.callers = Callers.of_role(domain, limits, rules, first)

    def document(self, move: SearchMove) -> dict[str, Any]:
        """Write a move as a transaction for this domain."""
        return move.transaction(with_quotes=self.domain.spec.require_quotes)

    def by(self, move: SearchMove) -> str:
        """Give who submits a move."""
        return str(self._caller(move)["$by"])

    def attempt(self, position: Position, move: SearchMove) -> "TriedMove":
        """Compile a move at a position."""
        caller = self._caller(move)
        transaction = Transaction.model_validate(self.document(move))
        context = replace(self._context, seed=caller["$dice"])
        verdict = position.state.compile(transaction, by=caller["$by"], context=context)
        return TriedMove(position, move, caller, verdict)

    def witnessed(self, move: SearchMove, effect: Effect) -> "TriedMove":
        """Take the effect that a first move had in the world itself, under the world's own dice."""
        state = self.start.state
        after = replace_entities(
            self.domain, state, effect.fold(state.entity), effect_touches(effect)
        )
        return TriedMove(self.start, move, self._caller(move), Verdict((), effect, after.tallies))

    def with_dice(self, move: SearchMove, random: Random) -> SearchMove:
        """Give a move dice of its own. The world's would let a search look ahead."""
        return move.with_caller("$dice", str(random.getrandbits(32))) if self.domain.rolls else move

    def _caller(self, move: SearchMove) -> dict[str, Value]:
        return move.caller(self.callers.usual) | {"$now": self._context.now}

    def supposing(self, state: State, edits: Edits) -> State:
        """Give the state with edits made, whatever the rules say."""
        for edit in edits:
            entity = state.entity(edit.object)
            if edit.op != "caller" and (entity is None) == (edit.op == "create"):
                effect, draft = self._effect(edit, entity), Draft(self.domain, state)
                with suppress(Fault):
                    draft.accept(*draft.propose(effect.fold(state.entity), effect_touches(effect)))
                    draft.refresh()
                state = draft.now
        return state

    def _effect(self, edit: MoveEdit, entity: Entity | None) -> Effect:
        if entity is None:
            return Effect(creates={edit.object: self.domain.schema.defaults(edit.object)})
        if edit.op == "delete":
            return Effect(deletes={edit.object: entity})
        old = entity.get(edit.field)
        if edit.op in ("set", "start"):
            new = list(edit.value) if isinstance(edit.value, tuple) else edit.value
        else:
            others = [member for member in members(old) if not same(member, edit.value)]
            new = [*others, edit.value] if edit.op == "append" else others
        return Effect(changes=(Change(edit.object, edit.field, old, new),))


@dataclass
class TriedMove:
    """A move and its verdict. If only constraints refused it, its moments show what it would do."""

    origin: Position
    move: SearchMove
    caller: Mapping[str, Value]
    verdict: Verdict

    @cached_property
    def result(self) -> Position:
        """The position that the move leads to."""
        state = self.origin.state.after(self.verdict)
        return Position(state, self.origin.links.after(state), (*self.origin.trail, self.move))

    @cached_property
    def whole(self) -> StatePair:
        touches = {place: () for step in self._parts() for place in effect_touches(step)}
        return self._moment(self.origin.state, self.result.state, touches)

    @cached_property
    def steps(self) -> list[StatePair]:
        parts = list(self._parts())
        if len(parts) < 2:
            return [self.whole]
        moments = []
        state: State = self.origin.state
        for part in parts:
            entities, touches = part.fold(state.entity), effect_touches(part)
            after = replace_entities(self.origin.state.domain, state, entities, touches)
            moments.append(self._moment(state, after, touches))
            state = after
        return moments

    def moments(self, *, each_change: bool) -> list[StatePair]:
        """Give the move's single steps, or the whole of it, as rules are judged on them."""
        return self.steps if each_change else [self.whole]

    def _parts(self) -> Iterator[Effect]:
        effect = self.verdict.effect
        yield from [Effect(creates=effect.creates)] if effect.creates else []
        yield from (Effect(changes=(change,)) for change in effect.changes)
        yield from [Effect(deletes=effect.deletes)] if effect.deletes else []

    def _moment(self, before: State, after: State, touches: Touches) -> StatePair:
        start = self.origin.state
        scope = Scope(start.domain.schema, before, after, None, self.caller, start=start)
        return StatePair(scope, touches)

"""A copy of a world in memory, from any point of which moves can be tried."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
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
from canonlog.engine.fuzz.moves import Edits, MoveEdit, SearchMove, Trail
from canonlog.engine.fuzz.value_pool import ValuePool
from canonlog.engine.store import checked_time


class Position(NamedTuple):
    """A state, and the accepted moves that led to it."""

    state: Timeline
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
        self, domain: Domain, state: State, callers: Sequence[str], claims: Sequence[Rule] = ()
    ) -> None:
        """`state` is read here, and never again. The first of `callers` is the usual one."""
        self.domain, self.callers = domain, callers
        self._context = CompileContext(checked_time())
        rules = (*domain.rules, *claims)
        self.pool = ValuePool(domain, rules, state)
        gone = {i: None for rule in rules for i in rule.named_ids if state.was_deleted(i)}
        copy = Timeline(domain, dict(all_entities(state)) | gone)
        self.start = Position(Timeline(domain, base=TalliedState(copy, domain)))

    def document(self, move: SearchMove) -> dict[str, Any]:
        """Write a move as a transaction for this domain."""
        return move.transaction(with_quotes=self.domain.spec.require_quotes)

    def attempt(self, position: Position, move: SearchMove) -> "TriedMove":
        """Compile a move at a position."""
        caller = move.caller(self.callers[0])
        transaction = Transaction.model_validate(self.document(move))
        verdict = position.state.compile(transaction, by=caller["$by"], context=self._context)
        return TriedMove(position, move, caller | {"$now": self._context.now}, verdict)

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
        return Position(self.origin.state.after(self.verdict), (*self.origin.trail, self.move))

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

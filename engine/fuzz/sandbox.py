"""A copy of a world in memory, from any point of which moves can be tried."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from canonlog.compiler import (
    ID,
    Counted,
    Domain,
    Draft,
    Effect,
    Empty,
    Entity,
    Fault,
    Layer,
    Occasion,
    Rule,
    Scope,
    State,
    Touches,
    Transaction,
    Value,
    Verdict,
    Watchlist,
    all_entities,
    compile_transaction,
    members,
    same,
    stepped,
    subjects_due,
)
from canonlog.engine.fuzz.moves import Edit, Move
from canonlog.engine.fuzz.stock import Stock
from canonlog.engine.store import checked_time


class Position(NamedTuple):
    """A state, and the accepted moves that led to it."""

    state: Layer
    trail: tuple[Move, ...] = ()


class Moment(NamedTuple):
    """What a rule is judged on: one step of a transaction, or the whole of it."""

    scope: Scope
    touches: Touches

    def subjects(self, rule: Rule) -> Iterable[str | None]:
        """The instances of the rule that it concerns."""
        readers = Watchlist([(rule, rule.reads)]).readers
        due = readers(self.touches, self.scope.before, self.scope.after)
        return subjects_due(rule, due.get(rule, {}), self.scope)


class Sandbox:
    def __init__(
        self, domain: Domain, state: State, callers: Sequence[str], claims: Sequence[Rule] = ()
    ) -> None:
        """`state` is read here, and never again. The first of `callers` is the usual one."""
        self.domain, self.callers = domain, callers
        self._occasion = Occasion(checked_time())
        rules = (*domain.rules, *claims)
        self.stock = Stock(domain, rules, state)
        gone = {i: None for rule in rules for i in rule.named_ids if state.was_deleted(i)}
        copy = Layer(Empty(), domain.index, dict(all_entities(state)) | gone)
        self.start = Position(Layer(Counted(copy, domain), domain.index))

    def document(self, move: Move) -> dict[str, Any]:
        return move.transaction(with_quotes=self.domain.spec.require_quotes)

    def attempt(self, position: Position, move: Move) -> "Trial":
        caller = move.caller(self.callers[0])
        transaction = Transaction.model_validate(self.document(move))
        verdict = compile_transaction(
            self.domain, position.state, transaction, by=caller["$by"], occasion=self._occasion
        )
        return Trial(self.domain, position, move, caller | {"$now": self._occasion.now}, verdict)

    def supposing(self, state: State, edit: Edit) -> State:
        """The state with an edit made, whatever the rules say."""
        entity = state.entity(edit.object)
        if edit.op == "caller" or (entity is None) != (edit.op == "create"):
            return state
        result: Entity | None
        if entity is None or edit.op == "delete":
            whole = self.domain.schema.defaults(edit.object) if entity is None else entity
            result, names = whole if entity is None else None, [ID, *whole]
        else:
            result = {**entity, edit.field: _value_after(edit, entity.get(edit.field))}
            names = [edit.field]
        draft = Draft(self.domain, state)
        with suppress(Fault):
            draft.accept(
                draft.propose({edit.object: result}, {(edit.object, n): () for n in names})
            )
            draft.refresh()
        return draft.now


def _value_after(edit: Edit, old: Value) -> Value:
    if edit.op in ("set", "start"):
        return list(edit.value) if isinstance(edit.value, tuple) else edit.value
    others = [member for member in members(old) if not same(member, edit.value)]
    return [*others, edit.value] if edit.op == "append" else others


@dataclass
class Trial:
    """A move and its verdict. If only constraints refused it, its moments show what it would do."""

    domain: Domain
    origin: Position
    move: Move
    caller: Mapping[str, Value]
    verdict: Verdict

    @cached_property
    def result(self) -> Position:
        before = self.origin.state
        state = Layer(before.base, self.domain.index)
        state.update(before.entities, before.tallies)
        state.update(self.verdict.effect.fold(before.entity), self.verdict.tallies)
        return Position(state, (*self.origin.trail, self.move))

    @cached_property
    def whole(self) -> Moment:
        touches = {place: () for step in self._parts() for place in _touches(step)}
        return self._moment(self.origin.state, self.result.state, touches)

    @cached_property
    def steps(self) -> list[Moment]:
        parts = list(self._parts())
        if len(parts) < 2:
            return [self.whole]
        moments = []
        state: State = self.origin.state
        for part in parts:
            after = stepped(self.domain, state, part.fold(state.entity), _touches(part))
            moments.append(self._moment(state, after, _touches(part)))
            state = after
        return moments

    def moments(self, *, each_change: bool) -> list[Moment]:
        return self.steps if each_change else [self.whole]

    def _parts(self) -> Iterator[Effect]:
        effect = self.verdict.effect
        yield from [Effect(creates=effect.creates)] if effect.creates else []
        yield from (Effect(changes=(change,)) for change in effect.changes)
        yield from [Effect(deletes=effect.deletes)] if effect.deletes else []

    def _moment(self, before: State, after: State, touches: Touches) -> Moment:
        scope = Scope(self.domain.schema, before, after, None, self.caller, start=self.origin.state)
        return Moment(scope, touches)


def _touches(effect: Effect) -> Touches:
    whole: dict[str, Entity] = {**effect.creates, **effect.deletes}
    places = [(entity_id, name) for entity_id, entity in whole.items() for name in (ID, *entity)]
    return dict.fromkeys([*places, *((c.object, c.field) for c in effect.changes)], ())

"""A transaction under way: each create, change and delete is tried on a draft, and judged."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from canonlog.compiler.creation import Newcomer, create, fresh_id
from canonlog.compiler.diagnostics import Diagnostic, Fault, Location, passes
from canonlog.compiler.dice import Dice
from canonlog.compiler.documents import MAX_VALUES
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Draft, touches_of
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.fields import Field
from canonlog.compiler.index import ID, reference_key
from canonlog.compiler.judge import Judge
from canonlog.compiler.names import AlreadyReported, Resolver
from canonlog.compiler.occasion import Occasion
from canonlog.compiler.operations import operate
from canonlog.compiler.rules.rule import Touches
from canonlog.compiler.rules.scope import Scope, Work
from canonlog.compiler.state import State
from canonlog.compiler.values import Entity, Value, members, show

_REFERRERS_SHOWN = 10


class Stopped(Exception):
    """The transaction cannot go on, for a reason that has been reported."""


class Grounds(NamedTuple):
    """Why the next edits are made: the part of the transaction to blame, and what is recorded."""

    at: Location = ()
    quote: str | None = None
    span: tuple[int, int] | None = None
    cause: str | None = None
    call: int | None = None


class Execution:
    """It is also the `Editor` through which actions and triggers work."""

    def __init__(
        self, domain: Domain, state: State, caller: Mapping[str, Value], occasion: Occasion
    ) -> None:
        self.domain = domain
        self.draft = Draft(domain, state)
        self.judge = Judge(domain, caller, self.draft.start)
        self.dice = Dice(occasion.seed)
        self.diagnostics: list[Diagnostic] = []
        self.grounds = Grounds()
        self._occasion = occasion
        self._work = Work()
        self._refused_ids: set[str] = set()
        self._resolver = Resolver(self.draft.now, self._refused_ids)
        self._creates: dict[str, Entity] = {}
        self._changes: list[Change] = []
        self._deletes: dict[str, Entity] = {}
        self._created_by: dict[str, str] = {}
        self._deleted_by: dict[str, str] = {}
        self._values_recorded = 0

    def effect(self) -> Effect:
        made = self._creates, tuple(self._changes), self._deletes
        effect = Effect(*made, self._created_by, self._deleted_by, tuple(self.dice.rolls))
        return self.draft.with_derived(effect)

    def scope(self, before: State, subject: str | None = None) -> Scope:
        """What a statement reads: the draft as it is at each moment."""
        scope = Scope(self.domain.schema, before, self.draft.now, subject, self.judge.caller)
        return scope._replace(work=self._work, dice=self.dice, start=self.draft.start)

    def report(self, fault: Fault, at: Location, **evidence: Value) -> None:
        if not isinstance(fault, AlreadyReported):
            severity = self.domain.severity(fault.code)
            self.diagnostics.append(fault.at(at, severity=severity, **evidence))

    def add(self, newcomers: Iterable[Newcomer]) -> bool:
        """Create entities as one step. Gives whether all of them were sound."""
        creation = create(self.domain, self.draft.now, newcomers)
        self.diagnostics += creation.diagnostics
        self._refused_ids |= creation.refused_ids
        if creation.refused_ids:
            self.judge.skip(None, ID)
        for entity_id, name in creation.refused_fields:
            self.judge.skip(entity_id, name)
        self._creates |= creation.entities
        self._step(creation.entities, touches_of(creation.entities, creation.places))
        return passes(creation.diagnostics)

    def set(self, entity_id: str, field: Field, new: Value) -> None:
        """Give a field a value that is in its stored form."""
        entity, at = self.draft.now.entity(entity_id) or {}, self.grounds.at
        if field.same(old := entity.get(field.name), new):
            return
        # Each append records the whole set, so many of them cost far more than they look.
        self._values_recorded += len(members(new))
        if self._values_recorded > MAX_VALUES:
            message = f"the changes would record more than {MAX_VALUES:,} values"
            raise Fault("too-large", message, "append many members as one list")
        self._changes.append(Change(entity_id, field.name, old, new, *self.grounds[1:]))
        self._step({entity_id: {**entity, field.name: new}}, {(entity_id, field.name): at})

    def remove(self, places: Mapping[str, Location]) -> bool:
        """Delete entities as one step. Gives whether all of them could be."""
        now = self.draft.now
        doomed = {i: now.entity(i) or {} for i in places if self._can_delete(i, places)}
        if doomed:
            self._deletes |= doomed
            self._step(dict.fromkeys(doomed), touches_of(doomed, places))
        return len(doomed) == len(places)

    def resolve(self, text: str, types: tuple[str, ...] = ()) -> str:
        return self._resolver(text, types)

    def change(self, entity_id: str, name: str, op: str, value: Value) -> None:
        field = self.domain.schema.require_field(entity_id, name).require_writable()
        old = (self.draft.now.entity(entity_id) or {}).get(name)
        self.set(entity_id, field, operate(op, field, old, value, self.resolve))

    def create(self, type_name: str, fields: dict[str, Value]) -> str:
        entity_id = fresh_id(type_name, fields, self.draft.now, self._occasion)
        given = {name: value for name, value in fields.items() if name != "id"}
        if not self.add([Newcomer(entity_id, given, self.grounds.at)]):
            raise Stopped
        self._created_by[entity_id] = self.grounds.cause or ""
        return entity_id

    def delete(self, entity_ids: Sequence[str]) -> None:
        """One that is gone already is passed over, as a loop may meet it twice."""
        existing = [
            i for i in entity_ids if type(i) is str and self.draft.now.entity(i) is not None
        ]
        if not self.remove(dict.fromkeys(existing, self.grounds.at)):
            raise Stopped
        self._deleted_by |= dict.fromkeys(existing, self.grounds.cause or "")

    def refresh(self) -> None:
        self.draft.refresh()

    def _step(self, entities: Mapping[str, Entity | None], touches: Touches) -> None:
        step = self.draft.propose(entities, touches)
        self.diagnostics += self.judge.step(self.draft.now, *step)
        self.draft.accept(step)

    def _can_delete(self, entity_id: str, leaving: Mapping[str, Location]) -> bool:
        holders = self.draft.now.find(reference_key(entity_id))
        staying = (i for i in holders if i not in leaving and self._holds_on(i, entity_id))
        if referrers := list(islice(staying, _REFERRERS_SHOWN)):
            message = f"{entity_id} cannot be deleted: it is referred to by {show(referrers)}"
            help = "change those references in the same transaction"
            fault = Fault("still-referenced", message, help)
            self.report(fault, leaving[entity_id], object=entity_id)
            self.judge.skip(entity_id, ID)
        return not referrers

    def _holds_on(self, holder: str, target: str) -> bool:
        """A derived field lets go by itself."""
        schema = self.domain.schema
        entries = self.domain.index.entries(holder, self.draft.now.entity(holder))
        fields = (name for key, name in entries if key == reference_key(target))
        return not all(schema.is_derived(holder, name) for name in fields)

"""The one filter: a state as a role or a character sees it. What is unseen is not there."""

from collections.abc import Container, Iterable, Iterator

from msgspec import structs

from canonlog.compiler.diagnostics import Fault, SetBy
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import TalliedState
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.fields import Field
from canonlog.compiler.rules.roles import Sight
from canonlog.compiler.rules.tree import Scope
from canonlog.compiler.schema import is_id, type_of
from canonlog.compiler.state import State
from canonlog.compiler.transaction import Observer
from canonlog.compiler.values import Entity, Number, Value, members, same

_ALL, _NONE = Sight(True), Sight(False)


class Viewpoint:
    """A `State` without the entities, fields and references that an observer may not see.

    It keeps nothing, so it follows a state that changes. Raises a Fault for an unknown role. `own`
    are entities that the observer has just written, and so knows of.
    """

    def __init__(
        self, domain: Domain, state: State, observer: Observer, own: Container[str] = ()
    ) -> None:
        self._own = own
        self.domain, self.whole, self.observer = domain, state, observer
        self.role = None if observer.role is None else domain.require_role(observer.role)
        self._schema = domain.schema

    def sees(self, entity_id: str) -> bool:
        """Whether an entity exists and is seen."""
        sight = self._sight(type_of(entity_id))
        if sight.test is False or self.whole.entity(entity_id) is None:
            return False
        return entity_id in self._own or (self.knows(entity_id) and self._passes(sight, entity_id))

    def sees_field(self, entity_id: str, name: str) -> bool:
        """Whether a field of a seen entity is seen."""
        return self._passes(self._field_sight(type_of(entity_id), name), entity_id)

    def sees_every(self, type_name: str, field: str | None = None) -> bool:
        """Whether a type's entities, or a field of those that are seen, are seen in any state."""
        if field is not None:
            return self._field_sight(type_name, field).test is True
        return self._sight(type_name).test is True and not self._known_through(type_name)

    def may_see(self, type_name: str, field: str | None = None) -> bool:
        """Whether some entity of a type, or a field of one, could be seen."""
        sights = [self._sight(type_name), self._field_sight(type_name, field) if field else _ALL]
        return all(sight.test is not False for sight in sights)

    def conditional_types(self) -> set[str]:
        """Give the types of which what is seen can change while the entity does not."""
        sights = self.role.sees.items() if self.role else ()
        tested = {key.partition(".")[0] for key, sight in sights if callable(sight.test)}
        return tested | set(filter(self._known_through, self._schema.types))

    def entity(self, entity_id: str) -> Entity | None:
        if not self.sees(entity_id):
            return None
        return self._seen_part(entity_id, self.whole.entity(entity_id) or {})

    def was_deleted(self, entity_id: str) -> bool:
        return self.sees_every(type_of(entity_id)) and self.whole.was_deleted(entity_id)

    def ids(self, prefix: str = "") -> Iterable[str]:
        if self.role is None:
            return filter(self._is_listed, self.whole.ids(prefix))
        starts = sorted(f"{key}:" for key in self.role.sees if "." not in key)
        fitting = (s for s in starts if s.startswith(prefix) or prefix.startswith(s))
        return (i for start in fitting for i in self._of_type(max(start, prefix, key=len)))

    def find(self, key: str, field: str | None = None) -> Iterable[str]:
        for holder in self.whole.find(key, field):
            entries = self.domain.index.entries(holder, self.entity(holder))
            if any(found == key and field in (None, name) for found, name in entries):
                yield holder

    def tally(self, key: str) -> Number | None:
        return None

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        """Never known: it would tell of other callers, and quote what was not witnessed."""
        return None

    def effect(self, effect: Effect, after: "Viewpoint") -> Effect:
        """Give what is seen of an effect that leads from this state to `after`.

        It is the difference between what was seen and what is, of the entities that it touches.
        """
        touched = [*effect.creates, *(change.object for change in effect.changes), *effect.deletes]
        pairs = {i: (self.entity(i), after.entity(i)) for i in dict.fromkeys(touched)}
        return seen_difference(pairs, effect)

    def _seen_part(self, entity_id: str, entity: Entity) -> Entity:
        seen = {}
        for name, value in entity.items():
            if not self.sees_field(entity_id, name):
                continue
            field = self._schema.field(entity_id, name)
            if not self._may_point_out_of_sight(field):
                seen[name] = value
            # A blank is left out too, or an unseen reference would stand out from it.
            elif kept := [each for each in members(value) if not self.hides(each)]:
                seen[name] = kept if isinstance(value, list) else value
        return seen

    def hides(self, value: Value) -> bool:
        """Whether a value is the ID of an entity that is there and unseen."""
        return is_id(value) and not self.sees(value) and self.whole.entity(value) is not None

    def _may_point_out_of_sight(self, field: Field | None) -> bool:
        if field is None or field.kind == "any":
            return self.role is not None
        targets = field.targets or self._schema.types
        return field.kind == "ref" and not all(map(self.sees_every, targets))

    def _of_type(self, prefix: str) -> Iterator[str]:
        sight = self._sight(type_of(prefix))
        if sight.test is True:
            return filter(self.knows, self.whole.ids(prefix))
        if not sight.leads:
            return filter(self.sees, self.whole.ids(prefix) if sight.test else ())
        found = {i for lead in sight.leads for i in members(lead.evaluate(self._scope(None)))}
        return filter(self.sees, sorted(i for i in found if is_id(i) and i.startswith(prefix)))

    def _sight(self, type_name: str) -> Sight:
        if self.role:
            return self.role.sees.get(type_name, _NONE)
        return _NONE if self._is_retired(type_name) else _ALL

    def _is_listed(self, entity_id: str) -> bool:
        return self.knows(entity_id) and not self._is_retired(type_of(entity_id))

    def _is_retired(self, type_name: str) -> bool:
        """What the domain no longer declares may have been secret while it did."""
        types = self._schema.types
        return bool(types) and type_name not in types and not self.observer.is_owner

    def _field_sight(self, type_name: str, name: str) -> Sight:
        field = self._schema.field(type_name, name)
        is_hidden = field is None or field.hidden
        if is_hidden and self.observer.character:
            return _NONE
        if self.role is None:
            return _ALL
        return self.role.sees.get(f"{type_name}.{name}", _NONE if is_hidden else _ALL)

    def _passes(self, sight: Sight, entity_id: str) -> bool:
        if isinstance(sight.test, bool):
            return sight.test
        try:
            return sight.test(self._scope(entity_id))
        except Fault:
            return False  # Its message would be about an entity that may be unseen.

    def _scope(self, subject: str | None) -> Scope:
        state = TalliedState(self.whole, self.domain) if self.domain.totals else self.whole
        return Scope(self._schema, state, state, subject, {"$by": self.observer.by})

    def knows(self, entity_id: Value) -> bool:
        """Whether a value is anything but the ID of a secret that the character lacks."""
        if not isinstance(entity_id, str) or ":" not in entity_id:
            return True
        character, fields = self.observer.character, self._known_through(type_of(entity_id))
        if not fields or character is None or character == entity_id:
            return True
        own = self.whole.entity(character) or {}
        return any(entity_id in members(own.get(name)) for name in fields)

    def _known_through(self, type_name: str) -> tuple[str, ...]:
        entity_type = self._schema.types.get(type_name) if self.observer.character else None
        return entity_type.known_through if entity_type else ()


def seen_difference(pairs: dict[str, tuple[Entity | None, Entity | None]], whole: Effect) -> Effect:
    """Give the effect that takes entities from how they were seen to how they are.

    One that comes into sight is created, and one that leaves it is deleted. `whole` is what truly
    happened, and lends its causes and quotes.
    """
    causes = {(change.object, change.field): change for change in whole.changes}
    creates, changes, deletes = dict[str, Entity](), [], dict[str, Entity]()
    for entity_id, (old, new) in pairs.items():
        if old is None or new is None:
            creates |= {} if new is None else {entity_id: new}
            deletes |= {} if old is None else {entity_id: old}
            continue
        for name in sorted({*old, *new}):
            if not same(old.get(name), new.get(name)):
                change = Change(entity_id, name, old.get(name), new.get(name))
                if true := causes.get((entity_id, name)):
                    change = structs.replace(true, old=change.old, new=change.new)
                changes.append(change)
    created_by = {i: whole.created_by[i] for i in creates if i in whole.created_by}
    deleted_by = {i: whole.deleted_by[i] for i in deletes if i in whole.deleted_by}
    return Effect(creates, tuple(changes), deletes, created_by, deleted_by)

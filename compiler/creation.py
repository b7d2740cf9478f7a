"""New entities, from a transaction's `creates` or a domain's `entities`, in their stored form."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from canonlog.compiler.diagnostics import Diagnostic, Fault, Location
from canonlog.compiler.domain import Domain
from canonlog.compiler.fields import Field, Resolve
from canonlog.compiler.names import AlreadyReported, Resolver, slug_of
from canonlog.compiler.schema import Schema, id_of, type_of
from canonlog.compiler.state import Layer, State
from canonlog.compiler.transaction import CompileContext
from canonlog.compiler.values import Entity, Value, nfc


class EntityRequest(NamedTuple):
    """An entity to create, as it was written, and where."""

    id: str
    fields: Mapping[str, Value]
    at: Location


@dataclass
class Creation:
    """The new entities in their stored form, and the IDs and fields that were refused."""

    entities: dict[str, Entity] = field(default_factory=dict)
    places: dict[str, Location] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    refused_ids: set[str] = field(default_factory=set)
    refused_fields: list[tuple[str, str]] = field(default_factory=list)


def create(
    domain: Domain, state: State, requests: Iterable[EntityRequest], resolve: Resolve | None = None
) -> Creation:
    """Check and store new entities, which may refer to each other in any order."""
    creation = Creation()
    written: dict[str, Entity] = {}
    for request in requests:
        try:
            entity_id = domain.schema.require_id(request.id)
            _require_unused(entity_id, state, written)
            written[entity_id], creation.places[entity_id] = request.fields, request.at
        except Fault as fault:
            creation.diagnostics.append(fault.at(request.at, object=request.id))
            creation.refused_ids.add(nfc(request.id))

    resolve = resolve or Resolver(Layer(state, domain.index, written), creation.refused_ids)
    storers: dict[str, _EntityStorer] = {}
    for entity_id, fields in written.items():
        if (name := type_of(entity_id)) not in storers:
            storers[name] = _EntityStorer(domain.schema, name, resolve, creation)
        creation.entities[entity_id] = storers[name].stored(entity_id, fields)
    return creation


def is_unused(entity_id: str, state: State) -> bool:
    """Whether an ID has never been an entity's."""
    return state.entity(entity_id) is None and not state.was_deleted(entity_id)


def fresh_id(
    type_name: str, fields: Entity, state: State, context: CompileContext, series: str = ""
) -> str:
    """Choose the ID of an entity that an action creates: as given, by its name, or by number.

    Each `series` is numbered apart, so that a number tells nothing of the others.
    """

    def can_take(rest: str | int) -> bool:
        entity_id = f"{type_name}:{rest}"
        return is_unused(entity_id, state) and entity_id not in context.reserved_ids

    if fields.get("id") is not None:
        return id_of(type_name, fields["id"])
    for entity_id in context.earlier_ids:
        if type_of(entity_id) == type_name and is_unused(entity_id, state):
            return entity_id
    stem = slug_of(name) if isinstance(name := fields.get("name"), str) else ""
    stem = "-".join(filter(None, [stem, series]))
    if stem and can_take(stem):
        return f"{type_name}:{stem}"
    stem += "-" if stem else ""
    # Doubling, and then halving, finds the end of a run of numbers without reading them all.
    taken, free = int(bool(stem)), 1 + bool(stem)
    while not can_take(f"{stem}{free}"):
        taken, free = free, 2 * free
    free = bisect_left(range(free), True, taken + 1, key=lambda n: can_take(f"{stem}{n}"))
    return f"{type_name}:{stem}{free}"


def _require_unused(entity_id: str, state: State, written: Mapping[str, Entity]) -> None:
    if entity_id in written:
        raise Fault("duplicate-id", f"{entity_id} is created twice")
    if state.entity(entity_id) is not None:
        help = 'to change it, use "state_changes"'
        raise Fault("duplicate-id", f"{entity_id} already exists", help)
    if state.was_deleted(entity_id):
        raise Fault("duplicate-id", f"{entity_id} was deleted, and an ID is never used again")


class _EntityStorer:
    """Gives entities of one type their stored form. Rows repeat their values, so it remembers."""

    def __init__(
        self, schema: Schema, type_name: str, resolve: Resolve, creation: Creation
    ) -> None:
        self._schema = schema
        self._resolve = resolve
        self._creation = creation
        self._defaults = schema.defaults(f"{type_name}:")
        self._fields: dict[str, tuple[Field, dict[str, Value]]] = {}

    def stored(self, entity_id: str, fields: Entity) -> Entity:
        entity = {}
        is_familiar = fields.keys() <= self._fields.keys()
        given = fields if is_familiar else {nfc(name): value for name, value in fields.items()}
        if self._defaults:
            given = {**given, **{k: v for k, v in self._defaults.items() if k not in given}}
        for name, value in given.items():
            try:
                field, known = self._fields.get(name) or self._look_up(entity_id, name)
                if type(value) is field.stored_as_it_is:
                    entity[name] = value
                elif type(value) is str:
                    if value not in known:
                        known[value] = field.store(value, self._resolve)
                    entity[name] = known[value]
                elif value is not None or field.nullable:
                    entity[name] = field.store(value, self._resolve)
                elif field.default is not None:  # Without one, a blank leaves the field unset.
                    entity[name] = field.store(field.default, self._resolve)
            except Fault as fault:
                self._refuse(entity_id, name, fault)
        return entity

    def _look_up(self, entity_id: str, name: str) -> tuple[Field, dict[str, Value]]:
        field = self._schema.require_field(entity_id, name).require_writable()
        return self._fields.setdefault(name, (field, {}))

    def _refuse(self, entity_id: str, name: str, fault: Fault) -> None:
        self._creation.refused_fields.append((entity_id, name))
        if not isinstance(fault, AlreadyReported):
            at = (*self._creation.places[entity_id], name)
            self._creation.diagnostics.append(fault.at(at, object=entity_id, field=name))

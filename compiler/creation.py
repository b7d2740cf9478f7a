"""New entities, from a transaction's `creates` or a domain's `entities`, in their stored form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from canonlog.compiler.diagnostics import Diagnostic, Fault, Location
from canonlog.compiler.domain import Domain
from canonlog.compiler.fields import Resolve
from canonlog.compiler.ids import type_of
from canonlog.compiler.names import AlreadyReported, Resolver
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import Layer, State
from canonlog.compiler.values import Entity, Value, nfc


class Newcomer(NamedTuple):
    id: str
    fields: Mapping[str, Value]
    at: Location


@dataclass
class Creation:
    entities: dict[str, Entity] = field(default_factory=dict)
    places: dict[str, Location] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    refused_ids: set[str] = field(default_factory=set)
    refused_fields: list[tuple[str, str]] = field(default_factory=list)


def create(
    domain: Domain, state: State, newcomers: Iterable[Newcomer], resolve: Resolve | None = None
) -> Creation:
    """IDs are settled first, so that the newcomers may refer to each other in any order."""
    creation = Creation()
    written: dict[str, Entity] = {}
    for newcomer in newcomers:
        try:
            entity_id = domain.schema.require_id(newcomer.id)
            _require_unused(entity_id, state, written)
            written[entity_id], creation.places[entity_id] = newcomer.fields, newcomer.at
        except Fault as fault:
            creation.diagnostics.append(fault.at(newcomer.at, object=newcomer.id))
            creation.refused_ids.add(nfc(newcomer.id))

    resolve = resolve or Resolver(Layer(state, domain.index, written), creation.refused_ids)
    for entity_id, fields in written.items():
        creation.entities[entity_id] = _stored(domain.schema, entity_id, fields, resolve, creation)
    return creation


def _require_unused(entity_id: str, state: State, written: Mapping[str, Entity]) -> None:
    if entity_id in written:
        raise Fault("duplicate-id", f"{entity_id} is created twice")
    if state.entity(entity_id) is not None:
        help = 'to change it, use "state_changes"'
        raise Fault("duplicate-id", f"{entity_id} already exists", help)
    if state.was_deleted(entity_id):
        raise Fault("duplicate-id", f"{entity_id} was deleted, and an ID is never used again")


def _stored(
    schema: Schema, entity_id: str, fields: Entity, resolve: Resolve, creation: Creation
) -> Entity:
    entity = {}
    entity_type = schema.types.get(type_of(entity_id))
    declared = entity_type.fields if entity_type else {}
    given = fields if fields.keys() <= declared.keys() else {nfc(k): v for k, v in fields.items()}
    defaults = {k: v for k, v in schema.defaults(entity_id).items() if k not in given}
    for name, value in chain(given.items(), defaults.items()):
        try:
            field = declared.get(name) or schema.require_field(entity_id, name)
            if value is None and not field.nullable:
                value = field.default  # A blank leaves the field unset.
            if value is not None or field.nullable:
                entity[name] = field.store(value, resolve)
        except Fault as fault:
            creation.refused_fields.append((entity_id, name))
            if not isinstance(fault, AlreadyReported):
                at = (*creation.places[entity_id], name)
                creation.diagnostics.append(fault.at(at, object=entity_id, field=name))
    return entity

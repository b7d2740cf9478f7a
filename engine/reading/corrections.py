"""Put a reading right: a value, a detail, or two entities that are one. Each is a transaction."""

from collections.abc import Iterator
from typing import Any

from canonlog.compiler import (
    Domain,
    Entity,
    Resolver,
    State,
    all_entities,
    members,
    names_of,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.reading.canon import Canon, CanonLoader
from canonlog.engine.store import Ledger, Receipt, as_input_error, checked_text, split_target
from canonlog.engine.text import typed_value


def correction_of(
    ledger: Ledger, target: str, typed: str | None, *, remove: bool, load: CanonLoader = Canon.load
) -> dict[str, Any]:
    """Give the transaction that sets `ID.FIELD` to a value as a person types it, or mends a detail.

    A set gains the value as a member, or with `remove` loses it. A detail is reworded or removed.
    """
    if target.startswith("detail:") and "." not in target:
        return _detail_correction(
            ledger, load(ledger, None), target, None if remove else _required(typed)
        )
    entity, name = split_target(ledger, target)
    if name is None:
        raise InputError(f"name a field too, as in {target}.FIELD, or a detail by its ID")
    with ledger.view() as (_, domain, state), as_input_error():
        entity_id = Resolver(state)(entity)
        field = domain.schema.require_field(entity_id, name)
    value = typed_value(_required(typed), field)
    is_member = field.is_many and not isinstance(value, list | None)
    op = "remove" if remove else "append" if is_member else "set"
    change = {"object": entity_id, "field": field.name, "op": op, "to": value}
    return {"operation": "correct", "state_changes": [change]}


def _required(typed: str | None) -> str:
    if typed is None:
        raise InputError("give the right value too")
    return checked_text(typed, "the value")


def _detail_correction(
    ledger: Ledger, canon: Canon, detail_id: str, statement: str | None
) -> dict[str, Any]:
    if (old := canon.details.get(detail_id)) is None:
        raise InputError(f"there is no {detail_id}: `why` lists an entity's details with their IDs")
    with ledger.view() as view:
        exists = view.state.entity
        new = {"statement": statement, "about": [i for i in old.about if exists(i) is not None]}
        new |= {"speaker": old.speaker} if old.speaker and exists(old.speaker) is not None else {}
    details = [] if statement is None else [new | {"kind": old.kind, "replaces": detail_id}]
    return {"operation": "correct", "retracts": [detail_id], "details": details}


def merge_entities(
    ledger: Ledger,
    keep: str,
    other: str,
    by: str,
    *,
    dry_run: bool = False,
    allow_violations: bool = True,
) -> Receipt:
    """Make two entities one. It gets the other's names, details and references, and its values
    where they were set later. Since it was always one, by default no rule can object."""
    with ledger.view() as (seq, domain, state), as_input_error():
        keep, other = (Resolver(state)(checked_text(i, "the entity")) for i in (keep, other))
        if keep == other or type_of(keep) != type_of(other):
            raise InputError(f"{keep} and {other} must be two entities of one type")
        changes = [
            *_inherited(domain, state, keep, other),
            *_redirected(domain, state, keep, other),
        ]
    transaction = {"operation": "merge", "state_changes": changes, "deletes": [other]}
    about = {"merge": {"keep": keep, "other": other}}
    [receipt] = ledger.apply(
        [transaction],
        by,
        dry_run=dry_run,
        expect_seq=seq,
        allow_violations=allow_violations,
        about=about,
    )
    return receipt


def _inherited(domain: Domain, state: State, keep: str, other: str) -> Iterator[dict[str, Any]]:
    kept, lost = state.entity(keep) or {}, state.entity(other) or {}
    if names := [name for name in names_of(lost) if name not in names_of(kept)]:
        yield {"object": keep, "field": "aliases", "op": "append", "to": names}
    defaults = domain.schema.defaults(keep)
    for name, value in domain.schema.without_derived(other, lost).items():
        given = [each for each in members(value) if each not in (keep, other)]
        if name == "aliases" or not given or value in (defaults.get(name), kept.get(name)):
            continue
        own, theirs = state.set_by(keep, name), state.set_by(other, name)
        is_later = name not in ("name", "definition") and own and theirs and theirs.seq > own.seq
        if isinstance(value, list):
            yield {"object": keep, "field": name, "op": "append", "to": given}
        elif kept.get(name) in (None, defaults.get(name)) or is_later:
            yield {"object": keep, "field": name, "to": value}


def _redirected(domain: Domain, state: State, keep: str, other: str) -> Iterator[dict[str, Any]]:
    for entity_id, entity in all_entities(state):
        fields: Entity = (
            {} if entity_id == other else domain.schema.without_derived(entity_id, entity)
        )
        for name, value in fields.items():
            field = domain.schema.require_field(entity_id, name)
            if field.kind in ("ref", "any") and other in members(value):
                moved = [keep if each == other else each for each in members(value)]
                moved = [each for each in moved if each != entity_id]
                to = moved if isinstance(value, list) else next(iter(moved), None)
                yield {"object": entity_id, "field": name, "to": to}

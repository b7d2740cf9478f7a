"""Write entities out as tables, from which an import reads the same entities."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from canonlog.compiler import (
    COMMON_FIELDS,
    ISO_DATE,
    Field,
    Glob,
    Schema,
    State,
    Value,
    bare,
    bind_domain,
    members,
    nfc,
    show,
    suggest,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store import Disclosure, Ledger, as_input_error, checked_texts, ids_where
from canonlog.engine.tables.files import format_of, write_tables
from canonlog.engine.tables.table import STAMP_HEADER, OutputTable, stamp_of
from canonlog.engine.text import new_file


def export(
    ledger: Ledger,
    path: Path,
    *,
    types: Sequence[str] = (),
    where: Sequence[str] = (),
    at: int | None = None,
    file_format: str | None = None,
    force: bool = False,
) -> dict[str, int]:
    """Write entities to a file, and give the number of rows of each type.

    With no `types`, it writes all that have entities.
    """
    file_format = format_of(path, file_format)
    with ledger.view(at) as (seq, domain, state), as_input_error():
        is_whole = ledger.whole is ledger
        shown = domain if is_whole else bind_domain(Disclosure.of(domain, state).outline())
        schema = shown.schema
        conditions = checked_texts(where, "a condition")
        names = checked_texts(types, "a type")
        ids: dict[str, list[str]] = {_known(name, schema, state): [] for name in names}
        for glob in [f"{name}:*" for name in ids] or ["*"]:
            for entity_id in ids_where(schema, state, Glob(glob), conditions):
                ids.setdefault(type_of(entity_id), []).append(entity_id)
        if not ids:
            raise InputError("there are no entities to export: --type writes just the header")
        # A part of a world is not for bringing back, and the stamp would tell of the rest.
        stamps = {STAMP_HEADER: stamp_of(ledger.event(seq).head)} if is_whole else {}
        with new_file(path, force=force) as stream:
            # A file may be edited and come back. A pipe or a terminal gets just the fields.
            stamp = stamps if stream.seekable() else {}
            tables = {n: _table(n, found, schema, state, stamp) for n, found in ids.items()}
            write_tables(stream, file_format, tables)
    return {name: len(found) for name, found in ids.items()}


def _known(written: str, schema: Schema, state: State) -> str:
    name = nfc(written)
    if name in schema.types or (not schema.types and any(state.ids(f"{name}:"))):
        return name
    known = schema.types or dict.fromkeys(map(type_of, state.ids()))
    raise InputError(f"there is no type {show(name)}: {suggest(name, known) or 'there are none'}")


def _table(
    name: str, ids: list[str], schema: Schema, state: State, stamp: dict[str, str]
) -> OutputTable:
    """The fields that every type has are left out where nothing is in them."""
    used = {n: None for i in ids for n, value in (state.entity(i) or {}).items() if members(value)}
    declared = schema.types[name].fields if schema.types else used
    fields = [schema.require_field(f"{name}:", n) for n in declared]
    fields = [f for f in fields if f.name in used or COMMON_FIELDS.get(f.name) != f]

    def rows() -> Iterator[list[object]]:
        for entity_id in ids:
            entity = state.entity(entity_id) or {}
            values = (exported_value(field, entity.get(field.name)) for field in fields)
            yield [_short_id(entity_id), *values, *stamp.values()]

    return OutputTable(["id", *(field.name for field in fields), *stamp], rows())


def exported_value(field: Field, stored: Value) -> object:
    """Give what an export has for a stored value, before a format spells it."""
    if isinstance(stored, list):
        return [exported_value(field, m) if field.kind == "ref" else m for m in stored]
    if not isinstance(stored, str):
        return stored
    if field.kind == "ref" and field.targets == (type_of(stored),):
        return _short_id(stored)
    if field.kind == "date" and ISO_DATE.fullmatch(stored):
        with suppress(ValueError):
            return date.fromisoformat(stored)
    return field.load(stored)


def _short_id(entity_id: str) -> str:
    """Without its prefix, unless an import would then take it for another."""
    key = bare(entity_id)
    return entity_id if key.startswith(f"{type_of(entity_id)}:") or key.endswith(".0") else key

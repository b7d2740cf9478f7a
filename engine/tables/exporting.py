"""Write entities out as tables, from which an import reads the same entities."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from canonlog.compiler.diagnostics import suggest
from canonlog.compiler.fields import Field
from canonlog.compiler.ids import Glob, bare, type_of
from canonlog.compiler.schema import COMMON_FIELDS, Schema
from canonlog.compiler.state import State
from canonlog.compiler.times import DATE
from canonlog.compiler.values import Value, members, nfc, show
from canonlog.engine.errors import InputError
from canonlog.engine.files.output import new_file
from canonlog.engine.log.ledger import Ledger, checked_texts
from canonlog.engine.log.queries import as_input_error
from canonlog.engine.tables.selection import parse_conditions, select
from canonlog.engine.tables.writing import FORMATS_OF_MANY_TABLES, Output, format_of, write_tables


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
    """Gives the number of rows of each type. With no `types`, all that have entities."""
    file_format = format_of(path, file_format)
    with ledger.view(at) as (_, domain, state), as_input_error():
        schema = domain.schema
        conditions = parse_conditions(checked_texts(where, "a condition"))
        names = checked_texts(types, "a type")
        ids: dict[str, list[str]] = {_known(name, schema, state): [] for name in names}
        for glob in [f"{name}:*" for name in ids] or ["*"]:
            for entity_id in select(schema, state, Glob(glob), conditions):
                ids.setdefault(type_of(entity_id), []).append(entity_id)
        if not ids:
            raise InputError("there are no entities to export: --type writes just the header")
        if len(ids) > 1 and file_format not in FORMATS_OF_MANY_TABLES:
            raise InputError(
                f"a {file_format} file holds one type: choose with --type from {', '.join(ids)}, "
                "or write XLSX or JSON"
            )
        tables = {name: _table(name, found, schema, state) for name, found in ids.items()}
        with new_file(path, force=force) as stream:
            write_tables(stream, file_format, tables)
    return {name: len(found) for name, found in ids.items()}


def _known(written: str, schema: Schema, state: State) -> str:
    name = nfc(written)
    if name in schema.types or (not schema.types and any(state.ids(f"{name}:"))):
        return name
    known = schema.types or dict.fromkeys(map(type_of, state.ids()))
    raise InputError(f"there is no type {show(name)}: {suggest(name, known) or 'there are none'}")


def _table(name: str, ids: list[str], schema: Schema, state: State) -> Output:
    """The fields that every type has are left out where nothing is in them."""
    used = {n: None for i in ids for n, value in (state.entity(i) or {}).items() if members(value)}
    declared = schema.types[name].fields if schema.types else used
    fields = [schema.require_field(f"{name}:", n) for n in declared]
    fields = [f for f in fields if f.name in used or COMMON_FIELDS.get(f.name) != f]

    def rows() -> Iterator[list[object]]:
        for entity_id in ids:
            entity = state.entity(entity_id) or {}
            yield [_short(entity_id), *(_value(f, entity.get(f.name)) for f in fields)]

    return Output(["id", *(field.name for field in fields)], rows())


def _value(field: Field, stored: Value) -> object:
    if isinstance(stored, list):
        return [_value(field, m) if field.kind == "ref" else m for m in stored]
    if not isinstance(stored, str):
        return stored
    if field.kind == "ref" and field.targets == (type_of(stored),):
        return _short(stored)
    if field.kind == "date" and DATE.fullmatch(stored):
        with suppress(ValueError):
            return date.fromisoformat(stored)
    return field.load(stored)


def _short(entity_id: str) -> str:
    """Without its prefix, unless an import would then take it for another."""
    key = bare(entity_id)
    return entity_id if key.startswith(f"{type_of(entity_id)}:") or key.endswith(".0") else key

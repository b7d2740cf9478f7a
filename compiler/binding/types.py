"""Bind a domain's `types`."""

from dataclasses import replace

from canonlog.compiler.diagnostics import Fault, Location, Mistakes, located, mistake, suggest
from canonlog.compiler.fields import Field, Kind, as_written
from canonlog.compiler.ids import is_name
from canonlog.compiler.schema import COMMON_FIELDS, EntityType, Schema
from canonlog.compiler.spec import FieldSpec, ReadingSpec, TypeSpec, ValueSpec, many
from canonlog.compiler.values import Value, nfc, show


def bind_schema(specs: dict[str, TypeSpec]) -> Schema:
    mistakes = Mistakes()
    names = [nfc(name) for name in specs]
    types = {}
    for name, spec in specs.items():
        fields = dict(COMMON_FIELDS)
        with mistakes.at(("types", name)):
            _check_name(name)
        for field_name, field_spec in spec.fields.items():
            at = ("types", name, "fields", field_name)
            with mistakes.at(at):
                fields[nfc(field_name)] = _bind_field(nfc(field_name), field_spec, names, at)
        known_through = many(spec.secret.known_through) if spec.secret else []
        types[nfc(name)] = EntityType(fields, tuple(map(nfc, known_through)), spec.description)
    mistakes.raise_any()

    references = [f.name for t in types.values() for f in t.fields.values() if f.kind == "ref"]
    for name, entity_type in types.items():
        for field_name in entity_type.known_through:
            if field_name not in references:
                message = f"no type has a reference field {show(field_name)}"
                at = ("types", name, "secret", "known_through")
                raise mistake(at, message, suggest(field_name, references), "unknown-field")
    return Schema(types)


def _check_name(name: str) -> None:
    if not is_name(name):
        help = "use no spaces and none of . : * ?, and do not start with $"
        raise Fault("schema", f"{show(name)} cannot be the name of a type or a field", help)


def _bind_field(name: str, spec: FieldSpec, type_names: list[str], at: Location) -> Field:
    _check_name(name)
    if name == "id":
        raise Fault("schema", 'a field cannot be called "id"', 'that key is taken in "creates"')
    field = bind_value_type(name, spec, type_names, at)
    if isinstance(spec.reading, ReadingSpec) and isinstance(spec.reading.happens, dict):
        _check_questions(spec.reading.happens, field.values, (*at, "reading", "happens"))
    if spec.derived is not None:
        if spec.default is not None:
            raise mistake((*at, "default"), "a derived field takes no default")
        field = replace(field, derived=True, nullable=True)
    return replace(field, hidden=spec.hidden, ask=spec.ask, says=spec.says)


def bind_value_type(name: str, spec: ValueSpec, type_names: list[str], at: Location) -> Field:
    """The type of a field or of a parameter."""
    is_many = spec.type in ("set", "list")
    if spec.of and not is_many:
        raise mistake((*at, "of"), '"of" goes only with type: set or list')
    implied: Kind = "ref" if spec.to else "enum" if spec.values else "text"
    kind = (spec.of or implied) if spec.type == "set" or spec.type == "list" else spec.type
    if spec.to and kind != "ref":
        raise mistake((*at, "to"), '"to" goes only with a ref, or a set of them')
    if (kind == "enum") != bool(spec.values):
        raise mistake((*at, "values"), 'an enum, and nothing else, has "values"')
    for target in many(spec.to):
        if nfc(target) not in type_names:
            message = f"there is no type {show(target)}"
            raise mistake((*at, "to"), message, suggest(target, type_names), "unknown-type")
    with located((*at, "values")):
        values = Field("an enum", "any").store(spec.values or [], as_written)
    field = Field(
        name,
        kind,
        is_many=is_many,
        is_ordered=spec.type == "list",
        nullable=spec.nullable,
        values=tuple(values),
        targets=tuple(map(nfc, many(spec.to))),
    )
    if spec.default is None:
        return field
    with located((*at, "default")):
        return replace(field, default=field.store(spec.default, as_written))


def _check_questions(questions: dict[str, str], values: tuple[Value, ...], at: Location) -> None:
    if not values:
        raise mistake(at, "only an enum can have a question for each value")
    known = list(map(str, values))
    for value in questions:
        if value not in known:
            message = f"{show(value)} is not one of its values"
            raise mistake((*at, value), message, suggest(value, known))

"""Bind a domain's `types`, and look paths and literals up in them to catch a rule's typos."""

from collections.abc import Sequence
from dataclasses import replace

from canonlog.compiler.diagnostics import (
    Fault,
    Invalid,
    Location,
    Mistakes,
    located,
    mistake,
    suggest,
)
from canonlog.compiler.fields import NUMERIC, Field, Kind, Resolve, as_written
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.schema import COMMON_FIELDS, EntityType, Glob, Schema, is_name, unknown_type
from canonlog.compiler.spec import FieldSpec, TypeSpec, ValueSpec
from canonlog.compiler.state import ID
from canonlog.compiler.values import Ordered, Value, is_number, members, nfc, show


def bind_schema(specs: dict[str, TypeSpec]) -> Schema:
    """Bind a domain's `types`. Raises Invalid with every mistake."""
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
        known_through = members(spec.secret.known_through) if spec.secret else []
        types[nfc(name)] = EntityType(fields, tuple(map(nfc, known_through)), spec.description)
    mistakes.raise_any()

    references = [field.name for field in Schema(types).all_fields if field.kind == "ref"]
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
    if spec.derived is not None:
        if spec.default is not None:
            raise mistake((*at, "default"), "a derived field takes no default")
        field = replace(field, derived=True, nullable=True)
    return replace(field, hidden=spec.hidden, ask=spec.ask, says=spec.says)


def bind_value_type(name: str, spec: ValueSpec, type_names: list[str], at: Location) -> Field:
    """Bind the type of a field or of a parameter."""
    is_many = spec.type in ("set", "list")
    if spec.of and not is_many:
        raise mistake((*at, "of"), '"of" goes only with type: set or list')
    implied: Kind = "ref" if spec.to else "enum" if spec.values else "text"
    kind = (spec.of or implied) if spec.type == "set" or spec.type == "list" else spec.type
    if spec.to and kind != "ref":
        raise mistake((*at, "to"), '"to" goes only with a ref, or a set of them')
    if (kind == "enum") != bool(spec.values):
        raise mistake((*at, "values"), 'an enum, and nothing else, has "values"')
    for target in members(spec.to):
        if nfc(target) not in type_names:
            raise Invalid([unknown_type(target, type_names).at((*at, "to"))])
    with located((*at, "values")):
        values = Field("an enum", "any").store(spec.values or [], as_written)
    field = Field(
        name,
        kind,
        is_many=is_many,
        is_ordered=spec.type == "list",
        nullable=spec.nullable,
        values=tuple(values),
        targets=tuple(map(nfc, members(spec.to))),
    )
    if spec.default is None:
        return field
    with located((*at, "default")):
        return replace(field, default=field.store(spec.default, as_written))


NUMBER = Field("a sum or a count", "decimal")


def types_matching(schema: Schema, glob: Glob) -> list[str]:
    """List the types that a glob may match. Raises a Fault if there are types and none fits."""
    types = [name for name in schema.types if glob.may_match_type(name)]
    if schema.types and not types:
        help = suggest(glob.pattern, [f"{name}:*" for name in schema.types])
        raise Fault("unknown-type", f"{show(glob.pattern)} fits no type", help)
    return types


def field_at(schema: Schema, start: Glob, names: tuple[str, ...]) -> Field | None:
    """Give the field at the end of a path, or None where its type cannot be known."""
    *links, last = names
    for name in links:
        _require_name(name)
    types = types_matching(schema, start)
    for name in links if schema.types else ():
        references = [field for field in _fields(schema, types, name) if field.kind == "ref"]
        if not references:
            raise Fault("wrong-type", f"{name} is not a reference, so a path cannot go through it")
        types = [target for field in references for target in field.targets or schema.types]
    return None if last == ANY_FIELD else common_field(schema, types, last)


def common_field(schema: Schema, types: Sequence[str], name: str) -> Field | None:
    """Give the field `name` of any of `types`, or None where its type cannot be known."""
    if name != ID:
        _require_name(name)
    if not schema.types:
        return None
    if name == ID:
        return Field(ID, "ref", targets=tuple(types))
    return _merged(_fields(schema, types, name))


def has_single_links(schema: Schema, names: tuple[str, ...]) -> bool:
    """Whether a path is sure to go through no set."""
    links = (field for field in schema.all_fields if field.name in names[:-1])
    return bool(schema.types) and not any(field.is_many for field in links)


def bind_literal(value: Value, field: Field | None, resolve: Resolve) -> Value:
    """Give a rule's literal in the form in which `field` is read."""
    if isinstance(value, list):
        if field and not field.is_many:
            help = "to allow several values, use type: in"
            raise Fault("wrong-type", f"{field.name} is not a set, so it is never a list", help)
        listed = [bind_literal(member, field and field.member, resolve) for member in value]
        return Ordered(listed) if field and field.is_ordered else listed
    if isinstance(value, dict):
        raise Fault("wrong-type", f"{show(value)} is not a value that a field can hold")
    if value is None or field is None:
        return value
    if field.is_many:
        help = "to test for one member, use type: contains"
        raise Fault("wrong-type", f"{field.name} is a set, so it is never {show(value)}", help)
    if field.kind in NUMERIC and is_number(value):
        return value
    return field.load(field.store_member(value, resolve))


def _require_name(name: str) -> None:
    if not is_name(name):
        raise Fault("unknown-field", f"{show(name)} cannot be a field")


def _fields(schema: Schema, types: Sequence[str], name: str) -> list[Field]:
    declared = [schema.types[type_name].fields for type_name in dict.fromkeys(types)]
    if found := [fields[name] for fields in declared if name in fields]:
        return found
    help = suggest(name, dict.fromkeys(known for fields in declared for known in fields))
    owners = " or ".join(dict.fromkeys(types))
    raise Fault("unknown-field", f"{owners} has no field {show(name)}", help)


def _merged(fields: list[Field]) -> Field | None:
    """Several types may each have a field of one name."""
    first = fields[0]
    if any((field.kind, field.is_many) != (first.kind, first.is_many) for field in fields):
        return None
    values = tuple(value for field in fields for value in field.values)
    is_bounded = all(field.targets for field in fields)
    targets = tuple(target for field in fields for target in field.targets) if is_bounded else ()
    derived = all(field.derived for field in fields)
    return replace(first, nullable=True, values=values, targets=targets, derived=derived)

"""What the types say about a path or a literal, so that a rule's typo is caught before it runs."""

from collections.abc import Sequence
from dataclasses import replace

from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.fields import NUMERIC, Field, Resolve
from canonlog.compiler.ids import Glob, is_name
from canonlog.compiler.index import ID
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.schema import Schema
from canonlog.compiler.values import Ordered, Value, is_number, show

NUMBER = Field("a sum or a count", "decimal")


def types_matching(schema: Schema, glob: Glob) -> list[str]:
    types = [name for name in schema.types if glob.may_match_type(name)]
    if schema.types and not types:
        help = suggest(glob.pattern, [f"{name}:*" for name in schema.types])
        raise Fault("unknown-type", f"{show(glob.pattern)} fits no type", help)
    return types


def field_at(schema: Schema, start: Glob, names: tuple[str, ...]) -> Field | None:
    """The field at the end of a path, or None where its type cannot be known."""
    *links, last = names
    for name in links:
        _require_name(name)
    types = types_matching(schema, start)
    for name in links if schema.types else ():
        references = [field for field in _fields(schema, types, name) if field.kind == "ref"]
        if not references:
            raise Fault("wrong-type", f"{name} is not a reference, so a path cannot go through it")
        types = [target for field in references for target in field.targets or schema.types]
    return None if last == ANY_FIELD else field_of(schema, types, last)


def field_of(schema: Schema, types: Sequence[str], name: str) -> Field | None:
    """The field of an entity that is of one of `types`, or None where its type cannot be known."""
    if name != ID:
        _require_name(name)
    if not schema.types:
        return None
    if name == ID:
        return Field(ID, "ref", targets=tuple(types))
    return _merged(_fields(schema, types, name))


def has_single_links(schema: Schema, names: tuple[str, ...]) -> bool:
    """Whether a path is sure to go through no set."""
    fields = (
        t.fields[name] for t in schema.types.values() for name in names[:-1] if name in t.fields
    )
    return bool(schema.types) and not any(field.is_many for field in fields)


def literal(value: Value, field: Field | None, resolve: Resolve) -> Value:
    """A rule's literal in the form in which `field` is read."""
    if isinstance(value, list):
        if field and not field.is_many:
            help = "to allow several values, use type: in"
            raise Fault("wrong-type", f"{field.name} is not a set, so it is never a list", help)
        listed = [literal(member, field and field.member, resolve) for member in value]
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
    targets = tuple(target for field in fields for target in field.targets)
    bounded = all(field.targets for field in fields)
    derived = all(field.derived for field in fields)
    targets = targets if bounded else ()
    return replace(first, nullable=True, values=values, targets=targets, derived=derived)

"""What the types say about a path or a literal, so that a rule's typo is caught before it runs."""

from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.fields import NUMERIC, Field, Resolve
from canonlog.compiler.ids import Glob, is_name
from canonlog.compiler.index import ID
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.schema import Schema
from canonlog.compiler.values import Value, is_number, show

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
    for name in names if last not in (ID, ANY_FIELD) else links:
        if not is_name(name):
            raise Fault("unknown-field", f"{show(name)} cannot be a field")
    if not schema.types:
        return None
    types = types_matching(schema, start)
    for name in links:
        references = [field for field in _fields(schema, types, name) if field.kind == "ref"]
        if not references:
            raise Fault("wrong-type", f"{name} is not a reference, so a path cannot go through it")
        types = [target for field in references for target in field.targets or schema.types]
    if last == ANY_FIELD:
        return None
    if last == ID:
        return Field(ID, "ref", targets=tuple(types))
    return _merged(_fields(schema, types, last))


def literal(value: Value, field: Field | None, resolve: Resolve) -> Value:
    """A rule's literal in the form in which `field` is read."""
    if isinstance(value, list):
        if field and not field.is_many:
            help = "to allow several values, use type: in"
            raise Fault("wrong-type", f"{field.name} is not a set, so it is never a list", help)
        return [literal(member, field and field.member, resolve) for member in value]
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


def _fields(schema: Schema, types: list[str], name: str) -> list[Field]:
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
    return Field(first.name, first.kind, first.is_many, True, values, targets if bounded else ())

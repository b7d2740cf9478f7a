"""The types of expressions. A `Field` stands for one, and None for one that cannot be known."""

from dataclasses import replace
from typing import TypeAlias

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.fields import KINDS, NUMERIC, TIMES, Field
from canonlog.compiler.values import Value, is_number

Type: TypeAlias = Field | None

NUMBER = Field("a number", "decimal")
TEXT = Field("a text", "text")
BOOL = Field("a test", "bool")
DATE_ONLY = Field("a date", "date")
DATETIME = Field("a time", "datetime")
DURATION = Field("a duration", "duration")

_ORDERED = {KINDS[kind].family for kind in KINDS if kind in (*NUMERIC, *TIMES, "duration")}


def of_value(value: Value) -> Type:
    """Give the type of a literal."""
    if isinstance(value, bool):
        return BOOL
    return NUMBER if is_number(value) else TEXT if isinstance(value, str) else None


def entity(*type_names: str) -> Field:
    """Give the type of a reference to one of these types, or to any."""
    return Field("a reference", "ref", targets=type_names)


def list_of(member: Type) -> Field:
    """Give the type of a list with such members."""
    return replace(member or Field("a list", "any"), is_many=True, is_ordered=True)


def member_of(collection: Type) -> Type:
    """Give the type of a collection's members."""
    return collection.member if collection and collection.kind != "any" else None


def untargeted(type: Type) -> Type:
    """Widen a reference to one that may point to any entity."""
    return type and replace(type, targets=())


def is_many(type: Type) -> bool:
    """Whether it is a set or a list."""
    return type is not None and type.is_many


def family(type: Type) -> str | None:
    """Say in words what a value is. Values of different families are never equal."""
    if type is None or type.is_many:
        return f"a {type.collection}" if type else None
    if type.kind == "enum":
        families = {family(of_value(value)) for value in type.values}
        return families.pop() if len(families) == 1 else None
    return KINDS[type.kind].family


def require(type: Type, *wanted: Field) -> None:
    """Raise a Fault unless `type` may be of the family of one of `wanted`."""
    if (found := family(type)) and found not in (families := list(map(family, wanted))):
        raise Fault("wrong-type", f"this is {found}, not {' or '.join(map(str, families))}")


def require_many(type: Type) -> None:
    """Raise a Fault unless `type` may be a set or a list."""
    if (found := family(type)) and not is_many(type):
        help = "text is never searched" if found == "text" else None
        raise Fault("wrong-type", f"this is {found}, not a set or a list", help)


def require_order(a: Type, b: Type) -> None:
    """Raise a Fault unless values of the two types can be put in order."""
    for found in filter(None, map(family, (a, b))):
        if found not in _ORDERED:
            message = f"{found} has no order: only numbers, times and durations have"
            raise Fault("wrong-type", message)
    if not (a and b and a.kind in TIMES and b.kind in TIMES):
        require_alike(a, b)


def require_alike(a: Type, b: Type) -> None:
    """Raise a Fault unless one value could be of both types."""
    if a is None or b is None:
        return
    if a.is_many and b.is_many:
        require_alike(member_of(a), member_of(b))
        return
    families = family(a), family(b)
    # A reference equals its ID as text.
    if all(families) and len(set(families)) > 1 and set(families) != {"text", "an entity"}:
        help = "to test for a member, use in" if a.is_many or b.is_many else None
        help = "date(x) is the day of a datetime" if {a.kind, b.kind} == {*TIMES} else help
        raise Fault("wrong-type", f"{families[0]} is never {families[1]}", help)
    if a.targets and b.targets and not {*a.targets} & {*b.targets}:
        first, second = (" or ".join(dict.fromkeys(side.targets)) for side in (a, b))
        raise Fault("wrong-type", f"an entity of type {first} is never one of type {second}")


def either(a: Type, b: Type) -> Type:
    """Give the type of what is one or the other."""
    if a is None or b is None or family(a) != family(b):
        return None
    if a.is_many:
        known = [side for side in map(member_of, (a, b)) if side]
        return list_of(either(known[0], known[-1]) if known else None)
    if a.kind == "ref":
        return entity(*dict.fromkeys((*a.targets, *b.targets) if a.targets and b.targets else ()))
    if a.kind == b.kind and a.values == b.values:
        return a
    return next((plain for plain in (NUMBER, TEXT, BOOL) if family(plain) == family(a)), None)


def of_arithmetic(sign: str, a: Type, b: Type) -> Type:
    """Give the type of a result. Raises a Fault if the sign has no meaning between the two."""
    if is_many(a) and sign in ("+", "-"):
        # Entities of several types may share a list.
        require_alike(untargeted(member_of(a)), member_of(b) if is_many(b) else b)
        return either(a, b if is_many(b) else list_of(b))
    left, right = _operand_kind(a), _operand_kind(b)
    if left is None or right is None:
        return None
    if left in TIMES and right == "duration" and sign in ("+", "-"):
        return a
    if left == "duration" and right in TIMES and sign == "+":
        return b
    if left in TIMES and right in TIMES and sign == "-":
        return DURATION
    if sign in (results := _RESULTS.get((left, right), {})):
        return results[sign]
    help = "write days(3) or hours(3)" if left in TIMES and right == "number" else None
    raise Fault("wrong-type", f"{sign} has no meaning between {family(a)} and {family(b)}", help)


_RESULTS: dict[tuple[str, str], dict[str, Field]] = {
    ("number", "number"): dict.fromkeys(("+", "-", "*", "/", "//", "%"), NUMBER),
    ("text", "text"): {"+": TEXT},
    ("duration", "duration"): {"+": DURATION, "-": DURATION, "/": NUMBER, "//": NUMBER},
    ("duration", "number"): {"*": DURATION, "/": DURATION},
    ("number", "duration"): {"*": DURATION},
}


def _operand_kind(type: Type) -> str | None:
    if type is None or (found := family(type)) is None:
        return None
    if type.is_many or type.kind in (*NUMERIC, "enum"):
        return found.removeprefix("a ")
    return type.kind

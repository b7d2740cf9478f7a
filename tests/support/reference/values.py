"""Values as they are stored, and as they are meant: in a form for which Python's `==` is right."""

from datetime import UTC, datetime
from decimal import Decimal, localcontext
from fnmatch import fnmatchcase
from fractions import Fraction
from typing import NamedTuple

MANY = ("set", "list")
KINDS = {"text": str, "int": int, "bool": bool, "date": str, "datetime": str, "decimal": str}


class Malformed(Exception):
    """A fault other than a broken constraint."""


class Unspecified(Exception):
    """The docs allow more than one outcome."""


class Scene(NamedTuple):
    before: dict
    after: dict
    start: dict
    caller: dict

    @classmethod
    def still(cls, state):
        return cls(state, state, state, {})


def require(condition):
    if not condition:
        raise Malformed


def type_of(entity_id):
    return entity_id.partition(":")[0]


def matching(ids, selector):
    """The IDs that a type, a glob or an ID picks out, in order."""
    glob = selector if {":", "*"} & set(selector) else f"{selector}:*"
    return sorted(entity_id for entity_id in ids if fnmatchcase(entity_id, glob))


def is_many(value):
    return type(value) in (list, tuple, frozenset)


def listed(value):
    if type(value) is frozenset:
        return sorted(value)
    return [] if value is None else list(value) if is_many(value) else [value]


def member_of(spec):
    return spec | {"type": spec.get("of"), "nullable": False}


def fits(spec, value, state):
    if value is None or not spec:
        return spec.get("nullable", False)
    if spec["type"] in MANY:
        return type(value) is list and all(fits(member_of(spec), each, state) for each in value)
    if spec["type"] == "ref":
        return value in list(state) and type_of(value) in listed(spec.get("to", type_of(value)))
    if spec["type"] == "enum":
        return value in spec["values"]
    return type(value) is KINDS[spec["type"]] and (type(value) is not int or abs(value) < 2**63)


def meaning(spec, value):
    """A set is a frozenset, a list a tuple, a decimal a fraction, and a date its midnight."""
    kind = spec.get("type")
    if type(value) is list:
        members = (meaning(member_of(spec), member) for member in value)
        return (tuple if kind == "list" else frozenset)(members) or None
    if value is None:
        return None
    if kind in ("date", "datetime"):
        return moment(value)
    return Fraction(str(value)) if kind == "decimal" or type(value) is float else value


def stored(spec, value):
    """The reverse of `meaning`. What the field cannot hold is left for `fits` to refuse."""
    if spec["type"] in MANY:
        members = listed(frozenset(listed(value)) if spec["type"] == "set" else value)
        return [stored(member_of(spec), member) for member in members]
    if type(value) is datetime:
        return (value.date() if spec["type"] == "date" else value).isoformat()
    if type(value) not in (int, Fraction):
        return value
    if spec["type"] == "decimal":
        return str(decimal(value, 200))
    return int(value) if value.denominator == 1 else value


def moment(text):
    time = datetime.fromisoformat(str(text))
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def decimal(number, digits):
    with localcontext(prec=digits):
        return Decimal(number.numerator) / number.denominator

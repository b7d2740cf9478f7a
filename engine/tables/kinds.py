"""The field that a column would be, going by its header and its cells alone."""

import re

from canonlog.compiler.fields import Field, Kind
from canonlog.compiler.ids import is_name
from canonlog.compiler.index import fold
from canonlog.engine.tables.cells import means_no_value
from canonlog.engine.tables.headers import snake_case, squashed
from canonlog.engine.tables.targets import Target
from canonlog.engine.tables.values.numbers import COMMA, PERCENT
from canonlog.engine.tables.values.profile import Profile
from canonlog.engine.tables.values.readers import json_list

MAX_ENUM_VALUES = 12

_ROWS_PER_ENUM_VALUE = 10
# Digits that are a label, and lose something if they are taken for a quantity.
_CODE = re.compile(r"(^|_)(id|key|code|no|number|zip|zipcode|postcode|phone|fax|sku|isbn|ean|upc)$")
_MONEY = re.compile(r"(^|_)(price|amount|cost|revenue|salary|fee|balance|total|value)(_|$)")


def field_name(target: Target, column: int) -> str | None:
    """None for a key called `id`, which the entity's own ID holds."""
    name = target.names[column]
    if squashed(name) == "id":
        return None if target.key == (column,) else f"{target.type}_id"
    is_renamed = name != target.table.headers[column]
    return name if is_renamed and is_name(name) else snake_case(name) or name


def plain_field(target: Target, column: int, name: str) -> Field:
    """Neither an enum nor a reference, which say more than one column can show."""
    profile = target.table.profiles[column]
    if column in target.key:
        is_day = profile.as_dates.is_perfect and not profile.dates.with_time
        return Field(name, "date" if is_day and len(target.key) > 1 else "text")
    if profile.sample and all(json_list(text) is not None for text in profile.sample):
        return Field(name, "text", is_set=True, nullable=True)
    return Field(name, _kind(name, profile, target.table.sheet.delimiter), nullable=True)


def enum_values(profile: Profile) -> tuple[str, ...]:
    """A few values, each many times over, and no two of them spellings of one."""
    values = tuple(sorted(profile.sample))
    is_few = 2 <= len(values) <= min(MAX_ENUM_VALUES, profile.filled // _ROWS_PER_ENUM_VALUE)
    are_labels = all(len(value) <= 40 and value.isprintable() for value in values)
    return values if is_few and are_labels and len(set(map(fold, values))) == len(values) else ()


def is_code(name: str) -> bool:
    return bool(_CODE.search(name))


def _kind(name: str, profile: Profile, delimiter: str | None) -> Kind:
    words = {text.lower() for text in profile.sample if not means_no_value(text)}
    if (
        words
        and profile.is_fully_sampled
        and (words <= {"true", "false"} or words == {"yes", "no"})
    ):
        return "bool"
    if profile.as_dates.is_perfect and not is_code(name):
        return "date"
    numbers = profile.numbers
    if not profile.as_numbers.is_perfect or numbers.has_codes or is_code(name):
        return "text"
    is_money = _MONEY.search(name) or numbers.units.keys() - {"", PERCENT}
    # Unless the column shows that the mark in 1,234 is between thousands, it may be a fraction.
    mark = numbers.mark or (None if delimiter == ";" else ".")
    is_grouped = numbers.ambiguous and mark == ("." if COMMA in numbers.ambiguous else COMMA)
    may_be_fraction = numbers.has_fractions or (numbers.ambiguous and not is_grouped)
    return "decimal" if is_money or may_be_fraction else "int"

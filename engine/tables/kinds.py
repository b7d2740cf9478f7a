"""The field that a column would be, going by its header and its cells alone."""

import re

from canonlog.compiler import Field, Kind, fold, is_name
from canonlog.engine.tables.cells import json_list
from canonlog.engine.tables.headers import snake_case, squashed
from canonlog.engine.tables.notation import ColumnNotation
from canonlog.engine.tables.profile import Profile
from canonlog.engine.tables.targets import Target
from canonlog.engine.text import has_time, means_no_value, read_date

MAX_ENUM_VALUES = 12

_ROWS_PER_ENUM_VALUE = 10
# Digits that are a label, and lose something if they are taken for a quantity.
_CODE = re.compile(r"(^|_)(id|key|code|no|number|zip|zipcode|postcode|phone|fax|sku|isbn|ean|upc)$")
_DAY = re.compile(r"(^|_)(date|day|dob)(_|$)|_(at|on)$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}(\.\d+)?")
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
    notation = ColumnNotation(target.table, column, target.options)
    if column in target.key:
        is_day = profile.as_dates.is_perfect and not profile.dates.has_times
        return Field(name, "date" if is_day and len(target.key) > 1 else "text")
    if _holds_lists(profile) and not notation.is_coerced:
        return Field(name, profile.lists.kind, is_many=True, is_ordered=True, nullable=True)
    return Field(name, _kind(name, profile, notation), nullable=True)


def enum_values(profile: Profile) -> tuple[str, ...]:
    """A few values, each many times over, and no two of them spellings of one."""
    values = tuple(sorted(profile.sample))
    is_few = 2 <= len(values) <= min(MAX_ENUM_VALUES, profile.filled // _ROWS_PER_ENUM_VALUE)
    are_labels = all(len(value) <= 40 and value.isprintable() for value in values)
    return values if is_few and are_labels and len(set(map(fold, values))) == len(values) else ()


def is_code(name: str) -> bool:
    return bool(_CODE.search(name))


def _may_be_day_numbers(name: str, profile: Profile) -> bool:
    """As a spreadsheet shows dates that have lost their format: 1954 to 2064."""
    return bool(_DAY.search(name)) and all(map(_DAY_NUMBER.fullmatch, _said(profile) or [""]))


def _kind(name: str, profile: Profile, notation: ColumnNotation) -> Kind:
    words = set(map(str.lower, _said(profile)))
    if words == {"yes", "no"} or (words and words <= {"true", "false"}):
        return "bool"
    if _holds_dates(name, profile, date_format := notation.given_date_format()):
        has_times = profile.dates.has_times or any(has_time(t, date_format) for t in _said(profile))
        if not has_times or notation.is_coerced:
            return "date"
        return "text" if profile.dates.has_unclear_times else "datetime"
    if _may_be_day_numbers(name, profile) and not (notation.is_coerced or is_code(name)):
        return "date"  # Its cells are then refused, until the user says what they are.
    numbers = profile.numbers
    are_codes = (numbers.has_codes or is_code(name)) and not notation.is_coerced
    if not profile.as_numbers.is_perfect or are_codes or profile.has_arrays:
        return "text"
    is_money = _MONEY.search(name) or numbers.currencies
    mark = notation.decimal_mark()
    may_be_fraction = numbers.ambiguous and (mark is None or mark in numbers.ambiguous)
    return "decimal" if is_money or numbers.has_fractions or may_be_fraction else "int"


def _holds_lists(profile: Profile) -> bool:
    are_lists = [json_list(text) is not None for text in profile.sample]
    return profile.has_arrays or all(are_lists or [False])


def _holds_dates(name: str, profile: Profile, date_format: str | None) -> bool:
    """Digits alone, such as 20240325, are a date only under a header that says so."""
    if profile.as_dates.is_perfect:
        return not is_code(name)
    if profile.as_numbers.is_perfect and not _DAY.search(name):
        return False
    said = _said(profile)
    may_be = date_format or profile.as_numbers.is_perfect
    return bool(said and may_be) and all(read_date(text, date_format) for text in said)


def _said(profile: Profile) -> list[str]:
    return [text for text in profile.sample if not means_no_value(text)]

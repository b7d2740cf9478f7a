"""Match a table's columns with a type's fields, and find what stops the whole table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from canonlog.compiler import COMMON_FIELDS, Diagnostic, Field, Kind, Schema, is_name, show, suggest
from canonlog.engine.tables.cells import Notation, json_list
from canonlog.engine.tables.notation import NotationFinder
from canonlog.engine.tables.options import header_key, snake_case
from canonlog.engine.tables.profile import ColumnProfile
from canonlog.engine.tables.targets import ImportTarget
from canonlog.engine.text import has_time, means_no_value, read_date

# Digits that are a label, and lose something if they are taken for a quantity.
_CODE = re.compile(r"(^|_)(id|key|code|no|number|zip|zipcode|postcode|phone|fax|sku|isbn|ean|upc)$")
_DAY = re.compile(r"(^|_)(date|day|dob)(_|$)|_(at|on)$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}(\.\d+)?")
_MONEY = re.compile(r"(^|_)(price|amount|cost|revenue|salary|fee|balance|total|value)(_|$)")


@dataclass
class TablePlan:
    """The field and notation of each column of a table."""

    target: ImportTarget
    is_open: bool
    # By column. In an open domain, a field's kind is the one that its column shows.
    fields: dict[int, Field] = field(default_factory=dict)
    notations: dict[int, Notation] = field(default_factory=dict)
    # An export's `id`, where another column is the key: the two must agree.
    id_column: int | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def refuse(self, code: str, message: str, help: str | None) -> None:
        """Record an error that stops the whole table."""
        self.diagnostics.append(self.target.table.sheet.error(code, message, help))


def plan_table(target: ImportTarget, schema: Schema, *, ignore_extra: bool) -> TablePlan:
    """Match a table's columns with the fields of its type."""
    plan, table = TablePlan(target, not schema.types), target.table
    if schema.types and target.type not in schema.types:
        help = f"add it with --extend, or give another --type: {suggest(target.type, schema.types)}"
        plan.refuse("unknown-type", f"the domain has no type {show(target.type)}", help)
        return plan
    declared = schema.types[target.type].fields if schema.types else None
    matches = {
        c: declared_field(target, c, declared) if declared else _open(target, c)
        for c in target.names
    }
    for column, name in target.names.items():
        if found := matches[column]:
            # Like a formula's column, that of a derived field is worked out afresh.
            if not found.derived:
                _assign(plan, column, found)
        elif header_key(name) == "id" and column not in target.key:
            plan.id_column = None if ignore_extra else column
        elif column not in target.key and table.profiles[column].filled:
            free = [each for each, f in (declared or {}).items() if f not in matches.values()]
            _report_extra(plan, name, free, is_ignored=ignore_extra)
    for column, found in plan.fields.items():
        finder = NotationFinder(table, column, target.options)
        plan.notations[column], diagnostics = finder.settle(found)
        plan.diagnostics += diagnostics
    return plan


def declared_field(target: ImportTarget, column: int, fields: Mapping[str, Field]) -> Field | None:
    """Find a column's field among those declared.

    Order Date fits an order's `date`, and Shop ID its `shop`, unless another column does.
    """
    name = target.names[column]
    if name in fields:
        return fields[name]
    by_key = {header_key(each): found for each, found in fields.items()}
    wanted = header_key(field_name(target, column) or name)
    if wanted in by_key:
        return by_key[wanted]
    taken = set(map(header_key, target.names.values()))
    short, bare = wanted.removeprefix(header_key(target.type)), wanted.removesuffix("id")
    if short not in taken and short in by_key:
        return by_key[short]
    is_reference = bare not in taken and bare in by_key and by_key[bare].kind == "ref"
    return by_key[bare] if is_reference and target.key != (column,) else None


def _report_extra(plan: TablePlan, name: str, free: list[str], *, is_ignored: bool) -> None:
    """List Price may be the `price`, or another one: that is for the user to say."""
    written, message = snake_case(name), f"{plan.target.type} has no field for {show(name)}"
    likely = next((each for each in free if written.endswith(f"_{snake_case(each)}")), None)
    mapping = "--map " + show(f"{name}={likely or 'FIELD'}")
    if not is_ignored:
        near = None if likely else suggest(written, free)
        help = f"use {mapping}, --ignore-extra or --extend" + (f"; {near}" if near else "")
        plan.refuse("unknown-field", message, help)
    elif likely:
        message += f", so it is left out, and no column fills {likely}"
        help = f"if they are the same, add {mapping}"
        plan.diagnostics.append(plan.target.table.sheet.warning("unknown-field", message, help))


def _open(target: ImportTarget, column: int) -> Field | None:
    name = field_name(target, column)
    if name is None or header_key(target.names[column]) == "id":
        return None
    found = COMMON_FIELDS.get(name) or plain_field(target, column, name)
    # An open domain has sets and no lists, and would take a stored decimal for text.
    return replace(found, kind="float" if found.kind == "decimal" else found.kind, is_ordered=False)


def _assign(plan: TablePlan, column: int, found: Field) -> None:
    headers = plan.target.table.headers
    for other, taken in plan.fields.items():
        if taken.name == found.name:
            both = f"{show(headers[other])} and {show(headers[column])}"
            help = "rename one in the file, or with --map"
            plan.refuse("duplicate-column", f"the columns {both} are both {found.name}", help)
    plan.fields[column] = found


def field_name(target: ImportTarget, column: int) -> str | None:
    """Name a column's field. A key called `id` has none, since the entity's ID holds it."""
    name = target.names[column]
    if header_key(name) == "id":
        return None if target.key == (column,) else f"{target.type}_id"
    is_renamed = name != target.table.headers[column]
    return name if is_renamed and is_name(name) else snake_case(name) or name


def plain_field(target: ImportTarget, column: int, name: str) -> Field:
    """Infer a column's field from its header and cells alone, so as no enum or reference."""
    profile = target.table.profiles[column]
    notation = NotationFinder(target.table, column, target.options)
    if column in target.key:
        is_day = profile.as_dates.is_perfect and not profile.dates.has_times
        return Field(name, "date" if is_day and len(target.key) > 1 else "text")
    if _holds_lists(profile) and not notation.is_coerced:
        return Field(name, profile.lists.kind, is_many=True, is_ordered=True, nullable=True)
    return Field(name, _kind(name, profile, notation), nullable=True)


def is_code(name: str) -> bool:
    """Tell whether a field's name says that its digits are a label, as `zip` does."""
    return bool(_CODE.search(name))


def _may_be_day_numbers(name: str, profile: ColumnProfile) -> bool:
    """As a spreadsheet shows dates that have lost their format: 1954 to 2064."""
    return bool(_DAY.search(name)) and all(map(_DAY_NUMBER.fullmatch, _said(profile) or [""]))


def _kind(name: str, profile: ColumnProfile, notation: NotationFinder) -> Kind:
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


def _holds_lists(profile: ColumnProfile) -> bool:
    are_lists = [json_list(text) is not None for text in profile.sample]
    return profile.has_arrays or all(are_lists or [False])


def _holds_dates(name: str, profile: ColumnProfile, date_format: str | None) -> bool:
    """Digits alone, such as 20240325, are a date only under a header that says so."""
    if profile.as_dates.is_perfect:
        return not is_code(name)
    if profile.as_numbers.is_perfect and not _DAY.search(name):
        return False
    said = _said(profile)
    may_be = date_format or profile.as_numbers.is_perfect
    return bool(said and may_be) and all(read_date(text, date_format) for text in said)


def _said(profile: ColumnProfile) -> list[str]:
    return [text for text in profile.sample if not means_no_value(text)]

"""Match a table's columns with a type's fields, and find what stops the whole table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from canonlog.compiler import (
    COMMON_FIELDS,
    NUMERIC,
    Diagnostic,
    Field,
    Kind,
    Schema,
    State,
    is_name,
    show,
    suggest,
)
from canonlog.engine.store import Ledger
from canonlog.engine.tables.cells import Notation, json_list
from canonlog.engine.tables.notation import NotationFinder
from canonlog.engine.tables.options import header_key, snake_case
from canonlog.engine.tables.profile import ColumnProfile
from canonlog.engine.tables.targets import ImportTarget
from canonlog.engine.text import currency_in, has_time, means_no_value, read_date

# Digits that are a label, and lose something if they are taken for a quantity.
_CODE = re.compile(r"(^|_)(id|key|code|no|number|zip|zipcode|postcode|phone|fax|sku|isbn|ean|upc)$")
_DAY = re.compile(r"(^|_)(date|day|dob)(_|$)|_(at|on)$")
_DAY_NUMBER = re.compile(r"[2-5]\d{4}(\.\d+)?")
_MONEY = re.compile(r"(^|_)(price|amount|cost|revenue|salary|fee|balance|total|value)(_|$)")
# The codes that each sign may stand for.
_CURRENCY_CODES = {
    "$": {"USD", "CAD", "AUD", "NZD", "MXN"}, "US$": {"USD"}, "€": {"EUR"}, "£": {"GBP"},
    "¥": {"JPY", "CNY"}, "円": {"JPY"}, "元": {"CNY"}, "₹": {"INR"}, "R$": {"BRL"},
    "kr": {"SEK", "NOK", "DKK"}, "zł": {"PLN"}, "Kč": {"CZK"},
}  # fmt: skip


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

    def assign(self, column: int, found: Field) -> None:
        """Give a column its field, which no other may have."""
        headers = self.target.table.headers
        for other in (other for other, taken in self.fields.items() if taken.name == found.name):
            both = f"{show(headers[other])} and {show(headers[column])}"
            help = "rename one in the file, or with --map"
            self.refuse("duplicate-column", f"the columns {both} are both {found.name}", help)
        self.fields[column] = found

    def refuse(self, code: str, message: str, help: str | None) -> None:
        """Record an error that stops the whole table."""
        self.diagnostics.append(self.target.table.sheet.error(code, message, help))


def plan_table(target: ImportTarget, schema: Schema) -> TablePlan:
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
                plan.assign(column, found)
        elif header_key(name) == "id" and column not in target.key:
            plan.id_column = None if target.options.ignore_extra else column
        elif column not in (*target.key, target.position) and table.profiles[column].filled:
            free = [each for each, f in (declared or {}).items() if f not in matches.values()]
            _report_extra(plan, name, free)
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


def _report_extra(plan: TablePlan, name: str, free: list[str]) -> None:
    """List Price may be the `price`, or another one: that is for the user to say."""
    written, message = snake_case(name), f"{plan.target.type} has no field for {show(name)}"
    likely = next((each for each in free if written.endswith(f"_{snake_case(each)}")), None)
    mapping = "--map " + show(f"{name}={likely or 'FIELD'}")
    if not plan.target.options.ignore_extra:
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
    if target.parent and column == target.parent_column:
        return Field(name, "ref", targets=(target.parent.type,))
    if column == target.position:
        return Field(name, "int")
    if column in target.key:
        is_day = profile.dates.is_perfect and not profile.dates.has_times
        return Field(name, "date" if is_day and len(target.key) > 1 else "text")
    are_lists = profile.sample and all(json_list(text) is not None for text in profile.sample)
    if (profile.has_arrays or are_lists) and not notation.is_coerced:
        return Field(name, profile.member_kind, is_many=True, is_ordered=True, nullable=True)
    return Field(name, _kind(name, profile, notation), nullable=True)


def is_code(name: str) -> bool:
    """Tell whether a field's name says that its digits are a label, as `zip` does."""
    return bool(_CODE.search(name))


def _kind(name: str, profile: ColumnProfile, notation: NotationFinder) -> Kind:
    said = [text for text in profile.sample if not means_no_value(text)]
    words = set(map(str.lower, said))
    if words == {"yes", "no"} or (words and words <= {"true", "false"}):
        return "bool"
    if _holds_dates(name, profile, said, date_format := notation.given_date_format()):
        has_times = profile.dates.has_times or any(has_time(t, date_format) for t in said)
        if not has_times or notation.is_coerced:
            return "date"
        return "text" if profile.dates.has_unclear_times else "datetime"
    # As a spreadsheet shows dates that have lost their format: 1954 to 2064.
    are_day_numbers = said and _DAY.search(name) and all(map(_DAY_NUMBER.fullmatch, said))
    if are_day_numbers and not (notation.is_coerced or is_code(name)):
        return "date"  # Its cells are then refused, until the user says what they are.
    numbers = profile.numbers
    are_codes = (numbers.has_codes or is_code(name)) and not notation.is_coerced
    if not profile.numbers.is_perfect or are_codes or profile.has_arrays:
        return "text"
    is_money = _MONEY.search(name) or numbers.currencies
    mark = notation.decimal_mark()
    may_be_fraction = numbers.ambiguous and (mark is None or mark in numbers.ambiguous)
    return "decimal" if is_money or numbers.has_fractions or may_be_fraction else "int"


def _holds_dates(
    name: str, profile: ColumnProfile, said: list[str], date_format: str | None
) -> bool:
    """Digits alone, such as 20240325, are a date only under a header that says so."""
    if profile.dates.is_perfect:
        return not is_code(name)
    if profile.numbers.is_perfect and not _DAY.search(name):
        return False
    may_be = date_format or profile.numbers.is_perfect
    return bool(said and may_be) and all(read_date(text, date_format) for text in said)


@dataclass
class EarlierImports:
    """The keys and currencies of a world's imports so far, which are kept in its notes."""

    # By type, the headers of a key that was no guess.
    keys: dict[str, list[str]] = field(default_factory=dict)
    # By TYPE.FIELD.
    currencies: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, ledger: Ledger) -> Self:
        """Read them. A branch goes by its own imports, and else by those of the others."""
        with ledger.store.reading():
            notes = list(ledger.store.notes.read("imports"))
        found = cls()
        for note in sorted(notes, key=lambda note: note["branch"] == ledger.branch):
            found.keys |= note["keys"]
            found.currencies |= note["currencies"]
        return found

    def record(self, ledger: Ledger, plans: Sequence[TablePlan]) -> None:
        """Note what an import adds to them, if anything."""
        targets = (plan.target for plan in plans if not plan.target.is_key_a_guess)
        # Every export has `id`, which is found without help.
        keys = {t.type: t.key_headers for t in targets if t.key_headers != ["id"] or t.parent}
        currencies = {f"{t.type}.{name}": unit for t, _, name, unit in _currencies(plans)}
        added = EarlierImports(self.keys | keys, self.currencies | currencies)
        if added != self:
            ledger.note("imports", vars(added))

    def mixed_currencies(self, plans: Sequence[TablePlan], state: State) -> Iterator[Diagnostic]:
        """Find columns that would bring a second currency into a field that has values."""
        settled: dict[str, tuple[str, str]] = {}
        for target, header, name, currency in _currencies(plans):
            path = f"{target.type}.{name}"
            if path not in settled and path in self.currencies:
                entities = map(state.entity, state.ids(f"{target.type}:"))
                if any(entity and entity.get(name) is not None for entity in entities):
                    settled[path] = self.currencies[path], "an earlier import"
            first, where = settled.setdefault(path, (currency, target.table.sheet.label))
            old, new = (_CURRENCY_CODES.get(each, {each}) for each in (first, currency))
            if old.isdisjoint(new) and not target.options.coerces(header):
                yield target.table.sheet.error(
                    "ambiguous-number",
                    f"the column {show(header)} ({currency}) and {path} in {where} ({first}) "
                    "are in different units",
                    "convert them to one, give the column a field of its own with --map, "
                    f"or accept this with --coerce {show(header)}",
                )


def _currencies(plans: Sequence[TablePlan]) -> Iterator[tuple[ImportTarget, str, str, str]]:
    """Yield the table, header, field and currency of each column that names a currency."""
    for plan in plans:
        table = plan.target.table
        for column, its in plan.fields.items():
            header, in_cells = table.headers[column], table.profiles[column].numbers.currencies
            if its.kind in NUMERIC and (currency := next(iter(in_cells), currency_in(header))):
                yield plan.target, header, its.name, currency

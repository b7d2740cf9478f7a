"""Keep each field in one currency, from table to table and from import to import."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from canonlog.compiler import NUMERIC, Diagnostic, State, show
from canonlog.engine.tables.plan import Plan
from canonlog.engine.text import currency_in

# The codes that each sign may stand for.
_CODES = {
    "$": {"USD", "CAD", "AUD", "NZD", "MXN"}, "US$": {"USD"}, "€": {"EUR"}, "£": {"GBP"},
    "¥": {"JPY", "CNY"}, "円": {"JPY"}, "元": {"CNY"}, "₹": {"INR"}, "R$": {"BRL"},
    "kr": {"SEK", "NOK", "DKK"}, "zł": {"PLN"}, "Kč": {"CZK"},
}  # fmt: skip


class _Amounts(NamedTuple):
    """A column that names its currency, in its cells or its header."""

    plan: Plan
    header: str
    field: str
    currency: str

    @property
    def path(self) -> str:
        return f"{self.plan.target.type}.{self.field}"


def currencies_of(plans: Sequence[Plan]) -> dict[str, str]:
    """By TYPE.FIELD."""
    return {column.path: column.currency for column in _columns(plans)}


def mixed_currencies(
    plans: Sequence[Plan], earlier: Mapping[str, str], state: State
) -> Iterator[Diagnostic]:
    """`earlier` are those of past imports, which bind a field while it has a value."""
    settled: dict[str, tuple[str, str]] = {}
    for column in _columns(plans):
        target, path = column.plan.target, column.path
        if path not in settled and path in earlier and _has_values(column, state):
            settled[path] = earlier[path], "an earlier import"
        first, where = settled.setdefault(path, (column.currency, target.table.sheet.label))
        if _codes(first).isdisjoint(_codes(column.currency)) and not target.options.coerces(
            column.header
        ):
            header = show(column.header)
            yield Diagnostic(
                "ambiguous-number",
                f"the column {header} ({column.currency}) and {path} in {where} ({first}) "
                "are in different units",
                help=f"convert them to one, give the column a field of its own with --map, "
                f"or accept this with --coerce {header}",
                file=target.table.sheet.label,
            )


def _columns(plans: Sequence[Plan]) -> Iterator[_Amounts]:
    for plan in plans:
        table = plan.target.table
        for column, field in plan.fields.items():
            header, in_cells = table.headers[column], table.profiles[column].numbers.currencies
            if field.kind in NUMERIC and (currency := next(iter(in_cells), currency_in(header))):
                yield _Amounts(plan, header, field.name, currency)


def _has_values(column: _Amounts, state: State) -> bool:
    entities = map(state.entity, state.ids(f"{column.plan.target.type}:"))
    return any(entity and entity.get(column.field) is not None for entity in entities)


def _codes(currency: str) -> set[str]:
    return _CODES.get(currency, {currency})

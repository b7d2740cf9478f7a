"""What earlier imports settled, and entities do not show: keys and currencies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from canonlog.compiler import NUMERIC, Diagnostic, State, show
from canonlog.engine.store import Ledger
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.text import currency_in

# The codes that each sign may stand for.
_CODES = {
    "$": {"USD", "CAD", "AUD", "NZD", "MXN"}, "US$": {"USD"}, "€": {"EUR"}, "£": {"GBP"},
    "¥": {"JPY", "CNY"}, "円": {"JPY"}, "元": {"CNY"}, "₹": {"INR"}, "R$": {"BRL"},
    "kr": {"SEK", "NOK", "DKK"}, "zł": {"PLN"}, "Kč": {"CZK"},
}  # fmt: skip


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
        keys = {t.type: t.key_headers for t in targets if t.key_headers != ["id"]}
        currencies = {column.path: column.currency for column in _columns(plans)}
        added = EarlierImports(self.keys | keys, self.currencies | currencies)
        if added != self:
            ledger.note("imports", vars(added))

    def mixed_currencies(self, plans: Sequence[TablePlan], state: State) -> Iterator[Diagnostic]:
        """Find columns that would bring a second currency into a field that has values."""
        settled: dict[str, tuple[str, str]] = {}
        for column in _columns(plans):
            target, path, header = column.plan.target, column.path, show(column.header)
            if path not in settled and path in self.currencies and _has_values(column, state):
                settled[path] = self.currencies[path], "an earlier import"
            first, where = settled.setdefault(path, (column.currency, target.table.sheet.label))
            differs = _codes(first).isdisjoint(_codes(column.currency))
            if differs and not target.options.coerces(column.header):
                yield target.table.sheet.error(
                    "ambiguous-number",
                    f"the column {header} ({column.currency}) and {path} in {where} ({first}) "
                    "are in different units",
                    "convert them to one, give the column a field of its own with --map, "
                    f"or accept this with --coerce {header}",
                )


class _MoneyColumn(NamedTuple):
    """A column that names its currency, in its cells or its header."""

    plan: TablePlan
    header: str
    field: str
    currency: str

    @property
    def path(self) -> str:
        return f"{self.plan.target.type}.{self.field}"


def _columns(plans: Sequence[TablePlan]) -> Iterator[_MoneyColumn]:
    for plan in plans:
        table = plan.target.table
        for column, its in plan.fields.items():
            header, in_cells = table.headers[column], table.profiles[column].numbers.currencies
            if its.kind in NUMERIC and (currency := next(iter(in_cells), currency_in(header))):
                yield _MoneyColumn(plan, header, its.name, currency)


def _has_values(column: _MoneyColumn, state: State) -> bool:
    entities = map(state.entity, state.ids(f"{column.plan.target.type}:"))
    return any(entity and entity.get(column.field) is not None for entity in entities)


def _codes(currency: str) -> set[str]:
    return _CODES.get(currency, {currency})

"""Find what a row changes in an entity that exists: the cells that were edited, and no others."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from canonlog.compiler import Diagnostic, Entity, Fault, Field, Value, members, show
from canonlog.engine.store import WHOLE, Head, Ledger, Store, past_view, read_events
from canonlog.engine.tables.cells import ROUNDED, Cell, text_of
from canonlog.engine.tables.exporting import exported_value
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.tables.table import STAMP_HEADER, TablePage, read_stamp
from canonlog.engine.text import PLAIN_FRACTION, clean_text, date_readings, has_time, spell_value

CLASH = "clash"

# Why a cell of an export that differs from the world is passed over.
_STALE = "were not edited, and have changed in the world since the export"
_RESAVED = "differ from the export only as a spreadsheet rewrites them"
_LABELS = ("text", "enum", "ref")
_NUMBER = re.compile(r"[-+]?\d{1,60}([.,]\d{1,60})?([eE][-+]?\d\d?)?", re.ASCII)
_PAIR = re.compile(r"\d\d?[-/.]\d{1,4}", re.ASCII)
_PAIR_AS_DATE = re.compile(r"\d\d?[-.] ?[^\W\d]{3,4}|[^\W\d]{3,4}[- ]\d\d")


@dataclass
class ExportedState:
    """The world as an export showed it."""

    store: Store
    branch: str
    seq: int

    def entity(self, entity_id: str) -> Entity | None:
        """Give an entity as it was."""
        return past_view(self.store, self.branch, self.seq).state.entity(entity_id)

    def value(self, entity_id: str, field: str) -> Value:
        """Give one field as it was, by one query, where an entity takes one for each field."""
        fields = self.store.projections(self.branch).field_at(entity_id, field, self.seq)
        return fields.get(field)


class FieldHistory:
    """What a world held before, as far as an import needs to know, within one transaction."""

    def __init__(self, ledger: Ledger) -> None:
        self._store, self._branch = ledger.store, ledger.branch
        self.export = cache(self._export)
        self._is_import = cache(self._is_import_event)

    def was_replaced(self, entity_id: str, field: Field, value: Value) -> bool:
        """Tell whether a field had this value, and lost it to an event after its last import."""
        for row in self._store.projections(self._branch).history(entity_id, field.name):
            if row.field == WHOLE or self._is_import(row.seq):
                return False
            if field.same(row.old, value):
                return True
        return False

    def _export(self, stamp: Head) -> ExportedState | None:
        """Give the state that a stamp names, on any branch, or None if it is another world's."""
        log = self._store.log
        for name in (self._branch, *(branch.name for branch in log.branches())):
            if any(r.hash.startswith(stamp.hash) for r in log.records(name, stamp.seq, stamp.seq)):
                return ExportedState(self._store, name, stamp.seq)
        return None

    def _is_import_event(self, seq: int) -> bool:
        return any(event.sources for event in read_events(self._store, self._branch, seq, seq))


class ReadCell(NamedTuple):
    """A cell as it was read. It has a value, or a fault, or neither if it is blank."""

    field: Field
    cell: Cell
    value: Value
    fault: Fault | None


class RowUpdater:
    """Compares the rows of one table with their entities."""

    def __init__(self, plan: TablePlan, history: FieldHistory) -> None:
        self._passed_over = {_STALE: 0, _RESAVED: 0}
        self._plan = plan
        self._history = history
        self._overwrite = plan.target.options.overwrite
        # Another record may now stand in that place, and must inherit nothing from the last.
        self._is_by_position = plan.target.position in plan.target.key

    def export_of(self, page: TablePage, row: int) -> ExportedState | None:
        """Find the state that a row was exported from, if it was."""
        if (column := self._plan.target.stamp) is None:
            return None
        # A row that was added has no stamp, and goes by that of the others.
        cells = (page.columns[column][row], *self._plan.target.table.profiles[column].sample)
        stamp = next(filter(None, map(read_stamp, cells)), None)
        return stamp and self._history.export(stamp)

    def update(
        self,
        entity_id: str,
        cells: Iterable[ReadCell],
        entity: Entity,
        export: ExportedState | None,
    ) -> tuple[dict[str, Value], dict[str, Fault]]:
        """Give the new values and the faults, by field. `export` is what the table once showed."""
        news: dict[str, Value] = {}
        faults: dict[str, Fault] = {}
        for entry in cells:
            name, had = entry.field.name, entity.get(entry.field.name)
            if (entry.cell is None and not self._is_by_position) or self._shows(entry, had):
                continue
            try:
                if export:
                    is_news = self._is_edit(entity_id, entry, had, export.value(entity_id, name))
                else:
                    is_news = self._is_news(entity_id, entry, had)
                if is_news:
                    news[name] = _cleared(entry.field) if entry.value is None else entry.value
            except Fault as fault:
                faults[name] = fault
        return news, faults

    def is_unedited(self, entries: Iterable[ReadCell], entity: Entity | None) -> bool:
        """Tell whether a row is as it was exported from `entity`."""
        return entity is not None and all(
            entry.cell is None or self._shows(entry, was) or self._is_resaved(entry, was)
            for entry in entries
            for was in [entity.get(entry.field.name)]
        )

    def diagnostics(self) -> Iterator[Diagnostic]:
        """Say how many cells of an export were passed over."""
        help = f"to import every cell as it stands, add --map {STAMP_HEADER}= --overwrite"
        for why, count in self._passed_over.items():
            if count:
                message = f"cells that {why} are passed over: {count:,}"
                yield self._plan.target.table.sheet.warning("skipped", message, help)

    def _is_edit(self, entity_id: str, entry: ReadCell, had: Value, was: Value) -> bool:
        """For a cell of an export, which showed `was`."""
        if self._shows(entry, was):
            self._passed_over[_STALE] += 1
            return False
        if self._is_resaved(entry, was):
            self._passed_over[_RESAVED] += 1
            return False
        if entry.fault:
            raise entry.fault
        self._require_unspoilt(entity_id, entry, had)
        if not self._overwrite and not entry.field.same(was, had):
            message = (
                f"{entity_id}.{entry.field.name} was exported as {show(was)} and edited to "
                f"{show(entry.value)}, but a later event made it {show(had)}"
            )
            raise _clash(message)
        return True

    def _is_news(self, entity_id: str, entry: ReadCell, had: Value) -> bool:
        """For a cell of any other table, of which only the field's history can tell the age."""
        field, target = entry.field, self._plan.target
        if entry.fault:
            raise entry.fault
        if entry.value is None and field.same(had, field.default):
            return False  # As the same blank left it when the entity was new.
        if target.is_key_a_guess:
            header = show(target.key_headers[0])
            message = f"the row would overwrite {entity_id}, and only a guess made {header} the key"
            help = f"if that tells rows apart, say --key {header}; if not, name columns that do"
            raise Fault("guessed-key", message, help)
        is_parent = target.parent_column is not None and field is self._plan.fields.get(
            target.parent_column
        )
        if is_parent and had is not None and not self._overwrite:
            message = f"{entity_id} belongs to {had}, and would move to {entry.value}"
            raise _clash(message, "if they are two things, give them two IDs")
        self._require_unspoilt(entity_id, entry, had)
        if not self._overwrite and self._history.was_replaced(entity_id, field, entry.value):
            message = (
                f"{entity_id}.{field.name} would go back to {show(entry.value)}, "
                f"which a later event changed to {show(had)}"
            )
            raise _clash(message)
        return True

    def _require_unspoilt(self, entity_id: str, entry: ReadCell, had: Value) -> None:
        text, field = text_of(entry.cell), entry.field
        is_text = isinstance(had, str) and (field.kind == "text" or self._plan.is_open)
        if is_text and not self._overwrite and _is_rewritten(text, had, is_text=True):
            message = (
                f"{show(text)} looks like what a spreadsheet makes of {show(had)}, "
                f"the {field.name} of {entity_id}"
            )
            raise _clash(message, "save the column again, as text")

    def _shows(self, entry: ReadCell, stored: Value) -> bool:
        field, cell, value, fault = entry
        if value is not None and field.same(value, stored):
            return True
        if value is None and not fault and not members(stored):
            return True
        # An export cannot show padding, nor tell "7" from 7 in an open domain.
        is_by_text = bool(fault) or self._plan.is_open or field.kind == "text"
        return is_by_text and text_of(cell) == _written(field, stored)

    def _is_resaved(self, entry: ReadCell, was: Value) -> bool:
        """A workbook keeps text as text, so there such a change is somebody's own."""
        field = entry.field
        is_text = isinstance(was, str) and (self._plan.is_open or field.kind in _LABELS)
        return self._plan.target.table.sheet.delimiter is not None and _is_rewritten(
            text_of(entry.cell), _written(field, was), is_text=is_text
        )


def _clash(message: str, help: str = "give the cell that value") -> Fault:
    return Fault(CLASH, message, f"{help}, or add --overwrite to take the table's")


def _written(field: Field, stored: Value) -> str:
    return clean_text(spell_value(exported_value(field, stored)))


def _cleared(field: Field) -> Value:
    """A default is for new entities: here it would turn a blank into true."""
    if field.is_many:
        return []
    if not field.nullable:
        help = "fill it in, or make the field nullable"
        raise Fault("wrong-type", f"the cell is blank, and {field.name} cannot be cleared", help)
    return None


def _is_rewritten(text: str, written: str, *, is_text: bool) -> bool:
    """Tell whether a spreadsheet that saves a CSV file would turn `written` into `text`."""
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(written):
        return _is_same_number(text, written, is_text=is_text)
    if not is_text:
        found = date_readings(text)
        return found.has_short_year and any(d[2:] == written[2:] for d in found.by_order.values())
    return (
        bool(_PAIR.fullmatch(written) and _PAIR_AS_DATE.fullmatch(text))
        or bool(days_in(text) & days_in(written))
        or (text in ("TRUE", "FALSE") and text == written.upper())
        or (not written.isascii() and text == written.encode().decode("cp1252", "replace"))
    )


def _is_same_number(text: str, written: str, *, is_text: bool) -> bool:
    """It loses its zeros and its plus, and is rounded to the ten digits or so that are shown."""
    new, old = (Decimal(each.replace(",", ".")) for each in (text, written))
    if ROUNDED.fullmatch(text):
        return abs(new - old) < Decimal(1).scaleb(new.adjusted() - 5)
    if len(text) >= len(written) and "e" not in written.lower():
        return False
    is_long = len(written) > 11 and PLAIN_FRACTION.fullmatch(written)
    return math.isclose(new, old, rel_tol=1e-9, abs_tol=1e-9) if is_long else is_text and new == old


def days_in(text: str) -> set[str]:
    """Give the dates that a text with no time of day may mean, in ISO 8601."""
    return set() if has_time(text, None) else set(date_readings(text).by_order.values())

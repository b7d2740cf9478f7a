"""What a row changes in an entity that exists: the cells that were edited, and no others."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from canonlog.compiler import Diagnostic, Entity, Fault, Field, Value, members, show
from canonlog.engine.tables.cells import Cell, text_of
from canonlog.engine.tables.exporting import exported
from canonlog.engine.tables.past import Export, Past
from canonlog.engine.tables.plan import Plan
from canonlog.engine.tables.resaving import is_resaved
from canonlog.engine.tables.stamps import STAMP_HEADER
from canonlog.engine.text import clean_text, spell_value

CLASH = "clash"

_LABELS = ("text", "enum", "ref")


class Entry(NamedTuple):
    """A cell as it was read. It has a value, or a fault, or neither if it is blank."""

    field: Field
    cell: Cell
    value: Value
    fault: Fault | None


class Updater:
    """Compares the rows of one table with their entities."""

    def __init__(self, plan: Plan, past: Past, *, overwrite: bool) -> None:
        # Unedited cells of an export that differ from the world, and are passed over.
        self._stale = 0
        self._resaved = 0
        self._plan = plan
        self._past = past
        self._overwrite = overwrite

    def update(
        self, entity_id: str, entries: Iterable[Entry], entity: Entity, export: Export | None
    ) -> tuple[dict[str, Value], dict[str, Fault]]:
        """The new values and the faults, by field. `export` is what the table was written from."""
        news: dict[str, Value] = {}
        faults: dict[str, Fault] = {}
        for entry in entries:
            name, had = entry.field.name, entity.get(entry.field.name)
            if entry.cell is None or self._shows(entry, had):
                continue
            try:
                if export is not None:
                    was = export.value(entity_id, name)
                    is_news = self._is_edit(entity_id, entry, had, was)
                else:
                    is_news = self._is_news(entity_id, entry, had)
                if is_news:
                    news[name] = _cleared(entry.field) if entry.value is None else entry.value
            except Fault as fault:
                faults[name] = fault
        return news, faults

    def is_unedited(self, entries: Iterable[Entry], entity: Entity | None) -> bool:
        """Whether a row is as it was exported from `entity`."""
        return entity is not None and all(
            entry.cell is None or self._shows(entry, was) or self._is_resaved(entry, was)
            for entry in entries
            for was in [entity.get(entry.field.name)]
        )

    def remarks(self) -> Iterator[Diagnostic]:
        """Says how many cells of an export were passed over."""
        file = self._plan.target.table.sheet.label
        help = f"to import every cell as it stands, add --map {STAMP_HEADER}= --overwrite"
        for count, why in (
            (self._stale, "were not edited, and have changed in the world since the export"),
            (self._resaved, "differ from the export only as a spreadsheet rewrites them"),
        ):
            if count:
                message = f"cells that {why} are passed over: {count:,}"
                yield Diagnostic("skipped", message, severity="warning", help=help, file=file)

    def _is_edit(self, entity_id: str, entry: Entry, had: Value, was: Value) -> bool:
        """For a cell of an export, which showed `was`."""
        if self._shows(entry, was):
            self._stale += 1
            return False
        if self._is_resaved(entry, was):
            self._resaved += 1
            return False
        if entry.fault:
            raise entry.fault
        self._require_unspoilt(entity_id, entry, had)
        if not self._overwrite and not entry.field.same(was, had):
            message = (
                f"{entity_id}.{entry.field.name} was exported as {show(was)} and edited to "
                f"{show(entry.value)}, but a later event made it {show(had)}"
            )
            raise _clash(message, "give the cell that value")
        return True

    def _is_news(self, entity_id: str, entry: Entry, had: Value) -> bool:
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
        self._require_unspoilt(entity_id, entry, had)
        if not self._overwrite and self._past.was_replaced(entity_id, field, entry.value):
            message = (
                f"{entity_id}.{field.name} would go back to {show(entry.value)}, "
                f"which a later event changed to {show(had)}"
            )
            raise _clash(message, "give the cell that value")
        return True

    def _require_unspoilt(self, entity_id: str, entry: Entry, had: Value) -> None:
        text, field = text_of(entry.cell), entry.field
        is_text = isinstance(had, str) and (field.kind == "text" or self._plan.is_open)
        if is_text and not self._overwrite and is_resaved(text, had, is_text=True):
            message = (
                f"{show(text)} looks like what a spreadsheet makes of {show(had)}, "
                f"the {field.name} of {entity_id}"
            )
            raise _clash(message, "save the column again, as text")

    def _shows(self, entry: Entry, stored: Value) -> bool:
        field, cell, value, fault = entry
        if value is not None and field.same(value, stored):
            return True
        if value is None and not fault and not members(stored):
            return True
        # An export cannot show padding, nor tell "7" from 7 in an open domain.
        is_by_text = bool(fault) or self._plan.is_open or field.kind == "text"
        return is_by_text and text_of(cell) == _written(field, stored)

    def _is_resaved(self, entry: Entry, was: Value) -> bool:
        """A workbook keeps text as text, so there such a change is somebody's own."""
        field = entry.field
        is_text = isinstance(was, str) and (self._plan.is_open or field.kind in _LABELS)
        return self._plan.target.table.sheet.delimiter is not None and is_resaved(
            text_of(entry.cell), _written(field, was), is_text=is_text
        )


def _clash(message: str, help: str) -> Fault:
    return Fault(CLASH, message, f"{help}, or add --overwrite to take the table's")


def _written(field: Field, stored: Value) -> str:
    return clean_text(spell_value(exported(field, stored)))


def _cleared(field: Field) -> Value:
    """A default is for new entities: here it would turn a blank into true."""
    if field.is_many:
        return []
    if not field.nullable:
        help = "fill it in, or make the field nullable"
        raise Fault("wrong-type", f"the cell is blank, and {field.name} cannot be cleared", help)
    return None

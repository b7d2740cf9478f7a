"""Turn a page of cells into what each of its rows asks of the world."""

from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from canonlog.compiler import Entity, Fault, State, Value, bare, show
from canonlog.engine.tables.cells import Cell, LossyValue, reader_for, text_of
from canonlog.engine.tables.keys import KeyIndex
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.tables.table import TablePage, read_stamp
from canonlog.engine.tables.targets import id_of
from canonlog.engine.tables.totals import IS_TOTAL
from canonlog.engine.tables.updates import ExportedState, FieldHistory, ReadCell, RowUpdater
from canonlog.engine.text import UnknownValue

_KEY_HELP = "if another column, or several, tell the rows apart, name them with --key"


class RowFault(NamedTuple):
    """A fault in a row, and what groups it with others of its cause."""

    fault: Fault
    # The field at fault, or else a word that tells one kind of flaw from another.
    field: str | None = None
    value: str | None = None


class RowRequest(NamedTuple):
    """The fields that a row sets. They are None if it says nothing new, or has flaws."""

    number: int
    id: str | None
    fields: Entity | None
    flaws: Sequence[RowFault] = ()


class RowReader:
    """Reads the rows of the table at `position` among the plans."""

    def __init__(
        self,
        plans: Sequence[TablePlan],
        position: int,
        keys: KeyIndex,
        history: FieldHistory,
        *,
        overwrite: bool,
    ) -> None:
        self._plans, self._position, self._plan = plans, position, plans[position]
        self._keys = keys
        self._history = history
        self.updater = RowUpdater(self._plan, history, overwrite=overwrite)

    def requests(self, page: TablePage, state: State) -> Iterator[RowRequest]:
        """Yield a request for each row of a page."""
        plan, keys = self._plan, self._keys
        yield from (RowRequest(row.number, None, None, [_bad_row(row.flaw)]) for row in page.flawed)
        faults: dict[int, dict[str, Fault]] = {}
        columns = [self._values(column, page, state, faults) for column in plan.fields]
        names = [field.name for field in plan.fields.values()]
        is_first_of_type = plan.target.type in keys.new_types
        rows = zip(page.numbers, keys.ids(plan, page), *columns, strict=True)
        for row, (number, entity_id, *values) in enumerate(rows):
            if not entity_id:
                blank = Fault("missing-key", f"the key ({self._key}) is blank", _KEY_HELP)
                yield RowRequest(number, None, None, [RowFault(blank)])
            elif fault := self._key_fault(page, row, entity_id):
                yield RowRequest(number, entity_id, None, [RowFault(fault)])
            else:
                own, export = faults.get(row, {}), self._export(page, row)
                entries = self._entries(page, row, values, own)
                if not is_first_of_type and (entity := state.entity(entity_id)) is not None:
                    news, own = self.updater.update(entity_id, entries, entity, export)
                    yield self._request(number, entity_id, news or None, own)
                elif export and self.updater.is_unedited(entries, export.entity(entity_id)):
                    yield RowRequest(number, entity_id, None)  # It has been deleted since.
                else:
                    given = {k: v for k, v in zip(names, values, strict=True) if v is not None}
                    yield self._request(number, entity_id, given, own)

    def _request(
        self, number: int, entity_id: str, fields: Entity | None, faults: dict[str, Fault]
    ) -> RowRequest:
        if not faults:
            return RowRequest(number, entity_id, fields)
        return RowRequest(number, entity_id, None, list(starmap(self._flaw, faults.items())))

    def _values(
        self, column: int, page: TablePage, state: State, faults: dict[int, dict[str, Fault]]
    ) -> list[Value]:
        """Each distinct cell is read once. The faults are added to, by row and field."""
        plan = self._plan
        field, cells = plan.fields[column], page.columns[column]
        profile = plan.target.table.profiles[column]
        is_plain = not (field.is_many or profile.has_arrays or profile.may_be_damaged)
        if field.kind == "text" and is_plain:
            return [(cell if type(cell) is str else text_of(cell)) or None for cell in cells]
        read = reader_for(
            field,
            plan.notations[column],
            lambda text: self._keys.resolve(text, field.targets, state),
        )
        meanings: dict[Cell, Value] = {}
        faulty: dict[Cell, Fault] = {}
        for cell in dict.fromkeys(filter(None, cells)):
            try:
                meanings[cell] = read(cell)
            except Fault as fault:
                faulty[cell] = fault
        for row, each in enumerate(cells if faulty else ()):
            if each in faulty:
                faults.setdefault(row, {})[field.name] = faulty[each]
        return list(map(meanings.get, cells))

    def _entries(
        self, page: TablePage, row: int, values: list[Value], faults: dict[str, Fault]
    ) -> Iterator[ReadCell]:
        for (column, field), value in zip(self._plan.fields.items(), values, strict=True):
            yield ReadCell(field, page.columns[column][row], value, faults.get(field.name))

    def _export(self, page: TablePage, row: int) -> ExportedState | None:
        if (column := self._plan.target.stamp) is None:
            return None
        # A row that was added has no stamp, and goes by that of the others.
        cells = (page.columns[column][row], *self._plan.target.table.profiles[column].sample)
        stamp = next(filter(None, map(read_stamp, cells)), None)
        return stamp and self._history.export(stamp)

    def _flaw(self, name: str, fault: Fault) -> RowFault:
        [column] = (column for column, field in self._plan.fields.items() if field.name == name)
        placed = _in_column(fault, self._plan.target.table.headers[column])
        return RowFault(placed, name, fault.message if isinstance(fault, UnknownValue) else None)

    def _key_fault(self, page: TablePage, row: int, entity_id: str) -> Fault | None:
        plan, first = self._plan, self._keys.place(entity_id)
        if doubt := self._keys.doubts.get(entity_id):
            return _in_column(doubt, plan.target.key_headers[0])
        if first and first != (page.numbers[row], self._position):
            sheet = self._plans[first[1]].target.table.sheet
            other = "" if first[1] == self._position else f" of {sheet.label}"
            key = f"{show(bare(entity_id))} ({self._key})"
            message = f"the key {key} repeats that of {sheet.unit} {first[0]}{other}"
            return Fault("duplicate-id", message, _KEY_HELP)
        written = "" if plan.id_column is None else text_of(page.columns[plan.id_column][row])
        if written and self._keys.known_as(id_of(plan.target.type, written)) != entity_id:
            message = (
                f"the column id says {show(written)}, but the key says {show(bare(entity_id))}"
            )
            return Fault("unknown-field", message, "use --key id, --map id=FIELD or --ignore-extra")
        return None

    @property
    def _key(self) -> str:
        return ", ".join(self._plan.target.key_headers)


def _bad_row(flaw: str | None) -> RowFault:
    if flaw == IS_TOTAL:
        help = "delete it, or set it aside with --rejects FILE; if it is data, say --no-totals"
        return RowFault(Fault("bad-row", flaw, help))
    return RowFault(
        Fault("bad-row", flaw or "", "mend the row, or set it aside with --rejects FILE")
    )


def _in_column(fault: Fault, header: str) -> Fault:
    help = fault.help
    if isinstance(fault, LossyValue):
        help = f"{help}; or accept this with --coerce {show(header)}"
    return Fault(fault.code, f"{fault.message} (column {show(header)})", help)

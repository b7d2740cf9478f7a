"""Make one pass of an import: every row goes to the compiler, and every fault to its cause."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath
from typing import Any, TypeAlias, cast

from canonlog.compiler import (
    Causes,
    Diagnostic,
    Effect,
    Entity,
    Fault,
    Invalid,
    State,
    Value,
    as_warnings,
    bare,
    members,
    show,
)
from canonlog.engine.errors import InputError
from canonlog.engine.store import Loader
from canonlog.engine.tables.cells import (
    Cell,
    LossyValue,
    UnknownValue,
    are_plain_numbers,
    reader_for,
    text_of,
)
from canonlog.engine.tables.files import Progress, format_of, write_tables
from canonlog.engine.tables.keys import KeyIndex
from canonlog.engine.tables.options import ImportOptions
from canonlog.engine.tables.plan import TablePlan
from canonlog.engine.tables.table import (
    CELLS_PER_PAGE,
    OutputTable,
    RowPlace,
    TablePage,
)
from canonlog.engine.tables.targets import REJECTION_HEADERS, ImportTarget, id_of
from canonlog.engine.tables.totals import IS_TOTAL
from canonlog.engine.tables.updates import CLASH, FieldHistory, ReadCell, RowUpdater
from canonlog.engine.text import COMMA, new_file

# It takes a fault, its row, and any value that makes the fault a cause of its own.
_Refuse: TypeAlias = Callable[[Diagnostic, RowPlace, str | None], None]

_SAMPLED = 20
_KEY_HELP = "if another column, or several, tell the rows apart, name them with --key"
_ROW_HELP = "mend the row, or set it aside with --rejects FILE"
_TOTAL_HELP = "delete it, or set it aside with --rejects FILE; if it is data, say --no-totals"


class ImportAttempt:
    """One pass over the rows of all tables, inside one transaction of the store."""

    def __init__(self, loader: Loader, plans: Sequence[TablePlan], options: ImportOptions) -> None:
        self.reasons: dict[RowPlace, str] = {}
        self.created = self.changed = 0
        self.sample = Effect()
        self._loader, self._plans = loader, plans
        self._sets_aside = options.rejects is not None
        self._keys = KeyIndex(plans, loader.writer.view.state, options)
        self._causes = Causes()
        self._passed_over: list[Diagnostic] = []
        self._rows: dict[str, Entity] = {}
        self._sources: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def load(
        self, history: FieldHistory, excluded: Mapping[RowPlace, Diagnostic], progress: Progress
    ) -> None:
        """Write the rows, but those `excluded` for a fault that an earlier pass ended with."""
        done, total, cells = 0, sum(plan.target.table.size for plan in self._plans), 0
        for plan in self._plans:
            sheet = plan.target.table.sheet
            rows = _RowReader(plan, self._keys, history, self._refuse)
            label = sheet.label.replace(sheet.file, PurePath(sheet.file).name, 1)
            source = f"{label}, {sheet.unit}"
            for page in plan.target.table.pages():
                for number, entity_id, fields in rows.read(page, self._loader.writer.view.state):
                    if (number, sheet) in excluded:
                        self._refuse(excluded[number, sheet], (number, sheet))
                    elif fields is not None:
                        self._rows[entity_id] = fields
                        self._sources[source][entity_id] = sheet.line_of(number)
                        cells += len(plan.fields) + 1
                if cells >= CELLS_PER_PAGE:
                    self._write()
                    cells = 0
                progress(done := done + len(page.numbers) + len(page.flawed), total)
            self._passed_over += rows.updater.diagnostics()
        self._write()
        self._write_aliases()

    def settle(self) -> dict[RowPlace, Diagnostic]:
        """Check the rules that span rows, and give the rows to exclude from another pass.

        A fault that no row answers for is just reported.
        """
        is_partial = bool(self.reasons) and not self._sets_aside
        rules = self._loader.writer.view.domain.rules
        far = {rule.id for rule in rules if rule.reads_other_entities}
        excluded: dict[RowPlace, Diagnostic] = {}
        for found in self._loader.settle():
            is_dangling = found.constraint is None
            # With rows missing, what is said of their neighbours is an echo of the first fault.
            if is_partial and (is_dangling or found.constraint in far):
                continue
            is_partial |= is_dangling
            place = self._keys.place(found.path)
            if self._sets_aside and place and found.severity == "error":
                excluded.setdefault(place, found)
            else:
                self._causes.add(_located(found, place))
        return excluded

    def diagnostics(self) -> list[Diagnostic]:
        """List the faults, commonest first, and then the warnings about cells passed over."""
        causes: Sequence[Diagnostic] = self._causes.commonest_first()
        if self._sets_aside and self._loader.is_sound:
            causes = as_warnings(causes, tuple(cause.code for cause in causes))
        return [*causes, *self._passed_over]

    def _refuse(self, found: Diagnostic, place: RowPlace, value: str | None = None) -> None:
        self._causes.add(_located(found, place), value)
        earlier = self.reasons.get(place)
        self.reasons[place] = f"{earlier}; {found.message}" if earlier else found.message

    def _write(self) -> None:
        try:
            verdict = self._loader.add(self._rows, self._sources)
        except Invalid as invalid:
            raise InputError("a cell cannot be stored", invalid.diagnostics) from None
        self._rows, self._sources = {}, defaultdict(dict)
        for found in verdict.diagnostics:
            if place := self._keys.place(found.object or ""):
                self._refuse(found, place)
        effect, sample = verdict.effect, self.sample
        self.created += len(effect.creates)
        self.changed += len({change.object for change in effect.changes if not change.cause})
        creates = islice(effect.creates.items(), _SAMPLED - len(sample.creates))
        changes = (sample.changes + effect.changes[:_SAMPLED])[:_SAMPLED]
        self.sample = Effect({**sample.creates, **dict(creates)}, changes)

    def _write_aliases(self) -> None:
        state = self._loader.writer.view.state
        rows: dict[str, dict[str, list[str]]] = {}
        for alias, entity_id in self._keys.aliases.items():
            if (entity := state.entity(entity_id)) is not None:
                rows.setdefault(entity_id, {"aliases": [*members(entity.get("aliases"))]})
                rows[entity_id]["aliases"].append(alias)
        self._loader.add(rows, {})


def _located(found: Diagnostic, place: RowPlace | None) -> Diagnostic:
    if place is None:
        return replace(found, path="")
    return replace(found, path="", file=place[1].label, line=place[1].line_of(place[0]))


def write_rejects(
    path: Path, targets: Sequence[ImportTarget], reasons: Mapping[RowPlace, str], force: bool
) -> None:
    """Write the rows that were set aside, as a table that can be mended and imported.

    Several tables share the file, each row filling the columns of its own.
    """
    faulty, tables = {sheet for _, sheet in reasons}, [target.table for target in targets]
    tables = [table for table in tables if table.sheet in faulty] or tables[:1]
    own = (header for table in tables for header in table.headers)
    headers = list(dict.fromkeys([*REJECTION_HEADERS, *own]))

    def rows() -> Iterator[list[object]]:
        for table in tables:
            for number, cells, _ in (row for page in table.pages() for row in page.rows()):
                if reason := reasons.get((number, table.sheet)):
                    texts = list(map(text_of, cells))
                    source = table.sheet.place(number)
                    named = dict(zip(table.headers, texts, strict=False))
                    named |= zip(REJECTION_HEADERS, (source, reason), strict=True)
                    yield [*map(named.get, headers), *texts[len(table.headers) :]]

    # Under another separator, 1,234 might be read as another number.
    is_semicolon = any(table.sheet.delimiter == ";" for table in tables)
    outputs = {"rejects": OutputTable(headers, rows(), ";" if is_semicolon else ",")}
    sources = dict.fromkeys(target.table.sheet.file for target in targets)
    subject = f"the rows set aside from {', '.join(sources)}"
    with new_file(path, force=force, subject=subject, reserve=bool(reasons)) as stream:
        write_tables(stream, format_of(path), outputs)


class _RowReader:
    """Turns the cells of one table into the fields that each row sets."""

    def __init__(
        self, plan: TablePlan, keys: KeyIndex, history: FieldHistory, refuse: _Refuse
    ) -> None:
        self._plan, self._sheet = plan, plan.target.table.sheet
        self._keys, self._refuse = keys, refuse
        self._key = ", ".join(self._plan.target.key_headers)
        self.updater = RowUpdater(self._plan, history)

    def read(self, page: TablePage, state: State) -> Iterator[tuple[int, str, Entity | None]]:
        """Yield each sound row's number and ID, and its fields unless it says nothing new."""
        plan, keys = self._plan, self._keys
        for number, _, flaw in page.flawed:
            help = _TOTAL_HELP if flaw == IS_TOTAL else _ROW_HELP
            self._refuse(Fault("bad-row", flaw or "", help).at(()), (number, self._sheet), None)
        faults: dict[int, dict[str, Fault]] = {}
        columns = [self._values(column, page, state, faults) for column in plan.fields]
        names = [field.name for field in plan.fields.values()]
        is_first_of_type = plan.target.type in keys.new_types
        rows = zip(page.numbers, keys.ids(plan, page), *columns, strict=True)
        for row, (number, entity_id, *values) in enumerate(rows):
            if fault := self._key_fault(page, row, entity_id):
                self._refuse(fault.at((), object=entity_id), (number, self._sheet), None)
                continue
            own, export = faults.get(row, {}), self.updater.export_of(page, row)
            entries = self._entries(page, row, values, own)
            if not is_first_of_type and (entity := state.entity(entity_id)) is not None:
                news, own = self.updater.update(entity_id, entries, entity, export)
                fields = news or None
            elif export and self.updater.is_unedited(entries, export.entity(entity_id)):
                fields, own = None, {}  # It has been deleted since.
            else:
                fields = {k: v for k, v in zip(names, values, strict=True) if v is not None}
            if own:
                self._refuse_cells(number, entity_id, own, state)
            else:
                yield number, entity_id, fields

    def _values(
        self, column: int, page: TablePage, state: State, faults: dict[int, dict[str, Fault]]
    ) -> list[Value]:
        """Each distinct cell is read once. The faults are added to, by row and field."""
        plan = self._plan
        field, cells = plan.fields[column], cast(Sequence[Any], page.columns[column])
        profile = plan.target.table.profiles[column]
        is_plain = not (field.is_many or profile.has_arrays or profile.may_be_damaged)
        if field.kind == "text" and is_plain:
            return [(cell if type(cell) is str else text_of(cell)) or None for cell in cells]
        if is_plain and field.kind == "int" and are_plain_numbers(cells, only_whole=True):
            return list(map(int, cells))
        has_point = plan.notations[column].decimal_mark != COMMA
        if is_plain and field.kind == "decimal" and has_point and are_plain_numbers(cells):
            return list(cells)
        resolve = partial(self._keys.resolve, types=field.targets, state=state)
        read = reader_for(field, plan.notations[column], resolve)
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

    def _refuse_cells(
        self, number: int, entity_id: str, faults: dict[str, Fault], state: State
    ) -> None:
        headers = {f.name: self._plan.target.table.headers[c] for c, f in self._plan.fields.items()}
        for name, fault in faults.items():
            set_by = state.set_by(entity_id, name) if fault.code == CLASH else None
            placed = _in_column(fault, headers[name])
            found = placed.at((), object=entity_id, field=name, set_by=set_by)
            value = fault.message if isinstance(fault, UnknownValue) else None
            self._refuse(found, (number, self._sheet), value)

    def _key_fault(self, page: TablePage, row: int, entity_id: str | None) -> Fault | None:
        if not entity_id:
            return Fault("missing-key", f"the key ({self._key}) is blank", _KEY_HELP)
        plan, first = self._plan, self._keys.place(entity_id)
        if doubt := self._keys.doubts.get(entity_id):
            return _in_column(doubt, plan.target.key_headers[0])
        if first and first != (page.numbers[row], self._sheet):
            number, sheet = first
            other = "" if sheet is self._sheet else f" of {sheet.label}"
            key = f"{show(bare(entity_id))} ({self._key})"
            message = f"the key {key} repeats that of {sheet.unit} {sheet.line_of(number)}{other}"
            return Fault("duplicate-id", message, _KEY_HELP)
        written = "" if plan.id_column is None else text_of(page.columns[plan.id_column][row])
        if written and self._keys.known_as(id_of(plan.target.type, written)) != entity_id:
            key = show(bare(entity_id))
            message = f"the column id says {show(written)}, but the key says {key}"
            return Fault("unknown-field", message, "use --key id, --map id=FIELD or --ignore-extra")
        return None


def _in_column(fault: Fault, header: str) -> Fault:
    help = fault.help
    if isinstance(fault, LossyValue):
        help = f"{help}; or accept this with --coerce {show(header)}"
    return Fault(fault.code, f"{fault.message} (column {show(header)})", help)

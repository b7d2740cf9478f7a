"""Give every table its target, and tie the rows of a nested table to those that hold them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeAlias

from canonlog.compiler import Diagnostic, Field, State, bare
from canonlog.engine.tables.cells import Cell, ListCell, text_of
from canonlog.engine.tables.options import ImportOptions, header_key, type_name
from canonlog.engine.tables.table import Nest, Sheet, Table, TablePage
from canonlog.engine.tables.targets import (
    ImportTarget,
    TableChoice,
    checked_type,
    choices_for,
    column_called,
    column_names,
    given_key,
    require_columns,
    target_of,
)
from canonlog.engine.tables.updates import CLASH
from canonlog.engine.text import dump_json

# The fields of each type that a domain has, by name.
KnownTypes: TypeAlias = Mapping[str, Mapping[str, Field]]


def targets_of(
    tables: Sequence[Table],
    options: ImportOptions,
    known: KnownTypes,
    named_keys: Mapping[str, Sequence[str]],
) -> list[ImportTarget]:
    """Decide the type and key of each table. `named_keys` are those of earlier imports."""
    targets: dict[Sheet, ImportTarget] = {}
    files = [table.sheet.file for table in tables if not table.sheet.nest]
    leaves_out = known and options.ignore_extra and not options.extend
    for table, given in zip(tables, choices_for(tables, options), strict=True):
        sheet = table.sheet
        if not sheet.nest and table.headers:
            is_alone = files.count(sheet.file) == 1
            target = target_of(table, given, options, list(known), named_keys, is_alone=is_alone)
        elif sheet.nest and sheet.nest.parent in targets:
            child = _Child(table, sheet.nest, targets[sheet.nest.parent], known)
            target = child.target(given, named_keys)
            if leaves_out and target.type not in known:
                continue
        else:
            continue
        targets[sheet] = target
    require_columns(options, list(targets.values()))
    return [_with_objects_gathered(each, known.get(each.type, {})) for each in targets.values()]


def shortened_lists(targets: Sequence[ImportTarget], state: State) -> Iterator[Diagnostic]:
    """Find a list that has lost rows which are keyed by position: its old end would stay behind."""
    for target in targets:
        nest, is_by_position = target.table.sheet.nest, target.position in target.key
        if not (nest and target.parent and is_by_position) or target.options.overwrite:
            continue
        keys = _keys_by_number(target.parent)
        for number, size in nest.sizes.items():
            if state.entity(left := target.id_for(keys[number], str(size + 1))) is not None:
                message = f"the list no longer reaches {left}, and an import never deletes"
                help = "delete it first, or keep it and add --overwrite"
                found = target.table.sheet.error(CLASH, message, help)
                yield replace(found, object=left, line=nest.parent.line_of(number))
                break


@dataclass
class _Child:
    """A nested table, whose parent has its target."""

    table: Table
    nest: Nest
    parent: ImportTarget
    known: KnownTypes

    def target(self, given: TableChoice, named_keys: Mapping[str, Sequence[str]]) -> ImportTarget:
        """Rows with IDs of their own keep them. The others go on from their parent's."""
        table, options = self.table, self.parent.options
        own = self._own_id()
        name = checked_type(given.type) if given.type else self._type(has_ids=own is not None)
        parent_column = table.add_column(self._parent_header(name), self._parent_cells)
        earlier = [column_called(table, header) for header in named_keys.get(name, ())]
        if given.key:
            key = given_key(table, given.key)
        elif earlier and None not in earlier:
            key = tuple(column for column in earlier if column is not None)
        elif own is not None and self._is_key_of(name, own):
            key = (own,)
        else:
            key = (parent_column, self._place)
        names = column_names(table, name, options)
        for column in set(self._repeats_of(parent_column)).difference(key):
            names.pop(column, None)
        return ImportTarget(
            table, name, key, False, names, options, None, self.parent, parent_column
        )

    @cached_property
    def _place(self) -> int:
        """The column of the rows' positions in their lists, or of their keys in their maps."""
        return self.table.headers.index(self.table.sheet.key or "")

    @cached_property
    def _singular(self) -> str:
        return type_name(self.table.sheet.name)

    @cached_property
    def _parent_keys(self) -> dict[int, str]:
        return _keys_by_number(self.parent)

    def _own_id(self) -> int | None:
        """The column of IDs that tell the rows apart, whichever parent they have."""
        table = self.table
        columns = [column_called(table, header) for header in ("id", f"{self._singular}_id")]
        if header_key(table.headers[self._place]).endswith("id"):
            columns.insert(0, self._place)
        for column in (column for column in columns if column is not None):
            ids = list(map(text_of, table.cells(column)))
            # 1, 2, 3 under a lone parent are likely to begin again under the next.
            is_count = ids == [str(n) for n in range(1, len(ids) + 1)]
            is_lone = len(list(filter(None, self.nest.sizes.values()))) == 1
            if all(ids) and len(set(ids)) == len(ids) and not (is_count and is_lone):
                return column
        return None

    def _is_key_of(self, name: str, column: int) -> bool:
        """In a list for the type order_item, item_id is the ID of something else."""
        header = header_key(self.table.headers[column])
        return column == self._place or header == "id" or name != self._long_name

    @property
    def _long_name(self) -> str:
        return f"{self.parent.type}_{type_name(self.nest.header)}"

    def _type(self, *, has_ids: bool) -> str:
        """An order's items are of the type order_item, or with IDs of their own of item."""
        short = self._singular
        for wanted in (self._long_name, f"{self.parent.type}_{short}", short):
            for name in (name for name in self.known if type_name(name) == wanted):
                if has_ids or wanted != short or self._references(name):
                    return name
        is_told = short.startswith(f"{self.parent.type}_")
        return short if has_ids or is_told else self._long_name

    def _references(self, name: str) -> list[str]:
        """The fields of a type that could refer to the parent."""
        fields = self.known.get(name, {}).values()
        return [f.name for f in fields if self.parent.type in f.targets and not f.is_many]

    def _parent_header(self, name: str) -> str:
        usual = "parent" if name == self.parent.type else self.parent.type
        declared = sorted(self._references(name), key=lambda each: each != usual)
        taken = set(map(header_key, self.table.headers))
        headers = (*declared, usual, f"parent_{self.parent.type}")
        return next((header for header in headers if header_key(header) not in taken), usual)

    def _parent_cells(self, page: TablePage) -> list[Cell]:
        return [self._parent_keys[self.nest.parent_of(number)] for number in page.numbers]

    def _repeats_of(self, parent_column: int) -> Iterator[int]:
        """A column such as order_id, which only says again which order holds the row."""
        table = self.table
        column = column_called(table, f"{self.parent.type}_id")
        if column is not None and column != parent_column:
            pairs = zip(table.cells(column), table.cells(parent_column), strict=True)
            if all(text_of(own) == key for own, key in pairs):
                yield column


def _keys_by_number(target: ImportTarget) -> dict[int, str]:
    """The key of each row as its ID has it, or "" where a part of it is blank."""
    keys = {}
    for page in target.table.pages():
        parts = (map(text_of, page.columns[column]) for column in target.key)
        for number, *key in zip(page.numbers, *parts, strict=True):
            keys[number] = bare(target.id_for(*key)) if all(key) else ""
    return keys


def _with_objects_gathered(target: ImportTarget, fields: Mapping[str, Field]) -> ImportTarget:
    """An object whose keys vary goes whole into a set or a list of its name, as "key: value"."""
    names = dict(target.names)
    for field in (field for field in fields.values() if field.is_many and field.kind == "text"):
        keys = {
            column: key
            for column, (start, _, key) in ((c, name.partition(".")) for c, name in names.items())
            if key and header_key(start) == header_key(field.name)
        }
        if keys:
            # Where the object is null, it has left a blank column of its own name.
            blank = (c for c in names if not target.table.profiles[c].filled)
            gone = {*keys, *(c for c in blank if header_key(names[c]) == header_key(field.name))}
            names = {column: name for column, name in names.items() if column not in gone}
            names[target.table.add_column(field.name, partial(_entries, keys))] = field.name
    return replace(target, names=names)


def _entries(keys: Mapping[int, str], page: TablePage) -> list[Cell]:
    cells: list[Cell] = []
    for row in zip(*(page.columns[column] for column in keys), strict=True):
        pairs = zip(keys.values(), map(text_of, row), strict=True)
        entries = sorted(f"{key}: {text}" for key, text in pairs if text)
        is_absent = all(cell is None for cell in row)
        cells.append(None if is_absent else ListCell(dump_json(entries).decode()))
    return cells

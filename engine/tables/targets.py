"""Decide what a table is of: its type, its key, and the name that each column goes by."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from canonlog.compiler import is_name, nfc, show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.tables.options import ImportOptions, header_key, snake_case, type_name
from canonlog.engine.tables.table import STAMP_HEADER, Table

# The columns that a file of rejected rows adds, and that are passed over when it comes back.
REJECTION_HEADERS = ("rejected_from", "rejected_because")

_SAYS_NOTHING = re.compile("data|export|records|report|results|rows", re.IGNORECASE)
# As pandas and R head the numbers of rows.
_UNNAMED = re.compile(r"column \d+|Unnamed: \d+|index")
_NOT_IN_AN_ID = re.compile(r"[*?\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class ImportTarget:
    """A table with its entity type, its key, and the name that each column goes by."""

    table: Table
    type: str
    key: tuple[int, ...]
    # Nothing but its place made the first column the key, so its rows may change no entity.
    is_key_a_guess: bool
    # Of each column that is not left out, the header, or what the user renamed it to.
    names: dict[int, str]
    options: ImportOptions
    # The column that says which event an export shows.
    stamp: int | None
    # Of a nested table: the table that holds its rows, and the column that says which row does.
    parent: "ImportTarget | None" = None
    parent_column: int | None = None

    @property
    def key_headers(self) -> list[str]:
        return [self.table.headers[column] for column in self.key]

    @property
    def position(self) -> int | None:
        """The column that says where each row stood in a nested list."""
        sheet = self.table.sheet
        return (
            column_called(self.table, sheet.key or "")
            if sheet.nest and sheet.nest.is_list
            else None
        )

    def id_for(self, *key: str) -> str:
        """Make the ID of a row's key. That of a nested row may go on from its parent's."""
        if len(key) > 1 and self.key[0] == self.parent_column:
            return id_of(self.type, "/".join([key[0], *(p.replace("/", "%2F") for p in key[1:])]))
        return id_of(self.type, *key)


class TableChoice(NamedTuple):
    """What the user said that a table's type and key are, or "" where nothing was said."""

    type: str = ""
    key: str = ""


def choices_for(tables: Sequence[Table], options: ImportOptions) -> list[TableChoice]:
    """Share --type and --key out among the tables. Nested ones need not be counted."""
    types = _one_each(options.types, tables, "--type")
    return list(map(TableChoice, types, _one_each(options.keys, tables, "--key")))


def target_of(
    table: Table,
    given: TableChoice,
    options: ImportOptions,
    known: Sequence[str],
    named_keys: Mapping[str, Sequence[str]],
    *,
    is_alone: bool,
) -> ImportTarget:
    """Decide the type and key of a table that is nested in no other.

    `known` are the types that the domain has, and `named_keys` their keys in earlier imports.
    """
    name = checked_type(given.type) if given.type else _type(table, known, is_alone=is_alone)
    written = given.key or table.sheet.key
    earlier = named_keys.get(name, ())
    key = given_key(table, written) if written else _evident_key(table, name, earlier)
    names = column_names(table, name, options)
    stamp = next((column for column in names if names[column] == STAMP_HEADER), None)
    names = {column: each for column, each in names.items() if column != stamp}
    chosen = key or (_guessed_key(table, names),)
    return ImportTarget(table, name, chosen, not key, names, options, stamp)


def id_of(entity_type: str, *key: str) -> str:
    """Make an ID of a key. What it cannot hold, and a / in a part, is escaped as in a URL."""
    if len(key) > 1:
        key = tuple(part.replace("/", "%2F") for part in key)
    text = "/".join(key).removeprefix(f"{entity_type}:")
    return f"{entity_type}:{_NOT_IN_AN_ID.sub(lambda found: quote(found[0]), text)}"


def _one_each(given: Sequence[str], tables: Sequence[Table], flag: str) -> Sequence[str]:
    """One will do for several files, such as a file for each month, but not for their sheets."""
    if len(given) == len(tables):
        return given
    if len(outermost := [table for table in tables if not table.sheet.nest]) < len(tables):
        shared = iter(_one_each(given, outermost, flag))
        return ["" if table.sheet.nest else next(shared) for table in tables]
    are_files = len({table.sheet.file for table in tables}) == len(tables)
    if not given or (len(given) == 1 and (are_files or flag == "--key")):
        return [given[0] if given else ""] * len(tables)
    labels = ", ".join(table.sheet.label for table in tables)
    raise InputError(
        f"give {flag} once for each table, in order, or choose among them with --sheet: {labels}"
    )


def checked_type(given: str) -> str:
    """Give the name of a type as the user wrote it, if a type may be called that."""
    if not is_name(given) or not given.isprintable():
        raise InputError(f"{show(given)} cannot name a type: use no spaces and none of . : * ?")
    return nfc(given)


def _type(table: Table, known: Sequence[str], *, is_alone: bool) -> str:
    """The only table that is read from a file may go by the file's name."""
    sheet, file = table.sheet.name, PurePath(table.sheet.file).stem
    own_names = (sheet, file) if is_alone else (sheet,)
    fitting = [sheet] if sheet in known else []
    fitting += (name for own in own_names for name in known if type_name(name) == type_name(own))
    fallback = own_names[-1] if _SAYS_NOTHING.fullmatch(sheet) else sheet
    return fitting[0] if fitting else type_name(fallback)


def given_key(table: Table, written: str) -> tuple[int, ...]:
    """Find the columns of a key that is written COL[,COL]."""
    key = []
    for name in [written] if written in table.headers else written.split(","):
        if (column := column_called(table, name)) is None:
            help = suggest(name, table.headers)
            raise InputError(f"{table.sheet.label} has no key column {show(name)}: {help}")
        key.append(column)
    return tuple(key)


def _evident_key(table: Table, entity_type: str, earlier: Sequence[str]) -> tuple[int, ...]:
    """Told from the headers alone, so that every copy of a file gets the same."""
    # playlist_track has the key playlist_id, track_id.
    parts = [f"{word}_id" for word in entity_type.split("_")]
    for names in (["id"], earlier, [f"{entity_type}_id"], [entity_type], parts):
        key = tuple(column for name in names if (column := column_called(table, name)) is not None)
        if key and len(key) == len(names):
            return key
    own = ("key", *(f"{entity_type}_{word}" for word in ("key", "code", "no", "number")))
    return (0,) if header_key(table.headers[0]) in map(header_key, own) else ()


def _guessed_key(table: Table, names: Mapping[int, str]) -> int:
    """The first column but a count of the rows, if it holds what could name them."""
    filled = [column for column in names if table.profiles[column].filled]
    unnamed = [c for c in filled if _UNNAMED.fullmatch(table.headers[c])]
    named = [c for c in filled if c not in unnamed or not table.profiles[c].numbers.is_perfect]
    first = min(named or filled, default=0)
    profile = table.profiles[first]
    are_amounts = profile.numbers.has_fractions or profile.numbers.currencies
    if profile.dates.is_perfect or (profile.numbers.is_perfect and are_amounts):
        raise InputError(
            f"name the key of {table.sheet.label} with --key COL[,COL], or add a column id: its "
            f"first column, {show(table.headers[first])}, holds "
            f"{'dates' if profile.dates.is_perfect else 'amounts'}, which two rows may share"
        )
    return first


def column_called(table: Table, name: str) -> int | None:
    """Find a column by its header, whatever its case, spaces and signs."""
    if name in table.headers:
        return table.headers.index(name)
    wanted, keys = header_key(name), list(map(header_key, table.headers))
    return keys.index(wanted) if wanted and wanted in keys else None


def column_names(table: Table, entity_type: str, options: ImportOptions) -> dict[int, str]:
    """Give the name of each column that is not left out."""
    names = dict(enumerate(table.headers))
    for written in sorted(options.columns, key=lambda w: w.startswith(f"{entity_type}.")):
        if (column := _renamed(table, entity_type, written)) is not None:
            names[column] = options.columns[written]
    is_filler = re.compile(r"column \d+|").fullmatch
    return {
        column: name if snake_case(name) or is_name(name) else f"column {column + 1}"
        for column, name in names.items()
        if name and name not in REJECTION_HEADERS
        if table.profiles[column].filled or not is_filler(name)
    }


def _renamed(table: Table, entity_type: str, written: str) -> int | None:
    if written not in table.headers:
        written = written.removeprefix(f"{entity_type}.")
    return column_called(table, written)


def require_columns(options: ImportOptions, targets: list[ImportTarget]) -> None:
    """Refuse an option whose column no table has, as it would be passed over in silence."""
    dated = [written.rpartition("=")[0] for written in options.date_formats]
    for written in (*options.columns, *options.coerced, *filter(None, dated)):
        if all(_renamed(t.table, t.type, written) is None for t in targets):
            help = suggest(written, dict.fromkeys(h for t in targets for h in t.table.headers))
            raise InputError(f"no table has a column {show(written)}: {help}")

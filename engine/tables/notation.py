"""Settle how a column writes its numbers and dates, or say that only the user can."""

from collections.abc import Iterator
from dataclasses import replace

from canonlog.compiler import NUMERIC, TIMES, Diagnostic, Field, show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.cells import Notation
from canonlog.engine.tables.options import ImportOptions, header_key
from canonlog.engine.tables.table import STAMP_HEADER, Table
from canonlog.engine.text import COMMA, PERCENT, POINT, checked_date_format, date_readings

_MARKS = {".": POINT, "point": POINT, ",": COMMA, "comma": COMMA}


class NotationFinder:
    """Works out one column's decimal mark and date format, from the options and the cells."""

    def __init__(self, table: Table, column: int, options: ImportOptions) -> None:
        self._table = table
        self._column = column
        self._options = options
        self._header = table.headers[column]
        self._profile = table.profiles[column]
        self.is_coerced = options.coerces(self._header)

    def settle(self, field: Field) -> tuple[Notation, list[Diagnostic]]:
        """Give the column's notation for a field, and what is unclear or assumed about it."""
        mark = date_format = None
        if field.kind in NUMERIC:
            mark = self.decimal_mark(is_whole=field.kind == "int")
            found = list(self._number_faults(mark))
        elif field.kind in TIMES:
            given, dates = self.given_date_format(), self._profile.dates
            evident = next(iter(dates.orders), None) if dates.against or dates.ambiguous else None
            date_format = given or evident
            found = list(self._date_faults(is_given=bool(given)))
        else:
            return Notation(is_coerced=self.is_coerced), []
        if cell := self._profile.no_value_mark:
            found.append(self.warning(cell, "is read as no value", None))
        return Notation(mark, date_format, self.is_coerced), found

    def decimal_mark(self, *, is_whole: bool = False) -> str | None:
        """Choose by the option, else the column, else its neighbours, else the format's custom."""
        if given := self._options.decimal:
            if given not in _MARKS:
                raise InputError(f"--decimal takes a point or a comma, not {show(given)}")
            return _MARKS[given]
        if mark := self._evident_mark():
            return mark
        # Semicolons are what a spreadsheet writes where the comma is taken, but not only there.
        if self._table.sheet.delimiter == ";" or self._profile.numbers.votes:
            return None
        return POINT if self._allows_point(is_whole=is_whole) else None

    def given_date_format(self) -> str | None:
        """Give the date format that the user named for the column, if any."""
        given = {}
        for written in self._options.date_formats:
            header, _, date_format = written.rpartition("=")
            given[header_key(header)] = checked_date_format(date_format)
        return given.get(header_key(self._header)) or given.get("")

    def _evident_mark(self) -> str | None:
        if self._profile.numbers.votes:
            return self._profile.numbers.mark
        marks = self._marks_nearby()
        # A list such as "1,2" next door is too little to turn 1.234 into a thousand.
        is_telling = list(marks) == [POINT] or self._table.sheet.delimiter == ";"
        return next(iter(marks)) if len(marks) == 1 and is_telling else None

    def _allows_point(self, *, is_whole: bool) -> bool:
        """Whether 1.250 can only be a fraction here, or 1,250 only a whole number."""
        numbers, sheet = self._profile.numbers, self._table.sheet
        if not (cell := numbers.ambiguous):
            return True
        if COMMA in self._marks_nearby():
            return False
        # Commas separate cells where the point is the decimal mark, and JSON knows no other.
        is_custom = sheet.delimiter == "," or (not sheet.delimiter and sheet.unit != "row")
        if COMMA in cell:
            is_english = cell.lstrip("-( ").startswith(("$", "£", "¥", "₹"))
            return is_whole or is_english or (is_custom and numbers.looks_grouped)
        if STAMP_HEADER in self._table.headers:
            return True
        return is_custom and not (is_whole or numbers.currencies or numbers.looks_grouped)

    def _marks_nearby(self) -> set[str]:
        numeric = (p.numbers for p in self._table.profiles if p.numbers.is_perfect)
        return {survey.mark for survey in numeric if survey.mark and not survey.has_codes}

    def _number_faults(self, mark: str | None) -> Iterator[Diagnostic]:
        numbers = self._profile.numbers
        if mark is None and (cell := numbers.ambiguous):
            problem = "may have a decimal mark or a thousands separator"
            help = "say which is the decimal mark: --decimal . or --decimal ,"
            yield self._error("ambiguous-number", cell, problem, help)
        units = [cell for unit, cell in numbers.units.items() if unit or PERCENT in numbers.units]
        if len(units) > 1 and not self.is_coerced:
            problem = f"and {show(units[0])} are in different units"
            help = "convert them to one, or make the field text"
            yield self._error("ambiguous-number", units[1], problem, help)

    def _date_faults(self, *, is_given: bool) -> Iterator[Diagnostic]:
        dates = self._profile.dates
        scope = show(f"{self._header}=dmy")
        help = f"say which with --date-format dmy, mdy or ymd, or for this column alone {scope}"
        if not is_given and len(dates.orders) > 1 and (cell := dates.ambiguous):
            meanings = " or ".join(date_readings(cell).by_order[order] for order in dates.orders)
            yield self._error("ambiguous-date", cell, f"may be {meanings}", help)
        if not is_given and not dates.orders:
            problem = f"and {show(dates.against['mdy'])} have day and month in different orders"
            yield self._error("ambiguous-date", dates.against["dmy"], problem, help)
        if dates.far_ahead and not self.is_coerced:
            problem = "may be in the last century or in this one"
            help = f"write all four digits, or for this century say --coerce {show(self._header)}"
            yield self._error("ambiguous-date", dates.far_ahead, problem, help)

    def warning(self, cell: str, problem: str, help: str | None) -> Diagnostic:
        """Warn of an assumption that was made about a cell."""
        return replace(self._error("assumed", cell, problem, help), severity="warning")

    def _error(self, code: str, cell: str, problem: str, help: str | None) -> Diagnostic:
        message = f"in the column {show(self._header)}, {show(cell)} {problem}"
        line = self._table.line_of(self._column, cell)
        return replace(self._table.sheet.error(code, message, help), line=line)

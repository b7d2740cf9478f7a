"""Settle how a column writes its numbers and dates, or say that only the user can."""

import re
from collections import Counter
from collections.abc import Iterator

from canonlog.compiler.diagnostics import Diagnostic, Severity
from canonlog.compiler.fields import NUMERIC, Field
from canonlog.compiler.values import show
from canonlog.engine.errors import InputError
from canonlog.engine.tables.headers import squashed
from canonlog.engine.tables.options import TableOptions
from canonlog.engine.tables.table import Table
from canonlog.engine.tables.values.dates import checked_format, readings
from canonlog.engine.tables.values.numbers import COMMA, PERCENT, POINT
from canonlog.engine.tables.values.readers import Notation

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d")
_MARKS = {".": POINT, "point": POINT, ",": COMMA, "comma": COMMA}


class ColumnNotation:
    def __init__(self, table: Table, column: int, options: TableOptions) -> None:
        self._table = table
        self._column = column
        self._options = options
        self._header = table.headers[column]
        self._profile = table.profiles[column]

    def settle(self, field: Field) -> tuple[Notation, list[Diagnostic]]:
        if field.kind in NUMERIC:
            mark = self.decimal_mark()
            return Notation(mark), [*self._number_remarks(field, mark), *self._blank_remarks()]
        if field.kind == "date":
            given = self.given_date_format()
            remarks = [*self._date_remarks(is_given=bool(given)), *self._blank_remarks()]
            return Notation(date_format=given or self._evident_order()), remarks
        if field.kind == "text" and (error := self._profile.error):
            help = f"--null {show(error)} reads it as no value"
            return Notation(), [self.remark("assumed", error, "is kept as text", help)]
        return Notation(), list(self.rounding_remarks()) if field.kind == "text" else []

    def rounding_remarks(self) -> Iterator[Diagnostic]:
        if cell := next(filter(_ROUNDED.fullmatch, self._profile.sample), None):
            problem = "looks like a long code that a spreadsheet has rounded"
            yield self.remark("assumed", cell, problem, "export the column again, as text")

    def decimal_mark(self) -> str | None:
        """The column's evidence, else that of its neighbours, else the custom of the format."""
        if given := self._options.decimal:
            if given not in _MARKS:
                raise InputError(f"--decimal takes a point or a comma, not {show(given)}")
            return _MARKS[given]
        if mark := self._evident_mark():
            return mark
        # Semicolons are what a spreadsheet writes where the comma is taken, but not only there.
        return None if self._table.sheet.delimiter == ";" or self._profile.numbers.votes else POINT

    def given_date_format(self) -> str | None:
        given = {}
        for written in self._options.date_formats:
            header, _, date_format = written.rpartition("=")
            given[squashed(header)] = checked_format(date_format)
        return given.get(squashed(self._header)) or given.get("")

    def _evident_mark(self) -> str | None:
        if self._profile.numbers.votes:
            return self._profile.numbers.mark
        numeric = (p.numbers for p in self._table.profiles if p.as_numbers.is_perfect)
        marks = Counter(survey.mark for survey in numeric if survey.mark and not survey.has_codes)
        # A list such as "1,2" next door is too little to turn 1.234 into a thousand.
        is_telling = list(marks) == [POINT] or self._table.sheet.delimiter == ";"
        return next(iter(marks)) if len(marks) == 1 and is_telling else None

    def _evident_order(self) -> str | None:
        dates = self._profile.dates
        return next(iter(dates.orders), None) if dates.against or dates.ambiguous else None

    def _number_remarks(self, field: Field, mark: str | None) -> Iterator[Diagnostic]:
        numbers = self._profile.numbers
        if cell := numbers.ambiguous:
            help = "say which is the decimal mark: --decimal . or --decimal ,"
            is_guess = not (self._options.decimal or self._evident_mark())
            numeric = (p.numbers for p in self._table.profiles if p.as_numbers.is_perfect)
            has_comma_neighbour = any(survey.mark == COMMA for survey in numeric)
            is_suspect = has_comma_neighbour or (field.kind == "int" and POINT in cell)
            if mark is None or (is_guess and is_suspect):
                problem = "may have a decimal mark or a thousands separator"
                yield self.remark("ambiguous-number", cell, problem, help, "error")
            elif is_guess and COMMA in cell and field.kind != "int":
                yield self.remark("assumed", cell, "is read as thousands", help)
        units = [cell for unit, cell in numbers.units.items() if unit or PERCENT in numbers.units]
        if len(units) > 1:
            problem = f"and {show(units[0])} are in different units"
            help = "convert them to one, or make the field text"
            yield self.remark("ambiguous-number", units[1], problem, help, "error")

    def _date_remarks(self, *, is_given: bool) -> Iterator[Diagnostic]:
        dates = self._profile.dates
        scope = show(f"{self._header}=dmy")
        help = f"say which with --date-format dmy, mdy or ymd, or for this column alone {scope}"
        if not is_given and len(dates.orders) > 1 and (cell := dates.ambiguous):
            meanings = " or ".join(readings(cell).by_order[order] for order in dates.orders)
            yield self.remark("ambiguous-date", cell, f"may be {meanings}", help, "error")
        if not is_given and not dates.orders:
            problem = f"and {show(dates.against['mdy'])} have day and month in different orders"
            yield self.remark("ambiguous-date", dates.against["dmy"], problem, help, "error")
        if dates.with_time:
            help = "a field of type text would keep it"
            yield self.remark("assumed", dates.with_time, "loses its time of day", help)
        if dates.far_ahead:
            help = "years 00 to 68 are read as 2000 to 2068: write all four digits"
            yield self.remark("assumed", dates.far_ahead, "is read as in this century", help)

    def _blank_remarks(self) -> Iterator[Diagnostic]:
        if cell := self._profile.no_value_mark:
            yield self.remark("assumed", cell, "is read as no value", None)

    def remark(
        self, code: str, cell: str, what: str, help: str | None, severity: Severity = "warning"
    ) -> Diagnostic:
        return Diagnostic(
            code,
            f"in the column {show(self._header)}, {show(cell)} {what}",
            severity=severity,
            help=help,
            file=self._table.sheet.label,
            line=self._table.number_of(self._column, cell),
        )

"""Read and write JSON that loses nothing: fractions stay exact, a repeated key is an error."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from canonlog.compiler import MAX_DEPTH, Diagnostic, Invalid, plain, show
from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label, read_text

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_MEMBER = re.compile(r"[^\s,]")
_LAST_COMMA = re.compile(r",\s*[]}]")


def dump_json(data: object, *, indent: bool = False, sort_keys: bool = False) -> bytes:
    """Write data as JSON, with each Decimal as an exact number."""
    option = orjson.OPT_INDENT_2 * indent | orjson.OPT_SORT_KEYS * sort_keys
    return orjson.dumps(data, default=_fragment, option=option)


def load_stored_json(stored: str | bytes) -> Any:
    """Read what `dump_json` wrote. orjson is faster, but would round a long fraction."""
    return json.loads(stored, parse_float=Decimal)


def parse_json_at(text: str, start: int) -> tuple[Any, int]:
    """Parse the value that begins at `start`, and say where it ends. Raises Invalid."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        return plain(value), end
    except json.JSONDecodeError as error:
        message = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        found = [Diagnostic("syntax", message, help=_help(text, error.pos), line=error.lineno)]
    except RecursionError:
        found = [Diagnostic("too-large", f"nesting is deeper than {MAX_DEPTH} levels")]
    except Invalid as invalid:
        found = list(invalid.diagnostics)
    raise Invalid(replace(d, line=d.line or text.count("\n", 0, start) + 1) for d in found)


def _parse_values(text: str) -> Iterator[tuple[Any, int]]:
    """Each value of a JSON or JSON Lines text, and the offset at which it begins."""
    end = 0
    while found := _NOT_SPACE.search(text, end):
        value, end = parse_json_at(text, found.start())
        yield value, found.start()


def parse_json(text: str) -> Any:
    """Parse a text that holds one value. Raises Invalid."""
    found = list(_parse_values(text))
    if len(found) != 1:
        line = text.count("\n", 0, found[1][1]) + 1 if found else 1
        message = f"one JSON value was expected, and there are {len(found)}"
        raise Invalid([Diagnostic("syntax", message, line=line)])
    return found[0][0]


class TransactionFile(NamedTuple):
    """The transactions of a file, and the line on which each begins."""

    transactions: list[Any]
    lines: list[int]


def read_transactions(path: Path) -> TransactionFile:
    """Read a file of transactions: one, a list of them, or one to a line.

    It gives all or none, so that a fault on the last line leaves nothing half applied.
    """
    try:
        found = list(_parse_values(text := read_text(path)))
    except Invalid as invalid:
        diagnostics = (replace(d, file=file_label(path)) for d in invalid.diagnostics)
        raise InputError(f"{file_label(path)} cannot be read", diagnostics) from None
    if not found:
        raise InputError(f"{file_label(path)} is empty: it holds no transaction")
    values, starts = [value for value, _ in found], [start for _, start in found]
    if len(values) == 1 and isinstance(values[0], list):
        values, starts = values[0], list(_member_starts(text, starts[0], len(values[0])))
    gaps = (text.count("\n", *between) for between in pairwise([0, *starts]))
    return TransactionFile(values, [1 + breaks for breaks in accumulate(gaps)])


def _member_starts(text: str, end: int, count: int) -> Iterator[int]:
    """Where each member begins, of a sound list whose bracket is at `end`."""
    for _ in range(count):
        member = _MEMBER.search(text, end + 1)
        assert member
        yield member.start()
        _, end = _DECODER.raw_decode(text, member.start())


def parse_integer(digits: str) -> int:
    """Convert digits to an integer. Raises Invalid if there are far too many."""
    # Python's own conversion is quadratic in the number of digits.
    if len(digits) > 30:
        raise Invalid([Diagnostic("schema", "an integer is too large for 64 bits")])
    return int(digits)


def parse_fraction(digits: str) -> Decimal:
    """Convert digits to a Decimal. Raises Invalid if it is out of range."""
    try:
        return Decimal(digits)
    except InvalidOperation:
        raise Invalid([Diagnostic("schema", "a number is too large to store")]) from None


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make a mapping of pairs. Raises Invalid if a key is repeated."""
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Invalid([Diagnostic("syntax", f"the key {show(key)} is repeated")])
    return mapping


def _help(text: str, at: int) -> str | None:
    if text.startswith("```", at):
        return "take out the lines of the code fence"
    if text.startswith(("//", "/*", "#"), at):
        return "JSON has no comments"
    # Python before 3.13 points at the bracket, and later at the comma.
    if _LAST_COMMA.match(text, max(text.rfind(",", 0, at + 1), 0)):
        return "JSON has no comma after the last item"
    return None


def _fragment(value: object) -> orjson.Fragment:
    if not isinstance(value, Decimal):
        raise TypeError(f"a {type(value).__name__} has no JSON form")
    # Without a point or an exponent it would be read back as an integer, maybe of over 64 bits.
    is_long_integer = value.as_tuple().exponent == 0 and value.adjusted() >= 18
    return orjson.Fragment(f"{value:E}" if is_long_integer else str(value))


_DECODER = json.JSONDecoder(
    object_pairs_hook=unique_keys, parse_int=parse_integer, parse_float=parse_fraction
)

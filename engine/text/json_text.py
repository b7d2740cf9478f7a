"""JSON that loses nothing: fractions stay exact, and a repeated key is an error."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

import orjson

from canonlog.compiler import MAX_DEPTH, Diagnostic, Invalid, plain, show

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_LAST_COMMA = re.compile(r",\s*[]}]")


def dump_json(data: object, *, indent: bool = False, sort_keys: bool = False) -> bytes:
    option = orjson.OPT_INDENT_2 * indent | orjson.OPT_SORT_KEYS * sort_keys
    return orjson.dumps(data, default=_fragment, option=option)


def load_stored_json(stored: str | bytes) -> Any:
    """What `dump_json` wrote. orjson is faster, but would round a long fraction."""
    return json.loads(stored, parse_float=Decimal)


def parse_json_at(text: str, start: int) -> tuple[Any, int]:
    """The value that begins at `start`, and where it ends. Raises Invalid."""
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


def parse_json_values(text: str) -> Iterator[tuple[Any, int]]:
    """Each value of a JSON or JSON Lines text, and the line on which it begins."""
    end, counted, line = 0, 0, 1
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        value, end = parse_json_at(text, found.start())
        yield value, line


def parse_json(text: str) -> Any:
    found = list(parse_json_values(text))
    if len(found) != 1:
        line = found[1][1] if found else 1
        message = f"one JSON value was expected, and there are {len(found)}"
        raise Invalid([Diagnostic("syntax", message, line=line)])
    return found[0][0]


def parse_integer(digits: str) -> int:
    # Python's own conversion is quadratic in the number of digits.
    if len(digits) > 30:
        raise Invalid([Diagnostic("schema", "an integer is too large for 64 bits")])
    return int(digits)


def parse_fraction(digits: str) -> Decimal:
    try:
        return Decimal(digits)
    except InvalidOperation:
        raise Invalid([Diagnostic("schema", "a number is too large to store")]) from None


def _help(text: str, at: int) -> str | None:
    if text.startswith("```", at):
        return "take out the lines of the code fence"
    if text.startswith(("//", "/*", "#"), at):
        return "JSON has no comments"
    # Python before 3.13 points at the bracket, and later at the comma.
    if _LAST_COMMA.match(text, max(text.rfind(",", 0, at + 1), 0)):
        return "JSON has no comma after the last item"
    return None


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise Invalid([Diagnostic("syntax", f"the key {show(key)} is repeated")])
        mapping[key] = value
    return mapping


def _fragment(value: object) -> orjson.Fragment:
    if not isinstance(value, Decimal):
        raise TypeError(f"a {type(value).__name__} has no JSON form")
    # Without a point or an exponent it would be read back as an integer, maybe of over 64 bits.
    is_long_integer = value.as_tuple().exponent == 0 and value.adjusted() >= 18
    return orjson.Fragment(f"{value:E}" if is_long_integer else str(value))


_DECODER = json.JSONDecoder(
    object_pairs_hook=_mapping, parse_int=parse_integer, parse_float=parse_fraction
)

"""Arithmetic on numbers, texts, times and lists. Where a sign has no meaning, it gives null."""

import operator
from collections.abc import Callable
from datetime import timedelta
from decimal import Context, Decimal
from fractions import Fraction

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.documents import MAX_TEXT, MAX_VALUES
from canonlog.compiler.values import (
    Number,
    Ordered,
    Value,
    add,
    as_datetime,
    exact,
    in_order,
    is_number,
    multiply,
    shifted,
    subtract,
    without,
)

MAX_DIGITS = 400
# Of a result, such as a third, that no decimal holds.
_ROUNDED_DIGITS = 28

_LARGEST = 10**MAX_DIGITS
_MICROSECOND = timedelta(microseconds=1)
_WITHOUT_LOSS: dict[str, Callable[[Number, Number], Number]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
}
_ON_FRACTIONS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def calculate(sign: str, a: Value, b: Value) -> Value:
    """Apply a sign to two values. A quotient stays a fraction, so that `10 / 3 * 3` is 10."""
    if is_number(a) and is_number(b) and sign in _WITHOUT_LOSS:
        return require_bounded(_WITHOUT_LOSS[sign](exact(a), exact(b)))
    if (x := _fraction(a)) is not None and (y := _fraction(b)) is not None:
        return require_bounded(_ON_FRACTIONS[sign](x, y)) if y or sign in _WITHOUT_LOSS else None
    if isinstance(a, list) or (a is None and isinstance(b, list)):
        return _of_collections(sign, in_order(a), in_order(b))
    if isinstance(a, timedelta) or isinstance(b, timedelta):
        return _with_duration(sign, a, b)
    if isinstance(a, str) and isinstance(b, str):
        return _of_texts(sign, a, b)
    return None


def as_decimal(value: Value) -> Value:
    """Turn a fraction into a decimal: exact if one can hold it, and otherwise rounded."""
    if not isinstance(value, Fraction):
        return value
    if value.denominator == 1:
        return value.numerator
    is_finite = pow(10, value.denominator.bit_length(), value.denominator) == 0
    digits = 5 * MAX_DIGITS if is_finite else _ROUNDED_DIGITS
    return Context(prec=digits).divide(value.numerator, value.denominator)


def require_bounded(number: Number | Fraction) -> Number | Fraction:
    """Give the number, or raise a Fault if it is so long that arithmetic would crawl."""
    if isinstance(number, Decimal):
        _, digits, exponent = number.as_tuple()
        fits = isinstance(exponent, int) and max(len(digits), abs(exponent)) <= MAX_DIGITS
    else:
        fits = abs(number.numerator) < _LARGEST and number.denominator < _LARGEST
    if not fits:
        raise Fault("too-large", f"a number has more than {MAX_DIGITS} digits")
    return number


def duration_of(amount: Value, unit: timedelta) -> timedelta | None:
    """Multiply a unit of time by a number, or give None."""
    if (times := _fraction(amount)) is None:
        return None
    try:
        return round(times * (unit // _MICROSECOND)) * _MICROSECOND
    except OverflowError:
        return None


def join_texts(texts: list[str]) -> str:
    """Join texts. Raises a Fault if the result would be too long."""
    if sum(map(len, texts)) > MAX_TEXT:
        raise Fault("too-large", f"a text is longer than {MAX_TEXT:,} characters")
    return "".join(texts)


def _fraction(value: Value) -> Fraction | None:
    if is_number(value):
        return Fraction(exact(value))
    return value if isinstance(value, Fraction) else None


def _of_collections(sign: str, a: list[Value], b: list[Value]) -> Ordered | None:
    if sign == "+":
        if len(a) + len(b) > MAX_VALUES:
            raise Fault("too-large", f"a list has more than {MAX_VALUES:,} members")
        return Ordered([*a, *b])
    return Ordered(without(a, b)) if sign == "-" else None


def _of_texts(sign: str, a: str, b: str) -> str | timedelta | None:
    if sign == "+":
        return join_texts([a, b])
    later, earlier = as_datetime(a), as_datetime(b)
    return later - earlier if sign == "-" and later and earlier else None


def _with_duration(sign: str, a: Value, b: Value) -> Value:
    if isinstance(a, timedelta) and isinstance(b, timedelta):
        result = calculate(sign, a // _MICROSECOND, b // _MICROSECOND) if sign != "*" else None
        return result if sign in ("/", "//") else duration_of(result, _MICROSECOND)
    if isinstance(a, timedelta):
        if sign == "/":
            return duration_of(calculate("/", 1, b), a)
        return _with_duration(sign, b, a) if sign in ("+", "*") else None
    if isinstance(a, str) and sign in ("+", "-"):
        signed = duration_of(1 if sign == "+" else -1, b)
        return None if signed is None else shifted(a, signed)
    return duration_of(a, b) if sign == "*" else None

"""What values mean: typed equality, order, exact arithmetic, times, and how they are shown."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from typing import Any, TypeAlias, TypeGuard

# JSON as it is stored, in which decimals and dates are strings. Checks also meet `Decimal`,
# `Ordered` and `timedelta`.
Value: TypeAlias = Any
Entity: TypeAlias = Mapping[str, Value]
Number: TypeAlias = int | Decimal

_EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
_SHOWN_BARE = re.compile(r"[^\W\d][\w-]*:[\w.-]+")


class Ordered(list[Value]):
    """A list as checks see it. A plain `list` is a set."""


def nfc(text: str) -> str:
    """Put text in Unicode's composed form, in which all IDs and names are compared."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def is_number(value: Value) -> TypeGuard[int | float | Decimal]:
    """Whether a value is a number. True and false are not."""
    return type(value) in (int, float, Decimal)


def exact(number: int | float | Decimal) -> Number:
    """Turn a float into the decimal that it prints as, so that 0.1 + 0.2 is 0.3."""
    return Decimal(repr(number)) if isinstance(number, float) else number


def add(a: Number, b: Number) -> Number:
    """Add, with no rounding."""
    return a + b if isinstance(a, int) and isinstance(b, int) else _EXACT.add(a, b)


def subtract(a: Number, b: Number) -> Number:
    """Subtract, with no rounding."""
    return a - b if isinstance(a, int) and isinstance(b, int) else _EXACT.subtract(a, b)


def multiply(a: Number, b: Number) -> Number:
    """Multiply, with no rounding."""
    return a * b if isinstance(a, int) and isinstance(b, int) else _EXACT.multiply(a, b)


def distance(a: int | float | Decimal, b: int | float | Decimal) -> Number:
    """Give how far apart two numbers are, exactly."""
    return max(subtract(exact(a), exact(b)), subtract(exact(b), exact(a)))


def identity(value: Value) -> str:
    """Give a string that two values share exactly when they are the same."""
    if isinstance(value, str):
        return '"' + nfc(value)
    if is_number(value):
        return f"{_EXACT.normalize(exact(value)):f}" if value else "0"
    if isinstance(value, list):
        return json.dumps(sorted(set(map(identity, value)))) if value else "null"
    return json.dumps(value, default=str)


def are_plain_texts(values: list[Value]) -> bool:
    """Whether all are composed texts, which Python compares as `same` does, and far faster."""
    try:
        return unicodedata.is_normalized("NFC", "\n".join(values))
    except TypeError:
        return False


def is_subset(some: list[Value], others: list[Value]) -> bool:
    """Whether each of `some` is the same as one of `others`."""
    if are_plain_texts(some) and are_plain_texts(others):
        return some == others[: len(some)] or set(others).issuperset(some)
    return set(map(identity, some)) <= set(map(identity, others))


def same(a: Value, b: Value) -> bool:
    """Whether two values are equal: `true` is not `1`, `1` is `1.0`, and sets have no order."""
    if a is b:
        return True
    if type(a) is type(b):
        if isinstance(a, str):
            return a == b or (not (a.isascii() and b.isascii()) and nfc(a) == nfc(b))
        if isinstance(a, Ordered):
            return len(a) == len(b) and all(map(same, a, b))
        if not isinstance(a, list):
            return bool(a == b)
        shorter, longer = sorted((a, b), key=len)
        return is_subset(longer, shorter) and is_subset(shorter, longer)
    if a is None or b is None:
        return [] in (a, b)
    return identity(a) == identity(b)


def order(a: Value, b: Value) -> int | None:
    """Compare two numbers, times or durations as -1, 0 or 1. Other values give None."""
    if is_number(a) and is_number(b):
        a, b = exact(a), exact(b)
    elif not (isinstance(a, timedelta) and isinstance(b, timedelta)):
        a, b = as_datetime(a), as_datetime(b)
        if a is None or b is None:
            return None
    return int(a > b) - int(a < b)


def members(value: Value) -> list[Value]:
    """List a set's members. A single value is one member, and null is none."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def in_order(value: Value) -> list[Value]:
    """List a list's members, or a set's sorted, so that equal sets give equal results."""
    if isinstance(value, Ordered):
        return value
    return sorted(members(value), key=lambda m: (0, exact(m)) if is_number(m) else (1, str(m)))


def has_member(values: Iterable[Value], member: Value) -> bool:
    """Whether one of `values` is the same as `member`."""
    return any(same(value, member) for value in values)


def without(values: Iterable[Value], unwanted: Iterable[Value]) -> list[Value]:
    """Take away, for each of `unwanted`, the first member that is the same."""
    left, kept = Counter(map(identity, unwanted)), []
    for value in values:
        if left[key := identity(value)]:
            left[key] -= 1
        else:
            kept.append(value)
    return kept


def to_json(value: Value) -> Value:
    """Turn the decimals and durations in a value into text."""
    if isinstance(value, timedelta):
        return str(value).removesuffix(", 0:00:00") if value.days >= 0 else f"-{-value}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, list):
        return [to_json(member) for member in value]
    return value


def show(value: Value, limit: int = 200) -> str:
    """Write a value on one line of a message: IDs bare, other text quoted."""
    if isinstance(value, list):
        text = "[" + ", ".join(show(member, limit) for member in value[:limit]) + "]"
    elif isinstance(value, Decimal | timedelta):
        text = to_json(value)
    elif isinstance(value, str) and _SHOWN_BARE.fullmatch(value):
        text = value
    else:
        text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= limit else text[: limit - 1] + "…"


ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)

_TIME = re.compile(
    rf"{ISO_DATE.pattern}([T ]\d\d:\d\d(:\d\d(\.\d{{1,9}})?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?", re.ASCII
)


def as_date(value: Value) -> date | None:
    """Read the day that a text names as YYYY-MM-DD, if any."""
    try:
        return date.fromisoformat(value) if ISO_DATE.fullmatch(value) else None
    except (TypeError, ValueError):
        return None


def as_datetime(value: object) -> datetime | None:
    """Read the instant that a text names, if any. A date is its midnight; no zone is UTC."""
    if not isinstance(value, str) or not _TIME.fullmatch(value):
        return None
    try:
        parsed = datetime.fromisoformat(value[:11] + value[11:].replace(" ", ""))
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def stored_datetime(instant: datetime) -> str:
    """Write an instant in its one stored spelling, so that equal ones are equal as text."""
    text = instant.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
    return text.rstrip("0").removesuffix(".") + "Z"


def shifted(time: str, duration: timedelta) -> str | None:
    """Move a time by a duration. A date stays one over whole days; past 9999 there is None."""
    try:
        instant = (start := as_datetime(time)) and start + duration
    except OverflowError:
        return None
    if instant and ISO_DATE.fullmatch(time) and not duration % timedelta(days=1):
        return instant.date().isoformat()
    return stored_datetime(instant) if instant else None

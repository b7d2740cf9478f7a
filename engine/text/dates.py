"""Read dates as any country writes them. Which of day and month comes first is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from canonlog.compiler import as_datetime, show, stored_datetime
from canonlog.engine.errors import InputError

DATE_ORDERS = ("dmy", "mdy", "ymd")
_EXCEL = "excel"

_MAX_LENGTH = 60
_MIDNIGHT = "00:00"
_SERIAL = re.compile(r"\d{1,6}([.,]\d+)?", re.ASCII)
_PIVOT = 69  # As POSIX has it: 68 is 2068, and 69 is 1969.
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_TIME = re.compile(
    r"(?:t|,? +(?:at )?)(?P<hour>\d\d?)(?P<rest>(?::\d\d){1,2}(?:[.,]\d+)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|[a-z]{3,4})? ?(?P<offset>[-+]\d\d?(?::?\d\d)?)?$",
    re.ASCII,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", re.ASCII)
_EASTERN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", re.ASCII)
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<m>[a-z]{3,9})", r"(?P<y>\d\d|\d{4})"
_SPELLED = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_DAY}[-/. ]*(?:of )?{_MONTH}[-/., ]*{_YEAR}",
        rf"{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
        rf"(?P<y>\d{{4}})[-/. ]+{_MONTH}[-/. ]+{_DAY}",
    )
]


class DateReadings(NamedTuple):
    """The date that a text means in each order that fits it, or under "" if order plays no part."""

    by_order: dict[str, str]
    # As in ISO 8601. None for a time that names no one instant, such as 25:00 or 9:00 IST.
    time: str | None = _MIDNIGHT
    has_short_year: bool = False


@lru_cache(maxsize=20_000)
def date_readings(text: str) -> DateReadings:
    """Read a text as a date in every order that fits it."""
    if len(text) > _MAX_LENGTH:
        return DateReadings({})
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    time = _TIME.search(text)
    options = _options(text[: time.start()] if time else text)
    found = {order: day for order, parts in options.items() if (day := _date(*parts))}
    has_short_year = any(len(options[order][0]) == 2 for order in found)
    return DateReadings(found, _time(time) if time else _MIDNIGHT, has_short_year)


@lru_cache(maxsize=20_000)
def read_date(text: str, date_format: str | None) -> str | None:
    """Give the date that is written, in ISO 8601, whatever its time and zone."""
    return _day_and_time(text, date_format)[0]


def read_datetime(text: str, date_format: str | None) -> str | None:
    """Give the instant, in its stored form. No time is midnight, and no zone is UTC."""
    day, time = _day_and_time(text, date_format)
    instant = as_datetime(f"{day}T{time}")
    return stored_datetime(instant) if instant else None


@lru_cache(maxsize=20_000)
def has_time(text: str, date_format: str | None) -> bool:
    """Tell whether a date has a time other than midnight."""
    _, time = _day_and_time(text, date_format)
    return time is None or not re.fullmatch(r"[0:.]+([-+].*)?", time)


def _day_and_time(text: str, date_format: str | None) -> tuple[str | None, str | None]:
    moment = None
    if date_format and "%" in date_format:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(text, date_format)
    elif date_format == _EXCEL and _SERIAL.fullmatch(text):
        days = float(text.replace(",", "."))
        if days >= 61:  # Spreadsheets disagree on the days before March 1900.
            moment = datetime(1899, 12, 30) + timedelta(seconds=round(days * 86_400))
    elif date_format in (None, "ymd") and re.fullmatch(r"(19|20)\d{6}", text, re.ASCII):
        return _date(text[:4], text[4:6], text[6:]), _MIDNIGHT
    if moment:
        return moment.date().isoformat(), moment.timetz().isoformat()
    found, time, _ = date_readings(text)
    return found.get("") or found.get(date_format or ""), time


def _time(found: re.Match[str]) -> str | None:
    """A zone's letters are not enough: IST is in India, Ireland and Israel."""
    hour, offset = int(found["hour"]), found["offset"] or ""
    if found["zone"] not in (None, "z", "utc", "gmt") and not offset:
        return None
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    offset = re.sub(r"^([-+])(\d(:?\d\d)?)$", r"\g<1>0\2", offset)
    time = f"{hour:02}{found['rest'].replace(',', '.') or ':00'}{offset}"
    return time if as_datetime(f"2000-01-01T{time}") else None


def checked_date_format(written: str) -> str:
    """Check a user's date format: an order such as DD/MM/YYYY, `excel`, or a strptime pattern."""
    if "%" in written:
        if all(re.search(part, written) for part in ("%[Yy]", "%[mbBj]", "%[dj]")):
            return written
    elif (order := re.sub(r"(.)\1+|\W", r"\1", written.lower())) in (*DATE_ORDERS, _EXCEL):
        return order
    help = "use dmy, mdy, ymd, excel, or a pattern such as %d.%m.%Y"
    raise InputError(f"{show(written)} is not a date format: {help}")


def _options(text: str) -> dict[str, tuple[str, str, str]]:
    """Give the year, month and day in each order."""
    if numeric := _NUMERIC.fullmatch(text):
        a, _, b, c = numeric.groups()
        if len(a) > 2:
            return {"": (a, b, c)}
        return {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    if eastern := _EASTERN.fullmatch(text):
        return {"": (eastern[1], eastern[2], eastern[3])}
    for found in filter(None, (pattern.fullmatch(text) for pattern in _SPELLED)):
        for number, month in enumerate(_MONTHS, start=1):
            if month.startswith(found["m"]):
                return {"": (found["y"], str(number), found["d"])}
    return {}


def _date(year: str, month: str, day: str) -> str | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) < _PIVOT else 1900
    try:
        return date(century + int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None

"""Dates and datetimes, which are stored as ISO 8601 text, and the durations between them."""

import re
from datetime import UTC, datetime, timedelta

DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)

_TIME = re.compile(
    rf"{DATE.pattern}([T ]\d\d:\d\d(:\d\d(\.\d{{1,9}})?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?", re.ASCII
)


def as_datetime(value: object) -> datetime | None:
    """The instant that a text names, if any. A date is its midnight, and no zone is UTC."""
    if not isinstance(value, str) or not _TIME.fullmatch(value):
        return None
    try:
        parsed = datetime.fromisoformat(value[:11] + value[11:].replace(" ", ""))
        return parsed.astimezone(UTC) if parsed.tzinfo else parsed.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def stored_datetime(instant: datetime) -> str:
    """One spelling for each instant, so that equal ones are equal as text."""
    text = instant.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
    return text.rstrip("0").removesuffix(".") + "Z"


def shifted(time: str, duration: timedelta) -> str | None:
    """A date stays a date if it moves by whole days. Past the year 9999 there is no time."""
    try:
        instant = (start := as_datetime(time)) and start + duration
    except OverflowError:
        return None
    if instant and DATE.fullmatch(time) and not duration % timedelta(days=1):
        return instant.date().isoformat()
    return stored_datetime(instant) if instant else None


def in_words(duration: timedelta) -> str:
    return str(duration).removesuffix(", 0:00:00") if duration.days >= 0 else f"-{-duration}"

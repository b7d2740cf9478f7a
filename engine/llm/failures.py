"""What an endpoint's failure means, and how threads that share a rate limit slow down together."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

# Services agree on few status codes, so their words decide.
_BAD_KEY = re.compile(r"api.?key|authenticat|credential", re.I)
_FILTERED = re.compile(r"flagged|moderat|content.?(filter|policy|management)|guardrail", re.I)
_SPENT = re.compile(
    r"insufficient.?(quota|balance|credit)|billing_hard_limit|credit balance|API usage limits", re.I
)
_QUOTA = re.compile("exceeded your current quota")
_DAILY = re.compile(r"per.?day", re.I)
_OVERFLOW = re.compile(r"context.(length|size|window)|prompt is too long|input token count", re.I)
_STATED_WAIT = re.compile(r"(?:retry|try again) in (\d+(?:\.\d+)?) ?s|retryDelay\W+(\d+)", re.I)

_MOST_NESTED_ERRORS = 3

FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60
GIVE_UP_SECONDS = 900


class FailureKind(Enum):
    """What a failure means for trying again."""

    FATAL = auto()
    TRANSIENT = auto()
    RATE_LIMIT = auto()
    FILTERED = auto()
    OVERFLOW = auto()
    # The endpoint took issue with the request, and may take it in another form.
    INVALID = auto()


@dataclass
class Failure(Exception):
    """One failed call to an endpoint."""

    kind: FailureKind
    message: str
    retry_after: float | None = None
    status: int | None = None
    # All that the endpoint said.
    complaint: str = ""


def http_failure(status: int, body: str, retry_after: str | None = None) -> Failure:
    """Reads an HTTP error. The message ends with the provider's own reason."""
    wait = _seconds(retry_after)
    if wait is None and (stated := _STATED_WAIT.search(body)):
        wait = float(stated[1] or stated[2])
    kind, meaning = _meaning(status, body, has_wait=wait is not None)
    detail = f"HTTP {status}: {' '.join(_reason(body).split())}"
    return Failure(kind, f"{meaning} ({detail})" if meaning else detail, wait, status, body)


def error_within(error: Any) -> Failure:
    """Reads an error that a gateway has put in the body of an HTTP 200."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return http_failure(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, json.dumps(error))


def _meaning(status: int, body: str, *, has_wait: bool) -> tuple[FailureKind, str]:
    if status in (400, 403) and _FILTERED.search(body):
        return FailureKind.FILTERED, "the endpoint's content filter stopped it"
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(body)):
        return FailureKind.FATAL, "authentication failed, so check the API key"
    if _SPENT.search(body) or (not has_wait and (status == 402 or _QUOTA.search(body))):
        return FailureKind.FATAL, "the account's quota is exhausted"
    if status == 429 and _DAILY.search(body):
        return FailureKind.FATAL, "the account's quota for the day is exhausted"
    if status in (402, 429):
        return FailureKind.RATE_LIMIT, "it is rate limited"
    if status == 403:
        return FailureKind.FATAL, "access was refused"
    if status == 404:
        hint = "check the model's name, and that the URL ends as the API does, often in /v1"
        return FailureKind.FATAL, f"nothing was found: {hint}"
    if _OVERFLOW.search(body):
        return FailureKind.OVERFLOW, "the request does not fit its context window"
    if status in (408, 409) or (status >= 500 and status != 501):
        return FailureKind.TRANSIENT, ""
    return FailureKind.INVALID if status in (400, 422) else FailureKind.FATAL, ""


def _reason(body: str, depth: int = _MOST_NESTED_ERRORS) -> str:
    """Gemini wraps its error in a list, and OpenRouter wraps its provider's in its own."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return body
    error = error[0] if isinstance(error, list) and error else error
    error = error.get("error", error) if isinstance(error, dict) else error
    if not isinstance(error, dict):
        return str(error)
    reason, more = str(error.get("message", error)), error.get("metadata")
    if depth and isinstance(more, dict) and (raw := more.get("raw")):
        said = _reason(raw if isinstance(raw, str) else json.dumps(raw), depth - 1)
        return f"{reason}; {more.get('provider_name') or 'the provider'} said: {said}"
    return reason


def _seconds(retry_after: str | None) -> float | None:
    """The header is a number of seconds, or a date."""
    if retry_after is None:
        return None
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except ValueError:
            return None
    return None if math.isnan(seconds) else max(seconds, 0)


class Throttle:
    """One rate limit for all the threads that call a model.

    A refusal pauses them all, and halves the calls allowed at once. Each round of successes gives
    one back.
    """

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._changed = threading.Condition()
        self._allowed = float("inf")
        self._calling = 0
        self._resume_at = 0.0
        self._slowdowns = 0
        self._next_pause = FIRST_PAUSE_SECONDS
        self._refused_since: float | None = None

    @property
    def is_hopeless(self) -> bool:
        since = self._refused_since
        return since is not None and time.monotonic() - since >= GIVE_UP_SECONDS

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Waits until a call may be made, and adjusts the pace by how it ends."""
        with self._changed:
            while (pause := self._resume_at - time.monotonic()) > 0 or self._is_full():
                self._changed.wait(pause if pause > 0 else None)
            self._calling += 1
            slowdowns = self._slowdowns
        try:
            yield
        except Failure as failure:
            is_worth_waiting = (failure.retry_after or 0) <= GIVE_UP_SECONDS
            if failure.kind is FailureKind.RATE_LIMIT and is_worth_waiting:
                self._slow_down(failure.retry_after, slowdowns)
            raise
        else:
            self._speed_up()
        finally:
            with self._changed:
                self._calling -= 1
                self._changed.notify_all()

    def _is_full(self) -> bool:
        return self._calling + 1 > self._allowed

    def _slow_down(self, retry_after: float | None, slowdowns_at_start: int) -> None:
        with self._changed:
            now = time.monotonic()
            self._resume_at = max(self._resume_at, now + (retry_after or 0))
            # Calls that set out together are refused together, and that is one signal.
            if slowdowns_at_start != self._slowdowns:
                return
            if not retry_after:
                self._resume_at = max(self._resume_at, now + self._next_pause)
            self._slowdowns += 1
            self._allowed = max(min(self._allowed, self._calling) / 2, 1)
            self._next_pause = min(self._next_pause * 2, LONGEST_PAUSE_SECONDS)
            self._refused_since = self._refused_since or now
            pause, allowed = self._resume_at - now, int(self._allowed)
        self._report(f"rate limited: pausing for {pause:.1f} s, then {allowed} at a time")

    def _speed_up(self) -> None:
        with self._changed:
            self._allowed += 1 / self._allowed
            self._next_pause, self._refused_since = FIRST_PAUSE_SECONDS, None

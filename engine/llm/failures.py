"""What an endpoint's failure means, and whether trying again can help."""

import json
import math
import re
import time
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


class Kind(Enum):
    FINAL = auto()
    PASSING = auto()
    RATE_LIMIT = auto()
    FILTERED = auto()
    OVERFLOW = auto()
    # The endpoint took issue with the request, and may take it in another form.
    INVALID = auto()


@dataclass
class Failure(Exception):
    kind: Kind
    message: str
    retry_after: float | None = None
    status: int | None = None
    # All that the endpoint said.
    complaint: str = ""


def interpret(status: int, body: str, retry_after: str | None = None) -> Failure:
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
    return interpret(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, json.dumps(error))


def _meaning(status: int, body: str, *, has_wait: bool) -> tuple[Kind, str]:
    if status in (400, 403) and _FILTERED.search(body):
        return Kind.FILTERED, "the endpoint's content filter stopped it"
    if status == 401 or (status in (400, 403) and _BAD_KEY.search(body)):
        return Kind.FINAL, "authentication failed, so check the API key"
    if _SPENT.search(body) or (not has_wait and (status == 402 or _QUOTA.search(body))):
        return Kind.FINAL, "the account's quota is exhausted"
    if status == 429 and _DAILY.search(body):
        return Kind.FINAL, "the account's quota for the day is exhausted"
    if status in (402, 429):
        return Kind.RATE_LIMIT, "it is rate limited"
    if status == 403:
        return Kind.FINAL, "access was refused"
    if status == 404:
        hint = "check the model's name, and that the URL ends as the API does, often in /v1"
        return Kind.FINAL, f"nothing was found: {hint}"
    if _OVERFLOW.search(body):
        return Kind.OVERFLOW, "the request does not fit its context window"
    if status in (408, 409) or (status >= 500 and status != 501):
        return Kind.PASSING, ""
    return Kind.INVALID if status in (400, 422) else Kind.FINAL, ""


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

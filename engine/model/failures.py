"""What an endpoint's failure means, and whether trying again can help."""

import math
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import openai

MAX_WAIT_SECONDS = 120

_QUOTA = ("insufficient_quota", "exceeded your current quota", "billing_hard_limit")


@dataclass
class Failure(Exception):
    message: str
    is_passing: bool = False
    retry_after: float | None = None
    # The endpoint's own words, where it took issue with the request.
    complaint: str = ""
    is_rate_limit: bool = False


def interpret(error: Exception, timeout: float) -> Failure:
    if isinstance(error, openai.APITimeoutError):
        return Failure(f"it timed out after {timeout:g} seconds", is_passing=True)
    if isinstance(error, openai.APIConnectionError):
        return Failure(f"the connection failed ({error.__cause__ or error})", is_passing=True)
    if isinstance(error, openai.APIStatusError):
        return _from_status(error)
    return Failure(f"its answer could not be read ({error})", is_passing=True)


def _from_status(error: openai.APIStatusError) -> Failure:
    status, body = error.status_code, error.body
    words = " ".join(str(body.get("message", body) if isinstance(body, dict) else body).split())
    detail = f"HTTP {status}: {words}"
    if status in (401, 403):
        return Failure(f"authentication failed, so check the API key ({detail})")
    if status == 402 or any(sign in str(body) for sign in _QUOTA):
        return Failure(f"the account's quota is exhausted ({detail})")
    if status == 404:
        hint = "check the model's name, and that the URL ends as the API does, often in /v1"
        return Failure(f"nothing was found: {hint} ({detail})", complaint=str(body))
    wait = _retry_after(error.response.headers.get("retry-after"))
    if wait is not None and wait > MAX_WAIT_SECONDS:
        return Failure(f"it asks for a wait of {wait:.0f} seconds ({detail})")
    if status == 429:
        return Failure(f"it is rate limited ({detail})", True, wait, is_rate_limit=True)
    is_passing = status in (408, 409) or (status >= 500 and status != 501)
    return Failure(detail, is_passing, wait, complaint=str(body))


def _retry_after(header: str | None) -> float | None:
    """It is a number of seconds, or a date."""
    if header is None:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except ValueError:
            return None
    return None if math.isnan(seconds) else max(seconds, 0)

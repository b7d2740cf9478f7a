"""The numbers that a sentence states, in figures or in English words."""

import re
from decimal import Decimal

from canonlog.engine.reading.number_words import in_figures

# A sentence with more is a table, and would raise a flood of questions.
_MAX_AMOUNTS = 4
# Not a part of a word, an ordinal, a date or a time. "3 million" arrives as "3 1000000".
_AMOUNT = re.compile(
    r"(?<![\w.,:/-])(-?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,9})?)(?: (1(?:000){1,4}))?"
    r"(?!\w|[.,:/-]\d)",
    re.ASCII,
)
# Left to the model: thousands as other languages write them, and words that would be misread.
_IN_DOUBT = re.compile(
    r"(?<![\d.,])[1-9]\d{0,2}[.\s'’]\d{3}(?!\d)|\d hundred\b|\b(?:half a|a half|dozen)\b"
    r"|[\ud800-\udfff]",
    re.IGNORECASE,
)


def amounts_in(sentence: str) -> tuple[Decimal, ...]:
    if _IN_DOUBT.search(sentence):
        return ()
    stated = _AMOUNT.findall(in_figures(sentence))
    amounts = {Decimal(digits.replace(",", "")) * int(scale or 1): None for digits, scale in stated}
    return tuple(amounts) if len(amounts) <= _MAX_AMOUNTS else ()

"""The slips that code can find without a model: a near spelling, a weekday, a sum of years."""

import calendar
import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from canonlog.compiler import fold, names_of
from canonlog.engine.reading.canon import Canon, Citation
from canonlog.engine.reading.fields import StateCopy
from canonlog.engine.reading.findings import Finding, Suspect
from canonlog.engine.text import FUNCTION_WORDS, NUMBER_WORDS, numbers_in, words

_WORD = re.compile(r"[^\W\d_]{4,}")
_NEAR = 0.8

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_DAY, _MONTH = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th)?", f"(?P<month>{'|'.join(_MONTHS)})"
_DATES = [
    re.compile(rf"(?P<weekday>{'|'.join(_DAYS)}),? {date},? (?P<year>\d{{4}})\b")
    for date in (f"{_DAY} (?:of )?{_MONTH}", f"{_MONTH} {_DAY}")
]
# Before this, English-speaking countries kept another calendar.
_FIRST_GREGORIAN_YEAR = 1753

_BORN = re.compile(r"\bborn\b[^.;]{0,40}?\b(\d{4})\b")
_YEAR = re.compile(r"\b[Ii]n (\d{4})\b")
_NUMBER = rf"(?:\d{{1,3}}|(?:{'|'.join(sorted(NUMBER_WORDS))})(?:-\w+)?)"
_AGE = re.compile(rf"\b(?:aged|the age of) {_NUMBER}\b|\b{_NUMBER} years (?:old|of age)\b")


def find_slips(canon: Canon, copy: StateCopy, positions: range) -> Iterator[Suspect]:
    """Yield what looks wrong in some of the canon's sentences, given those before them.

    Only a weekday is sure to be an error. The rest are warnings, until a second look agrees.
    """
    names = (
        name for i, e in copy.entities.items() if not copy.is_secret(i) for name in names_of(e)
    )
    proper = sorted({word for name in names for word in _WORD.findall(name) if word.istitle()})
    for sentence in canon.sentences[positions.start : positions.stop]:
        yield from _near_spellings(canon, sentence, proper)
        yield from _wrong_weekdays(sentence)
        yield from _wrong_ages(canon, copy, sentence)


def _near_spellings(canon: Canon, sentence: Citation, proper: Sequence[str]) -> Iterator[Suspect]:
    for word in dict.fromkeys(_WORD.findall(sentence.quote)):
        if not word.istitle() or word in proper or word.lower() in FUNCTION_WORDS:
            continue
        alike = [name for name in proper if _could_be_misspelled(name, word)]
        for name in difflib.get_close_matches(word, alike, n=1, cutoff=_NEAR):
            if not _first_with(canon, word, sentence):
                message = f'"{word}" is new, and is nearly "{name}".'
                against = _first_with(canon, name, sentence) or Citation(name)
                yield _slip(sentence, "name", message, word, against)


def _could_be_misspelled(name: str, word: str) -> bool:
    """A slip keeps the initial, and about the length. A plural or a case ending is none."""
    short, long = sorted((word, name), key=len)
    is_inflected = long.startswith(short if word.isascii() else short[:-2])
    return word[0] == name[0] and len(long) - len(short) <= 1 and not is_inflected


def _first_with(canon: Canon, word: str, before: Citation) -> Citation | None:
    found = canon.search_sentences(word, 50, before.position)
    having = (each for each in found if fold(word) in words(each.quote))
    return min(having, key=lambda each: each.position, default=None)


def _wrong_weekdays(sentence: Citation) -> Iterator[Suspect]:
    for date in (found for pattern in _DATES for found in pattern.finditer(sentence.quote)):
        year, month, day = int(date["year"]), _MONTHS.index(date["month"]) + 1, int(date["day"])
        with suppress(ValueError):
            weekday = _DAYS[calendar.weekday(year, month, day)]
            if weekday != date["weekday"] and year >= _FIRST_GREGORIAN_YEAR:
                message = f"{day} {date['month']} {year} was a {weekday}, not a {date['weekday']}."
                found = Finding("contradiction", message, kind="time", words=date[0])
                yield Suspect(found, sentence)


def _wrong_ages(canon: Canon, copy: StateCopy, sentence: Citation) -> Iterator[Suspect]:
    year, age = _YEAR.search(sentence.quote), _AGE.search(sentence.quote)
    if not year or not age or not (stated := numbers_in(age[0])):
        return
    for entity_id, name in copy.names.named(sentence.quote).items():
        for earlier in canon.search_sentences(f"{name} born", 10, sentence.position):
            born = _BORN.search(earlier.quote)
            if born and entity_id in copy.names.named(earlier.quote[: born.end()]):
                years = int(year[1]) - int(born[1])
                if stated[0] not in (years - 1, years):
                    message = (
                        f"{name} was born in {born[1]}, and so is not {stated[0]} in {year[1]}."
                    )
                    yield _slip(sentence, "time", message, age[0], earlier)
                return


def _slip(sentence: Citation, kind: str, message: str, said: str, against: Citation) -> Suspect:
    found = Finding("contradiction", message, "", "warning", kind=kind, words=said, against=against)
    return Suspect(found, sentence)

"""The number with which a heading begins, however it is written."""

import unicodedata
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import regex
from roman_numerals import InvalidRomanNumeralError, RomanNumeral

HAN_DIGITS = "〇零一二两兩三四五六七八九十百千"

_DIGITS = regex.compile(r"(\d{1,4})(?:st|nd|rd|th|er|re|ème|[ºª])?(?!\w)")
_ROMAN = regex.compile(r"(?i)[ivxlc]+(?![\w'’])")
_WORDS = regex.compile(r"(?P<word>\p{L}+)(?:[ -](?P<word>\p{L}+)){0,5}(?![\w'’])")
_MAX_SPELLED = 300
# What writers put in or leave out at will: "one hundred and one", "einhundert", accents.
_OPTIONAL = regex.compile(r"^(?:one |ein)(?=hund)|(?<=hundred) and(?= )|[ -]|\p{M}")


class Numeral(NamedTuple):
    value: int
    style: Literal["digits", "roman", "words"]
    rest: str


def leading_numeral(text: str, language: str | None = "en") -> Numeral | None:
    """`language` is that of spelled-out numbers, if they are looked for."""
    if digits := _DIGITS.match(text):
        return Numeral(int(digits[1]), "digits", text[digits.end() :])
    if roman := _ROMAN.match(text):
        try:
            value = int(RomanNumeral.from_string(roman[0].upper()))
        except InvalidRomanNumeralError:
            return None
        return Numeral(value, "roman", text[roman.end() :])
    if language and (words := _WORDS.match(text)):
        for end in reversed(words.ends("word")):
            if (spelled := _spellings(language).get(_squashed(text[:end]))) is not None:
                return Numeral(spelled, "words", text[end:])
    return None


@cache
def _spellings(language: str) -> dict[str, int]:
    """Spell out cardinals and ordinals, in every gender and case, by Unicode's CLDR rules."""
    from unicode_rbnf import FormatPurpose, RbnfEngine

    rules = RbnfEngine.for_language(language)
    purposes = (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL)
    return {
        _squashed(spelling): number
        for number, purpose in product(range(_MAX_SPELLED), purposes)
        for spelling in rules.format_number(number, purpose).text_by_ruleset.values()
    }


def _squashed(words: str) -> str:
    return _OPTIONAL.sub("", unicodedata.normalize("NFKD", words.casefold()))


def han_number(text: str) -> int:
    """With units (一百零五) or by position (一〇五, 105)."""
    total = digits = 0
    for character in text:
        value = 2 if character in "两兩" else int(unicodedata.numeric(character))
        if value < 10:
            digits = digits * 10 + value
        else:
            total, digits = total + (digits or 1) * value, 0
    return total + digits

"""The number with which a heading begins, however it is written."""

import unicodedata
from typing import Literal, NamedTuple

import regex
from roman_numerals import InvalidRomanNumeralError, RomanNumeral
from text_to_num import alpha2digit  # type: ignore[import-untyped]

HAN_DIGITS = "〇零一二两兩三四五六七八九十百千"

_DIGITS = regex.compile(r"(\d{1,4})(?:st|nd|rd|th|er|re|ème|[ºª])?(?!\w)")
_ROMAN = regex.compile(r"(?i)[ivxlc]+(?![\w'’])")
_LETTERS = regex.compile(r"[\p{L} ]+(?:-[\p{L} ]+)*")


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
    if language and (letters := _LETTERS.match(text)):
        converted = alpha2digit(letters[0], language, threshold=0)
        if digits := _DIGITS.match(converted):
            rest = converted[digits.end() :] + text[letters.end() :]
            return Numeral(int(digits[1]), "words", rest)
    return None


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

"""Tell what a line would be as a heading, and its number, by its words alone."""

import unicodedata
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import regex
from roman_numerals import InvalidRomanNumeralError, RomanNumeral

from canonlog.engine.text.sentences import ends_sentence

MAX_HEADING_LENGTH = 200
_HAN_DIGITS = "〇零一二两兩三四五六七八九十百千"

_DIGITS = regex.compile(r"(\d{1,4})(?:st|nd|rd|th|er|re|ème|[ºª])?(?!\w)")
_ROMAN = regex.compile(r"(?i)[ivxlc]+(?![\w'’])")
_WORDS = regex.compile(r"(?P<word>\p{L}+)(?:[ -](?P<word>\p{L}+)){0,5}(?![\w'’])")
_MAX_SPELLED = 300
# What writers put in or leave out at will: "one hundred and one", "einhundert", accents.
_OPTIONAL = regex.compile(r"^(?:one |ein)(?=hund)|(?<=hundred) and(?= )|[ -]|\p{M}")


class HeadingKind(Enum):
    """What a heading stands over."""

    CHAPTER = auto()
    PART = auto()
    PROLOGUE = auto()
    INTERLUDE = auto()
    EPILOGUE = auto()
    CONTENTS = auto()
    MATTER = auto()
    """Front or back matter."""
    NUMBER = auto()
    """It is a chapter's only if it counts along with others."""
    DOCUMENT = auto()
    """No heading, but the first block in one of an e-book's files."""


@dataclass(frozen=True)
class HeadingLabel:
    """What the words of a heading say: its kind, and its number and how that is written."""

    kind: HeadingKind
    number: int | None = None
    is_titled: bool = False
    style: str | None = None


OUTSIDE_THE_STORY = (HeadingKind.CONTENTS, HeadingKind.MATTER)
# Each word, and the languages in which a number after it may be spelled out.
_NUMBERED: dict[str, tuple[HeadingKind, tuple[str | None, ...]]] = {
    **dict.fromkeys(("chapter", "chap", "ch"), (HeadingKind.CHAPTER, ("en",))),
    **dict.fromkeys(("part", "book", "volume", "vol"), (HeadingKind.PART, ("en",))),
    **dict.fromkeys(("partie", "livre", "tome"), (HeadingKind.PART, ("fr",))),
    **dict.fromkeys(("parte", "libro", "livro"), (HeadingKind.PART, ("es", "it", "pt"))),
    **dict.fromkeys(("teil", "buch"), (HeadingKind.PART, ("de",))),
    **dict.fromkeys(("часть", "книга"), (HeadingKind.PART, (None,))),
    "chapitre": (HeadingKind.CHAPTER, ("fr",)),
    "capítulo": (HeadingKind.CHAPTER, ("es", "pt")),
    "capitolo": (HeadingKind.CHAPTER, ("it",)),
    "kapitel": (HeadingKind.CHAPTER, ("de",)),
    "hoofdstuk": (HeadingKind.CHAPTER, ("nl",)),
    "глава": (HeadingKind.CHAPTER, (None,)),
}
_NAMES = {
    HeadingKind.PROLOGUE: "prologue|prolog|prólogo|prologo|prelude|пролог"
    "|序章|序幕|楔子|引子|プロローグ",
    HeadingKind.INTERLUDE: "interlude|intermezzo|幕间|幕間",
    HeadingKind.EPILOGUE: "epilogue|épilogue|epilog|epílogo|epilogo|эпилог"
    "|尾声|尾聲|终章|終章|エピローグ|番外",
    HeadingKind.CONTENTS: "(?:table of )?contents|table des matières|inhalt(?:sverzeichnis)?|índice"
    "|оглавление|содержание|目 ?[录錄次]",
    HeadingKind.MATTER: "title page|copyright|dedication|epigraph|foreword|preface|afterword"
    "|glossary|acknowledge?ments?|about the author"
    "|(?:author|translator|transcriber)['’]?s notes?"
    "|(?:foot|end)notes|bibliography|colophon|(?:list of )?illustrations|appendix(?: \\w)?"
    "|前言|序言|后记|後記|あとがき|内容简介",
}
_NAMED = {
    kind: regex.compile(
        rf"(?i)(?:{names})(?:\.?|(?P<title>(?: ?[:.\p{{Pd}}]|(?<!\p{{Latin}}) ).+))"
    )
    for kind, names in _NAMES.items()
}
_KEYWORD = regex.compile(r"(?i)(\p{L}+)\.? ?(?:the )?(.+)")
_HAN = regex.compile(
    rf"(?:第 ?|제 ?)(?P<number>[\d{_HAN_DIGITS}]{{1,8}}) ?"
    # The other counters also begin ordinary words, so a title must stand apart from them.
    r"(?:(?:[章장]|[回話话](?!\w))|(?P<part>[卷巻部篇부])(?!\w))(?P<title>[^。]{0,50})"
)
_HAN_NUMBER = regex.compile(rf"\(?([{_HAN_DIGITS}]{{1,6}})[)、]?")
_UNLIKE_A_TITLE = regex.compile(r"(?<![\w-])\p{Ll}{4}| \p{Ll}+\W+$|。")
_SEPARATOR = regex.compile(r" ?[.:)\p{Pd}]")


def plain_title(text: str) -> str:
    """Put a title on one line, without Markdown's heading and emphasis marks."""
    return " ".join(regex.sub(r"\n[-=]+\s*$|\*+", "", text).split()).strip("#_ ")


def heading_of(text: str) -> HeadingLabel | None:
    """Read a line as a heading, or give None if it cannot be one."""
    if len(text) > MAX_HEADING_LENGTH:
        return None
    title = unicodedata.normalize("NFKC", plain_title(text)).strip("=~-—–【】[] ")
    if title[:1].islower() and ends_sentence(title):
        return None
    return _named(title) or _numbered(title) or _han(title) or _number(title)


def split_at_headings(text: str) -> list[str]:
    """Cut a paragraph around each line that names a chapter, and join its other lines."""
    pieces: list[list[str]] = [[]]
    for line in filter(None, map(str.strip, text.split("\n"))):
        label = heading_of(line) if not pieces[-1] or ends_sentence(pieces[-1][-1]) else None
        if label and label.kind is not HeadingKind.NUMBER:
            pieces += [[line], []]
        else:
            pieces[-1].append(line)
    return [" ".join(lines) for lines in pieces if lines]


def _named(title: str) -> HeadingLabel | None:
    for kind, pattern in _NAMED.items():
        if found := pattern.fullmatch(title):
            rest = found["title"]
            if not rest or not (kind in OUTSIDE_THE_STORY or _is_sentence(rest)):
                return HeadingLabel(kind, is_titled=bool(rest))
    return None


def _numbered(title: str) -> HeadingLabel | None:
    found = _KEYWORD.fullmatch(title)
    if not found or found[1].lower() not in _NUMBERED:
        return None
    kind, languages = _NUMBERED[found[1].lower()]
    for language in languages:
        if numeral := leading_numeral(found[2], language):
            rest = numeral.rest.strip()
            # "Chapter 2. In which we set out." is a heading. "Part one: she would lie." is not.
            is_chapter_figure = kind is HeadingKind.CHAPTER and numeral.style != "words"
            is_set_off = (found[1].isupper() or is_chapter_figure) and _SEPARATOR.match(rest)
            if is_set_off or not (regex.match(r"[\p{Ll},;'’]", rest) or _is_sentence(rest)):
                return HeadingLabel(kind, numeral.value, _has_letters(rest))
    return None


def _han(title: str) -> HeadingLabel | None:
    if found := _HAN.fullmatch(title):
        kind = HeadingKind.PART if found["part"] else HeadingKind.CHAPTER
        return HeadingLabel(kind, _han_number(found["number"]), _has_letters(found["title"]))
    if found := _HAN_NUMBER.fullmatch(title):
        return HeadingLabel(HeadingKind.NUMBER, _han_number(found[1]), style="han")
    return None


def _number(title: str) -> HeadingLabel | None:
    numeral = leading_numeral(title)
    if numeral is None or (numeral.style != "digits" and title[0].islower()):
        return None
    rest = numeral.rest
    if not rest or (rest == "." and numeral.style != "words"):
        return HeadingLabel(HeadingKind.NUMBER, numeral.value, style=numeral.style)
    is_set_off = _SEPARATOR.match(rest) or (numeral.style == "digits" and rest[1:2].isupper())
    if is_set_off and regex.match(r"\W+[\p{Lu}\p{Lo}]", rest) and not _is_sentence(rest):
        return HeadingLabel(HeadingKind.NUMBER, numeral.value, is_titled=True, style=numeral.style)
    return None


def _is_sentence(text: str) -> bool:
    """Titles may end in a stop too, but then their last and longer words have capitals."""
    return ends_sentence(text) and bool(_UNLIKE_A_TITLE.search(text))


def _has_letters(text: str) -> bool:
    return any(character.isalpha() for character in text)


class _Numeral(NamedTuple):
    value: int
    style: Literal["digits", "roman", "words"]
    rest: str


def leading_numeral(text: str, language: str | None = "en") -> _Numeral | None:
    """Read the number that begins a text. Spelled-out ones are looked for in `language`."""
    if digits := _DIGITS.match(text):
        return _Numeral(int(digits[1]), "digits", text[digits.end() :])
    if roman := _ROMAN.match(text):
        try:
            value = int(RomanNumeral.from_string(roman[0].upper()))
        except InvalidRomanNumeralError:
            return None
        return _Numeral(value, "roman", text[roman.end() :])
    if language and (words := _WORDS.match(text)):
        for end in reversed(words.ends("word")):
            if (spelled := _spellings(language).get(_squashed(text[:end]))) is not None:
                return _Numeral(spelled, "words", text[end:])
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


def _han_number(text: str) -> int:
    """With units (一百零五) or by position (一〇五, 105)."""
    total = digits = 0
    for character in text:
        value = 2 if character in "两兩" else int(unicodedata.numeric(character))
        if value < 10:
            digits = digits * 10 + value
        else:
            total, digits = total + (digits or 1) * value, 0
    return total + digits

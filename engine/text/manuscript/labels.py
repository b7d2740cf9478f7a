"""What a line would be as a heading, judged by its words alone."""

import unicodedata
from dataclasses import dataclass
from enum import Enum, auto

import regex

from canonlog.engine.text.manuscript.numerals import HAN_DIGITS, han_number, leading_numeral
from canonlog.engine.text.sentences import ends_sentence

MAX_HEADING_LENGTH = 200


class Kind(Enum):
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
class Label:
    kind: Kind
    number: int | None = None
    is_titled: bool = False
    style: str | None = None


# Each word, and the languages in which a number after it may be spelled out.
_NUMBERED: dict[str, tuple[Kind, tuple[str | None, ...]]] = {
    **dict.fromkeys(("chapter", "chap", "ch"), (Kind.CHAPTER, ("en",))),
    **dict.fromkeys(("part", "book", "volume", "vol"), (Kind.PART, ("en",))),
    **dict.fromkeys(("partie", "livre", "tome"), (Kind.PART, ("fr",))),
    **dict.fromkeys(("parte", "libro", "livro"), (Kind.PART, ("es", "it", "pt"))),
    **dict.fromkeys(("teil", "buch"), (Kind.PART, ("de",))),
    **dict.fromkeys(("часть", "книга"), (Kind.PART, (None,))),
    "chapitre": (Kind.CHAPTER, ("fr",)),
    "capítulo": (Kind.CHAPTER, ("es", "pt")),
    "capitolo": (Kind.CHAPTER, ("it",)),
    "kapitel": (Kind.CHAPTER, ("de",)),
    "hoofdstuk": (Kind.CHAPTER, ("nl",)),
    "глава": (Kind.CHAPTER, (None,)),
}
_NAMES = {
    Kind.PROLOGUE: "prologue|prolog|prólogo|prologo|prelude|пролог|序章|序幕|楔子|引子|プロローグ",
    Kind.INTERLUDE: "interlude|intermezzo|幕间|幕間",
    Kind.EPILOGUE: "epilogue|épilogue|epilog|epílogo|epilogo|эпилог|尾声|尾聲|终章|終章|エピローグ"
    "|番外",
    Kind.CONTENTS: "(?:table of )?contents|table des matières|inhalt(?:sverzeichnis)?|índice"
    "|оглавление|содержание|目 ?[录錄次]",
    Kind.MATTER: "title page|copyright|dedication|epigraph|foreword|preface|afterword|glossary"
    "|acknowledge?ments?|about the author|(?:author|translator|transcriber)['’]?s notes?"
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
    rf"(?:第 ?|제 ?)(?P<number>[\d{HAN_DIGITS}]{{1,8}}) ?"
    # The other counters also begin ordinary words, so a title must stand apart from them.
    r"(?:(?:[章장]|[回話话](?!\w))|(?P<part>[卷巻部篇부])(?!\w))(?P<title>[^。]{0,50})"
)
_HAN_NUMBER = regex.compile(rf"\(?([{HAN_DIGITS}]{{1,6}})[)、]?")
_UNLIKE_A_TITLE = regex.compile(r"(?<![\w-])\p{Ll}{4}| \p{Ll}+\W+$|。")
_SEPARATOR = regex.compile(r" ?[.:)\p{Pd}]")


def plain_title(text: str) -> str:
    """On one line, and without Markdown's heading and emphasis marks."""
    return " ".join(regex.sub(r"\n[-=]+\s*$|\*+", "", text).split()).strip("#_ ")


def label_of(text: str) -> Label | None:
    if len(text) > MAX_HEADING_LENGTH:
        return None
    title = unicodedata.normalize("NFKC", plain_title(text)).strip("=~-—–【】[] ")
    if title[:1].islower() and ends_sentence(title):
        return None
    return _named(title) or _numbered(title) or _han(title) or _number(title)


def apart_from_headings(text: str) -> list[str]:
    """Cut a paragraph around each line that names a chapter, and join its other lines."""
    pieces: list[list[str]] = [[]]
    for line in filter(None, map(str.strip, text.split("\n"))):
        label = label_of(line) if not pieces[-1] or ends_sentence(pieces[-1][-1]) else None
        if label and label.kind is not Kind.NUMBER:
            pieces += [[line], []]
        else:
            pieces[-1].append(line)
    return [" ".join(lines) for lines in pieces if lines]


def _named(title: str) -> Label | None:
    for kind, pattern in _NAMED.items():
        if found := pattern.fullmatch(title):
            rest = found["title"]
            if not rest or not (kind in (Kind.CONTENTS, Kind.MATTER) or _is_sentence(rest)):
                return Label(kind, is_titled=bool(rest))
    return None


def _numbered(title: str) -> Label | None:
    found = _KEYWORD.fullmatch(title)
    if not found or found[1].lower() not in _NUMBERED:
        return None
    kind, languages = _NUMBERED[found[1].lower()]
    for language in languages:
        if numeral := leading_numeral(found[2], language):
            rest = numeral.rest.strip()
            # "Chapter 2. In which we set out." is a heading. "Part one: she would lie." is not.
            is_formal = found[1].isupper() or (kind is Kind.CHAPTER and numeral.style != "words")
            is_set_off = is_formal and _SEPARATOR.match(rest)
            if is_set_off or not (regex.match(r"[\p{Ll},;'’]", rest) or _is_sentence(rest)):
                return Label(kind, numeral.value, _has_letters(rest))
    return None


def _han(title: str) -> Label | None:
    if found := _HAN.fullmatch(title):
        kind = Kind.PART if found["part"] else Kind.CHAPTER
        return Label(kind, han_number(found["number"]), _has_letters(found["title"]))
    if found := _HAN_NUMBER.fullmatch(title):
        return Label(Kind.NUMBER, han_number(found[1]), style="han")
    return None


def _number(title: str) -> Label | None:
    numeral = leading_numeral(title)
    if numeral is None or (numeral.style != "digits" and title[0].islower()):
        return None
    rest = numeral.rest
    if not rest or (rest == "." and numeral.style != "words"):
        return Label(Kind.NUMBER, numeral.value, style=numeral.style)
    is_set_off = _SEPARATOR.match(rest) or (numeral.style == "digits" and rest[1:2].isupper())
    if is_set_off and regex.match(r"\W+[\p{Lu}\p{Lo}]", rest) and not _is_sentence(rest):
        return Label(Kind.NUMBER, numeral.value, is_titled=True, style=numeral.style)
    return None


def _is_sentence(text: str) -> bool:
    """Titles may end in a stop too, but then their last and longer words have capitals."""
    return ends_sentence(text) and bool(_UNLIKE_A_TITLE.search(text))


def _has_letters(text: str) -> bool:
    return any(character.isalpha() for character in text)

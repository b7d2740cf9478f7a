"""Split text into sentences, and count its words.

General segmenters fail on fiction: they part a speech from its tag, return a whole monologue as
one sentence, or take "no." and "ill." for abbreviations.
"""

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex

_STOP = r"[\p{Sentence_Terminal}…]"
_CLOSER = r"""[\p{Pe}\p{Pf}"'*_]"""
_BLANK_LINE = r"\n[^\S\n]*+\n|\u2029"
_ENDING = (
    rf"(?P<stop>{_STOP}(?:{_STOP}| \.)*+)"
    # German closes with the marks that English opens with, and French puts a space before its own.
    rf"(?P<closers>(?:{_CLOSER}|(?:\p{{Pi}}|[^\S\n]»)(?![^\s,]))*+)"
)
_LAST_ENDING = rf"(?r){_STOP}(?:{_CLOSER}|[\p{{Pi}}\s])*+\Z"
_NEEDS_SPACE = r"[.!?…][^\s\p{Han}\p{Hiragana}\p{Katakana}]|…\S"
_GOES_ON = r"\s*+[,;，、]|[\s\p{Pd}\p{Ps}*_]{0,80}+\p{Ll}"

_TITLES = (
    "Mr|Mrs|Ms|Mx|Messrs|Dr|Prof|St|Mt|Ft|Rev|Fr|Hon|Capt|Cmdr|Col|Gen|Lt|Lieut|Maj|Sgt|Cpl|Pvt"
    "|Adm|Gov|Sen|Rep|Det|Insp|Supt|Mme|Mlle|Sr|Sra|Srta|Dra|Hr"
)
# Matched backwards from a full stop. "I" is far more often a pronoun than an initial.
_ABBREVIATION = (
    rf"(?r)(?<![\w'’])(?:{_TITLES}|{_TITLES.upper()}|vs|cf|viz|e\.g|i\.e"
    rf"|(?!I)\p{{Lu}}|\p{{Lu}}\. ?I)"
)
_BEFORE_FIGURE = r"(?<=\b(?i:no|nos|vol|ch|fig|pp?|jan|feb|aug|sept?|oct|nov|dec))\. \d"

_SAID = (
    "said|says|asked|asks|cried|cries|shouted|shouts|called|calls|whispered|whispers|replied"
    "|replies|answered|demanded|exclaimed|yelled|screamed|snapped|muttered|murmured|repeated"
    "|added|inquired|enquired|roared|hissed|gasped|wondered|echoed|offered|insisted|told"
)
# Tags that no lower-case letter gives away: "Why?" Tom asked. Chinese and Japanese have no case.
_NAMED_TAG = rf"\s++(?:\p{{Lu}}[\w.'’-]*+\s++){{1,3}}(?:\w+ly\s++)?(?:{_SAID})\b"
_UNSPACED_TAG = r"と|って|\p{Han}{0,12}[说說道问問喊叫答][。，]"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
# A word runs on through its inner punctuation (don't, sea-dog, 3.50), but not through a dash.
_WORD = rf"[{_UNSPACED}]|[\p{{L}}\p{{N}}](?:(?!--|\.\.)[^\s–—―…，。、！？：；{_UNSPACED}])*+"


def count_words(text: str) -> int:
    """Count words as writers do: one for each Chinese or Japanese character, none for a dash."""
    return sum(1 for _ in _compiled(_WORD).finditer(text))


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Give the start and end of each sentence. Only white space falls between them."""
    cuts = [0, *(blank.start() for blank in _compiled(_BLANK_LINE).finditer(text)), len(text)]
    spans = []
    for first, last in pairwise(cuts):
        paragraph = text[first:last]
        endings = _compiled(_ENDING).finditer(paragraph)
        ends = (ending.end() for ending in endings if not _runs_on(paragraph, ending))
        for start, end in pairwise([0, *ends, len(paragraph)]):
            piece = paragraph[start:end]
            if length := len(piece.strip()):
                begin = first + end - len(piece.lstrip())
                spans.append((begin, begin + length))
    return spans


def split_paragraphs(text: str) -> list[str]:
    """Split text that has one paragraph to a line."""
    return [line.strip() for line in text.splitlines() if line.strip()]


def split_sentences(text: str) -> list[str]:
    """Give the sentences of text that has one paragraph to a line."""
    lines = split_paragraphs(text)
    return [line[start:end] for line in lines for start, end in sentence_spans(line)]


def whole_sentences(text: str) -> str:
    """Drop an unfinished last sentence, unless that is all there is."""
    spans = sentence_spans(text)
    return text[: spans[-2][1]] if len(spans) > 1 and not ends_sentence(text) else text


def ends_sentence(text: str) -> bool:
    """Tell whether the text ends in a stop, closing quotes and brackets aside."""
    return _matches(_LAST_ENDING, text)


def _runs_on(paragraph: str, ending: "regex.Match[str]") -> bool:
    stop, end = ending["stop"], ending.end()
    lacks_space = _matches(_NEEDS_SPACE, stop[-1] + paragraph[end : end + 1])
    if lacks_space or _matches(_GOES_ON, paragraph, end):
        return True
    if ending["closers"]:
        is_named_tag = stop != "." and _matches(_NAMED_TAG, paragraph, end)
        return is_named_tag or _matches(_UNSPACED_TAG, paragraph, end)
    return stop == "." and (
        _matches(_ABBREVIATION, paragraph, 0, ending.start())
        or _matches(_BEFORE_FIGURE, paragraph, ending.start())
    )


def _matches(pattern: str, text: str, start: int = 0, end: int | None = None) -> bool:
    return _compiled(pattern).match(text, start, end) is not None


@cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    import regex  # Slow to import, and most commands split no text.

    return regex.compile(pattern)

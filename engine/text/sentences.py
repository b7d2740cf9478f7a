"""Where sentences begin and end.

General segmenters fail on fiction: they part a speech from its tag, return a whole monologue as
one sentence, or take "no." and "ill." for abbreviations.
"""

from collections.abc import Iterator
from itertools import pairwise

import regex

_STOP = r"[\p{Sentence_Terminal}…]"
_CLOSER = r"""[\p{Pe}\p{Pf}"'*_]"""
_BLANK_LINE = regex.compile(r"\n[^\S\n]*+\n|\u2029")
_ENDING = regex.compile(
    rf"(?P<stop>{_STOP}(?:{_STOP}| \.)*+)"
    # German closes with the marks that English opens with, and French puts a space before its own.
    rf"(?P<closers>(?:{_CLOSER}|(?:\p{{Pi}}|[^\S\n]»)(?![^\s,]))*+)"
)
_LAST_ENDING = regex.compile(rf"(?r){_STOP}(?:{_CLOSER}|[\p{{Pi}}\s])*+\Z")
_NEEDS_SPACE = regex.compile(r"[.!?…][^\s\p{Han}\p{Hiragana}\p{Katakana}]|…\S")
_GOES_ON = regex.compile(r"\s*+[,;，、]|[\s\p{Pd}\p{Ps}*_]{0,80}+\p{Ll}")

_TITLES = (
    "Mr|Mrs|Ms|Mx|Messrs|Dr|Prof|St|Mt|Ft|Rev|Fr|Hon|Capt|Cmdr|Col|Gen|Lt|Lieut|Maj|Sgt|Cpl|Pvt"
    "|Adm|Gov|Sen|Rep|Det|Insp|Supt|Mme|Mlle|Sr|Sra|Srta|Dra|Hr"
)
# Matched backwards from a full stop. "I" is far more often a pronoun than an initial.
_ABBREVIATION = regex.compile(
    rf"(?r)(?<![\w'’])(?:{_TITLES}|{_TITLES.upper()}|vs|cf|viz|e\.g|i\.e"
    rf"|(?!I)\p{{Lu}}|\p{{Lu}}\. ?I)"
)
_BEFORE_FIGURE = regex.compile(
    r"(?<=\b(?i:no|nos|vol|ch|fig|pp?|jan|feb|aug|sept?|oct|nov|dec))\. \d"
)

_SAID = (
    "said|says|asked|asks|cried|cries|shouted|shouts|called|calls|whispered|whispers|replied"
    "|replies|answered|demanded|exclaimed|yelled|screamed|snapped|muttered|murmured|repeated"
    "|added|inquired|enquired|roared|hissed|gasped|wondered|echoed|offered|insisted|told"
)
# Tags that no lower-case letter gives away: "Why?" Tom asked. Chinese and Japanese have no case.
_NAMED_TAG = regex.compile(rf"\s++(?:\p{{Lu}}[\w.'’-]*+\s++){{1,3}}(?:\w+ly\s++)?(?:{_SAID})\b")
_UNSPACED_TAG = regex.compile(r"と|って|\p{Han}{0,12}[说說道问問喊叫答][。，]")


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. Only white space falls between them."""
    cuts = [0, *(blank.start() for blank in _BLANK_LINE.finditer(text)), len(text)]
    spans = []
    for first, last in pairwise(cuts):
        paragraph = text[first:last]
        for start, end in pairwise([0, *_ends(paragraph), len(paragraph)]):
            piece = paragraph[start:end]
            if length := len(piece.strip()):
                begin = first + end - len(piece.lstrip())
                spans.append((begin, begin + length))
    return spans


def ends_sentence(text: str) -> bool:
    return bool(_LAST_ENDING.match(text))


def _ends(paragraph: str) -> Iterator[int]:
    for ending in _ENDING.finditer(paragraph):
        if not _runs_on(paragraph, ending):
            yield ending.end()


def _runs_on(paragraph: str, ending: regex.Match[str]) -> bool:
    stop, end = ending["stop"], ending.end()
    if _NEEDS_SPACE.match(stop[-1] + paragraph[end : end + 1]) or _GOES_ON.match(paragraph, end):
        return True
    if ending["closers"]:
        is_named_tag = stop != "." and _NAMED_TAG.match(paragraph, end)
        return bool(is_named_tag or _UNSPACED_TAG.match(paragraph, end))
    return stop == "." and bool(
        _ABBREVIATION.match(paragraph, 0, ending.start())
        or _BEFORE_FIGURE.match(paragraph, ending.start())
    )

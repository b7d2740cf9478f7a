"""English numbers in words, rewritten in figures."""

import re

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SCALES = "thousand million billion trillion"
_VALUES = {
    **{word: n for n, word in enumerate(f"{_UNITS} {_TEENS}".split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{word: 1000**n for n, word in enumerate(_SCALES.split(), 1)},
}


def _any_of(words: str) -> str:
    return rf"(?:{words.replace(' ', '|')})\b"


_SMALL = rf"(?:{_any_of(_TENS)}(?:[ -]{_any_of(_UNITS)})?|{_any_of(f'{_TEENS} {_UNITS}')})"
# In "one hundred and two hundred", the "two" begins another number.
_GROUP = rf"(?:(?:{_SMALL}[ -])?hundred\b(?: (?:and )?{_SMALL}(?! hundred))?|{_SMALL})"
_SCALE = _any_of(_SCALES)
_LARGE = rf"(?:{_GROUP} )?{_SCALE}(?: (?:and )?{_GROUP}(?: {_SCALE})?){{0,4}}"
_NUMBER = re.compile(
    rf"(?<![\w-])(?P<minus>minus )?(?P<whole>{_LARGE}|{_GROUP})"
    rf"(?: point(?P<fraction>(?: {_any_of(_UNITS)})+))?(?!-\w|['’]s)",
    re.IGNORECASE | re.ASCII,
)


def in_figures(text: str) -> str:
    """Rewrite each cardinal. An ordinal, or a compound such as "one-eyed", stays as it is."""
    return _NUMBER.sub(_figures, text)


def _figures(number: re.Match[str]) -> str:
    total = group = 0
    for word in re.findall(r"\b(?!and)\w+", number["whole"].lower()):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES.split():
            total, group = total + (group or 1) * _VALUES[word], 0
        else:
            group += _VALUES[word]
    digits = "".join(str(_VALUES[word]) for word in (number["fraction"] or "").lower().split())
    return f"{'-' if number['minus'] else ''}{total + group}{'.' if digits else ''}{digits}"

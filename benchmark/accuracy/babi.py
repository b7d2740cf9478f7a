"""Read the files of bAbI sets 1, 2 and 8 (Weston et al., Facebook AI Research)."""

import re
from pathlib import Path
from typing import NamedTuple

from canonlog.engine.errors import InputError
from canonlog.engine.text import read_text

_LINE = re.compile(r"(\d+) ([^\t]+)(?:\t([^\t]+)\t([\d ]+))?")


class Line(NamedTuple):
    """A sentence of a story, or a question with its answer and the lines that support it."""

    number: int
    text: str
    answer: str | None
    support: frozenset[int]


def lines_in(file: Path) -> list[Line]:
    """Read a file's lines. Raises InputError if it is not in bAbI's form."""
    found = [_LINE.fullmatch(line.strip()) for line in read_text(file).splitlines() if line.strip()]
    lines = [
        Line(int(m[1]), m[2].strip(), m[3], frozenset(map(int, (m[4] or "").split())))
        for m in found
        if m
    ]
    if len(lines) < len(found) or not any(line.answer for line in lines):
        raise InputError(f"{file} is not a bAbI file")
    return lines


def cast_of(lines: list[Line]) -> dict[str, dict[str, str]]:
    """In bAbI a sentence starts with a person, and a place is what follows "to the"."""
    cast = {}
    for line in (line for line in lines if line.answer is None):
        person, noun = _nouns(line.text)
        cast[f"char:{person}"] = {"name": person.title()}
        cast[f"{'loc' if ' to the ' in line.text else 'obj'}:{noun}"] = {"name": f"the {noun}"}
    return cast


def _nouns(text: str) -> list[str]:
    names = re.findall(r"\b(?!Where|What)[A-Z]\w+|(?<=\bthe )\w+", text)
    return [name.lower() for name in names]

"""List the files of a folder of chapters in reading order."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import regex
from natsort import natsort_keygen, ns

from canonlog.engine.errors import InputError
from canonlog.engine.text.manuscript.headings import (
    HeadingKind,
    HeadingLabel,
    heading_of,
    leading_numeral,
)

_NATURAL = natsort_keygen(alg=ns.IGNORECASE)
_WORD = regex.compile(r"第\s*\d+\p{L}|\d+|\p{L}[^\P{L}第]*")
_ENDS = {HeadingKind.PROLOGUE: -1, HeadingKind.EPILOGUE: 1}


class _Position(NamedTuple):
    end: int = 0
    """-1 before all chapters, and 1 after them."""
    series: str = ""
    """The words before its number."""
    numbers: tuple[int, ...] = ()


def files_in(folder: Path, opening_of: Callable[[Path], str | None]) -> list[Path]:
    """List its files and those of its subfolders, without hidden files or Word's lock files.

    `opening_of` gives a file's first paragraph, or None if the file is no part of the story.
    """
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    files = {
        entry: files_in(entry, opening_of) if entry.is_dir() and not entry.is_symlink() else [entry]
        for entry in sorted(entries, key=lambda entry: (_NATURAL(_name(entry)), entry.name))
    }
    openings = {
        entry: next((text for text in map(opening_of, own) if text is not None), None)
        for entry, own in files.items()
    }
    places = {entry: _place_of(entry, opening or "") for entry, opening in openings.items()}
    story = [entry for entry in files if openings[entry] is not None and not places[entry].end]
    if len(story) > 1 and (adrift := [entry.name for entry in story if not places[entry].numbers]):
        raise InputError(
            f"nothing shows where in {folder} to read {', '.join(adrift[:5])}: begin the names "
            "with numbers, and move out whatever is not story"
        )
    # Words that only one name has before its number are a chapter's title, and not a series'.
    shared = Counter(place.series for place in places.values())
    places |= {entry: p._replace(series="") for entry, p in places.items() if shared[p.series] < 2}
    order = sorted(files, key=lambda e: (places[e].end, not places[e].numbers, places[e]))
    return [file for entry in order for file in files[entry]]


def heading_of_name(path: Path) -> HeadingLabel | None:
    """Read a file's name as a heading: `03_chapter-three.md` as "CHAPTER THREE"."""
    words = _name(path).replace("_", " ").replace("-", " ").upper()
    return heading_of(words.lstrip("0123456789. ")) or heading_of(words)


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _place_of(entry: Path, opening: str) -> _Position:
    """Place it by its name, or failing that by the heading with which it begins."""
    name = _name(entry)
    if not name[0].isdigit() and (label := heading_of_name(entry)) and label.kind in _ENDS:
        return _Position(_ENDS[label.kind])
    place = _numbered(_WORD.findall(unicodedata.normalize("NFKC", name).upper()))
    if place.numbers or not (heading := heading_of(opening)):
        return place
    numbers = () if heading.number is None else (heading.number,)
    return _Position(_ENDS.get(heading.kind, 0), numbers=numbers)


def _numbered(words: list[str]) -> _Position:
    """Find the numbers that give the order, and pass over a figure in the title."""
    figures = {index: int(word) for index, word in enumerate(words) if word.isdecimal()}
    labels = (heading_of(" ".join(words[index:])) for index in range(len(words)))
    named = {
        index: label.number
        for index, label in enumerate(labels)
        if label and label.number is not None and label.kind is not HeadingKind.NUMBER
    }
    if words and 0 not in figures and not named:
        bare = heading_of(words[0])
        if numeral := leading_numeral(" ".join(words)):
            named = {0: numeral.value}
        elif bare and bare.number is not None:
            named = {0: bare.number}
    found = figures if 0 in figures or not named else named
    return _Position(0, " ".join(words[: min(found, default=0)]), tuple(found.values()))

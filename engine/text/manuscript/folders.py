"""Read a file, or a folder of them in reading order, into sections."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import regex
from natsort import natsort_keygen, ns

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import file_label
from canonlog.engine.text.manuscript.blocks import words_in
from canonlog.engine.text.manuscript.formats import MANUSCRIPT_SUFFIXES, is_readable, read_blocks
from canonlog.engine.text.manuscript.headings import (
    OUTSIDE_THE_STORY,
    HeadingKind,
    HeadingLabel,
    heading_of,
    leading_numeral,
)
from canonlog.engine.text.manuscript.sections import ManuscriptSection, sections_of

_NATURAL = natsort_keygen(alg=ns.IGNORECASE)
_WORD = regex.compile(r"第\s*\d+\p{L}|\d+|\p{L}[^\P{L}第]*")
_ENDS = {HeadingKind.PROLOGUE: -1, HeadingKind.EPILOGUE: 1}


def read_sections(path: Path, encoding: str | None) -> list[tuple[Path, ManuscriptSection]]:
    """Read a file or a folder, and give each section with its file."""
    if path.is_dir():
        found = list(_folder_sections(path, encoding))
        problem = f"has no text in any {MANUSCRIPT_SUFFIXES} file"
    else:
        found = [(path, s) for s in sections_of(read_blocks(path, encoding), is_one_chapter=False)]
        problem = "is empty: it holds no words"
    if not any(words_in(section.blocks) for _, section in found):
        raise InputError(f"{file_label(path)} {problem}")
    return found


def _folder_sections(
    folder: Path, encoding: str | None
) -> Iterator[tuple[Path, ManuscriptSection]]:
    blocks_of = cache(partial(read_blocks, encoding=encoding))

    def reason_to_skip(file: Path) -> str | None:
        if not is_readable(file):
            return f"not a {MANUSCRIPT_SUFFIXES} file"
        if not words_in(blocks_of(file)):
            return "an empty file"
        name = _heading_of_name(file)
        return "front or back matter" if name and name.kind in OUTSIDE_THE_STORY else None

    def opening_of(file: Path) -> str | None:
        blocks = [] if reason_to_skip(file) else blocks_of(file)
        return next((block.text for block in blocks if not block.aside), None)

    files = _files_in(folder, opening_of)
    is_one_chapter = sum(map(is_readable, files)) > 1
    for file in files:
        blocks = blocks_of(file) if is_readable(file) else []
        if reason := reason_to_skip(file):
            yield file, ManuscriptSection(body=blocks, reason=reason)
        else:
            yield from ((file, s) for s in sections_of(blocks, is_one_chapter=is_one_chapter))


class _Position(NamedTuple):
    end: int = 0
    """-1 before all chapters, and 1 after them."""
    series: str = ""
    """The words before its number."""
    numbers: tuple[int, ...] = ()


def _files_in(folder: Path, opening_of: Callable[[Path], str | None]) -> list[Path]:
    """List its files and those of its subfolders, without hidden files or Word's lock files.

    `opening_of` gives a file's first paragraph, or None if the file is no part of the story.
    """
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    files = {
        entry: _files_in(entry, opening_of)
        if entry.is_dir() and not entry.is_symlink()
        else [entry]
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


def _heading_of_name(path: Path) -> HeadingLabel | None:
    """Read a file's name as a heading: `03_chapter-three.md` as "CHAPTER THREE"."""
    words = _name(path).replace("_", " ").replace("-", " ").upper()
    return heading_of(words.lstrip("0123456789. ")) or heading_of(words)


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _place_of(entry: Path, opening: str) -> _Position:
    """Place it by its name, or failing that by the heading with which it begins."""
    name = _name(entry)
    if not name[0].isdigit() and (label := _heading_of_name(entry)) and label.kind in _ENDS:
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

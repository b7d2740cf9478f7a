"""The files of a folder of chapters, in reading order."""

from pathlib import Path
from typing import Any

from natsort import natsort_keygen, ns

from canonlog.engine.errors import InputError
from canonlog.engine.manuscript.labels import Kind, Label, label_of

_NATURAL = natsort_keygen(alg=ns.IGNORECASE)


def files_in(folder: Path) -> list[Path]:
    """With those of its subfolders, and without hidden files or Word's lock files."""
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error
    files = []
    for entry in sorted(entries, key=_place):
        files += files_in(entry) if entry.is_dir() and not entry.is_symlink() else [entry]
    return files


def label_of_name(path: Path) -> Label | None:
    """`03_chapter-three.md` is read as the heading "CHAPTER THREE"."""
    words = _name(path).replace("_", " ").replace("-", " ").upper()
    return label_of(words.lstrip("0123456789. ")) or label_of(words)


def _name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _place(path: Path) -> tuple[int, Any, str]:
    name = _name(path)
    label = None if name[0].isdigit() else label_of_name(path)
    if label and label.number is not None and not any(map(str.isdigit, name)):
        name = f"{label.kind.name} {label.number}"
    rank = {Kind.PROLOGUE: -1, Kind.EPILOGUE: 1}.get(label.kind, 0) if label else 0
    return rank, _NATURAL(name), path.name

"""Write a book in the format that its file's name asks for."""

from importlib import import_module
from pathlib import Path

from canonlog.engine.book.export.edition import Edition, edition_of
from canonlog.engine.book.tree import Tree
from canonlog.engine.errors import InputError
from canonlog.engine.text import new_file

_WRITERS = {".md": "markdown", ".markdown": "markdown", ".epub": "epub", ".docx": "word"}


def export_book(
    tree: Tree, path: Path, *, allow_gaps: bool = False, force: bool = False
) -> Edition:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path} names no format: end it with .md, .epub or .docx")
    writer = import_module(f"canonlog.engine.book.export.{_WRITERS[path.suffix.lower()]}")
    edition = edition_of(tree, allow_gaps=allow_gaps)
    with new_file(path, force=force) as stream:
        writer.write(edition, stream)
    return edition

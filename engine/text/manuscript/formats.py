"""The formats of a manuscript. Their readers are slow to import, so they are only named here."""

from pathlib import Path
from pkgutil import resolve_name

from canonlog.engine.text.manuscript.blocks import Block

# By the suffixes of each format. A reader takes a file, and the encoding that the user named.
_FORMATS = {
    (".txt",): "plain:text_blocks",
    (".md", ".markdown"): "plain:markdown_blocks",
    (".docx",): "docx:docx_blocks",
    (".epub",): "epub:epub_blocks",
}
_READERS = {suffix: read for suffixes, read in _FORMATS.items() for suffix in suffixes}
# In words, for help and messages.
MANUSCRIPT_SUFFIXES = " or ".join(", ".join(suffixes[0] for suffixes in _FORMATS).rsplit(", ", 1))


def is_readable(file: Path) -> bool:
    """Tell whether a file has one of the formats. A folder's other files are skipped."""
    return file.suffix.lower() in _READERS and file.is_file()


def read_blocks(file: Path, encoding: str | None) -> list[Block]:
    """Read a file by its suffix. Any other that the user names is taken for plain text."""
    reader = _READERS.get(file.suffix.lower(), _READERS[".txt"])
    return list(resolve_name(f"{__package__}.{reader}")(file, encoding))

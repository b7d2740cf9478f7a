"""Open the zipped formats, .docx and .epub, within a limit on what they unpack to."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ExpatError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import read_bytes

MAX_UNPACKED_BYTES = 64 * 2**20


class ZipPackage:
    """The files inside a .docx or .epub. Only those that are read count towards the limit."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self._path, self._archive = path, archive
        self._room = MAX_UNPACKED_BYTES
        self._names = set(archive.namelist())

    def read(self, name: str) -> bytes:
        """Unpack a file."""
        if name not in self._names:
            raise BadZipFile(f"it has no {name}")
        entry = self._archive.getinfo(name)
        self._room -= entry.file_size
        if self._room < 0:
            limit = MAX_UNPACKED_BYTES // 2**20
            raise InputError(f"{self._path} unpacks to more than the limit of {limit} MB")
        # Only these two methods, and only with a size, stop unpacking at the size declared.
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile(f"{name} is compressed by a method that the format forbids")
        with self._archive.open(entry) as stream:
            return stream.read(entry.file_size)

    def xml(self, name: str, *, is_optional: bool = False) -> Element:
        """Parse a file without namespaces, which alone tell Strict Word from Transitional."""
        if is_optional and name not in self._names:
            return Element("")
        data = self.read(name)
        if b"<!ENTITY" in data.replace(b"\0", b""):
            raise BadZipFile(f"{name} defines XML entities, which could expand past the limit")
        root = fromstring(data)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
        return root


@contextmanager
def open_package(path: Path) -> Iterator[ZipPackage]:
    """Open a zipped document. Any sign of damage within the block becomes an InputError."""
    data = read_bytes(path)
    if not data:
        raise InputError(f"{path} is empty")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} has a password, or is an old .doc: save it as a plain .docx")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            yield ZipPackage(path, archive)
    except (
        *(BadZipFile, zlib.error, EOFError, ExpatError, ParseError),
        *(OSError, LookupError, ValueError, RuntimeError),
    ) as error:
        raise InputError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from error

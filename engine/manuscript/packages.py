"""Blocks from the zipped formats, .docx and .epub."""

import io
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import regex

from canonlog.engine.errors import InputError
from canonlog.engine.files.text import read_bytes, text_of
from canonlog.engine.manuscript.blocks import Block
from canonlog.engine.manuscript.markup import html_blocks

MAX_UNPACKED_BYTES = 64 * 2**20

_WORD_STYLES = """
p[style-name^='toc'] => nav > p:fresh
p[style-name='Chapter'] => h1:fresh
p[style-name='Chapter Title'] => h1:fresh
p[style-name='Chapter Heading'] => h1:fresh
"""
_DECLARED_ENCODING = regex.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


class _Package:
    """Pictures and fonts are never unpacked, so they do not count towards the limit."""

    def __init__(self, path: Path, archive: ZipFile) -> None:
        self._path, self._archive = path, archive
        self._room = MAX_UNPACKED_BYTES
        self.names = set(archive.namelist())

    def read(self, name: str) -> bytes:
        if name not in self.names:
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

    def xml(self, name: str) -> bytes:
        data = self.read(name)
        if b"<!ENTITY" in data.replace(b"\0", b""):
            raise BadZipFile(f"{name} defines XML entities, which could expand past the limit")
        return data

    def elements(self, name: str, tag: str) -> list[ElementTree.Element]:
        return ElementTree.fromstring(self.xml(name)).findall(f".//{{*}}{tag}")


@contextmanager
def _opened(path: Path) -> Iterator[_Package]:
    data = read_bytes(path)
    if not data:
        raise InputError(f"{path} is empty")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} has a password, or is an old .doc: save it as a plain .docx")
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            yield _Package(path, archive)
    except (
        *(BadZipFile, zlib.error, EOFError, ExpatError, ElementTree.ParseError),
        *(OSError, LookupError, ValueError, RuntimeError),
    ) as error:
        raise InputError(f"{path} is damaged, or is not a {path.suffix} file: {error}") from error


def docx_blocks(path: Path) -> list[Block]:
    import mammoth

    with _opened(path) as package:
        checked = io.BytesIO()
        with ZipFile(checked, "w") as copy:
            for name in package.names:
                if name.endswith((".xml", ".rels")):
                    copy.writestr(name, package.xml(name))
        converted = mammoth.convert_to_html(
            checked,
            style_map=_WORD_STYLES,
            convert_image=lambda _: [],
            ignore_empty_paragraphs=False,
        )
    return html_blocks([converted.value])


def epub_blocks(path: Path) -> list[Block]:
    with _opened(path) as package:
        names = _reading_order(package)
        if "META-INF/encryption.xml" in package.names:
            locked = package.elements("META-INF/encryption.xml", "CipherReference")
            if {unquote(element.get("URI", "")) for element in locked}.intersection(names):
                raise InputError(f"{path} is locked by DRM, so its text cannot be read")
        documents = [_xml_text(package.read(name), f"{name} in {path}") for name in names]
    return html_blocks(documents)


def _reading_order(package: _Package) -> list[str]:
    roots = package.elements("META-INF/container.xml", "rootfile")
    if not roots:
        raise BadZipFile("it names no package document")
    root = roots[0].attrib["full-path"]
    files = {item.get("id"): item.get("href", "") for item in package.elements(root, "item")}
    return [
        posixpath.normpath(
            posixpath.join(posixpath.dirname(root), unquote(files[ref.get("idref")]))
        )
        for ref in package.elements(root, "itemref")
    ]


def _xml_text(data: bytes, name: str) -> str:
    declared = _DECLARED_ENCODING.match(data)
    return text_of(data, name, declared[1].decode() if declared else None)

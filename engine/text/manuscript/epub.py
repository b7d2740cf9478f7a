"""Blocks from an e-book, in the order of its spine."""

import posixpath
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile

import regex

from canonlog.engine.errors import InputError
from canonlog.engine.text.files import text_of
from canonlog.engine.text.manuscript.blocks import Block
from canonlog.engine.text.manuscript.markup import html_blocks
from canonlog.engine.text.manuscript.packages import Package, opened

_DECLARED_ENCODING = regex.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


def epub_blocks(path: Path) -> list[Block]:
    with opened(path) as package:
        names = _reading_order(package)
        if "META-INF/encryption.xml" in package.names:
            locked = package.elements("META-INF/encryption.xml", "CipherReference")
            if {unquote(element.get("URI", "")) for element in locked}.intersection(names):
                raise InputError(f"{path} is locked by DRM, so its text cannot be read")
        documents = [_xml_text(package.read(name), f"{name} in {path}") for name in names]
    return html_blocks(documents)


def _reading_order(package: Package) -> list[str]:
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

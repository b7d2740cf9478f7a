"""Recognise a character card or a lorebook, and take its JSON out of a PNG, a CHARX or a text."""

import base64
import binascii
import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from canonlog.compiler import Invalid
from canonlog.engine.errors import InputError
from canonlog.engine.text.files import decode_text, file_label, read_bytes
from canonlog.engine.text.json_text import parse_json

MAX_CARD_BYTES = 32 * 2**20

_PNG, _ZIP = b"\x89PNG\r\n\x1a\n", b"PK\x03\x04"
_OTHER_PICTURES = (b"\xff\xd8\xff", b"RIFF", b"GIF8")
_PICTURES = (".png", ".apng", ".charx", ".webp", ".jpg", ".jpeg")
# The first that a picture has is the one to use.
_CHUNKS = (b"ccv3", b"chara")
_SPECS = ("chara_card_v2", "chara_card_v3", "lorebook_v3")
_TELLING_KEY = re.compile(r'"(spec|first_mes|entries)"\s*:')
_OF_AN_ENTRY = {"keysecondary", "disable", "secondary_keys", "insertion_order", "constant"}
_ASK_FOR_THE_ORIGINAL = "An editor or a chat site strips that: get the original file, or its JSON"


def is_card_file(path: Path) -> bool:
    """Whether a file is meant as a card or a lorebook, and not as a table. A pipe is not."""
    if path.suffix.lower() in _PICTURES:
        return True
    with suppress(InputError, Invalid, OSError):
        if path.is_file() and path.suffix.lower() in ("", ".json", ".txt"):
            data = read_bytes(path, MAX_CARD_BYTES)
            if data.startswith(_PNG):
                return True
            text = decode_text(data, str(path))
            return bool(_TELLING_KEY.search(text)) and _is_card_or_book(parse_json(text))
    return False


def read_card_file(path: Path) -> dict[str, Any]:
    """Read the JSON of a card or a lorebook. Raises InputError."""
    name, data = file_label(path), read_bytes(path)
    if data.startswith(_PNG):
        data = _from_picture(data, name)
    elif data.startswith(_ZIP):
        data = _from_archive(data, name)
    elif data.startswith(_OTHER_PICTURES):
        raise InputError(f"{name} is a picture, and not a PNG: export the card as PNG or JSON")
    if len(data) > MAX_CARD_BYTES:
        raise InputError(f"{name} has more than the limit of {MAX_CARD_BYTES // 2**20} MB of text")
    try:
        document = parse_json(decode_text(data, name))
    except Invalid as invalid:
        found = (replace(each, file=name) for each in invalid.diagnostics)
        raise InputError(f"{name} cannot be read", found) from None
    if not isinstance(document, dict):
        raise InputError(f"{name} is neither a character card nor a lorebook")
    return document


def _is_card_or_book(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    if document.get("spec") in _SPECS or {"name", "first_mes"} <= document.keys():
        return True
    entries = document.get("entries")
    listed = list(entries.values()) if isinstance(entries, dict) else entries
    return entries == {} or (isinstance(listed, list) and any(map(_is_entry, listed)))


def _is_entry(entry: Any) -> bool:
    return isinstance(entry, dict) and "content" in entry and not _OF_AN_ENTRY.isdisjoint(entry)


def _from_picture(data: bytes, name: str) -> bytes:
    texts = dict(_text_chunks(data, name))
    if (encoded := next((texts[key] for key in _CHUNKS if key in texts), None)) is None:
        raise InputError(f"{name} is a picture with no card in it. {_ASK_FOR_THE_ORIGINAL}")
    try:
        return base64.b64decode(encoded + b"==")  # Some writers leave the padding out.
    except binascii.Error:
        raise InputError(f"the card in {name} is damaged: it is not base64") from None


def _text_chunks(data: bytes, name: str) -> Iterator[tuple[bytes, bytes]]:
    """A chunk is its length, its kind, its content and a checksum."""
    at, kind = len(_PNG), b""
    while kind != b"IEND":
        if at + 12 > len(data):
            raise InputError(f"{name} is cut short: download it again")
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"tEXt":
            keyword, _, text = data[at + 8 : at + 8 + length].partition(b"\0")
            yield keyword.lower(), text
        at += length + 12


def _from_archive(data: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("card.json") as card:
            return card.read(MAX_CARD_BYTES + 1)
    except KeyError:
        raise InputError(f"{name} is an archive with no card.json in it") from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(f"{name} cannot be unpacked: {error}") from None

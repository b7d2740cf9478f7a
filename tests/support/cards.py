"""Character cards and lorebooks, as their editors write them."""

import base64
import json
import struct
import zlib
from pathlib import Path

YSOLDE = {
    "name": "Ysolde",
    "description": "{{char}} poles the ferry.\r\nShe distrusts {{USER}}. {{7*7}} {{roll:6}}",
    "personality": "dry",
    "scenario": "<USER> must cross by dawn.",
    "first_mes": '<BOT> leans on her pole. "Two coins, {{user}}."',
    "mes_example": "<START>\n{{user}}: Is it deep?\n{{char}}: Deep enough.",
}


def card(version=2, **data):
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": YSOLDE | data}


def entry(content, *keys, **settings):
    """An entry of SillyTavern's world info."""
    usual = {"keysecondary": [], "selective": True, "selectiveLogic": 0, "disable": False}
    blanks = dict.fromkeys(["scanDepth", "caseSensitive", "matchWholeWords", "role"])
    return {"key": list(keys), "content": content, "order": 100} | usual | blanks | settings


def world_info(*entries):
    return {"entries": {str(uid): each | {"uid": uid} for uid, each in enumerate(entries)}}


def saved(name, document):
    Path(name).write_text(json.dumps(document), "utf-8")
    return name


def png(**cards):
    """A picture of one dot, with a text chunk for each card after its data."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    texts = (
        k.encode() + b"\0" + base64.b64encode(json.dumps(v).encode()) for k, v in cards.items()
    )
    return b"".join([
        b"\x89PNG\r\n\x1a\n",
        chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 8, 0, 0, 0, 0)),
        chunk(b"IDAT", zlib.compress(b"\0\0")),
        *(chunk(b"tEXt", text) for text in texts),
        chunk(b"IEND", b""),
    ])  # fmt: skip

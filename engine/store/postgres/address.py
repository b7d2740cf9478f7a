"""The URL of a world. No message here repeats a URL, since a faulty one may hide its password."""

import hashlib
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from canonlog.compiler import nfc
from canonlog.engine.errors import InputError

_DEFAULT_WORLD = "default"
_FORM = "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?world=NAME"

SCHEMA_PREFIX = "canonlog_"
# PostgreSQL would cut a longer name short, and so mistake one world for another.
_MAX_NAME_BYTES = 63 - len(SCHEMA_PREFIX)
_NAME = re.compile(r"[\w.-]+")
_HOST = r"(\[[\w:.%]+\]|[^\[\]@/?:,&=\s]*)(:[0-9]*)?"
# Stricter than libpq, which would take the end of a password with a bare @ or / for the host.
_URL = re.compile(
    r"(?P<scheme>postgres(ql)?://)((?P<user>[^:@/?]*)(?P<password>:[^@/?]*)?@)?"
    rf"(?P<place>{_HOST}(,{_HOST})*(/[^@?]*)?)(\?(?P<query>[^@]*))?"
)


@dataclass(frozen=True)
class Address:
    """A world's URL, taken apart. `label` may be printed, and `conninfo` holds the password."""

    world: str
    label: str
    conninfo: str = field(repr=False)

    @property
    def schema(self) -> str:
        return SCHEMA_PREFIX + self.world

    def lock_key(self, purpose: str) -> int:
        """Give the number of an advisory lock, which the whole database shares."""
        digest = hashlib.sha256(f"{self.schema}/{purpose}".encode()).digest()
        return int.from_bytes(digest[:8]) >> 1


def parse_address(url: str) -> Address:
    """Read a world's URL, or raise InputError."""
    if not url.isprintable() or not (parts := _URL.fullmatch(url)):
        raise unreadable_url()
    settings = parts["query"].split("&") if parts["query"] else []
    names = [nfc(unquote(s.removeprefix("world="))) for s in settings if s.startswith("world=")]
    world = names[0] if names else _DEFAULT_WORLD
    if len(names) > 1 or not _NAME.fullmatch(world) or len(world.encode()) > _MAX_NAME_BYTES:
        raise InputError(
            f"a URL names one world, in letters, digits and . - _ of up to {_MAX_NAME_BYTES} bytes"
        )
    user = f"{parts['user']}@" if parts["user"] else ""
    label = f"{parts['scheme']}{user}{parts['place']}" + (f"?world={world}" if names else "")
    query = "&".join(s for s in settings if not s.startswith("world="))
    return Address(world, label, url[: parts.end("place")] + (f"?{query}" if query else ""))


def unreadable_url() -> InputError:
    """Give the error for a URL that cannot be read."""
    return InputError(
        f"the world's URL cannot be read: write {_FORM}, with any @ / ? & or % in a part "
        "percent-encoded, and no setting that libpq does not know"
    )

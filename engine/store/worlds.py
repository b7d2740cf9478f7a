"""Create, open, dump and restore a world, given its path or its URL."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from canonlog.engine.errors import InputError, needing
from canonlog.engine.store.archive import dump_lines, restore_lines
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.postgres.address import parse_address
from canonlog.engine.store.sqlite import memory_store, new_file_store, open_file_store
from canonlog.engine.store.store import Store
from canonlog.engine.store.writer import Receipt
from canonlog.engine.text import DomainLike, file_label, new_file, read_lines

WorldLocation = str | os.PathLike[str]

# A URL that has been through `pathlib` has lost a slash.
_ANY_URL = re.compile(r"[a-z][\w+.-]+://|postgres(ql)?(\+\w+)?:/", re.IGNORECASE)


def is_url(place: WorldLocation) -> bool:
    """Whether a world's location is a URL and not a path."""
    return _ANY_URL.match(os.fspath(place)) is not None


def world_label(place: WorldLocation) -> str:
    """Give a location as it may be printed: a URL loses its password and its settings."""
    return parse_address(os.fspath(place)).label if is_url(place) else os.fspath(place)


def world_exists(place: WorldLocation) -> bool:
    """Whether anything is there, be it a world or not."""
    if not is_url(place):
        return os.path.lexists(place)
    with needing("postgres"):
        from canonlog.engine.store.postgres.database import schema_exists
    return schema_exists(parse_address(os.fspath(place)))


def create_world(
    place: WorldLocation, domain: DomainLike, by: str, *, allow_violations: bool = False
) -> Receipt:
    """Create a world whose first event sets a domain."""
    with new_store(place) as store:
        return Ledger(store).start(domain, by, allow_violations=allow_violations)


def new_store(place: WorldLocation) -> AbstractContextManager[Store]:
    """Hold an empty store: a world once the block has filled it, and nothing if that fails."""
    if not is_url(place):
        return new_file_store(Path(place))
    with needing("postgres"):
        from canonlog.engine.store.postgres.database import new_schema
    return new_schema(parse_address(os.fspath(place)))


def open_store(place: WorldLocation) -> Store:
    """Open the store of an existing world. The caller closes it."""
    if not is_url(place):
        return open_file_store(Path(place))
    with needing("postgres"):
        from canonlog.engine.store.postgres.database import open_schema
    return open_schema(parse_address(os.fspath(place)))


@contextmanager
def open_world(place: WorldLocation, branch: str | None = None) -> Iterator[Ledger]:
    """Hold a world open on a branch, by default the current one."""
    with closing(open_store(place)) as store:
        yield Ledger.open(store, branch)


@contextmanager
def scratch_world(domain: DomainLike) -> Iterator[Ledger]:
    """Hold a new world in memory."""
    with closing(memory_store()) as store:
        ledger = Ledger(store)
        ledger.start(domain, "user")
        yield ledger


def restore_world(place: WorldLocation, dump: Path) -> None:
    """Create a world from a dump."""
    _require_file(dump)
    with new_store(place) as store:
        restore_lines(store, read_lines(dump), file_label(dump))


def dump_world(store: Store, path: Path, *, force: bool = False) -> None:
    """Write a whole world to a file, as JSON Lines."""
    _require_file(path)
    with new_file(path, force=force) as stream, closing(dump_lines(store)) as lines:
        stream.writelines(lines)


def _require_file(dump: Path) -> None:
    """An error about a file would show its name, and so the password of a misplaced URL."""
    if is_url(dump):
        raise InputError("a dump is a file, not a URL: the world comes first, then the file")

"""From the name of a world, a path or a URL, to its store."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from canonlog.engine.errors import InputError, needing
from canonlog.engine.store import archive
from canonlog.engine.store.ledger import Ledger
from canonlog.engine.store.postgres import address
from canonlog.engine.store.receipt import Receipt
from canonlog.engine.store.sqlite import files
from canonlog.engine.store.store import Store
from canonlog.engine.text import DomainLike, file_label, new_file, read_lines

WorldLocation = str | os.PathLike[str]


def is_url(place: WorldLocation) -> bool:
    return address.is_url(os.fspath(place))


def world_label(place: WorldLocation) -> str:
    """The name as it may be printed: a URL has lost its password and its settings."""
    return address.parse(os.fspath(place)).label if is_url(place) else os.fspath(place)


def world_exists(place: WorldLocation) -> bool:
    """Whether anything is there, be it a world or not."""
    if not is_url(place):
        return os.path.lexists(place)
    with needing("postgres"):
        from canonlog.engine.store.postgres import schemas
    return schemas.exists(address.parse(os.fspath(place)))


def create_world(
    place: WorldLocation, domain: DomainLike, by: str, *, allow_violations: bool = False
) -> Receipt:
    with new_store(place) as store:
        return Ledger(store).start(domain, by, allow_violations=allow_violations)


def new_store(place: WorldLocation) -> AbstractContextManager[Store]:
    """An empty store, which is a world once the block has filled it, and nothing if it fails."""
    if not is_url(place):
        return files.creating(Path(place))
    with needing("postgres"):
        from canonlog.engine.store.postgres import schemas
    return schemas.creating(address.parse(os.fspath(place)))


def open_store(place: WorldLocation) -> Store:
    if not is_url(place):
        return files.open_file(Path(place))
    with needing("postgres"):
        from canonlog.engine.store.postgres import schemas
    return schemas.open_schema(address.parse(os.fspath(place)))


@contextmanager
def open_world(place: WorldLocation, branch: str | None = None) -> Iterator[Ledger]:
    with closing(open_store(place)) as store:
        yield Ledger.open(store, branch)


@contextmanager
def scratch_world(domain: DomainLike) -> Iterator[Ledger]:
    """A world in memory."""
    with closing(files.in_memory()) as store:
        ledger = Ledger(store)
        ledger.start(domain, "user")
        yield ledger


def restore_world(place: WorldLocation, dump: Path) -> None:
    _require_file(dump)
    with new_store(place) as store:
        archive.restore(store, read_lines(dump), file_label(dump))


def dump_world(store: Store, path: Path, *, force: bool = False) -> None:
    _require_file(path)
    with new_file(path, force=force) as stream, closing(archive.dump(store)) as lines:
        stream.writelines(lines)


def _require_file(dump: Path) -> None:
    """An error about a file would show its name, and so the password of a misplaced URL."""
    if is_url(dump):
        raise InputError("a dump is a file, not a URL: the world comes first, then the file")

"""From the name of a world to its store."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from canonlog.engine.files import text
from canonlog.engine.files.domains import DomainLike
from canonlog.engine.files.output import new_file
from canonlog.engine.log import archive
from canonlog.engine.log.ledger import Ledger
from canonlog.engine.log.receipt import Receipt
from canonlog.engine.log.sqlite import files
from canonlog.engine.log.store import Store

Place = str | os.PathLike[str]


def label(place: Place) -> str:
    """The name as it may be printed."""
    return os.fspath(place)


def create(place: Place, domain: DomainLike, by: str, *, allow_violations: bool = False) -> Receipt:
    with files.creating(Path(place)) as store:
        return Ledger(store).start(domain, by, allow_violations=allow_violations)


@contextmanager
def opened(place: Place, branch: str | None = None) -> Iterator[Ledger]:
    with closing(files.open_file(Path(place))) as store:
        yield Ledger.open(store, branch)


@contextmanager
def scratch(domain: DomainLike) -> Iterator[Ledger]:
    """A world in memory."""
    with closing(files.in_memory()) as store:
        ledger = Ledger(store)
        ledger.start(domain, "user")
        yield ledger


def restore(place: Place, dump: Path) -> None:
    with files.creating(Path(place)) as store:
        archive.restore(store, text.read_lines(dump), text.label(dump))


def dump_to(store: Store, path: Path) -> None:
    with new_file(path) as stream:
        stream.writelines(archive.dump(store))

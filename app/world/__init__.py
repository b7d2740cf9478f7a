"""`World`, which has every operation once. The CLI, the MCP server and the page only call it.

This file opens, checks and backs up a world. Its other methods are in a file for each job:
`queries`, `changes`, `history`, `models`, `playing`, `prose` and `tables`. Every command loads
these, so each method imports for itself what it needs from above the store. `book` is `World.book`.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

from canonlog.engine.store import (
    Receipt,
    Verification,
    create_world,
    dump_world,
    open_world,
    rebuild_projections,
    restore_world,
    scratch_world,
    verify_world,
    world_exists,
    world_label,
)
from canonlog.engine.text import DomainLike
from canonlog.world.base import OnNote, PathLike, checked_domain, ignore
from canonlog.world.changes import ChangeMethods
from canonlog.world.history import HistoryMethods
from canonlog.world.models import ModelMethods
from canonlog.world.playing import GameMethods
from canonlog.world.prose import ProseMethods
from canonlog.world.queries import QueryMethods
from canonlog.world.tables import TableMethods
from canonlog.world.wording import WordingMethods

if TYPE_CHECKING:
    from canonlog.world.book import Book


class World(
    QueryMethods,
    ChangeMethods,
    HistoryMethods,
    ModelMethods,
    ProseMethods,
    TableMethods,
    GameMethods,
    WordingMethods,
):
    """One branch of a world. Get one from `create`, `open` or `restore`, and close it after use.

    A rejection is a result that is not `ok`, never an exception. Any method raises InputError for
    an argument that cannot be used, and StoreError if the database fails. `at` is the number of an
    event, or "ch:2" for a chapter's end, and asks for things as they then were.
    """

    # The receipt for the first event, if `create` made this object.
    created: Receipt | None = None

    @classmethod
    def create(
        cls, path: PathLike, domain: DomainLike, *, allow_violations: bool = False, by: str = "user"
    ) -> Self:
        """Create a world from a domain, which is a shipped name, a path or a mapping.

        Raises InputError if the path is taken, and RejectedError if the domain's starting entities
        break its rules.
        """
        receipt = create_world(path, checked_domain(domain), by, allow_violations=allow_violations)
        world = cls.open(path)
        world.created = receipt
        return world

    @classmethod
    def open(cls, path: PathLike, *, branch: str | None = None, on_note: OnNote = ignore) -> Self:
        """Open the world in a file or at a postgresql:// URL, on its current branch or on `branch`.

        `on_note` is told of a model's downloads, waits and fallbacks. Raises InputError if there
        is no such world or branch.
        """
        with ExitStack() as resources:
            ledger = resources.enter_context(open_world(path, branch))
            return cls(ledger, resources.pop_all(), world_label(path), on_note)

    @classmethod
    def scratch(cls, domain: DomainLike, *, on_note: OnNote = ignore) -> Self:
        """Create a world in memory, which is gone once it is closed."""
        with ExitStack() as resources:
            ledger = resources.enter_context(scratch_world(domain))
            return cls(ledger, resources.pop_all(), on_note=on_note)

    @classmethod
    def restore(cls, path: PathLike, dump: PathLike) -> Self:
        """Create a world from a file that `dump` wrote. If its hashes do not hold, none is made."""
        restore_world(path, Path(dump))
        return cls.open(path)

    @staticmethod
    def exists(path: PathLike) -> bool:
        """Tell whether anything is at a path or a URL, be it a world or not."""
        return world_exists(path)

    @property
    def book(self) -> "Book":
        """The operations on this world's book."""
        from canonlog.world.book import Book

        return Book(self)

    def verify(self, *, head: str | None = None) -> Verification:
        """Check the hash chain, and that the stored state follows from the log.

        `head` is an earlier hash, which must still be in the log.
        """
        return verify_world(self._ledger, head)

    def rebuild(self) -> None:
        """Make the stored state and history of every branch again from the log."""
        rebuild_projections(self._ledger.store)

    def dump(self, path: PathLike, *, force: bool = False) -> None:
        """Write the whole world, with all its branches, as JSON Lines.

        Without `force`, raises InputError rather than replace a file that canonlog did not write.
        """
        dump_world(self._ledger.store, Path(path), force=force)

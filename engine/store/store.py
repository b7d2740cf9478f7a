"""What a store must do. It keeps rows, and knows nothing of what they mean."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, TypeVar, get_args

from canonlog.compiler import Entity, Number, Value, show
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store.events import FORMAT, Head, Record

# In history, the field of a row that creates or deletes a whole entity.
WHOLE = "*"
LAST = 2**62
DAMAGED_PROJECTION = "a projection is damaged: `canonlog rebuild` makes it again"
_RETRIES = 2

T = TypeVar("T")
NoteKind: TypeAlias = Literal[
    "rejections",
    "model_calls",
    "switches",
    "progress",
    "revisions",
    "unfinished",
    "steps",
    "imports",
]
NOTE_KINDS: tuple[NoteKind, ...] = get_args(NoteKind)


class ConnectionLostError(StoreError):
    """The block wrote nothing, so it is safe to run it again."""


def persisting(work: Callable[[], T]) -> T:
    """Run `work`, which is one block of a store, again if it is cut off."""
    for _ in range(_RETRIES):
        with suppress(ConnectionLostError):
            return work()
    return work()


def require_known_format(found: object, name: str) -> None:
    if found != FORMAT:
        advice = (
            "upgrade canonlog" if isinstance(found, int) and found > FORMAT else "it is damaged"
        )
        raise InputError(f"{name} has format {show(found)}, and {FORMAT} is known here: {advice}")


class Branch(NamedTuple):
    """It shares its parent's events up to `forked_at`, which may be 0, and holds the later ones."""

    name: str
    parent: str | None
    forked_at: int
    created: str


class HistoryRow(NamedTuple):
    object: str
    field: str
    seq: int
    position: int
    old: Value
    new: Value
    by: str
    quote: str | None = None
    span_start: int | None = None
    span_end: int | None = None


class LookupRow(NamedTuple):
    key: str
    field: str
    entity: str


@dataclass
class Batch:
    """Changes to one branch's projections."""

    entities: dict[str, Entity | None] = field(default_factory=dict)
    history: list[HistoryRow] = field(default_factory=list)
    unindex: list[LookupRow] = field(default_factory=list)
    index: list[LookupRow] = field(default_factory=list)
    tallies: dict[str, Number] = field(default_factory=dict)


class Log(Protocol):
    """Append-only. Whatever reads a branch reads its ancestry too."""

    def branches(self) -> list[Branch]:
        """Parents before their children."""

    def add_branch(self, branch: Branch) -> None: ...

    def append(self, records: Iterable[Record]) -> None: ...

    def head(self, branch: str) -> Head: ...

    def records(self, branch: str, first: int = 1, last: int = LAST) -> Iterator[Record]: ...

    def bodies(self, branch: str, last: int = LAST) -> Iterator[tuple[str, bytes]]:
        """Each event's hash and body from the first on, which is all that replay needs."""

    def all_records(self) -> Iterator[Record]:
        """Each once, by branch and then by number, whether or not its branch is known."""

    def record_with_id(self, branch: str, transaction_id: str) -> Record | None: ...

    def domain_record(self, branch: str, last: int = LAST) -> Record | None:
        """The latest event that set the domain."""


class Projections(Protocol):
    """One branch's present state, and the history that it added. All can be made again."""

    def entity(self, entity_id: str) -> Entity | None: ...

    def was_deleted(self, entity_id: str) -> bool: ...

    def ids(self, prefix: str = "") -> Iterable[str]: ...

    def count(self) -> int: ...

    def entities(self, prefix: str = "") -> Iterator[tuple[str, Entity | None]]:
        """In order, deleted ones included."""

    def find(self, key: str, field: str | None = None) -> Iterable[str]: ...

    def lookup(self, prefix: str = "") -> Iterator[LookupRow]:
        """The index entries whose keys start with `prefix`, in order."""

    def tally(self, key: str) -> Number | None: ...

    def history(
        self, entity_id: str, field: str | None = None, last: int = LAST
    ) -> Iterator[HistoryRow]:
        """Newest first, through the ancestry, with the rows for the whole entity."""

    def own_history(self) -> Iterator[HistoryRow]:
        """The rows of this branch's own events, in any order."""

    def write(self, batch: Batch) -> None: ...

    def clear_indexes(self) -> None:
        """Drop what depends on the domain: index entries and tallies."""

    def clear(self) -> None: ...


class Notes(Protocol):
    """Kept beside the log, with no bearing on state."""

    def add(self, kind: NoteKind, note: dict[str, Any]) -> None: ...

    def read(self, kind: NoteKind, branch: str | None = None) -> Iterator[dict[str, Any]]:
        """Oldest first."""

    def latest(self, kind: NoteKind) -> dict[str, Any] | None: ...


class Store(Protocol):
    """Every call on its parts is made inside `reading` or `writing`. Threads may share a store."""

    @property
    def log(self) -> Log: ...

    @property
    def notes(self) -> Notes: ...

    def projections(self, branch: str) -> Projections: ...

    def reading(self) -> AbstractContextManager[None]:
        """One unchanging view of the world, which holds no writer up."""

    def writing(self) -> AbstractContextManager[None]:
        """The world's one write lock. On leaving, all is durable, or else nothing was written.

        Inside another `writing` it fails alone, and is durable only with the outer one.
        """

    def claim(self, job: str) -> AbstractContextManager[bool]:
        """Whether nobody else is at a long job. It holds up no reader or writer, and ends with
        the block or the process."""

    def close(self) -> None: ...

"""A whole world as JSON Lines, which moves between stores with every hash intact."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

from pydantic import Field

from canonlog.compiler import Invalid, Shape, is_excerpt, shaped, show
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.store.events import (
    LAST,
    MAIN,
    Event,
    EventKind,
    EventRow,
    known_format,
)
from canonlog.engine.store.forking import project_world
from canonlog.engine.store.integrity import chain_faults
from canonlog.engine.store.log import NOTE_KINDS, Branch
from canonlog.engine.store.states import domain_of
from canonlog.engine.store.store import Store
from canonlog.engine.text import dump_json, load_stored_json

_EVENTS_PER_WRITE = 1000


def dump_lines(store: Store) -> Generator[bytes, None, None]:
    """Yield a world as lines, holding a read of the store until it is exhausted or closed."""
    with store.reading():
        if broken := chain_faults(store):
            raise StoreError("the log is damaged, and a dump of it could not be restored", broken)
        count = 0
        for line in _lines(store):
            count += 1
            yield dump_json(line) + b"\n"
    yield dump_json({"type": "end", "lines": count}) + b"\n"


def _lines(store: Store) -> Iterator[dict[str, Any]]:
    yield {"type": "canonlog", "format": store.format}
    for branch in store.log.branches():
        yield {"type": "branch", **branch._asdict()}
        # The body is a string, so that no tool that rewrites JSON can alter the hashed bytes.
        for record in store.log.records(branch.name, branch.forked_at + 1):
            yield {"type": "event", "hash": record.hash, "body": record.body.decode()}
    for kind in NOTE_KINDS:
        for note in store.notes.read(kind):
            yield {"type": kind, "note": note}


def restore_lines(store: Store, lines: Iterable[str], name: str) -> None:
    """Fill an empty store. Nothing is written unless the dump is whole and its chain holds."""
    with store.writing():
        numbered = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
        _require_header(next(numbered, (0, ""))[1], name)
        restorer = _Restorer(store)
        for number, line in numbered:
            try:
                restorer.take(load_stored_json(line))
            except (ValueError, TypeError, RecursionError, Invalid, StoreError) as error:
                reason = error.diagnostics[0].message if isinstance(error, Invalid) else error
                raise InputError(f"line {number} of {name} cannot be restored: {reason}") from None
        if not restorer.is_ended:
            raise InputError(f"{name} is cut short: the last line of a dump is missing")
        if broken := chain_faults(store):
            raise InputError(f"the log in {name} is damaged", broken)
        project_world(store)


def _require_header(line: str, name: str) -> None:
    try:
        header = load_stored_json(line)
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("type") != "canonlog":
        raise InputError(f"{name} is not a file that `canonlog dump` wrote")
    known_format(header.get("format"), name)


class _Restorer:
    """Takes the lines after the first. It refuses whatever a table would, to name the line."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken = 1
        self._last_seqs: dict[str, int] = {}
        self._ids: set[tuple[str, str]] = set()
        self._unwritten: list[EventRow] = []
        self.is_ended = False

    def take(self, line: Any) -> None:
        kind = line.pop("type", None) if isinstance(line, dict) else None
        if self.is_ended:
            raise ValueError("it comes after the dump's last line")
        if kind == "branch":
            self._branch(Branch(**shaped(_BranchLine, line).model_dump()))
        elif kind == "event":
            self._event(shaped(_EventLine, line))
        elif kind in NOTE_KINDS:
            self._require_branch(shaped(_NoteLine, line).note.branch)
            self._store.notes.add(kind, line["note"])
        elif kind == "end":
            self._end(shaped(_EndLine, line).lines)
        else:
            raise ValueError(f"no line has the type {show(kind)}")
        self._taken += 1

    def _branch(self, branch: Branch) -> None:
        is_root = (branch.name, branch.parent, branch.forked_at) == (MAIN, None, 0)
        is_fork = branch.forked_at <= self._last_seqs.get(branch.parent or "", -1)
        if branch.name in self._last_seqs or not (is_root or is_fork):
            raise ValueError(f"the branch {show(branch.name)} is repeated, or forks from nothing")
        self._store.log.add_branch(branch)
        self._last_seqs[branch.name] = branch.forked_at

    def _event(self, line: "_EventLine") -> None:
        body = shaped(_Body, load_stored_json(line.body))
        event = Event.decode(line.body.encode())
        self._require_branch(event.branch)
        if event.hash != line.hash:
            raise ValueError(f"event {event.seq} was edited: its bytes do not match its hash")
        if event.seq != self._last_seqs[event.branch] + 1:
            raise ValueError(f"event {event.seq} is out of order")
        if (event.branch, event.id) in self._ids:
            raise ValueError(f"event {event.seq} has the id of an earlier one")
        for change in (each for each in event.effect.changes if is_excerpt(each.new)):
            shaped(_Excerpt, change.old)
            shaped(_Excerpt, change.new)
        if body.kind != "transaction":
            domain_of(event.body)
        if event.id is not None:
            self._ids.add((event.branch, event.id))
        self._last_seqs[event.branch] = event.seq
        self._unwritten.append(event.record)
        if len(self._unwritten) == _EVENTS_PER_WRITE:
            self._flush()

    def _end(self, lines: int) -> None:
        if lines != self._taken:
            raise ValueError(f"the dump had {lines} lines before this one, and has {self._taken}")
        self._flush()
        self.is_ended = True

    def _require_branch(self, name: str) -> None:
        if name not in self._last_seqs:
            raise ValueError(f"no earlier line has the branch {show(name)}")

    def _flush(self) -> None:
        self._store.log.append(self._unwritten)
        self._unwritten = []


class _BranchLine(Shape):
    name: str = Field(min_length=1, max_length=100, pattern="^[^@]*$")
    parent: str | None
    forked_at: int = Field(ge=0, lt=LAST)
    created: str


class _EventLine(Shape):
    hash: str
    body: str


class _Note(Shape, extra="allow"):
    branch: str


class _NoteLine(Shape):
    note: _Note


class _EndLine(Shape):
    lines: int


class _Transaction(Shape, extra="allow"):
    id: str | None = None


class _Excerpt(Shape):
    at: int = Field(ge=0)
    members: list[Any]


class _Change(Shape, extra="allow"):
    object: str
    field: str
    quote: str | None = None
    span: list[int] | None = Field(None, min_length=2, max_length=2)


class _Effect(Shape, extra="allow"):
    creates: dict[str, dict[str, Any]]
    changes: list[_Change]
    deletes: dict[str, dict[str, Any]]


class _Body(Shape, extra="allow"):
    seq: int
    branch: str
    time: str
    by: str
    kind: EventKind
    transaction: _Transaction | None = None
    effect: _Effect

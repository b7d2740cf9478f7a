"""A whole world as JSON Lines, which moves between stores with every hash intact."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pydantic import Field

from canonlog.compiler.diagnostics import Invalid
from canonlog.compiler.documents import Shape, shaped
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.files import json_text
from canonlog.engine.log.branches import project
from canonlog.engine.log.events import FORMAT, MAIN, Event, Kind
from canonlog.engine.log.integrity import broken_links
from canonlog.engine.log.states import domain_of
from canonlog.engine.log.store import NOTE_KINDS, Branch, Store


def dump(store: Store) -> Iterator[bytes]:
    count = 0
    for line in _lines(store):
        count += 1
        yield json_text.dumps(line) + b"\n"
    yield json_text.dumps({"type": "end", "lines": count}) + b"\n"


def _lines(store: Store) -> Iterator[dict[str, Any]]:
    with store.reading():
        yield {"type": "canonlog", "format": FORMAT}
        for branch in store.log.branches():
            yield {"type": "branch", **branch._asdict()}
            # The body is a string, so that no tool that rewrites JSON can alter the hashed bytes.
            for record in store.log.records(branch.name, branch.forked_at + 1):
                yield {"type": "event", "hash": record.hash, "body": record.body.decode()}
        for kind in NOTE_KINDS:
            for note in store.notes.read(kind):
                yield {"type": kind, "note": note}


def restore(store: Store, lines: Iterable[str], name: str) -> None:
    """Fill an empty store. Nothing is written unless the dump is whole and its chain holds."""
    with store.writing():
        taken, is_ended = 0, False
        for number, text in enumerate(lines, start=1):
            if not text.strip():
                continue
            try:
                if is_ended:
                    raise ValueError("it comes after the dump's last line")
                is_ended = _take(store, json_text.loads_exactly(text), taken)
            except (ValueError, KeyError, TypeError, RecursionError, Invalid, StoreError) as error:
                reason = f"the key {error} is missing" if isinstance(error, KeyError) else error
                raise InputError(f"line {number} of {name} cannot be restored: {reason}") from None
            taken += 1
        if not is_ended or not store.log.branches():
            raise InputError(f"{name} is cut short: the last line of a dump is missing")
        if broken := list(islice(broken_links(store), 20)):
            raise InputError(f"the log in {name} is damaged", broken)
        for branch in store.log.branches():
            project(store, branch.name)


def _take(store: Store, line: Any, taken: int) -> bool:
    """Whether this line was the last."""
    kind = line.pop("type", None) if isinstance(line, dict) else None
    if taken == 0:
        if kind != "canonlog":
            raise ValueError("this is not a file that `canonlog dump` wrote")
        if line["format"] != FORMAT:
            raise ValueError(f"it has format {line['format']}, not {FORMAT}: upgrade canonlog")
    elif kind == "branch":
        _take_branch(store, Branch(**shaped(_BranchLine, line).model_dump()))
    elif kind == "event":
        _take_event(store, shaped(_EventLine, line))
    elif kind in NOTE_KINDS:
        store.notes.add(kind, line["note"])
    elif kind != "end":
        raise ValueError(f"no line has the type {kind}")
    elif line["lines"] != taken:
        raise ValueError(f"the dump had {line['lines']} lines before this one, and has {taken}")
    return bool(kind == "end")


def _take_branch(store: Store, branch: Branch) -> None:
    known = [earlier.name for earlier in store.log.branches()]
    is_root = (branch.name, branch.parent, branch.forked_at) == (MAIN, None, 0)
    if branch.name in known or not (is_root or branch.parent in known):
        raise ValueError(f"the branch {branch.name} is repeated, or has no parent")
    store.log.add_branch(branch)


def _take_event(store: Store, line: "_EventLine") -> None:
    body = shaped(_Body, json_text.loads_exactly(line.body))
    event = Event.decode(line.body.encode())
    if event.hash != line.hash:
        raise ValueError(f"event {event.seq} was edited: its bytes do not match its hash")
    if event.seq != store.log.head(event.branch).seq + 1:
        raise ValueError(f"event {event.seq} is out of order")
    if body.kind != "transaction":
        domain_of(event.body)
    store.log.append([event.record])


class _BranchLine(Shape):
    name: str
    parent: str | None
    forked_at: int = Field(ge=0, lt=2**62)
    created: str


class _EventLine(Shape):
    hash: str
    body: str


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
    kind: Kind
    effect: _Effect

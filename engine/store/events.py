"""An event, and the bytes in which it is stored and hashed."""

import hashlib
from collections.abc import Mapping
from datetime import date
from functools import cached_property, lru_cache
from time import gmtime, strftime, time_ns
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from msgspec import DecodeError, Struct, json

from canonlog.compiler import (
    ActionCall,
    CompileContext,
    Diagnostic,
    Effect,
    as_datetime,
    show,
    stored_datetime,
)
from canonlog.engine.errors import InputError, StoreError
from canonlog.engine.text import dump_json, load_stored_json

FORMAT = 2
MAIN = "main"
# The `id` of the first section that is ingested, by which a world is known to have a manuscript.
FIRST_SECTION_ID = "ingest:first"
# As the end of a range of events: however many there are.
LAST = 2**62
# The ID of the transaction that begins a book.
BOOK_BRIEF_ID = "book:brief"
_DAMAGED = "an event is damaged: run `canonlog verify` to find it"

EventKind: TypeAlias = Literal["init", "evolve", "transaction"]
# Where imported entities came from: {"deals.csv, line": {"deal:d1": 2}}.
Sources: TypeAlias = Mapping[str, Mapping[str, int]]


class EventRow(Struct, frozen=True, gc=False):
    """An event as a table keeps it. The body is the truth; the rest is there to look it up by."""

    branch: str
    seq: int
    kind: str
    id: str | None
    hash: str
    body: bytes


class Head(NamedTuple):
    """The number and hash of a branch's latest event."""

    seq: int
    hash: str


BEFORE_THE_FIRST = Head(0, "0" * 64)


def digest(body: bytes) -> str:
    """Give the hash of an event's body."""
    return hashlib.sha256(body).hexdigest()


def timestamp() -> str:
    """Give the present time, as events and notes record it."""
    return _written(time_ns() // 1_000_000)


@lru_cache(maxsize=1)
def _written(milliseconds: int) -> str:
    seconds, rest = divmod(milliseconds, 1000)
    return f"{strftime('%Y-%m-%dT%H:%M:%S', gmtime(seconds))}.{rest:03}Z"


def checked_time(time: str | date | None = None) -> str:
    """Give what rules read as `now`, in its stored form: a given time, or else the present."""
    time = timestamp() if time is None else time
    if instant := as_datetime(time.isoformat() if isinstance(time, date) else time):
        return stored_datetime(instant)
    raise InputError(f"{show(time)} is not a time: write one such as 2026-03-01T09:30:00Z")


class _Submitted(Struct, gc=False):
    id: str | None = None


class _Body(Struct, gc=False):
    """What every reader of an event needs of its body. The rest, such as prose, is skipped."""

    branch: str
    seq: int
    prev: str
    time: str
    by: str
    kind: EventKind
    effect: Effect
    transaction: _Submitted | None = None
    sources: Sources = {}


_decode_body = json.Decoder(_Body).decode


class Event(Struct, frozen=True, dict=True):
    """One entry of the log: who did what and when, its effect, and its place in the hash chain."""

    branch: str
    seq: int
    hash: str
    prev: str
    time: str
    by: str
    kind: EventKind
    id: str | None
    effect: Effect
    body: bytes
    sources: Sources = {}

    @classmethod
    def seal(
        cls,
        branch: str,
        after: Head,
        by: str,
        kind: EventKind,
        effect: Effect,
        content: dict[str, Any],
    ) -> Self:
        """Make the event that follows `after`, with its body and hash."""
        seq, time = after.seq + 1, timestamp()
        header = {"seq": seq, "branch": branch, "prev": after.hash, "time": time, "by": by}
        body = dump_json({**header, "kind": kind, **content, "effect": effect.to_json()})
        id = content["transaction"].get("id") if "transaction" in content else None
        sources = content.get("sources", {})
        return cls(branch, seq, digest(body), after.hash, time, by, kind, id, effect, body, sources)

    @classmethod
    def decode(cls, body: bytes) -> Self:
        """Read an event from its body, or raise StoreError."""
        try:
            data = _decode_body(body)
        except (DecodeError, UnicodeDecodeError, RecursionError, TypeError) as error:
            raise StoreError(_DAMAGED) from error
        return cls(
            data.branch,
            data.seq,
            digest(body),
            data.prev,
            data.time,
            data.by,
            data.kind,
            data.transaction.id if data.transaction else None,
            data.effect,
            body,
            data.sources,
        )

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)

    @property
    def sets_domain(self) -> bool:
        return self.kind != "transaction"

    @property
    def group_start(self) -> int:
        """The number of the first event of its import, or else its own."""
        return int(self.load["first"]) if self.load else self.seq

    @property
    def transaction(self) -> dict[str, Any] | None:
        """Its transaction, as it was submitted."""
        return self._exact.get("transaction")

    @property
    def actions(self) -> list[ActionCall]:
        """The calls of its transaction."""
        return [ActionCall(**call) for call in (self.transaction or {}).get("actions", ())]

    @property
    def context(self) -> CompileContext:
        """What to compile it again with: its time, its dice, the IDs that it gave, its role."""
        time = self._exact.get("now") or checked_time(self.time)
        seed, ids = self._exact.get("seed", ""), tuple(self.effect.created_by)
        return CompileContext(
            time, seed, ids, role=self._exact.get("role"), character=self._exact.get("as")
        )

    @property
    def about(self) -> dict[str, Any]:
        """Where it came from, such as the instruction that a model was given."""
        return dict(self._exact.get("about", {}))

    @property
    def load(self) -> dict[str, Any] | None:
        """If it is part of an import: the `first` event, and whether to `allow_violations`."""
        return self._exact.get("load")

    @property
    def domain(self) -> dict[str, Any] | None:
        return self._exact.get("domain")

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """The warnings with which it was accepted."""
        return tuple(map(Diagnostic.from_json, self._exact.get("diagnostics", ())))

    @property
    def record(self) -> EventRow:
        return EventRow(self.branch, self.seq, self.kind, self.id, self.hash, self.body)

    def to_json(self) -> dict[str, Any]:
        return {**self._exact, "effect": self.effect.to_json(), "hash": self.hash}

    @cached_property
    def _exact(self) -> dict[str, Any]:
        try:
            return dict(load_stored_json(self.body))
        except ValueError as error:  # Decoding does not look inside what it skips.
            raise StoreError(_DAMAGED) from error


def known_format(found: object, name: str) -> int:
    """Give the format of a world or a dump, or raise InputError if it is not known here."""
    if isinstance(found, int) and 1 <= found <= FORMAT:
        return found
    advice = "upgrade canonlog" if isinstance(found, int) and found > FORMAT else "it is damaged"
    raise InputError(f"{name} has format {show(found)}, and {FORMAT} is the latest here: {advice}")

"""Fold a log into its state, checking the chain on the way."""

from hashlib import sha256

from msgspec import DecodeError, Struct
from msgspec.json import Decoder

from canonlog.compiler import Entity, Value
from canonlog.engine.errors import StoreError
from canonlog.engine.store.events import BEFORE_THE_FIRST
from canonlog.engine.store.store import LAST, Log


class _Change(Struct, gc=False):
    object: str
    field: str
    to: Value


class _Effect(Struct, gc=False):
    creates: dict[str, dict[str, Value]]
    changes: list[_Change]
    deletes: dict[str, Value]


class _Event(Struct, gc=False):
    """The rest of an event, its prose above all, is passed over and never built."""

    prev: str
    effect: _Effect


def replay_log(log: Log, branch: str, last: int = LAST) -> dict[str, Entity | None]:
    """Every entity that the events ever created, None for those they deleted.

    It folds as `Effect.fold` does, but in place, which is several times as fast.
    """
    present: dict[str, dict[str, Value]] = {}
    deleted: dict[str, None] = {}
    previous, decode = BEFORE_THE_FIRST.hash, Decoder(_Event).decode
    for seq, (stored_hash, body) in enumerate(log.bodies(branch, last), start=1):
        try:
            event = decode(body)
        except (DecodeError, UnicodeDecodeError, RecursionError):
            raise _damaged(seq) from None
        if event.prev != previous or sha256(body).hexdigest() != stored_hash:
            raise _damaged(seq)
        previous, effect = stored_hash, event.effect
        present |= effect.creates
        for change in effect.changes:
            present[change.object][change.field] = change.to
        for entity_id in effect.deletes:
            del present[entity_id]
            deleted[entity_id] = None
    return {**present, **deleted}


def _damaged(seq: int) -> StoreError:
    return StoreError(f"the log is damaged at event {seq}: `canonlog verify` says how")

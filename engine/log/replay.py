"""Fold a log into its state, checking the chain on the way."""

from hashlib import sha256

import orjson

from canonlog.compiler.values import Entity, Value
from canonlog.engine.errors import StoreError
from canonlog.engine.log.events import BEFORE_THE_FIRST
from canonlog.engine.log.store import LAST, Log


def replay(log: Log, branch: str, last: int = LAST) -> dict[str, Entity | None]:
    """Every entity that the events ever created, None for those they deleted.

    It folds as `Effect.fold` does, but in place and on bare JSON, which is several times as fast.
    """
    present: dict[str, dict[str, Value]] = {}
    deleted: dict[str, None] = {}
    previous = BEFORE_THE_FIRST.hash
    for seq, (stored_hash, body) in enumerate(log.bodies(branch, last), start=1):
        if sha256(body).hexdigest() != stored_hash:
            raise _damaged(seq)
        event = orjson.loads(body)
        if event["prev"] != previous:
            raise _damaged(seq)
        previous, effect = stored_hash, event["effect"]
        present |= effect["creates"]
        for change in effect["changes"]:
            present[change["object"]][change["field"]] = change["to"]
        for entity_id in effect["deletes"]:
            del present[entity_id]
            deleted[entity_id] = None
    return {**present, **deleted}


def _damaged(seq: int) -> StoreError:
    return StoreError(f"the log is damaged at event {seq}: `canonlog verify` says how")

"""Keep every reply small enough for an agent's context."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from canonlog.engine.text import dump_json

Reply: TypeAlias = dict[str, Any]
T = TypeVar("T")

MAX_BYTES = 24_000
PAGE_ITEMS = 100

_ROOM_FOR_ITEMS = MAX_BYTES - 500
_CHARACTERS_PER_MEMBER = 16


def fitting(items: Sequence[T]) -> Sequence[T]:
    """The leading items that fit in one reply, and at least one, so that paging moves on."""
    room = _ROOM_FOR_ITEMS
    for count, item in enumerate(items[:PAGE_ITEMS]):
        room -= _size(item) + 1
        if room < 0:
            return items[: max(count, 1)]
    return items[:PAGE_ITEMS]


def page(key: str, items: Sequence[object], offset: int) -> Reply:
    shown = fitting(items[offset : offset + PAGE_ITEMS])
    end = offset + len(shown)
    return {"total": len(items), "next_offset": end if end < len(items) else None, key: shown}


def bounded(reply: Reply) -> Reply:
    """The reply, with its longest texts and lists cut short if it is too large."""
    limit, result = MAX_BYTES, reply
    while _size(result) > MAX_BYTES:
        limit = limit * 3 // 4
        result = {key: _clipped(value, limit) for key, value in reply.items()} | {"clipped": True}
    return result


def _clipped(value: Any, limit: int) -> Any:
    most = limit // _CHARACTERS_PER_MEMBER
    if isinstance(value, str) and len(value) > limit:
        return f"{value[:limit]}… ({len(value) - limit} more characters)"
    if isinstance(value, list):
        rest = [f"… ({len(value) - most} more)"] if len(value) > most else []
        return [_clipped(member, limit) for member in value[:most]] + rest
    if isinstance(value, dict):
        kept = {key: _clipped(member, limit) for key, member in islice(value.items(), most)}
        return kept | {"…": f"{len(value) - most} more"} if len(value) > most else kept
    return value


def _size(data: object) -> int:
    return len(dump_json(data))

"""A tool's reply, kept small enough for an agent's context."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from canonlog.engine.reading import CitedDetail
from canonlog.engine.store import Receipt
from canonlog.engine.text import dump_json

ToolReply: TypeAlias = dict[str, Any]
T = TypeVar("T")

MAX_BYTES = 24_000
PAGE_ITEMS = 100
_ROOM_FOR_ITEMS = MAX_BYTES - 500
_CHARACTERS_PER_MEMBER = 16


def bounded(reply: ToolReply) -> ToolReply:
    """Return the reply, with its longest texts and lists cut short if it is too large."""
    limit, result = MAX_BYTES, reply
    while _size(result) > MAX_BYTES:
        limit = limit * 3 // 4
        result = {key: _clipped(value, limit) for key, value in reply.items()} | {"clipped": True}
    return result


def verdict(receipt: Receipt) -> ToolReply:
    """Give a receipt as a reply, with its effect if it passed."""
    return receipt.to_json() | ({"effect": receipt.effect.to_json()} if receipt.ok else {})


def fitting(items: Sequence[T]) -> Sequence[T]:
    """Give the leading items that fit in one reply, and at least one, so that paging moves on."""
    room = _ROOM_FOR_ITEMS
    for count, item in enumerate(items):
        room -= _size(item) + 1
        if room < 0:
            return items[: max(count, 1)]
    return items


def page(key: str, items: Sequence[object], offset: int, most: int = PAGE_ITEMS) -> ToolReply:
    """Give the items from `offset` on that fit, and where the next page starts."""
    shown = fitting(items[offset : offset + most])
    end = offset + len(shown)
    return {"total": len(items), "next_offset": end if end < len(items) else None, key: shown}


def page_with_details(
    key: str, items: Sequence[object], details: Sequence[CitedDetail], offset: int
) -> ToolReply:
    """Give a page in which the details follow the items. One offset runs through both."""
    reply = page(key, [*items, *(detail.to_json() for detail in details)], offset)
    shown, own = reply[key], max(len(items) - offset, 0)
    return reply | {key: shown[:own]} | ({"details": shown[own:]} if details else {})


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

"""Respell a name wherever a book's records and calls have words, and nowhere else."""

from typing import Any

from canonlog.compiler import Value, is_id, members
from canonlog.engine.book.state import BookState
from canonlog.engine.store import Respelling

# The keys under which a record keeps words. Its other texts are IDs and settings.
_WORDED = frozenset(
    {"premise", "title", "summary", "purpose", "instruction", "opening", "closing", "note"}
    | {"name", "definition", "quote"}
)


class Rewording:
    def __init__(self, book: BookState, respell: Respelling) -> None:
        self._actions, self._respell = book.conventions.domain.actions, respell
        # A change may claim, remove or aim at a text that an action wrote, and must still match it.
        self._arguments = {
            text
            for event in book.ledger.events(book.first)
            for call in event.actions
            for name, value in call.args.items()
            if self._kind(call.name, name) == "text"
            for text in members(value)
        }

    def __call__(self, data: Any, key: str = "") -> Any:
        """Reword a record, or the part of one that is under `key`."""
        if isinstance(data, list):
            return [self(item, key) for item in data]
        if not isinstance(data, dict):
            return self._respell(data) if key in _WORDED else data
        if key in ("actions", "key_actions"):
            return self.call(data) | {k: self(data[k], k) for k in data.keys() & {"quote"}}
        if key in ("state_changes", "key_changes"):
            data = self.change(data)
        return {name: self(value, name) for name, value in data.items()}

    def call(self, call: dict[str, Any]) -> dict[str, Any]:
        """Respell its texts, and the entities that it gives by name."""
        args = {
            name: self._argument(value)
            if self._kind(call["name"], name) in ("text", "ref")
            else value
            for name, value in call.get("args", {}).items()
        }
        return call | {"args": args} if args else call

    def change(self, change: dict[str, Any]) -> dict[str, Any]:
        """Respell those of its values that a call has as a text."""
        return change | {key: self._echo(change[key]) for key in change.keys() & {"from", "to"}}

    def _argument(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self._argument, value))
        return value if is_id(value) else self._respell(value)

    def _echo(self, value: Value) -> Value:
        if isinstance(value, list):
            return list(map(self._echo, value))
        return (
            self._argument(value) if isinstance(value, str) and value in self._arguments else value
        )

    def _kind(self, action: str, name: str) -> str | None:
        param = self._actions[action].params.get(name) if action in self._actions else None
        return param.kind if param else None

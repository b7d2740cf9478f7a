"""How branches share the rows of `entities` and `lookup`, so that a fork copies few of them.

A branch's state is a stack of layers, and an entity's row and index entries are those of the top
layer that has a row for it. Only the top layer is written, and it alone is the branch's own. A
branch that `layers` does not list has one, of its own name.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from canonlog.engine.store.database import Database

# A fork copies a top layer of up to so many entities, and shares a larger one.
_COPIED = 100
_IS_LISTED = "SELECT 1 FROM layers WHERE branch = ? AND depth = 0"


class LayerQuery(NamedTuple):
    """A query of one layer."""

    # It ends in a WHERE, whose first parameter is the layer.
    select: str
    # Its column of IDs.
    entity: str
    # The columns that it selects first.
    order: str


class Layers:
    """The stacks of a world's branches. It remembers them, so it must `forget` after each block."""

    def __init__(self, database: Database, is_possible: Callable[[], bool]) -> None:
        self._db = database
        self._is_possible = is_possible
        self._stacks: dict[str, list[str]] = {}

    def of(self, branch: str) -> list[str]:
        """Give a branch's layers, the top one first."""
        if branch not in self._stacks:
            stack = [branch]
            if self._is_possible() and self._db.row(_IS_LISTED, branch):
                sql = "SELECT layer FROM layers WHERE branch = ? ORDER BY depth"
                stack = [layer for (layer,) in self._db.rows(sql, branch)]
            self._stacks[branch] = stack
        return self._stacks[branch]

    def ask_ahead(self, branch: str) -> None:
        """Say that a branch's layers are about to be read."""
        if self._is_possible():
            self._db.ask_ahead(_IS_LISTED, [(branch,)])

    def forget(self) -> None:
        """Have the stacks read again, since another writer or a rollback may change them."""
        self._stacks.clear()

    def rows(self, branch: str, query: LayerQuery, *given: object) -> Iterable[Any]:
        """Read a query through a branch's layers, in order. `given` follows the layer's name."""
        reads = [
            self._db.rows(f"{sql} ORDER BY {query.order}", *parameters)
            for sql, parameters in self._by_layer(branch, query, given)
        ]
        return heapq.merge(*reads) if len(reads) > 1 else reads[0]

    def count(self, branch: str, query: LayerQuery, *given: object) -> int:
        """Count what `rows` would read."""
        return sum(
            self._db.row(f"SELECT count(*) FROM ({sql}) AS found", *parameters)[0]
            for sql, parameters in self._by_layer(branch, query, given)
        )

    def share(self, source: str, branch: str) -> None:
        """Give a new branch the present state of another."""
        top, *below = self.of(source)
        if self._size(top, _COPIED) <= _COPIED:
            self._absorb(branch, top)
            self._set(branch, [branch, *below])
            return
        # Each layer is over twice the size of the one above, which keeps the stack low.
        while below and self._size(below[0], limit := 2 * self._size(top)) <= limit:
            self._absorb(top, below.pop(0))
        [position] = self._db.row("SELECT position FROM branches WHERE name = ?", branch)
        self._set(source, [f"{source}@{position}", top, *below])
        self._set(branch, [branch, top, *below])

    def flatten(self, branch: str) -> str:
        """Have a branch's top layer hold all of its state, and give its name."""
        top, *below = self.of(branch)
        for layer in below:
            self._absorb(top, layer)
        if below:
            self._set(branch, [top])
        return top

    def _by_layer(
        self, branch: str, query: LayerQuery, given: Sequence[object]
    ) -> Iterator[tuple[str, tuple[object, ...]]]:
        stack = self.of(branch)
        for depth, layer in enumerate(stack):
            yield query.select + _uncovered(query.entity, depth), (layer, *given, *stack[:depth])

    def _size(self, layer: str, enough: int = 2**62) -> int:
        """It stops counting once there are more than `enough`."""
        sql = "SELECT count(*) FROM (SELECT 1 FROM entities WHERE branch = ? LIMIT ?) AS first"
        return int(self._db.row(sql, layer, enough + 1)[0])

    def _absorb(self, top: str, layer: str) -> None:
        """The index comes first, since the entities will cover their own entries."""
        for table, columns, entity in (
            ("lookup", "key, field, entity", "entity"),
            ("entities", "id, fields", "entities.id"),
        ):
            select = f"SELECT ?, {columns} FROM {table} WHERE branch = ?{_uncovered(entity, 1)}"
            self._db.run(f"INSERT INTO {table} {select}", [(top, layer, top)])

    def _set(self, branch: str, stack: Sequence[str]) -> None:
        self._db.run("DELETE FROM layers WHERE branch = ?", [(branch,)])
        if list(stack) != [branch]:
            rows = [(branch, depth, layer) for depth, layer in enumerate(stack)]
            self._db.run("INSERT INTO layers VALUES (?, ?, ?)", rows)
        self._stacks[branch] = list(stack)


def _uncovered(entity: str, layers: int) -> str:
    """SQL that holds where none of some layers, its parameters, has a row for the entity."""
    above = f"SELECT 1 FROM entities AS above WHERE above.branch = ? AND above.id = {entity}"
    return f" AND NOT EXISTS ({above})" * layers

"""What a check or a statement may read, and the bound on its work."""

from collections.abc import Mapping
from typing import NamedTuple

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.dice import Dice
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import State
from canonlog.compiler.values import Value

MAX_WORK = 1_000_000

_MEMBERS_PER_STEP = 10
_CHARACTERS_PER_STEP = 100


class Work:
    """Counts the steps of a transaction's actions and triggers, or those of one loop in a rule."""

    def __init__(self) -> None:
        self._left = MAX_WORK

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise Fault("too-large", f"it takes more than {MAX_WORK:,} steps to work out")

    def paid(self, value: Value) -> Value:
        """Gives a value that is read, at the cost of its size. A loop could double it each time."""
        if isinstance(value, list):
            self.spend(len(value) // _MEMBERS_PER_STEP)
        elif isinstance(value, str):
            self.spend(len(value) // _CHARACTERS_PER_STEP)
        return value


class Scope(NamedTuple):
    """Everything that one instance of a check may read."""

    schema: Schema
    before: State
    after: State
    subject: str | None
    caller: Mapping[str, Value]
    # Parameters, and the names that loops and assignments have given.
    names: Mapping[str, Value] = {}
    work: Work | None = None
    dice: Dice | None = None
    # The state before the transaction, where `before` is a later one.
    start: State | None = None

    @classmethod
    def of(cls, schema: Schema, state: State, subject: str | None = None) -> "Scope":
        """One state, with no transaction."""
        return cls(schema, state, state, subject, {})

    @property
    def earlier(self) -> "Scope":
        return Scope(self.schema, self.before, self.before, *self[3:])

    def paid(self, value: Value) -> Value:
        return self.work.paid(value) if self.work else value

    def about(self, subject: str | None) -> "Scope":
        return Scope(self.schema, self.before, self.after, subject, *self[4:])

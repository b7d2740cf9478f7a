"""The base of the rule tree: checks, operands, and the scope in which they are evaluated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from msgspec import Struct, structs

from canonlog.compiler.diagnostics import ABSENT, Fault
from canonlog.compiler.dice import Dice
from canonlog.compiler.rules.watches import Route, Watch
from canonlog.compiler.schema import Schema
from canonlog.compiler.state import State
from canonlog.compiler.values import Number, Value

MAX_WORK = 1_000_000

_MEMBERS_PER_STEP = 10
_CHARACTERS_PER_STEP = 100


class WorkBudget:
    """Counts the steps of a transaction's actions and triggers, or those of one loop in a rule."""

    def __init__(self) -> None:
        self._left = MAX_WORK

    def spend(self, steps: int = 1) -> None:
        """Count steps. Raises a Fault once there have been too many."""
        self._left -= steps
        if self._left < 0:
            raise Fault("too-large", f"it takes more than {MAX_WORK:,} steps to work out")


class Scope(Struct, frozen=True):
    """Everything that one instance of a check may read."""

    schema: Schema
    before: State
    after: State
    subject: str | None
    caller: Mapping[str, Value]
    # Parameters, and the names that loops and assignments have given.
    names: dict[str, Value] = {}
    work: WorkBudget | None = None
    dice: Dice | None = None
    # The state before the transaction, where `before` is a later one.
    start: State | None = None

    @classmethod
    def of(cls, schema: Schema, state: State, subject: str | None = None) -> "Scope":
        """Make a scope of one state, with no transaction."""
        return cls(schema, state, state, subject, {})

    @property
    def earlier(self) -> "Scope":
        return structs.replace(self, after=self.before)

    def paid(self, value: Value) -> Value:
        """Give a value back, at the cost of its size in work. A loop could double it each time."""
        if self.work and isinstance(value, list):
            self.work.spend(len(value) // _MEMBERS_PER_STEP)
        elif self.work and isinstance(value, str):
            self.work.spend(len(value) // _CHARACTERS_PER_STEP)
        return value

    def about(self, subject: str | None) -> "Scope":
        """Give the same scope with another subject."""
        return structs.replace(self, subject=subject)


Evaluator: TypeAlias = Callable[[Scope], Value]
Test: TypeAlias = Callable[[Scope], bool]


class FieldValue(NamedTuple):
    """A value, and the entity and field that hold it, if any do."""

    value: Value
    entity: str | None = None
    field: str | None = None
    # The path ended early, and `field` is the link that was null.
    is_cut: bool = False
    # The value is one of several in the field.
    is_member: bool = False


@dataclass(frozen=True)
class CheckFailure:
    """The evidence that a check failed."""

    message: str
    object: str | None
    field: str | None = None
    source: FieldValue = FieldValue(None)  # noqa: RUF009
    expected: Value = ABSENT
    actual: Value = ABSENT
    help: str | None = None
    # Two failures with one cause are the same fault, unless `excess` has grown.
    cause: Hashable = None
    excess: Number = 0


_Node = TypeVar("_Node", bound="RuleNode")


@dataclass(frozen=True)
class RuleNode:
    """A check or an operand. It describes itself through its `parts`, and what it reads."""

    # Whether the node itself, its parts aside, reads the state before the change.
    before = False
    # Whether it takes its first part for a set or a list.
    takes_collection = False

    @property
    def parts(self) -> Sequence["RuleNode"]:
        """The nodes directly inside it: those that its fields hold, alone or in a tuple."""
        held = (getattr(self, field.name) for field in fields(self))
        spread = (each for one in held for each in (one if isinstance(one, tuple) else [one]))
        return [each for each in spread if isinstance(each, RuleNode)]

    @property
    def literals(self) -> Sequence[Value]:
        """The values that are written in the node itself."""
        return ()

    @property
    def field_names(self) -> Sequence[str]:
        """The fields that the node itself follows, ending with the one that it reads."""
        return ()

    def walk(self) -> Iterator["RuleNode"]:
        """Yield this node and all inside it, outermost first."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def find(self, kind: type[_Node]) -> list[_Node]:
        """List the nodes of one class that `walk` meets."""
        return [node for node in self.walk() if isinstance(node, kind)]

    def watches(self) -> Iterable[Watch]:
        """List the changes that can alter its result."""
        return [watch for part in self.parts for watch in part.watches()]

    def operands(self, scope: Scope) -> Iterator[tuple["Operand", Scope]]:
        """Yield the operands in it, each with a scope in which its loops' names have values."""
        for part in self.parts:
            yield from part.operands(scope)


class Operand(RuleNode, ABC):
    """A value that a check or a statement reads."""

    @abstractmethod
    def read(self, scope: Scope) -> list[FieldValue]:
        """Give its value and where that is held, once for each member of a set on its path."""

    @abstractmethod
    def describe(self, subject: str | None) -> str:
        """Put it in words."""

    @property
    def is_single(self) -> bool:
        """Whether `read` always gives exactly one value."""
        return True

    @property
    def is_count(self) -> bool:
        return False

    @cached_property
    def evaluate(self) -> Evaluator:
        """The closure for a single operand's bare value. A check that holds needs no more."""
        return self.build()

    def build(self) -> Evaluator:
        """Make the closure for `evaluate`."""
        return lambda scope: self.read(scope)[0].value

    def operands(self, scope: Scope) -> Iterator[tuple["Operand", Scope]]:
        yield self, scope
        yield from super().operands(scope)

    def fields_read(self, scope: Scope) -> Iterable[list[FieldValue]]:
        """Give, for each of its `field_names` that is a field of entities, where that is found."""
        return ()

    def routes(self) -> Iterable[Route]:
        """List the ways from an entity that it may yield back to the subjects for which it does."""
        return ()

    def label(self, scope: Scope) -> str:
        """Name it as a diagnostic does."""
        return self.describe(scope.subject)

    def origin(self, scope: Scope) -> str | None:
        """Say where its value came from, for a diagnostic that holds another value against it."""
        return None

    def place(self, scope: Scope) -> tuple[str | None, str | None]:
        """Give the object and the field that a diagnostic about it names."""
        [reading] = self.read(scope)
        return reading.entity or scope.subject, reading.field


class Check(RuleNode, ABC):
    """A condition. It says whether it holds and, only when asked, on what evidence."""

    @cached_property
    def holds(self) -> Test:
        """The check as a closure, which is built once and asks nothing of the tree again."""
        return self.build()

    @abstractmethod
    def build(self) -> Test:
        """Make the closure for `holds`."""

    @abstractmethod
    def failures(self, scope: Scope, wanted: bool = True) -> list[CheckFailure]:
        """Explain why it does not come out as `wanted`."""

    def split(self, wanted: bool) -> tuple[list[tuple["Check", bool]], bool]:
        """Give the checks that it combines, each with how it should come out, and if all must."""
        return [], True

    def misses(self, scope: Scope, wanted: bool) -> Iterable[tuple[FieldValue, list[Value]]]:
        """Yield each value that does not come out as `wanted`, and what it was compared with."""
        return ()

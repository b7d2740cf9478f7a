"""The operands that only an expression can have. Each has exactly one value."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

from canonlog.compiler.index import ID
from canonlog.compiler.rules.checks import Check
from canonlog.compiler.rules.operands import Evaluator, Operand, Reading, field_value
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import Back, Route, Watch
from canonlog.compiler.state import State
from canonlog.compiler.values import Value, nfc


@dataclass(frozen=True)
class Expression(Operand):
    """`text` is the expression as it was written."""

    text: str

    @abstractmethod
    def build(self) -> Evaluator: ...

    @property
    def parts(self) -> Iterable[Operand | Check]:
        return ()

    def read(self, scope: Scope) -> list[Reading]:
        return [Reading(self.evaluate(scope))]

    def watches(self) -> Iterable[Watch]:
        return [watch for part in self.parts for watch in part.watches()]

    def describe(self, subject: str | None) -> str:
        return self.text

    def origin(self, scope: Scope) -> str | None:
        return self.text


class Subject(Expression):
    """`self`."""

    def build(self) -> Evaluator:
        return lambda scope: scope.subject

    def routes(self) -> Iterable[Route]:
        return [()]


@dataclass(frozen=True)
class Local(Expression):
    """A parameter, or a name that a loop or an assignment has given."""

    ways_back: tuple[Route, ...] = ()

    def build(self) -> Evaluator:
        name = self.text
        return lambda scope: scope.paid(scope.names.get(name))

    def routes(self) -> Iterable[Route]:
        return self.ways_back


@dataclass(frozen=True)
class Attribute(Expression):
    """A field of whichever entity `holder` yields."""

    holder: Operand
    name: str
    before: bool = False
    # It is only followed, and an entity that is new has no earlier reference to follow.
    is_link: bool = False

    @property
    def parts(self) -> Iterable[Operand | Check]:
        return [self.holder]

    def build(self) -> Evaluator:
        holder, value_in = self.holder.evaluate, self._value_in
        return lambda scope: value_in(holder(scope), scope)

    def read(self, scope: Scope) -> list[Reading]:
        [via] = self.holder.read(scope)
        if not isinstance(via.value, str):
            return [Reading(None, via.entity, via.field, is_cut=True)]
        return [Reading(self._value_in(via.value, scope), nfc(via.value), self.name)]

    def watches(self) -> Iterable[Watch]:
        return [*super().watches(), *(Watch(self.name, route) for route in self.holder.routes())]

    def routes(self) -> Iterable[Route]:
        hop = () if self.name == ID else (Back(self.name),)
        return [(*hop, *route) for route in self.holder.routes()]

    def label(self, scope: Scope) -> str:
        [reading] = self.read(scope)
        return self.text if reading.is_cut or self.before else f"{reading.entity}.{self.name}"

    def origin(self, scope: Scope) -> str | None:
        return self.label(scope)

    def _value_in(self, holder: Value, scope: Scope) -> Value:
        if not isinstance(holder, str):
            return None
        holder = nfc(holder)
        state: State = scope.after
        if self.before and not (self.is_link and scope.before.entity(holder) is None):
            state = scope.before
        return scope.paid(field_value(scope.schema, state, holder, self.name))


@dataclass(frozen=True)
class Formula(Expression):
    """Anything that is worked out from other values: arithmetic, a function, a choice."""

    inputs: tuple[Operand | Check, ...]
    closure: Evaluator = field(repr=False)
    # What it reads by itself, and the ways back from the entities that it finds by itself.
    own_watches: tuple[Watch, ...] = ()
    own_routes: tuple[Route, ...] = ()

    @property
    def parts(self) -> Iterable[Operand | Check]:
        return self.inputs

    def build(self) -> Evaluator:
        return self.closure

    def watches(self) -> Iterable[Watch]:
        return [*super().watches(), *self.own_watches]

    def routes(self) -> Iterable[Route]:
        inherited = (part.routes() for part in self.inputs if isinstance(part, Operand))
        return list(dict.fromkeys(chain(self.own_routes, *inherited)))

    def label(self, scope: Scope) -> str:
        return f"{self.text}, for {scope.subject}," if scope.subject else self.text

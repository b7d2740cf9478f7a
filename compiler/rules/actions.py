"""Actions and triggers, ready to run, and what they may do to a transaction's draft."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias

from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.fields import Field, Resolve
from canonlog.compiler.ids import Glob, is_id, type_of
from canonlog.compiler.index import ID
from canonlog.compiler.rules.checks import Check
from canonlog.compiler.rules.operands import Constant, Evaluator, Operand
from canonlog.compiler.rules.rule import Rule
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import Only, Watch
from canonlog.compiler.state import matching
from canonlog.compiler.values import Entity, Value, in_order, show


class Requirement(NamedTuple):
    """An `assert`: its test, its message, and the parts of the test by their text."""

    check: Check
    message: Operand
    parts: Mapping[str, Operand]


class Unmet(Exception):
    """Raised where a requirement fails, to end the transaction."""

    def __init__(self, requirement: Requirement, scope: Scope) -> None:
        self.requirement, self.scope = requirement, scope


class Editor(Protocol):
    """The transaction under way. Each method raises a Fault if what is asked cannot be done."""

    def resolve(self, text: str, types: tuple[str, ...]) -> str: ...

    def change(self, entity_id: str, name: str, op: str, value: Value) -> None: ...

    def create(self, type_name: str, fields: dict[str, Value]) -> str: ...

    def delete(self, entity_ids: Sequence[str]) -> None: ...

    def refresh(self) -> None:
        """Bring derived fields up to date."""


# `Scope.names` is the second argument, which a statement may write to.
Statement: TypeAlias = Callable[[Editor, dict[str, Value], Scope], None]


@dataclass(frozen=True, eq=False)
class Procedure:
    """A `do`, and what it may touch, with all that the actions which it calls may."""

    body: Statement
    reads: frozenset[str]
    # Each is a type and one of its fields.
    writes: frozenset[tuple[str, str]]
    creates: frozenset[str]
    deletes: frozenset[str]
    named_ids: frozenset[str]
    rolls: bool
    reads_now: bool
    depth: int

    def run(self, editor: Editor, scope: Scope, names: dict[str, Value]) -> None:
        self.body(editor, names, scope._replace(names=names))


@dataclass(frozen=True, eq=False)
class Action(Procedure):
    name: str
    description: str | None
    params: Mapping[str, Field]

    def require_param(self, name: str) -> Field:
        if name not in self.params:
            help = suggest(name, self.params) or "it takes none"
            raise Fault("bad-argument", f"{self.name} has no parameter {show(name)}", help)
        return self.params[name]

    def argument(self, name: str, given: Value, resolve: Resolve) -> Value:
        """The value of a parameter as statements see it. Null counts as not given."""
        param = self.require_param(name)
        if given is None:
            given = param.default
        if given is None and not param.nullable:
            raise Fault("bad-argument", f"{self.name} needs {show(name)}", f"call it as {self}")
        if param.kind == "ref" and type(given) is int:
            given = str(given)  # Order 1001 is order:1001.
        return param.load(param.store(given, resolve))

    def __str__(self) -> str:
        params = (f"{name}: {param.in_words}" for name, param in self.params.items())
        return f"{self.name}({', '.join(params)})"


@dataclass(frozen=True, eq=False)
class Trigger(Procedure):
    """`condition` is a rule whose check is the `when`."""

    condition: Rule

    @property
    def id(self) -> str:
        return self.condition.id


@dataclass(frozen=True, eq=False)
class Derivation:
    """How one field of one type gets its value."""

    entities: Glob
    field: Field
    operand: Operand

    @property
    def watches(self) -> list[Watch]:
        return [Watch(ID, (Only(self.entities),)), *self.operand.watches()]

    def updates(self, scope: Scope, stale: Collection[str | None]) -> dict[str, Entity]:
        """Those of the entities whose value is not what it should be, put right. None is all."""
        field, updated = self.field, dict[str, Entity]()
        evaluate = as_value_of(field, self.operand)
        named = (i for i in stale if i and self.entities.matches(i))
        for entity_id in matching(scope.after, self.entities) if None in stale else sorted(named):
            if (entity := scope.after.entity(entity_id)) is None:
                continue
            try:
                value = field.store(evaluate(scope.about(entity_id)), _of_type)
            except Fault as fault:
                message = f"{entity_id}.{field.name} cannot be derived: {fault.message}"
                raise Fault(fault.code, message) from None
            if not field.same(entity.get(field.name), value):
                updated[entity_id] = {**entity, field.name: value}
        return updated


def _of_type(reference: str, types: tuple[str, ...]) -> str:
    """In an import it may name a row that is yet to come, so only its form is checked."""
    if not is_id(reference) or (types and type_of(reference) not in types):
        raise Fault("wrong-type", f"{show(reference)} is no {' or '.join(types) or 'entity'}")
    return reference


def as_value_of(field: Field, operand: Operand) -> Evaluator:
    """For a set or a list it gives the members in order, and of an unset one none."""
    value = operand.evaluate
    if not field.is_many or isinstance(operand, Constant):
        return value
    return lambda scope: in_order(value(scope))

"""Turn an expression into the rule tree: its names, paths and literals here."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from typing import Any

from canonlog.compiler.binding.operands import OperandBinder, Typed
from canonlog.compiler.binding.types import bind_literal, types_matching
from canonlog.compiler.diagnostics import Fault, Invalid, suggest
from canonlog.compiler.documents import plain
from canonlog.compiler.fields import Field
from canonlog.compiler.language import functions, kinds, loops, operators
from canonlog.compiler.language.operators import require_bounded
from canonlog.compiler.language.source import Source, unsupported
from canonlog.compiler.rules.operands import (
    Attribute,
    Caller,
    Constant,
    Formula,
    Path,
    Subject,
    field_value,
)
from canonlog.compiler.rules.tree import Check, Evaluator, Operand, Scope
from canonlog.compiler.rules.watches import Everyone, Only, Watch
from canonlog.compiler.schema import Glob, id_of, type_of
from canonlog.compiler.state import ID
from canonlog.compiler.values import Ordered, Value, exact, in_order, is_number, nfc, show

# YAML's spellings, which an author who is writing YAML will use.
_WORDS = {"true": True, "false": False, "null": None}
_CALLER = {"by": None, "now": kinds.DATETIME, "operation": kinds.TEXT}
NOT_OF_ONE_STATE = ("before", "at_start", "changed", "roll", *_CALLER)
RESERVED = ("self", "by", "now", *_WORDS)


@dataclass(frozen=True)
class ExpressionBinder:
    """Turns expressions at one place in a source into nodes, and notes in `rule` what they read.

    Inside a loop or a `before()`, where names mean other things, a copy of it takes over.
    """

    rule: OperandBinder
    source: Source
    # Words that have no meaning here, each with the reason.
    barred: Mapping[str, str]
    subject: Glob | None = None
    locals: Mapping[str, Typed] = field(default_factory=dict)
    before: bool = False
    loops: int = 0
    # Shared with its copies: the names read, and each value outside any loop, by its text.
    names_read: set[str] = field(default_factory=set)
    parts: dict[str, Operand] = field(default_factory=dict)

    def check(self, node: ast.expr) -> Check:
        """Bind an expression as a check."""
        with self.source.at(node):
            return operators.bind_check(self, node)

    def value(self, node: ast.expr, like: kinds.Type = None) -> Typed:
        """Bind an expression as a value. A literal must be of the type `like`."""
        with self.source.at(node):
            bound = self._bind(node)
        if not (self.loops or self.before or isinstance(bound.operand, Constant)):
            self.parts.setdefault(self.source.written(node), bound.operand)
        return self.like(node, bound, like)

    def require(self, node: ast.expr, *wanted: Field) -> Typed:
        """Bind a value that must be of one of the types `wanted`."""
        bound = self.value(node)
        with self.source.at(node):
            kinds.require(bound.field, *wanted)
        return bound

    def like(self, node: ast.expr, bound: Typed, type: kinds.Type) -> Typed:
        """Read a literal as a value of a type. Anything else stays as it is."""
        if not isinstance(bound.operand, Constant) or (value := bound.operand.value) is None:
            return bound
        if type is None or type.kind in ("any", "duration"):
            return bound
        if type.is_many != isinstance(value, list):
            return bound
        with self.source.at(node):
            literal = bind_literal(value, type, self.rule.reference)
        return Typed(Constant(Ordered(literal) if type.is_many else literal), type)

    def earlier(self, node: ast.expr) -> Typed:
        """Bind what is inside `before()`."""
        self.rule.reads_before = True
        bound = replace(self, before=True).value(node)
        # Only by itself is a new `self` null. In `l.order == self` that would match every orphan.
        if isinstance(node, ast.Name) and node.id == "self":
            return Typed(Path((ID,), before=True), bound.field)
        return bound

    def link(self, node: ast.expr) -> Typed:
        """Bind a value that is only followed to another entity."""
        bound = self.value(node)
        # What is in a `before()` of its own is read as it was.
        if not self.before or isinstance(node, ast.Call):
            return bound
        text = self.source.written(node)
        if isinstance(path := bound.operand, Path) and path.fields != (ID,) and not path.anchor:
            return Typed(Attribute(text, Subject("self"), path.dotted, True, True), bound.field)
        if isinstance(bound.operand, Attribute):
            return Typed(replace(bound.operand, is_link=True), bound.field)
        return bound

    def formula(
        self, node: ast.expr, type: kinds.Type, closure: Evaluator, *inputs: Operand | Check
    ) -> Typed:
        """Make an operand of a closure and the nodes that it reads."""
        return Typed(Formula(self.source.written(node), inputs, closure), type)

    def allow(self, word: str) -> None:
        """Raise a Fault if `word` is barred here."""
        if word in self.barred:
            raise Fault("schema", f"{word} cannot be used here: {self.barred[word]}")

    def require_free(self, name: str) -> None:
        """Raise a Fault if `name` is reserved."""
        if name in RESERVED:
            raise Fault("schema", f"{name} already has a meaning", "choose another name")

    def type_named(self, node: ast.expr) -> str | None:
        """Give the type that a bare name ranges over, unless it names a set or a list."""
        if not isinstance(node, ast.Name) or node.id not in self.rule.type_names:
            return None
        if node.id in self.locals:
            return None if kinds.is_many(self.locals[node.id].field) else node.id
        fields = self.own_fields()
        return None if node.id in fields and kinds.is_many(fields[node.id]) else node.id

    def own_fields(self) -> dict[str, kinds.Type]:
        """Give the subject's fields, which bare names stand for."""
        schema = self.rule.schema
        types = types_matching(schema, self.subject) if self.subject else []
        return {name: f for each in types for name, f in schema.types[each].fields.items()}

    def field_of(self, holder: kinds.Type, name: str) -> kinds.Type:
        """Note that a field of a reference is read, and give its type."""
        if kinds.is_many(holder):
            help = f"go through its members, as in all(x.{name} for x in ...)"
            raise Fault("wrong-type", f"a set or a list has no field {show(name)}", help)
        kinds.require(holder, kinds.entity())
        return self.rule.read_field(self.types_of(holder), name)

    def types_of(self, reference: kinds.Type) -> tuple[str, ...]:
        """List the entity types that a reference may point to."""
        return (reference and reference.targets) or tuple(self.rule.schema.types)

    def subject_type(self) -> kinds.Type:
        """Give the type of `self`. Raises a Fault where there is none."""
        if self.subject is None:
            raise Fault("schema", "there is no self here", 'add "for": TYPE to a rule or a trigger')
        return kinds.entity(*types_matching(self.rule.schema, self.subject))

    def _bind(self, node: ast.expr) -> Typed:
        if operators.is_test(node):
            check = operators.bind_check(self, node)
            return self.formula(node, kinds.BOOL, check.holds, check)
        if bind := _BINDERS.get(type(node)):
            return bind(self, node)
        raise unsupported(node)

    def _constant(self, node: ast.Constant) -> Typed:
        value: Value = node.value
        if isinstance(value, float):
            value = _decimal(self.source.written(node), value)
        if is_number(value):
            require_bounded(exact(value))
        elif isinstance(value, str):
            value = _storable(value)
        elif value is not None and not isinstance(value, bool):
            raise unsupported(node)
        return Typed(Constant(value), kinds.of_value(value))

    def _name(self, node: ast.Name) -> Typed:
        name, fields = node.id, self.own_fields()
        self.names_read.add(name)
        if name in self.locals:
            return self.locals[name]
        if name in _WORDS:
            return Typed(Constant(_WORDS[name]), kinds.of_value(_WORDS[name]))
        if name == "self":
            self.rule.reads_self = True
            return Typed(Subject(name), self.subject_type())
        if name in _CALLER and (name in RESERVED or name not in fields):
            self.allow(name)
            self.rule.reads_caller = True
            self.rule.reads_now |= name == "now"
            return Typed(Caller(f"${name}"), _CALLER[name])
        if name in fields or (self.subject and not self.rule.schema.types):
            return Typed(
                Path((name,), before=self.before), self.field_of(self.subject_type(), name)
            )
        raise self._unknown(name)

    def _unknown(self, name: str) -> Fault:
        if name in self.rule.type_names:
            usage = f'write {name}["ID"] for one, or [x for x in {name}] for all'
            return Fault("unknown-field", f"{name} is a type, not a value", usage)
        help = suggest(name, [*filter(str.isidentifier, self.locals), *self.own_fields()])
        if self.subject:
            owner = type_of(self.subject.pattern)
            return Fault("unknown-field", f"{owner} has no field {show(name)}", help)
        help = help or 'a bare name is a field only where "for" says of which type'
        return Fault("unknown-field", f"there is nothing called {show(name)} here", help)

    def _attribute(self, node: ast.Attribute) -> Typed:
        return self._field(node, self.link(node.value), node.attr)

    def _field(self, node: ast.expr, holder: Typed, name: str) -> Typed:
        """Where it can be, a path is the very node that a structured check would have."""
        name, start = ID if name == "id" else nfc(name), holder.operand
        type = self.field_of(holder.field, name)
        if isinstance(start, Path) and start.fields == (ID,) and start.before == self.before:
            return Typed(Path((name,), start.anchor, self.before), type)
        if isinstance(start, Subject):
            return Typed(Path((name,), before=self.before), type)
        is_plain = isinstance(start, Path) and holder.field and ID not in start.fields
        if isinstance(start, Path) and is_plain and not (self.before or start.before):
            return Typed(Path((*start.fields, name), start.anchor, has_single_links=True), type)
        return Typed(Attribute(self.source.written(node), start, name, self.before), type)

    def _subscript(self, node: ast.Subscript) -> Typed:
        key = node.slice
        if type_name := self.type_named(node.value):
            return self._entity(node, type_name)
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            return self._field(node, self.link(node.value), _storable(key.value))
        items, collection = self.value(node.value)
        kinds.require_many(collection)
        place, _ = self.require(key, kinds.NUMBER)
        members, index = items.evaluate, place.evaluate
        member = kinds.member_of(collection)
        return self.formula(node, member, lambda s: _nth(members(s), index(s)), items, place)

    def _entity(self, node: ast.Subscript, type_name: str) -> Typed:
        """`clock["story"]`, which is null while there is no such entity."""
        type, before = kinds.entity(type_name), self.before
        key, _ = self.require(node.slice, kinds.TEXT, kinds.NUMBER, type)
        if isinstance(key, Constant):
            with self.source.at(node.slice):
                entity_id = self.rule.schema.require_id(_id_for(type_name, key.value) or "")
                return Typed(Path((ID,), self.rule.reference(entity_id, ()), before), type)

        def find(scope: Scope) -> Value:
            state = scope.before if before else scope.after
            return field_value(scope.schema, state, _id_for(type_name, key.evaluate(scope)), ID)

        route = Only(Glob(f"{type_name}:*")), Everyone()
        text = self.source.written(node)
        return Typed(Formula(text, (key,), find, (Watch(ID, route),), (route,), before), type)


_BINDERS: dict[type[ast.expr], Callable[[ExpressionBinder, Any], Typed]] = {
    ast.Constant: ExpressionBinder._constant,
    ast.Name: ExpressionBinder._name,
    ast.Attribute: ExpressionBinder._attribute,
    ast.Subscript: ExpressionBinder._subscript,
    ast.BinOp: operators.bind_arithmetic,
    ast.UnaryOp: operators.bind_signed,
    ast.BoolOp: operators.bind_and_or,
    ast.IfExp: operators.bind_choice,
    ast.List: operators.bind_list,
    ast.Tuple: operators.bind_list,
    ast.Set: operators.bind_list,
    ast.JoinedStr: operators.bind_template,
    ast.Call: functions.bind_call,
    ast.ListComp: loops.bind_comprehension,
    ast.GeneratorExp: loops.bind_comprehension,
}


def _decimal(written: str, parsed: float) -> Decimal:
    """The digits as they were written, of which a float may have lost some."""
    try:
        return Decimal(written if float(written) == parsed else repr(parsed))
    except (ValueError, InvalidOperation):
        return Decimal(repr(parsed))


def _storable(text: str) -> str:
    try:
        return str(plain(text))
    except Invalid as invalid:
        raise Fault("syntax", str(invalid)) from None


def _nth(items: Value, index: Value) -> Value:
    if not isinstance(items, list) or not is_number(index) or index != int(index):
        return None
    return in_order(items)[int(index)] if -len(items) <= index < len(items) else None


def _id_for(type_name: str, key: Value) -> str | None:
    return id_of(type_name, key) if isinstance(key, str) or is_number(key) else None

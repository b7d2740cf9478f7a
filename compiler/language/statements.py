"""Turn the statements of an action or a trigger into closures."""

import ast
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault, Invalid, suggest
from canonlog.compiler.fields import Field
from canonlog.compiler.language import kinds
from canonlog.compiler.language.expressions import ExpressionBinder
from canonlog.compiler.language.loops import bind_loop
from canonlog.compiler.language.operators import SIGNS, as_decimal, calculate
from canonlog.compiler.language.source import (
    called,
    conjuncts,
    names_in,
    sole_argument,
    unsupported,
)
from canonlog.compiler.rules.declarations import (
    Action,
    Condition,
    RequirementFailed,
    StateEditor,
    Statement,
    as_value_of,
)
from canonlog.compiler.rules.operands import Constant, Local, Subject, field_value
from canonlog.compiler.rules.tree import Evaluator, Operand, Scope
from canonlog.compiler.values import Value, in_order, members, nfc, show

_STEPS_PER_STATEMENT = 10

# A name that no author can write.
_CREATED = "the new entity"
_LOOPS = (ast.ListComp, ast.GeneratorExp)
_Store: TypeAlias = Callable[[StateEditor, Scope, Value], None]


@dataclass
class StatementBinder:
    """Binds one `do`, and notes what it writes, creates, deletes and calls."""

    expressions: ExpressionBinder
    # Gives an action by its name, or raises a Fault.
    find_action: Callable[[str], Action]
    writes: set[tuple[str, str]] = field(default_factory=set)
    creates: set[str] = field(default_factory=set)
    deletes: set[str] = field(default_factory=set)
    calls: list[Action] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    assigns: set[tuple[str, str, Value]] = field(default_factory=set)
    _outermost: list[ast.stmt] = field(default_factory=list)
    _assigned: dict[str, ast.Name] = field(default_factory=dict)

    def whole(self, nodes: list[ast.stmt]) -> Statement:
        """Bind all the statements as one."""
        self._bind_callees(nodes)
        self._outermost = nodes
        body = self._block(nodes)
        # A misspelt field would otherwise be a local name, and the action would quietly do nothing.
        for name, node in self._assigned.items():
            if name not in self.expressions.names_read:
                own = self.expressions.own_fields()
                help = suggest(name, own) or f"to set a field, write ENTITY.{name}"
                fault = Fault("unknown-field", f"{name} is given a value, and never used", help)
                raise self.expressions.source.mistake(node, fault)
        return body

    def _bind_callees(self, nodes: list[ast.stmt]) -> None:
        """Here the stack is shallow. A mistake is met again at the call, which can point at it."""
        for each in (each for node in nodes for each in ast.walk(node)):
            if isinstance(each, ast.Expr) and (name := called(each.value)):
                with suppress(Fault, Invalid):
                    self.find_action(name)

    def _block(self, nodes: list[ast.stmt]) -> Statement:
        statements = [self._statement(part) for node in nodes for part in _creation_first(node)]

        def run(editor: StateEditor, scope: Scope) -> None:
            assert scope.work
            scope.work.spend(_STEPS_PER_STATEMENT * len(statements))
            for statement in statements:
                statement(editor, scope)

        return run

    def _statement(self, node: ast.stmt) -> Statement:
        rule = self.expressions.rule
        read_before = len(rule.derived_read)
        with self.expressions.source.at(node):
            if (bind := _BINDERS.get(type(node))) is None:
                raise unsupported(node)
            statement = bind(self, node)
        if len(rule.derived_read) == read_before:
            return statement

        def run_on_fresh_values(editor: StateEditor, scope: Scope) -> None:
            editor.refresh()
            statement(editor, scope)

        return run_on_fresh_values

    def _pass(self, node: ast.Pass) -> Statement:
        return lambda editor, scope: None

    def _assert(self, node: ast.Assert) -> Statement:
        expressions = self.expressions
        message: Operand = Constant(expressions.source.written(node.test))
        if node.msg:
            message, _ = expressions.require(node.msg, kinds.TEXT)
        if isinstance(node.test, ast.Tuple):
            raise Fault("syntax", "this would always hold", 'write assert TEST, "MESSAGE"')
        loops = (each for each in ast.walk(node.test) if isinstance(each, _LOOPS))
        if any("roll" in names_in(loop) for loop in loops):
            help = "give the rolls a name first"
            raise Fault("schema", "a loop in an assert rolls no dice", help)
        parts: dict[str, Operand] = {}
        check = replace(expressions, loops=0, parts=parts).check(node.test)
        holds, text = check.holds, expressions.source.written(node.test)
        self.conditions.append(Condition(check, text, self._is_precondition(node)))

        def run(editor: StateEditor, scope: Scope) -> None:
            if not holds(scope):
                raise RequirementFailed(check, message, parts, scope)

        return run

    def _is_precondition(self, node: ast.Assert) -> bool:
        has_written = any(each.writes or each.creates or each.deletes for each in self.calls)
        if has_written or self.writes or self.creates or self.deletes:
            return False
        return node in self._outermost and names_in(node.test).isdisjoint(self._assigned)

    def _if(self, node: ast.If) -> Statement:
        check = self.expressions.check(node.test)
        self.conditions.append(Condition(check, self.expressions.source.written(node.test)))
        holds = check.holds
        yes, no = self._block(node.body), self._block(node.orelse)
        return lambda editor, scope: (yes if holds(scope) else no)(editor, scope)

    def _for(self, node: ast.For) -> Statement:
        """It goes through the collection as that was when the loop began."""
        if node.orelse:
            raise Fault("syntax", "a for takes no else")
        outer = self.expressions
        loop, self.expressions = bind_loop(outer, node.target, node.iter)
        body = self._block(node.body)
        self.expressions = replace(self.expressions, loops=outer.loops)
        if tests := self._narrowing(node):
            loop, _ = bind_loop(outer, node.target, node.iter, tests)

        def run(editor: StateEditor, scope: Scope) -> None:
            for row in loop.rows(scope):
                scope.names.update(row)
                body(editor, scope)

        return run

    def _narrowing(self, node: ast.For) -> list[ast.expr]:
        """The tests of an `if` that is a loop's whole body, where that cannot change them."""
        match node.body:
            case [ast.If(test, body, [])]:
                moving = set(self.expressions.rule.schema.derived_names)
                for each in (each for statement in body for each in ast.walk(statement)):
                    moving |= self._words_written(each)
                return [part for part in conjuncts(test) if not _words_in(part) & moving]
        return []

    def _words_written(self, node: ast.AST) -> set[str]:
        match node:
            case ast.Name(word, ast.Store()) | ast.Attribute(_, word, ast.Store()):
                return {word}
            case ast.Subscript(_, ast.Constant(str(word)), ast.Store()):
                return {word}
            case ast.Call(ast.Name(name)):
                return {word for a in self.calls if a.name == name for _, word in a.writes}
        return set()

    def _assign(self, node: ast.Assign) -> Statement:
        """As in Python, `a, b = b, a` reads every value before it sets any."""
        target, *others = node.targets
        if others:
            raise Fault("syntax", "assign to one thing at a time")
        targets, values = [target], [node.value]
        if isinstance(target, ast.Tuple):
            targets, values = target.elts, getattr(node.value, "elts", [])
            if len(targets) != len(values):
                raise Fault("syntax", "each thing that is set takes one value", "write a, b = x, y")
        bound = list(map(self._assignment, targets, values))

        def run(editor: StateEditor, scope: Scope) -> None:
            for store, value in [(store, read(scope)) for read, store in bound]:
                store(editor, scope, value)

        return run

    def _assignment(self, target: ast.expr, node: ast.expr) -> tuple[Evaluator, _Store]:
        if isinstance(target, ast.Name) and self._is_local(target.id):
            return self._assign_local(target, node)
        holder, written = self._place(target, _literal(node))
        value, name = self._argument(node, written), written.name
        return value, lambda editor, scope, new: editor.change(holder(scope), name, "set", new)

    def _assign_local(self, target: ast.Name, node: ast.expr) -> tuple[Evaluator, _Store]:
        operand, type = self.expressions.value(node)
        name, value = target.id, operand.evaluate
        self.expressions.require_free(name)
        if earlier := self.expressions.locals.get(name):
            kinds.require_alike(kinds.untargeted(earlier.field), type)
            type = kinds.either(earlier.field, type) if type else earlier.field
        self._assigned.setdefault(name, target)
        self._give_name(name, type, operand.find(Local))
        if isinstance(node, ast.Name) and node.id == _CREATED:
            self.expressions.names_read.add(name)  # The statement has done something already.
        return value, lambda editor, scope, new: scope.names.update({name: new})

    def _update(self, node: ast.AugAssign) -> Statement:
        if (sign := SIGNS.get(type(node.op))) is None:
            raise unsupported(node.op)
        if isinstance(node.target, ast.Name) and self._is_local(node.target.id):
            left = ast.copy_location(ast.Name(node.target.id), node.target)
            whole = ast.copy_location(ast.BinOp(left, node.op, node.value), node)
            return self._assign(ast.Assign([node.target], whole))
        holder, written = self._place(node.target, ...)
        name = written.name
        bound = self.expressions.value(node.value)
        if written.is_many:
            like = written if kinds.is_many(bound.field) else written.member
            bound = self.expressions.like(node.value, bound, like)
            kinds.require_alike(like, bound.field)
        kinds.require_alike(written, kinds.of_arithmetic(sign, written, bound.field))
        value = bound.operand.evaluate

        def run(editor: StateEditor, scope: Scope) -> None:
            entity_id, amount = holder(scope), value(scope)
            old = scope.paid(field_value(scope.schema, scope.after, entity_id, name))
            is_many = written.is_many or isinstance(amount if old is None else old, list)
            if is_many and sign in ("+", "-"):
                op = "append" if sign == "+" else "remove"
                return editor.change(entity_id, name, op, in_order(amount))
            if (new := as_decimal(calculate(sign, old, amount))) is None:
                message = f"{entity_id}.{name} is {show(old)}, and cannot {sign}= {show(amount)}"
                raise Fault("wrong-type", message, "give it a default" if old is None else None)
            return editor.change(entity_id, name, "set", new)

        return run

    def _call(self, node: ast.Expr) -> Statement:
        if not isinstance(call := node.value, ast.Call):
            help = "to set a field, write one =" if isinstance(call, ast.Compare) else None
            raise Fault("syntax", "a value by itself does nothing", help)
        if called(call) == "create":
            return self._creation(call)
        if called(call) == "delete":
            return self._deletion(sole_argument(call))
        if (name := called(call)) is None:
            help = "there are no methods: add to a set with +=, and take from it with -="
            raise Fault("syntax", "only an action, create or delete can be called", help)
        return self._action_call(self.find_action(name), call)

    def _action_call(self, action: Action, node: ast.Call) -> Statement:
        if len(node.args) > len(action.params):
            raise Fault("bad-argument", f"too many arguments for {action}")
        written = dict(zip(action.params, node.args, strict=False))
        written |= self._keywords(node, written, action.require_param)
        given = {name: self._argument(each, action.params[name]) for name, each in written.items()}
        for name in action.params.keys() - given.keys():
            action.argument(name, None, self.expressions.rule.reference)
        self.calls.append(action)
        self.conditions += (Condition(each.check, each.text) for each in action.conditions)

        def run(editor: StateEditor, scope: Scope) -> None:
            passed = {name: value(scope) for name, value in given.items()}
            arguments = {
                name: action.argument(name, passed.get(name), editor.resolve)
                for name in action.params
            }
            action.run(editor, scope.about(None), arguments)

        return run

    def _creation(self, node: ast.Call) -> Statement:
        schema = self.expressions.rule.schema
        match node.args:
            case [ast.Name(type_name) | ast.Constant(str(type_name))]:
                schema.require_id(f"{type_name}:x")
            case _:
                raise Fault("syntax", "write create(TYPE, field=value, ...)")

        def declared(name: str) -> Field:
            if name == "id":
                return Field(name, "any")
            return schema.require_field(f"{type_name}:*", name).require_writable()

        written = self._keywords(node, {}, declared)
        given = {name: self._argument(each, declared(name)) for name, each in written.items()}
        self.creates.add(type_name)
        self.assigns.update((type_name, name, _literal(each)) for name, each in written.items())
        self._give_name(_CREATED, kinds.entity(type_name))

        def run(editor: StateEditor, scope: Scope) -> None:
            fields = {name: value(scope) for name, value in given.items()}
            scope.names[_CREATED] = editor.create(type_name, fields)

        return run

    def _deletion(self, node: ast.expr) -> Statement:
        operand, type = self.expressions.value(node)
        type = kinds.member_of(type)
        kinds.require(type, kinds.entity())
        self.deletes.update(self.expressions.types_of(type))
        doomed = operand.evaluate
        return lambda editor, scope: editor.delete(members(doomed(scope)))

    def _keywords(
        self, node: ast.Call, taken: Mapping[str, object], require: Callable[[str], Field]
    ) -> dict[str, ast.expr]:
        written: dict[str, ast.expr] = {}
        for keyword in node.keywords:
            with self.expressions.source.at(keyword):
                if keyword.arg is None:
                    raise Fault("syntax", "** is not part of this language")
                if keyword.arg in taken or keyword.arg in written:
                    raise Fault("syntax", f"{keyword.arg} is given twice")
                written[require(keyword.arg).name] = keyword.value
        return written

    def _argument(self, node: ast.expr, wanted: Field) -> Evaluator:
        """A value that is to be stored in a field, or passed as a parameter."""
        operand, type = self.expressions.value(node, wanted)
        with self.expressions.source.at(node):
            kinds.require_alike(type, wanted)
        return as_value_of(wanted, operand)

    def _place(self, node: ast.expr, value: Value) -> tuple[Callable[[Scope], str], Field]:
        """The entity and the field that are assigned to."""
        expressions = self.expressions
        with expressions.source.at(node):
            match node:
                case ast.Name(name):
                    holder = Typed(Subject("self"), expressions.subject_type())
                case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                    holder = expressions.value(owner)
                case _:
                    raise Fault("syntax", "only a field or a name can be assigned to")
            name = nfc(name)
            if name == "id":
                raise Fault("schema", "an ID never changes")
            written = expressions.field_of(holder.field, name) or Field(name, "any")
            written.require_writable()
        for type_name in expressions.types_of(holder.field):
            self.writes.add((type_name, name))
            self.assigns.add((type_name, name, value))
        text, find = expressions.source.written(node), holder.operand.evaluate

        def entity_id(scope: Scope) -> str:
            found = find(scope)
            if isinstance(found, str) and scope.after.entity(found) is not None:
                return found
            message = f"{text} cannot be set, because {show(found)} is no entity"
            raise Fault("unknown-object", message, "test for it first, with if or assert")

        return entity_id, replace(written, name=name)

    def _is_local(self, name: str) -> bool:
        """In a trigger, a bare name is first of all a field."""
        if name in self.expressions.locals or self.expressions.subject is None:
            return True
        is_open = not self.expressions.rule.schema.types
        return not is_open and name not in self.expressions.own_fields()

    def _give_name(self, name: str, type: kinds.Type, inputs: Sequence[Local] = ()) -> None:
        follows = dict.fromkeys(word for each in inputs for word in (each.text, *each.follows))
        locals = {**self.expressions.locals, name: Typed(Local(name, follows=tuple(follows)), type)}
        self.expressions = replace(self.expressions, locals=locals)


_BINDERS: dict[type[ast.stmt], Callable[[StatementBinder, Any], Statement]] = {
    ast.Pass: StatementBinder._pass,
    ast.Assert: StatementBinder._assert,
    ast.If: StatementBinder._if,
    ast.For: StatementBinder._for,
    ast.Assign: StatementBinder._assign,
    ast.AugAssign: StatementBinder._update,
    ast.Expr: StatementBinder._call,
}


def _creation_first(node: ast.stmt) -> list[ast.stmt]:
    """`order.refund = create(...)` as two statements, since an expression changes nothing."""
    if not isinstance(node, ast.Assign | ast.AugAssign) or called(node.value) != "create":
        return [node]
    rest = copy(node)
    rest.value = ast.copy_location(ast.Name(_CREATED), node.value)
    return [ast.copy_location(ast.Expr(node.value), node), rest]


def _literal(node: ast.expr) -> Value:
    return node.value if isinstance(node, ast.Constant) else ...


def _words_in(node: ast.expr) -> set[str]:
    fields = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    keys = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
    return names_in(node) | fields | set(map(str, keys))

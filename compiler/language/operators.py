"""Bind the operators that make a value of other values."""

import ast
from functools import reduce
from typing import TYPE_CHECKING

from canonlog.compiler.arithmetic import calculate, joined, settled
from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.language import kinds
from canonlog.compiler.language.source import unsupported
from canonlog.compiler.rules.checks import Check
from canonlog.compiler.rules.loops import flat
from canonlog.compiler.rules.operands import Constant, Evaluator, Operand
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.values import Ordered, Value, in_order, show

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder, Names

SIGNS: dict[type[ast.operator], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip


def bind_arithmetic(binder: "ExpressionBinder", node: ast.BinOp, names: "Names") -> Typed:
    exactly, inputs, type = _term(binder, node, names)
    return binder.formula(node, type, lambda scope: settled(exactly(scope)), *inputs)


def _term(
    binder: "ExpressionBinder", node: ast.expr, names: "Names"
) -> tuple[Evaluator, list[Operand], kinds.Type]:
    """Within one formula nothing is rounded."""
    if not isinstance(node, ast.BinOp):
        operand, type = binder.value(node, names)
        return operand.evaluate, [operand], type
    left, first, a = _term(binder, node.left, names)
    right, second, b = _term(binder, node.right, names)
    with binder.source.at(node):
        if (sign := SIGNS.get(node.op.__class__)) is None:
            raise unsupported(node.op)
        type = kinds.of_arithmetic(sign, a, b)
    return lambda scope: calculate(sign, left(scope), right(scope)), first + second, type


def bind_signed(binder: "ExpressionBinder", node: ast.UnaryOp, names: "Names") -> Typed:
    if isinstance(node.op, ast.Invert):
        raise unsupported(node.op)
    operand, type = binder.value(node.operand, names)
    kinds.require(type, kinds.NUMBER, kinds.DURATION)
    factor, value = -1 if isinstance(node.op, ast.USub) else 1, operand.evaluate
    type = type and (type if type.kind == "duration" else kinds.NUMBER)
    if isinstance(operand, Constant):
        return Typed(Constant(calculate("*", operand.value, factor)), type)
    return binder.formula(node, type, lambda s: calculate("*", value(s), factor), operand)


def bind_and_or(binder: "ExpressionBinder", node: ast.BoolOp, names: "Names") -> Typed:
    """`a or b` and `a and b` as values, which are one of their parts."""
    parts = [binder.value(part, names) for part in node.values]
    *leading, last = [part.operand.evaluate for part in parts]
    decisive = isinstance(node.op, ast.Or)

    def decide(scope: Scope) -> Value:
        for part in leading:
            if bool(value := part(scope)) == decisive:
                return value
        return last(scope)

    return binder.formula(node, _common_type(parts), decide, *(part.operand for part in parts))


def bind_choice(binder: "ExpressionBinder", node: ast.IfExp, names: "Names") -> Typed:
    test = binder.check(node.test, names)
    parts = [binder.value(part, names) for part in (node.body, node.orelse)]
    holds, (yes, no) = test.holds, [part.operand.evaluate for part in parts]
    inputs: list[Operand | Check] = [test, *(part.operand for part in parts)]
    return binder.formula(
        node, _common_type(parts), lambda s: yes(s) if holds(s) else no(s), *inputs
    )


def bind_list(
    binder: "ExpressionBinder", node: ast.List | ast.Tuple | ast.Set, names: "Names"
) -> Typed:
    parts = [binder.value(member, names) for member in node.elts]
    if any(kinds.is_many(part.field) for part in parts):
        raise Fault("wrong-type", "a list cannot hold another", "join two with +")
    type, operands = kinds.list_of(_common_type(parts)), [part.operand for part in parts]
    constants = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(parts):
        return Typed(Constant(Ordered(constants)), type)
    members = [operand.evaluate for operand in operands]
    return binder.formula(node, type, lambda s: flat(each(s) for each in members), *operands)


def bind_template(binder: "ExpressionBinder", node: ast.JoinedStr, names: "Names") -> Typed:
    operands = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            if part.format_spec or part.conversion >= 0:
                raise Fault("syntax", "a value in an f-string takes no ! and no :")
            part = part.value
        operands.append(binder.value(part, names).operand)
    pieces = [operand.evaluate for operand in operands]
    return binder.formula(
        node, kinds.TEXT, lambda s: joined([_as_text(piece(s)) for piece in pieces]), *operands
    )


def _common_type(parts: list[Typed]) -> kinds.Type:
    """Null is a value of any type."""
    types = [part.field for part in parts if part.operand != Constant(None)]
    return reduce(kinds.either, types) if types else None


def _as_text(value: Value) -> str:
    if isinstance(value, list):
        return joined([f", {_as_text(member)}" for member in in_order(value)]).removeprefix(", ")
    return value if isinstance(value, str) else "" if value is None else show(value, 1000)

"""Bind the operators: comparisons, `and`, `or` and `not` as checks, and the rest as values."""

import ast
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.language import kinds, loops
from canonlog.compiler.language.arithmetic import as_decimal, calculate, join_texts
from canonlog.compiler.language.source import called, sole_argument, unsupported
from canonlog.compiler.rules.aggregates import flat_list
from canonlog.compiler.rules.checks import (
    Among,
    Combination,
    Contains,
    Equals,
    Inequality,
    Not,
    Truthy,
)
from canonlog.compiler.rules.operands import Constant, Path
from canonlog.compiler.rules.steps import Unchanged
from canonlog.compiler.rules.tree import Check, Evaluator, Operand, Scope
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.values import Ordered, Value, in_order, show

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder, Namespace

# Each sign, and the one that says the same with its sides swapped.
_ORDERS: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Lt: ("<", ">"),
    ast.LtE: ("<=", ">="),
    ast.Gt: (">", "<"),
    ast.GtE: (">=", "<="),
}
TESTS = ("changed", "all", "any")


def is_test(node: ast.expr) -> bool:
    """Whether an expression's value is always true or false."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare) or called(node) in TESTS


def bind_check(binder: "ExpressionBinder", node: ast.expr, names: "Namespace") -> Check:
    """Bind a comparison, `and`, `or`, `not`, or the truth of a value."""
    match node:
        case ast.UnaryOp(ast.Not(), negated):
            return Not(binder.check(negated, names))
        case ast.BoolOp(op, values):
            parts = tuple(binder.check(part, names) for part in values)
            return Combination(parts, needs_all=isinstance(op, ast.And))
        case ast.Compare():
            return _chain(binder, node, names)
        case ast.Call(ast.Name("changed")):
            return _changed(binder, sole_argument(node), names)
        case ast.Call(ast.Name("all" | "any")):
            return loops.bind_quantifier(binder, node, names)
    operand, type = binder.value(node, names)
    is_bool = kinds.family(type) == kinds.family(kinds.BOOL)
    return Equals(operand, Constant(True), True) if is_bool else Truthy(operand)


def _chain(binder: "ExpressionBinder", node: ast.Compare, names: "Namespace") -> Check:
    """`a < b < c` is two comparisons."""
    # Each of these is worked out twice, which must neither roll again nor multiply.
    for part in (part for middle in node.comparators[:-1] for part in ast.walk(middle)):
        if isinstance(part, ast.Call) and called(part) == "roll":
            raise Fault("schema", "these dice would be rolled twice", "give the roll a name first")
        if isinstance(part, ast.Compare) and len(part.ops) > 1:
            raise Fault("schema", "a chain of comparisons is inside another", "join them with and")
    sides = [binder.value(side, names) for side in (node.left, *node.comparators)]
    pairs = pairwise(zip((node.left, *node.comparators), sides, strict=True))
    checks = tuple(_compare(binder, op, *pair) for op, pair in zip(node.ops, pairs, strict=True))
    return checks[0] if len(checks) == 1 else Combination(checks, needs_all=True)


def _compare(
    binder: "ExpressionBinder",
    op: ast.cmpop,
    left: tuple[ast.expr, Typed],
    right: tuple[ast.expr, Typed],
) -> Check:
    if isinstance(op, ast.In | ast.NotIn):
        with binder.source.at(right[0]):
            kinds.require_many(right[1].field)
        member = binder.like(*left, kinds.member_of(right[1].field))
        collection = binder.like(*right, member.field and kinds.list_of(member.field))
        kinds.require_alike(member.field, kinds.member_of(collection.field))
        if isinstance(collection.operand, Path):
            return Contains(collection.operand, member.operand, isinstance(op, ast.In))
        return Among(member.operand, collection.operand, isinstance(op, ast.In))

    # A diagnostic speaks of its first operand, which should be the one that can be mended.
    is_swapped = isinstance(left[1].operand, Constant)
    left, right = (right, left) if is_swapped else (left, right)
    a, b = left[1], binder.like(*right, _for_literal(left[1].field, op))
    if signs := _ORDERS.get(type(op)):
        kinds.require_order(a.field, b.field)
        return Inequality(a.operand, b.operand, signs[is_swapped])
    kinds.require_alike(a.field, b.field)
    return Equals(a.operand, b.operand, isinstance(op, ast.Eq | ast.Is))


def _for_literal(field: kinds.Type, op: ast.cmpop) -> kinds.Type:
    """A bound need not be one of an enum's values."""
    return None if field and field.kind == "enum" and type(op) in _ORDERS else field


def _changed(binder: "ExpressionBinder", node: ast.expr, names: "Namespace") -> Check:
    binder.allow("changed")
    if names.before:
        raise Fault("schema", "changed reads both states, so it cannot be inside before()")
    binder.rule.reads_before = binder.rule.judged_each_change = True
    if isinstance(node, ast.Name) and node.id == "self":
        binder.subject_type(names)
        return Not(Unchanged(Path((ANY_FIELD,))))
    later, _ = binder.value(node, names)
    if isinstance(later, Path) and len(later.fields) == 1:
        return Not(Unchanged(later))
    return Equals(later, binder.earlier(node, names).operand, False)


SIGNS: dict[type[ast.operator], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip


def bind_arithmetic(binder: "ExpressionBinder", node: ast.BinOp, names: "Namespace") -> Typed:
    """Bind `a + b` and the like."""
    exactly, inputs, type = _term(binder, node, names)
    return binder.formula(node, type, lambda scope: as_decimal(exactly(scope)), *inputs)


def _term(
    binder: "ExpressionBinder", node: ast.expr, names: "Namespace"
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


def bind_signed(binder: "ExpressionBinder", node: ast.UnaryOp, names: "Namespace") -> Typed:
    """Bind `-a` or `+a`."""
    if isinstance(node.op, ast.Invert):
        raise unsupported(node.op)
    operand, type = binder.value(node.operand, names)
    kinds.require(type, kinds.NUMBER, kinds.DURATION)
    factor, value = -1 if isinstance(node.op, ast.USub) else 1, operand.evaluate
    type = type and (type if type.kind == "duration" else kinds.NUMBER)
    if isinstance(operand, Constant):
        return Typed(Constant(calculate("*", operand.value, factor)), type)
    return binder.formula(node, type, lambda s: calculate("*", value(s), factor), operand)


def bind_and_or(binder: "ExpressionBinder", node: ast.BoolOp, names: "Namespace") -> Typed:
    """Bind `a or b` or `a and b` as a value, which is one of its parts."""
    parts = [binder.value(part, names) for part in node.values]
    *leading, last = [part.operand.evaluate for part in parts]
    decisive = isinstance(node.op, ast.Or)

    def decide(scope: Scope) -> Value:
        for part in leading:
            if bool(value := part(scope)) == decisive:
                return value
        return last(scope)

    return binder.formula(node, _common_type(parts), decide, *(part.operand for part in parts))


def bind_choice(binder: "ExpressionBinder", node: ast.IfExp, names: "Namespace") -> Typed:
    """Bind `a if test else b`."""
    test = binder.check(node.test, names)
    parts = [binder.value(part, names) for part in (node.body, node.orelse)]
    holds, (yes, no) = test.holds, [part.operand.evaluate for part in parts]
    inputs: list[Operand | Check] = [test, *(part.operand for part in parts)]
    return binder.formula(
        node, _common_type(parts), lambda s: yes(s) if holds(s) else no(s), *inputs
    )


def bind_list(
    binder: "ExpressionBinder", node: ast.List | ast.Tuple | ast.Set, names: "Namespace"
) -> Typed:
    """Bind `[a, b]`, in any kind of brackets."""
    parts = [binder.value(member, names) for member in node.elts]
    if any(kinds.is_many(part.field) for part in parts):
        raise Fault("wrong-type", "a list cannot hold another", "join two with +")
    type, operands = kinds.list_of(_common_type(parts)), [part.operand for part in parts]
    constants = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(parts):
        return Typed(Constant(Ordered(constants)), type)
    members = [operand.evaluate for operand in operands]
    return binder.formula(node, type, lambda s: flat_list(each(s) for each in members), *operands)


def bind_template(binder: "ExpressionBinder", node: ast.JoinedStr, names: "Namespace") -> Typed:
    """Bind an f-string."""
    operands = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            if part.format_spec or part.conversion >= 0:
                raise Fault("syntax", "a value in an f-string takes no ! and no :")
            part = part.value
        operands.append(binder.value(part, names).operand)
    pieces = [operand.evaluate for operand in operands]
    return binder.formula(
        node, kinds.TEXT, lambda s: join_texts([_as_text(piece(s)) for piece in pieces]), *operands
    )


def _common_type(parts: list[Typed]) -> kinds.Type:
    """Null is a value of any type."""
    types = [part.field for part in parts if part.operand != Constant(None)]
    return reduce(kinds.either, types) if types else None


def _as_text(value: Value) -> str:
    if isinstance(value, list):
        return join_texts([f", {_as_text(member)}" for member in in_order(value)]).removeprefix(
            ", "
        )
    return value if isinstance(value, str) else "" if value is None else show(value, 1000)

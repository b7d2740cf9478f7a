"""Bind an expression as a check: comparisons, `and`, `or`, `not`, and the truth of a value."""

import ast
from itertools import pairwise
from typing import TYPE_CHECKING

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.language import kinds, loops
from canonlog.compiler.language.source import called, sole_argument
from canonlog.compiler.rules.checks import (
    Among,
    Check,
    Combination,
    Comparison,
    Contains,
    Equals,
    Not,
    Truthy,
)
from canonlog.compiler.rules.operands import Constant, Path
from canonlog.compiler.rules.steps import Unchanged
from canonlog.compiler.rules.watches import ANY_FIELD

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder, Names

# Each sign, and the one that says the same with its sides swapped.
_ORDERS: dict[type[ast.cmpop], tuple[str, str]] = {
    ast.Lt: ("<", ">"),
    ast.LtE: ("<=", ">="),
    ast.Gt: (">", "<"),
    ast.GtE: (">=", "<="),
}
TESTS = ("changed", "all", "any")


def is_test(node: ast.expr) -> bool:
    """Whether its value is always true or false."""
    if isinstance(node, ast.UnaryOp):
        return isinstance(node.op, ast.Not)
    return isinstance(node, ast.Compare) or called(node) in TESTS


def bind_check(binder: "ExpressionBinder", node: ast.expr, names: "Names") -> Check:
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


def _chain(binder: "ExpressionBinder", node: ast.Compare, names: "Names") -> Check:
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
        return Comparison(a.operand, b.operand, signs[is_swapped])
    kinds.require_alike(a.field, b.field)
    return Equals(a.operand, b.operand, isinstance(op, ast.Eq | ast.Is))


def _for_literal(field: kinds.Type, op: ast.cmpop) -> kinds.Type:
    """A bound need not be one of an enum's values."""
    return None if field and field.kind == "enum" and type(op) in _ORDERS else field


def _changed(binder: "ExpressionBinder", node: ast.expr, names: "Names") -> Check:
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

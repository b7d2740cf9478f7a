"""The operators: how each is bound, and what arithmetic makes of its values."""

import ast
import operator
from collections.abc import Callable
from datetime import timedelta
from decimal import Context, Decimal
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.documents import MAX_TEXT, MAX_VALUES
from canonlog.compiler.language import kinds, loops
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
    all_of,
)
from canonlog.compiler.rules.operands import Constant, Path
from canonlog.compiler.rules.steps import Unchanged
from canonlog.compiler.rules.tree import Check, Evaluator, Operand, Scope
from canonlog.compiler.rules.watches import ANY_FIELD
from canonlog.compiler.values import (
    Number,
    Ordered,
    Value,
    add,
    as_datetime,
    exact,
    in_order,
    is_number,
    multiply,
    shifted,
    show,
    subtract,
    without,
)

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder

_Side: TypeAlias = tuple[ast.expr, Typed]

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


def bind_check(binder: "ExpressionBinder", node: ast.expr) -> Check:
    """Bind a comparison, `and`, `or`, `not`, or the truth of a value."""
    match node:
        case ast.UnaryOp(ast.Not(), negated):
            return Not(binder.check(negated))
        case ast.BoolOp(op, values):
            parts = tuple(binder.check(part) for part in values)
            return Combination(parts, needs_all=isinstance(op, ast.And))
        case ast.Compare():
            return _chain(binder, node)
        case ast.Call(ast.Name("changed")):
            return _changed(binder, sole_argument(node))
        case ast.Call(ast.Name("all" | "any")):
            return loops.bind_quantifier(binder, node)
    operand, type = binder.value(node)
    is_bool = kinds.family(type) == kinds.family(kinds.BOOL)
    return Equals(operand, Constant(True)) if is_bool else Truthy(operand)


def _chain(binder: "ExpressionBinder", node: ast.Compare) -> Check:
    """`a < b < c` is two comparisons."""
    # Each of these is worked out twice, which must neither roll again nor multiply.
    for part in (part for middle in node.comparators[:-1] for part in ast.walk(middle)):
        if isinstance(part, ast.Call) and called(part) == "roll":
            raise Fault("schema", "these dice would be rolled twice", "give the roll a name first")
        if isinstance(part, ast.Compare) and len(part.ops) > 1:
            raise Fault("schema", "a chain of comparisons is inside another", "join them with and")
    sides = [binder.value(side) for side in (node.left, *node.comparators)]
    pairs = pairwise(zip((node.left, *node.comparators), sides, strict=True))
    return all_of([_compare(binder, op, *pair) for op, pair in zip(node.ops, pairs, strict=True)])


def _compare(binder: "ExpressionBinder", op: ast.cmpop, left: _Side, right: _Side) -> Check:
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
    a, signs = left[1], _ORDERS.get(type(op))
    # A bound need not be one of an enum's values.
    b = binder.like(*right, None if signs and a.field and a.field.kind == "enum" else a.field)
    if signs:
        kinds.require_order(a.field, b.field)
        return Inequality(a.operand, b.operand, signs[is_swapped])
    kinds.require_alike(a.field, b.field)
    return Equals(a.operand, b.operand, isinstance(op, ast.Eq | ast.Is))


def _changed(binder: "ExpressionBinder", node: ast.expr) -> Check:
    binder.allow("changed")
    if binder.before:
        raise Fault("schema", "changed reads both states, so it cannot be inside before()")
    binder.rule.reads_before = binder.rule.judged_each_change = True
    if isinstance(node, ast.Name) and node.id == "self":
        binder.subject_type()
        return Not(Unchanged(Path((ANY_FIELD,))))
    later, _ = binder.value(node)
    if isinstance(later, Path) and len(later.fields) == 1:
        return Not(Unchanged(later))
    return Equals(later, binder.earlier(node).operand, positive=False)


SIGNS: dict[type[ast.operator], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip


def bind_arithmetic(binder: "ExpressionBinder", node: ast.BinOp) -> Typed:
    """Bind `a + b` and the like."""
    exactly, inputs, type = _term(binder, node)
    return binder.formula(node, type, lambda scope: as_decimal(exactly(scope)), *inputs)


def _term(
    binder: "ExpressionBinder", node: ast.expr
) -> tuple[Evaluator, list[Operand], kinds.Type]:
    """Within one formula nothing is rounded."""
    if not isinstance(node, ast.BinOp):
        operand, type = binder.value(node)
        return operand.evaluate, [operand], type
    left, first, a = _term(binder, node.left)
    right, second, b = _term(binder, node.right)
    with binder.source.at(node):
        if (sign := SIGNS.get(node.op.__class__)) is None:
            raise unsupported(node.op)
        type = kinds.of_arithmetic(sign, a, b)
    return lambda scope: calculate(sign, left(scope), right(scope)), first + second, type


def bind_signed(binder: "ExpressionBinder", node: ast.UnaryOp) -> Typed:
    """Bind `-a` or `+a`."""
    if isinstance(node.op, ast.Invert):
        raise unsupported(node.op)
    operand, type = binder.value(node.operand)
    kinds.require(type, kinds.NUMBER, kinds.DURATION)
    factor, value = -1 if isinstance(node.op, ast.USub) else 1, operand.evaluate
    type = type and (type if type.kind == "duration" else kinds.NUMBER)
    if isinstance(operand, Constant):
        return Typed(Constant(calculate("*", operand.value, factor)), type)
    return binder.formula(node, type, lambda s: calculate("*", value(s), factor), operand)


def bind_and_or(binder: "ExpressionBinder", node: ast.BoolOp) -> Typed:
    """Bind `a or b` or `a and b` as a value, which is one of its parts."""
    parts = [binder.value(part) for part in node.values]
    *leading, last = [part.operand.evaluate for part in parts]
    decisive = isinstance(node.op, ast.Or)

    def decide(scope: Scope) -> Value:
        for part in leading:
            if bool(value := part(scope)) == decisive:
                return value
        return last(scope)

    return binder.formula(node, _common_type(parts), decide, *(part.operand for part in parts))


def bind_choice(binder: "ExpressionBinder", node: ast.IfExp) -> Typed:
    """Bind `a if test else b`."""
    test = binder.check(node.test)
    parts = [binder.value(part) for part in (node.body, node.orelse)]
    holds, (yes, no) = test.holds, [part.operand.evaluate for part in parts]
    inputs: list[Operand | Check] = [test, *(part.operand for part in parts)]
    return binder.formula(
        node, _common_type(parts), lambda s: yes(s) if holds(s) else no(s), *inputs
    )


def bind_list(binder: "ExpressionBinder", node: ast.List | ast.Tuple | ast.Set) -> Typed:
    """Bind `[a, b]`, in any kind of brackets."""
    parts = [binder.value(member) for member in node.elts]
    if any(kinds.is_many(part.field) for part in parts):
        raise Fault("wrong-type", "a list cannot hold another", "join two with +")
    type, operands = kinds.list_of(_common_type(parts)), [part.operand for part in parts]
    constants = [operand.value for operand in operands if isinstance(operand, Constant)]
    if len(constants) == len(parts):
        return Typed(Constant(Ordered(constants)), type)
    members = [operand.evaluate for operand in operands]
    return binder.formula(node, type, lambda s: flat_list(each(s) for each in members), *operands)


def bind_template(binder: "ExpressionBinder", node: ast.JoinedStr) -> Typed:
    """Bind an f-string."""
    operands = []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            if part.format_spec or part.conversion >= 0:
                raise Fault("syntax", "a value in an f-string takes no ! and no :")
            part = part.value
        operands.append(binder.value(part).operand)
    pieces = [operand.evaluate for operand in operands]
    return binder.formula(
        node, kinds.TEXT, lambda s: _join_texts([_as_text(piece(s)) for piece in pieces]), *operands
    )


def _common_type(parts: list[Typed]) -> kinds.Type:
    """Null is a value of any type."""
    types = [part.field for part in parts if part.operand != Constant(None)]
    return reduce(kinds.either, types) if types else None


def _as_text(value: Value) -> str:
    if isinstance(value, list):
        texts = [f", {_as_text(member)}" for member in in_order(value)]
        return _join_texts(texts).removeprefix(", ")
    return value if isinstance(value, str) else "" if value is None else show(value, 1000)


MAX_DIGITS = 400
# Of a result, such as a third, that no decimal holds.
_ROUNDED_DIGITS = 28

_LARGEST = 10**MAX_DIGITS
_MICROSECOND = timedelta(microseconds=1)
_WITHOUT_LOSS = {"+": add, "-": subtract, "*": multiply}
_ON_FRACTIONS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def calculate(sign: str, a: Value, b: Value) -> Value:
    """Apply a sign, or give null. A quotient stays a fraction, so that `10 / 3 * 3` is 10."""
    if is_number(a) and is_number(b) and sign in _WITHOUT_LOSS:
        return require_bounded(_WITHOUT_LOSS[sign](exact(a), exact(b)))
    if (x := _fraction(a)) is not None and (y := _fraction(b)) is not None:
        return require_bounded(_ON_FRACTIONS[sign](x, y)) if y or sign in _WITHOUT_LOSS else None
    if isinstance(a, list) or (a is None and isinstance(b, list)):
        return _of_collections(sign, in_order(a), in_order(b))
    if isinstance(a, timedelta) or isinstance(b, timedelta):
        return _with_duration(sign, a, b)
    if isinstance(a, str) and isinstance(b, str):
        return _of_texts(sign, a, b)
    return None


def as_decimal(value: Value) -> Value:
    """Turn a fraction into a decimal: exact if one can hold it, and otherwise rounded."""
    if not isinstance(value, Fraction):
        return value
    if value.denominator == 1:
        return value.numerator
    is_finite = pow(10, value.denominator.bit_length(), value.denominator) == 0
    digits = 5 * MAX_DIGITS if is_finite else _ROUNDED_DIGITS
    return Context(prec=digits).divide(value.numerator, value.denominator)


def require_bounded(number: Number | Fraction) -> Number | Fraction:
    """Give the number, or raise a Fault if it is so long that arithmetic would crawl."""
    if isinstance(number, Decimal):
        _, digits, exponent = number.as_tuple()
        fits = isinstance(exponent, int) and max(len(digits), abs(exponent)) <= MAX_DIGITS
    else:
        fits = abs(number.numerator) < _LARGEST and number.denominator < _LARGEST
    if not fits:
        raise Fault("too-large", f"a number has more than {MAX_DIGITS} digits")
    return number


def duration_of(amount: Value, unit: timedelta) -> timedelta | None:
    """Multiply a unit of time by a number, or give None."""
    if (times := _fraction(amount)) is None:
        return None
    try:
        return round(times * (unit // _MICROSECOND)) * _MICROSECOND
    except OverflowError:
        return None


def _join_texts(texts: list[str]) -> str:
    if sum(map(len, texts)) > MAX_TEXT:
        raise Fault("too-large", f"a text is longer than {MAX_TEXT:,} characters")
    return "".join(texts)


def _fraction(value: Value) -> Fraction | None:
    if is_number(value):
        return Fraction(exact(value))
    return value if isinstance(value, Fraction) else None


def _of_collections(sign: str, a: list[Value], b: list[Value]) -> Ordered | None:
    if sign == "+":
        if len(a) + len(b) > MAX_VALUES:
            raise Fault("too-large", f"a list has more than {MAX_VALUES:,} members")
        return Ordered([*a, *b])
    return Ordered(without(a, b)) if sign == "-" else None


def _of_texts(sign: str, a: str, b: str) -> str | timedelta | None:
    if sign == "+":
        return _join_texts([a, b])
    later, earlier = as_datetime(a), as_datetime(b)
    return later - earlier if sign == "-" and later and earlier else None


def _with_duration(sign: str, a: Value, b: Value) -> Value:
    if isinstance(a, timedelta) and isinstance(b, timedelta):
        result = calculate(sign, a // _MICROSECOND, b // _MICROSECOND) if sign != "*" else None
        return result if sign in ("/", "//") else duration_of(result, _MICROSECOND)
    if isinstance(a, timedelta):
        if sign == "/":
            return duration_of(calculate("/", 1, b), a)
        return _with_duration(sign, b, a) if sign in ("+", "*") else None
    if isinstance(a, str) and sign in ("+", "-"):
        signed = duration_of(1 if sign == "+" else -1, b)
        return None if signed is None else shifted(a, signed)
    return duration_of(a, b) if sign == "*" else None

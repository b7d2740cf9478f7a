"""The functions that an expression may call."""

import ast
from collections.abc import Callable
from datetime import timedelta
from fractions import Fraction
from functools import cmp_to_key, partial, reduce
from typing import TYPE_CHECKING, TypeAlias

from msgspec import structs

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault, suggest
from canonlog.compiler.dice import parse_dice
from canonlog.compiler.language import kinds, loops
from canonlog.compiler.language.operators import (
    MAX_DIGITS,
    TESTS,
    as_decimal,
    calculate,
    duration_of,
)
from canonlog.compiler.language.source import called, sole_argument
from canonlog.compiler.rules.operands import Constant, Path, SetSize
from canonlog.compiler.rules.tree import Scope
from canonlog.compiler.values import Value, as_datetime, exact, is_number, members, order, show

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder

_Binder: TypeAlias = Callable[["ExpressionBinder", ast.Call], Typed]
_Function: TypeAlias = Callable[..., Value]

_ONLY_THERE = {
    "zip": "write for a, b in zip(first, second)",
    "create": "it is a statement of an action: create(...), or x = create(...)",
    "delete": "it is a statement of an action",
}


def bind_call(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    """Bind a call of one of the language's functions."""
    name = called(node)
    if name is None:
        help = "there are no methods: add to a set with +=, and take from it with -="
        raise Fault("syntax", "only a function can be called", help)
    if name in _ONLY_THERE:
        raise Fault("syntax", f"{name} cannot stand here", _ONLY_THERE[name])
    if name not in _FUNCTIONS:
        known = *_FUNCTIONS, *TESTS, *_ONLY_THERE
        raise Fault("syntax", f"there is no function {show(name)}", suggest(name, known))
    allowed = ["default"] if name in ("min", "max") else []
    if [keyword.arg for keyword in node.keywords] not in ([], allowed):
        raise Fault("syntax", f"{name} takes no such named argument")
    binder.allow(name)
    return _FUNCTIONS[name](binder, node)


def _at_start(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    """Where `before` is one step or one round ago, this is before the whole transaction."""
    operand, type = binder.earlier(sole_argument(node))
    value = operand.evaluate

    def at_start(scope: Scope) -> Value:
        return value(structs.replace(scope, before=scope.start or scope.before))

    return binder.formula(node, type, at_start, operand)


def _len(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    argument = sole_argument(node)
    if tally := loops.as_tally(binder, argument, is_count=True):
        return Typed(tally, kinds.NUMBER)
    operand, type = binder.value(argument)
    if kinds.family(type) != "text":
        kinds.require_many(type)
    if isinstance(operand, Path) and len(operand.fields) == 1 and kinds.is_many(type):
        return Typed(SetSize(operand), kinds.NUMBER)
    return _applied(binder, node, kinds.NUMBER, _length, Typed(operand, type))


def _sum(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    argument = sole_argument(node)
    if tally := loops.as_tally(binder, argument, is_count=False):
        return Typed(tally, kinds.NUMBER)
    terms = loops.bind_source(binder, argument)
    kinds.require(kinds.member_of(terms.field), kinds.NUMBER, kinds.BOOL)
    return _applied(binder, node, kinds.NUMBER, _total, terms)


def _extreme(pick: _Function, binder: "ExpressionBinder", node: ast.Call) -> Typed:
    if not node.args:
        raise Fault("syntax", f"{called(node)} takes a collection, or several values")
    if len(node.args) == 1:
        arguments = [loops.bind_source(binder, node.args[0])]
        types = [kinds.member_of(arguments[0].field)]
    else:
        arguments = [binder.value(argument) for argument in node.args]
        types = [argument.field for argument in arguments]
    for type in types:
        kinds.require_order(types[0], type)

    default = Typed(Constant(None), None)
    for keyword in node.keywords:
        default = binder.value(keyword.value)
        kinds.require_alike(types[0], default.field)

    def extreme(otherwise: Value, *values: Value) -> Value:
        known = [member for value in values for member in members(value) if member is not None]
        if any(order(known[0], value) is None for value in known):
            return None
        return pick(known, key=cmp_to_key(lambda a, b: order(a, b) or 0), default=otherwise)

    return _applied(binder, node, reduce(kinds.either, types), extreme, default, *arguments)


def _abs(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    argument = binder.require(sole_argument(node), kinds.NUMBER, kinds.DURATION)
    is_duration = argument.field is not None and argument.field.kind == "duration"
    return _applied(binder, node, argument.field if is_duration else kinds.NUMBER, _size, argument)


def _round(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    if len(node.args) not in (1, 2):
        raise Fault("syntax", "round takes a number, and perhaps how many places to keep")
    arguments = [binder.require(argument, kinds.NUMBER) for argument in node.args]
    return _applied(binder, node, kinds.NUMBER, _rounded, *arguments)


def _duration(unit: timedelta, binder: "ExpressionBinder", node: ast.Call) -> Typed:
    amount = binder.require(sole_argument(node), kinds.NUMBER)
    return _applied(binder, node, kinds.DURATION, partial(duration_of, unit=unit), amount)


def _date(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    time = binder.require(sole_argument(node), kinds.DATETIME, kinds.DATE_ONLY, kinds.TEXT)
    return _applied(binder, node, kinds.DATE_ONLY, _day, time)


def _roll(binder: "ExpressionBinder", node: ast.Call) -> Typed:
    binder.rule.rolls = True
    notation, _ = binder.require(sole_argument(node), kinds.TEXT)
    if isinstance(notation, Constant):
        parse_dice(notation.value)

    def roll(scope: Scope) -> Value:
        assert scope.dice and scope.work
        scope.work.spend(_STEPS_PER_ROLL)
        return scope.dice.roll(notation.evaluate(scope), roll)

    return binder.formula(node, kinds.NUMBER, roll, notation)


_STEPS_PER_ROLL = 100
_FUNCTIONS: dict[str, _Binder] = {
    "before": lambda binder, node: binder.earlier(sole_argument(node)),
    "at_start": _at_start,
    "len": _len,
    "sum": _sum,
    "min": partial(_extreme, min),
    "max": partial(_extreme, max),
    "abs": _abs,
    "round": _round,
    "minutes": partial(_duration, timedelta(minutes=1)),
    "hours": partial(_duration, timedelta(hours=1)),
    "days": partial(_duration, timedelta(days=1)),
    "date": _date,
    "roll": _roll,
}


def _applied(
    binder: "ExpressionBinder", node: ast.Call, type: kinds.Type, function: _Function, *given: Typed
) -> Typed:
    operands = [argument.operand for argument in given]
    values = [operand.evaluate for operand in operands]
    return binder.formula(node, type, lambda s: function(*[v(s) for v in values]), *operands)


def _length(value: Value) -> int:
    return len(value if isinstance(value, str) else members(value))


def _total(terms: Value) -> Value:
    """Null is left out, and true counts as one."""
    numbers = (int(term) if isinstance(term, bool) else term for term in members(terms))
    return reduce(partial(calculate, "+"), filter(is_number, numbers), 0)


def _size(value: Value) -> Value:
    if isinstance(value, timedelta):
        return abs(value)
    return calculate("*", value, -1 if order(value, 0) == -1 else 1)


def _rounded(number: Value, places: Value = 0) -> Value:
    """As in Python, a half goes to the even neighbour."""
    if not (is_number(number) and is_number(places)) or abs(int(places)) > MAX_DIGITS:
        return None
    return as_decimal(round(Fraction(exact(number)), int(places)))


def _day(time: Value) -> str | None:
    instant = as_datetime(time)
    return instant.date().isoformat() if instant else None

"""Bind a loop, so that it reads as few entities as it can: by the index, or from a tally."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from canonlog.compiler.binding.operands import Typed
from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.language import kinds
from canonlog.compiler.language.source import called, conjuncts, names_in, sole_argument
from canonlog.compiler.rules.aggregates import (
    Comprehension,
    Entities,
    Link,
    Loop,
    Quantifier,
    Total,
)
from canonlog.compiler.rules.checks import Truthy
from canonlog.compiler.rules.operands import Attribute, Caller, Constant, Local, Path, Subject
from canonlog.compiler.rules.tree import Check, Operand
from canonlog.compiler.rules.watches import Everyone
from canonlog.compiler.schema import Glob

if TYPE_CHECKING:
    from canonlog.compiler.language.expressions import ExpressionBinder

MAX_LOOPS = 8

_MAX_ROUTES = 32
# What may stand in a tally: functions that read nothing but their arguments.
_PURE = frozenset({"abs", "round", "len", "min", "max", "days", "hours", "true", "false", "null"})


def bind_comprehension(binder: "ExpressionBinder", node: ast.ListComp | ast.GeneratorExp) -> Typed:
    """Bind `[x for ...]`, or the same as a generator."""
    loops, inner = _clauses(binder, node.generators)
    element, type = inner.value(node.elt)
    if kinds.is_many(type):
        raise Fault("wrong-type", "a list cannot hold another", "add a second for")
    return Typed(Comprehension(binder.source.written(node), loops, element), kinds.list_of(type))


def bind_quantifier(binder: "ExpressionBinder", node: ast.Call) -> Check:
    """Bind `all(...)` or `any(...)`."""
    argument, text = sole_argument(node), binder.source.written(node)
    if isinstance(argument, ast.ListComp | ast.GeneratorExp):
        loops, inner = _clauses(binder, argument.generators)
        check = inner.check(argument.elt)
    else:
        source, _ = bind_source(binder, argument)
        loops, check = (Loop(("a member",), (source,)),), Truthy(Local("a member"))
    return Quantifier(text, loops, check, needs_all=called(node) == "all")


def bind_source(binder: "ExpressionBinder", node: ast.expr) -> Typed:
    """Bind what a loop or a function goes through: a set, a list, or a type's entities."""
    if type_name := binder.type_named(node):
        entities = Entities(type_name, type_name, binder.before)
        return Typed(entities, kinds.list_of(kinds.entity(type_name)))
    bound = binder.value(node)
    with binder.source.at(node):
        kinds.require_many(bound.field)
    return bound


def bind_loop(
    binder: "ExpressionBinder", target: ast.expr, source: ast.expr, tests: Sequence[ast.expr] = ()
) -> tuple[Loop, "ExpressionBinder"]:
    """Bind a `for`, and give the binder for its body. `tests` narrow it, but are still tried."""
    if binder.loops == MAX_LOOPS:
        raise Fault("too-large", f"more than {MAX_LOOPS} loops are inside each other")
    own: dict[str, Typed] = {}
    sources = []
    for variable, written in _side_by_side(binder, target, source):
        operand, type = bind_source(binder, written)
        if isinstance(operand, Entities) and written is source:
            links = (bind_link(binder, variable, operand.type, test) for test in tests)
            operand = replace(operand, link=next(filter(None, links), None))
        routes = tuple(dict.fromkeys(operand.routes()))
        local = Local(variable, routes if len(routes) <= _MAX_ROUTES else ((Everyone(),),))
        own[variable] = Typed(local, kinds.member_of(type))
        sources.append(operand)
    inner = replace(binder, locals={**binder.locals, **own}, loops=binder.loops + 1)
    return Loop(tuple(own), tuple(sources)), inner


def as_tally(binder: "ExpressionBinder", node: ast.expr, *, is_count: bool) -> Total | None:
    """Bind a sum or a count as a running tally, if it is the same for every reader."""
    amount, variable, source, tests = None, "", node, []
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        clause, *others = node.generators
        if others or clause.is_async or not isinstance(clause.target, ast.Name):
            return None
        amount, variable, source, tests = node.elt, clause.target.id, clause.iter, clause.ifs
    elif not is_count:
        return None
    type_name = binder.type_named(source)
    pure = _PURE - {*binder.locals, *binder.own_fields()}
    parts = [amount, *tests] if amount else []
    if not type_name or any(names_in(part) - pure - {variable} for part in parts):
        return None

    binder.require_free(variable)
    member = Typed(Subject(variable), kinds.entity(type_name))
    inside = replace(binder, subject=None, locals={variable: member}, before=False, loops=1)
    where = tuple(inside.check(part) for test in tests for part in conjuncts(test))
    operand, type = inside.value(amount) if amount else (None, None)
    if not is_count and kinds.family(type) != kinds.family(kinds.NUMBER):
        return None
    key = f"{'len' if is_count else 'sum'} {binder.source.written(node)}"
    over = Glob(f"{type_name}:*")
    total = Total(key, over, None if is_count else operand, where, before=binder.before)
    binder.rule.totals.setdefault(key, replace(total, before=False))
    return total


def _clauses(
    binder: "ExpressionBinder", clauses: list[ast.comprehension]
) -> tuple[tuple[Loop, ...], "ExpressionBinder"]:
    loops = []
    for clause in clauses:
        if clause.is_async:
            raise Fault("syntax", "async is not part of this language")
        tests = [part for test in clause.ifs for part in conjuncts(test)]
        loop, binder = bind_loop(binder, clause.target, clause.iter, tests)
        loops.append(replace(loop, conditions=tuple(binder.check(test) for test in tests)))
    return tuple(loops), binder


def _side_by_side(
    binder: "ExpressionBinder", target: ast.expr, source: ast.expr
) -> Iterator[tuple[str, ast.expr]]:
    """Each name of a `for`, and what it goes through."""
    targets, sources = [target], [source]
    if isinstance(source, ast.Call) and called(source) == "zip" and not source.keywords:
        targets, sources = target.elts if isinstance(target, ast.Tuple) else [], source.args
    variables = list(dict.fromkeys(each.id for each in targets if isinstance(each, ast.Name)))
    with binder.source.at(target):
        if not 0 < len(variables) == len(targets) == len(sources):
            help = "write for x in items, or for a, b in zip(first, second)"
            raise Fault("syntax", "a for takes one name for each thing that it goes through", help)
        for variable in variables:
            binder.require_free(variable)
    return zip(variables, sources, strict=True)


def bind_link(
    binder: "ExpressionBinder", variable: str, type_name: str, test: ast.expr
) -> Link | None:
    """Bind `x.ref == y`, `x.ref in ys` or `y in x.refs`, where `y` has nothing to do with `x`."""
    if not isinstance(test, ast.Compare) or len(test.ops) > 1:
        return None
    [op], left, [right] = test.ops, test.left, test.comparators
    for path, other in ((left, right), (right, left)) if isinstance(op, ast.Eq | ast.In) else ():
        fields = _fields_from(variable, path)
        has_a_loop = any(isinstance(each, ast.comprehension) for each in ast.walk(other))
        # Binding it twice is harmless, unless it has dice, or loops that would do so in their turn.
        if not fields or {variable, "roll"} & names_in(other) or has_a_loop:
            continue
        type: kinds.Type = kinds.entity(type_name)
        with binder.source.at(path):
            for name in fields:
                type = binder.field_of(type, name)
        is_in_set = isinstance(op, ast.In) and path is right
        if type is None or type.kind != "ref" or type.is_many != is_in_set:
            continue
        is_among = isinstance(op, ast.In) and path is left
        targets = binder.value(other, kinds.list_of(type) if is_among else type.member)
        if is_among and not isinstance(targets.operand, Path | Attribute):
            continue  # It may have null among its members.
        matches_null = isinstance(op, ast.Eq) and not _is_never_null(targets.operand)
        # No reference leads back from the caller, or from a text that happens to be an ID.
        is_traced = targets.field and targets.field.kind == "ref" and "by" not in names_in(other)
        ways_back = tuple(targets.operand.routes()) if is_traced else ()
        return Link(fields, targets.operand, matches_null, ways_back)
    return None


def _fields_from(variable: str, node: ast.expr) -> tuple[str, ...]:
    fields: tuple[str, ...] = ()
    while isinstance(node, ast.Attribute) and node.attr != "id":
        fields, node = (node.attr, *fields), node.value
    return fields if isinstance(node, ast.Name) and node.id == variable else ()


def _is_never_null(operand: Operand) -> bool:
    is_given = isinstance(operand, Constant) and operand.value is not None
    return is_given or isinstance(operand, Subject | Caller)

"""What an expression is worth, from docs/domains.md.

Every part is evaluated, even one that cannot matter, so a reading notes all that it could read.
"""

import ast
import operator
from copy import copy
from datetime import datetime, timedelta
from fractions import Fraction
from functools import cache

from tests.support.reference.values import decimal, is_many, listed, matching, meaning, moment

CONSTANTS = {"true": True, "false": False, "null": None}


@cache
def parsed(text):
    return ast.parse(f"({text}\n)", mode="eval").body


def names_in(text):
    return {node.id for node in ast.walk(parsed(text)) if type(node) is ast.Name}


class Reading:
    """Evaluates expressions about one entity, or about none, in one scene."""

    def __init__(self, model, scene, me=None, names=None):
        self.model, self.scene, self.me, self.names = model, scene, me, names or {}
        self.state = scene.after
        # All that was read, with each loop's result in place of what the loop read.
        self.seen = []

    def of(self, text):
        return self.value(parsed(text))

    def value(self, node):
        return getattr(self, f"_{type(node).__name__.lower()}")(node)

    def _but(self, **changes):
        other = copy(self)
        vars(other).update(changes)
        return other

    def _noted(self, value):
        self.seen.append(value)
        return value

    def _constant(self, node):
        return meaning({}, node.value)

    def _list(self, node):
        return tuple(map(self.value, node.elts))

    _tuple = _list

    def _joinedstr(self, node):
        return "".join(str(self.value(part)) for part in node.values)

    def _formattedvalue(self, node):
        return self.value(node.value)

    def is_own_field(self, name):
        return name not in self.names and bool(self.me and self.model.spec(self.me, name))

    def _is_type(self, node):
        name = getattr(node, "id", None)
        return name in self.model.types and name not in self.names and not self.is_own_field(name)

    def _name(self, node):
        if node.id in self.names:
            return self.names[node.id]
        if self.is_own_field(node.id):
            return self.field(self.me, node.id)
        if self._is_type(node):
            return self._noted(tuple(matching(self.state, node.id)))
        return (CONSTANTS | {"self": self.me}).get(node.id, self.scene.caller.get(f"${node.id}"))

    def field(self, entity_id, name):
        if entity_id not in self.state:
            return self._noted(None)
        if name == "id":
            return self._noted(entity_id)
        spec = self.model.spec(entity_id, name)
        return self._noted(meaning(spec, self.state[entity_id].get(name)))

    def _attribute(self, node):
        return self.field(self._link(node.value), node.attr)

    def _link(self, node):
        """An entity on the way along a path. A new one leads where it does now."""
        if type(node) is ast.Attribute:
            owner, name = self._link(node.value), node.attr
        elif type(node) is ast.Name and self.is_own_field(node.id):
            owner, name = self.me, node.id
        else:
            return self.value(node)
        return (self if owner in self.state else self._but(state=self.scene.after)).field(
            owner, name
        )

    def _subscript(self, node):
        key = self.value(node.slice)
        if self._is_type(node.value):
            prefix = f"{node.value.id}:"
            return self.field(prefix + str(key).removeprefix(prefix), "id")
        if type(key) is str:
            return self.field(self._link(node.value), key)
        members = listed(self.value(node.value))
        return members[int(key)] if key in range(-len(members), len(members)) else None

    def _boolop(self, node):
        values = [self.value(part) for part in node.values]
        return next((v for v in values if bool(v) == (type(node.op) is ast.Or)), values[-1])

    def _ifexp(self, node):
        test, yes, no = map(self.value, (node.test, node.body, node.orelse))
        return yes if test else no

    def _compare(self, node):
        values = [self.value(part) for part in (node.left, *node.comparators)]
        return all(map(compared, node.ops, values, values[1:]))

    def _binop(self, node):
        return rounded(self._exact(node))

    def _unaryop(self, node):
        return not self.value(node.operand) if type(node.op) is ast.Not else self._binop(node)

    def _exact(self, node):
        if type(node) is ast.BinOp:
            return combined(node.op, self._exact(node.left), self._exact(node.right))
        if type(node) is ast.UnaryOp and type(node.op) is ast.USub:
            return combined(ast.Sub(), 0, self._exact(node.operand))
        return self.value(node)

    def _listcomp(self, node):
        inner = self._but(seen=[])
        return self._noted(tuple(inner._results(node.elt, node.generators)))

    _generatorexp = _listcomp

    def _results(self, element, loops):
        if not loops:
            return [self.value(element)]
        loop, results = loops[0], []
        for member in listed(self.value(loop.iter)):
            inner = self._but(names=self.names | bound(loop.target, member))
            tests, found = list(map(inner.value, loop.ifs)), inner._results(element, loops[1:])
            results += found if all(tests) else []
        return results

    def _call(self, node):
        name, [first, *_] = node.func.id, node.args
        if name == "before":
            return self._at(self.scene.before, first)
        if name == "at_start":
            return self._at(self.scene.start, first)
        if name != "changed":
            result = FUNCTIONS[name](*map(self.value, node.args))
            defaults = [self.value(keyword.value) for keyword in node.keywords]
            return defaults[0] if defaults and result is None else result
        if getattr(first, "id", None) == "self":
            old, new = (self.model.meanings(self.me, state) for state in self.scene[:2])
            return self._noted(new) != old
        return not same(self.value(first), self._at(self.scene.before, first))

    def _at(self, state, node):
        earlier = self._but(state=state)
        value = earlier.value(node)
        return earlier.field(value, "id") if getattr(node, "id", None) == "self" else value


def bound(target, value):
    if type(target) is ast.Name:
        return {target.id: value}
    return {name.id: part for name, part in zip(target.elts, value, strict=True)}


def same(a, b):
    if not (is_many(a) or is_many(b)):
        return operator.eq(*alike(a, b))
    return listed(a) == listed(b) if type(a) is type(b) is tuple else {*listed(a)} == {*listed(b)}


def alike(a, b):
    """Beside a time, a text is one too."""
    is_time = datetime in (type(a), type(b))
    return [moment(value) if is_time and type(value) is str else value for value in (a, b)]


ORDERS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}


def compared(op, a, b):
    if type(op) in ORDERS:
        return None not in (a, b) and ORDERS[type(op)](*alike(a, b))
    if type(op) in (ast.In, ast.NotIn):
        return any(same(a, member) for member in listed(b)) == (type(op) is ast.In)
    return same(a, b) == (type(op) in (ast.Eq, ast.Is))


ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: Fraction(a) / b if b else None,
    ast.FloorDiv: lambda a, b: a // b if b else None,
    ast.Mod: lambda a, b: a % b if b else None,
}


def combined(op, a, b):
    if not (is_many(a) or is_many(b)):
        return None if None in (a, b) else ARITHMETIC[type(op)](a, b)
    if type(op) is ast.Add:
        return (*listed(a), *listed(b))
    left = listed(a)
    for member in listed(b):
        if member in left:
            left.remove(member)
    return tuple(left)


def rounded(value):
    is_endless = type(value) is Fraction and 10**400 % value.denominator
    return Fraction(decimal(value, 28)) if is_endless else value


def _of_members(function):
    """Of those that are not null, in one collection or in several arguments."""
    return lambda *given: function([m for each in given for m in listed(each) if m is not None])


def _unless_null(function):
    return lambda *given: None if None in given else function(*given)


FUNCTIONS = {
    "len": lambda value: len(value or ()),
    "sum": _of_members(sum),
    "min": _of_members(lambda members: min(members, default=None)),
    "max": _of_members(lambda members: max(members, default=None)),
    "any": lambda members: any(listed(members)),
    "all": lambda members: all(listed(members)),
    "zip": lambda *each: tuple(zip(*map(listed, each), strict=False)),
    "abs": _unless_null(abs),
    "round": _unless_null(round),
    "days": _unless_null(lambda count: timedelta(days=float(count))),
    "hours": _unless_null(lambda count: timedelta(hours=float(count))),
    "minutes": _unless_null(lambda count: timedelta(minutes=float(count))),
    "date": _unless_null(lambda time: moment(time.date())),
}

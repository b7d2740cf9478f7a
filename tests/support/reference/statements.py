"""What the `do` of an action or a trigger does, from docs/actions.md."""

import ast
from functools import cache
from textwrap import dedent

from tests.support.reference.expressions import Reading, bound, combined, rounded
from tests.support.reference.values import MANY, Scene, fits, listed, meaning, require, stored

parsed = cache(ast.parse)


def perform(steps, name, given):
    """Runs an action, with its arguments as they would be stored."""
    action = steps.model.actions[name]
    params, names = action.get("params", {}), {}
    require(given.keys() <= params.keys())
    for param, spec in params.items():
        value = given.get(param, spec.get("default"))
        require(fits(spec, value, steps.now))
        names[param] = meaning(spec, value)
    Body(steps, steps.states[0], names=names).run(action["do"])


class Body:
    def __init__(self, steps, before, me=None, names=None):
        self.steps, self.model, self.before = steps, steps.model, before
        self.me, self.names = me, names or {}

    def run(self, text):
        self._block(parsed(dedent(text)).body)

    def _block(self, statements):
        for node in statements:
            getattr(self, f"_{type(node).__name__.lower()}")(node)

    @property
    def _reading(self):
        scene = Scene(self.before, self.steps.now, self.steps.states[0], self.steps.caller)
        return Reading(self.model, scene, self.me, self.names)

    def _value(self, node):
        return self._create(node) if _called(node) == "create" else self._reading.value(node)

    def _pass(self, node):
        pass

    def _assert(self, node):
        require(self._value(node.test))

    def _if(self, node):
        self._block(node.body if self._value(node.test) else node.orelse)

    def _for(self, node):
        for member in listed(self._value(node.iter)):
            self.names |= bound(node.target, member)
            self._block(node.body)

    def _assign(self, node):
        self._put(node.targets[0], self._value(node.value))

    def _augassign(self, node):
        old, amount = self._value(node.target), self._value(node.value)
        place = self._place(node.target)
        if place and self.model.spec(*place).get("type") in MANY:
            require(None not in listed(amount))
            old = old or ()
        new = rounded(combined(node.op, old, amount))
        require(new is not None or not place)
        self._put(node.target, new)

    def _place(self, target):
        """The entity and the field that a target names, or None for a local name."""
        if type(target) is ast.Name:
            return (self.me, target.id) if self._reading.is_own_field(target.id) else None
        owner = self._value(target.value)
        require(owner in self.steps.now)
        return owner, target.attr if type(target) is ast.Attribute else target.slice.value

    def _put(self, target, value):
        if place := self._place(target):
            self.steps.set(*place, stored(self.model.spec(*place), value))
        else:
            self.names[target.id] = value

    def _expr(self, node):
        call, name = node.value, _called(node.value)
        if name == "create":
            self._create(call)
        elif name == "delete":
            self.steps.delete([i for i in listed(self._value(call.args[0])) if i in self.steps.now])
        else:
            params = self.model.actions[name].get("params", {})
            given = dict(zip(params, map(self._value, call.args), strict=False)) | self._named(call)
            perform(self.steps, name, {key: stored(params[key], v) for key, v in given.items()})

    def _named(self, call):
        return {keyword.arg: self._value(keyword.value) for keyword in call.keywords}

    def _create(self, call):
        kind, given = call.args[0].id, self._named(call)
        new = given.pop("id", None) or self.steps.free_id(kind)
        self.steps.create({new: {k: stored(self.model.spec(new, k), v) for k, v in given.items()}})
        return new


def _called(node):
    return node.func.id if type(node) is ast.Call else None

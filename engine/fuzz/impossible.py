"""Prove that an action can never succeed, in the cases where that is simple to see.

Each proof allows the world more than it may really do, so it can miss a dead action, and never
condemns a live one. It holds from the present state on, for whatever the sandbox's role may do.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import TypeAlias

from msgspec import structs

from canonlog.compiler import (
    Action,
    Attribute,
    Check,
    Combination,
    Constant,
    Empty,
    Field,
    Glob,
    Layer,
    Local,
    Not,
    Predicate,
    Procedure,
    RuleNode,
    Scope,
    Value,
    all_entities,
    identity,
    show,
)
from canonlog.engine.fuzz.sandbox import Sandbox

_MAX_CASES = 5_000

# A parameter, and the field of it that is read, or None for the argument itself.
_Place: TypeAlias = tuple[str, str | None]


def why_impossible(sandbox: Sandbox, action: Action) -> str | None:
    """Give the reason that no call of an action can ever succeed, if one is found."""
    if not sandbox.domain.schema.types:
        return None
    for param in action.params.values():
        needs_one = param.is_required and param.targets and not param.is_many
        if needs_one and not any(_may_exist(sandbox, name) for name in param.targets):
            return f"it needs a {' or '.join(param.targets)}, there is none, and nothing makes one"
    tests: dict[frozenset[_Place], dict[str, list[Check]]] = {}
    for condition in (each for each in action.conditions if each.is_precondition):
        for test in _conjuncts(condition.check):
            if (places := _places(test)) is not None:
                tests.setdefault(places, {}).setdefault(condition.text, []).append(test)
    for places, by_text in tests.items():
        options = {place: _values(sandbox, action, place) for place in sorted(places, key=str)}
        checks = [test for group in by_text.values() for test in group]
        if _always_fail(sandbox, action, checks, options):
            limits = (
                f"{'.'.join(filter(None, p))} can only be {show(v)}" for p, v in options.items()
            )
            return ", and ".join([f"it requires {' and '.join(by_text)}", *limits])
    return None


def _procedures(sandbox: Sandbox) -> list[Procedure]:
    return [*sandbox.actions.values(), *sandbox.domain.triggers]


def _is_created(sandbox: Sandbox, type_name: str) -> bool:
    return sandbox.may_edit or any(type_name in each.creates for each in _procedures(sandbox))


def _may_exist(sandbox: Sandbox, type_name: str) -> bool:
    return _is_created(sandbox, type_name) or any(sandbox.start.state.ids(f"{type_name}:"))


def _conjuncts(check: Check) -> Iterator[Check]:
    if isinstance(check, Combination) and check.needs_all:
        yield from (each for part in check.checks for each in _conjuncts(part))
    else:
        yield check


def _places(node: RuleNode) -> frozenset[_Place] | None:
    """None if it reads anything but literals, arguments, and the arguments' own fields."""
    match node:
        case Attribute(holder=Local(text=param), name=name, before=False):
            return frozenset({(param, name)})
        case Local(text=param):
            return frozenset({(param, None)})
        case Constant() | Predicate() | Not() | Combination():
            inner = [_places(part) for part in node.parts]
            return None if None in inner else frozenset().union(*filter(None, inner))
    return None


def _values(sandbox: Sandbox, action: Action, place: _Place) -> list[Value] | None:
    """All that a place can ever hold, as stored, or None if there is no telling."""
    param, name = action.params.get(place[0]), place[1]
    if param is None or param.is_many:
        return None
    if name is None:
        return _listed(param)
    if len(param.targets) != 1 or param.nullable:
        return None
    [type_name] = param.targets
    field = sandbox.domain.schema.types[type_name].fields.get(name)
    if field is None or field.is_many or field.kind == "ref":
        return None
    assigns = (each for procedure in _procedures(sandbox) for each in procedure.assigns)
    written = [value for *where, value in assigns if where == [type_name, name]]
    # Other literals may be stored otherwise than they are written.
    is_open = ... in written or (written and field.kind not in ("enum", "bool", "int"))
    held = [e.get(name) for _, e in all_entities(sandbox.start.state, Glob(f"{type_name}:*"))]
    if sandbox.may_edit or field.derived or is_open:
        if (listed := _listed(field)) is None:
            return None
        written = listed
    first = [field.default] if _is_created(sandbox, type_name) else []
    values = {identity(value): value for value in (*held, *first, *written)}
    return [values[key] for key in sorted(values)]


def _listed(field: Field) -> list[Value] | None:
    if field.kind not in ("enum", "bool"):
        return None
    return [*field.samples, *([None] if field.nullable else [])]


def _always_fail(
    sandbox: Sandbox,
    action: Action,
    tests: Sequence[Check],
    options: dict[_Place, list[Value] | None],
) -> bool:
    known = [values for values in options.values() if values is not None]
    if len(known) < len(options) or prod(map(len, known)) > _MAX_CASES:
        return False
    for case in product(*known):
        names: dict[str, Value] = {}
        entities: dict[str, dict[str, Value]] = {}
        for (param, name), value in zip(options, case, strict=True):
            names[param] = value if name is None else f"{action.params[param].targets[0]}:{param}"
            if name:
                entities.setdefault(names[param], {})[name] = value
        state = Layer(Empty(), sandbox.domain.index, entities)
        scope = structs.replace(Scope.of(sandbox.domain.schema, state), names=names)
        if all(test.holds(scope) for test in tests):
            return False
    return True

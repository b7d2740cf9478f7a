"""When triggers fire, from docs/actions.md."""

import ast

from tests.support.reference.expressions import Reading, names_in, parsed
from tests.support.reference.statements import Body
from tests.support.reference.values import Malformed, Scene, Unspecified, matching, type_of

ROUNDS = 100


def settle(steps):
    before = steps.states[0]
    for number in range(ROUNDS + 1):
        began = steps.now
        due = [
            (trigger, me)
            for trigger in steps.model.triggers
            for me in _subjects(trigger, before, began)
            if _holds(steps, trigger, me, before)
            and (
                (number == 0 and "now" in names_in(trigger["when"]))
                or _is_woken(steps.model, trigger, me, before, began)
            )
        ]
        if not due:
            return
        for trigger, me in due:
            if _holds(steps, trigger, me, before):
                Body(steps, before, me).run(trigger["do"])
        before = began
    raise Malformed


def _subjects(trigger, before, now):
    return matching(before | now, trigger["for"]) if "for" in trigger else [None]


def _holds(steps, trigger, me, before):
    if me and me not in steps.now:
        return False
    scene = Scene(before, steps.now, steps.states[0], steps.caller)
    return Reading(steps.model, scene, me).of(trigger["when"])


def _is_woken(model, trigger, me, before, now):
    """Whether something that `when` reads has changed."""
    if me and (me in before) != (me in now):
        return True
    old, new = (Reading(model, Scene.still(state), me) for state in (before, now))
    for reading in (old, new):
        reading.of(trigger["when"])
    if old.seen != new.seen:
        return True
    nodes = list(ast.walk(parsed(trigger["when"])))
    words = names_in(trigger["when"]) | {node.attr for node in nodes if hasattr(node, "attr")}
    if any(map(_picks, nodes)) and words & _moved(model, before, now):
        raise Unspecified
    return False


def _picks(node):
    """Whether it may count as reading entities that it passes over."""
    owner = node.value if type(node) is ast.Attribute else None
    return type(node) in (ast.comprehension, ast.Subscript) or type(owner) in (
        ast.BoolOp,
        ast.IfExp,
    )


def _moved(model, before, now):
    """The names of the fields that differ anywhere, and of types that gained or lost an entity."""
    names = {type_of(entity_id) for entity_id in before.keys() ^ now.keys()}
    for entity_id in before | now:
        old, new = (model.meanings(entity_id, state) or {} for state in (before, now))
        names |= {name for name, _ in old.items() ^ new.items()}
    return names

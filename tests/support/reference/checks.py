"""When a structured check holds, from docs/domains.md."""

import math

from tests.support.reference.values import MANY, Scene, listed, matching, meaning


class Checker:
    def __init__(self, rule):
        self.rule, self.model = rule, rule.model

    def holds(self, check, me, scene):
        kind = check.get("type")
        if kind is None:
            if "not" in check:
                return not self.holds(check["not"], me, scene)
            results = (self.holds(part, me, scene) for part in check.get("any") or check["all"])
            return any(results) if "any" in check else all(results)
        at = check.get("at", "after")
        if kind == "count":
            counted = {"count": check["object"], "where": check.get("where")}
            return self._passes(
                check | {"type": "range"}, self.read(counted, me, scene, at), me, scene
            )
        whose = me if "*" in check.get("object", "*") else check["object"]
        values = self.read(check["field"], whose, scene, at)
        if kind == "unique":
            peers = (i for i in matching(scene.after, self.rule.subject) if i != me)
            others = [
                self.read(check["field"], i, scene, at)
                for i in peers
                if self.rule.applies(i, scene)
            ]
            taken = {member for each in others for value in each for member in listed(value)}
            return not any(member in taken for value in values for member in listed(value))
        if kind in ("changed", "unchanged", "monotonic", "transition"):
            [old], [new] = self.read(check["field"], whose, scene, "before"), values
            return step_holds(check, old, new)
        return self._passes(check, values, me, scene)

    def _passes(self, check, values, me, scene):
        def side(key):
            value, at = check.get(key), check.get("at", "after")
            return self.read(value, me, scene, at) if type(value) is dict else [meaning({}, value)]

        kind, members = check["type"], [member for value in values for member in listed(value)]
        if kind == "exists":
            return all(value not in (None, "") for value in values)
        if kind == "in":
            return all(member in check["values"] for member in members)
        if kind == "range":
            return all(low is None or m >= low for m in members for low in side("min")) and all(
                high is None or m <= high for m in members for high in side("max")
            )
        pairs = [(value, other) for value in values for other in side("value")]
        results = (a == b if kind.endswith("equals") else b in listed(a) for a, b in pairs)
        return not any(results) if kind.startswith("not_") else all(results)

    def read(self, operand, me, scene, at):
        """Every value that a path or an operand stands for."""
        if type(operand) is str:
            if operand in scene.caller:
                return [scene.caller[operand]]
            return self._walk(me, operand.split("."), getattr(scene, at))
        if type(operand) is not dict:
            return [operand]
        at = operand.get("at", at)
        if "field" in operand:
            return self.read(operand["field"], operand.get("object", me), scene, at)
        if "size" in operand:
            return [len(listed(value)) for value in self.read(operand["size"], me, scene, at)]
        if "count" in operand or "total" in operand:
            return [self._total(operand, me, getattr(scene, at))]
        written = operand.get("sum") or operand["product"]
        terms = [value for term in written for value in self.read(term, me, scene, at)]
        return [None if None in terms else sum(terms) if "sum" in operand else math.prod(terms)]

    def _total(self, operand, me, state):
        still, total = Scene.still(state), 0
        for other in matching(state, operand.get("count") or operand["over"]):
            if "by" in operand and me not in listed(state[other].get(operand["by"])):
                continue
            if all(self.holds(check, other, still) for check in listed(operand.get("where"))):
                total += sum(
                    filter(None, self.read(operand.get("total", 1), other, still, "after"))
                )
        return total

    def _walk(self, entity_id, path, state):
        first, *rest = path
        if entity_id is None or (entity_id not in state and first in ("$id", "*")):
            return [None]
        if first == "$id":
            return [entity_id]
        if first == "*":
            return [self.model.meanings(entity_id, state)]
        spec = self.model.spec(entity_id, first)
        value = meaning(spec, state.get(entity_id, {}).get(first))
        if not rest:
            return [value]
        targets = listed(value) if spec["type"] in MANY else [value]
        return [end for target in targets for end in self._walk(target, rest, state)]


def subject(check):
    """The `object` that stands in for `for`, if there is one."""
    if type(check) is str:
        return None
    outer = check if "object" in check else check.get("not", check)
    return None if outer.get("type") == "count" else outer.get("object")


def spares_the_new(guard):
    if type(guard) is str or guard.get("at") != "before":
        return False
    return guard.get("type") in ("in", "range") and is_own_field(guard)


def reads_its_entity(part):
    if type(part) is not dict:
        return type(part) is list and any(map(reads_its_entity, part))
    if "count" in part or "total" in part:
        return "by" in part
    own = [part.get("field"), part.get("size")] if "*" in part.get("object", "*") else []
    inner = [part.get(k) for k in ("value", "min", "max", "sum", "product", "any", "all", "not")]
    is_path = (type(read) is str and read not in ("$by", "$operation") for read in own)
    return any(is_path) or reads_its_entity(own + inner)


def is_own_field(read):
    return type(read) is str or (
        "field" in read and "object" not in read and is_own_field(read["field"])
    )


def step_holds(check, old, new):
    if check["type"] == "changed" or old == new:
        return (old != new) == (check["type"] == "changed")
    if check["type"] == "unchanged":
        return False
    if check["type"] == "transition":
        if old is None:
            return "initial" not in check or new in listed(check["initial"])
        return new in check["allowed"].get(old, [])
    if old is None or new is None:
        return old is None
    return new < old if check.get("direction") == "down" else new > old

"""A naive model of the rules, written from docs/domains.md, that shares no code with canonlog.

It checks every rule on every entity, every time. It takes typed domains, full IDs, and rules that
hold whenever nothing changes.
"""

import json
import math
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import NamedTuple

COMMON = {"name": {"type": "text", "nullable": True}, "aliases": {"type": "set", "of": "text"}}
KINDS = {"text": str, "int": int, "bool": bool, "date": str, "decimal": str}


class Malformed(Exception):
    """A fault other than a broken constraint."""


class Model:
    def __init__(self, domain):
        self.types = {
            name: COMMON | (kind or {}).get("fields", {}) for name, kind in domain["types"].items()
        }
        self.rules = [Rule(self, rule) for rule in domain["constraints"] if "check" in rule]
        self.used = set(domain["entities"])
        self.state = {i: self._new(i, fields or {}) for i, fields in domain["entities"].items()}

    def spec(self, entity_id, field):
        return self.types[entity_id.partition(":")[0]].get(field, {})

    def violations(self):
        scene = Scene(self.state, self.state, {})
        return {rule.id for rule in self.rules if rule.is_about_state and rule.fails(scene)}

    def submit(self, transaction, by="user"):
        """The rules that it breaks, having applied it if there are none. Raises Malformed."""
        states = [self.state, *self._steps(transaction)]
        caller = {"$by": by, "$operation": transaction.get("operation")}
        whole = [Scene(states[0], states[-1], caller)]
        steps = [Scene(*states[n : n + 2], caller) for n in range(len(states) - 1)]
        broken = {
            rule.id
            for rule in self.rules
            if rule.is_error and any(map(rule.fails, steps if rule.each_change else whole))
        }
        if not broken:
            self.state = states[-1]
            self.used.update(*states)
        return broken

    def _new(self, entity_id, fields):
        specs = self.types[entity_id.partition(":")[0]]
        return {name: s["default"] for name, s in specs.items() if "default" in s} | fields

    def _steps(self, transaction):
        state = self.state
        if creates := transaction.get("creates"):
            ids = [new["id"] for new in creates]
            require(len(set(ids)) == len(ids) and self.used.isdisjoint(ids))
            given = {new["id"]: {k: v for k, v in new.items() if k != "id"} for new in creates}
            state = state | {i: self._new(i, fields) for i, fields in given.items()}
            for entity_id, fields in given.items():
                require(all(fits(self.spec(entity_id, k), v, state) for k, v in fields.items()))
            yield state
        for change in transaction.get("state_changes", ()):
            require(change["object"] in state)
            edited = {change["field"]: self._next_value(change, state)}
            state = state | {change["object"]: state[change["object"]] | edited}
            yield state
        if deletes := transaction.get("deletes"):
            require(all(entity_id in state for entity_id in deletes))
            state = {i: entity for i, entity in state.items() if i not in deletes}
            values = (v for entity in state.values() for f in entity.values() for v in listed(f))
            require(not any(value in deletes for value in values))
            yield state

    def _next_value(self, change, state):
        spec, op, to = self.spec(change["object"], change["field"]), change.get("op"), change["to"]
        old = state[change["object"]].get(change["field"])
        require(fits(spec, [to] if op in ("append", "remove") else to, state))
        require("from" not in change or meaning(spec, change["from"]) == meaning(spec, old))
        if op == "add":
            require(old is not None)
            return old + to
        if op:
            return [member for member in listed(old) if member != to] + [to] * (op == "append")
        return to


def require(condition):
    if not condition:
        raise Malformed


def listed(value):
    return [] if value is None else list(value) if type(value) in (list, frozenset) else [value]


def fits(spec, value, state):
    if value is None or not spec:
        return spec.get("nullable", False)
    if spec["type"] == "set":
        member = spec | {"type": spec["of"]}
        return type(value) is list and all(fits(member, each, state) for each in value)
    if spec["type"] == "ref":
        return value in list(state) and value.partition(":")[0] in listed(spec["to"])
    return value in spec["values"] if spec["type"] == "enum" else type(value) is KINDS[spec["type"]]


def meaning(spec, value):
    """In a form for which Python's `==` is the right equality."""
    if type(value) is list:
        return frozenset(value) or None
    return Decimal(value) if value is not None and spec.get("type") == "decimal" else value


class Scene(NamedTuple):
    before: dict
    after: dict
    caller: dict


class Rule:
    def __init__(self, model, written):
        self.model, self.id, self.check = model, written["id"], written["check"]
        self.guards, self.is_error = listed(written.get("when")), "severity" not in written
        text = json.dumps([self.guards, self.check], default=str)
        self.each_change = '"changed"' in text or '"transition"' in text
        timed = ('"unchanged"', '"monotonic"', '"before"', '"$by"', '"$operation"')
        self.is_about_state = not self.each_change and not any(word in text for word in timed)
        outer = self.check if "object" in self.check else self.check.get("not", self.check)
        self.subject = None if outer.get("type") == "count" else outer.get("object")
        if "*" in (self.subject or "") and not reads_its_entity([self.guards, self.check]):
            self.subject = None

    def fails(self, scene):
        ids = scene.after if self.is_about_state else scene.before | scene.after
        is_glob = self.subject and "*" in self.subject
        for me in matching(ids, self.subject) if is_glob else [self.subject]:
            if self._applies(me, scene) and not self.holds(self.check, me, scene):
                return True
        return False

    def _applies(self, me, scene):
        for guard in self.guards:
            is_of_past = guard.get("type") in ("in", "range") and guard.get("at") == "before"
            if is_of_past and is_own_field(guard) and me not in scene.before:
                return False
            if not self.holds(guard, me, scene):
                return False
        return True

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
            peers = (i for i in matching(scene.after, self.subject) if i != me)
            others = [
                self.read(check["field"], i, scene, at) for i in peers if self._applies(i, scene)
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
        still, total = Scene(state, state, {}), 0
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
            return [meanings(self.model, entity_id, state[entity_id])]
        spec = self.model.spec(entity_id, first)
        value = meaning(spec, state.get(entity_id, {}).get(first))
        if not rest:
            return [value]
        targets = listed(value) if spec["type"] == "set" else [value]
        return [end for target in targets for end in self._walk(target, rest, state)]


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


def meanings(model, entity_id, entity):
    each = ((name, meaning(model.spec(entity_id, name), value)) for name, value in entity.items())
    return {name: value for name, value in each if value is not None}


def matching(ids, glob):
    return [entity_id for entity_id in ids if fnmatchcase(entity_id, glob)]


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

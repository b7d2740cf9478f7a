"""Random domains, and random transactions for any typed domain, from a `random.Random`."""

from tests.support.reference import Model, listed

STATES = ["p", "q", "r"]
CROWD = 7


def _fields(link):
    return {
        "n": {"type": "int", "nullable": True, "default": 1},
        "d": {"type": "decimal", "nullable": True},
        "s": {"type": "enum", "values": STATES, "nullable": True},
        "to": {"type": "ref", "to": link, "nullable": True},
        "all": {"type": "set", "of": "ref", "to": ["a", "b"]},
        "tags": {"type": "set", "of": "text"},
    }


def domain(random):
    """Two types that refer to each other, under a few rules that the starting entities keep."""
    document = {
        "types": {name: {"fields": _fields(random.choice("ab"))} for name in "ab"},
        "entities": {entity_id: {} for entity_id in ("a:0", "a:1", "b:0", "b:1")},
        "constraints": [],
    }
    for number in range(random.randint(1, 3)):
        while True:
            rule = {"id": f"rule-{number}"} | _Rules(random).constraint()
            if not Model(document | {"constraints": [rule]}).violations():
                break
        document["constraints"].append(rule)
    return document


class _Rules:
    def __init__(self, random):
        self.pick, self.chance = random.choice, lambda odds: random.random() < odds

    def constraint(self):
        pick, on = self.pick, {"object": self.pick(["a:*", "b:*", "*"])}
        guards = [self.state_check() for _ in range(pick([0, 0, 1]))]
        was = [self.state_check() | {"at": "before"}] if self.chance(0.5) else []
        caller = [{"type": "not_equals", "field": "$operation", "value": "force"}] * pick([0, 1])
        changed = {"type": "changed", "field": pick(["n", "s", "to", "to.s", "all", "*"])}
        return pick(
            [
                {"when": guards, "check": self.state_check() | on},
                {"when": guards, "check": {"any": [self.state_check(), self.state_check()]} | on},
                {"when": guards, "check": {"not": self.state_check()} | on},
                {
                    "when": [self.state_check() | {"object": "b:0"}],
                    "check": self.state_check() | on,
                },
                {"when": guards, "check": {"type": "unique", "field": self.any_path()} | on},
                {"check": {"type": "count", "where": self.state_check(), "max": pick([1, 3])} | on},
                {"check": {"type": "range", "field": self.total(), "max": pick([4, 8])}},
                {"check": {"type": "unchanged", "field": self.total()}},
                {"when": [changed, *was, *caller], "check": self.state_check() | on},
                {"when": guards + was + caller, "check": self.step_check() | on},
            ]
        )

    def path(self, field):
        return self.pick(["", "", "", "to.", "all.", "to.to.", "to.all."]) + field

    def any_path(self):
        return self.path(self.pick(["n", "d", "s", "to", "tags"]))

    def total(self):
        pick = self.pick
        what = pick(
            [{"count": "a:*"}, {"total": self.path(pick("nd")), "over": pick(["b:*", "*"])}]
        )
        return what | ({"where": self.simple_check()} if self.chance(0.5) else {})

    def number(self):
        kind = self.pick(["field", "field", "size", "sum", "product", "group", "total", "fixed"])
        if kind in ("group", "total"):
            return self.total() | ({"by": self.pick(["to", "all"])} if kind == "group" else {})
        if kind in ("sum", "product"):
            return {kind: [{"field": self.path("n")}, self.pick([2, {"field": "d"}])]}
        return {
            "field": {"field": self.path(self.pick("nd"))},
            "size": {"size": self.pick(["all", "tags"])},
            "fixed": {"field": "n", "object": "a:0"},
        }[kind]

    def state_check(self):
        if self.chance(0.6):
            return self.simple_check()
        bound = self.number() if self.chance(0.5) else self.pick([1, 2])
        return {"type": "range", "field": self.number(), self.pick(["min", "max"]): bound}

    def simple_check(self):
        pick, path = self.pick, self.path
        equality, membership = pick(["equals", "not_equals"]), pick(["contains", "not_contains"])
        return pick(
            [
                {"type": equality, "field": path("s"), "value": pick([*STATES, None])},
                {"type": equality, "field": path("n"), "value": {"field": path("d")}},
                {"type": membership, "field": path("tags"), "value": "x"},
                {"type": membership, "field": path("all"), "value": {"field": "$id"}},
                {"type": "in", "field": path("s"), "values": STATES[:2]},
                {"type": "range", "field": path("n"), "min": 0, "max": 2},
                {"type": "exists", "field": self.any_path()},
            ]
        )

    def step_check(self):
        pick = self.pick
        allowed = {state: [pick(STATES), pick([*STATES, None])] for state in STATES}
        start = pick([{}, {"initial": "p"}])
        return pick(
            [
                {"type": "unchanged", "field": pick(["n", "to.n", "tags", "*"])},
                {"type": "monotonic", "field": pick(["n", "to.d", "tags"])},
                {"type": "monotonic", "field": "d", "direction": "down"},
                {"type": "transition", "field": pick(["s", "to.s"]), "allowed": allowed} | start,
            ]
        )


def transaction(random, model):
    """Well formed about nine times in ten. Whether the rules allow it is left to chance."""
    pick, ids, luck, document = random.choice, list(model.state), random.random(), {}
    if not ids or (luck < 0.12 and len(ids) < len(model.types) + CROWD - 2):
        new = f"{pick(list(model.types))}:n{len(model.used)}" if luck > 0.005 else min(model.used)
        ids.append(new)
        fields = (f for f in _names(model, new) if random.random() < 0.4)
        given = {name: _value(random, model.spec(new, name), ids) for name in fields}
        document["creates"] = [{"id": new} | {k: v for k, v in given.items() if v is not None}]
    elif luck > 0.92:
        document["deletes"] = [pick(ids)]
    changes = (
        _change(random, model, ids) for _ in range(pick([0, 1] if document else [1, 1, 2, 3]))
    )
    document["state_changes"] = list(changes)
    if random.random() < 0.1:
        document["operation"] = pick(["force", "move_body"])
    return document


def _names(model, entity_id):
    return list(model.types[entity_id.partition(":")[0]])[2:] or ["name"]


def _change(random, model, ids):
    entity_id, luck = random.choice(ids), random.random()
    name = random.choice(_names(model, entity_id))
    spec, old = model.spec(entity_id, name), model.state.get(entity_id, {}).get(name)
    change = {"object": entity_id, "field": name, "to": _value(random, spec, ids)}
    if luck < 0.02:
        return change | random.choice([{"object": "a:nobody"}, {"field": "nothing"}, {"to": [[]]}])
    if spec["type"] == "set" and luck < 0.8:
        if old and luck < 0.45:
            return change | {"op": "remove", "to": random.choice(sorted(old))}
        return change | {"op": "append", "to": _member(random, spec, spec["of"], ids)}
    if spec["type"] == "int" and luck < 0.3:
        return change | {"op": "add", "to": random.choice([-1, 1])}
    return change | {"from": old if luck < 0.98 else change["to"]} if luck > 0.85 else change


def _value(random, spec, ids):
    if spec["type"] == "set":
        return [_member(random, spec, spec["of"], ids) for _ in range(random.randrange(2))]
    is_null = spec.get("nullable") and random.random() < 0.25
    return None if is_null else _member(random, spec, spec["type"], ids)


_SAMPLES = {
    "text": ["x", "y", "z"],
    "int": [-1, 0, 1, 2, 3, 40],
    "decimal": ["-0.5", "1", "1.0", "2.50", "5000"],
    "bool": [True, False],
    "date": ["2026-01-01", "2026-06-01"],
}


def _member(random, spec, kind, ids):
    if kind == "ref":
        fitting = [i for i in ids if i.partition(":")[0] in listed(spec["to"])]
        return random.choice(fitting or ["a:nobody"])
    return random.choice(spec["values"] if kind == "enum" else _SAMPLES[kind])

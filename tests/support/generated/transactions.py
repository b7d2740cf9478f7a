"""Random transactions for any typed domain."""

from tests.support.reference.values import fits

CROWD = 7


def transaction(random, model):
    """Well formed about nine times in ten. Whether the rules allow it is left to chance."""
    pick, ids, luck, document = random.choice, list(model.state), random.random(), {}
    if not ids or (luck < 0.12 and len(ids) < len(model.types) + CROWD - 2):
        new = f"{pick(list(model.types))}:n{len(model.used)}" if luck > 0.005 else min(model.used)
        ids.append(new)
        fields = (f for f in _names(model, new) if random.random() < 0.4)
        given = {name: value(random, model.spec(new, name), ids) for name in fields}
        document["creates"] = [{"id": new} | {k: v for k, v in given.items() if v is not None}]
    elif luck > 0.92:
        document["deletes"] = [pick(ids)]
    if model.actions and random.random() < 0.35:
        document["actions"] = [_call(random, model, ids) for _ in range(pick([1, 1, 2]))]
    changes = (
        _change(random, model, ids) for _ in range(pick([0, 1] if document else [1, 1, 2, 3]))
    )
    document["state_changes"] = list(changes)
    if random.random() < 0.1:
        document["operation"] = pick(["force", "move_body"])
    return document


def rows(random, model):
    """For an import: some fields of old entities and of new ones, which may refer to each other."""
    new = [f"{random.choice(list(model.types))}:r{len(model.used) + n}" for n in range(3)]
    ids = [*model.state, *new]
    chosen = [*new, *random.sample(list(model.state), len(model.state) // 2)]
    return {
        i: {
            k: value(random, model.spec(i, k), ids)
            for k in _names(model, i)
            if random.random() < 0.5
        }
        for i in random.sample(chosen, len(chosen))
    }


def _names(model, entity_id):
    fields = list(model.types[entity_id.partition(":")[0]].items())[2:]
    return [name for name, spec in fields if "derived" not in spec] or ["name"]


def _call(random, model, ids):
    name = random.choice(list(model.actions))
    params = model.actions[name].get("params", {}).items()
    given = {param: value(random, spec, ids) for param, spec in params}
    return {"name": name, "args": {k: v for k, v in given.items() if v is not None}}


def _change(random, model, ids):
    entity_id, luck = random.choice(ids), random.random()
    name = random.choice(_names(model, entity_id))
    spec, old = model.spec(entity_id, name), model.state.get(entity_id, {}).get(name)
    change = {"object": entity_id, "field": name, "to": value(random, spec, ids)}
    if luck < 0.02:
        return change | random.choice([{"object": "a:nobody"}, {"field": "nothing"}, {"to": [[]]}])
    if spec["type"] in ("set", "list") and luck < 0.8:
        if old and luck < 0.45:
            return change | {"op": "remove", "to": random.choice(sorted(old))}
        return change | {"op": "append", "to": _member(random, spec, spec["of"], ids)}
    if spec["type"] == "int" and luck < 0.3:
        return change | {"op": "add", "to": random.choice([-1, 1])}
    return change | {"from": old if luck < 0.98 else change["to"]} if luck > 0.85 else change


def value(random, spec, ids):
    if spec["type"] in ("set", "list"):
        return [_member(random, spec, spec["of"], ids) for _ in range(random.randrange(3))]
    is_null = spec.get("nullable") and random.random() < 0.25
    return None if is_null else _member(random, spec, spec["type"], ids)


_SAMPLES = {
    "text": ["x", "y", "z"],
    "int": [-1, 0, 1, 2, 3, 40],
    "decimal": ["-0.5", "1", "1.0", "2.50", "5000"],
    "bool": [True, False],
    "date": ["2026-01-01", "2026-06-01"],
    "datetime": ["2026-01-01T00:00:00Z", "2026-01-02T09:30:00+01:00"],
}


def _member(random, spec, kind, ids):
    if kind == "ref":
        fitting = [i for i in ids if fits(spec | {"type": "ref"}, i, ids)]
        return random.choice(fitting or ["a:nobody"])
    return random.choice(spec["values"] if kind == "enum" else _SAMPLES[kind])

"""Random constraints in the structured form."""

from tests.support.generated.fields import STATES


class Checks:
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

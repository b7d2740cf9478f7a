"""A domain, its present state, and the verdict on a transaction."""

import ast
from itertools import pairwise

from tests.support.reference.expressions import Reading, combined
from tests.support.reference.rules import Rule
from tests.support.reference.statements import perform
from tests.support.reference.steps import Steps
from tests.support.reference.triggers import settle
from tests.support.reference.values import (
    Scene,
    fits,
    meaning,
    require,
    stored,
    type_of,
)

COMMON = {"name": {"type": "text", "nullable": True}, "aliases": {"type": "set", "of": "text"}}


class Model:
    def __init__(self, domain):
        self.types = {
            name: COMMON | (kind or {}).get("fields", {}) for name, kind in domain["types"].items()
        }
        self.actions, self.triggers = domain.get("actions", {}), domain.get("triggers", [])
        self.rules = [Rule(self, rule) for rule in domain["constraints"] if "check" in rule]
        self.used = set(domain["entities"])
        self.state = self.derived({i: self.new(i, f or {}) for i, f in domain["entities"].items()})

    def spec(self, entity_id, field):
        return self.types.get(type_of(entity_id), {}).get(field, {})

    def new(self, entity_id, fields):
        specs = self.types[type_of(entity_id)]
        return {name: s["default"] for name, s in specs.items() if "default" in s} | fields

    def meanings(self, entity_id, state):
        """An entity's fields that are not null, or None if there is no such entity."""
        if entity_id not in state:
            return None
        each = ((k, meaning(self.spec(entity_id, k), v)) for k, v in state[entity_id].items())
        return {name: value for name, value in each if value is not None}

    def derived(self, state):
        """The state with every derived field worked out, over and over until none moves."""
        places = [
            (entity_id, name, spec)
            for entity_id in state
            for name, spec in self.types[type_of(entity_id)].items()
            if "derived" in spec
        ]
        state, earlier = dict(state), None
        while state != earlier:
            earlier = dict(state)
            for entity_id, name, spec in places:
                value = Reading(self, Scene.still(state), entity_id).of(spec["derived"])
                state[entity_id] = state[entity_id] | {name: stored(spec, value)}
        require(all(fits(spec | {"nullable": True}, state[i][k], state) for i, k, spec in places))
        return state

    def violations(self):
        scene = Scene.still(self.state)
        return {rule.id for rule in self.rules if rule.is_about_state and rule.fails(scene)}

    def submit(self, transaction, by="user", allow_violations=False):
        """The rules that it breaks, having applied it if there are none. Raises Malformed."""
        caller = {"$by": by, "$operation": transaction.get("operation")}
        return self._judge(self._states(transaction, Steps(self, caller)), caller, allow_violations)

    def load(self, rows, by):
        """Takes sound rows as one step, and gives the rules that they break."""
        merged = {i: (self.state.get(i) or self.new(i, {})) | row for i, row in rows.items()}
        states = [self.state, self.derived(self.state | merged)]
        return self._judge(states, {"$by": by, "$operation": "import"}, allow_violations=True)

    def _judge(self, states, caller, allow_violations):
        whole = [Scene(self.state, states[-1], self.state, caller)]
        steps = [Scene(before, after, self.state, caller) for before, after in pairwise(states)]
        broken = {
            rule.id
            for rule in self.rules
            if rule.is_error and any(map(rule.fails, steps if rule.each_change else whole))
        }
        if allow_violations or not broken:
            self.state = states[-1]
            self.used.update(*states)
        return broken

    def _states(self, transaction, steps):
        if creates := transaction.get("creates"):
            given = {new["id"]: {k: v for k, v in new.items() if k != "id"} for new in creates}
            require(len(given) == len(creates))
            steps.create(given)
        for call in transaction.get("actions", ()):
            perform(steps, call["name"], call["args"])
        for change in transaction.get("state_changes", ()):
            require(change["object"] in steps.now)
            steps.set(change["object"], change["field"], self._next_value(change, steps.now))
        if deletes := transaction.get("deletes"):
            steps.delete(deletes)
        settle(steps)
        return steps.states

    def _next_value(self, change, state):
        spec, op, to = self.spec(change["object"], change["field"]), change.get("op"), change["to"]
        old = meaning(spec, state[change["object"]].get(change["field"]))
        written = [to] if op in ("append", "remove") else to
        require(fits(spec, written, state))
        require("from" not in change or meaning(spec, change["from"]) == old)
        if not op:
            return to
        require(op != "add" or old is not None)
        sign = ast.Sub() if op == "remove" else ast.Add()
        return stored(spec, combined(sign, old, meaning(spec, written)))

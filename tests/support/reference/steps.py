"""A transaction as a run of whole states, one after each step."""

from itertools import count

from tests.support.reference.values import fits, listed, require


class Steps:
    def __init__(self, model, caller):
        self.model, self.caller, self.states = model, caller, [model.state]

    @property
    def now(self):
        return self.states[-1]

    def create(self, newcomers):
        require(all(map(self._is_free, newcomers)))
        state = self.now | {i: self.model.new(i, fields) for i, fields in newcomers.items()}
        for entity_id, fields in newcomers.items():
            require(all(self._takes(entity_id, *field, state) for field in fields.items()))
        self._take(state)

    def set(self, entity_id, field, value):
        require(entity_id in self.now and self._takes(entity_id, field, value, self.now))
        self._take(self.now | {entity_id: self.now[entity_id] | {field: value}})

    def delete(self, ids):
        require(all(entity_id in self.now for entity_id in ids))
        self._take({i: entity for i, entity in self.now.items() if i not in ids})
        fields = (value for entity in self.now.values() for value in entity.values())
        require(not any(member in ids for value in fields for member in listed(value)))

    def free_id(self, kind):
        return next(filter(self._is_free, (f"{kind}:{number}" for number in count(1))))

    def _is_free(self, entity_id):
        return not any(entity_id in ids for ids in (self.model.used, *self.states))

    def _takes(self, entity_id, field, value, state):
        spec = self.model.spec(entity_id, field)
        return "derived" not in spec and fits(spec, value, state)

    def _take(self, state):
        self.states.append(self.model.derived(state))

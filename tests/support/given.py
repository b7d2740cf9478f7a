"""A world for tests of the compiler alone: given a domain, when a transaction, then a verdict."""

from copy import deepcopy
from functools import cache
from textwrap import dedent

import pytest

from canonlog.compiler import (
    CompileContext,
    Empty,
    Invalid,
    Layer,
    SetBy,
    Transaction,
    Verdict,
    audit_state,
    bind_domain,
    compile_evolution,
    compile_transaction,
    plain,
    shaped,
)
from canonlog.engine.text import load_domain, parse_yaml

NOON = CompileContext("2026-03-01T12:00:00Z", "a seed")

_parse = cache(parse_yaml)


def yaml(text):
    return deepcopy(_parse(dedent(text))[0]) if isinstance(text, str) else text


@cache
def shipped(name):
    return load_domain(name)[0].document


TOWN = yaml("""
    types:
      char:
        fields:
          alive:    {type: bool, default: true}
          gold:     {type: int, nullable: true}
          weight:   {type: float, nullable: true}
          debt:     {type: decimal, nullable: true}
          born:     {type: date, nullable: true}
          title:    {type: text, nullable: true}
          mood:     {type: enum, values: [calm, wary, angry], nullable: true}
          location: {type: ref, to: loc, nullable: true}
          friends:  {type: set, of: ref, to: char}
          tags:     {type: set, of: text, nullable: true}
          scores:   {type: set, of: int}
      obj:
        fields:
          holder: {type: ref, to: char, nullable: true}
          price:  {type: decimal, nullable: true}
      loc:
        fields:
          capacity: {type: int, nullable: true}
      clock:
        fields:
          chapter: {type: int, default: 1}
    entities:
      clock:story: {}
      loc:inn:  {name: the inn, capacity: 2}
      loc:road: {}
      char:ann: {name: Ann Lee, aliases: [Annie], location: loc:inn, gold: 10, mood: calm}
      char:bo:  {name: Bo, location: loc:inn, gold: 5}
      char:cy:  {location: loc:road}
      obj:key:  {holder: char:ann, price: 2.50}
""")


class _History(Empty):
    def __init__(self):
        self.sources = {}

    def set_by(self, entity_id, field):
        return self.sources.get((entity_id, field))


class Given:
    """What is accepted is folded into the state, as the log would do."""

    def __init__(self, document, *, allow_violations=False):
        self.domain, self.seq, self._history = bind_domain({}), 0, _History()
        self.state = Layer(self._history, self.domain.index)
        self.started = self.evolve(document, allow_violations=allow_violations)
        assert self.started.ok, self.started.diagnostics

    def __getitem__(self, entity_id):
        return self.state.entity(entity_id)

    def evolve(self, document, *, allow_violations=False):
        new = bind_domain(yaml(document))
        verdict = compile_evolution(self.domain, new, self.state, allow_violations=allow_violations)
        if verdict.ok:
            self.domain, self.state = new, Layer(self._history, new.index, self.state.entities)
            self._take(verdict, "user")
        return verdict

    def when(self, *changes, by="user", allow_violations=False, context=NOON, **rest):
        try:
            transaction = shaped(Transaction, plain({"state_changes": changes, **rest}))
        except Invalid as invalid:
            return Verdict(invalid.diagnostics)
        verdict = compile_transaction(
            self.domain,
            self.state,
            transaction,
            by=by,
            context=context,
            allow_violations=allow_violations,
        )
        if verdict.ok:
            self._take(verdict, by)
        return verdict

    def accepts(self, *changes, **rest):
        verdict = self.when(*changes, **rest)
        assert verdict.diagnostics == ()
        return verdict.effect

    def admits(self, *changes, **rest):
        verdict = self.when(*changes, allow_violations=True, **rest)
        assert verdict.ok
        assert verdict.diagnostics

    def rejects(self, *changes, **rest):
        """Gives the one diagnostic."""
        verdict = self.when(*changes, **rest)
        assert not verdict.ok
        assert len(verdict.diagnostics) == 1, verdict.diagnostics
        return verdict.diagnostics[0]

    def audit(self):
        return audit_state(self.domain, self.state)

    def _take(self, verdict, by):
        self.seq += 1
        self.state.update(verdict.effect.fold(self.state.entity), verdict.tallies)
        for entity_id, entity in verdict.effect.creates.items():
            self._history.sources |= {(entity_id, f): SetBy(self.seq, by, None) for f in entity}
        for change in verdict.effect.changes:
            self._history.sources[change.object, change.field] = SetBy(self.seq, by, change.quote)


def ruled(check=None, when=None, *, base=TOWN, **rest):
    """The town's domain, with one constraint called `r`."""
    if check is None:
        return base | rest
    constraint = {"id": "r", "check": yaml(check)} | ({"when": yaml(when)} if when else {})
    return base | {"constraints": [constraint]} | rest


def town(check=None, when=None, **rest):
    return Given(ruled(check, when, **rest), allow_violations=True)


def mistakes(document):
    with pytest.raises(Invalid) as raised:
        Given(document)
    return raised.value.diagnostics


def to(target, value, op=None, **rest):
    """`to("char:ann.gold", 5)` is a change. Write `from_` for `from`."""
    entity, _, field = target.rpartition(".")
    keys = {key.rstrip("_"): item for key, item in rest.items()} | ({"op": op} if op else {})
    return {"object": entity, "field": field, "to": value, **keys}


def call(action, /, **args):
    """`world.accepts(actions=[call("go", who="Bo", to="road")])`."""
    return {"name": action, "args": args}

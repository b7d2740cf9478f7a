"""A history in memory, on which steps are tried out. Its evidence uses the steps' own numbers."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from canonlog.compiler import (
    Diagnostic,
    Domain,
    Effect,
    Empty,
    Entity,
    Invalid,
    Layer,
    Number,
    SetBy,
    State,
    Transaction,
    Value,
    Verdict,
    bind_domain,
    compile_evolution,
    compile_transaction,
    mistake,
    same,
    shaped,
    show,
)
from canonlog.engine.store.revision.imports import compile_parts
from canonlog.engine.store.revision.steps import Step


class Happening(NamedTuple):
    seq: int
    by: str
    id: str | None
    effect: Effect
    new_domain: Domain | None = None


class Trial(NamedTuple):
    """What a step would do, whether or not it passes, and the entities on which that depends."""

    step: Step
    verdict: Verdict
    happening: Happening
    read: set[str]

    @property
    def errors(self) -> list[Diagnostic]:
        return [found for found in self.verdict.diagnostics if found.severity == "error"]

    @property
    def was_cut_short(self) -> bool:
        """Whether an action or a trigger failed, so that the rest of the step was never tried."""
        return any(error.action or error.code == "requirement" for error in self.errors)


class Timeline:
    def __init__(self) -> None:
        self.domain = bind_domain({})
        self._sources = _Sources()
        self.state = Layer(self._sources, self.domain.index)
        self._happenings: list[Happening] = []
        self._seqs_by_id: dict[str, int] = {}

    def take(self, happening: Happening, tallies: Mapping[str, Number] | None = None) -> None:
        """Without the `tallies` that it leaves, all are counted again when next read."""
        if tallies is None:
            self.state.tallies.clear()
        self._happenings.append(happening)
        self._sources.take(happening)
        self.state.update(happening.effect.fold(self.state.entity), tallies or {})
        if happening.id is not None:
            self._seqs_by_id[happening.id] = happening.seq
        if happening.new_domain:
            self.domain = happening.new_domain
            self.state = Layer(self._sources, self.domain.index, self.state.entities)

    def until(self, seq: int) -> "Timeline":
        """A copy, as it was when every step numbered `seq` or less had been taken."""
        earlier = Timeline()
        for happening in self._happenings:
            if happening.seq <= seq:
                earlier.take(happening)
        return earlier

    def same(self, entity_id: str, name: str, a: Value, b: Value) -> bool:
        """Whether two values are the same to a field, which may be one that the domain lacks."""
        field = self.domain.schema.field(entity_id, name)
        return (field.same if field else same)(a, b)

    def try_out(self, step: Step) -> Trial:
        try:
            if step.parts:
                return self._import(step)
            return self._evolve(step) if step.is_domain else self._transact(step)
        except Invalid as invalid:
            nothing = Happening(step.seq, step.by, None, Effect())
            return Trial(step, Verdict(invalid.diagnostics), nothing, set())

    def _evolve(self, step: Step) -> Trial:
        domain, state = bind_domain(step.document), _Watched(self.state, self.domain)
        verdict = compile_evolution(
            self.domain, domain, state, allow_violations=step.allow_violations
        )
        happening = Happening(step.seq, step.by, None, verdict.effect, domain)
        return Trial(step, verdict, happening, state.read)

    def _import(self, step: Step) -> Trial:
        state = _Watched(self.state, self.domain)
        verdict = compile_parts(
            self.domain,
            state,
            step.parts,
            step.by,
            step.occasion.now,
            allow_violations=step.allow_violations,
        )
        return Trial(step, verdict, Happening(step.seq, step.by, None, verdict.effect), state.read)

    def _transact(self, step: Step) -> Trial:
        transaction = shaped(Transaction, step.document)
        if transaction.id in self._seqs_by_id:
            message = f"event {self._seqs_by_id[transaction.id]} has the id {show(transaction.id)}"
            raise mistake(("id",), message, "drop one, or give it a new id", "duplicate-id")
        scene = self if transaction.as_of is None else self._flash_back(transaction.as_of, step)
        state = _Watched(scene.state, scene.domain)
        verdict = compile_transaction(
            scene.domain,
            state,
            transaction,
            by=step.by,
            occasion=step.occasion,
            allow_violations=step.allow_violations,
        )
        if scene is not self:
            verdict = Verdict(verdict.diagnostics, verdict.effect)
        happening = Happening(step.seq, step.by, step.id, verdict.effect)
        return Trial(step, verdict, happening, state.read)

    def _flash_back(self, as_of: int, step: Step) -> "Timeline":
        if not 1 <= as_of < step.seq:
            message = f"there is no event {as_of} yet: the log runs from 1 to {step.seq - 1}"
            raise mistake(("as_of",), message, code="unknown-event")
        return self.until(as_of)


class _Sources(Empty):
    """No entities, but the step that last set each field."""

    def __init__(self) -> None:
        self._sources: defaultdict[str, dict[str, SetBy]] = defaultdict(dict)

    def take(self, happening: Happening) -> None:
        seq, by, _, effect, _ = happening
        for entity_id, entity in effect.creates.items():
            self._sources[entity_id] = dict.fromkeys(entity, SetBy(seq, by, None))
        for change in effect.changes:
            self._sources[change.object][change.field] = SetBy(seq, by, change.quote)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        return self._sources.get(entity_id, {}).get(field)


class _Watched(Layer):
    def __init__(self, state: State, domain: Domain) -> None:
        super().__init__(state, domain.index)
        self.read: set[str] = set()

    def entity(self, entity_id: str) -> Entity | None:
        self.read.add(entity_id)
        return self.base.entity(entity_id)

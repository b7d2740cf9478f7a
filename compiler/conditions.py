"""An expression that is asked of a state, outside any rule: whether it holds, and for whom."""

from dataclasses import dataclass, replace

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.diagnostics import Fault, Location
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import TalliedState
from canonlog.compiler.language.expressions import NOT_OF_ONE_STATE, ExpressionBinder
from canonlog.compiler.language.source import Source
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.tree import Check, Scope, WorkBudget
from canonlog.compiler.schema import type_of
from canonlog.compiler.state import State
from canonlog.compiler.values import Entity
from canonlog.compiler.viewpoint import Viewpoint

_WHY = "a condition follows from the state and `by` alone"
_BARRED = {word: _WHY for word in NOT_OF_ONE_STATE if word != "by"}


@dataclass(frozen=True)
class Condition:
    """A bound expression, and the names of the fields that it reads."""

    _domain: Domain
    _check: Check
    _fields: frozenset[str]
    _work: WorkBudget | None

    @classmethod
    def bind(
        cls, text: str, domain: Domain, state: State, at: Location, work: WorkBudget | None = None
    ) -> "Condition":
        """Check an expression against a domain. Raises Invalid. Several may share their `work`."""
        totals, schema = dict(domain.totals), domain.schema
        binder = CheckBinder(schema, Resolver(state), totals, set(), list(schema.types))
        source, node = Source.expression(text, at)
        check = ExpressionBinder(binder, source, _BARRED).check(node)
        domain = domain if len(totals) == len(domain.totals) else replace(domain, totals=totals)
        return cls(domain, check, frozenset(binder.fields_read), work)

    def holds(self, state: State, by: str | None) -> bool:
        """Whether it is true. One that cannot be worked out is not."""
        return self._holds(TalliedState(state, self._domain), by)

    def is_seen_to_hold(self, seen: Viewpoint, by: str | None) -> bool:
        """Whether it is true, by nothing but what an observer sees."""
        watched = _Watched(seen.whole, self._domain)
        if not (self._holds(watched, by) and self.holds(seen, by)):
            return False
        # What is unseen reads as null, by which `not alive` would hold of anyone out of sight.
        return all(
            seen.sees(i) and all(seen.sees_field(i, name) for name in self._fields & names)
            for i, names in watched.read.items()
        )

    def _holds(self, state: State, by: str | None) -> bool:
        scope = Scope(self._domain.schema, state, state, None, {"$by": by}, work=self._work)
        try:
            return self._check.holds(scope)
        except Fault:
            return False


class _Watched(TalliedState):
    """A state that notes each entity which is read, with the fields that it could have."""

    def __init__(self, base: State, domain: Domain) -> None:
        super().__init__(base, domain, trust_kept=False)
        self.read: dict[str, set[str]] = {}

    def entity(self, entity_id: str) -> Entity | None:
        if (entity := super().entity(entity_id)) is not None:
            declared = self._domain.schema.types.get(type_of(entity_id))
            self.read[entity_id] = set(declared.fields if declared else entity)
        return entity

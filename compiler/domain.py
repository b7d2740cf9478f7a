"""A domain: types, starting entities, rules and actions, checked and ready to judge with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from canonlog.compiler.binding.actions import bind_actions, bind_derivations, bind_triggers
from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import with_locations
from canonlog.compiler.binding.rules import Claim, WrittenClaim, bind_claim, bind_rule
from canonlog.compiler.binding.types import bind_schema
from canonlog.compiler.diagnostics import Fault, Location, Mistakes, Severity, suggest
from canonlog.compiler.documents import plain, shaped
from canonlog.compiler.index import Index
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.aggregates import Total
from canonlog.compiler.rules.declarations import Action, Derivation, Procedure, Rule, Trigger
from canonlog.compiler.rules.watches import ANY_FIELD, Watchlist
from canonlog.compiler.schema import Schema, type_of
from canonlog.compiler.spec import ConstraintSpec, DomainSpec
from canonlog.compiler.state import Empty, Layer, State
from canonlog.compiler.values import nfc, show

_PlacedClaim: TypeAlias = tuple[WrittenClaim, Location]

# With any other fault, there is no telling what the transaction would do.
_LOWERABLE = ("stale-from", "unknown-assertion", "assertion-failed", "quote-not-found")


@dataclass(frozen=True, eq=False)
class Domain:
    """A bound domain, with indexes from each field to the rules that read it."""

    document: dict[str, Any]
    spec: DomainSpec
    schema: Schema
    rules: tuple[Rule, ...]
    assertions: Mapping[str, Rule]
    totals: Mapping[str, Total]
    unique_fields: frozenset[str]
    actions: Mapping[str, Action]
    triggers: tuple[Trigger, ...]
    # Each comes after those that it reads.
    derivations: tuple[Derivation, ...]

    def severity(self, code: str) -> Severity:
        """Give the severity that the domain sets for a diagnostic code."""
        return self.spec.severity.get(code, "error")

    @cached_property
    def index(self) -> Index:
        return Index(self.schema, self.unique_fields)

    @cached_property
    def step_rules(self) -> Watchlist[Rule]:
        return Watchlist((rule, rule.triggers) for rule in self.rules if rule.judged_each_change)

    @cached_property
    def result_rules(self) -> Watchlist[Rule]:
        rules = (rule for rule in self.rules if not rule.judged_each_change)
        return Watchlist((rule, rule.triggers) for rule in rules)

    @cached_property
    def caller_rules(self) -> list[Rule]:
        """The rules about the transaction itself, which every transaction concerns."""
        return [
            rule
            for rule in self.rules
            if rule.reads_caller and rule.subject is None and not rule.judged_each_change
        ]

    @cached_property
    def readers(self) -> Watchlist[Rule]:
        return Watchlist((rule, rule.reads) for rule in (*self.rules, *self.assertions.values()))

    @cached_property
    def trigger_readers(self) -> Watchlist[Trigger]:
        return Watchlist((trigger, trigger.condition.reads) for trigger in self.triggers)

    @cached_property
    def derivation_readers(self) -> Watchlist[Derivation]:
        return Watchlist((derivation, derivation.watches) for derivation in self.derivations)

    @cached_property
    def derives_each_step(self) -> bool:
        """Whether a rule could tell if derived fields waited until they were read."""
        read = {w.field for rule in self.rules if rule.judged_each_change for w in rule.reads}
        return bool(self.derivations) and bool(read & {ANY_FIELD, *self.schema.derived_names})

    @cached_property
    def rolls(self) -> bool:
        return any(procedure.rolls for procedure in self._procedures)

    @cached_property
    def reads_now(self) -> bool:
        rules = *self.rules, *self.assertions.values()
        return any(p.reads_now for p in self._procedures) or any(r.reads_now for r in rules)

    @property
    def _procedures(self) -> list[Procedure]:
        return [*self.actions.values(), *self.triggers]

    @cached_property
    def total_members(self) -> Watchlist[str]:
        return Watchlist((key, total.member_watches()) for key, total in self.totals.items())


@dataclass
class _Binding:
    """What the rules of one domain share while they are bound."""

    schema: Schema
    resolve: Resolver
    spec: DomainSpec
    totals: dict[str, Total] = field(default_factory=dict)
    unique_fields: set[str] = field(default_factory=set)

    def binder(self) -> CheckBinder:
        return CheckBinder(
            self.schema, self.resolve, self.totals, self.unique_fields, self._type_names
        )

    @cached_property
    def _type_names(self) -> list[str]:
        return list(self.schema.types or dict.fromkeys(map(type_of, self.spec.entities)))

    def claims(self, specs: Iterable[_PlacedClaim], mistakes: Mistakes) -> list[Claim]:
        claims = []
        for spec, at in specs:
            with mistakes.at(at):
                claims.append(bind_claim(self.binder, spec, at))
        return claims


def bind_domain(data: object) -> Domain:
    """Check a domain document, and make it ready to judge with.

    Raises Invalid with every mistake. Starting entities are checked when a world takes them.
    """
    document = plain(data)
    spec = shaped(DomainSpec, document)
    schema = bind_schema(spec.types)
    cast = {nfc(entity_id): fields for entity_id, fields in spec.entities.items()}
    resolve = Resolver(Layer(Empty(), Index(schema, frozenset()), cast))
    binding, mistakes = _Binding(schema, resolve, spec), Mistakes()

    rules: dict[str, Rule] = {}
    for constraint, at in with_locations(spec.constraints, ("constraints",)):
        with mistakes.at((*at, "id")):
            if constraint.id in rules:
                raise Fault("duplicate-id", f"two constraints are called {show(constraint.id)}")
            rules[constraint.id] = bind_rule(binding.binder(), constraint, at, (*at, "check"))
    assertions = {}
    for name, check in spec.assertions.items():
        with mistakes.at(at := ("assertions", name)):
            named = ConstraintSpec.model_construct(id=name, check=check)
            assertions[name] = bind_rule(binding.binder(), named, at, at)
    derivations = bind_derivations(binding.binder, spec.types, mistakes)
    actions = bind_actions(binding.binder, spec.actions, mistakes)
    triggers = bind_triggers(binding.binder, spec, actions, mistakes)
    # Only for their mistakes: a world keeps no tally or index for the sake of a claim.
    _Binding(schema, resolve, spec).claims(with_locations(spec.never, ("never",)), mistakes)
    for code in spec.severity:
        with mistakes.at(("severity", code)):
            if code not in _LOWERABLE:
                message = f"the severity of {show(code)} cannot be set here"
                raise Fault("schema", message, suggest(code, _LOWERABLE))
    mistakes.raise_any()
    return Domain(
        document,
        spec,
        schema,
        tuple(rules.values()),
        assertions,
        binding.totals,
        frozenset(binding.unique_fields),
        actions,
        triggers,
        derivations,
    )


def with_claims(
    domain: Domain, specs: Iterable[_PlacedClaim], state: State
) -> tuple[Domain, list[Claim]]:
    """Bind claims, and give a domain with the tallies and index they need. Raises Invalid."""
    mistakes = Mistakes()
    kept = dict(domain.totals), set(domain.unique_fields)
    binding = _Binding(domain.schema, Resolver(state), domain.spec, *kept)
    claims = binding.claims(specs, mistakes)
    mistakes.raise_any()
    wider = replace(domain, totals=binding.totals, unique_fields=frozenset(binding.unique_fields))
    return wider, claims

"""A domain: types, starting entities, rules and actions, checked and ready to judge with."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from canonlog.compiler.binding.actions import ProcedureBinder, bind_derivations
from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import with_locations
from canonlog.compiler.binding.roles import bind_roles
from canonlog.compiler.binding.rules import Claim, NewBinder, bind_claims, bind_rule
from canonlog.compiler.binding.types import bind_schema
from canonlog.compiler.diagnostics import Fault, Mistakes, Severity, suggest
from canonlog.compiler.documents import plain, shaped
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.aggregates import Total
from canonlog.compiler.rules.declarations import Action, Derivation, Rule, Trigger
from canonlog.compiler.rules.roles import Role
from canonlog.compiler.rules.watches import ANY_FIELD, Watchlist
from canonlog.compiler.schema import Schema, type_of
from canonlog.compiler.spec import ConstraintSpec, DomainSpec
from canonlog.compiler.state import Empty, Index, Layer, State
from canonlog.compiler.values import nfc, show

# With any other fault, there is no telling what the transaction would do.
_LOWERABLE = ("stale-from", "unknown-assertion", "assertion-failed", "quote-not-found")


@dataclass(eq=False)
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
    roles: Mapping[str, Role]

    def __post_init__(self) -> None:
        each_change = [rule for rule in self.rules if rule.judged_each_change]
        at_the_end = [rule for rule in self.rules if not rule.judged_each_change]
        rules = *self.rules, *self.assertions.values()
        procedures = *self.actions.values(), *self.triggers

        self.index = Index(self.schema, self.unique_fields)
        self.judges_result = bool(at_the_end)
        self.step_rules = Watchlist((rule, rule.triggers) for rule in each_change)
        self.result_rules = Watchlist((rule, rule.triggers) for rule in at_the_end)
        self.readers = Watchlist((rule, rule.reads) for rule in rules)
        self.trigger_readers = Watchlist((each, each.condition.reads) for each in self.triggers)
        self.derivation_readers = Watchlist((each, each.watches) for each in self.derivations)
        self.total_members = Watchlist((key, t.member_watches()) for key, t in self.totals.items())
        # The rules about the transaction itself, which every transaction concerns.
        self.caller_rules = [r for r in at_the_end if r.reads_caller and r.subject is None]
        # Whether a rule could tell if derived fields waited until they were read.
        read = {watch.field for rule in each_change for watch in rule.reads}
        could_tell = not read.isdisjoint({ANY_FIELD, *self.schema.derived_names})
        self.derives_each_step = bool(self.derivations) and could_tell
        self.rolls = any(procedure.rolls for procedure in procedures)
        self.reads_now = any(each.reads_now for group in (rules, procedures) for each in group)

    def require_role(self, name: str) -> Role:
        """Give a role, or raise a Fault with advice."""
        if name not in self.roles:
            help = suggest(name, self.roles) or "this domain has no roles"
            raise Fault("forbidden", f"there is no role {show(name)}", help)
        return self.roles[name]

    def severity(self, code: str) -> Severity:
        """Give the severity that the domain sets for a diagnostic code."""
        return self.spec.severity.get(code, "error")


def _binders(
    spec: DomainSpec,
    schema: Schema,
    state: State,
    totals: dict[str, Total],
    unique_fields: set[str],
) -> NewBinder:
    """Each binder adds to `totals` and `unique_fields` those that its rule needs."""
    type_names = list(schema.types or dict.fromkeys(map(type_of, spec.entities)))
    return partial(CheckBinder, schema, Resolver(state), totals, unique_fields, type_names)


def bind_domain(data: object) -> Domain:
    """Check a domain document, and make it ready to judge with.

    Raises Invalid with every mistake. Starting entities are checked when a world takes them.
    """
    document = plain(data)
    spec = shaped(DomainSpec, document)
    schema = bind_schema(spec.types)
    cast = {nfc(entity_id): fields for entity_id, fields in spec.entities.items()}
    state = Layer(Empty(), Index(schema, frozenset()), cast)
    totals, unique, mistakes = dict[str, Total](), set[str](), Mistakes()
    new_binder = _binders(spec, schema, state, totals, unique)

    rules: dict[str, Rule] = {}
    for constraint, at in with_locations(spec.constraints, ("constraints",)):
        with mistakes.at((*at, "id")):
            if constraint.id in rules:
                raise Fault("duplicate-id", f"two constraints are called {show(constraint.id)}")
            rules[constraint.id] = bind_rule(new_binder(), constraint, at, (*at, "check"))
    assertions = {}
    for name, check in spec.assertions.items():
        with mistakes.at(at := ("assertions", name)):
            named = ConstraintSpec.model_construct(id=name, check=check)
            assertions[name] = bind_rule(new_binder(), named, at, at)
    derivations = bind_derivations(new_binder, spec.types, mistakes)
    procedures = ProcedureBinder(new_binder, spec, mistakes)
    actions, triggers = procedures.actions(), procedures.triggers()
    roles = bind_roles(new_binder, spec, mistakes)
    # Only for their mistakes: a world keeps no tally or index for the sake of a claim.
    bind_claims(_binders(spec, schema, state, {}, set()), spec, mistakes)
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
        totals,
        frozenset(unique),
        actions,
        triggers,
        derivations,
        roles,
    )


def with_claims(domain: Domain, never: list[Any], state: State) -> tuple[Domain, list[Claim]]:
    """Bind claims, and give a domain with the tallies and index they need. Raises Invalid."""
    totals, unique, mistakes = dict(domain.totals), set(domain.unique_fields), Mistakes()
    new_binder = _binders(domain.spec, domain.schema, state, totals, unique)
    claims = bind_claims(new_binder, shaped(DomainSpec, {"never": never}), mistakes)
    mistakes.raise_any()
    return replace(domain, totals=totals, unique_fields=frozenset(unique)), claims

"""A domain: types, starting entities and rules, checked and ready to judge with."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from canonlog.compiler.binding.checks import CheckBinder
from canonlog.compiler.binding.operands import placed
from canonlog.compiler.binding.rules import bind_rule
from canonlog.compiler.binding.types import bind_schema
from canonlog.compiler.diagnostics import Fault, Location, Mistakes, Severity, suggest
from canonlog.compiler.documents import plain, shaped
from canonlog.compiler.index import Index
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.operands import Total
from canonlog.compiler.rules.rule import Rule, Watchlist
from canonlog.compiler.rules.unique import Unique
from canonlog.compiler.schema import Schema
from canonlog.compiler.spec import CheckSpec, ConstraintSpec, DomainSpec
from canonlog.compiler.state import Empty, Layer
from canonlog.compiler.values import nfc, show

# With any other fault, there is no telling what the transaction would do.
LOWERABLE = ("stale-from", "unknown-assertion", "assertion-failed", "quote-not-found")


@dataclass(frozen=True, eq=False)
class Domain:
    document: dict[str, Any]
    spec: DomainSpec
    schema: Schema
    rules: tuple[Rule, ...]
    assertions: Mapping[str, Rule]
    totals: Mapping[str, Total]

    def severity(self, code: str) -> Severity:
        return self.spec.severity.get(code, "error")

    @cached_property
    def index(self) -> Index:
        checks = (rule.check for rule in self.rules)
        unique = (check.path.fields[-1] for check in checks if isinstance(check, Unique))
        return Index(self.schema, frozenset(unique))

    @cached_property
    def step_rules(self) -> Watchlist[Rule]:
        return Watchlist((rule, rule.triggers) for rule in self.rules if rule.judged_each_change)

    @cached_property
    def result_rules(self) -> Watchlist[Rule]:
        rules = (rule for rule in self.rules if not rule.judged_each_change)
        return Watchlist((rule, rule.triggers) for rule in rules)

    @cached_property
    def caller_rules(self) -> list[Rule]:
        """These speak of the transaction itself, so every transaction concerns them."""
        return [
            rule
            for rule in self.rules
            if rule.reads_caller and rule.subject is None and not rule.judged_each_change
        ]

    @cached_property
    def readers(self) -> Watchlist[Rule]:
        return Watchlist((rule, rule.reads) for rule in (*self.rules, *self.assertions.values()))

    @cached_property
    def total_members(self) -> Watchlist[str]:
        return Watchlist((key, total.member_watches()) for key, total in self.totals.items())


def bind_domain(data: object) -> Domain:
    """Raises Invalid with every mistake. Starting entities are checked when a world takes them."""
    document = plain(data)
    spec = shaped(DomainSpec, document)
    schema = bind_schema(spec.types)
    cast = {nfc(entity_id): fields for entity_id, fields in spec.entities.items()}
    resolve = Resolver(Layer(Empty(), Index(schema, frozenset()), cast))
    totals: dict[str, Total] = {}
    mistakes = Mistakes()

    def bind(constraint: ConstraintSpec, at: Location, check_at: Location) -> Rule:
        return bind_rule(CheckBinder(schema, resolve, totals), constraint, at, check_at)

    def bind_claim(name: str, check: CheckSpec, at: Location) -> Rule:
        return bind(ConstraintSpec.model_construct(id=name, check=check), at, at)

    rules: dict[str, Rule] = {}
    for constraint, at in placed(spec.constraints, ("constraints",)):
        with mistakes.at((*at, "id")):
            if constraint.id in rules:
                raise Fault("duplicate-id", f"two constraints are called {show(constraint.id)}")
            rules[constraint.id] = bind(constraint, at, (*at, "check"))
    assertions = {}
    for name, check in spec.assertions.items():
        with mistakes.at(("assertions", name)):
            assertions[name] = bind_claim(name, check, ("assertions", name))
    for claim, at in placed(spec.never, ("never",)):
        with mistakes.at(at):
            check = CheckSpec.model_construct(all=claim) if isinstance(claim, list) else claim
            bind_claim("never", check, at)
    for code in spec.severity:
        with mistakes.at(("severity", code)):
            if code not in LOWERABLE:
                message = f"the severity of {show(code)} cannot be set here"
                raise Fault("schema", message, suggest(code, LOWERABLE))
    mistakes.raise_any()
    return Domain(document, spec, schema, tuple(rules.values()), assertions, totals)

"""Check a whole state: every value against its type, and every rule that needs no "before"."""

from collections.abc import Iterator

from canonlog.compiler.diagnostics import Diagnostic, Fault
from canonlog.compiler.domain import Domain
from canonlog.compiler.draft import Counted
from canonlog.compiler.ids import type_of
from canonlog.compiler.judge import diagnose, failures
from canonlog.compiler.names import Resolver
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.state import State, all_entities
from canonlog.compiler.values import members


def audit(domain: Domain, state: State) -> list[Diagnostic]:
    scope = Scope.of(domain.schema, Counted(state, domain, trust_kept=False))
    violations = [
        diagnose(rule, findings, about, ())
        for rule in domain.rules
        if rule.check and rule.reads_state_alone
        for about, findings in failures(rule, rule.instances(state), scope)
    ]
    return [*_misfits(domain, state), *violations]


def _misfits(domain: Domain, state: State) -> Iterator[Diagnostic]:
    """Values that were admitted when the domain changed under them."""
    schema, resolve = domain.schema, Resolver(state)
    for entity_id, entity in all_entities(state):
        if schema.types and type_of(entity_id) not in schema.types:
            message = f"{entity_id} is of a type that the domain lacks"
            yield Diagnostic("unknown-type", message, object=entity_id)
            continue
        for name, value in entity.items():
            try:
                if members(value):
                    schema.require_field(entity_id, name).store(value, resolve)
            except Fault as fault:
                set_by = state.set_by(entity_id, name)
                yield fault.at((), object=entity_id, field=name, actual=value, set_by=set_by)

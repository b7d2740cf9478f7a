"""What an observer is told of a verdict, and of the domain's rules and actions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from msgspec import structs

from canonlog.compiler import (
    Action,
    CompileContext,
    Diagnostic,
    Domain,
    Effect,
    Layer,
    Observer,
    Rule,
    State,
    Transaction,
    Verdict,
    Viewpoint,
    compile_transaction,
)
from canonlog.engine.text import named_in

_UNKNOWN_REASON = "this cannot be done, for a reason that is not yours to see"
_OF_A_FIELD = {"type", "of", "to", "values", "nullable"}
_WORDED_BY_THE_DOMAIN = ("constraint", "requirement", "assertion-failed")
_OF_THE_REQUEST = ("forbidden", "bad-argument", "quote-not-found")


@dataclass(frozen=True)
class Disclosure:
    """Decides which words may go to the observer of a `Viewpoint`."""

    seen: Viewpoint

    @classmethod
    def of(cls, domain: Domain, state: State) -> Self:
        """Make one for whoever sees `state`, which is the owner unless it is a `Viewpoint`."""
        return cls(state if isinstance(state, Viewpoint) else Viewpoint(domain, state, Observer()))

    def outline(self) -> dict[str, Any]:
        """Give a domain that has only the fields which may be seen, and the rules in words."""
        domain, types = self.seen.domain, {}
        for name, spec in domain.spec.types.items():
            fields = {
                key: field.model_dump(include=_OF_A_FIELD, exclude_unset=True)
                for key, field in spec.fields.items()
                if self.seen.may_see(name, key)
            }
            types[name] = {"fields": fields}
        rules = [
            {"id": rule.id, "rule": rule.words, "severity": rule.severity}
            for rule in filter(self.shows_rule, domain.rules)
        ]
        return {"name": domain.spec.name, "types": types, "constraints": rules}

    def shows_rule(self, rule: Rule) -> bool:
        """Whether a rule can be shown without naming a secret, in its check or its words."""
        return self._knows(rule.named_ids) and self._may_say(rule.words)

    def shows_action(self, action: Action) -> bool:
        """Whether the observer may call an action, and be shown it without learning a secret."""
        if self.seen.role and not self.seen.role.may_call(action.name):
            return False
        return self._knows(action.named_ids) and self._may_say(action.description)

    def verdict(
        self, verdict: Verdict, transaction: Transaction, by: str, context: CompileContext
    ) -> Verdict:
        """Give what is told of a verdict that was reached on the whole state."""
        context = replace(context, earlier_ids=tuple(verdict.effect.created_by))
        diagnostics = self.diagnostics(verdict.diagnostics, transaction, by, context)
        return Verdict(diagnostics, self.effect(verdict.effect) if verdict.ok else Effect())

    def effect(self, effect: Effect) -> Effect:
        """Give what is seen of an effect on this state."""
        domain, whole = self.seen.domain, self.seen.whole
        after = Layer(whole, domain.index, effect.fold(whole.entity))
        seen = self.seen.effect(effect, Viewpoint(domain, after, self.seen.observer))
        return structs.replace(seen, rolls=effect.rolls)

    def diagnostics(
        self,
        found: Iterable[Diagnostic],
        transaction: Transaction,
        by: str,
        context: CompileContext,
    ) -> tuple[Diagnostic, ...]:
        """Give diagnostics with only the evidence that the observer could have found unaided.

        The transaction is compiled again on what is seen. A diagnostic that comes out the same
        there was made of nothing else. Of any other error, only the rule's own words are told.
        """
        found = tuple(found)
        if all(map(_is_of_the_request, found)):
            return found
        context = replace(context, role=None, character=None)  # It is filtered already.
        again = compile_transaction(
            self.seen.domain, self.seen, transaction, by=by, context=context
        )
        unaided = {_gist(each): each for each in again.diagnostics}
        told: list[Diagnostic] = []
        for each in found:
            own = unaided.get(_gist(each)) if self._rests_on_seen_fields(each) else None
            if _is_of_the_request(each):
                told.append(each)
            elif own and (own.code not in _WORDED_BY_THE_DOMAIN or self._may_say(own.message)):
                told.append(replace(own, severity=each.severity))
            elif each.severity == "error" and (bare := self._bare(each)) not in told:
                told.append(bare)  # Once, since how often a rule failed is a count of the unseen.
        return tuple(told)

    def _bare(self, found: Diagnostic) -> Diagnostic:
        blank = Diagnostic(found.code, _UNKNOWN_REASON, found.path)
        # To a character, even which rule it was can give away a secret.
        if self.seen.observer.character and not self._rests_on_seen_fields(found):
            return blank
        if not found.words or not self._may_say(found.words):
            return blank
        return replace(blank, message=found.words, constraint=found.constraint, action=found.action)

    def _rests_on_seen_fields(self, found: Diagnostic) -> bool:
        """An unseen field reads as null, so evidence that came out the same would give it away."""
        domain = self.seen.domain
        rules = (
            r for r in (*domain.rules, *domain.assertions.values()) if r.id == found.constraint
        )
        if rule := next(rules, None):
            reads, named = {watch.field for watch in rule.reads}, set(rule.named_ids)
        elif found.code == "requirement":
            action = domain.actions.get(found.action or "")
            procedures = [action] if action else domain.triggers
            reads = {name for each in procedures for name in each.reads}
            named = {i for each in procedures for i in each.named_ids}
        else:
            return True
        types = domain.schema.types.items()
        fields = ((name, field) for name, each in types for field in reads & each.fields.keys())
        return self._knows(named) and all(self.seen.sees_every(*field) for field in fields)

    def _may_say(self, words: str | None) -> bool:
        if not words or self.seen.observer.character is None:
            return True
        # No name may hide a secret's.
        return self._knows(named_in(words, self.seen.whole, overlapping=True))

    def _knows(self, entity_ids: Iterable[str]) -> bool:
        """Whether none is a secret that the character lacks. The domain is no secret to a role."""
        return all(map(self.seen.knows, entity_ids))


def _is_of_the_request(found: Diagnostic) -> bool:
    """Whether it was found from the request and what is seen, before any rule was read."""
    return found.code in _OF_THE_REQUEST or ".args." in found.path


def _gist(found: Diagnostic) -> tuple[object, ...]:
    return found.code, found.path, found.constraint, found.message

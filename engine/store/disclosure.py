"""What an observer is told of a verdict, and of the domain's rules and actions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from canonlog.compiler import (
    Action,
    CompileContext,
    Diagnostic,
    Effect,
    Layer,
    Observer,
    Rule,
    Transaction,
    Verdict,
    Viewpoint,
    compile_transaction,
    type_of,
)
from canonlog.engine.text import named_in

_UNKNOWN_REASON = "this cannot happen, for a reason that the viewpoint does not know"
# These are found before any state is read.
_OF_THE_REQUEST = ("forbidden", "bad-argument", "quote-not-found")


@dataclass(frozen=True)
class Disclosure:
    """Decides which words may go to the observer of a `Viewpoint`."""

    seen: Viewpoint

    def shows_rule(self, rule: Rule) -> bool:
        """Whether a rule can be shown without naming what is unseen, in its check or its words."""
        return not any(map(self.seen.hides, rule.named_ids)) and self._may_say(rule.words)

    def shows_action(self, action: Action) -> bool:
        """Whether the observer may call an action, and be shown it without learning a secret."""
        if self.seen.role and not self.seen.role.may_call(action.name):
            return False
        return self._knows(action.named_ids) and self._may_say(action.description)

    def verdict(
        self, verdict: Verdict, transaction: Transaction, by: str, context: CompileContext
    ) -> Verdict:
        """Give what is told of a verdict that was reached on the whole state."""
        diagnostics = self.diagnostics(verdict.diagnostics, transaction, by, context)
        return Verdict(diagnostics, self.effect(verdict.effect) if verdict.ok else Effect())

    def effect(self, effect: Effect) -> Effect:
        """Give what is seen of an effect on this state."""
        domain, whole = self.seen.domain, self.seen.whole
        after = Layer(whole, domain.index, effect.fold(whole.entity))
        seen = self.seen.effect(effect, Viewpoint(domain, after, self.seen.observer))
        return replace(seen, rolls=effect.rolls)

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
        if all(each.code in _OF_THE_REQUEST for each in found):
            return found
        again = compile_transaction(
            self.seen.domain, self.seen, transaction, by=by, context=context
        )
        unaided = {_gist(each): each for each in again.diagnostics}
        told: list[Diagnostic] = []
        for each in found:
            own = unaided.get(_gist(each)) if self._rests_on_seen_fields(each) else None
            if own and self._may_say(f"{own.message} {own.help}"):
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
        character = Observer(character=self.seen.observer.character)
        known = Viewpoint(self.seen.domain, self.seen.whole, character)
        return all(known.sees_every(type_of(i)) or known.sees(i) for i in entity_ids)


def _gist(found: Diagnostic) -> tuple[object, ...]:
    return found.code, found.path, found.constraint, found.message

"""A diagnostic in words for a person: by names, and in the wording that the domain `says`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from msgspec import structs

from canonlog.compiler import (
    ID,
    TIMES,
    Diagnostic,
    Evidence,
    SetBy,
    Statement,
    Value,
    members,
    show,
)
from canonlog.engine.text.english import FUNCTION_WORDS, denied

# Gives where an event set a field of an entity, such as "ch. 2, tale.md:14".
Source = Callable[[str, str, SetBy], str]

_MEMBERS_SHOWN = 4
# What has been so from the start has no cause to tell of.
_FIRST_EVENT = 1
_OF_TIMES = {
    "less than": "before",
    "at most": "no later than",
    "more than": "after",
    "at least": "no earlier than",
}
_SLOT = re.compile(r"\{(subject|field|value)\}")
# A name of this many words is likely a clause, which would run into the sentence around it.
_CLAUSE = 4
# What comes before the facts that the transaction itself brings.
_OPENINGS = {
    "requirement": "by then",
    "stale-from": "this takes it that",
    "stale-plan": "the plan takes it that",
}


def by_number(entity_id: str, field: str, set_by: SetBy) -> str:
    """Name an event by its number alone."""
    return f"event {set_by.seq}"


def in_words(found: Diagnostic, source: Source = by_number) -> Diagnostic:
    """Give a diagnostic whose message says what is so and since when, and whose help what would do.

    It tells nothing but its own evidence. One that has none is given back as it is.
    """
    if not (evidence := found.evidence):
        return found
    words = _Words(evidence.names, source)
    message, help = words.named(found.message), found.help and words.named(found.help)
    if not evidence.reason or evidence.reason not in found.message:
        return replace(found, message=message, help=help, evidence=None)
    rule, _, rest = found.message.rpartition(evidence.reason)
    facts = words.facts(evidence.facts, _OPENINGS.get(found.code, "after this"))
    computed = words.named("; ".join(evidence.computed))
    if facts or computed:
        message = words.named(rule) + (facts or computed) + rest
    elif found.code == "requirement":  # Its own message says it, and `values` has the rest.
        message = words.named(rule.removesuffix(": ")) + rest
    advice = [None if found.help == evidence.help else help]
    advice.append(words.remedies(evidence) or (computed if facts else None))
    # The latest cause is the one most likely to have been forgotten.
    causes = [SetBy(*fact.since) for fact in evidence.facts if fact.since]
    causes += [found.set_by] if found.set_by and not causes else []
    later = [cause for cause in causes if cause.seq > _FIRST_EVENT]
    return replace(
        found,
        message=message,
        help="; ".join(filter(None, advice)) or None,
        set_by=max(later, key=lambda cause: cause.seq, default=None),
        evidence=None,
    )


@dataclass(frozen=True)
class _Words:
    names: Mapping[str, str]
    source: Source

    def named(self, text: str) -> str:
        """Put names in the place of IDs, and `NAME's field` in that of `ID.field`."""
        if not self.names:
            return text
        ids = "|".join(map(re.escape, sorted(self.names, key=len, reverse=True)))
        return re.sub(
            rf'(?<![\w-])("?)({ids})\1((?:\.\w+)*)(?![\w/-])',
            lambda found: self._name(found[2]) + found[3].replace(".", "'s "),
            text,
        )

    def facts(self, facts: Sequence[Statement], opening: str) -> str:
        """Say what was so, and then what the transaction brings."""
        facts = sorted(facts, key=lambda fact: fact.is_new)
        told = list(zip(facts, self._in_turn(facts), strict=True))
        old = _listed([said + self._since(fact) for fact, said in told if not fact.is_new])
        new = _listed([said for fact, said in told if fact.is_new])
        return ", but ".join(filter(None, [old, new and f"{opening} {new}"]))

    def remedies(self, evidence: Evidence) -> str | None:
        ways = [_listed(list(self._in_turn(remedy))) for remedy in evidence.remedies]
        return f"the rule is met if {', or if '.join(dict.fromkeys(ways))}" if ways else None

    def _in_turn(self, facts: Sequence[Statement]) -> Iterator[str]:
        for last, fact in zip([None, *facts], facts, strict=False):
            is_same_entity = last is not None and last.entity == fact.entity
            is_next_value = last and is_same_entity and last.is_new and last.field == fact.field
            then = "then " if is_next_value and not fact.is_many else ""
            yield then + self._sentence(fact, is_named=not is_same_entity)

    def _since(self, fact: Statement) -> str:
        if not fact.since or fact.since[0] == _FIRST_EVENT:
            return ""
        return f" (since {self.source(fact.entity, fact.field, SetBy(*fact.since))})"

    def _sentence(self, fact: Statement, *, is_named: bool = True) -> str:
        subject, label = self._name(fact.entity), _label(fact.field)
        if not fact.says and len(subject.split()) >= _CLAUSE:
            subject = f'"{subject}"'
        if fact.field == ID:
            return f"{subject} {'is kept' if fact.relation == 'stays' else 'is gone'}"
        if fact.relation == "stays":
            return f"it stays so that {self._sentence(structs.replace(fact, relation='is'))}"
        if fact.value in (None, []):
            return (
                f"the {label} of {subject} is set"
                if not fact.holds
                else f"{subject} has no {label}"
            )
        template, holds = _template(fact)
        whose = f"the {label} of {subject}" if is_named else f"its {label}"
        slots = {"subject": subject, "field": whose, "value": self._value(fact)}
        return _SLOT.sub(lambda slot: slots[slot[1]], template if holds else denied(template))

    def _value(self, fact: Statement) -> str:
        shown = [self._member(value, fact) for value in members(fact.value)]
        if (more := len(shown) - _MEMBERS_SHOWN) > 1:
            shown[_MEMBERS_SHOWN:] = [f"{more:,} more"]
        if fact.relation == "one of":
            return _listed(shown, "or")
        if fact.relation == "is":
            return _listed(shown)
        return f"{_OF_TIMES[fact.relation] if fact.kind in TIMES else fact.relation} {shown[0]}"

    def _member(self, value: Value, fact: Statement) -> str:
        is_bare = value in self.names or fact.says or fact.kind not in ("text", "any")
        return self._name(value) if isinstance(value, str) and is_bare else show(value)

    def _name(self, entity_id: str) -> str:
        return " ".join(self.names.get(entity_id, entity_id).split())


def _template(fact: Statement) -> tuple[str, bool]:
    """A fact's sentence, and whether that holds. "X is alive: false" is "X is alive", denied."""
    if isinstance(fact.value, bool):
        adjective = fact.field.removeprefix("is_").replace("_", " ")
        said = (fact.says or f"{{subject}} is {adjective}").removesuffix(": {value}")
        if "{value}" not in said:
            return said, fact.holds == fact.value
    verb = "includes" if fact.is_many else "is"
    return fact.says or f"{{field}} {verb} {{value}}", fact.holds


def _label(field: str) -> str:
    """As words, unless they would run into the sentence, as "the left at of" does."""
    return field if field.rpartition("_")[2] in FUNCTION_WORDS else field.replace("_", " ")


def _listed(parts: Sequence[str], joiner: str = "and") -> str:
    return f" {joiner} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

"""Cut a world down to a budget, and write it out for a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from canonlog.compiler import Entity, Field, members, show, type_of
from canonlog.engine.llm.context.relevance import by_relevance
from canonlog.engine.llm.context.terms import Term, Terms
from canonlog.engine.llm.context.viewpoint import Viewpoint
from canonlog.engine.llm.prompting import estimate_tokens
from canonlog.engine.store import Ledger
from canonlog.engine.text import hinted_at, named_in

_VALUE_LENGTH = 400
_HEADING_TOKENS = 40
_MISSES_BEFORE_STOPPING = 10
_RECENT_EVENTS = 3
_RECENT_ENTITIES = 10


@dataclass(frozen=True)
class Context:
    entities: Mapping[str, Entity]
    # The fields that are shown of each type. An open domain has none.
    types: Mapping[str, tuple[Field, ...]]
    terms: tuple[Term, ...]
    entities_left_out: int
    # Actions count as rules.
    rules_left_out: int

    def describe_rules(self) -> str:
        """The part that seldom changes, which goes first so that an endpoint can cache it."""
        sections: dict[str, list[str]] = {}
        for term in self.terms:
            sections.setdefault(term.heading, [term.heading]).append(term.line)
        if self.rules_left_out:
            sections[""] = [f"({self.rules_left_out} more rules are not shown)"]
        return "\n\n".join("\n".join(lines) for lines in sections.values())

    def describe_state(self) -> str:
        lines = [entity_line(entity_id, self.entities[entity_id]) for entity_id in self.entities]
        if self.entities_left_out:
            lines.append(f"({self.entities_left_out} more entities are not shown)")
        return "\n".join(["State:", *(lines or ["(nothing exists yet)"])])


def compile_context(
    task: str,
    ledger: Ledger,
    viewpoint: Viewpoint,
    terms: Terms,
    *,
    budget: int,
    reserve: int = 0,
    populous: tuple[str, ...] = (),
) -> Context:
    """Packs the entities concerned, each with its terms; then the other terms; then bystanders.

    Bystanders leave `reserve` tokens of the budget unspent. Call it within `ledger.view()`.
    """
    packing = _Packing(viewpoint, terms, budget - _HEADING_TOKENS)
    concerned, bystanders = by_relevance(task, terms.domain, viewpoint, _recent(ledger), populous)
    packing.add_entities(concerned)
    packing.add_terms(terms.all)
    packing.add_entities(bystanders, reserve)
    kept = tuple(term for term in terms.all if term in packing.terms)
    return Context(
        _named_last(task, packing.entities, viewpoint),
        {term.type: terms.fields[term.type] for term in kept if term.type},
        kept,
        ledger.store.projections(ledger.branch).count() - len(packing.entities),
        sum(not term.type and term not in packing.terms for term in terms.all),
    )


def _recent(ledger: Ledger) -> list[str]:
    first = max(ledger.head().seq - _RECENT_EVENTS + 1, 2)
    latest = (event for event in ledger.events(first) if not event.sources)
    touched = [i for event in latest for i in event.effect.fold(lambda entity_id: None)]
    return touched[::-1][:_RECENT_ENTITIES]


def _named_last(task: str, entities: dict[str, Entity], viewpoint: Viewpoint) -> dict[str, Entity]:
    """Last of their type, which is where the embedded model most often chose the right one."""
    named = {*named_in(task, viewpoint.state), *hinted_at(task, entities)}
    return {i: entities[i] for i in sorted(entities, key=lambda i: (type_of(i), i in named, i))}


class _Packing:
    def __init__(self, viewpoint: Viewpoint, terms: Terms, budget: int) -> None:
        self._viewpoint = viewpoint
        self._offered = terms.all
        self._left = budget
        # However many terms there are, they leave room for state.
        self._left_for_terms = budget * 2 // 3
        self.entities: dict[str, Entity] = {}
        self.terms: set[Term] = set()

    def add_entities(self, entity_ids: Iterable[str], reserve: int = 0) -> None:
        misses = 0
        for entity_id in entity_ids:
            entity = self._viewpoint.entity(entity_id)
            if (cost := _cost(entity_line(entity_id, entity))) <= self._left - reserve:
                self.entities[entity_id] = entity
                self._left -= cost
                self.add_terms(term for term in self._offered if term.concerns(entity_id))
            elif (misses := misses + 1) == _MISSES_BEFORE_STOPPING:
                break

    def add_terms(self, terms: Iterable[Term]) -> None:
        for term in terms:
            if term in self.terms:
                continue
            if (cost := _cost(term.line)) <= min(self._left, self._left_for_terms):
                self.terms.add(term)
                self._left -= cost
                self._left_for_terms -= cost


def entity_line(entity_id: str, entity: Entity) -> str:
    """Values are quoted as JSON, so that no stored text can pass for a line of the prompt."""
    values = (f"{k}={show(v, _VALUE_LENGTH)}" for k, v in entity.items() if members(v))
    return " ".join([entity_id, *values])


def _cost(line: str) -> int:
    return estimate_tokens(line) + 1

"""Cut a world down to a budget, and write it out for a model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from canonlog.compiler.domain import Domain
from canonlog.compiler.fields import Field
from canonlog.compiler.ids import Glob, type_of
from canonlog.compiler.rules.rule import Rule
from canonlog.compiler.schema import COMMON_FIELDS
from canonlog.compiler.values import Entity, members, show
from canonlog.engine.context.mentions import hinted_at, named_in
from canonlog.engine.context.relevance import by_relevance
from canonlog.engine.context.tokens import estimate_tokens
from canonlog.engine.context.viewpoint import Viewpoint

_VALUE_LENGTH = 400
_HEADING_TOKENS = 40
_MISSES_BEFORE_STOPPING = 10


@dataclass(frozen=True)
class Context:
    entities: Mapping[str, Entity]
    # The fields of each type that the viewpoint sees. An open domain has none.
    types: Mapping[str, tuple[Field, ...]]
    rules: tuple[Rule, ...]
    entities_left_out: int
    rules_left_out: int
    # The types that have too many entities to list, and so may be changed through selectors.
    populous: tuple[str, ...] = ()

    def describe_rules(self) -> str:
        """The part that seldom changes, which goes first so that an endpoint can cache it."""
        types = [_type_line(name, fields) for name, fields in self.types.items()]
        rules = list(map(_rule_line, self.rules))
        if self.rules_left_out:
            rules.append(f"({self.rules_left_out} more rules are not shown)")
        sections = (("Types and their fields:", types), ("Rules:", rules))
        return "\n\n".join("\n".join([title, *lines]) for title, lines in sections if lines)

    def describe_state(self) -> str:
        lines = [entity_line(entity_id, self.entities[entity_id]) for entity_id in self.entities]
        if self.entities_left_out:
            lines.append(f"({self.entities_left_out} more entities are not shown)")
        return "\n".join(["State:", *(lines or ["(nothing exists yet)"])])


def compile_context(
    task: str,
    domain: Domain,
    viewpoint: Viewpoint,
    *,
    budget: int,
    population: int,
    recent: Iterable[str] = (),
    populous: tuple[str, ...] = (),
) -> Context:
    """Entities come in order of relevance. Each brings its type and the rules that bind it."""
    packing = _Packing(viewpoint, budget - _HEADING_TOKENS)
    rules = list(filter(viewpoint.sees_rule, domain.rules))
    misses = 0
    for entity_id in by_relevance(task, domain, viewpoint, recent, populous):
        if packing.add_entity(entity_id):
            packing.add_terms([type_of(entity_id)], (r for r in rules if _binds(r, entity_id)))
        elif (misses := misses + 1) == _MISSES_BEFORE_STOPPING:
            break
    packing.add_terms(domain.schema.types, rules)
    return Context(
        _named_last(task, packing.entities, viewpoint),
        {name: packing.types[name] for name in domain.schema.types if name in packing.types},
        tuple(rule for rule in rules if rule in packing.rules),
        population - len(packing.entities),
        len(rules) - len(packing.rules),
        populous,
    )


def _named_last(task: str, entities: dict[str, Entity], viewpoint: Viewpoint) -> dict[str, Entity]:
    """Last of their type, which is where the embedded model most often chose the right one."""
    named = {*named_in(task, viewpoint.state), *hinted_at(task, entities)}
    return {i: entities[i] for i in sorted(entities, key=lambda i: (type_of(i), i in named, i))}


class _Packing:
    def __init__(self, viewpoint: Viewpoint, budget: int) -> None:
        self._viewpoint = viewpoint
        self._left = budget
        # However many types and rules there are, they leave room for state.
        self._left_for_terms = budget * 2 // 3
        self.entities: dict[str, Entity] = {}
        self.types: dict[str, tuple[Field, ...]] = {}
        self.rules: set[Rule] = set()

    def add_entity(self, entity_id: str) -> bool:
        entity = self._viewpoint.entity(entity_id)
        if (cost := _cost(entity_line(entity_id, entity))) > self._left:
            return False
        self.entities[entity_id] = entity
        self._left -= cost
        return True

    def add_terms(self, type_names: Iterable[str], rules: Iterable[Rule]) -> None:
        for name in type_names:
            if name in self._viewpoint.schema.types and name not in self.types:
                fields = _visible_fields(name, self._viewpoint)
                if self._pay_for_term(_type_line(name, fields)):
                    self.types[name] = fields
        for rule in rules:
            if rule not in self.rules and self._pay_for_term(_rule_line(rule)):
                self.rules.add(rule)

    def _pay_for_term(self, line: str) -> bool:
        if (cost := _cost(line)) > min(self._left, self._left_for_terms):
            return False
        self._left -= cost
        self._left_for_terms -= cost
        return True


def entity_line(entity_id: str, entity: Entity) -> str:
    """Values are quoted as JSON, so that no stored text can pass for a line of the prompt."""
    values = (f"{k}={show(v, _VALUE_LENGTH)}" for k, v in entity.items() if members(v))
    return " ".join([entity_id, *values])


def _binds(rule: Rule, entity_id: str) -> bool:
    return (rule.subject or Glob("*")).matches(entity_id) or entity_id in rule.named_ids


def _visible_fields(type_name: str, viewpoint: Viewpoint) -> tuple[Field, ...]:
    fields = viewpoint.schema.types[type_name].fields.values()
    return tuple(field for field in fields if viewpoint.sees_field(f"{type_name}:", field.name))


def _type_line(name: str, fields: tuple[Field, ...]) -> str:
    own = (f"{f.name} ({_kind(f)})" for f in fields if COMMON_FIELDS.get(f.name) != f)
    return f"{name}: {', '.join(own) or 'name'}"


def _kind(field: Field) -> str:
    options = field.targets or [show(value) for value in field.values[:30]] or [field.kind]
    return ("set of " if field.is_many else "") + "|".join(options)


def _rule_line(rule: Rule) -> str:
    return "- " + " ".join((rule.words or rule.id).split())


def _cost(line: str) -> int:
    return estimate_tokens(line) + 1

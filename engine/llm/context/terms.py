"""A domain's actions, types and rules, each as one line for a model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from canonlog.compiler import COMMON_FIELDS, Action, Domain, Field, Glob, Rule, show, type_of
from canonlog.engine.llm.context.viewpoint import Viewpoint
from canonlog.engine.llm.prompting import one_line

_VALUES_SHOWN = 30


class Offer(Enum):
    """The ways in which a model is invited to change the world."""

    EDITS = auto()
    # With edits only of the fields that no action sets.
    ACTIONS = auto()
    BOTH = auto()


@dataclass(frozen=True, eq=False)
class Term:
    heading: str
    line: str
    concerns: Callable[[str], bool]
    # The type that the line declares, if it declares one.
    type: str | None = None


@dataclass(frozen=True)
class Terms:
    """What a viewpoint is shown of a domain."""

    domain: Domain
    viewpoint: Viewpoint
    offer: Offer

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        actions = () if self.offer is Offer.EDITS else self.domain.actions.values()
        return tuple(filter(self.viewpoint.sees_action, actions))

    @cached_property
    def fields(self) -> Mapping[str, tuple[Field, ...]]:
        """Those of each type that may be edited."""
        actions = self.domain.actions.values() if self.offer is Offer.ACTIONS else ()
        served = {place for action in actions for place in action.writes}
        return {
            name: tuple(
                field
                for field in entity_type.fields.values()
                if not field.derived
                and (name, field.name) not in served
                and self.viewpoint.sees_field(f"{name}:", field.name)
            )
            for name, entity_type in self.domain.schema.types.items()
        }

    @cached_property
    def all(self) -> tuple[Term, ...]:
        rules = filter(self.viewpoint.sees_rule, self.domain.rules)
        return (
            *map(self._action_term, self.actions),
            *map(self._type_term, self.fields),
            *map(_rule_term, rules),
            *self._trigger_terms(),
        )

    def _action_term(self, action: Action) -> Term:
        specs = self.domain.spec.actions[action.name].params
        params = (_param(field, specs[name].description) for name, field in action.params.items())
        line = one_line(f"{action.name}({', '.join(params)}) {action.description or ''}")
        types = {target for field in action.params.values() for target in field.targets}
        return Term("Actions:", line, lambda entity_id: not types or type_of(entity_id) in types)

    def _type_term(self, name: str) -> Term:
        which = "the fields that no action sets" if self.offer is Offer.ACTIONS else "their fields"
        own = (f for f in self.fields[name] if COMMON_FIELDS.get(f.name) != f)
        line = f"{name}: {', '.join(f'{f.name} ({_kind(f)})' for f in own) or 'name'}"
        return Term(f"Types and {which}:", line, lambda entity_id: type_of(entity_id) == name, name)

    def _trigger_terms(self) -> Iterator[Term]:
        for trigger in self.domain.triggers:
            if trigger.condition.words and self.viewpoint.sees_rule(trigger.condition):
                yield _rule_term(trigger.condition, "What follows by itself:")


def _rule_term(rule: Rule, heading: str = "Rules:") -> Term:
    def binds(entity_id: str) -> bool:
        return (rule.subject or Glob("*")).matches(entity_id) or entity_id in rule.named_ids

    return Term(heading, f"- {one_line(rule.words or rule.id)}", binds)


def _param(field: Field, description: str | None) -> str:
    optional = "?" if field.nullable or field.default is not None else ""
    return f"{field.name}{optional}: {_kind(field)}" + (f" ({description})" if description else "")


def _kind(field: Field) -> str:
    options = field.targets or [show(v) for v in field.values[:_VALUES_SHOWN]] or [field.kind]
    return (f"{field.collection} of " if field.is_many else "") + "|".join(options)

"""What a model is shown of a world: the rules and entities that a task needs, within a budget."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from canonlog.compiler import (
    COMMON_FIELDS,
    Action,
    Entity,
    Field,
    Glob,
    Rule,
    members,
    show,
    type_of,
)
from canonlog.engine.llm.prompting import estimate_tokens, one_line
from canonlog.engine.llm.relevance import by_relevance
from canonlog.engine.llm.viewpoint import Viewpoint
from canonlog.engine.store import Ledger
from canonlog.engine.text import hinted_at, named_in

_VALUES_SHOWN = 30
_VALUE_LENGTH = 400
_HEADING_TOKENS = 40
_MISSES_BEFORE_STOPPING = 10
_RECENT_EVENTS = 3
_RECENT_ENTITIES = 10


class ChangeMode(Enum):
    """The ways in which a model is invited to change the world."""

    EDITS = auto()
    # With edits only of the fields that no action sets.
    ACTIONS = auto()
    BOTH = auto()


@dataclass(frozen=True, eq=False)
class _DomainLine:
    heading: str
    text: str
    concerns: Callable[[str], bool]
    # The type that the line declares, if it declares one.
    type: str | None = None


class DomainSummary:
    """The actions, types and rules of a domain that a viewpoint is shown, a line for each."""

    def __init__(self, viewpoint: Viewpoint, mode: ChangeMode) -> None:
        self.viewpoint, self.domain, self.mode = viewpoint, viewpoint.domain, mode

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        actions = () if self.mode is ChangeMode.EDITS else self.domain.actions.values()
        return tuple(filter(self.viewpoint.sees_action, actions))

    @cached_property
    def fields(self) -> Mapping[str, tuple[Field, ...]]:
        """The fields of each type that may be edited."""
        actions = self.domain.actions.values() if self.mode is ChangeMode.ACTIONS else ()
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
    def lines(self) -> tuple[_DomainLine, ...]:
        rules = filter(self.viewpoint.sees_rule, self.domain.rules)
        return (
            *map(self._action_line, self.actions),
            *map(self._type_line, self.fields),
            *map(_rule_line, rules),
            *self._trigger_lines(),
        )

    def _action_line(self, action: Action) -> _DomainLine:
        specs = self.domain.spec.actions[action.name].params
        params = (_param(field, specs[name].description) for name, field in action.params.items())
        line = one_line(f"{action.name}({', '.join(params)}) {action.description or ''}")
        types = {target for field in action.params.values() for target in field.targets}
        return _DomainLine(
            "Actions:", line, lambda entity_id: not types or type_of(entity_id) in types
        )

    def _type_line(self, name: str) -> _DomainLine:
        which = (
            "the fields that no action sets" if self.mode is ChangeMode.ACTIONS else "their fields"
        )
        own = (f for f in self.fields[name] if COMMON_FIELDS.get(f.name) != f)
        line = f"{name}: {', '.join(f'{f.name} ({_kind(f)})' for f in own) or 'name'}"
        return _DomainLine(
            f"Types and {which}:", line, lambda entity_id: type_of(entity_id) == name, name
        )

    def _trigger_lines(self) -> Iterator[_DomainLine]:
        for trigger in self.domain.triggers:
            if trigger.condition.words and self.viewpoint.sees_rule(trigger.condition):
                yield _rule_line(trigger.condition, "What follows by itself:")


def _rule_line(rule: Rule, heading: str = "Rules:") -> _DomainLine:
    def binds(entity_id: str) -> bool:
        return (rule.subject or Glob("*")).matches(entity_id) or entity_id in rule.named_ids

    return _DomainLine(heading, f"- {one_line(rule.words or rule.id)}", binds)


def _param(field: Field, description: str | None) -> str:
    optional = "?" if field.nullable or field.default is not None else ""
    return f"{field.name}{optional}: {_kind(field)}" + (f" ({description})" if description else "")


def _kind(field: Field) -> str:
    return replace(field, values=field.values[:_VALUES_SHOWN]).in_words


@dataclass(frozen=True)
class PromptContext:
    """The part of a world that fits a prompt."""

    entities: Mapping[str, Entity]
    # The fields that are shown of each type. An open domain has none.
    types: Mapping[str, tuple[Field, ...]]
    lines: tuple[_DomainLine, ...]
    entities_left_out: int
    # Actions count as rules.
    rules_left_out: int

    def describe_rules(self) -> str:
        """Writes out the rules, which seldom change and go first so that they are cached."""
        sections: dict[str, list[str]] = {}
        for line in self.lines:
            sections.setdefault(line.heading, [line.heading]).append(line.text)
        if self.rules_left_out:
            sections[""] = [f"({self.rules_left_out} more rules are not shown)"]
        return "\n\n".join("\n".join(lines) for lines in sections.values())

    def describe_state(self) -> str:
        """Writes out the entities, one to a line."""
        lines = [entity_line(entity_id, self.entities[entity_id]) for entity_id in self.entities]
        if self.entities_left_out:
            lines.append(f"({self.entities_left_out} more entities are not shown)")
        return "\n".join(["State:", *(lines or ["(nothing exists yet)"])])


def compile_context(
    task: str,
    ledger: Ledger,
    summary: DomainSummary,
    *,
    budget: int,
    reserve: int = 0,
    populous: tuple[str, ...] = (),
) -> PromptContext:
    """Chooses what a task is shown of a world. Call it within `ledger.view()`.

    First come the entities concerned, each with its rules; then the other rules; then bystanders,
    which leave `reserve` tokens of the budget unspent.
    """
    viewpoint = summary.viewpoint
    packer = _Packer(summary, budget - _HEADING_TOKENS)
    concerned, bystanders = by_relevance(task, viewpoint, _recent(ledger), populous)
    packer.add_entities(concerned)
    packer.add_lines(summary.lines)
    packer.add_entities(bystanders, reserve)
    kept = tuple(line for line in summary.lines if line in packer.lines)
    return PromptContext(
        _named_last(task, packer.entities, viewpoint),
        {line.type: summary.fields[line.type] for line in kept if line.type},
        kept,
        ledger.store.projections(ledger.branch).count() - len(packer.entities),
        sum(not line.type and line not in packer.lines for line in summary.lines),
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


class _Packer:
    def __init__(self, summary: DomainSummary, budget: int) -> None:
        self._viewpoint = summary.viewpoint
        self._offered = summary.lines
        self._left = budget
        # However many rules there are, they leave room for state.
        self._left_for_lines = budget * 2 // 3
        self.entities: dict[str, Entity] = {}
        self.lines: set[_DomainLine] = set()

    def add_entities(self, entity_ids: Iterable[str], reserve: int = 0) -> None:
        misses = 0
        for entity_id in entity_ids:
            entity = self._viewpoint.entity(entity_id)
            if (cost := _cost(entity_line(entity_id, entity))) <= self._left - reserve:
                self.entities[entity_id] = entity
                self._left -= cost
                self.add_lines(line for line in self._offered if line.concerns(entity_id))
            elif (misses := misses + 1) == _MISSES_BEFORE_STOPPING:
                break

    def add_lines(self, lines: Iterable[_DomainLine]) -> None:
        for line in lines:
            if line in self.lines:
                continue
            if (cost := _cost(line.text)) <= min(self._left, self._left_for_lines):
                self.lines.add(line)
                self._left -= cost
                self._left_for_lines -= cost


def entity_line(entity_id: str, entity: Entity) -> str:
    """Writes an entity on one line. Values are quoted, so none can pass for part of the prompt."""
    values = (f"{k}={show(v, _VALUE_LENGTH)}" for k, v in entity.items() if members(v))
    return " ".join([entity_id, *values])


def _cost(line: str) -> int:
    return estimate_tokens(line) + 1

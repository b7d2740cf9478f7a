"""What a model is shown of a world: the rules and entities that a task needs, within a budget."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import chain, groupby, islice

from canonlog.compiler import (
    COMMON_FIELDS,
    Action,
    Domain,
    Entity,
    Field,
    Glob,
    Rule,
    Schema,
    State,
    bare,
    fold,
    members,
    reference_key,
    show,
    type_of,
)
from canonlog.engine.llm.prompting import estimate_tokens, one_line
from canonlog.engine.store import Disclosure, Ledger
from canonlog.engine.text import FUNCTION_WORDS, hinted_at, named_in, words

# The type whose entities reach a model by their keys, and never as state.
LORE = "lore"

# These keep the cost of a context independent of the size of the world.
_SEARCHED_PER_TYPE = 1000
_REFERRERS_PER_TYPE = 25
_PARTS_PER_TYPE = 60
_BYSTANDERS_PER_TYPE = 15

_MANY = 50

_MAX_FOUND = 8
_MAX_TERMS = 60

_VALUES_SHOWN = 30
_VALUE_LENGTH = 400
_HEADING_TOKENS = 40
_MISSES_BEFORE_STOPPING = 10
_RECENT_EVENTS = 3
_RECENT_ENTITIES = 10


def has_lore(schema: Schema) -> bool:
    """Whether there is the type of lore, and not just some other of its name."""
    return LORE in schema.types and {"content", "keys", "leads_on"} <= {*schema.types[LORE].fields}


def _types_of_state(schema: Schema) -> list[str]:
    return [name for name in schema.types if name != LORE or not has_lore(schema)]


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
    """The actions, types and rules that the reader of a state is shown, a line for each."""

    def __init__(self, domain: Domain, state: State, mode: ChangeMode) -> None:
        self.domain, self.state, self.mode = domain, state, mode
        self._disclosure = Disclosure.of(domain, state)
        self.seen = self._disclosure.seen
        self.may_edit = self.seen.role is None or self.seen.role.may_edit

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        actions = () if self.mode is ChangeMode.EDITS else self.domain.actions.values()
        return tuple(filter(self._disclosure.shows_action, actions))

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
                and self.seen.may_see(name, field.name)
            )
            for name, entity_type in self.domain.schema.types.items()
            if self.may_edit and self.seen.may_see(name)
            if name in _types_of_state(self.domain.schema)
        }

    @cached_property
    def lines(self) -> tuple[_DomainLine, ...]:
        rules = filter(self._disclosure.shows_rule, self.domain.rules)
        conditions = (each.condition for each in self.domain.triggers if each.condition.words)
        triggers = filter(self._disclosure.shows_rule, conditions)
        return (
            *map(self._action_line, self.actions),
            *map(self._type_line, self.fields),
            *map(_rule_line, rules),
            *(_rule_line(each, "What follows by itself:") for each in triggers),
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
    # What others did lately is nothing to a role.
    recent = [] if summary.seen.role else _recent(ledger.whole)
    packer = _Packer(summary, budget - _HEADING_TOKENS)
    concerned, bystanders = _by_relevance(task, summary, recent, populous)
    packer.add_entities(concerned)
    packer.add_lines(summary.lines)
    packer.add_entities(bystanders, reserve)
    kept = tuple(line for line in summary.lines if line in packer.lines)
    lore = summary.state.ids(f"{LORE}:") if has_lore(summary.domain.schema) else ()
    return PromptContext(
        _named_last(task, packer.entities, summary.state),
        {line.type: summary.fields[line.type] for line in kept if line.type},
        kept,
        ledger.count() - len(packer.entities) - sum(1 for _ in lore),
        sum(not line.type and line not in packer.lines for line in summary.lines),
    )


def _recent(ledger: Ledger) -> list[str]:
    first = max(ledger.head().seq - _RECENT_EVENTS + 1, 2)
    latest = (event for event in ledger.events(first) if not event.sources)
    touched = [i for event in latest for i in event.effect.fold(lambda entity_id: None)]
    return touched[::-1][:_RECENT_ENTITIES]


def _named_last(task: str, entities: dict[str, Entity], state: State) -> dict[str, Entity]:
    """Last of their type, which is where the embedded model most often chose the right one."""
    named = {*named_in(task, state), *hinted_at(task, entities)}
    return {i: entities[i] for i in sorted(entities, key=lambda i: (type_of(i), i in named, i))}


class _Packer:
    def __init__(self, summary: DomainSummary, budget: int) -> None:
        self._state = summary.state
        self._offered = summary.lines
        self._left = budget
        # However many rules there are, they leave room for state.
        self._left_for_lines = budget * 2 // 3
        self.entities: dict[str, Entity] = {}
        self.lines: set[_DomainLine] = set()

    def add_entities(self, entity_ids: Iterable[str], reserve: int = 0) -> None:
        misses = 0
        for entity_id in entity_ids:
            entity = self._state.entity(entity_id) or {}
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


def _by_relevance(
    task: str, summary: DomainSummary, recent: Iterable[str], populous: Iterable[str]
) -> tuple[Iterator[str], Iterator[str]]:
    """Ranks the entities concerned, and then the bystanders.

    Concerned are those named or described, what they refer to, what refers to them, and what that
    refers to: an order, its customer, its lines, and their products.
    """
    domain, state = summary.domain, summary.state
    prefixes = [f"{name}:" for name in _types_of_state(domain.schema)] or [""]
    by_type = [list(islice(state.ids(prefix), _SEARCHED_PER_TYPE)) for prefix in prefixes]
    searched = {i: state.entity(i) or {} for i in chain(*by_type)}

    outright = named_in(task, state)
    described = described_in(task, state, populous, outright)
    sure = [*members(summary.seen.observer.character), *outright]
    named = list(dict.fromkeys([*sure, *described, *hinted_at(task, searched)]))
    # A guess at what is meant must not crowd out what belongs to a thing that is named.
    parts = list(_referrers(sure, state, _PARTS_PER_TYPE))
    targets = _targets([i for i in named if i in sure or i not in parts], domain.schema, state)
    concerned = chain(
        named,
        _targets(sure, domain.schema, state),
        parts,
        targets,
        _targets(parts, domain.schema, state),
        _referrers(named, state),
    )
    bystanders = chain(
        recent,
        _targets(targets, domain.schema, state),
        (entity_id for rule in domain.rules for entity_id in sorted(rule.named_ids)),
        _referrers(targets, state),
        *(ids for ids in sorted(by_type, key=len) if len(ids) <= _BYSTANDERS_PER_TYPE),
        *(ids[:_BYSTANDERS_PER_TYPE] for ids in by_type if not named),
    )
    seen: set[str] = set()
    apart = LORE if has_lore(domain.schema) else None

    def unseen(entity_ids: Iterable[str]) -> Iterator[str]:
        for entity_id in entity_ids:
            if entity_id not in seen and type_of(entity_id) != apart:
                seen.add(entity_id)
                if state.entity(entity_id) is not None:
                    yield entity_id

    return unseen(concerned), unseen(bystanders)


def _targets(entity_ids: list[str], schema: Schema, state: State) -> list[str]:
    return [
        target
        for entity_id in entity_ids
        for name, value in (state.entity(entity_id) or {}).items()
        if (field := schema.field(entity_id, name)) and field.kind in ("ref", "any")
        for target in members(value)
        if isinstance(target, str) and state.entity(target) is not None
    ]


def _referrers(
    entity_ids: list[str], state: State, most: int = _REFERRERS_PER_TYPE
) -> Iterator[str]:
    """The rarest type first. Of a type with more than `most`, no few would tell anything."""
    for entity_id in entity_ids:
        found = list(islice(state.find(reference_key(entity_id)), _SEARCHED_PER_TYPE))
        by_type = [list(ids) for _, ids in groupby(found, type_of)]
        for ids in sorted(by_type, key=len):
            yield from ids if len(ids) <= most else ()


def populous_types(schema: Schema, state: State) -> tuple[str, ...]:
    """Lists the types that have too many entities to show."""
    names = _types_of_state(schema)
    return tuple(name for name in names if any(islice(state.ids(f"{name}:"), _MANY, None)))


def described_in(
    task: str, state: State, types: Iterable[str], named: Collection[str]
) -> list[str]:
    """Finds the few entities of `types` whose values a task speaks of, by reading them all.

    A type is skipped if the task names one of it outright. A bare number does not count as naming
    one, since it may as well be an amount.
    """
    settled = {type_of(entity_id) for entity_id in named if not bare(entity_id).isdigit()}
    terms = [word for word in words(task) if len(word) > 1 or not word.isascii()]
    terms = [term for term in terms if term not in FUNCTION_WORDS]
    patterns = {term: _whole(term) for term in [*map(fold, named), *terms][:_MAX_TERMS]}
    scores: dict[str, float] = {}
    for name in (name for name in types if name not in settled):
        scores |= _scores(state, name, patterns)
    best = sorted(scores, key=lambda entity_id: -scores[entity_id])[:_MAX_FOUND]
    return [entity_id for entity_id in best if 2 * scores[entity_id] > scores[best[0]]]


def _scores(state: State, type_name: str, patterns: dict[str, re.Pattern[str]]) -> dict[str, float]:
    """A term counts for more, the fewer entities have it."""
    holders: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    frequency: Counter[str] = Counter()
    population = 0
    for entity_id in state.ids(f"{type_name}:"):
        population += 1
        text = " ".join(map(str, (entity_id, *(state.entity(entity_id) or {}).values())))
        text = text.lower() if text.isascii() else fold(text)
        had = tuple(term for term, whole in patterns.items() if term in text and whole.search(text))
        frequency.update(had)
        if len(holders[had]) < _MAX_FOUND:
            holders[had].append(entity_id)
    weights = {term: math.log(population / count) for term, count in frequency.items()}
    return {i: sum(map(weights.__getitem__, had)) for had, ids in holders.items() for i in ids}


def _whole(term: str) -> re.Pattern[str]:
    """The term comes first in the pattern, which lets the search leap from one to the next."""
    written = re.escape(term)
    return re.compile(rf"{written}(?<![a-z0-9]{written})(?![a-z0-9])")

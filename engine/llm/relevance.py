"""Put a world's entities in the order in which a task needs them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from canonlog.compiler import Schema, State, bare, fold, members, reference_key, type_of
from canonlog.engine.llm.viewpoint import Viewpoint
from canonlog.engine.text import hinted_at, named_in, words

# These keep the cost of a context independent of the size of the world.
_SEARCHED_PER_TYPE = 1000
_REFERRERS_PER_ENTITY = 25
_BYSTANDERS_PER_TYPE = 15

_MANY = 50

_MAX_FOUND = 8
_MAX_TERMS = 60


def by_relevance(
    task: str, viewpoint: Viewpoint, recent: Iterable[str], populous: Iterable[str]
) -> tuple[Iterator[str], Iterator[str]]:
    """Ranks the entities concerned, and then the bystanders.

    Concerned are those named or described, what they refer to, and what refers to them.
    """
    domain, state = viewpoint.domain, viewpoint.state
    prefixes = [f"{name}:" for name in domain.schema.types] or [""]
    by_type = [list(islice(state.ids(prefix), _SEARCHED_PER_TYPE)) for prefix in prefixes]
    searched = {i: state.entity(i) or {} for i in chain(*by_type) if viewpoint.sees(i)}

    outright = named_in(task, state)
    described = described_in(task, state, populous, outright)
    wanted = [*members(viewpoint.viewer), *outright, *described, *hinted_at(task, searched)]
    named = list(filter(viewpoint.sees, dict.fromkeys(wanted)))
    targets = _targets(named, viewpoint)
    concerned = chain(named, targets, _referrers(named, state))
    bystanders = chain(
        recent,
        _targets(targets, viewpoint),
        (entity_id for rule in domain.rules for entity_id in sorted(rule.named_ids)),
        _referrers(targets, state),
        *(ids for ids in sorted(by_type, key=len) if len(ids) <= _BYSTANDERS_PER_TYPE),
        *(ids[:_BYSTANDERS_PER_TYPE] for ids in by_type if not named),
    )
    seen: set[str] = set()
    return _without_repeats(concerned, seen, viewpoint), _without_repeats(
        bystanders, seen, viewpoint
    )


def _without_repeats(
    entity_ids: Iterable[str], seen: set[str], viewpoint: Viewpoint
) -> Iterator[str]:
    for entity_id in entity_ids:
        if entity_id not in seen and viewpoint.sees(entity_id):
            seen.add(entity_id)
            if viewpoint.state.entity(entity_id) is not None:
                yield entity_id


def _targets(entity_ids: list[str], viewpoint: Viewpoint) -> list[str]:
    return [
        target
        for entity_id in entity_ids
        for name, value in viewpoint.entity(entity_id).items()
        if (field := viewpoint.domain.schema.field(entity_id, name))
        and field.kind in ("ref", "any")
        for target in members(value)
        if isinstance(target, str) and viewpoint.state.entity(target) is not None
    ]


def _referrers(entity_ids: list[str], state: State) -> Iterator[str]:
    """Of an entity that very many refer to, no few would tell the model anything."""
    for entity_id in entity_ids:
        found = list(islice(state.find(reference_key(entity_id)), _REFERRERS_PER_ENTITY + 1))
        if len(found) <= _REFERRERS_PER_ENTITY:
            yield from found


def populous_types(schema: Schema, state: State) -> tuple[str, ...]:
    """Lists the types that have too many entities to show."""
    return tuple(name for name in schema.types if any(islice(state.ids(f"{name}:"), _MANY, None)))


def described_in(
    task: str, state: State, types: Iterable[str], named: Collection[str]
) -> list[str]:
    """Finds the few entities of `types` whose values a task speaks of, by reading them all.

    A type is skipped if the task names one of it outright. A bare number does not count as naming
    one, since it may as well be an amount.
    """
    settled = {type_of(entity_id) for entity_id in named if not bare(entity_id).isdigit()}
    terms = [word for word in words(task) if len(word) > 1 or not word.isascii()]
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

"""Among very many entities of a type, the few whose values a task speaks of."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from itertools import islice

from canonlog.compiler import Schema, State, bare, fold, type_of
from canonlog.engine.text import words

MANY = 50

_MAX_FOUND = 8
_MAX_TERMS = 60


def populous_types(schema: Schema, state: State) -> tuple[str, ...]:
    return tuple(name for name in schema.types if any(islice(state.ids(f"{name}:"), MANY, None)))


def described_in(
    task: str, state: State, types: Iterable[str], named: Collection[str]
) -> list[str]:
    """This reads every entity of the types, but for a type of which the task names one outright.

    A bare number does not count as naming one, since it may as well be an amount.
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

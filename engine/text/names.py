"""Which entities a text names, by ID, name or alias, in any script."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice

from canonlog.compiler import Entity, State, bare, fold, name_key, names_of

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words. Korean joins its particles on.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+")
_MAX_NAME_WORDS = 8
_MAX_NAMESAKES = 50


def named_in(text: str, state: State) -> list[str]:
    """The entities whose whole name occurs, in the order of the text. It costs no scan."""
    found: dict[str, None] = {}
    for phrase in dict.fromkeys(_phrases(fold(text))):
        found.update(dict.fromkeys(islice(state.find(name_key(phrase)), _MAX_NAMESAKES)))
    return list(found)


def hinted_at(text: str, candidates: Mapping[str, Entity]) -> list[str]:
    """Those of which the text has a telling word: "key" for "the black key", but not "the"."""
    bearers = defaultdict(set)
    for entity_id, entity in candidates.items():
        for word in words(" ".join(names_of(entity) or [bare(entity_id)])):
            bearers[word].add(entity_id)
    scores: defaultdict[str, float] = defaultdict(float)
    for word in dict.fromkeys(words(text)):
        for entity_id in bearers.get(word, ()):
            scores[entity_id] += 1 / len(bearers[word])
    ranked = sorted(scores, key=lambda entity_id: (-scores[entity_id], entity_id))
    return [entity_id for entity_id in ranked if scores[entity_id] >= 0.5]


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def _phrases(folded: str) -> Iterator[str]:
    spans = [word.span() for word in _WORD.finditer(folded)]
    for index, (start, _) in enumerate(spans):
        for _, end in reversed(spans[index : index + _MAX_NAME_WORDS]):
            phrase = folded[start:end]
            yield from (phrase, phrase.replace(" ", "-"))
            if folded[end : end + 1] in (".", ")", "+", "!"):
                yield folded[start : end + 1]  # "Acme Inc."

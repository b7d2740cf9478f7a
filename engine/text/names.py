"""Find the entities that a text names, in any script.

`NameFinder` finds whole names. `PartialNameFinder` and `hinted_at` also take a part of one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple, TypeAlias

from canonlog.compiler import Entity, Schema, State, bare, fold, name_key, names_of, type_of
from canonlog.engine.text.english import FUNCTION_WORDS

# Thai, Lao, Myanmar, Khmer, kana and Han put no space between words. Korean joins its particles on.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]+|[\u0300-\u036f\u0900-\u0dff])+")
_MAX_INDEXED_WORDS = 8
_MAX_NAMESAKES = 50
# A name this long is a description, which prose will put in other words.
_DESCRIPTION_WORDS = 5
# Words that agree this far are taken for forms of one word.
_STEM_LETTERS = 5
# Among three hundred keys, "the key" picks out none, and would raise questions of all.
_MAX_SHARING_A_WORD = 6

# From the position of a word, the IDs and the end of each name that begins there, longest first.
_Lookup: TypeAlias = Callable[[int], Iterator[tuple[Iterable[str], int]]]


class NameMatch(NamedTuple):
    """A name in a text, at `words(text)[start:end]`, and the entities that have it."""

    ids: tuple[str, ...]
    start: int
    end: int


class NameFinder:
    """Finds whole names and aliases, of the given entities or of all in a state.

    A state is asked through its index, with no scan. There a bare ID is a name too, and a name has
    up to eight words. A given entity goes by its ID only if it has no name. Threads may share one.
    """

    def __init__(self, source: State | Mapping[str, Entity | None]) -> None:
        self._state = None if isinstance(source, Mapping) else source
        self._bearers: dict[tuple[str, ...], dict[str, None]] = {}
        self._longest: dict[str, int] = {}
        for entity_id, entity in source.items() if isinstance(source, Mapping) else ():
            if entity is not None:
                # An ID with underscores is one word as it stands, and several in prose.
                as_written = () if names_of(entity) else (bare(entity_id),)
                for name in (*known_names(entity_id, entity), *as_written):
                    self.add(name, entity_id)

    def add(self, name: str, entity_id: str) -> None:
        """Give one of the given entities a further name."""
        if phrase := _phrase(name):
            self._bearers.setdefault(phrase, {})[entity_id] = None
            self._longest[phrase[0]] = max(self._longest.get(phrase[0], 0), len(phrase))

    def matches(self, text: str, *, overlapping: bool = False) -> Iterator[NameMatch]:
        """Yield each name in the text, in order.

        The longest name wins a stretch of words, so "Mei Inn" does not name Mei. With
        `overlapping`, every name counts.
        """
        said, free_from = words(text), 0
        names_at = self._given(said) if self._state is None else _indexed(text, self._state)
        starts = (
            n for n, word in enumerate(said) if self._state is not None or word in self._longest
        )
        for start in starts:
            for ids, end in names_at(start) if start >= free_from else ():
                yield NameMatch(tuple(ids), start, end)
                if not overlapping:
                    free_from = end
                    break

    def ids_in(self, text: str, *, overlapping: bool = False) -> list[str]:
        """List the entities that the text names, once each, in its order."""
        found = self.matches(text, overlapping=overlapping)
        return list(dict.fromkeys(entity_id for match in found for entity_id in match.ids))

    def _given(self, said: list[str]) -> _Lookup:
        def names_at(start: int) -> Iterator[tuple[Iterable[str], int]]:
            for end in range(min(start + self._longest[said[start]], len(said)), start, -1):
                if ids := self._bearers.get(tuple(said[start:end])):
                    yield ids, end

        return names_at


def _indexed(text: str, state: State) -> _Lookup:
    folded = fold(text)
    spans = [word.span() for word in _WORD.finditer(folded)]
    find = cache(lambda name: list(islice(state.find(name_key(name)), _MAX_NAMESAKES)))

    def names_at(start: int) -> Iterator[tuple[Iterable[str], int]]:
        for end in range(min(start + _MAX_INDEXED_WORDS, len(spans)), start, -1):
            first, last = spans[start][0], spans[end - 1][1]
            spellings = [folded[first:last], folded[first:last].replace(" ", "-")]
            if folded[last : last + 1] in (".", ")", "+", "!"):
                spellings.append(folded[first : last + 1])  # "Acme Inc."
            if end == start + 1 and any(map(str.isdigit, spellings[0])):
                spellings.append(f"#{spellings[0]}")  # An order's number, as shops write it.
            if ids := dict.fromkeys(i for name in spellings for i in find(name)):
                yield ids, end

    return names_at


def named_in(
    text: str, source: State | Mapping[str, Entity | None], *, overlapping: bool = False
) -> list[str]:
    """List the entities that one text names. For many texts, keep a `NameFinder`."""
    return NameFinder(source).ids_in(text, overlapping=overlapping)


class PartialNameFinder:
    """Finds entities as prose calls them: "the key", either half of "Lin Zheng", a paraphrase."""

    def __init__(self, entities: Mapping[str, Entity], schema: Schema) -> None:
        # For each phrase, whom it means, and how to call them.
        self._called: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        self._descriptions: dict[str, tuple[str, set[str]]] = {}
        self._finder = NameFinder({})
        bearers: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for entity_id, entity in entities.items():
            entity_type = schema.types.get(type_of(entity_id))
            is_secret = bool(entity_type and entity_type.known_through)
            for name in known_names(entity_id, entity):
                self._add(name, entity_id, " ".join(name.split()))
                if is_secret or is_description(name):
                    self._descriptions[entity_id] = (name_of(entity_id, entity), stems(name))
                for part, called in () if is_secret else _parts(name):
                    bearers[part].setdefault(entity_id, called)
        self._stems_of_names = {part[:_STEM_LETTERS] for part in bearers}
        for part, meant in bearers.items():
            if len(meant) <= _MAX_SHARING_A_WORD and (part,) not in self._called:
                for i, called in meant.items():
                    # "The key" may be either of two keys, which only their whole names tell apart.
                    self._add(part, i, called if len(meant) == 1 else name_of(i, entities[i]))

    def _add(self, name: str, entity_id: str, called: str) -> None:
        self._finder.add(name, entity_id)
        self._called[_phrase(name)][entity_id] = called

    def named(self, sentence: str) -> dict[str, str]:
        """Map each entity in the sentence, the last one first, to what the sentence calls it."""
        said, found = words(sentence), dict[str, str]()
        for match in self._finder.matches(sentence):
            found = self._called[tuple(said[match.start : match.end])] | found
        return found

    def described(self, text: str) -> dict[str, str]:
        """Map to its name each long-named entity of whose telling words the text has a third."""
        said = stems(text)
        return {
            entity_id: name
            for entity_id, (name, own) in self._descriptions.items()
            # Words that are only other entities' names show nothing.
            if len(own & said) * 3 >= len(own) and said & (own - self._stems_of_names or own)
        }


def _parts(name: str) -> Iterator[tuple[str, str]]:
    """Yield each single word that can stand for a name, and how prose would write it."""
    *qualifiers, head = name.split()
    if not qualifiers or is_description(name):
        return
    is_proper = qualifiers[0].lower() != "the" and head.istitle()
    is_definite = qualifiers[0].lower() == "the" or qualifiers[-1].endswith(("'s", "’s"))
    for part in (*qualifiers, head) if is_proper else (head,):
        folded = words(part)
        if len(folded) == 1 and folded[0] not in FUNCTION_WORDS and not part.endswith("."):
            yield folded[0], part if is_proper else f"the {part}" if is_definite else name


def hinted_at(text: str, candidates: Mapping[str, Entity]) -> list[str]:
    """Rank the candidates by the rare words of their names that the text has, best first."""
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


def known_names(entity_id: str, entity: Entity) -> list[str]:
    """List an entity's name and aliases or, if it has none, its ID as words."""
    given = [name for name in names_of(entity) if _phrase(name)]
    return given or [bare(entity_id).replace("-", " ").replace("_", " ").strip() or entity_id]


def name_of(entity_id: str, entity: Entity) -> str:
    """Give what to call an entity in prose, on one line."""
    return " ".join(known_names(entity_id, entity)[0].split())


def is_description(name: str) -> bool:
    """Tell whether a name is so long that prose would put it in other words."""
    return len(name.split()) >= _DESCRIPTION_WORDS


def words(text: str) -> list[str]:
    """Split a text into words, folded as names are. Unspaced scripts give one a character."""
    return list(_words(text))


@lru_cache(maxsize=256)
def _words(text: str) -> tuple[str, ...]:
    """A passage is split many times over while its request is cut to size."""
    return tuple(_WORD.findall(fold(text)))


def stems(text: str) -> set[str]:
    """Give the first letters of each word that is not a function word."""
    return {word[:_STEM_LETTERS] for word in words(text) if word not in FUNCTION_WORDS}


@lru_cache(maxsize=20_000)
def _phrase(name: str) -> tuple[str, ...]:
    return tuple(words(name))

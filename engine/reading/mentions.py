"""Which entities a sentence speaks of, and by what name."""

from collections import defaultdict
from collections.abc import Iterator

from canonlog.compiler import Entity, bare, names_of, type_of
from canonlog.engine.reading.stage import Stage
from canonlog.engine.text import FUNCTION_WORDS, words

# A name this long is a description, which prose will put in other words.
_DESCRIPTION_WORDS = 5
# Words that agree this far are taken for forms of one word.
_STEM_LETTERS = 5
# Among three hundred keys, "the key" picks out none, and would raise questions of all.
_MAX_SHARING_A_WORD = 6


def name_of(entity_id: str, entity: Entity) -> str:
    return " ".join(names(entity_id, entity)[0].split())


def names(entity_id: str, entity: Entity) -> list[str]:
    given = [name for name in names_of(entity) if words(name)]
    return given or [bare(entity_id).replace("-", " ").replace("_", " ").strip() or entity_id]


class Mentions:
    def __init__(self, stage: Stage) -> None:
        self._phrases: defaultdict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        self._descriptions: dict[str, tuple[str, set[str]]] = {}
        bearers: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for entity_id, entity in stage.entities.items():
            entity_type = stage.domain.schema.types.get(type_of(entity_id))
            is_secret = bool(entity_type and entity_type.known_through)
            for name in names(entity_id, entity):
                self._phrases[tuple(words(name))][entity_id] = " ".join(name.split())
                if is_secret or is_description(name):
                    self._descriptions[entity_id] = (name_of(entity_id, entity), stems(name))
                if not is_secret:
                    for part, called in _parts(name):
                        bearers[part].setdefault(entity_id, called)
        self._stems_of_names = {part[:_STEM_LETTERS] for part in bearers}
        for part, meant in bearers.items():
            # "The key" may be either of two keys; the model is asked of both by their whole names.
            whole = {i: name_of(i, stage.entities[i]) for i in meant}
            if len(meant) <= _MAX_SHARING_A_WORD:
                self._phrases.setdefault((part,), meant if len(meant) == 1 else whole)
        self._longest = max(map(len, self._phrases), default=0)

    def named(self, sentence: str) -> dict[str, str]:
        """Each ID, and what the sentence calls it. The longest name wins a stretch of words."""
        found: dict[str, str] = {}
        said, start = words(sentence), 0
        while start < len(said):
            ends = range(min(start + self._longest, len(said)), start, -1)
            end = next((end for end in ends if tuple(said[start:end]) in self._phrases), start + 1)
            found = self._phrases.get(tuple(said[start:end]), {}) | found
            start = end
        return found

    def described(self, text: str) -> dict[str, str]:
        """Those of which the text has a third of the telling words, and not just others' names."""
        said = stems(text)
        return {
            entity_id: name
            for entity_id, (name, own) in self._descriptions.items()
            if len(own & said) * 3 >= len(own) and said & (own - self._stems_of_names or own)
        }


def is_description(name: str) -> bool:
    return len(name.split()) >= _DESCRIPTION_WORDS


def _parts(name: str) -> Iterator[tuple[str, str]]:
    """The single words that can stand for a name: "the key", or either half of "Lin Zheng"."""
    *qualifiers, head = name.split()
    if not qualifiers or is_description(name):
        return
    is_proper = qualifiers[0].lower() != "the" and head.istitle()
    is_definite = qualifiers[0].lower() == "the" or qualifiers[-1].endswith(("'s", "’s"))
    for part in (*qualifiers, head) if is_proper else (head,):
        folded = words(part)
        if len(folded) == 1 and folded[0] not in FUNCTION_WORDS and not part.endswith("."):
            yield folded[0], part if is_proper else f"the {part}" if is_definite else name


def stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in words(text) if word not in FUNCTION_WORDS}

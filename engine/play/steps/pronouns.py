"""Whom a sentence speaks of without naming them."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import TypeAlias

from canonlog.compiler import type_of
from canonlog.engine.reading import StateCopy, readable
from canonlog.engine.text import (
    ADDRESSEE,
    CLAUSE_BREAK,
    HE,
    INTO_IT,
    IT,
    OBJECTS,
    OWN_CLAUSE,
    PRONOUNS,
    SHE,
    THEY,
    PartialNameFinder,
    words,
)

# A word that points outside its sentence, as a test of whether it may mean an entity.
Pointer: TypeAlias = Callable[[str], bool]

_FIELD = "pronouns"
_POINTING = re.compile(
    rf"\b(?:{'|'.join(sorted(PRONOUNS))}|there(?!['’]| (?:is|are|was|were|ha[sd]|will)\b))\b",
    re.IGNORECASE,
)


def anyone(entity_id: str) -> bool:
    return True


class Pronouns:
    """People are the entities that have a field for their pronouns. Of the rest, a thing has a
    field that can be read, and a place has none, or is what a person's field points to."""

    def __init__(self, copy: StateCopy, mentions: PartialNameFinder) -> None:
        self._copy = copy
        self._mentions = mentions
        self._fits = cache(self._may_mean)
        self.tell_people_apart = any(map(self._is_person, copy.entities))

    def pointers(self, sentence: str, narrated: str) -> list[Pointer]:
        """`narrated` is the sentence with its speech blanked."""
        loose = [
            word[0].lower()
            for word in _POINTING.finditer(sentence)
            if not self._is_answered(word, narrated)
        ]
        loose += ["there"] * bool(INTO_IT.search(sentence))
        return [partial(self._fits, word) for word in dict.fromkeys(loose)]

    def _is_answered(self, found: re.Match[str], narrated: str) -> bool:
        """By a name in its own sentence. In "Abe tied the rope to it" it is not, and in "Abe took
        the rope, and coiled it" it is."""
        word, earlier = found[0].lower(), narrated[: found.start()]
        is_spoken = narrated[found.start()].isspace()
        if word in (HE | SHE | THEY if is_spoken else OBJECTS):
            return False
        if word == "there":  # After a thing, it says where that is, and moves nobody.
            return not all(map(self._is_person, self._mentions.named(earlier)))
        if is_spoken:
            earlier = narrated
        elif word not in OWN_CLAUSE:
            earlier = earlier[: max((b.start() for b in CLAUSE_BREAK.finditer(earlier)), default=0)]
        meant = [i for i in self._mentions.named(earlier) if self._fits(word, i)]
        if word in HE | SHE:
            return any(map(self._own_pronouns, meant))
        return len(meant) > (word in ADDRESSEE | THEY)

    def _may_mean(self, word: str, entity_id: str) -> bool:
        own = self._own_pronouns(entity_id)
        if word in THEY:
            return self._is_person(entity_id) or self._is_thing(entity_id)
        if word in IT:
            return word in own or self._is_thing(entity_id)
        if word == "there":
            return self.is_place(entity_id)
        return self._is_person(entity_id) and (word not in HE | SHE or not own or word in own)

    def _own_pronouns(self, entity_id: str) -> frozenset[str]:
        given = words(str(self._copy.entities[entity_id].get(_FIELD)))
        return frozenset().union(*(f for f in (HE, SHE, IT, THEY) if not f.isdisjoint(given)))

    def _is_person(self, entity_id: str) -> bool:
        schema = self._copy.domain.schema
        is_declared = bool(schema.types and schema.field(entity_id, _FIELD))
        return is_declared or _FIELD in self._copy.entities[entity_id]

    def is_place(self, entity_id: str) -> bool:
        whereabouts = (
            field.targets
            for each in self._copy.domain.schema.types.values()
            for field in each.fields.values()
            if _FIELD in each.fields and not field.is_many
        )
        is_gone_to = any(type_of(entity_id) in targets for targets in whereabouts)
        return not self._is_person(entity_id) and (is_gone_to or not self._is_thing(entity_id))

    def _is_thing(self, entity_id: str) -> bool:
        entity = self._copy.entities[entity_id]
        return not self._is_person(entity_id) and any(
            readable(self._copy.domain, entity_id, entity)
        )

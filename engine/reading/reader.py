"""Put a passage to a model, and keep of its reply only what the passage and the domain bear out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import filterfalse
from typing import Any

from canonlog.compiler import (
    Detail,
    Fault,
    QuotedText,
    Value,
    fold,
    ids_for,
    members,
    names_of,
    type_of,
)
from canonlog.engine.llm import (
    JSON_ATTEMPTS,
    Model,
    ask_for_json,
    objects_in,
    one_line,
    text_in,
    unusable,
)
from canonlog.engine.reading.fields import StateCopy, nameable_types, wording_of
from canonlog.engine.reading.prompts import DETAIL_KINDS, MOST_LOOKUPS, Passage
from canonlog.engine.reading.reading import Conflict, ObservedChange, Reading
from canonlog.engine.reading.sections import Span
from canonlog.engine.reading.small_model import ask_in_pieces
from canonlog.engine.text import FUNCTION_WORDS, name_of, sentence_spans, words

NARRATOR = "the narrator"

_LONGEST_NAME = 40


def read_passage(model: Model, passage: Passage, attempts: int = JSON_ATTEMPTS) -> Reading:
    """Read a passage. Raises Invalid if the model refuses, or no reply of its can be used."""
    if model.capabilities.is_small:
        return _Verifier(passage).reading(ask_in_pieces(model, passage, attempts))
    return ask_for_json(model, passage.request(), lambda r: _Verifier(passage).reading(r), attempts)


class _Verifier:
    """Turns one reply into a reading. An item that does not hold up is dropped, not mended."""

    def __init__(self, passage: Passage) -> None:
        self._passage, self._domain = passage, passage.copy.domain
        self._entities = dict(passage.copy.entities)
        self._text = passage.text
        self._spans = sentence_spans(passage.text)
        self._folded = [f" {' '.join(words(self._text[a:b]))} " for a, b in self._spans]
        self._quoted = QuotedText(passage.text)
        # From an ID as the reply has it, to the entity's.
        self._ids = {i: i for i in self._entities}
        self._cast: dict[str, str] = {}
        self._quotes_found = self._quotes_missing = 0

    def reading(self, reply: Mapping[str, Any]) -> Reading:
        cast = [(i, each) for each in objects_in(reply, "cast") if (i := self._identify(each))]
        narrator = self._ids.get(text_in(reply, "narrator"))
        namings = [c for i, member in cast for c in self._namings(i, member, i == narrator)]
        changes = list(filter(None, map(self._change, objects_in(reply, "changes"))))
        notes = [(i, note) for i, member in cast for note in objects_in(member, "details")]
        details = self._details([*notes, *((None, note) for note in objects_in(reply, "details"))])
        conflicts = tuple(filter(None, map(self._conflict, objects_in(reply, "conflicts"))))
        asked = objects_in(reply, "lookups")[:MOST_LOOKUPS]
        lookups = [(self._sentence(each.get("quote")), text_in(each, "search")) for each in asked]
        if self._quotes_missing > max(self._quotes_found, 1):
            raise unusable("most quotes are not in the passage", "copy its words exactly")
        present = tuple(dict.fromkeys(i for i, member in cast if member.get("present") is True))
        narrator, wanted = narrator and self._mention(narrator), tuple(filter(all, lookups))
        changed = (*namings, *changes)
        return Reading(self._cast, present, narrator, changed, details, conflicts, wanted)

    def _words(self, quote: Any) -> Span | None:
        """Where a quote is: word for word, or else a sentence with its words in their order."""
        longest = max(str(quote or "").replace("…", "...").split("..."), key=len).strip()
        span = self._quoted.span(longest) or self._quoted.span(self._sentence_with(longest))
        self._quotes_found += span is not None
        self._quotes_missing += span is None
        return span

    def _sentence(self, quote: Any) -> str:
        """The whole sentence in which a quote stands, or two if it runs on. Else nothing."""
        start, end = self._words(quote) or (0, 0)
        touched = [(a, b) for a, b in self._spans if a < end and b > start]
        return self._text[touched[0][0] : touched[-1][1]] if touched else ""

    def _sentence_with(self, phrase: str) -> str:
        """The first sentence that has these words, whatever their case and punctuation."""
        wanted = f" {' '.join(words(phrase))} "
        found = (
            span for span, said in zip(self._spans, self._folded, strict=True) if wanted in said
        )
        return next((self._text[a:b] for a, b in found), "") if wanted.strip() else ""

    def _identify(self, member: Mapping[str, Any]) -> str | None:
        """Give a member's ID. It is the model that says who is who: no spelling merges two."""
        given, name = text_in(member, "id"), text_in(member, "name", _LONGEST_NAME)
        if given not in self._ids:
            is_nameable = type_of(given) in nameable_types(self._domain, self._entities)
            if not (self._passage.discovers and is_nameable and words(name)):
                return None
            is_taken = self._passage.is_taken
            free = (i for i in ids_for(type_of(given), name) if i not in self._entities)
            entity_id = self._ids[given] = next(filterfalse(is_taken, free))
            self._entities[entity_id] = {**self._domain.schema.defaults(entity_id), "name": name}
        return self._mention(self._ids[given])

    def _mention(self, entity_id: str) -> str:
        self._cast.setdefault(entity_id, name_of(entity_id, self._entities[entity_id]))
        return entity_id

    def _namings(
        self, entity_id: str, member: Mapping[str, Any], narrates: bool
    ) -> Iterator[ObservedChange]:
        """A fuller name takes the place of the old, which stays as an alias."""
        if not self._passage.discovers:
            return
        entity, name = self._entities[entity_id], text_in(member, "name", _LONGEST_NAME)
        called = members(member.get("called"))
        found = {n: self._sentence_with(n) for n in map(one_line, map(str, [name, *called]))}
        found = {n: quote for n, quote in found.items() if quote and set(words(n)) - FUNCTION_WORDS}
        quote = next(iter(found.values()), None) or self._text[slice(*self._spans[0])]
        found |= {NARRATOR: quote} if narrates else {}
        known, old = set(map(fold, names_of(entity))), entity.get("name")
        if old and name != old and self._is_borne_out(name, known):
            yield ObservedChange(entity_id, "name", "set", name, found.get(name, quote))
            yield ObservedChange(entity_id, "aliases", "append", old, quote)
            known.add(fold(name))
            self._cast[entity_id] = name
        for alias, sentence in found.items():
            if fold(alias) not in known:
                yield ObservedChange(entity_id, "aliases", "append", alias, sentence)
                known.add(fold(alias))
        if (who := text_in(member, "who")) and not entity.get("definition"):
            yield ObservedChange(entity_id, "definition", "set", who, quote)

    def _is_borne_out(self, name: str, known: set[str]) -> bool:
        """Whether each word of a new name is in the passage, or in a name that it already has."""
        said = {*words(self._text), *words(" ".join(known))}
        return bool(words(name)) and fold(name) not in known and said.issuperset(words(name))

    def _change(self, item: Mapping[str, Any]) -> ObservedChange | None:
        entity_id, op = self._ids.get(text_in(item, "object")), text_in(item, "op") or "set"
        name = text_in(item, "field").rpartition(".")[2]
        if not (quote := self._sentence(item.get("quote"))) or not entity_id:
            return None
        with suppress(Fault):
            value: Value = item.get("to")
            sample = self._entities[entity_id].get(name, value)
            wording = wording_of(self._domain, entity_id, name, sample)
            if wording.field.is_many and op == "set" and not isinstance(value, list):
                op = "append"
            if value is not None:
                value = wording.field.store_member(value, self._resolve)
            if wording.is_read and op in ("set", "append", "remove", "add"):
                is_shown = item.get("shown") is not False
                return ObservedChange(self._mention(entity_id), name, op, value, quote, is_shown)
        return None

    def _resolve(self, written: str, types: tuple[str, ...]) -> str:
        if (entity_id := self._ids.get(written)) and (not types or type_of(entity_id) in types):
            return self._mention(entity_id)
        raise Fault("unknown-object", f"{written} is not in the cast")

    def _details(self, notes: list[tuple[str | None, dict[str, Any]]]) -> tuple[Detail, ...]:
        """A detail is also about any other of the passage's cast whom it names."""
        names = StateCopy(self._domain, {i: self._entities[i] for i in self._cast}).names
        details = {}
        for owner, note in notes:
            statement, kind = text_in(note, "note"), text_in(note, "kind")
            if (span := self._words(note.get("quote"))) and statement:
                # A surname that several share names none of them.
                named = (
                    i for i, name in names.named(statement).items() if fold(name) in fold(statement)
                )
                speaker = self._ids.get(text_in(note, "by"))
                details[span, statement] = Detail(
                    statement=statement,
                    about=list(dict.fromkeys(filter(None, [owner, *named]))),
                    kind=kind if kind in DETAIL_KINDS else None,
                    speaker=speaker and self._mention(speaker),
                    quote=self._text[slice(*span)],
                )
        return tuple(details[key] for key in sorted(details))

    def _conflict(self, item: Mapping[str, Any]) -> Conflict | None:
        against, quote = item.get("against"), self._sentence(item.get("quote"))
        if isinstance(against, str) and against.strip().isdecimal():
            against = int(against)
        elif type(against) is not int:
            against = self._sentence(against)
        if not quote or not against:
            return None
        said = text_in(item, "quote")
        return Conflict(said, quote, against, text_in(item, "kind"), text_in(item, "why"))

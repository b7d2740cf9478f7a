"""The reading of a passage by a small model, put together from short questions.

Asked for a whole reading, such a model makes things up. So code proposes each name and change that
a sentence could hold, and the model says yes or no. It is asked for no details and no conflicts,
which it judges little better than chance.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from canonlog.compiler import Entity, Value, fold, ids_for, members, names_of, same, type_of
from canonlog.engine.llm import (
    Message,
    Model,
    Request,
    array_of,
    ask_for_json,
    estimate_tokens,
    object_of,
    one_line,
    text_of,
)
from canonlog.engine.reading.fields import (
    FieldWording,
    StateCopy,
    nameable_types,
    readable,
    wording_of,
)
from canonlog.engine.reading.prompts import Passage
from canonlog.engine.reading.reading import ObservedChange, in_turn
from canonlog.engine.reading.sections import even_runs
from canonlog.engine.reading.yes_or_no import odds_of_yes
from canonlog.engine.text import (
    AUXILIARIES,
    FUNCTION_WORDS,
    PRONOUNS,
    is_english,
    numbers_in,
    sentence_spans,
    words,
)

_LIST_NAMES = """\
List who and what takes part in the passage. Copy each name exactly as the passage has it, and \
leave out what is only spoken of in passing. Reply with one JSON object of lists, by kind:"""

# The odds of a yes at which it is believed. A passage that only speaks of something half persuades
# a small model that it is so. These, like the starter's, were fitted to the embedded model.
_FOR_AN_END, _FOR_A_CONTRADICTION, _FOR_A_MOVE_OFFSTAGE = 0.87, 0.8, 0.9
_FOR_A_TYPE = _FOR_AN_ALIAS = 0.8
# Plans, orders and lies are spoken, so what is said in speech needs this many times the odds.
_HEARSAY = 2
# About what a text that says nothing of the matter is given.
_ODDS_OF_NOTHING = 0.45
_SPEECH = re.compile(r"[\"“”„«»「『]")
_NAMES_PIECE, _CHANGES_PIECE, _LEAD_IN = 500, 120, 400
_MOST_OF_A_TYPE, _LONGEST_NAME, _MOST_WORDS_IN_A_NAME = 5, 50, 6

# From a question and a text to the odds of a yes.
_Odds: TypeAlias = Callable[[str, str], float]


class _Question(NamedTuple):
    text: str
    bar: float
    change: ObservedChange


def ask_in_pieces(model: Model, passage: Passage, attempts: int) -> dict[str, Any]:
    """Give a reply in the form of a capable model's. Raises Invalid if one cannot be had."""
    sentences = [one_line(passage.text[a:b]) for a, b in sentence_spans(passage.text)]
    odds, copy = cache(partial(odds_of_yes, model, attempts=attempts)), passage.copy
    cast: list[dict[str, Any]] = [{"id": i} for i in passage.in_play if "cast" in passage.parts]
    for piece in _pieces(sentences, _NAMES_PIECE) if passage.discovers else ():
        for type_name, name in _names_in(model, copy, " ".join(piece), attempts):
            if found := _newcomer(odds, copy, type_name, name, piece):
                entity_id, entity = found
                copy = StateCopy(copy.domain, {**copy.entities, entity_id: entity})
                cast.append({"id": entity_id, "name": entity.get("name"), "called": [name]})
    finder = _ChangeFinder(odds, copy, sentences)
    changes = finder.changes(passage.expected) if "changes" in passage.parts else []
    return {
        "cast": [member | {"present": True} for member in cast],
        "changes": [change.to_json() | {"shown": change.is_shown} for change in changes],
    }


def _pieces(sentences: list[str], tokens: int) -> list[list[str]]:
    return [sentences[run] for run in even_runs(list(map(estimate_tokens, sentences)), tokens)]


def _names_in(model: Model, copy: StateCopy, text: str, attempts: int) -> Iterator[tuple[str, str]]:
    types = nameable_types(copy.domain, copy.entities)
    if not (types := {name: about for name, about in types.items() if not copy.is_secret(name)}):
        return
    kinds = "\n".join(f'"{name}": {one_line(about)}' for name, about in types.items())
    messages: list[Message] = [
        {"role": "system", "content": f"{_LIST_NAMES}\n{kinds}"},
        {"role": "user", "content": f"Passage: {text}"},
    ]
    schema = object_of(dict.fromkeys(types, array_of(text_of(_LONGEST_NAME), _MOST_OF_A_TYPE)))
    reply = ask_for_json(model, Request(messages, schema), dict, attempts)
    for type_name in types:
        names = (one_line(name) for name in members(reply.get(type_name)) if isinstance(name, str))
        yield from ((type_name, name) for name in names if _could_be_a_name(name))


def _could_be_a_name(text: str) -> bool:
    """A small model will offer a whole sentence."""
    said = set(words(text))
    is_short = len(text) <= _LONGEST_NAME and len(text.split()) <= _MOST_WORDS_IN_A_NAME
    return is_short and bool(said - FUNCTION_WORDS) and said.isdisjoint(AUXILIARIES)


def _newcomer(
    odds: _Odds, copy: StateCopy, type_name: str, name: str, piece: list[str]
) -> tuple[str, Entity] | None:
    """A new entity, or a known one with a new alias. The model fills every list that it is given,
    so it is asked about each item."""
    quote = next(
        (s for s in piece if f" {' '.join(words(name))} " in f" {' '.join(words(s))} "), ""
    )
    taken = {fold(known) for entity in copy.entities.values() for known in names_of(entity)}
    kind = re.split("[.,;]", nameable_types(copy.domain, copy.entities)[type_name])[0]
    is_of_its_type = f"Is {name} {kind[:1].lower()}{kind[1:]}?"
    if not quote or fold(name) in taken or odds(is_of_its_type, quote) < _FOR_A_TYPE:
        return None
    for other in (i for i in copy.names.named(name) if type_of(i) == type_name):
        if (
            odds(f'Is "{name}" another way to say "{copy.in_words(other)}"?', quote)
            >= _FOR_AN_ALIAS
        ):
            entity = copy.entities[other]
            return other, {**entity, "aliases": [*members(entity.get("aliases")), name]}
    entity_id = next(i for i in ids_for(type_name, name) if i not in copy.entities)
    return entity_id, {**copy.domain.schema.defaults(entity_id), "name": name}


class _ChangeFinder:
    def __init__(self, odds: _Odds, copy: StateCopy, sentences: list[str]) -> None:
        self._odds, self._copy, self._sentences = odds, copy, sentences
        self._found: list[ObservedChange] = []

    def changes(self, expected: Sequence[ObservedChange]) -> list[ObservedChange]:
        """Ask of each sentence, about those whom it names, or whom its pronouns may mean."""
        names, in_english = self._copy.names, is_english(words(" ".join(self._sentences)))
        lead_in, earlier = "", list[str]()
        for sentence in self._sentences:
            named = [*names.named(sentence), *names.described(sentence)]
            looks_back = not in_english or not PRONOUNS.isdisjoint(words(sentence))
            in_play = list(dict.fromkeys([*named, *earlier] if looks_back else named))
            for entity_id in in_play:
                for wording in readable(
                    self._copy.domain, entity_id, self._copy.entities[entity_id]
                ):
                    questions = list(self._questions(entity_id, wording, in_play, sentence))
                    self._found += self._likeliest(
                        questions, sentence, lead_in if looks_back else ""
                    )
            lead_in = sentence if named else f"{lead_in} {sentence}"[-_LEAD_IN:]
            earlier = named or earlier
        seen = {(change.place, change.op, str(change.value)) for change in self._found}
        missed = (e for e in expected if (e.place, e.op, str(e.value)) not in seen)
        found = [*self._found, *filter(None, map(self._confirmed, missed))]
        return sorted(found, key=lambda change: self._sentences.index(change.quote))

    def _questions(
        self, entity_id: str, wording: FieldWording, in_play: list[str], sentence: str
    ) -> Iterator[_Question]:
        place = (entity_id, wording.field.name)
        current = self._copy.entities[entity_id].get(wording.field.name)
        for step in in_turn((each for each in self._found if each.place == place), self._copy):
            current = step.new
        others = [i for i in in_play if i != entity_id]
        for op, value in self._moves(wording, current, others, sentence):
            yield self._happens(change := ObservedChange(*place, op, value), wording, current)
            if wording.field.kind == "ref" and value and op != "remove":
                text = wording.holds(self._copy.in_words(entity_id), self._copy.in_words(value))
                bar = (
                    _FOR_A_MOVE_OFFSTAGE
                    if wording.spec.offstage and current
                    else _FOR_A_CONTRADICTION
                )
                yield _Question(text, bar, replace(change, is_shown=False))

    def _moves(
        self, wording: FieldWording, current: Value, others: list[str], sentence: str
    ) -> Iterator[tuple[str, Value]]:
        """Each way in which a field could move in a sentence."""
        field, entities = wording.field, self._copy.entities
        if field.kind == "bool":
            yield "set", not (wording.resting_value if current is None else current)
            return
        for amount in numbers_in(sentence) if wording.is_count else ():
            yield from () if current is None else (("add", amount), ("add", -amount))
            yield "set", amount
        fitting = (
            i
            for i in others
            if type_of(i) in field.targets
            if all(same(entities[i].get(name), value) for name, value in wording.spec.among.items())
        )
        op = "append" if field.is_many else "set"
        yield from ((op, v) for v in (*field.values, *fitting) if v not in members(current))
        if wording.spec.ends and field.is_many:
            yield from (("remove", member) for member in members(current))
        elif wording.can_be_emptied and current is not None:
            yield "set", None

    def _happens(self, change: ObservedChange, wording: FieldWording, current: Value) -> _Question:
        subject, value = self._copy.in_words(change.object), self._copy.in_words(change.value)
        if change.op == "add":
            text = wording.shifts(subject, Decimal(str(change.value)))
        elif change.op == "remove" or same(change.value, wording.resting_value):
            lost = value if change.op == "remove" else self._copy.in_words(current)
            return _Question(wording.ends(subject, lost), _FOR_AN_END, change)
        elif wording.is_listable or wording.is_count:
            text = wording.happens(subject, value)
        else:
            text = wording.changes(subject)
        return _Question(text, wording.spec.sure, change)

    def _likeliest(
        self, questions: list[_Question], sentence: str, lead_in: str
    ) -> list[ObservedChange]:
        """At most one move of a field: what happens, or else what is only taken to be so."""
        text, needed = f"{lead_in} {sentence}".strip(), _HEARSAY if _SPEECH.search(sentence) else 1

        def margin(question: _Question) -> float:
            return _ratio(self._odds(question.text, text)) / _ratio(question.bar)

        for is_shown in (True, False):
            asked = (question for question in questions if question.change.is_shown is is_shown)
            for question in sorted(asked, key=margin, reverse=True):
                if margin(question) < needed:
                    break
                # What the lead-in shows by itself was its own to report.
                if not lead_in or self._odds(question.text, lead_in) < question.bar:
                    return [replace(question.change, quote=sentence)]
        return []

    def _confirmed(self, change: ObservedChange) -> ObservedChange | None:
        """Look for an expected change in whole pieces, where no one sentence named its parts."""
        current = self._copy.entities[change.object].get(change.field)
        wording = wording_of(self._copy.domain, *change.place, change.value or current)
        question = self._happens(change, wording, current)
        for piece in _pieces(self._sentences, _CHANGES_PIECE):
            if self._odds(question.text, " ".join(piece)) >= question.bar:
                # It cannot point, so the quote is the sentence whose arrival adds most to the odds.
                odds = [
                    self._odds(question.text, " ".join(piece[: n + 1])) for n in range(len(piece))
                ]
                gains = [now - before for before, now in pairwise([_ODDS_OF_NOTHING, *odds])]
                return replace(change, quote=piece[gains.index(max(gains))])
        return None


def _ratio(odds: float) -> float:
    return odds / max(1 - odds, 1e-6)

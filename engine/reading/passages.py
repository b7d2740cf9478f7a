"""Cut a text into passages that a model can take in, and note who is in play in each sentence."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from canonlog.engine.reading.amounts import amounts_in
from canonlog.engine.reading.pronouns import Pointer, Pronouns, anyone
from canonlog.engine.reading.speech import narration
from canonlog.engine.reading.stage import Stage
from canonlog.engine.text import (
    PRONOUNS,
    PartialNameFinder,
    is_english,
    name_of,
    sentence_spans,
    words,
)

# Of the sentences that name anything: how many back a pronoun may reach, and how many back its
# nearest meaning is sought, from which no cut may part it.
_REACH, _GRIP = 4, 2
# Text with no full stop in it is cut all the same, so that no prompt is unbounded.
_MAX_SENTENCE_CHARACTERS = 1000


@dataclass(frozen=True)
class Portion:
    """How much a model can read at once."""

    words: int
    # A small model says yes to whatever is near. So it gets one incident at a time, and is asked
    # only about those whom a pronoun fits.
    is_narrow: bool = False


@dataclass(frozen=True)
class Sentence:
    text: str
    span: tuple[int, int]
    named: Mapping[str, str]
    # Those named outside speech.
    narrated: frozenset[str]
    # It has speech or a secret, which whoever is named next may have heard.
    is_heard: bool
    # It names only places.
    is_setting: bool
    pointers: Sequence[Pointer]
    amounts: tuple[Decimal, ...]
    # Those named, and those that it may mean by a pronoun.
    cast: frozenset[str] = frozenset()

    def meant_in(self, earlier: Sequence["Sentence"]) -> dict[str, str]:
        """In "Abe walked on. The barn was cold. He sat down", the barn comes with the pronoun."""
        named = (pair for sentence in earlier for pair in sentence.named.items())
        meant = {i: name for i, name in named if any(means(i) for means in self.pointers)}
        return meant | dict(earlier[-1].named) if meant and earlier[-1].is_setting else meant


@dataclass(frozen=True)
class Passage:
    sentences: tuple[Sentence, ...]
    # What the text calls each entity in play.
    names: Mapping[str, str]
    # The earlier words that a pronoun at its start needs.
    lead_in: str
    # Those that only a character's speech names.
    hearsay: frozenset[str]

    def bearing_on(self, *entity_ids: str) -> tuple[int, ...]:
        return tuple(n for n, s in enumerate(self.sentences) if s.cast.issuperset(entity_ids))


def passages(text: str, before: str, stage: Stage, portion: Portion) -> Iterator[Passage]:
    """`before` is the text that leads up to it, in which pronouns may find their names."""
    mentions = stage.name_finder()
    parser = _Parser(stage, mentions, portion, is_english(words(before + " " + text)))
    earlier = parser.sentences(before, _spans(before)[-_REACH:])
    sentences = parser.sentences(text, _spans(text))
    cuts = _fresh_starts(sentences) if portion.is_narrow else ()
    for own in _groups(sentences, portion.words, cuts):
        earlier = [sentence for sentence in earlier if sentence.named][-_GRIP:]
        described = mentions.described(" ".join(sentence.text for sentence in own))
        yield _passage(own, earlier if _reaches(own, earlier) else [], described, stage)
        earlier += own


class _Parser:
    def __init__(
        self, stage: Stage, mentions: PartialNameFinder, portion: Portion, english: bool
    ) -> None:
        self._mentions = mentions
        self._pronouns = Pronouns(stage, mentions)
        self._is_english = english
        self._is_narrow = english and portion.is_narrow and self._pronouns.tell_people_apart

    def sentences(self, text: str, spans: Sequence[tuple[int, int]]) -> list[Sentence]:
        narrated = narration(text)
        return [self._sentence(text, narrated, span) for span in spans]

    def _sentence(self, text: str, narrated: str, span: tuple[int, int]) -> Sentence:
        whole, told = text[slice(*span)], narrated[slice(*span)]
        one_line = " ".join(whole.split())
        named, has_speech = self._mentions.named(one_line), told != whole
        if self._is_narrow:
            pointers = self._pronouns.pointers(whole, told)
        else:
            is_complete = self._is_english and named and PRONOUNS.isdisjoint(words(one_line))
            pointers = [] if is_complete else [anyone]
        return Sentence(
            one_line,
            span,
            named,
            narrated=frozenset(self._mentions.named(told) if has_speech else named),
            is_heard=has_speech or bool(self._mentions.described(one_line)),
            is_setting=all(map(self._pronouns.is_place, named)),
            pointers=pointers,
            amounts=amounts_in(one_line),
        )


def _reaches(own: Sequence[Sentence], earlier: Sequence[Sentence]) -> bool:
    """Whether a pronoun needs the earlier text, before the passage has named anything itself."""
    first_naming = next((n for n, sentence in enumerate(own) if sentence.named), len(own))
    return any(sentence.meant_in(earlier) for sentence in own[: first_naming + 1])


def _passage(
    own: Sequence[Sentence], lead_in: Sequence[Sentence], described: Mapping[str, str], stage: Stage
) -> Passage:
    names, window, sentences = dict(described), list(lead_in), []
    for sentence in own:
        meant = sentence.meant_in(window[-_REACH:]) | dict(sentence.named)
        # One who is "Lin" and then "Zheng" is asked about by the name that joins the two.
        renamed = (i for i, name in meant.items() if names.get(i, name) != name)
        names = meant | names | {i: name_of(i, stage.entities[i]) for i in renamed}
        sentences.append(replace(sentence, cast=frozenset({*meant, *described})))
        if sentence.named:
            window.append(sentence)
    spoken = {i for sentence in own for i in sentence.named}
    hearsay = spoken.difference(described, *(sentence.narrated for sentence in own))
    return Passage(tuple(sentences), names, " ".join(s.text for s in lead_in), frozenset(hearsay))


def _fresh_starts(sentences: Sequence[Sentence]) -> set[int]:
    """The sentences that begin an incident, with no later pronoun reaching back past them."""
    starts: set[int] = set()
    naming: list[int] = []
    for number, sentence in enumerate(sentences):
        if naming and _is_fresh(sentence, sentences[number - 1], sentences[naming[-1]]):
            starts.add(number)
        for means in sentence.pointers:
            near = (n for n in reversed(naming[-_GRIP:]) if any(map(means, sentences[n].named)))
            starts.difference_update(range(next(near, number) + 1, number + 1))
        if sentence.named:
            naming.append(number)
    return starts


def _is_fresh(sentence: Sentence, previous: Sentence, last_naming: Sentence) -> bool:
    """One name alone may be an answer to what went before, as in "Nora refused"."""
    if len(sentence.narrated) != 1:
        return bool(sentence.narrated)
    is_in_talk = sentence.is_heard or previous.is_heard
    return not is_in_talk and sentence.narrated.isdisjoint(last_naming.named)


def _spans(text: str) -> list[tuple[int, int]]:
    return [
        (cut, min(cut + _MAX_SENTENCE_CHARACTERS, end))
        for start, end in sentence_spans(text)
        for cut in range(start, end, _MAX_SENTENCE_CHARACTERS)
    ]


def _groups(
    sentences: Sequence[Sentence], most_words: int, cuts: Container[int]
) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    size = 0
    for number, sentence in enumerate(sentences):
        length = len(words(sentence.text)) or 1
        if group and (number in cuts or size + length > most_words):
            yield group
            group, size = [], 0
        group.append(sentence)
        size += length
    if group:
        yield group

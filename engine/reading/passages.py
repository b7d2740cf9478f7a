"""Cut a text into passages that a model can take in, and note who is in play in each sentence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from canonlog.engine.context.mentions import words
from canonlog.engine.manuscript.sentences import sentence_spans
from canonlog.engine.reading.english import PRONOUNS, is_english
from canonlog.engine.reading.mentions import Mentions
from canonlog.engine.reading.speech import narration

# How many sentences back a pronoun may reach.
_REACH = 4
# Text with no full stop in it is cut all the same, so that no prompt is unbounded.
_MAX_SENTENCE_CHARACTERS = 1000


@dataclass(frozen=True)
class Portion:
    """How much a model can read at once."""

    words: int
    # In a run of statements that each stand alone, a small model loses all but the last few.
    parts_statements: bool = False


@dataclass(frozen=True)
class Sentence:
    text: str
    span: tuple[int, int]
    named: Mapping[str, str]
    # Those named, and those that it may mean by a pronoun.
    cast: frozenset[str]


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


def passages(text: str, before: str, mentions: Mentions, portion: Portion) -> Iterator[Passage]:
    """`before` is the text that leads up to it, in which pronouns may find their names."""
    earlier = [_unresolved(before, span, mentions) for span in _spans(before)[-_REACH:]]
    has_known_pronouns = is_english(words(before + " " + text))
    narrated = narration(text)

    def stands_alone(sentence: Sentence) -> bool:
        is_narrated = narrated[slice(*sentence.span)] == text[slice(*sentence.span)]
        is_whole = len(sentence.named) > 1 and not _points_back(sentence, has_known_pronouns)
        return is_narrated and is_whole

    unresolved = (_unresolved(text, span, mentions) for span in _spans(text))
    for own in _groups(unresolved, portion, stands_alone):
        described = mentions.described(" ".join(sentence.text for sentence in own))
        names = dict(described)
        lead_in = _lead_in(earlier) if _points_back(own[0], has_known_pronouns) else []
        window, sentences = list(lead_in), []
        for sentence in own:
            in_reach = window[-_REACH:] if _points_back(sentence, has_known_pronouns) else []
            meant = {i: name for s in (*in_reach, sentence) for i, name in s.named.items()}
            names = meant | names
            cast = frozenset(meant | described)
            sentences.append(Sentence(sentence.text, sentence.span, sentence.named, cast))
            if sentence.named:
                window.append(sentence)
        named = {entity_id for sentence in own for entity_id in sentence.named}
        hearsay = named - {*described, *mentions.named(narrated[own[0].span[0] : own[-1].span[1]])}
        earlier_words = " ".join(sentence.text for sentence in lead_in)
        yield Passage(tuple(sentences), names, earlier_words, frozenset(hearsay))
        earlier = [s for s in (*earlier, *own) if s.named][-_REACH:]


def _points_back(sentence: Sentence, has_known_pronouns: bool) -> bool:
    said = words(sentence.text)
    return not has_known_pronouns or not sentence.named or not PRONOUNS.isdisjoint(said)


def _lead_in(earlier: Sequence[Sentence]) -> list[Sentence]:
    return [sentence for sentence in earlier if sentence.named][-2:]


def _unresolved(text: str, span: tuple[int, int], mentions: Mentions) -> Sentence:
    one_line = " ".join(text[slice(*span)].split())
    return Sentence(one_line, span, mentions.named(one_line), frozenset())


def _spans(text: str) -> list[tuple[int, int]]:
    return [
        (cut, min(cut + _MAX_SENTENCE_CHARACTERS, end))
        for start, end in sentence_spans(text)
        for cut in range(start, end, _MAX_SENTENCE_CHARACTERS)
    ]


def _groups(
    sentences: Iterable[Sentence], portion: Portion, stands_alone: Callable[[Sentence], bool]
) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    size = 0
    for sentence in sentences:
        length = len(words(sentence.text)) or 1
        is_apart = portion.parts_statements and all(map(stands_alone, [*group[-1:], sentence]))
        if group and (is_apart or size + length > portion.words):
            yield group
            group, size = [], 0
        group.append(sentence)
        size += length
    if group:
        yield group

"""Which entities an instruction speaks of, and where in each of its steps."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from canonlog.compiler import (
    Domain,
    State,
    bare,
    fold,
    members,
    names_of,
    nearest,
    reference_key,
    type_of,
)
from canonlog.engine.llm import described_in, populous_types
from canonlog.engine.play.steps.pronouns import Pronouns
from canonlog.engine.reading import StateCopy
from canonlog.engine.text import (
    CALENDAR,
    DETERMINERS,
    FUNCTION_WORDS,
    PARTICLES,
    NameFinder,
    is_description,
    known_names,
    name_of,
    named_in,
    stems,
    without_article,
    words,
)

_REFERRERS_PER_ENTITY = 200
_TITLED = re.compile(r"(?<=[^\W\d] )[^\W\d_a-z][^\W\d_A-Z]+(?:[ -][^\W\d_a-z][^\W\d_A-Z]+)*")
_JOINING = (["and"], ["and", "the"], ["and", "his"], ["and", "her"])


@dataclass(frozen=True)
class Mention:
    """A stretch of a step's words, and the entities of one type that it may mean."""

    ids: tuple[str, ...]
    label: str
    start: int
    end: int
    # The word before it, articles aside.
    after: str = ""
    is_possessive: bool = False
    # It has only a few words of a long name, as prose has of a fact, and may be mere chance.
    is_loose: bool = False
    # Those that "and" joins to it.
    partners: tuple["Mention", ...] = ()

    @property
    def type(self) -> str:
        return type_of(self.ids[0])

    @property
    def is_source(self) -> bool:
        """Whether it only says whose or whence, as in "Ben's hat" and "from Ben"."""
        return self.is_possessive or self.after == "from"

    @property
    def is_goal(self) -> bool:
        return self.after in ("to", "into")


class InstructionCast:
    """The entities that an instruction may speak of, as a viewpoint sees them.

    It is a copy, so that no store stays open while a model thinks.
    """

    def __init__(self, instruction: str, domain: Domain, state: State, viewer: str | None) -> None:
        outright = named_in(instruction, state)
        referrers = (islice(state.find(reference_key(i)), _REFERRERS_PER_ENTITY) for i in outright)
        described = described_in(instruction, state, populous_types(domain.schema, state), outright)
        ids = chain(StateCopy.for_text(instruction, domain, state).entities, described, *referrers)
        self.entities = {i: state.entity(i) or {} for i in ids}
        self.viewer = viewer
        self._instruction = instruction
        self._copy = StateCopy(domain, self.entities)
        self._whole_names = NameFinder({})
        self._parts: defaultdict[str, set[str]] = defaultdict(set)
        self._heads: defaultdict[str, set[str]] = defaultdict(set)
        self._descriptions: dict[str, set[str]] = {}
        for entity_id in self.entities:
            self._learn_names(entity_id)
        self.named = [i for mention in self._found(instruction) for i in mention.ids]

    def name(self, entity_id: str) -> str:
        """Gives what to call an entity in prose."""
        return name_of(entity_id, self.entities[entity_id])

    def mentions(self, step: str, earlier: Sequence[str] = ()) -> list[Mention]:
        """Lists a step's mentions in order. A pronoun means the last of `earlier` that it fits.

        Whoever the instruction itself does not speak of is a model's invention, and is left out.
        """
        known = {*self.named, self.viewer}
        found = [m for m in self._found(step) if m.is_loose or not known.isdisjoint(m.ids)]
        found += self._pointed_at(step, found, [*members(self.viewer), *earlier])
        linked = [i for mention in found if len(mention.ids) == 1 for i in mention.ids]
        narrowed = [replace(m, ids=self.likeliest(m.ids, linked)) for m in found]
        return _joined(narrowed, words(step))

    def strangers(self, step: str) -> list[str]:
        """Lists the proper names that fit no entity. A sentence's first word may be anything."""
        titled = (name for name in _TITLED.findall(self._instruction) if name in step)
        return [
            name
            for name in dict.fromkeys(titled)
            if not self._found(name) and not {*words(name)} <= CALENDAR | FUNCTION_WORDS
        ]

    def of_type(self, types: Collection[str]) -> list[str]:
        """Lists the entities of these types, or all if there are none."""
        return [i for i in self.entities if not types or type_of(i) in types]

    def targets(self, entity_id: str) -> list[str]:
        """Lists the entities that one refers to."""
        values = chain.from_iterable(map(members, self.entities[entity_id].values()))
        return [value for value in values if isinstance(value, str) and value in self.entities]

    def likeliest(self, ids: Sequence[str], others: Collection[str]) -> tuple[str, ...]:
        """Keeps the `ids` that refer to the most of `others`: "Ada's key" is the one she holds."""
        links = {i: sum(target in others for target in self.targets(i)) for i in ids}
        return tuple(i for i in ids if links[i] == max(links.values()))

    def _learn_names(self, entity_id: str) -> None:
        entity = self.entities[entity_id]
        entity_type = self._copy.domain.schema.types.get(type_of(entity_id))
        is_secret = bool(entity_type and entity_type.known_through)
        self._whole_names.add(entity_id, entity_id)
        for name in known_names(entity_id, entity):
            said = words(without_article(name))
            self._whole_names.add(without_article(name), entity_id)
            if is_secret or is_description(name):
                self._descriptions.setdefault(entity_id, set()).update(stems(name))
            elif telling := [word for word in said if word not in FUNCTION_WORDS]:
                head = said[said.index("of") - 1] if "of" in said[1:] else telling[-1]
                self._heads[head.removesuffix("s")].add(entity_id)
                for word in telling:
                    self._parts[word].add(entity_id)
        is_plain_word = names_of(entity) and bare(entity_id).isalpha()
        if entity_id not in self._descriptions and not is_plain_word:
            self._whole_names.add(bare(entity_id), entity_id)

    def _found(self, text: str) -> list[Mention]:
        said = self._respelled(text)
        proper = {fold(word) for word in re.findall(r"\w+", text) if not word.islower()}
        matches = list(self._whole_names.matches(" ".join(said), overlapping=True))
        longest = {match.start: (set(match.ids), match.end) for match in reversed(matches)}
        found, start = list[Mention](), 0
        while start < len(said):
            ids, end = longest.get(start) or self._partial(said, start, said[start] in proper)
            for type_name in sorted({type_of(i) for i in ids}):
                meant = tuple(sorted(i for i in ids if type_of(i) == type_name))
                label = self._label(meant, said[start:end], text)
                after = next((w for w in reversed(said[:start]) if w not in DETERMINERS), "")
                found.append(Mention(meant, label, start, end, after, said[end : end + 1] == ["s"]))
            start = end
        found += self._paraphrased(text, found)
        return list({mention.ids: mention for mention in reversed(found)}.values())[::-1]

    def _respelled(self, text: str) -> list[str]:
        """Its words, with a slip in a proper name put right."""
        slips = {w for name in _TITLED.findall(text) for w in words(name) if w not in self._parts}
        near = {word: nearest(word, self._parts) for word in slips - CALENDAR}
        mended = {w: n for w, n in near.items() if n and len(set(w) ^ set(n)) <= 2 < len(w) - 2}
        return [mended.get(word, word) for word in words(text)]

    def _partial(self, said: list[str], start: int, is_proper: bool) -> tuple[set[str], int]:
        """The entities with part of a name from one word on, and where that part ends."""
        ids, end = self._parts.get(said[start], set()), start + 1
        while end < len(said) and ids & self._parts.get(said[end], set()):
            ids, end = ids & self._parts[said[end]], end + 1
        if heads := self._heads.get(said[end - 1].removesuffix("s")):
            return heads & ids or heads, end
        # "The flintlock" is the flintlock pistol, but "the iron bar" is not the iron key.
        stands_alone = end == len(said) or said[end] in FUNCTION_WORDS | PARTICLES
        is_subject = start == 1 and said[0] == "the"
        return (ids if is_proper or stands_alone or is_subject else set()), end

    def _paraphrased(self, text: str, found: list[Mention]) -> Iterator[Mention]:
        """Of each type whose names are statements, those with the most words in the text."""
        of_names = stems(" ".join(mention.label for mention in found))
        said, end = stems(text), len(words(text))
        scores: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for entity_id, own in self._descriptions.items():
            if own & said - of_names:
                scores[type_of(entity_id)][entity_id] = len(own & said)
        for type_name, score in scores.items():
            best = max(score.values())
            ids = tuple(i for i in score if score[i] == best)
            if all(mention.type != type_name for mention in found):
                is_loose = len(ids) > 1 or best * 3 < len(self._descriptions[ids[0]]) * 2
                yield Mention(ids, self.name(ids[0]), end, end, is_loose=is_loose)

    def _pointed_at(self, step: str, found: list[Mention], earlier: list[str]) -> list[Mention]:
        taken, end = [i for mention in found for i in mention.ids], len(words(step))
        pointed = []
        for fits in Pronouns(self._copy, self._copy.names).pointers(step, step):
            options = (i for i in reversed(earlier) if i in self.entities and i not in taken)
            if meant := next(filter(fits, options), None):
                taken.append(meant)
                pointed.append(Mention((meant,), self.name(meant), end, end))
        return pointed

    def _label(self, ids: tuple[str, ...], said: list[str], text: str) -> str:
        """The words as the text has them, which a model copies more surely than a full name."""
        written = re.search(r"\W*".join(map(re.escape, said)), text, re.IGNORECASE)
        return written[0] if written else self.name(ids[0])


def _joined(mentions: list[Mention], said: list[str]) -> list[Mention]:
    """Makes one mention of "Ada and Ben"."""
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        if last and last.type == mention.type and said[last.end : mention.start] in _JOINING:
            joined[-1] = replace(last, end=mention.end, partners=(*last.partners, mention))
        else:
            joined.append(mention)
    return joined

"""Parse a planner's JSON into a plan. A model may ignore the schema, so much is let pass."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

from canonlog.compiler import (
    ActionCall,
    Empty,
    Fault,
    Layer,
    Resolver,
    State,
    StateChange,
    fold,
    is_unused,
    members,
    name_key,
    shaped,
    show,
    slug_of,
    type_of,
)
from canonlog.engine.book import layout
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import (
    LANGUAGE_TAG,
    MAX_BEAT_WORDS,
    MAX_BEATS,
    MAX_CHANGES,
    MAX_IN_PLAY,
    MIN_BEAT_WORDS,
    Arc,
    Beat,
    Brief,
    Cast,
    Chapter,
    K,
    Metadata,
    Style,
)
from canonlog.engine.book.planning.caps import NAME, PARAGRAPH, PHRASE, SENTENCE, WORD, PlanCaps
from canonlog.engine.book.planning.schemas import LENGTHS
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.llm import one_line, unusable
from canonlog.engine.text import FUNCTION_WORDS, whole_sentences

Answer: TypeAlias = Mapping[str, Any]
KEYS = frozenset({"title", "entities", "arcs", "macro_arc", "chapters", "beats"})

# The keys under which a reply may list the parts, and that of a part's summary.
_KEYS_OF_PARTS = {Arc: (["arcs", "macro_arc"], "summary"), Chapter: (["chapters"], "purpose")}
_MAX_NEWCOMERS, _MAX_RESTRICTED = 40, 20
_WORDS_OF_AN_ID = 4
# No cliche is this short, and no writer can do without "but".
_SMALL_WORD = re.compile(r"[a-z]{0,4}", re.I)
_NUMBERING = re.compile(r"\A(?:chapter|arc|part|act)\s+(?:\d+|[IVX]+\b)\s*[:.–-]?\s*", re.I)


def parse_metadata(answer: Answer, brief: Brief, cast: Cast) -> Metadata:
    """Parse the title, language and style. What the author gave outranks the model."""
    answer = _mapping(answer.get("metadata")) | dict(answer)
    style = dict(answer) | _mapping(answer.get("style"))
    if not (title := brief.title or _text(answer.get("title"), NAME)):
        raise unusable('"title" is missing')
    language = brief.language or _text(answer.get("language"), NAME)
    # A book cannot do without the words of its own premise and names.
    needed = fold(" ".join([brief.premise, *(new["name"] for new in cast.values())]))
    listed = _at_most(_MAX_RESTRICTED, members(style.get("restricted_words")), "restricted words")
    proposed = (_text(word, WORD) for word in listed)
    spared = (w for w in proposed if fold(w) not in needed and not _SMALL_WORD.fullmatch(w))
    restricted = [*brief.restricted_words, *spared]
    rules = {key: _text(style.get(key), PHRASE) for key in ("register", "spelling", "sentences")}
    rules["notes"] = brief.style
    return Metadata(
        title=title,
        author=brief.author,
        language=language if re.match(LANGUAGE_TAG, language) else "und",
        blurb=_text(answer.get("blurb"), PARAGRAPH),
        pacing=_text(style.get("pacing"), PHRASE),
        style=shaped(Style, rules | {"restricted_words": [*dict.fromkeys(restricted)]}),
    )


@dataclass(frozen=True)
class AnswerParser:
    """Parses the answers for one slot, into the types, fields and actions of its domain."""

    conventions: Conventions
    slot: Slot
    caps: PlanCaps

    def cast(self, answer: Answer) -> Cast:
        """Parse new entities, making IDs from names. One that is known is not made twice."""
        listed = answer.get("entities", answer.get("global_entities"))
        if not isinstance(listed, dict | list):
            raise unusable('"entities" is missing')
        cast: Cast = {}
        state = self._state({})
        for type_name, item in _typed(listed):
            fields = {"name": item} if isinstance(item, str) else _mapping(item)
            name = _text(fields.get("name"), NAME)
            entity_id, short = (f"{type_name}:{slug_of(text)}" for text in (name, _shortened(name)))
            if cast.get(short, {"name": name})["name"] == name and is_unused(short, state):
                entity_id = short
            is_known = not is_unused(entity_id, state)
            is_known |= any(type_of(i) == type_name for i in state.find(name_key(name)))
            is_known |= any(fold(name) == fold(new["name"]) for new in cast.values())
            if self.conventions.shares.get(type_name) and slug_of(name) and not is_known:
                definition = _text(
                    fields.get("definition") or fields.get("description"), self.caps.definition
                )
                described = {"name": name, "definition": definition}
                for key in self.conventions.describing_fields(type_name):
                    described[key] = _text(fields.get(key), WORD)
                cast.setdefault(entity_id, {key: text for key, text in described.items() if text})
        return dict(_at_most(_MAX_NEWCOMERS, list(cast.items()), "new entities"))

    def starting_values(self, answer: Answer, cast: Cast) -> Cast:
        """Return the cast with its first values."""
        cast, resolve = dict(cast), Resolver(self._state(cast), suggestions=0)
        for name, values in _mapping(answer.get("start")).items():
            with suppress(Fault):
                if (entity_id := resolve(name)) in cast:
                    given = _mapping(values)
                    cast[entity_id] = cast[entity_id] | {
                        field.name: _others(entity_id, value) if field.is_many else value
                        for field in self.conventions.starting_fields(type_of(entity_id))
                        if (value := given.get(field.name)) not in (None, "", [])
                    }
        return cast

    def parts(self, answer: Answer, shape: type[K], budgets: list[int]) -> list[K]:
        """Parse one arc, or one chapter, for each word budget."""
        keys, gist = _KEYS_OF_PARTS[shape]
        parts, most = [], self.caps.for_parts(len(budgets)).account
        for item, words in zip(_items(answer, keys, len(budgets)), budgets, strict=True):
            if not (summary := _text(item.get("summary") or item.get("purpose"), most)):
                raise unusable('each part needs its "summary" or "purpose"')
            title = _NUMBERING.sub("", _text(item.get("title"), NAME))
            calls, changes = self._calls(item), self._changes(item)
            part = shape(title=title, words=words, key_actions=calls, key_changes=changes)
            parts.append(part.but(**{gist: summary}))
        return parts

    def beats(self, answer: Answer, count: int, words: int, *, is_fixed: bool) -> list[Beat]:
        """Parse `count` beats or, unless that `is_fixed`, any number that can share the words."""
        given = len(members(answer.get("beats")))
        can_share = given * MIN_BEAT_WORDS <= words <= given * MAX_BEAT_WORDS
        if can_share and given <= MAX_BEATS and not is_fixed:
            count = given
        items = _items(answer, ["beats"], count)
        biases = [LENGTHS.index(n) - 1 if (n := i.get("length")) in LENGTHS else 0 for i in items]
        budgets = layout.beat_budgets(words, biases)
        most = self.caps.for_parts(count).account
        return [self._beat(item, budget, most) for item, budget in zip(items, budgets, strict=True)]

    def revised_beat(self, answer: Answer, beat: Beat) -> Beat:
        """Parse a beat's new plan."""
        [item] = _items(answer, ["beats"], 1)
        return self._beat(item, beat.words or 0, self.caps.account)

    def _beat(self, item: Answer, words: int, most: int) -> Beat:
        spec = self.conventions.spec
        if not (instruction := _text(item.get("instruction") or item.get("summary"), most)):
            raise unusable('a beat has no "instruction"')
        if spec.example and instruction == spec.example.beat.instruction:
            raise unusable("a beat is copied from the other book")
        entities = dict.fromkeys(_text(name, SENTENCE) for name in members(item.get("entities")))
        viewpoint = _text(item.get("viewpoint"), SENTENCE) if spec.viewpoint else ""
        return Beat(
            instruction=instruction,
            words=words,
            viewpoint=viewpoint or None,
            entities=_at_most(MAX_IN_PLAY, list(filter(None, entities)), "entities"),
            opening=_text(item.get("opening"), SENTENCE),
            closing=_text(item.get("closing"), SENTENCE),
            actions=self._calls(item),
            state_changes=self._changes(item),
        )

    def _calls(self, item: Answer) -> list[ActionCall]:
        """Arguments may also go by position, or stand beside the name."""
        calls = []
        for given in _steps(item, "actions", "key_actions"):
            key = "action" if "action" in given else "name"
            if not (name := _text(given.get(key), NAME)):
                raise unusable('an action has no "name"')
            args = given.get("args", {k: value for k, value in given.items() if k != key})
            if isinstance(args, list) and (action := self.conventions.domain.actions.get(name)):
                args = dict(zip(action.params, args, strict=False))
            stated = {k: value for k, value in _mapping(args).items() if value is not None}
            calls.append(shaped(ActionCall, {"name": name, "args": stated}))
        return calls

    def _changes(self, item: Answer) -> list[StateChange]:
        """A `from` is dropped: code makes that claim, from the state that it knows."""
        changes = []
        for given in _steps(item, "changes", "key_changes", "state_changes"):
            change = {key: given[key] for key in ("object", "field", "to") if key in given}
            types = self.conventions.domain.schema.types.values()
            fields = (each.fields.get(str(given.get("field"))) for each in types)
            is_many = any(field and field.is_many for field in fields)
            op = given.get("op") or ("append" if is_many else "set")
            changes.append(shaped(StateChange, change | ({} if op == "set" else {"op": op})))
        return changes

    def _state(self, cast: Cast) -> State:
        return Layer(Empty(), self.conventions.domain.index, {**self.slot.entities, **cast})


def parse_wishes(answer: Answer, count: int) -> list[str]:
    """Parse what should come in each beat instead: nothing, for one that stays."""
    wishes = [_text(wish, PARAGRAPH) for wish in members(answer.get("beats"))]
    if len(wishes) != count or not any(wishes):
        raise unusable(f'"beats" must have {count} items, each a text or null, and not all null')
    return wishes


def _steps(item: Answer, noun: str, *keys: str) -> list[dict[str, Any]]:
    listed = next((members(item[key]) for key in (*keys, noun) if item.get(key)), [])
    return list(map(_mapping, _at_most(MAX_CHANGES, listed, noun)))


def _at_most(most: int, listed: list[Any], noun: str) -> list[Any]:
    if len(listed) > most:
        raise unusable(f"a part has {len(listed)} {noun}, and may have {most}", "give fewer")
    return listed


def _items(answer: Answer, keys: list[str], count: int) -> list[dict[str, Any]]:
    listed = next((answer[key] for key in keys if isinstance(answer.get(key), list)), None)
    if listed is None:
        raise unusable(f'"{keys[0]}" is missing')
    if len(listed) != count:
        raise unusable(f'"{keys[0]}" has {len(listed)} items, and must have {count}')
    return list(map(_mapping, listed))


def _typed(listed: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    """Entities by type, as they were asked for; or by ID; or in one list."""
    if isinstance(listed, dict):
        yield from ((type_of(key), item) for key in listed for item in members(listed[key]))
    else:
        for item in map(_mapping, listed):
            yield type_of(str(item.get("type") or item.get("id"))), item


def _shortened(name: str) -> str:
    """The name of a fact is a whole sentence, which every prompt would repeat as its ID."""
    words = name.split()
    telling = [word for word in words if word.lower() not in FUNCTION_WORDS][:_WORDS_OF_AN_ID]
    return " ".join(telling) if len(words) > _WORDS_OF_AN_ID and telling else name


def _others(entity_id: str, value: Any) -> list[Any]:
    return [member for member in members(value) if member != entity_id]


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any, asked: int) -> str:
    """Parse a text that was to have at most `asked` characters.

    A grammar stops it at the limit, in mid-word. Without one, half as much again is kept whole,
    and more is sent back, since its end may be what matters.
    """
    if not isinstance(value, str):
        return ""
    text = one_line(value)
    if len(text) > asked * 3 // 2:
        message = f"{show(text, 40)} has {len(text):,} characters, and may have {asked}"
        raise unusable(message, "say it in fewer words")
    return whole_sentences(text) if len(value) == asked else text

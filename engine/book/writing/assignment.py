"""What the plan gives a beat's writer. A loaded plan keeps a text whose inputs are the same.

So it holds no number of a chapter or an event, no entity that is not in play, and of a set of
references only the members that are in play too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from canonlog.compiler import (
    COMMON_FIELDS,
    Change,
    Domain,
    Entity,
    Observer,
    State,
    Value,
    Viewpoint,
    bare,
    has_member,
    is_id,
    members,
)
from canonlog.engine.book import layout
from canonlog.engine.book.changes import (
    as_state_changes,
    changed_values,
    explicit_fields,
    named_ids,
)
from canonlog.engine.book.plan import Beat, Chapter, Metadata, document, fingerprint
from canonlog.engine.book.readers import is_read
from canonlog.engine.book.records import Prose
from canonlog.engine.book.state import BookState, Scene
from canonlog.engine.store import Disclosure

_ID = re.compile(r"\w+:[\w-]*\w")
_MAX_NOT_YET = 15
_CLOSINGS_RECALLED = 3


@dataclass(frozen=True)
class Fact:
    """That a field has a value or a member, or does not. References are given by name."""

    entity: str
    subject: str
    field: str
    value: Value
    holds: bool = True


@dataclass(frozen=True)
class EntityFacts:
    """An entity in play, as the writer is told of it."""

    name: str
    definition: str
    facts: list[Fact]


@dataclass(frozen=True)
class WriterInputs:
    """What a beat's prompt is made from. Stored fingerprints depend on its keys, at every depth."""

    form: str
    guidance: str
    rules: list[str]
    language: str
    style: Any
    chapter: str
    purpose: str
    so_far: list[str]
    figures: list[EntityFacts]
    not_yet: list[str]
    viewpoint: str
    instruction: str
    opening: str
    closing: str
    outcomes: list[list[Fact]]
    ends_chapter: bool
    words: int


@dataclass(frozen=True)
class Assignment:
    """A beat to be written: its inputs, and the changes that its prose is held to.

    It must show the `changes`, one for each of the inputs' `outcomes`, and may show the `entailed`.
    `figures` are the inputs' own, but with the `altered` entities as earlier prose left them.
    """

    path: str
    metadata: Metadata
    inputs: WriterInputs
    in_play: list[str]
    changes: list[Change]
    entailed: list[Change]
    figures: list[EntityFacts]
    altered: Mapping[str, Entity]
    is_markdown: bool
    state: State

    def in_words(self, text: str) -> str:
        """Put names in place of any IDs in a text."""

        def name(found: re.Match[str]) -> str:
            entity = self.state.entity(found[0])
            return found[0] if entity is None else entity.get("name") or bare(found[0])

        return _ID.sub(name, text)

    @cached_property
    def fingerprint(self) -> str:
        """The hash of the inputs, less the chapter's title and purpose, which may be reworded."""
        return fingerprint(replace(self.inputs, chapter="", purpose=""))


def assignment(
    book: BookState, path: str, altered: Mapping[str, Entity] | None = None
) -> Assignment:
    """Gather what the writer of a compiled beat is given."""
    return _AssignmentBuilder(book, book.scenes[path]).assignment(path, altered or {})


def foretold(book: BookState, path: str) -> Iterator[str]:
    """Yield those whom an outlined chapter's plan involves, of whom its purpose may tell."""
    if not (compiled := book.compiled.get(path)) or not isinstance(compiled.part, Chapter):
        return
    yield from named_ids(compiled.part.key_changes)
    for each, beat in layout.beat_paths(path, compiled.part.beats).items():
        by_actions = (c for c in book.scenes[each].changes if c.call is not None)
        yield from named_ids(beat.steps)
        yield from named_ids(as_state_changes(book.schema, by_actions, claims=False))


def current_prose(book: BookState, path: str) -> Prose | None:
    """Return a beat's text, unless it is to be written again or patched."""
    prose = standing_prose(book, path)
    return prose if prose and prose.status != "unsettled" else None


def unsettled_beats(book: BookState) -> list[str]:
    """Return the beats whose text a revision has left to be patched, in story order."""
    marked = (p for p in book.scenes if p in book.prose and book.prose[p].status == "unsettled")
    return [path for path in marked if standing_prose(book, path)]


def standing_prose(book: BookState, path: str) -> Prose | None:
    """Return a beat's text, unless a model wrote it from inputs that have since changed."""
    prose = book.prose.get(path) if path in book.scenes else None
    return prose if prose and (prose.status == "own" or is_up_to_date(book, path, prose)) else None


def is_outdated(book: BookState, path: str) -> bool:
    """Tell whether a beat's text is the author's own, and was written for other inputs."""
    prose = book.prose.get(path)
    return prose is not None and prose.status == "own" and not is_up_to_date(book, path, prose)


def is_up_to_date(book: BookState, path: str, prose: Prose) -> bool:
    """Tell whether prose was written for the beat's present inputs."""
    return prose.fingerprint == assignment(book, path).fingerprint


def follows(domain: Domain, change: Change, changes: Sequence[Change]) -> bool:
    """Tell whether one of a beat's changes goes without saying.

    What a trigger or a derived field did does. So does what an action clears beside a change that
    prose can show: a key that is melted down is not also seen to leave its holder.
    """
    if change.call is None or change.new is not None:
        return change.is_consequence
    beside = (other for other in changes if other.call == change.call and other.new is not None)
    return any(other.object == change.object and is_read(domain, other) for other in beside)


class _AssignmentBuilder:
    def __init__(self, book: BookState, scene: Scene) -> None:
        self._book, self._scene = book, scene
        self._schema = book.schema
        self._before = book.timeline.lookup_at(scene.entry)
        self._after = book.timeline.lookup_at(scene.end)
        # A secret that the viewpoint learns in this beat has to be told.
        observer = Observer(character=scene.beat.viewpoint)
        self._view = Viewpoint(book.conventions.domain, self._after, observer)
        self._shows_rule = Disclosure(self._view).shows_rule

    def assignment(self, path: str, altered: Mapping[str, Entity]) -> Assignment:
        book, chapter, beat = self._book, self._scene.chapter, self._scene.beat
        spec, rules = book.conventions.spec, book.conventions.domain.rules
        domain, made = book.conventions.domain, self._scene.changes
        entailed = [change for change in made if follows(domain, change, made)]
        changes = [change for change in made if change not in entailed and self._is_told(change)]
        affected = (value for c in changes for value in (c.object, *changed_values(c)))
        created = self._scene.context.earlier_ids
        acting = filter(book.conventions.is_cast, [*named_ids(beat.actions), *created])
        wanted = dict.fromkeys(filter(is_id, [beat.viewpoint, *beat.entities, *affected, *acting]))
        in_play = [i for i in wanted if i and self._view.knows(i) and self._entity(i) is not None]
        earlier = chapter.beats[: self._scene.index][-_CLOSINGS_RECALLED:]
        involved = foretold(book, layout.parent_of(path))
        inputs = WriterInputs(
            form=spec.form,
            guidance=spec.writing,
            rules=[r.words for r in rules if r.words and not r.check and self._shows_rule(r)],
            language=book.metadata.language,
            style=[book.metadata.pacing, document(book.metadata.style)],
            chapter=chapter.title,
            purpose=chapter.purpose if all(map(self._view.knows, involved)) else "",
            so_far=[b.closing for b in earlier if b.closing and self._may_hear_of(b)],
            figures=[self._figure(i, self._entity(i) or {}, in_play) for i in in_play],
            not_yet=list(map(self._name, islice(self._not_yet(), _MAX_NOT_YET))),
            viewpoint=self._name(beat.viewpoint) if beat.viewpoint else "",
            instruction=beat.instruction,
            opening=beat.opening,
            closing=beat.closing,
            outcomes=[list(self._outcome(change)) for change in changes],
            ends_chapter=self._scene.index + 1 == len(chapter.beats),
            words=beat.words or 0,
        )
        figures = [
            self._figure(i, altered[i], in_play) if i in altered else figure
            for i, figure in zip(in_play, inputs.figures, strict=True)
        ]
        told = (in_play, changes, entailed, figures, altered)
        return Assignment(path, book.metadata, inputs, *told, spec.markdown, self._after)

    def _is_told(self, change: Change) -> bool:
        field = self._schema.field(change.object, change.field)
        if not field or field.hidden or not self._book.conventions.is_cast(change.object):
            return False
        return all(map(self._view.knows, [change.object, *changed_values(change)]))

    def _may_hear_of(self, beat: Beat) -> bool:
        return all(map(self._view.knows, [*beat.entities, *named_ids(beat.actions)]))

    def _not_yet(self) -> Iterator[str]:
        """What the book has not introduced by the end of this beat."""
        conventions = self._book.conventions
        if conventions.spec.first_use:
            for entity_id in self._book.timeline.entities:
                if conventions.awaits_first_use(entity_id, self._after.entity(entity_id)):
                    yield entity_id

    def _figure(self, entity_id: str, entity: Entity, in_play: list[str]) -> EntityFacts:
        facts: list[Fact] = []
        for name, value in explicit_fields(self._schema, entity_id, entity).items():
            field = self._schema.field(entity_id, name)
            if field and name not in COMMON_FIELDS and self._view.sees_field(entity_id, name):
                told = (m for m in members(value) if self._view.knows(m))
                if field.is_many and field.kind == "ref":
                    told = (member for member in told if member in in_play)
                facts += (self._fact(entity_id, name, member) for member in told)
        return EntityFacts(self._name(entity_id), entity.get("definition") or "", facts)

    def _outcome(self, change: Change) -> Iterator[Fact]:
        had, has = members(change.old), members(change.new)
        is_replaced = bool(has) and not isinstance(change.new, list)
        for member in changed_values(change):
            if has_member(has, member):
                yield self._fact(change.object, change.field, member)
            elif has_member(had, member) and not is_replaced:
                yield self._fact(change.object, change.field, member, holds=False)

    def _fact(self, entity_id: str, name: str, value: Value, *, holds: bool = True) -> Fact:
        field = self._schema.field(entity_id, name)
        told = self._name(value) if field and field.kind == "ref" else value
        return Fact(entity_id, self._name(entity_id), name, told, holds)

    def _name(self, entity_id: str) -> str:
        return (self._entity(entity_id) or {}).get("name") or bare(entity_id)

    def _entity(self, entity_id: str) -> Entity | None:
        before = self._before.entity(entity_id)
        return self._after.entity(entity_id) if before is None else before

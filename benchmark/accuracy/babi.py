"""The bAbI corpus: a story (Weston et al., Facebook AI Research) scattered through a novel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from random import Random

from canonlog.benchmark.accuracy.cases import AccuracyCase, Entities, TextBuilder, changed_answers
from canonlog.benchmark.accuracy.narration import script
from canonlog.benchmark.reading.babi import Line, cast_of, lines_in
from canonlog.compiler import bare
from canonlog.engine.errors import InputError
from canonlog.engine.text import file_label, read_manuscript

_FACT = re.compile(
    r"(?P<person>[A-Z]\w+) (?:(?P<goes>(?:went(?: back)?|moved|journeyed|travelled) to)"
    r"|(?P<takes>got|grabbed|picked up|took)|dropped|discarded|left|put down)"
    r" the (?P<noun>\w+)(?: there)?\."
)
_GRADED = ("char.location", "obj.holder")
_NOTES = "Their doings are told among passages of another story."


def scatter(file: Path, novel: Path, seed: int, length: int) -> AccuracyCase:
    """Make a case. The seed picks the story, the stretch of novel, and the facts' places."""
    stories, chance = _stories(lines_in(file)), Random(f"scatter {seed}")
    story = Random("stories").sample(stories, len(stories))[seed % len(stories)]
    facts, tale = [line for line in story if line.answer is None], script("story")
    if not facts:
        raise InputError(f"{file_label(file)} has a story with no facts")
    if odd := [line.text for line in facts if not _FACT.fullmatch(line.text)]:
        raise InputError(f"{file_label(file)} is not of bAbI set 1, 2 or 8: {odd[0]}")
    graded = {path: tale.graded[path] for path in _GRADED}
    domain = {"name": "babi", "extends": "narrative"}
    brief = replace(tale, domain=domain, graded=graded, notes=_NOTES).brief(cast_of(story))
    states = [brief.cast, *_states(file, story, brief.cast)]
    # Where someone is who never moves cannot be known.
    probes = tuple(p for p in brief.probes if p.answer_in(states[-1]) in p.options)

    people = [entity["name"] for i, entity in brief.cast.items() if i.startswith("char:")]
    padding = _stretch(novel, people, length - sum(len(fact.text) for fact in facts), chance)
    cuts = sorted(chance.randint(0, len(padding)) for _ in facts)
    page = TextBuilder()
    for number, (start, end) in enumerate(pairwise([0, *cuts, len(padding)])):
        for paragraph in padding[start:end]:
            page.add(paragraph, opens_paragraph=True)
        if number < len(facts):
            changed = list(changed_answers(probes, states[number], states[number + 1]))
            page.add(facts[number].text, opens_paragraph=True, changes=changed)
    return AccuracyCase(
        replace(brief, probes=probes), page.text, brief.cast, states[-1], page.evidence
    )


def _stories(lines: list[Line]) -> list[list[Line]]:
    starts = [0, *(n for n, line in enumerate(lines) if n and line.number == 1)]
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)])]


def _states(file: Path, story: Sequence[Line], state: Entities) -> Iterator[Entities]:
    """The state after each fact. The data set's own answers are checked against it on the way."""
    for line in story:
        if line.answer is not None:
            if _answer(line.text, state) not in (None, set(line.answer.split(","))):
                raise InputError(f"in {file_label(file)}, the facts do not bear out: {line.text}")
            continue
        [fact] = _FACT.finditer(line.text)
        person, noun = f"char:{fact['person'].lower()}", fact["noun"]
        entity_id, field, value = (
            (person, "location", f"loc:{noun}")
            if fact["goes"]
            else (f"obj:{noun}", "holder", person if fact["takes"] else None)
        )
        state = {**state, entity_id: {**state[entity_id], field: value}}
        yield state


def _answer(question: str, state: Entities) -> set[str] | None:
    """None where it does not follow from the graded fields: a thing that has been put down."""
    noun = question.rstrip("? ").removesuffix(" carrying").split()[-1].lower()
    if question.startswith("What"):
        held = {bare(i) for i, thing in state.items() if thing.get("holder") == f"char:{noun}"}
        return held or {"nothing"}
    person = state.get(f"obj:{noun}", {}).get("holder") or f"char:{noun}"
    place = state.get(person, {}).get("location")
    return {bare(place)} if place else None


def _stretch(novel: Path, people: Sequence[str], length: int, chance: Random) -> list[str]:
    """Paragraphs that name one of the cast are left out: the novel's John is another man."""
    namesake = re.compile(rf"\b(?:{'|'.join(map(re.escape, people))})\b")
    paragraphs = [
        " ".join(paragraph.text.split())
        for chapter in read_manuscript(novel).chapters
        for paragraph in chapter.paragraphs
        if not namesake.search(paragraph.text)
    ]
    if (available := sum(map(len, paragraphs))) < length:
        raise InputError(
            f"{file_label(novel)} has only {available:,} usable characters: lower --length"
        )
    start = chance.randrange(len(paragraphs))
    stretch = []
    for paragraph in paragraphs[start:] + paragraphs[:start]:
        if length <= 0:
            break
        stretch.append(paragraph)
        length -= len(paragraph) + 2
    return stretch

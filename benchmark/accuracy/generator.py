"""Make cases: generated from a seed, or from a bAbI story (Weston et al., Facebook AI Research).

A seed tells the same events in the same words at every length, so only the length differs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from canonlog import World
from canonlog.benchmark.accuracy.babi import Line, cast_of, lines_in
from canonlog.benchmark.accuracy.cases import (
    AccuracyCase,
    CaseBrief,
    ChapterGoal,
    Entities,
    TextBuilder,
    changed_answers,
)
from canonlog.benchmark.accuracy.events import (
    CorpusEvent,
    EventAndState,
    EventGenerator,
    Picker,
    Scenario,
)
from canonlog.benchmark.accuracy.narration import CorpusScript, Narrator, script
from canonlog.benchmark.accuracy.plan import RunPlan, Study
from canonlog.benchmark.accuracy.sales import SALES
from canonlog.benchmark.accuracy.story import STORY
from canonlog.compiler import bare
from canonlog.engine.errors import InputError
from canonlog.engine.text import file_label, read_manuscript

_SCENARIOS = {scenario.name: scenario for scenario in (STORY, SALES)}

_PARAGRAPHS_PER_SENTENCE = 0.25
_MOST_OVERRUN = 1.25

_FACT = re.compile(
    r"(?P<person>[A-Z]\w+) (?:(?P<goes>(?:went(?: back)?|moved|journeyed|travelled) to)"
    r"|(?P<takes>got|grabbed|picked up|took)|dropped|discarded|left|put down)"
    r" the (?P<noun>\w+)(?: there)?\."
)
_GRADED = ("char.location", "obj.holder")
_NOTES = "Their doings are told among passages of another story."


def generate(
    corpus: str, seed: int, length: int, size: int, changes: int, goals: int = 0
) -> AccuracyCase:
    """Make a case of about `length` characters, with `size` people and `changes` events."""
    scenario, words = _SCENARIOS[corpus], script(corpus)
    brief = _brief(corpus, size)
    with World.scratch(brief.domain) as world:
        timeline = EventGenerator(scenario, world, Random(f"timeline {seed}"))
        opening = timeline.opening()
        moments = [*opening, *timeline.story(size, changes)]
        final = timeline.state
        ahead = timeline.goals(goals) if goals else []
    narrator = Narrator(words, brief.cast, Random(f"telling {seed}"))
    told = [(moment, narrator.tell(moment.event)) for moment in moments]
    page = _padded(scenario, brief, told, length, Random(f"scenery {seed}"))
    planned = tuple(_goals(words, narrator, brief, final, ahead))
    return AccuracyCase(brief, page.text, opening[-1].after, final, page.evidence, planned)


@cache
def _brief(corpus: str, size: int) -> CaseBrief:
    return script(corpus).brief(_SCENARIOS[corpus].cast(size))


def _padded(
    scenario: Scenario,
    brief: CaseBrief,
    told: Sequence[tuple[EventAndState, str]],
    length: int,
    chance: Random,
) -> TextBuilder:
    """Scenery fills gaps of uneven size. It names the cast too, as a real text would."""
    needed = sum(len(words) + 1 for _, words in told)
    if needed > length * _MOST_OVERRUN:
        raise InputError(
            f"these events take {needed:,} characters to tell, and the length is {length:,}: "
            "raise --length, or lower --changes or --size"
        )
    gaps = list(accumulate(chance.expovariate(1) for _ in told))
    narrator = Narrator(script(scenario.name), brief.cast, chance)
    page, before, spent = TextBuilder(), brief.cast, 0
    for (moment, words), gap in zip(told, gaps, strict=True):
        changed = list(changed_answers(brief.probes, before, moment.after))
        page.add(words, opens_paragraph=chance.random() < _PARAGRAPHS_PER_SENTENCE, changes=changed)
        before, spent = moment.after, spent + len(words) + 1
        while page.length - spent < (length - needed) * gap / gaps[-1]:
            scenery = narrator.tell(scenario.scenery(Picker(chance, moment.after)))
            page.add(scenery, opens_paragraph=chance.random() < _PARAGRAPHS_PER_SENTENCE)
    return page


def _goals(
    words: CorpusScript,
    narrator: Narrator,
    brief: CaseBrief,
    before: Entities,
    ahead: Sequence[EventAndState],
) -> Iterator[ChapterGoal]:
    for moment in ahead:
        event, wording = moment.event, words.goals[moment.event.kind]
        yield ChapterGoal(
            narrator.plainly(wording["instruction"], event),
            narrator.plainly(wording["question"], event),
            changed_answers(brief.probes, before, moment.after),
            narrator.tell(event),
            narrator.tell(CorpusEvent(wording["unlike"], event.roles)),
        )
        before = moment.after


def scatter(file: Path, novel: Path, seed: int, length: int) -> AccuracyCase:
    """Make a case by scattering a bAbI story through a novel, in places that the seed picks."""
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


@dataclass(frozen=True)
class SeededCase:
    """The case of one study and one seed."""

    study: Study
    seed: int
    case: AccuracyCase


def seeded_cases(plan: RunPlan, most_runs: int | None = None) -> Iterator[SeededCase]:
    """Make the case of every run in a plan."""
    for study, seed in plan.rounds(most_runs):
        if study.corpus == "babi":
            assert plan.babi and plan.novel
            case = scatter(plan.babi, plan.novel, seed, study.length)
        else:
            goals = study.chapters if study.task == "continue" else 0
            case = generate(study.corpus, seed, study.length, study.size, study.changes, goals)
        yield SeededCase(study, seed, case)

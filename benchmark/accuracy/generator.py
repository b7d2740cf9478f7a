"""Generate a case from a seed.

A seed tells the same events in the same words at every length, so only the length differs.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from random import Random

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
from canonlog.benchmark.accuracy.sales import SALES
from canonlog.benchmark.accuracy.story import STORY
from canonlog.engine.errors import InputError
from canonlog.testing import scratch

_SCENARIOS = {scenario.name: scenario for scenario in (STORY, SALES)}

_PARAGRAPHS_PER_SENTENCE = 0.25
_MOST_OVERRUN = 1.25


def generate(
    corpus: str, seed: int, length: int, size: int, changes: int, goals: int = 0
) -> AccuracyCase:
    """Make a case of about `length` characters, with `size` people and `changes` events."""
    scenario, words = _SCENARIOS[corpus], script(corpus)
    brief = _brief(corpus, size)
    with scratch(brief.domain) as world:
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

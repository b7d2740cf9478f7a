"""From a seed to a case. A seed tells the same events in the same words at every length, so that
length is all that differs between two texts."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from random import Random

from canonlog.benchmark.accuracy.corpus.case import Brief, Case, Goal, Page, changed_answers
from canonlog.benchmark.accuracy.corpus.probes import Entities
from canonlog.benchmark.accuracy.corpus.prose import Teller
from canonlog.benchmark.accuracy.corpus.sales import SALES
from canonlog.benchmark.accuracy.corpus.script import Script, script
from canonlog.benchmark.accuracy.corpus.story import STORY
from canonlog.benchmark.accuracy.corpus.timeline import Draw, Event, Moment, Setting, Timeline
from canonlog.engine.errors import InputError
from canonlog.engine.store import scratch_world

SETTINGS = {setting.name: setting for setting in (STORY, SALES)}

_PARAGRAPHS_PER_SENTENCE = 0.25
_MOST_OVERRUN = 1.25


def generate(corpus: str, seed: int, length: int, size: int, changes: int, goals: int = 0) -> Case:
    setting, words = SETTINGS[corpus], script(corpus)
    brief = _brief(corpus, size)
    with scratch_world(brief.domain) as ledger:
        timeline = Timeline(setting, ledger, Random(f"timeline {seed}"))
        opening = timeline.opening()
        moments = [*opening, *timeline.story(size, changes)]
        final = timeline.state
        ahead = timeline.goals(goals) if goals else []
    teller = Teller(words, brief.cast, Random(f"telling {seed}"))
    told = [(moment, teller.tell(moment.event)) for moment in moments]
    page = _padded(setting, brief, told, length, Random(f"scenery {seed}"))
    planned = tuple(_goals(words, teller, brief, final, ahead))
    return Case(brief, page.text, opening[-1].after, final, page.evidence, planned)


@cache
def _brief(corpus: str, size: int) -> Brief:
    return script(corpus).brief(SETTINGS[corpus].cast(size))


def _padded(
    setting: Setting, brief: Brief, told: Sequence[tuple[Moment, str]], length: int, chance: Random
) -> Page:
    """Scenery fills gaps of uneven size. It names the cast too, as a real text would."""
    needed = sum(len(words) + 1 for _, words in told)
    if needed > length * _MOST_OVERRUN:
        raise InputError(
            f"these events take {needed:,} characters to tell, and the length is {length:,}: "
            "raise --length, or lower --changes or --size"
        )
    gaps = list(accumulate(chance.expovariate(1) for _ in told))
    teller = Teller(script(setting.name), brief.cast, chance)
    page, before, spent = Page(), brief.cast, 0
    for (moment, words), gap in zip(told, gaps, strict=True):
        changed = list(changed_answers(brief.probes, before, moment.after))
        page.add(words, opens_paragraph=chance.random() < _PARAGRAPHS_PER_SENTENCE, changes=changed)
        before, spent = moment.after, spent + len(words) + 1
        while page.length - spent < (length - needed) * gap / gaps[-1]:
            scenery = teller.tell(setting.scenery(Draw(chance, moment.after)))
            page.add(scenery, opens_paragraph=chance.random() < _PARAGRAPHS_PER_SENTENCE)
    return page


def _goals(
    words: Script, teller: Teller, brief: Brief, before: Entities, ahead: Sequence[Moment]
) -> Iterator[Goal]:
    for moment in ahead:
        event, wording = moment.event, words.goals[moment.event.kind]
        yield Goal(
            teller.plainly(wording["instruction"], event),
            teller.plainly(wording["question"], event),
            changed_answers(brief.probes, before, moment.after),
            teller.tell(event),
            teller.tell(Event(wording["unlike"], event.roles)),
        )
        before = moment.after

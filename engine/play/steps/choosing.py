"""Decide which verb a step is, if any.

Asked what is done, a small model gives a plain word for it, which is often not on the list that it
was shown. So the odds of its first token are summed over each verb's words, and weighed by how well
the verb's parameters fit the entities that the step names.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from canonlog.engine.llm import Ask, Reply, Request, json_in, object_of, one_line, one_of, unusable
from canonlog.engine.play.steps.chat import primed
from canonlog.engine.play.steps.step import Step
from canonlog.engine.play.steps.verbs import Verb
from canonlog.engine.text import INERT_VERBS, is_form_of, words

_OTHER = "other"
_OTHERWISE = "If it is none of these, say: refuse, ask, want, plan, try, not, or other."
_EXAMPLES = {
    "Ben declines to sign.": "refuse",
    "Ben hopes to leave.": "want",
    "Ada hums a tune.": _OTHER,
    "Ada won't pay.": "not",
    "Cole will call next week.": "plan",
}
# What each kind of evidence is worth, against the odds of a verb's own word.
_FOR_NOTHING = 0.5
_FOR_A_WORD_OF_THE_STEP = 0.5
_FOR_EACH_MISFIT = 0.3
# Under these odds a verb is no more than the least unlikely.
_TOO_FAINT = 0.04


@dataclass(frozen=True)
class Chooser:
    verbs: Sequence[Verb]

    def request(self, step: str) -> Request:
        menu = [f"{verb.name}: {verb.description}" for verb in self.verbs if verb.is_action]
        directions = "\n".join(["Say in one word what is done.", *menu, _OTHERWISE])
        done = [(one_line(verb.example), verb.name) for verb in self.verbs if verb.example]
        # Mixed, since a model leans to the answer that it has seen last.
        places = {
            pair: n / len(own) for own in (done, [*_EXAMPLES.items()]) for n, pair in enumerate(own)
        }
        examples = dict(sorted(places, key=places.__getitem__))
        return Request(primed(directions, examples, step), max_tokens=1, wants_odds=True)

    def choose(self, ask: Ask, step: Step) -> Verb | None:
        odds = _odds(ask(self.request(step.text)))
        said = step.plain_words
        lead = next((word for word in said if self._owners(word) or step.is_hedged_by(word)), None)
        # A model's odds follow the deed that is named, whether or not it is done.
        if lead and (not self._owners(lead) or step.is_infinitive(lead)):
            return None
        scores = self._scores(odds, said)
        for verb in self._owners(lead) if lead else ():
            scores[verb] += _FOR_A_WORD_OF_THE_STEP
        fits = self._fits(step)
        weighed = {verb: scores[verb] * fit for verb, fit in fits.items()}
        best = max(weighed.values(), default=0)
        if best < _TOO_FAINT or scores[None] >= best:
            return None
        leaders = [verb for verb in weighed if weighed[verb] == best]
        return leaders[0] if len(leaders) == 1 else self._pick(ask, step, leaders)

    @cached_property
    def _meanings(self) -> dict[str, Sequence[Verb | None]]:
        """A verb's own word outranks another's hint, and both outrank the inert sense."""
        hinted, owned = defaultdict(list), defaultdict(list)
        for verb in self.verbs:
            for word in verb.hints:
                hinted[word].append(verb)
            for word in verb.words:
                owned[word].append(verb)
        return {**dict.fromkeys(INERT_VERBS, (None,)), **hinted, **owned}

    def _owners(self, word: str) -> list[Verb]:
        return [verb for verb in self.verbs if any(is_form_of(word, own) for own in verb.words)]

    def _scores(
        self, odds: Mapping[str, float], said: list[str]
    ) -> defaultdict[Verb | None, float]:
        """None stands for no verb."""
        meanings = self._meanings
        scores: defaultdict[Verb | None, float] = defaultdict(float)
        for token, chance in odds.items():
            begun = [token] if token in meanings else [w for w in meanings if w.startswith(token)]
            copied = [word for word in begun if any(is_form_of(each, word) for each in said)]
            likeliest = copied or [word for word in begun if any(meanings[word])] or begun
            meant = dict.fromkeys(verb for word in likeliest for verb in meanings[word])
            for verb in meant:
                scores[verb] += chance / len(meant) * (1 if verb or copied else _FOR_NOTHING)
        return scores

    def _fits(self, step: Step) -> dict[Verb, float]:
        """How well each verb that the step could be accounts for it, the best being 1."""
        misfits = {verb: step.misfits(verb) for verb in self.verbs if _may_be(verb, step)}
        fits = {verb: _FOR_EACH_MISFIT**n for verb, n in misfits.items() if n is not None}
        best = max([*fits.values(), _FOR_EACH_MISFIT])
        return {verb: fit / best for verb, fit in fits.items()}

    def _pick(self, ask: Ask, step: Step, verbs: list[Verb]) -> Verb | None:
        """Where verbs begin alike, the first token does not tell, and the model is given a list."""
        named = {verb.edits or verb.name: verb for verb in verbs}
        schema = object_of({"done": one_of([*named, _OTHER])})
        reply = ask(Request(self.request(step.text).messages, schema, max_tokens=40))
        return named.get(str(json_in(reply, frozenset({"done"})).get("done")))


def _odds(reply: Reply) -> dict[str, float]:
    """An endpoint that tells no odds is taken at its word."""
    if not (said := reply.text.strip()) and not reply.odds:
        raise unusable("the reply holds no answer")
    odds: defaultdict[str, float] = defaultdict(float)
    for token, chance in (reply.odds or {said: 1}).items():
        for word in words(token)[:1]:
            odds[word] += chance
    return odds


def _may_be(verb: Verb, step: Step) -> bool:
    """Odds alone are not enough for an edit, nor for an action that is about no entity."""
    if _has_any(step.plain_words, verb.words):
        return not verb.kinds or bool(verb.kinds_in(step.plain_words))
    has_sign = step.has_a_number or _has_any(step.plain_words, verb.hints)
    return verb.is_action and bool(verb.references or has_sign)


def _has_any(said: list[str], known: Collection[str]) -> bool:
    return any(is_form_of(word, base) for word in said for base in known)

"""One step of an instruction: whom it names, and which verb it is, if any."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from canonlog.compiler import Field, fold, names_of, type_of
from canonlog.engine.llm import (
    Ask,
    Reply,
    Request,
    few_shot,
    json_in,
    object_of,
    one_line,
    one_of,
    unusable,
)
from canonlog.engine.play.steps.cast import InstructionCast, Mention
from canonlog.engine.play.steps.verbs import Verb
from canonlog.engine.text import (
    DETERMINERS,
    HEDGES,
    INERT_VERBS,
    NEGATIONS,
    NUMBER_WORDS,
    PHRASAL_HEDGES,
    POLITE_HEDGES,
    REQUEST_OPENERS,
    SUCCESS_VERBS,
    is_form_of,
    words,
)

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
class InstructionStep:
    """One step of an instruction, and who in it could fill each of a verb's parameters."""

    text: str
    cast: InstructionCast
    # Whom the steps before it spoke of, in order.
    earlier: Sequence[str] = ()

    @cached_property
    def mentions(self) -> list[Mention]:
        return self.cast.mentions(self.text, self.earlier)

    @cached_property
    def strangers(self) -> list[str]:
        return self.cast.strangers(self.text)

    @cached_property
    def plain_words(self) -> list[str]:
        """Its words, less the names."""
        named = {n for mention in self.mentions for n in range(mention.start, mention.end)}
        return [word for n, word in enumerate(words(self.text)) if n not in named]

    @cached_property
    def opening(self) -> list[str]:
        """The words before its object, among which is its verb. One after an article is a noun."""
        said = words(self.text)
        end = min((m.start for m in self.mentions[1:] if m.start > 2), default=len(said))
        head = list(takewhile(lambda word: word != "that", said[:end]))
        return [w for n, w in enumerate(head) if not (n and head[n - 1] in DETERMINERS)]

    def is_hedged_by(self, word: str) -> bool:
        """Whether the word says that what follows it is not done."""
        said = self.opening
        if word not in said:
            return False
        after = said[said.index(word) + 1 :]
        hedges = HEDGES - POLITE_HEDGES if self._is_request else HEDGES
        phrasal = {verb for verb, particle in PHRASAL_HEDGES if particle in after[:1]}
        return any(is_form_of(word, hedge) for hedge in hedges | phrasal | NEGATIONS)

    def is_infinitive(self, word: str) -> bool:
        """Whether a word is like "go" in "orders Ben to go", which does not say that he does."""
        said = words(self.text)
        before = said[: said.index(word)]
        if self._is_request or before[-1:] != ["to"]:
            return False
        return not any(is_form_of(w, verb) for w in before for verb in SUCCESS_VERBS)

    @property
    def _is_request(self) -> bool:
        """Whether it is put to the engine, so that "I want to" and "can you" mean "do"."""
        return not self.cast.viewer and not REQUEST_OPENERS.isdisjoint(words(self.text)[:2])

    @property
    def has_a_number(self) -> bool:
        return any(word[0].isdigit() or word in NUMBER_WORDS for word in self.plain_words)

    def says(self, phrase: str) -> bool:
        """Whether the step has these words, in this order."""
        return f" {' '.join(words(phrase))} " in f" {' '.join(words(self.text))} "

    def named_for(self, param: Field) -> list[Mention]:
        """Finds the mentions of a parameter's type, or else what is picked out indirectly."""
        if named := [m for m in self.mentions if not param.targets or m.type in param.targets]:
            return named
        options = self.cast.of_type(param.targets)
        end = len(words(self.text))
        # "The Northgate deal", and "we lost Northgate" where deals have no names of their own.
        others = {i for mention in self.mentions for i in mention.ids}
        linked = [
            i
            for i in options
            if not others.isdisjoint(self.cast.targets(i))
            and (fold(type_of(i)) in self.plain_words or not names_of(self.cast.entities[i]))
        ]
        label = " or ".join(param.targets)
        return [Mention(self.cast.likeliest(linked, others), label, end, end)] if linked else []

    def implied_for(self, param: Field, verb: Verb, given: Sequence[str]) -> list[str]:
        """Finds the doer that a step leaves out: "drop the key" is said to its holder."""
        if param is not verb.references[0]:
            return []
        options = self.cast.of_type(param.targets)
        if verb.edits and len(options) == 1:
            return options
        if words(self.text)[:1] in (["after"], ["having"]):  # Its subject is yet to come.
            return [i for i in self.cast.named if i in options and i not in given][:1]
        known = (i for i in given if i in self.cast.entities)
        targets = dict.fromkeys(target for i in known for target in self.cast.targets(i))
        implied = [i for i in targets if i in options and i not in given]
        viewer = [i for i in options if i == self.cast.viewer and given and i not in given]
        return viewer or implied

    def misfits(self, verb: Verb) -> int | None:
        """Counts the parameters that are filled badly or not at all, and the types left over.

        None if the verb is about entities, and the step names none that it could take.
        """
        taken, missing = list[Mention](), list[Field]()
        for param in verb.references:
            if free := [m for m in self.named_for(param) if m not in taken]:
                taken.append(free[0])
            elif param.is_required:
                missing.append(param)
        given = [mention.ids[0] for mention in taken]
        if missing and self.implied_for(doer := verb.references[0], verb, given):
            # Whoever is named then takes the doer's rival part.
            missing = [param for param in missing if param.targets != doer.targets]
        if missing and not taken:
            return None
        used = {type_of(i) for entity in given for i in (entity, *self._stood_for(entity))}
        # A verb may leave out who does it, as "destroy the key" does.
        objects = [m for m in self.mentions if not (taken and m.start <= 1)]
        spare = [m for m in objects if m.type not in used and not (m.is_loose or m.is_source)]
        # To leave out where something goes is the worse misfit.
        unexplained = len({m.type for m in spare}) + any(m.is_goal for m in spare)
        strained = any(m.is_source and not m.is_goal for m in taken[1:])
        return max(len(missing) - len(self.strangers[:1]), 0) + unexplained + strained

    def _stood_for(self, entity_id: str) -> list[str]:
        """Those through which an entity was picked out, if it was not named."""
        is_named = any(entity_id in mention.ids for mention in self.mentions)
        return [] if is_named else self.cast.targets(entity_id)


@dataclass(frozen=True)
class VerbChooser:
    """Decides which verb a step is.

    Asked what is done, a small model gives a plain word for it, often one that is not on the list
    it was shown. So the odds of its first token are summed over each verb's words, and weighed by
    how well the verb's parameters fit the entities that the step names.
    """

    verbs: Sequence[Verb]

    def request(self, step: str) -> Request:
        """Asks what a step does, in one token with its odds."""
        menu = [f"{verb.name}: {verb.description}" for verb in self.verbs if verb.is_action]
        directions = "\n".join(["Say in one word what is done.", *menu, _OTHERWISE])
        done = [(one_line(verb.example), verb.name) for verb in self.verbs if verb.example]
        # Mixed, since a model leans to the answer that it has seen last.
        undone = list(_EXAMPLES.items())
        places = {pair: n / len(own) for own in (done, undone) for n, pair in enumerate(own)}
        examples = dict(sorted(places, key=places.__getitem__))
        return Request(few_shot(directions, examples, step), max_tokens=1, wants_odds=True)

    def choose(self, ask: Ask, step: InstructionStep) -> Verb | None:
        """Gives the step's verb, or None if it does nothing that the world tracks."""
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

    def _fits(self, step: InstructionStep) -> dict[Verb, float]:
        """How well each verb that the step could be accounts for it, the best being 1."""
        misfits = {verb: step.misfits(verb) for verb in self.verbs if _may_be(verb, step)}
        fits = {verb: _FOR_EACH_MISFIT**n for verb, n in misfits.items() if n is not None}
        best = max([*fits.values(), _FOR_EACH_MISFIT])
        return {verb: fit / best for verb, fit in fits.items()}

    def _pick(self, ask: Ask, step: InstructionStep, verbs: list[Verb]) -> Verb | None:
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


def _may_be(verb: Verb, step: InstructionStep) -> bool:
    """Odds alone are not enough for an edit, nor for an action that is about no entity."""
    if _has_any(step.plain_words, verb.words):
        return not verb.kinds or bool(verb.kinds_in(step.plain_words))
    has_sign = step.has_a_number or _has_any(step.plain_words, verb.hints)
    return verb.is_action and bool(verb.references or has_sign)


def _has_any(said: list[str], known: Collection[str]) -> bool:
    return any(is_form_of(word, base) for word in said for base in known)

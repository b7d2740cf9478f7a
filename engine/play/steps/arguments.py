"""Fill a verb's parameters from a step. The model is asked only where there is a choice."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise, product

from canonlog.compiler import NUMERIC, TIMES, Diagnostic, Field, Invalid, Value, show
from canonlog.engine.llm import (
    NULL,
    Ask,
    JsonSchema,
    Request,
    array_of,
    few_shot,
    joined,
    json_in,
    object_of,
    one_of,
    scalar_of,
)
from canonlog.engine.play.steps.cast import Mention
from canonlog.engine.play.steps.step import InstructionStep
from canonlog.engine.play.steps.verbs import Verb
from canonlog.engine.text import CALENDAR, ISO_DATE, is_form_of, words

_DIRECTIONS = "Answer from the sentence."
_EXAMPLES = {
    'Ben is taught by Ada.\nteach: Someone teaches another. What is "teacher"?': (
        '{"teacher": "Ada"}'
    ),
    'Cole buys two dozen eggs.\nbuy: Someone buys things. What is "count"?': '{"count": 24}',
}
_LONGEST_TEXT = 120
_MOST_OPTIONS = 12
_MOST_MEMBERS = 10
_REPLY_TOKENS = 120


class NoSuchEntity(Exception):
    """A step is about something that the world does not hold."""

    def __init__(self, param: Field) -> None:
        self.param = param


@dataclass
class ArgumentFiller:
    """Finds the arguments of one step. `evidence` is why they were last rejected, if they were."""

    ask: Ask
    step: InstructionStep
    verb: Verb
    evidence: str = ""
    # The name of each entity to be created, and its type.
    created: dict[str, str] = field(default_factory=dict)
    was_asked: bool = False

    def fill(self) -> list[dict[str, Value]]:
        """Gives the arguments of each call: "Ada and Ben leave" makes two.

        Raises NoSuchEntity, or Invalid where a name fits several entities.
        """
        choices = self._references()
        for param in self.verb.params.values():
            if param.kind != "ref" and (value := self._value(param)) is not None:
                choices[param.name] = [value]
        names = [name for name in self.verb.params if name in choices]
        calls = product(*(choices[name] for name in names))
        return [dict(zip(names, values, strict=True)) for values in calls]

    def _references(self) -> dict[str, list[Value]]:
        chosen: dict[str, list[str]] = {}
        for param, mentions in self._cast_parts():
            meant = [one for m in mentions for one in (m, *m.partners)]
            chosen[param.name] = [self._entity(param, mention) for mention in meant]
        given = [entity_id for ids in chosen.values() for entity_id in ids]
        for param in self.verb.references:
            if param.name not in chosen and param.is_required:
                chosen[param.name] = [self._unnamed(param, given)]
        params = self.verb.params
        return {name: [ids] if params[name].is_many else [*ids] for name, ids in chosen.items()}

    def _cast_parts(self) -> Iterator[tuple[Field, list[Mention]]]:
        """Pairs parameters with mentions."""
        waiting, taken = sorted(self.verb.references, key=lambda p: p.is_many), list[Mention]()
        while waiting:
            param = waiting[0]
            rivals = [other for other in waiting if other.targets == param.targets]
            free = [mention for mention in self.step.named_for(param) if mention not in taken]
            if len(self.verb.references) == 1 and len(free) == 2 and _owns_the_object(*free):
                free = free[1:]
            elif len(actors := [m for m in free if not m.is_source]) >= len(rivals):
                free = actors
            # Of two like parts the first is the doer's, which is not that of whom it is done to.
            has_doer = len(rivals) > 1 and not param.name.startswith("to")
            fitting = [m for m in free if not (has_doer and self._is_done_to(m))]
            fitting = [m for m in fitting if self._is_agent(m, param)] or fitting
            if free and len(free) < sum(rival.is_required for rival in rivals):
                is_doer = bool(fitting) and self._is_doer(fitting[0], param)
                param, free = param if is_doer else rivals[1], free[:1]
            elif len(free := fitting or free) > 1 and not param.is_many:
                labelled = {mention.label: mention for mention in free}
                free = [labelled.get(self._answer(param, one_of(list(labelled))), free[0])]
            waiting.remove(param)
            if free:
                taken += free
                yield param, free

    def _is_done_to(self, mention: Mention) -> bool:
        """As Ben is in "pay it to Ben", and in "pay Ben"."""
        is_command = mention.after in self.verb.words and mention.start <= 2
        return mention.is_goal or (is_command and mention.after in self.step.opening[:1])

    def _is_agent(self, mention: Mention, param: Field) -> bool:
        """As Ada is the payer in "Ada pays"."""
        following = words(self.step.text)[mention.end : mention.end + 1]
        deeds = (word for word in self.verb.words if param.name in (f"{word}r", f"{word}er"))
        return any(is_form_of(word, deed) for deed in deeds for word in following)

    def _is_doer(self, mention: Mention, param: Field) -> bool:
        """Asked where too few are named for the parts."""
        options = [mention.label, *(self.step.strangers[:1] or ["someone"])]
        return bool(self._answer(param, one_of(options)) == mention.label)

    def _entity(self, param: Field, mention: Mention) -> str:
        if mention.is_loose and len(mention.ids) > 1:
            named = {self.step.cast.name(i): i for i in mention.ids[:_MOST_OPTIONS]}
            options = "".join(f"\n- {name}" for name in named)
            if meant := named.get(self._answer(param, one_of(list(named)), f"One of:{options}")):
                return meant
        return _only(list(mention.ids), mention.label)

    def _unnamed(self, param: Field, given: list[str]) -> str:
        strangers = [name for name in self.step.strangers if name not in self.created]
        if strangers and len(param.targets) == 1:
            self.created[strangers[0]] = param.targets[0]
            return strangers[0]
        if implied := self.step.implied_for(param, self.verb, given):
            return _only(implied, param.name)
        raise NoSuchEntity(param)

    def _value(self, param: Field) -> Value:
        """None where the step does not give it, since a model would make one up."""
        said = self.step.plain_words
        schema, note = scalar_of(param, _LONGEST_TEXT), ""
        if param.kind in TIMES:
            if CALENDAR.isdisjoint(said) and not ISO_DATE.search(self.step.text):
                return None
            note = f"Today is {datetime.now(UTC):%A %Y-%m-%d}."
        elif param.kind in NUMERIC:
            if not self._gives_a_number(param):
                return None
            schema = {"type": "integer" if param.kind == "int" else "number"}
        elif param.kind == "enum":
            stated = [v for v in param.values if self.step.says(str(v))] or [*param.values]
            if len(stated) == 1:
                return stated if param.is_many else stated[0]
            note = f"One of: {', '.join(map(str, param.values[:_MOST_OPTIONS]))}."
        if param.is_many:
            schema = array_of(schema, _MOST_MEMBERS)
        if not param.is_required and param.kind not in (*NUMERIC, *TIMES):
            schema = {"anyOf": [schema, NULL]}
        return self._answer(param, schema, note)

    def _gives_a_number(self, param: Field) -> bool:
        """In figures, in words, or as one of the verb's own units: "a point"."""
        said, units = self.step.plain_words, {param.name, *self.verb.words, *self.verb.hints}
        counted = {unit for article, unit in pairwise(said) if article in ("a", "an")}
        return self.step.has_a_number or not units.isdisjoint(counted | {f"{u}s" for u in counted})

    def _answer(self, param: Field, schema: JsonSchema, note: str = "") -> Value:
        self.was_asked = True
        meaning = self.verb.param_descriptions.get(param.name)
        question = f"{self.verb.name}: {self.verb.description} What is {json.dumps(param.name)}?"
        lines = [self.step.text, self.evidence, joined(question, meaning or "", note, gap=" ")]
        messages = few_shot(_DIRECTIONS, _EXAMPLES, joined(*lines, gap="\n"))
        reply = self.ask(Request(messages, object_of({param.name: schema}), _REPLY_TOKENS))
        answer = json_in(reply, frozenset({param.name})).get(param.name)
        return answer if param.is_many or not isinstance(answer, list | dict) else None


def _owns_the_object(subject: Mention, other: Mention) -> bool:
    """As Ben does in "Ada breaks Ben's nose", which is about him."""
    return other.is_possessive and other.start == subject.end + 1


def _only(ids: list[str], said: str) -> str:
    if len(ids) > 1:
        message = f"{show(said)} could mean {len(ids)} entities"
        raise Invalid([Diagnostic("ambiguous-object", message, help=f"say which of {show(ids)}")])
    return ids[0]

"""Put a transaction together a step at a time: split, choose each verb, fill it in, then tell it.

The changes are chosen in the same way with or without a scene, and no request shows the state.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from canonlog.compiler import NUMERIC, Diagnostic, show
from canonlog.engine.llm import (
    Ask,
    ChangeMode,
    DomainSummary,
    Reply,
    Request,
    describe_faults,
    estimate_tokens,
    few_shot,
    joined,
    one_line,
    request_size,
    unusable,
)
from canonlog.engine.play.new_entities import resolve_new_entities
from canonlog.engine.play.prompt import Task, lore_for
from canonlog.engine.play.replies import CREATE, Proposal, transaction_from
from canonlog.engine.play.steps.arguments import ArgumentFiller, NoSuchEntity
from canonlog.engine.play.steps.cast import InstructionCast
from canonlog.engine.play.steps.step import InstructionStep, VerbChooser
from canonlog.engine.play.steps.verbs import Verb, verbs_of
from canonlog.engine.store import Ledger
from canonlog.engine.text import JOINERS, PRELUDE, ends_sentence, sentence_spans, words

_OF_THE_SCENE = ("change-not-shown", "undeclared-change", "contradiction")


_BREAK = re.compile(r"[,;:—，、；]\s*\D")
_SPLITTING = (
    "Split the text into its steps, one to a line, in the order in which they happen. "
    "Keep its words, and write names in place of pronouns."
)
_SPLITTING_EXAMPLES = {
    "Ada lifts the lamp, crosses the yard and hands it to Ben.": (
        "Ada lifts the lamp.\nAda crosses the yard.\nAda hands the lamp to Ben."
    ),
    "Ben wants to sell the cart and buy a boat.": "Ben wants to sell the cart and buy a boat.",
    "A month later Cole reaches the mill, where Ada pays him.": (
        "A month passes.\nCole reaches the mill.\nAda pays Cole."
    ),
    "After signing the order, Ben files it. The next morning he rests.": (
        "Ben signs the order.\nBen files the order.\nA day passes.\nBen rests."
    ),
}

_SCENE_TOKENS = 120
_MOST_DESCRIBED = 6
_LONGEST_NOTE = 200
# It has no names, which would turn up in the scene.
_TELLING_EXAMPLE = {
    "What happens: The clerk signs the page and leaves.": (
        "The clerk dipped his pen, paused for a moment, and signed the page. Then he left."
    )
}


def splitting_request(instruction: str) -> Request | None:
    """Asks for an instruction as simple steps, or gives None if it is plainly one.

    Given several steps at once, a small model keeps only one.
    """
    is_compound = (
        len(sentence_spans(instruction)) > 1
        or _BREAK.search(instruction)
        or PRELUDE.match(instruction)
        or not JOINERS.isdisjoint(words(instruction))
    )
    if not is_compound:
        return None
    messages = few_shot(_SPLITTING, _SPLITTING_EXAMPLES, one_line(instruction))
    return Request(messages, max_tokens=2 * estimate_tokens(instruction) + 20)


def steps_in(reply: Reply, instruction: str) -> list[str]:
    """Reads the steps in a reply. If it rambles or is empty, the instruction's sentences serve."""
    lines = [line for line in map(one_line, reply.text.splitlines()) if line]
    if reply.is_cut_off or not lines:
        lines = [one_line(instruction[slice(*span)]) for span in sentence_spans(instruction)]
    return [step for line in lines for step in _without_prelude(line)]


def _without_prelude(line: str) -> list[str]:
    """Parts off an opening such as "two days later", which a model leaves joined to the next."""
    prelude = PRELUDE.match(line)
    return [f"{prelude[1]}.", line[prelude.end() :]] if prelude else [line]


def _telling_request(
    instruction: str, style: str, cast: InstructionCast, evidence: str = ""
) -> Request:
    """Asks for the scene of an instruction whose actions are already chosen."""
    directions = f"Tell what happens, in two or three sentences. {one_line(style)}"
    lines = [*_notes(dict.fromkeys(cast.named[:_MOST_DESCRIBED]), cast), evidence]
    if cast.viewer:
        lines.append(f"From the viewpoint of {cast.name(cast.viewer)}.")
    question = "\n".join([*filter(None, lines), f"What happens: {one_line(instruction)}"])
    return Request(few_shot(directions, _TELLING_EXAMPLE, question), max_tokens=_SCENE_TOKENS)


def scene_in(reply: Reply) -> str:
    """Reads the scene in a reply, up to its last whole sentence. Raises Invalid if it has none."""
    text = reply.text.strip()
    if reply.is_cut_off:
        whole = (end for start, end in sentence_spans(text) if ends_sentence(text[start:end]))
        text = text[: max(whole, default=0)]
    if not text:
        raise unusable("the reply holds no scene", "tell it in a few sentences")
    return text


def _notes(entity_ids: Iterable[str], cast: InstructionCast) -> Iterator[str]:
    for entity_id in entity_ids:
        known = map(cast.entities[entity_id].get, ("pronouns", "definition"))
        if notes := [show(note, _LONGEST_NOTE) for note in known if note]:
            yield f"{cast.name(entity_id)}: {', '.join(notes)}"


@dataclass
class _ParsedStep:
    """What one step was taken to be."""

    step: InstructionStep
    verb: Verb
    calls: list[dict[str, Any]] = field(default_factory=list)
    remark: Diagnostic | None = None
    # Whether the model chose any of its arguments, and has not yet been asked to think again.
    is_open: bool = False


class StepwiseProposer:
    """Leads a small model to a transaction. A retry asks again only for the arguments at fault."""

    def __init__(self, ledger: Ledger, task: Task, by: str) -> None:
        self._task, self._ledger, self._by = task, ledger, by
        with ledger.view() as (_, domain, state):
            self._domain = domain
            self._chooser = VerbChooser(verbs_of(DomainSummary(domain, state, ChangeMode.ACTIONS)))
            self._cast = InstructionCast(task.instruction, domain, state, task.viewpoint)
            self.left_out = ledger.count(), len(self._domain.rules)
        whole = self._chooser.request(one_line(task.instruction))
        self._splitting = splitting_request(task.instruction)
        self.opening = self._splitting or whole
        task.require_room(max(map(request_size, (self.opening, whole))))
        self._steps: list[_ParsedStep] = []

    def propose(self, ask: Ask, faults: Sequence[Diagnostic]) -> Proposal:
        """Makes an attempt, given the faults of the one before."""
        if not self._steps:
            self._steps = list(self._read(ask))
        for parsed in self._to_mend(faults):
            self._fill(parsed, ask, describe_faults(faults))
            parsed.is_open = False
        answer = {"actions": self._calls()}
        remarks = tuple(parsed.remark for parsed in self._steps if parsed.remark)
        return Proposal(answer | self._told(ask, answer, faults), remarks)

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        """Whether the faults are of the scene, or of arguments that the model chose."""
        is_of_words = all(fault.code in (*_OF_THE_SCENE, "bad-reply") for fault in faults)
        return is_of_words or bool(self._to_mend(faults))

    def _read(self, ask: Ask) -> Iterator[_ParsedStep]:
        texts, earlier = [one_line(self._task.instruction)], list[str]()
        if self._splitting:
            texts = steps_in(ask(self._splitting), self._task.instruction)
        for text in texts:
            step = InstructionStep(text, self._cast, tuple(earlier))
            # A pronoun is likelier to mean a step's subject than its object.
            earlier += (mention.ids[0] for mention in reversed(step.mentions))
            if verb := self._chooser.choose(ask, step):
                yield self._fill(_ParsedStep(step, verb.as_said(step.plain_words)), ask)

    def _fill(self, parsed: _ParsedStep, ask: Ask, evidence: str = "") -> _ParsedStep:
        arguments = ArgumentFiller(ask, parsed.step, parsed.verb, evidence)
        try:
            calls = list(map(parsed.verb.call, arguments.fill()))
        except NoSuchEntity as missing:
            kind = " or ".join(missing.param.targets) or "entity"
            message = f"{show(parsed.step.text)} names no {kind} that exists, and is passed over"
            help = f'to add one, say "Add a new {kind} called …"'
            parsed.remark = Diagnostic("unknown-object", message, severity="warning", help=help)
            return parsed
        new = ({"name": CREATE, "args": [t, name]} for name, t in arguments.created.items())
        parsed.calls, parsed.is_open = [*new, *calls], arguments.was_asked
        return parsed

    def _to_mend(self, faults: Sequence[Diagnostic]) -> list[_ParsedStep]:
        """Only arguments are asked for again: of other verbs, a model finds one that passes."""
        if any(fault.code.endswith("-on-retry") for fault in faults):
            return []
        blamed = {fault.path.partition(".")[0] for fault in faults}
        actions = (p for p, call in self._distinct() if call["name"] in self._domain.actions)
        return [p for n, p in enumerate(actions) if p.is_open and f"actions[{n}]" in blamed]

    def _distinct(self) -> Iterator[tuple[_ParsedStep, dict[str, Any]]]:
        """Two steps may tell of one deed, as in "Ada shoots Ben, and he dies". Amounts add up."""
        last = None
        for parsed in self._steps:
            has_amount = any(param.kind in NUMERIC for param in parsed.verb.params.values())
            for call in parsed.calls:
                if call != last or has_amount:
                    yield parsed, call
                last = call

    def _calls(self) -> list[dict[str, Any]]:
        is_quoted = self._domain.spec.require_quotes
        return [c | {"quote": p.step.text} if is_quoted else c for p, c in self._distinct()]

    def _told(
        self, ask: Ask, answer: dict[str, Any], faults: Sequence[Diagnostic]
    ) -> dict[str, str]:
        """A small model cannot quote its scene, so where quotes are due the steps come first."""
        spec = self._domain.spec
        parts = [" ".join(p.step.text for p in self._steps)] if spec.require_quotes else []
        if self._task.with_text and self._would_pass(answer | {"text": "".join(parts)}):
            misread = [fault for fault in faults if fault.code in _OF_THE_SCENE]
            evidence = describe_faults(misread) if misread else ""
            lore = lore_for(self._ledger, self._task, self._task.budget // 10)
            request = _telling_request(
                self._task.instruction,
                spec.prose or "",
                self._cast,
                joined(lore, evidence, gap="\n"),
            )
            parts.append(scene_in(ask(request)))
        return {"text": "\n\n".join(filter(None, parts))} if any(parts) else {}

    def _would_pass(self, answer: dict[str, Any]) -> bool:
        """A rehearsal meets other dice than the commit, and then tells nothing."""
        with self._ledger.view() as (_, domain, state):
            document, _ = resolve_new_entities(transaction_from(answer, domain.actions), state)
        return domain.rolls or self._ledger.apply([document], self._by, dry_run=True)[0].ok

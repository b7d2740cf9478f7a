"""Put a transaction together a step at a time: split, choose each verb, fill it in, then tell it.

The changes are chosen in the same way with or without a scene, and no request shows the state.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from canonlog.compiler import NUMERIC, Diagnostic, show
from canonlog.engine.llm import (
    Ask,
    ChangeMode,
    DomainSummary,
    ModelAttempt,
    describe_faults,
    one_line,
    request_size,
)
from canonlog.engine.play.new_entities import resolve_new_entities
from canonlog.engine.play.prompt import Task
from canonlog.engine.play.replies import CREATE, Proposal, transaction_from
from canonlog.engine.play.steps.arguments import ArgumentFiller, NoSuchEntity
from canonlog.engine.play.steps.cast import InstructionCast
from canonlog.engine.play.steps.prompts import (
    scene_in,
    splitting_request,
    steps_in,
    telling_request,
)
from canonlog.engine.play.steps.step import InstructionStep, VerbChooser
from canonlog.engine.play.steps.verbs import Verb, verbs_of
from canonlog.engine.store import Ledger

_OF_THE_SCENE = ("change-not-shown", "undeclared-change", "contradiction")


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
    """The Proposer for a small model. A retry asks again only for the arguments at fault."""

    def __init__(self, ledger: Ledger, task: Task, by: str) -> None:
        self.task, self._ledger, self._by = task, ledger, by
        with task.view(ledger) as viewpoint:
            self._domain = viewpoint.domain
            self._chooser = VerbChooser(verbs_of(DomainSummary(viewpoint, ChangeMode.ACTIONS)))
            self._cast = InstructionCast(task.instruction, viewpoint)
            self.left_out = ledger.store.projections(ledger.branch).count(), len(self._domain.rules)
        whole = self._chooser.request(one_line(task.instruction))
        self._splitting = splitting_request(task.instruction)
        self.opening = self._splitting or whole
        task.require_room(max(map(request_size, (self.opening, whole))))
        self._steps: list[_ParsedStep] = []

    def propose(self, ask: Ask, last: ModelAttempt[Any]) -> Proposal:
        faults = last.faults
        if not self._steps:
            self._steps = list(self._read(ask))
        for parsed in self._to_mend(faults):
            self._fill(parsed, ask, describe_faults(faults))
            parsed.is_open = False
        answer = {"actions": self._calls()}
        remarks = tuple(parsed.remark for parsed in self._steps if parsed.remark)
        return Proposal(answer | self._told(ask, answer, faults), remarks)

    def may_mend(self, faults: Sequence[Diagnostic]) -> bool:
        is_of_words = all(fault.code in (*_OF_THE_SCENE, "bad-reply") for fault in faults)
        return is_of_words or bool(self._to_mend(faults))

    def _read(self, ask: Ask) -> Iterator[_ParsedStep]:
        texts, earlier = [one_line(self.task.instruction)], list[str]()
        if self._splitting:
            texts = steps_in(ask(self._splitting), self.task.instruction)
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
        actions = (r for r, call in self._distinct() if call["name"] in self._domain.actions)
        return [r for n, r in enumerate(actions) if r.is_open and f"actions[{n}]" in blamed]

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
        return [
            call | {"quote": r.step.text} if is_quoted else call for r, call in self._distinct()
        ]

    def _told(
        self, ask: Ask, answer: dict[str, Any], faults: Sequence[Diagnostic]
    ) -> dict[str, str]:
        """A small model cannot quote its scene, so where quotes are due the steps come first."""
        spec = self._domain.spec
        parts = [" ".join(r.step.text for r in self._steps)] if spec.require_quotes else []
        if self.task.with_text and self._would_pass(answer | {"text": "".join(parts)}):
            misread = [fault for fault in faults if fault.code in _OF_THE_SCENE]
            evidence = describe_faults(misread) if misread else ""
            request = telling_request(self.task.instruction, spec.prose or "", self._cast, evidence)
            parts.append(scene_in(ask(request)))
        return {"text": "\n\n".join(filter(None, parts))} if any(parts) else {}

    def _would_pass(self, answer: dict[str, Any]) -> bool:
        """A rehearsal meets other dice than the commit, and then tells nothing."""
        with self._ledger.view() as (_, domain, state):
            document, _ = resolve_new_entities(transaction_from(answer, domain.actions), state)
        return domain.rolls or self._ledger.apply([document], self._by, dry_run=True)[0].ok

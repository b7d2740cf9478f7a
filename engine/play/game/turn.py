"""One turn of a game: referee, dice, narrator and reader, and then one event or none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from canonlog.compiler import ActionCall, CompileContext, Diagnostic, Invalid, Roll
from canonlog.engine.errors import InputError
from canonlog.engine.llm import (
    Ask,
    Checked,
    Model,
    ModelAttempt,
    RecordingModel,
    Request,
    ask_and_check,
    json_in,
    request_size,
    unusable,
)
from canonlog.engine.play.game.chronicle import chronicled, passage_of
from canonlog.engine.play.game.narrator import narrator_request
from canonlog.engine.play.game.referee import KEYS, RefereeAnswer, answer_in, referee_request
from canonlog.engine.play.game.ruling import Adjudicator, Ruling
from canonlog.engine.play.game.small_referee import actions_by_steps
from canonlog.engine.play.memory import Memory
from canonlog.engine.play.steps.stepwise import scene_in
from canonlog.engine.reading import read_passage
from canonlog.engine.store import Event, Ledger, checked_text

GAME_BUDGET = 6000

_ADVICE = "Give the whole turn again."


@dataclass(frozen=True)
class Turn:
    """What the player is told of a turn. A refusal is a turn like any other, and is `ok`."""

    ok: bool
    seq: int | None = None
    text: str = ""
    # What happened, as the domain reports it. Where no narrator spoke, `text` is these.
    reports: tuple[str, ...] = ()
    refusal: str | None = None
    changes: tuple[str, ...] = ()
    dice: tuple[Roll, ...] = ()
    ending: str | None = None
    diagnostics: tuple[Diagnostic, ...] = ()

    def to_json(self) -> dict[str, Any]:
        dice = [roll.to_json() for roll in self.dice]
        diagnostics = [found.to_json() for found in self.diagnostics]
        return vars(self) | {"dice": dice, "diagnostics": diagnostics}


@dataclass
class TurnTaker:
    """Takes the turn that follows a ledger's latest event. Make a new one for each.

    No lock is held while a model thinks. If another writer comes between, nothing is committed.
    """

    ledger: Ledger
    memory: Memory
    player: str
    by: str
    budget: int = GAME_BUDGET
    attempts: int = 3
    # It is given the whole of the prose so far, each time that grows.
    on_text: Callable[[str], None] | None = None
    _seq: int = field(init=False)

    def __post_init__(self) -> None:
        self._seq = self.ledger.head().seq

    def play(self, model: Model, instruction: str) -> Turn:
        """Has the referee choose the actions for a line, and the narrator tell the result."""
        instruction = self._checked(instruction)
        try:
            with self._recorded(model, "referee") as referee:
                answer = self._referee(referee, instruction)
        except Invalid as invalid:
            return self._fail("referee", invalid)
        return self.tell(model, instruction, answer)

    def act(self, options: Sequence[ActionCall], typed: str) -> Turn:
        """Carries out the first option that can be, with no model. Its text is the reports."""
        self._checked(typed)
        try:
            with self._adjudicator() as adjudicator:
                tried = [(call, adjudicator.rule([call])) for call in options]
        except Invalid as invalid:
            raise InputError(invalid.diagnostics[0].message) from None
        call, ruling = min(tried, key=lambda each: each[1].refusal is not None)
        text = " ".join(ruling.reports or ruling.changes) or "Nothing comes of it."
        return self._commit(ruling.transaction(text), typed, RefereeAnswer((call,)), ruling)

    def open_with(self, text: str) -> Turn:
        """Commits an opening scene that is already written."""
        with self._adjudicator() as adjudicator:
            ruling = adjudicator.rule([], takes_time=False)
        return self._commit(ruling.transaction(text), "", RefereeAnswer(), ruling)

    def tell(
        self, model: Model, instruction: str, answer: RefereeAnswer, earlier: str = ""
    ) -> Turn:
        """Rolls the dice for some actions, has the result told and read, and commits it all."""
        is_small, part = model.capabilities.is_small, "narrator"
        self.memory.catch_up(self.ledger)
        with self._adjudicator() as adjudicator:
            ruling = adjudicator.rule(answer.calls, takes_time=bool(instruction))
            request = narrator_request(
                ruling,
                adjudicator.after(ruling.effect),
                self.memory,
                instruction,
                self.budget,
                is_impossible=answer.is_impossible,
                cue=answer.cue,
                is_small=is_small,
                earlier=earlier,
            )
        try:
            with self._recorded(model, part) as narrator:
                text = self._narrate(narrator, replace(request, on_text=self.on_text))
            with self._adjudicator() as adjudicator:
                view = adjudicator.after(ruling.effect)
                # A small model fills a world with things that its own prose only brushed past.
                passage = passage_of(text, view, discovers=not is_small)
            with self._recorded(model, part := "reader") as reader:
                reading = read_passage(reader, passage, self.attempts)
        except Invalid as invalid:
            return self._fail(part, invalid)
        with self._adjudicator() as adjudicator:
            document = chronicled(text, reading, passage, ruling, adjudicator)
        return self._commit(document, instruction, answer, ruling)

    def referee_request(self, instruction: str) -> Request:
        """Writes the first request of a turn. Raises InputError if the budget cannot hold it."""
        self.memory.catch_up(self.ledger)
        with self._adjudicator() as adjudicator:
            request = referee_request(adjudicator.start, self.memory, instruction, self.budget)
        if (size := request_size(request)) > self.budget:
            raise InputError(f"a budget of {self.budget} tokens is too small: this needs {size}")
        return request

    def _referee(self, model: Model, instruction: str) -> RefereeAnswer:
        is_small = model.capabilities.is_small
        request = None if is_small else self.referee_request(instruction)

        def propose(ask: Ask, last: ModelAttempt[RefereeAnswer]) -> Checked[RefereeAnswer]:
            if request:
                reply = json_in(ask(last.follow_up(request, _ADVICE)), KEYS)
            else:
                reply = actions_by_steps(ask, self.ledger, self.player, instruction)
            if KEYS.isdisjoint(reply):
                raise unusable('the reply has no "actions"')
            with self._adjudicator() as adjudicator:
                answer = answer_in(reply, adjudicator.start, instruction)
                adjudicator.rule(answer.calls)  # A slip is sent back, and a refusal is not.
            return answer, ()

        # By steps, a second attempt would ask the same questions and get the same answers.
        return ask_and_check(model, propose, 1 if is_small else self.attempts)

    def _narrate(self, model: Model, request: Request) -> str:
        return ask_and_check(model, lambda ask, _: (scene_in(ask(request)), ()), self.attempts)

    def _checked(self, instruction: str) -> str:
        if not (instruction := checked_text(instruction, "the instruction").strip()):
            raise InputError("the instruction is empty")
        with self._adjudicator() as adjudicator:
            if adjudicator.start.ending:
                raise InputError("the story is over: undo a turn to go on from before its end")
        return instruction

    @cached_property
    def _context(self) -> CompileContext:
        return self.ledger.next_context()

    @contextmanager
    def _adjudicator(self) -> Iterator[Adjudicator]:
        context = self._context
        with self.ledger.view(self._seq) as (_, domain, state):
            yield Adjudicator(domain, state, self.player, self.by, context)

    @contextmanager
    def _recorded(self, model: Model, purpose: str) -> Iterator[Model]:
        recording = RecordingModel(model, purpose)
        try:
            yield recording
        finally:
            recording.write_to(self.ledger)

    def _commit(
        self, document: dict[str, Any], instruction: str, answer: RefereeAnswer, ruling: Ruling
    ) -> Turn:
        calls = [call.model_dump(exclude_none=True) for call in answer.calls]
        # For the memory, and for telling the turn again.
        about = {
            "instruction": instruction,
            "viewpoint": self.player,
            "company": list(ruling.company),
            "turn": {"calls": calls, "impossible": answer.is_impossible, "cue": answer.cue},
        }
        ledger = replace(self.ledger, context=self._context)
        written = {key: value for key, value in document.items() if value}
        [receipt] = ledger.apply([written], self.by, expect_seq=self._seq, about=about)
        if receipt.ok:
            outcome = ruling.reports, ruling.refusal, ruling.changes, receipt.effect.rolls
            return Turn(True, receipt.seq, document["text"], *outcome, ruling.ending)
        return Turn(False, diagnostics=_without_evidence(receipt.diagnostics, "the world changed"))

    def _fail(self, part: str, invalid: Invalid) -> Turn:
        with self.ledger.writer() as writer:
            writer.reject(None, self.by, invalid.diagnostics)
            writer.flush_rejections()
        reason = f"the {part} gave no usable reply"
        return Turn(False, diagnostics=_without_evidence(invalid.diagnostics, reason))


def answer_of(event: Event) -> RefereeAnswer | None:
    """Gives the actions that were attempted in an event, if it is a turn."""
    if (turn := event.about.get("turn")) is None:
        return None
    calls = tuple(ActionCall(**call) for call in turn["calls"])
    return RefereeAnswer(calls, turn["impossible"], turn.get("cue", ""))


def _without_evidence(faults: Sequence[Diagnostic], reason: str) -> tuple[Diagnostic, ...]:
    """A fault's own words may name what the player is not to know."""
    help = "say it again: the dice will be the same. `canonlog rejections` has the cause"
    return (Diagnostic(faults[0].code, f"the turn did not happen: {reason}", help=help),)

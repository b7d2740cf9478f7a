"""The canonlog arm: `ingest` reads, `do` writes, and the projected state answers."""

from pathlib import Path

from canonlog.benchmark.accuracy.arms.arm import Answer, Arm, Kit
from canonlog.benchmark.accuracy.corpus.case import BREAK
from canonlog.benchmark.accuracy.corpus.probes import Entities, Probe
from canonlog.benchmark.accuracy.corpus.timeline import change
from canonlog.compiler import Value
from canonlog.engine.errors import ModelError, RejectedError
from canonlog.engine.play import Task, carry_out
from canonlog.engine.reading import ingest
from canonlog.engine.store import Ledger, field_history, take_snapshot
from canonlog.engine.text import Chapter, Manuscript, Paragraph


class Logged(Arm):
    def __init__(self, kit: Kit, ledger: Ledger, attempts: int) -> None:
        self._kit = kit
        self._ledger = ledger
        self._attempts = attempts

    def read(self, text: str) -> None:
        paragraphs = tuple(Paragraph(p, 2 * n + 1) for n, p in enumerate(text.split(BREAK)))
        chapter = Chapter("text", len(text.split()), Path("text"), paragraphs)
        try:
            ingest(self._ledger, self._kit.model, Manuscript((chapter,), ()))
        except (ModelError, RejectedError):
            # The product stops here for a user too, and is graded on the state that it reached.
            self._kit.unusable += 1

    def take_up(self, text: str, state: Entities) -> None:
        """The graded fields, with no history: just what the prompt-only arm is given."""
        places = dict.fromkeys((probe.object, probe.field) for probe in self._kit.brief.probes)
        changes = [
            change(i, name, state[i][name]) for i, name in places if state[i].get(name) is not None
        ]
        [receipt] = self._ledger.apply([{"state_changes": changes}], "user", allow_violations=True)
        assert receipt.seq is not None, receipt.diagnostics

    def write(self, instruction: str) -> str | None:
        task = Task(instruction, budget=self._kit.budget)
        outcome = carry_out(self._ledger, self._kit.model, task, attempts=self._attempts)
        self._kit.unusable += any(found.code == "bad-reply" for found in outcome.diagnostics)
        return outcome.text if outcome.ok else None

    def report(self) -> dict[Probe, Answer]:
        state = take_snapshot(self._ledger)
        return {
            probe: Answer(probe.answer_in({probe.object: {}} | state.entities), self._quote(probe))
            for probe in self._kit.brief.probes
        }

    def _quote(self, probe: Probe) -> str | None:
        def answer(value: Value) -> str:
            return probe.answer_in({probe.object: {probe.field: value}})

        history = reversed(field_history(self._ledger, probe.object, probe.field))
        return next((step.quote for step in history if answer(step.old) != answer(step.new)), None)

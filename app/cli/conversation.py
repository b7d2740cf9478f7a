"""Give a model an instruction, and show each attempt as it is judged."""

from dataclasses import dataclass

from rich.text import Text

from canonlog.cli import display
from canonlog.cli.output import Output
from canonlog.engine.llm import Model
from canonlog.engine.play import DEFAULT_ATTEMPTS, Outcome, Task, carry_out
from canonlog.engine.store import Ledger


@dataclass(frozen=True)
class Conversation:
    out: Output
    model: Model
    attempts: int = DEFAULT_ATTEMPTS
    by: str | None = None
    dry_run: bool = False

    def carry_out(self, ledger: Ledger, task: Task) -> Outcome:
        with self.out.waiting("the model is writing"):
            outcome = carry_out(
                ledger,
                self.model,
                task,
                attempts=self.attempts,
                by=self.by,
                dry_run=self.dry_run,
                on_bounce=self._show_bounce,
            )
        self.out.result(outcome.to_json(), lambda: _described(outcome))
        return outcome

    def _show_bounce(self, outcome: Outcome) -> None:
        self.out.note(_described(outcome, f"attempt {outcome.attempts} of {self.attempts}: "))


def _described(outcome: Outcome, label: str = "") -> Text:
    """A scene that was not accepted did not happen, and so is not told."""
    if outcome.is_idle:
        remarks = map(display.diagnostic, outcome.diagnostics)
        return display.lines([Text.assemble(label, ("nothing changes", "bold green")), *remarks])
    scene = [Text(f"{outcome.text}\n", "italic")] if outcome.ok and outcome.text else []
    selected = (selection.summary for selection in outcome.selections)
    return display.lines([*scene, *selected, display.receipt(outcome, label)])

"""Put a question to a planner, and send its faults back a bounded number of times."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book.planning import answers
from canonlog.engine.book.planning.prompts import PlanPrompt
from canonlog.engine.llm import Model, RetryBudget, json_in

T = TypeVar("T")
Answer: TypeAlias = Mapping[str, Any]


@dataclass
class Asker:
    """For one node. Unless it `is_strict`, any answer will do that can be read."""

    model: Model
    attempts: int
    is_strict: bool
    on_bounce: Callable[[Sequence[Diagnostic]], None]
    _retries: RetryBudget = field(default_factory=RetryBudget)

    @property
    def by(self) -> str:
        return f"model:{self.model.name}"

    def ask(
        self,
        question: PlanPrompt,
        read: Callable[[Answer], tuple[T, Sequence[Diagnostic]]],
        faults: Sequence[Diagnostic] = (),
    ) -> T:
        """The attempt with the fewest faults. Raises Invalid if no reply could be used at all."""
        best: tuple[T, Sequence[Diagnostic]] | None = None
        for attempt in range(self.attempts):
            if attempt:
                self.on_bounce(faults)
            reply = self.model.complete(question.request(faults), self._retries)
            try:
                result, faults = read(json_in(reply, answers.KEYS))
            except Invalid as invalid:
                refusal = Diagnostic("declined", f"the model refused: {reply.refusal}")
                faults = [refusal] if reply.refusal else invalid.diagnostics
                continue
            if best is None or len(faults) < len(best[1]):
                best = result, faults
            if not faults or not self.is_strict:
                break
        if best is None:
            raise Invalid(faults)
        return best[0]

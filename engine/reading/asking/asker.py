"""What the reader needs of a way of asking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from canonlog.engine.llm import Reply, Request
from canonlog.engine.reading.passages import Passage, Portion
from canonlog.engine.reading.questions import Question

Call: TypeAlias = Callable[[Request], Reply]

ONLY_WHAT_HAPPENS = (
    "Only what really happens now counts: "
    "offers, plans, orders, wishes, lies, dreams and memories change nothing."
)


@dataclass(frozen=True)
class Answer:
    """A yes, or a maybe."""

    sentence: int
    # By how much it clears its question's bar, in log odds. Under zero, it is a maybe.
    margin: float

    @property
    def is_sure(self) -> bool:
        return self.margin >= 0


class Asker(Protocol):
    @property
    def portion(self) -> Portion: ...

    def answers(self, passage: Passage, questions: Sequence[Question]) -> dict[Question, Answer]:
        """Those not answered no. Raises Invalid if the model's reply cannot be used."""

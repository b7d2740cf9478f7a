"""What the compiler is handed in place of a clock and of chance."""

from collections.abc import Container
from dataclasses import dataclass


@dataclass(frozen=True)
class Occasion:
    """The same transaction, on the same state and the same occasion, has the same effect."""

    now: str | None = None
    seed: str = ""
    # When a transaction is compiled again, `create` gives the IDs that it gave before, since later
    # events name them. For the same reason it gives none that those events are to take.
    earlier_ids: tuple[str, ...] = ()
    reserved_ids: Container[str] = ()

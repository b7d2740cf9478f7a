"""canonlog: a model proposes a change, a compiler checks it against your rules, a log keeps it.

The names listed here, and those of `canonlog.testing`, are the public interface. Other submodules
may change without notice.
"""

from canonlog.book import Book
from canonlog.compiler import (
    ActionCall,
    Change,
    Diagnostic,
    Effect,
    SetBy,
    StateChange,
    Transaction,
)
from canonlog.engine.errors import CanonlogError, InputError, ModelError, RejectedError, StoreError
from canonlog.engine.play import Outcome
from canonlog.engine.store import (
    Difference,
    Event,
    FieldChange,
    Findings,
    Receipt,
    Snapshot,
    Verification,
)
from canonlog.world import World, infer_domain

__all__ = [
    "ActionCall",
    "Book",
    "CanonlogError",
    "Change",
    "Diagnostic",
    "Difference",
    "Effect",
    "Event",
    "FieldChange",
    "Findings",
    "InputError",
    "ModelError",
    "Outcome",
    "Receipt",
    "RejectedError",
    "SetBy",
    "Snapshot",
    "StateChange",
    "StoreError",
    "Transaction",
    "Verification",
    "World",
    "infer_domain",
]

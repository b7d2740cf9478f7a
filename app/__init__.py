"""canonlog: a model proposes a change, a compiler checks it against your rules, a log keeps it.

The names listed here, and those of `canonlog.testing`, are the public interface. Other submodules
may change without notice.
"""

from canonlog.book import Book
from canonlog.compiler.diagnostics import Diagnostic, SetBy
from canonlog.compiler.effect import Change, Effect
from canonlog.compiler.transaction import ActionCall, StateChange, Transaction
from canonlog.engine.errors import CanonlogError, InputError, ModelError, RejectedError, StoreError
from canonlog.engine.log.difference import Difference
from canonlog.engine.log.events import Event
from canonlog.engine.log.integrity import Verification
from canonlog.engine.log.queries import FieldChange, Findings, Snapshot
from canonlog.engine.log.receipt import Receipt
from canonlog.engine.loop.loop import Outcome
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

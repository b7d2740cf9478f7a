"""canonlog: a model proposes a change, a compiler checks it against your rules, a log keeps it.

Start at `World`. The names listed here, those of `canonlog.testing` and `canonlog.view.render` are
the public interface. Other submodules may change without notice.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from canonlog.compiler import (
    ActionCall,
    Change,
    Detail,
    Diagnostic,
    Effect,
    SetBy,
    StateChange,
    Transaction,
)
from canonlog.engine.errors import CanonlogError, InputError, ModelError, RejectedError, StoreError
from canonlog.engine.store import (
    Difference,
    Event,
    FieldChange,
    Findings,
    Receipt,
    Snapshot,
    Verification,
)
from canonlog.world import World
from canonlog.world.models import check_models
from canonlog.world.playing import import_new_game
from canonlog.world.prose import preview_manuscript
from canonlog.world.tables import draft_domain, import_new_world, infer_domain

# These bring the models with them, and so are imported only when they are first asked for.
_ON_DEMAND = {
    "Confirmation": "world.tools",
    "Toolbox": "world.tools",
    "Book": "world.book",
    "new_book": "world.book",
    "Game": "world.game",
    "Outcome": "engine.play",
    "Turn": "engine.play",
    "Citation": "engine.reading",
    "Finding": "engine.reading",
}

if TYPE_CHECKING:
    from canonlog.engine.play import Outcome, Turn
    from canonlog.engine.reading import Citation, Finding
    from canonlog.world.book import Book, new_book
    from canonlog.world.game import Game
    from canonlog.world.tools import Confirmation, Toolbox
else:

    def __getattr__(name):
        if name not in _ON_DEMAND:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)


__all__ = [
    "ActionCall", "Book", "CanonlogError", "Change", "Citation", "Confirmation", "Detail",
    "Diagnostic", "Difference", "Effect", "Event", "FieldChange", "Finding", "Findings", "Game",
    "InputError", "ModelError", "Outcome", "Receipt", "RejectedError", "SetBy", "Snapshot",
    "StateChange", "StoreError", "Toolbox", "Transaction", "Turn", "Verification", "World",
    "check_models", "draft_domain", "import_new_game", "import_new_world", "infer_domain",
    "new_book", "preview_manuscript",
]  # fmt: skip

"""The log: events, the stores that keep them, and what is projected from them."""

from canonlog.engine.store.actions import described, typed_arguments
from canonlog.engine.store.branches import note_step
from canonlog.engine.store.difference import Difference
from canonlog.engine.store.events import DOMAIN_KINDS, Event, Head, checked_time
from canonlog.engine.store.integrity import Verification
from canonlog.engine.store.ledger import Ledger, checked_text, checked_texts
from canonlog.engine.store.loader import Loader
from canonlog.engine.store.queries import (
    FieldChange,
    Findings,
    Snapshot,
    as_input_error,
    split_target,
)
from canonlog.engine.store.receipt import Evolution, Receipt
from canonlog.engine.store.revision.renaming import Renamed, Renaming
from canonlog.engine.store.revision.repairs import due
from canonlog.engine.store.revision.replay import Finding, as_recorded, write
from canonlog.engine.store.revision.respelling import Respelling
from canonlog.engine.store.revision.revision import (
    Revision,
    RevisionReport,
    sets_domain,
    unfinished,
)
from canonlog.engine.store.revision.steps import Edit, Step, calls_in, remarks_among
from canonlog.engine.store.states import View
from canonlog.engine.store.store import LAST, WHOLE, Store
from canonlog.engine.store.worlds import Place
from canonlog.engine.store.writer import Writer

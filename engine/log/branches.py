"""Fork a branch, and make a branch's projections from its events."""

import re

from canonlog.compiler.values import nfc, show
from canonlog.engine.errors import InputError
from canonlog.engine.log import states
from canonlog.engine.log.events import now
from canonlog.engine.log.ledger import Ledger
from canonlog.engine.log.projector import Projector
from canonlog.engine.log.store import Branch, Store

_NAME = re.compile(r"\w[\w./ -]{0,99}(?<! )")


def fork(ledger: Ledger, name: str, at: int | None = None) -> Ledger:
    """The new branch shares the events up to `at`; only the state there is written again."""
    if not _NAME.fullmatch(name := nfc(name)):
        help = "use up to 100 letters, digits, spaces and . / - _"
        raise InputError(f"{show(name)} cannot name a branch: {help}")
    store = ledger.store
    with store.writing():
        if any(branch.name == name for branch in store.log.branches()):
            raise InputError(f"there is already a branch {show(name)}")
        seq = ledger.head().seq if at is None else ledger.require_event(at)
        store.log.add_branch(Branch(name, ledger.branch, seq, now()))
        project(store, name)
    return Ledger(store, name)


def project(store: Store, branch: str) -> None:
    """Replay folds recorded effects: it calls no check and no model."""
    store.projections(branch).clear()
    projector = Projector(store, branch, states.domain_at(store, branch, 0))
    for event in states.events(store, branch):
        projector.take(event, {})
        if projector.is_full:
            projector.flush()
    projector.flush()

"""What earlier imports settled, and entities do not show. It is kept in the world's notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from canonlog.engine.store import Ledger
from canonlog.engine.tables.currencies import currencies_of
from canonlog.engine.tables.plan import Plan


@dataclass
class Precedents:
    # By type, the headers of a key that was no guess.
    keys: dict[str, list[str]] = field(default_factory=dict)
    # By TYPE.FIELD.
    currencies: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, ledger: Ledger) -> Self:
        """A branch goes by its own imports, and else by those of the others."""
        with ledger.store.reading():
            notes = list(ledger.store.notes.read("imports"))
        found = cls()
        for note in sorted(notes, key=lambda note: note["branch"] == ledger.branch):
            found.keys |= note["keys"]
            found.currencies |= note["currencies"]
        return found

    def record(self, ledger: Ledger, plans: Sequence[Plan]) -> None:
        """Notes what an import adds to them, if anything."""
        targets = (plan.target for plan in plans if not plan.target.is_key_a_guess)
        # Every export has `id`, which is found without help.
        keys = {t.type: t.key_headers for t in targets if t.key_headers != ["id"]}
        added = Precedents(self.keys | keys, self.currencies | currencies_of(plans))
        if added != self:
            ledger.note("imports", vars(added))

"""A role, ready to use: what its holder may do and see. All else is refused, and unseen."""

from collections.abc import Mapping
from dataclasses import dataclass

from canonlog.compiler.diagnostics import Fault, Location
from canonlog.compiler.rules.tree import Check, Operand, Test
from canonlog.compiler.transaction import Transaction
from canonlog.compiler.values import show

# In `may`, it stands for raw changes.
EDIT = "edit"

# Rules may trust an operation's label, and an assertion can ask about anything.
_RAW = ("creates", "state_changes", "deletes", "details", "retracts", "assertions", "operation")


@dataclass(frozen=True)
class Sight:
    """Which entities of a type a role sees, or of which it sees one field."""

    test: Test | bool
    # Between them they yield every entity that can pass, which spares a scan.
    leads: tuple[Operand, ...] = ()
    check: Check | None = None


@dataclass(frozen=True, eq=False)
class Role:
    """What a caller may do, and `sees` by TYPE or TYPE.FIELD."""

    name: str
    may: frozenset[str]
    sees: Mapping[str, Sight]

    @property
    def may_edit(self) -> bool:
        return EDIT in self.may

    def may_call(self, action: str) -> bool:
        """Whether it may call an action. That action may then call any other."""
        return action in self.may and action != EDIT

    def refusal(self, what: str) -> Fault:
        """Make the Fault for something that it may not do."""
        help = f"it may {', '.join(sorted(self.may))}" if self.may else "it may only read"
        return Fault("forbidden", f"the role {self.name} may not {what}", help)

    def refusals(self, transaction: Transaction) -> list[tuple[Fault, Location]]:
        """List the parts of a transaction that it may not ask for, whatever the state."""
        refused: dict[Location, str] = {
            ("actions", index, "name"): f"call {show(call.name)}"
            for index, call in enumerate(transaction.actions)
            if not self.may_call(call.name)
        }
        if not self.may_edit:
            refused |= {(key,): f'send "{key}"' for key in _RAW if getattr(transaction, key)}
        if transaction.as_of is not None:
            refused["as_of",] = "go back to an earlier event"
        if not self.may and not refused:
            refused[()] = "write"
        return [(self.refusal(what), at) for at, what in refused.items()]

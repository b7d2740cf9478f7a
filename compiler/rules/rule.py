"""A rule ready to judge, and the index that says which rules a change can concern."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

from canonlog.compiler.diagnostics import Fault, Location, Severity
from canonlog.compiler.ids import Glob
from canonlog.compiler.rules.checks import Check, Finding, Test
from canonlog.compiler.rules.operands import Reading
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import ANY_FIELD, Watch
from canonlog.compiler.state import State, matching

# Each entity and field that changed, and the part of the transaction that last changed it.
Touches: TypeAlias = Mapping[tuple[str, str], Location]
# Whether a guard held, by its spelling and its subject.
Tried: TypeAlias = dict[tuple[str, str | None], bool]


@dataclass(frozen=True, eq=False)
class Rule:
    """It has an instance for each entity that `subject` matches, or just one without a subject."""

    id: str
    words: str | None
    severity: Severity = "error"
    subject: Glob | None = None
    guards: tuple[Check, ...] = ()
    check: Check | None = None
    reads: tuple[Watch, ...] = ()
    # The reads that can make it fail: with a `changed` guard, that guard's alone.
    triggers: tuple[Watch, ...] = ()
    named_ids: frozenset[str] = frozenset()
    reads_before: bool = False
    reads_caller: bool = False
    reads_now: bool = False
    reads_self: bool = False
    judged_each_change: bool = False
    # Each guard's closure, by its spelling. Equality would take a guard on `true` for one on `1`.
    _guards: dict[str, Test] = field(init=False, repr=False)
    _passes: Test = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_guards", {repr(guard): guard.holds for guard in self.guards})
        object.__setattr__(self, "_passes", self.check.holds if self.check else lambda scope: True)

    @property
    def reads_state_alone(self) -> bool:
        return not (self.reads_before or self.reads_caller)

    def instances(self, state: State) -> Iterable[str | None]:
        if self.subject is None:
            return [None]
        if self.subject.is_one_id:
            return filter(lambda named: self.applies_to(named, state), [self.subject.pattern])
        return matching(state, self.subject)

    def applies_to(self, entity_id: str, state: State) -> bool:
        """A rule about one named entity cannot be escaped by deleting it."""
        if self.subject is None or not self.subject.matches(entity_id):
            return False
        return state.entity(entity_id) is not None or (
            self.subject.is_one_id and state.was_deleted(entity_id)
        )

    def findings(self, scope: Scope, tried: Tried | None = None) -> list[Finding]:
        """Rules that are judged on the same states may share `tried`."""
        tried = {} if tried is None else tried
        try:
            for spelling, guard in self._guards.items():
                if (holds := tried.get(key := (spelling, scope.subject))) is None:
                    holds = tried[key] = guard(scope)
                if not holds:
                    return []
            return [] if self._passes(scope) or not self.check else self.check.findings(scope)
        except Fault as fault:
            # A rule that cannot be worked out has failed, and no earlier failure excuses that.
            return [Finding(fault.message, scope.subject, None, Reading(None), cause=object())]


@dataclass(frozen=True, eq=False)
class Claim:
    """What the author believes cannot happen. It has happened once some instance of every part
    passes that part's check."""

    parts: tuple[Rule, ...]


T = TypeVar("T")


class Watchlist(Generic[T]):
    """Finds who reads what a change touched, at a cost that follows the change."""

    def __init__(self, watchers: Iterable[tuple[T, Iterable[Watch]]]) -> None:
        self._by_field: defaultdict[str, list[tuple[T, Watch]]] = defaultdict(list)
        for watcher, watches in watchers:
            for watch in dict.fromkeys(watches):
                self._by_field[watch.field].append((watcher, watch))

    def on(self, name: str) -> Iterator[tuple[T, Watch]]:
        yield from self._by_field.get(name, ())
        yield from self._by_field.get(ANY_FIELD, ())

    def readers(
        self, touches: Touches, before: State, after: State
    ) -> dict[T, dict[str | None, Location]]:
        """For each watcher, the entities to look at again (None: all), and the touch to blame."""
        found: defaultdict[T, dict[str | None, Location]] = defaultdict(dict)
        for (entity_id, name), location in touches.items():
            for watcher, watch in self.on(name):
                readers = watch.readers(entity_id, before, after)
                for reader in [None] if readers is None else readers:
                    found[watcher][reader] = location
        return found

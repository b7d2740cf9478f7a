"""The one check that holds an entity against its peers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from canonlog.compiler.ids import Glob
from canonlog.compiler.index import reference_key, value_key
from canonlog.compiler.rules.checks import Check, Finding, Test
from canonlog.compiler.rules.operands import Path, Reading
from canonlog.compiler.rules.scope import Scope
from canonlog.compiler.rules.watches import Everyone, Only, Watch
from canonlog.compiler.values import Value, has_member, identity, members, show, to_json


@dataclass(frozen=True)
class Unique(Check):
    """Peers match the glob and pass the guards. Null clashes with nothing."""

    path: Path
    among: Glob
    guards: tuple[Check, ...]
    is_whole_check: bool

    def build(self) -> Test:
        return lambda scope: next(self._clashes(scope), None) is None

    def findings(self, scope: Scope, wanted: bool = True) -> list[Finding]:
        if not wanted:
            message = f"{self.path.describe(scope.subject)} must be shared with another entity"
            return [Finding(message, scope.subject, self.path.dotted, Reading(None))]
        return [
            Finding(
                f"{self.path.describe(scope.subject)} is {show(value)}, "
                f"and so is {self.path.describe(peer)}",
                scope.subject,
                self.path.dotted,
                source,
                actual=to_json(value),
                cause=identity(value),
            )
            for value, peer, source in self._clashes(scope)
        ]

    def watches(self) -> Iterable[Watch]:
        # Peers need no watch: whoever makes a clash has changed, and finds the other. But inside
        # a larger check, that one may be excused and the other not.
        own = list(self.path.watches())
        peers = (watch.then(Only(self.among), Everyone()) for watch in own)
        return own if self.is_whole_check else [*own, *peers]

    def _clashes(self, scope: Scope) -> Iterator[tuple[Value, str, Reading]]:
        for reading in self.path.read(scope):
            for value in members(reading.value):
                if clash := next(self._peers_with(value, scope), None):
                    yield value, *clash

    def _peers_with(self, value: Value, scope: Scope) -> Iterator[tuple[str, Reading]]:
        *links, last = self.path.fields
        peers = scope.after.find(value_key(value), last)
        for link in reversed(links):
            peers = sorted({p for e in peers for p in scope.after.find(reference_key(e), link)})
        for peer in peers:
            if peer == scope.subject or not self.among.matches(peer):
                continue
            about_peer = scope.about(peer)
            if all(guard.holds(about_peer) for guard in self.guards):
                for reading in self.path.read(about_peer):
                    if has_member(members(reading.value), value):
                        yield peer, reading

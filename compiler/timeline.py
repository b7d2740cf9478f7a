"""A world in memory, with its history: the one place where changes are tried without a store."""

from bisect import bisect_right
from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

from canonlog.compiler.compile import compile_transaction
from canonlog.compiler.diagnostics import SetBy
from canonlog.compiler.domain import Domain, bind_domain
from canonlog.compiler.effect import Effect, Verdict
from canonlog.compiler.state import Empty, Layer, State
from canonlog.compiler.transaction import CompileContext, Transaction
from canonlog.compiler.values import Entity, Number

_SEQ = itemgetter(0)


class _Version(NamedTuple):
    seq: int
    entity: Entity | None
    set_by: dict[str, SetBy]


class Timeline(Layer):
    """A state in memory that takes effects in order, and remembers what each one changed.

    It starts from `entities`, laid over `base` if there is one. The base is never written, and
    branches share it, so a large starting state is cheapest there.
    """

    def __init__(
        self,
        domain: Domain | None = None,
        entities: Mapping[str, Entity | None] | None = None,
        base: State | None = None,
    ) -> None:
        self.domain = domain or bind_domain({})
        super().__init__(base or Empty(), self.domain.index, entities)
        self.seq = 0
        self.seqs_by_id: dict[str, int] = {}
        self._start = dict(self.entities)
        self._domains = [(0, self.domain)]
        self._versions: dict[str, list[_Version]] = {}
        self._trusts_base_tallies = True

    def compile(
        self,
        transaction: Transaction,
        *,
        by: str,
        context: CompileContext = CompileContext(),  # noqa: B008 - It is frozen.
    ) -> Verdict:
        """Judge a transaction against the present state, and change nothing."""
        return compile_transaction(self.domain, self, transaction, by=by, context=context)

    def apply(
        self,
        effect: Effect,
        tallies: Mapping[str, Number] | None = None,
        *,
        seq: int | None = None,
        by: str = "",
        id: str | None = None,
        domain: Domain | None = None,
    ) -> None:
        """Take an effect as the next event, whose `seq` may repeat the last but not go back.

        Without the `tallies` that it leaves, all are counted again when next read. A new `domain`
        takes over from here, and does not index the base again.
        """
        self.seq = self.seq + 1 if seq is None else seq
        touched = effect.fold(self.entity)
        self._remember(effect, touched, by)
        if id is not None:
            self.seqs_by_id[id] = self.seq
        self.update(touched, tallies or {})
        if domain:
            self.domain = domain
            self._domains.append((self.seq, domain))
            super().__init__(self.base, domain.index, self.entities)
        if domain or tallies is None:
            self.tallies, self._trusts_base_tallies = {}, False

    def after(self, verdict: Verdict) -> "Timeline":
        """Give a branch that has taken the verdict's effect."""
        branch = self.branch()
        branch.apply(verdict.effect, verdict.tallies)
        return branch

    def branch(self, seq: int | None = None) -> "Timeline":
        """Give an independent copy, of the present or as of an earlier event."""
        seq = self.seq if seq is None else min(seq, self.seq)
        domains = self._domains[: bisect_right(self._domains, seq, key=_SEQ)]
        copy = Timeline(domains[-1][1], self.entities_at(seq), self.base)
        copy.seq, copy._start, copy._domains = seq, self._start, domains
        copy.seqs_by_id = {id: taken for id, taken in self.seqs_by_id.items() if taken <= seq}
        copy._versions = {
            entity_id: versions[: bisect_right(versions, seq, key=_SEQ)]
            for entity_id, versions in self._versions.items()
            if versions[0].seq <= seq
        }
        copy._trusts_base_tallies = self._trusts_base_tallies and seq == self.seq
        copy.tallies = dict(self.tallies) if seq == self.seq else {}
        return copy

    def lookup_at(self, seq: int) -> State:
        """Give an earlier state at no cost. It finds entities by ID only: `branch` can search."""
        return _Lookup(self, seq)

    def entity_at(self, entity_id: str, seq: int) -> Entity | None:
        """Give an entity as an event left it, or None if it did not exist then."""
        if version := self._version(entity_id, seq):
            return version.entity
        return self._start[entity_id] if entity_id in self._start else self.base.entity(entity_id)

    def entities_at(self, seq: int | None = None) -> dict[str, Entity | None]:
        """Give all entities but the base's, oldest first, with None for those that were deleted."""
        if seq is None or seq >= self.seq:
            return dict(self.entities)
        versions = ((i, self._version(i, seq)) for i in self._versions)
        return self._start | {i: version.entity for i, version in versions if version}

    def tally(self, key: str) -> Number | None:
        return super().tally(key) if self._trusts_base_tallies else self.tallies.get(key)

    def set_by(self, entity_id: str, field: str) -> SetBy | None:
        version = self._version(entity_id, self.seq)
        return (version and version.set_by.get(field)) or self.base.set_by(entity_id, field)

    def _version(self, entity_id: str, seq: int) -> _Version | None:
        versions = self._versions.get(entity_id, ())
        count = bisect_right(versions, seq, key=_SEQ)
        return versions[count - 1] if count else None

    def _remember(self, effect: Effect, touched: Mapping[str, Entity | None], by: str) -> None:
        for entity_id, entity in touched.items():
            versions = self._versions.setdefault(entity_id, [])
            if entity_id in effect.creates:
                set_by = dict.fromkeys(effect.creates[entity_id], SetBy(self.seq, by, None))
            else:
                set_by = dict(versions[-1].set_by) if versions else {}
            versions.append(_Version(self.seq, entity, set_by))
        for change in effect.changes:
            latest = self._versions[change.object][-1]
            latest.set_by[change.field] = SetBy(self.seq, by, change.quote)


class _Lookup(Empty):
    def __init__(self, timeline: Timeline, seq: int) -> None:
        self._timeline, self._seq = timeline, seq

    def entity(self, entity_id: str) -> Entity | None:
        return self._timeline.entity_at(entity_id, self._seq)

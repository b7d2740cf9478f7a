"""Every entity as it stood at any event, without a replay for each question."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from canonlog.compiler import Empty, Entity
from canonlog.engine.store import LAST, Event


class Timeline:
    def __init__(self) -> None:
        self._seqs: defaultdict[str, list[int]] = defaultdict(list)
        self._versions: defaultdict[str, list[Entity | None]] = defaultdict(list)

    def take(self, event: Event) -> None:
        for entity_id, entity in event.effect.fold(self.entity).items():
            self._versions[entity_id].append(entity)
            self._seqs[entity_id].append(event.seq)

    def entity(self, entity_id: str, seq: int = LAST) -> Entity | None:
        position = bisect_right(self._seqs.get(entity_id, ()), seq)
        return self._versions[entity_id][position - 1] if position else None

    def ids(self) -> Iterable[str]:
        """All that ever existed, oldest first."""
        return self._seqs.keys()

    def entities(self, seq: int = LAST) -> dict[str, Entity | None]:
        """With None for those that were deleted."""
        return {i: self.entity(i, seq) for i, seqs in self._seqs.items() if seqs[0] <= seq}


class Moment(Empty):
    """A state in which entities can be looked up by ID, and no other way."""

    def __init__(self, timeline: Timeline, seq: int) -> None:
        self._timeline, self._seq = timeline, seq

    def entity(self, entity_id: str) -> Entity | None:  # type: ignore[override]
        return self._timeline.entity(entity_id, self._seq)

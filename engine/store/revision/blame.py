"""Which steps break only because an earlier one did."""

from collections import defaultdict

from canonlog.compiler import ID
from canonlog.engine.store.revision.effects import transplanted
from canonlog.engine.store.revision.timeline import Happening, Timeline, Trial


class AsIf:
    """The history in which every broken step did what it could, in spite of its faults.

    One whose action failed could do nothing, and so does what it did the first time.
    A step that fails in the revised history and passes in this one has no fault of its own.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._broken: list[int] = []
        self._broken_domain: int | None = None
        # The latest broken step that changed each field of each entity.
        self._changers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def take(self, trial: Trial, *, is_broken: bool) -> None:
        timeline, happening = self.timeline, trial.happening
        if trial.was_cut_short and trial.step.recorded:
            effect = transplanted(trial.step.recorded, timeline.domain, timeline.state)
            timeline.take(happening := happening._replace(effect=effect))
        else:
            timeline.take(happening, trial.verdict.tallies)
        if happening.new_domain:
            self._broken_domain = happening.seq if is_broken else None
        if is_broken:
            self._note(happening)

    def culprit(self, failed: Trial, passed: Trial, revised: Timeline) -> int:
        """Of the broken steps whose changes this one read, the latest that a fault points at."""
        faulted = {(error.object, error.field) for error in failed.errors}
        suspects = [
            ((entity_id, name) in faulted, seq)
            for entity_id in passed.read
            for name, seq in self._changers.get(entity_id, {}).items()
            if self._differs(entity_id, name, revised)
        ]
        if self._broken_domain:
            suspects.append((False, self._broken_domain))
        last = failed.step.as_of or failed.step.seq
        in_time = [suspect for suspect in suspects if suspect[1] <= last]
        return max(in_time or [(False, seq) for seq in self._broken if seq <= last])[1]

    def _note(self, happening: Happening) -> None:
        effect = happening.effect
        self._broken.append(happening.seq)
        for entity_id in (*effect.creates, *effect.deletes):
            self._changers[entity_id][ID] = happening.seq
        for change in effect.changes:
            self._changers[change.object][change.field] = happening.seq

    def _differs(self, entity_id: str, name: str, revised: Timeline) -> bool:
        here, there = self.timeline.state.entity(entity_id), revised.state.entity(entity_id)
        if here is None or there is None:
            return here is not there
        return not revised.same(entity_id, name, here.get(name), there.get(name))

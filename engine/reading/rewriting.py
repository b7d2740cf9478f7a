"""The branch on which an edited manuscript is written, with all else that the old branch had."""

from collections import deque
from collections.abc import Iterator, Sequence

from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.reading.alignment import PlannedSection
from canonlog.engine.reading.canon import Canon
from canonlog.engine.reading.corrections import merge_entities
from canonlog.engine.reading.findings import Finding
from canonlog.engine.reading.ingest_plan import IngestPlan
from canonlog.engine.store import (
    Event,
    Ledger,
    event_groups,
    fork_branch,
    note_step,
    repeat_events,
    switch_branch,
    unused_branch_name,
)


class Rewrite:
    """Where a plan's sections go: `ledger` and its `canon`, on a new branch if the past changes.

    That becomes the current branch only once it is whole.
    """

    def __init__(self, plan: IngestPlan) -> None:
        self._plan, self.ledger, self.canon = plan, plan.ledger, plan.canon
        groups = event_groups(plan.ledger.events(plan.start + 1, plan.head))
        self._others = deque(group for group in groups if "ingest" not in group[0].about)
        if plan.start < plan.head:
            with plan.ledger.store.reading():
                name = unused_branch_name(plan.ledger.store, "ingest")
            self.ledger = fork_branch(plan.ledger, name, plan.start)
            # So that, if this run is cut short, the next need not pay for its readings again.
            plan.ledger.note("ingests", {"onto": name})
            self.canon = Canon.load(self.ledger)

    def repeat_before(self, planned: PlannedSection) -> Iterator[Finding]:
        """Repeat the corrections and other events that came before a section. Yields failures."""
        while self._others and self._came_before(self._others[0][0], planned):
            yield from self._repeat(self._others.popleft())

    def finish(self) -> Iterator[Finding]:
        """Repeat the rest, also those added meanwhile, and switch branches. Yields failures."""
        old = self._plan.ledger
        if self.ledger == old:
            return
        for group in (*self._others, *event_groups(old.events(self._plan.head + 1))):
            yield from self._repeat(group)
        note_step(old, old.head().seq, self.ledger, "ingest")
        if Ledger.open(old.store).branch == old.branch:
            switch_branch(old.store, self.ledger.branch)

    def _came_before(self, event: Event, planned: PlannedSection) -> bool:
        """A section that is new follows the events that came before its chapter."""
        earlier, old = planned.earlier, self._plan.canon
        if earlier and earlier.canon is old and earlier.entry.event:
            return event.seq < earlier.entry.event.seq
        read = (e.section.chapter or 0 for e in old.sections if e.event and e.event.seq < event.seq)
        return max(read, default=-1) < (planned.section.chapter or 0)

    def _repeat(self, group: Sequence[Event]) -> Iterator[Finding]:
        event, first = group[0], self.ledger.head().seq + 1
        try:
            # What refers to the two may have changed, so a merge is worked out again.
            if merge := event.about.get("merge"):
                if not (receipt := merge_entities(self.ledger, **merge, by=event.by)).ok:
                    raise RejectedError(receipt.diagnostics[0].message)
            else:
                with self.ledger.writer() as writer:
                    if not (receipt := repeat_events(writer, group)).ok:
                        raise RejectedError(receipt.diagnostics[0].message)
        except (InputError, RejectedError) as error:
            left = f"Event {event.seq} no longer holds, and is only on {self._plan.ledger.branch}"
            yield Finding("not-repeated", f"{left}: {error.message}", severity="warning")
        for repeated in self.ledger.events(first):
            self.canon.take(repeated)

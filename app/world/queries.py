"""The methods of `World` that only read: state, history, the domain, and checks of the rules."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from canonlog.compiler import Domain, Number
from canonlog.engine.store import (
    LAST,
    Difference,
    Event,
    FieldChange,
    Findings,
    Snapshot,
    as_input_error,
    describe_actions,
    diff_points,
    disclosed,
    field_history,
    find_violations,
    known_id,
    split_target,
    take_snapshot,
    totals_where,
)
from canonlog.world.base import At, WorldBase

if TYPE_CHECKING:
    from canonlog.engine.fuzz import FuzzReport, Goal, Sandbox


class QueryMethods(WorldBase):
    """The part of `World` that reads."""

    def state(
        self,
        selector: str | None = None,
        *,
        where: Sequence[str] = (),
        at: At = None,
        limit: int | None = None,
    ) -> Snapshot:
        """Return the entities that fit an ID, name or glob, and every condition of `where`.

        A condition is like `size>=3`. The snapshot counts those past `limit` as `left_out`. Raises
        InputError if a name fits no entity, or several.
        """
        selector = selector and self._named(selector, at)
        return take_snapshot(self._ledger, selector, self._seq(at), where, limit)

    def totals(
        self,
        selector: str | None = None,
        *,
        where: Sequence[str] = (),
        sums: Sequence[str] = (),
        at: At = None,
    ) -> tuple[int, int, dict[str, Number]]:
        """Return the event's number, how many entities `state` would give, and each of `sums`."""
        return totals_where(self._ledger, selector, where, sums, self._seq(at))

    def resolve(self, name: str) -> str:
        """Return the ID that a name or an alias stands for. Raises InputError if there is none."""
        with self._ledger.view() as view, as_input_error():
            return known_id(view.state, name)

    def why(self, entity: str, field: str | None = None, *, at: At = None) -> list[FieldChange]:
        """Return the changes that led to a field's value, or to all of an entity's, oldest first.

        `entity` may also be written `ID.FIELD`. Raises InputError if there is no such entity.
        """
        if field is None:
            entity, field = split_target(self._ledger, entity)
        entity = self._named(entity, at)
        history = field_history(self._ledger, entity, field, self._seq(at))
        if self._ledger.has_manuscript():
            from canonlog.engine.reading import with_chapters

            history = with_chapters(self._ledger, history)
        if not self._ledger.has_book():
            return history
        from canonlog.engine.book import with_beats

        return with_beats(self._ledger, entity, history, self._seq(at))

    def diff(self, since: int | str, until: int | str | None = None) -> Difference:
        """Return what differs between two points, each an event's number, BRANCH or BRANCH@SEQ."""
        return diff_points(self._ledger, str(since), None if until is None else str(until))

    def log(self, first: int = 1, last: int | None = None) -> Iterator[Event]:
        """Yield the events from `first` to `last`, or to the latest."""
        return self._ledger.events(first, LAST if last is None else last)

    def reading(self) -> AbstractContextManager[object]:
        """Make all the reads in a `with` block see one moment, whoever is writing meanwhile."""
        return self._ledger.store.reading()

    def domain(self, *, at: At = None) -> dict[str, Any]:
        """Return the domain as a document, which `evolve` takes back."""
        return deepcopy(self.compiled_domain(at=at).document)

    def compiled_domain(self, *, at: At = None) -> Domain:
        """Return the domain as the compiler holds it. It is shared, and must not be changed."""
        with self._ledger.view(self._seq(at)) as view:
            return view.domain

    def actions(self, *, at: At = None) -> list[dict[str, Any]]:
        """Return the `name`, `description` and `params` of each action."""
        return describe_actions(self._ledger, self._seq(at))

    def triggers(self, *, at: At = None) -> list[dict[str, Any]]:
        """Return the `id` of each trigger, and its `rule` in words."""
        with disclosed(self._ledger, self._seq(at)) as disclosure:
            conditions = (trigger.condition for trigger in disclosure.seen.domain.triggers)
            return [
                {"id": r.id, "rule": r.words} for r in filter(disclosure.shows_rule, conditions)
            ]

    def rules(self, *, at: At = None) -> list[dict[str, Any]]:
        """Return each constraint's `id`, `rule` in words, `severity`, and if it is `enforced`."""
        with disclosed(self._ledger, self._seq(at)) as disclosure:
            rules = list(filter(disclosure.shows_rule, disclosure.seen.domain.rules))
        return [
            {"id": r.id, "rule": r.words, "severity": r.severity, "enforced": r.check is not None}
            for r in rules
        ]

    def audit(self, *, at: At = None) -> Findings:
        """Check the whole state against every constraint that needs no "before"."""
        return find_violations(self._ledger, self._seq(at))

    def fuzz(self, *never: Any, **options: Any) -> "FuzzReport":
        """Search a copy in memory for a way to one of `never`, or of the domain's own claims.

        The options are `seed`, `tries`, `seconds`, `by`, `role` and `on_progress`.
        """
        from canonlog.engine.fuzz import fuzz_world

        return fuzz_world(self._ledger, never, **options)

    def sandbox(
        self, *, by: str | None = None, role: str | None = None
    ) -> tuple["Sandbox", dict["Goal", Any]]:
        """Return a copy in memory to draw transactions from, and the domain's `never` claims."""
        from canonlog.engine.fuzz import sandbox_of

        return sandbox_of(self._ledger, by=[by] if by else [], role=role)

"""Make a branch's projections, with no check and no model: from the log, or from another's."""

from collections.abc import Mapping
from itertools import islice

from canonlog.compiler import ID, Domain, Entity, Number, State, replace_entities
from canonlog.engine.store.log import Branch
from canonlog.engine.store.projections import Projections
from canonlog.engine.store.projector import Projector
from canonlog.engine.store.states import domain_at, past_view, read_events
from canonlog.engine.store.store import Store

_ENTITIES_PER_WRITE = 5000
# To take an event back costs about so many times as much as to replay it.
_COST_OF_GOING_BACK = 4
# Bytes of events that are taken back without a look at the earlier ones, which may be large.
_ALWAYS_TAKEN_BACK = 5000


def project_world(store: Store) -> None:
    """Make every branch's projections again."""
    store.clear_projections()
    for branch in store.log.branches():
        project_branch(store, branch)


def project_branch(store: Store, branch: Branch, source: str | None = None) -> None:
    """Make the projections of a branch that has none.

    `source`, by default its parent, is a branch with the same events up to the fork. Where that is
    the shorter way, its state is shared, and what its later events did is taken back.
    """
    name, seq, source = branch.name, branch.forked_at, source or branch.parent
    if source is None or not _is_worth_sharing(store, source, seq):
        Projector(store, name, domain_at(store, name, 0)).take_all(read_events(store, name))
        return
    store.layers.share(source, name)
    projector = Projector(store, name, domain_at(store, name, seq))
    # Recorded events do not say how they moved the tallies, which are then counted when needed.
    tallies = _tallies(store, source) if store.log.head(name).seq == seq else {}
    projector.state.update({}, tallies)
    _go_back(store, projector, source, seq, is_tallied=bool(tallies))
    projector.take_all(read_events(store, name, seq + 1))


def _is_worth_sharing(store: Store, source: str, seq: int) -> bool:
    """Whether the events after `seq` keep the domain, and are few bytes beside those up to it."""
    latest_domain = store.log.domain_record(source)
    if store.format == 1 or latest_domain is None or latest_domain.seq > seq:
        return False
    earlier, later = store.log.records(source, 1, seq), store.log.records(source, seq + 1)
    lead = _ALWAYS_TAKEN_BACK * _COST_OF_GOING_BACK
    while record := next(later if lead >= 0 else earlier, None):
        lead += len(record.body) * (1 if record.seq <= seq else -_COST_OF_GOING_BACK)
    return lead >= 0


def _tallies(store: Store, branch: str) -> dict[str, Number]:
    """All of a branch's tallies, or none."""
    keys, tally = domain_at(store, branch).totals, store.projections(branch).tally
    kept = {key: value for key in keys if (value := tally(key)) is not None}
    return kept if len(kept) == len(keys) else {}


def _go_back(store: Store, projector: Projector, source: str, seq: int, is_tallied: bool) -> None:
    """Turn the present state of `source`, which `projector` has, into its state at `seq`."""
    created, changed, deleted = _done_after(store, source, seq)
    present, past = store.projections(source), past_view(store, source, seq).state

    def as_it_was(entity_id: str) -> Entity | None:
        if entity_id in created:
            return None
        if entity_id in deleted:
            return past.entity(entity_id)
        return _with_past_fields(present, entity_id, changed[entity_id], seq)

    touched = iter(sorted({*created, *changed, *deleted}))
    while page := {i: as_it_was(i) for i in islice(touched, _ENTITIES_PER_WRITE)}:
        state = projector.state
        state.update(page, _moved(projector.domain, state, page) if is_tallied else {})
        projector.flush(uncreated=[i for i in page if i in created])


def _moved(domain: Domain, state: State, new: Mapping[str, Entity | None]) -> dict[str, Number]:
    """The tallies that move when some entities are replaced."""
    touches = {
        (i, name): ()
        for i, entity in new.items()
        for name in (ID, *(entity or ()), *(state.entity(i) or ()))
    }
    return replace_entities(domain, state, new, touches).tallies


def _done_after(
    store: Store, branch: str, seq: int
) -> tuple[set[str], dict[str, set[str]], set[str]]:
    """The entities that later events created, the fields that they changed, and the deleted."""
    created, changed, deleted = set[str](), dict[str, set[str]](), set[str]()
    for effect in (event.effect for event in read_events(store, branch, seq + 1)):
        created.update(effect.creates)
        deleted.update(effect.deletes)
        for change in effect.changes:
            changed.setdefault(change.object, set()).add(change.field)
    return created, changed, deleted


def _with_past_fields(present: Projections, entity_id: str, names: set[str], seq: int) -> Entity:
    """The history tells a field that was null from one that was not there, as an effect cannot."""
    entity = dict(present.entity(entity_id) or {})
    for name in names:
        if earlier := present.field_at(entity_id, name, seq):
            entity |= earlier
        else:
            entity.pop(name, None)
    return entity

"""Put a world's entities in the order in which a task needs them."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from canonlog.compiler import Domain, State, members, reference_key
from canonlog.engine.llm.context.search import described_in
from canonlog.engine.llm.context.viewpoint import Viewpoint
from canonlog.engine.text import hinted_at, named_in

# These keep the cost of a context independent of the size of the world.
_SEARCHED_PER_TYPE = 1000
_REFERRERS_PER_ENTITY = 25
_BYSTANDERS_PER_TYPE = 15


def by_relevance(
    task: str,
    domain: Domain,
    viewpoint: Viewpoint,
    recent: Iterable[str] = (),
    populous: Iterable[str] = (),
) -> tuple[Iterator[str], Iterator[str]]:
    """Ranks the entities concerned, and then the bystanders.

    Concerned are those named or described, what they refer to, and what refers to them.
    """
    state = viewpoint.state
    prefixes = [f"{name}:" for name in domain.schema.types] or [""]
    by_type = [list(islice(state.ids(prefix), _SEARCHED_PER_TYPE)) for prefix in prefixes]
    searched = {i: state.entity(i) or {} for i in chain(*by_type) if viewpoint.sees(i)}

    outright = named_in(task, state)
    described = described_in(task, state, populous, outright)
    wanted = [*members(viewpoint.viewer), *outright, *described, *hinted_at(task, searched)]
    named = list(filter(viewpoint.sees, dict.fromkeys(wanted)))
    targets = _targets(named, viewpoint)
    concerned = chain(named, targets, _referrers(named, state))
    bystanders = chain(
        recent,
        _targets(targets, viewpoint),
        (entity_id for rule in domain.rules for entity_id in sorted(rule.named_ids)),
        _referrers(targets, state),
        *(ids for ids in sorted(by_type, key=len) if len(ids) <= _BYSTANDERS_PER_TYPE),
        *(ids[:_BYSTANDERS_PER_TYPE] for ids in by_type if not named),
    )
    seen: set[str] = set()
    return _unseen(concerned, seen, viewpoint), _unseen(bystanders, seen, viewpoint)


def _unseen(entity_ids: Iterable[str], seen: set[str], viewpoint: Viewpoint) -> Iterator[str]:
    for entity_id in entity_ids:
        if entity_id not in seen and viewpoint.sees(entity_id):
            seen.add(entity_id)
            if viewpoint.state.entity(entity_id) is not None:
                yield entity_id


def _targets(entity_ids: list[str], viewpoint: Viewpoint) -> list[str]:
    return [
        target
        for entity_id in entity_ids
        for name, value in viewpoint.entity(entity_id).items()
        if (field := viewpoint.schema.field(entity_id, name)) and field.kind in ("ref", "any")
        for target in members(value)
        if isinstance(target, str) and viewpoint.state.entity(target) is not None
    ]


def _referrers(entity_ids: list[str], state: State) -> Iterator[str]:
    """Of an entity that very many refer to, no few would tell the model anything."""
    for entity_id in entity_ids:
        found = list(islice(state.find(reference_key(entity_id)), _REFERRERS_PER_ENTITY + 1))
        if len(found) <= _REFERRERS_PER_ENTITY:
            yield from found

"""Cut a sequence that meets a goal down to the fewest edits, one to a move where it can be."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from random import Random

from canonlog.compiler import Field, Value, add, exact, is_number, members, type_of
from canonlog.engine.fuzz.experience import traits
from canonlog.engine.fuzz.goals import Goal
from canonlog.engine.fuzz.moves import Edits, MoveEdit, SearchMove, Trail
from canonlog.engine.fuzz.sandbox import Sandbox, TriedMove

_MAX_ATTEMPTS = 20_000
_MAX_PEERS = 100


def trail_size(trail: Trail) -> tuple[int, int, int]:
    """Rank moves by their edits, then edits that share a move, then callers and arguments."""
    state_edits = sum(len(move.state_edits) for move in trail)
    shared = sum(abs(len(move.state_edits) - 1) for move in trail)
    edits = [edit for move in trail for edit in move.edits]
    arguments = sum(1 + len(members(value)) for e in edits for value in e.arguments.values())
    return state_edits, shared, len(edits) + arguments


def shrink(sandbox: Sandbox, goal: Goal, trail: Trail) -> Trail:
    """Give the smallest sequence found that still meets the goal."""
    known: dict[tuple[int, SearchMove], tuple[TriedMove, bool]] = {}

    def replay(moves: Trail) -> Trail:
        """Up to where the goal is met, if it is. One move that is now rejected is passed over."""
        position, rejections = sandbox.start, 0
        for move in moves:
            if rejections > 1 or (position.trail and len(known) >= _MAX_ATTEMPTS):
                break
            # A known trial keeps its position alive, so the position's `id` cannot be reused.
            if (key := (id(position), move)) not in known:
                trial = sandbox.attempt(position, move)
                known[key] = trial, trial.verdict.ok and goal.is_met_by(trial)
            trial, is_met = known[key]
            if is_met:
                return trial.result.trail
            if trial.verdict.ok:
                position = trial.result
            else:
                rejections += 1
        return ()

    best = replay(trail)
    while len(known) < _MAX_ATTEMPTS:
        runs = filter(None, map(replay, _simpler(sandbox, best)))
        if not (better := next((run for run in runs if trail_size(run) < trail_size(best)), None)):
            break
        best = better
    return best


def _simpler(sandbox: Sandbox, trail: Trail) -> Iterator[Trail]:
    for length in (*range(len(trail) - 1, 1, -1), 1):
        for start in range(len(trail) - length + 1):
            yield trail[:start] + trail[start + length :]
    yield from _without_one_thing(trail)
    for index, move in enumerate(trail):
        for variant in _variants(move):
            yield trail[:index] + variant + trail[index + 1 :]
    for first, second in combinations(range(len(trail)), 2):
        yield trail[:first] + trail[first + 1 : second] + trail[second + 1 :]
    for first, second in combinations(range(len(trail)), 2):
        merged, between = _merged(sandbox, trail[first], trail[second]), trail[first + 1 : second]
        if len(merged.state_edits) < len(trail[first].state_edits) + len(trail[second].state_edits):
            yield (*trail[:first], *between, merged, *trail[second + 1 :])
            yield (*trail[:first], merged, *between, *trail[second + 1 :])
    yield from _with_head_start(sandbox, trail)


def _merged(sandbox: Sandbox, first: SearchMove, second: SearchMove) -> SearchMove:
    """Two moves as one. Two calls of an action become one, with their amounts and lists added."""
    one, other = first.call, second.call
    if not (one and other and one.object == other.object):
        return first.amended(second.edits)
    params, earlier = sandbox.actions[one.object].params, one.arguments
    both = {
        name: _added(sandbox, params[name], earlier.get(name), later)
        for name, later in other.arguments.items()
    }
    call = MoveEdit.call(other.object, both)
    return SearchMove(tuple(call if edit == other else edit for edit in second.edits))


def _added(sandbox: Sandbox, param: Field, earlier: Value, later: Value) -> Value:
    if param.is_many:
        return [*members(earlier), *members(later)]
    a, b = param.load(earlier), param.load(later)
    sums = [add(exact(a), exact(b))] if is_number(a) and is_number(b) else []
    return next(iter(sandbox.pool.fitted(param, sums, sandbox.start.state)), later)


def _with_head_start(sandbox: Sandbox, trail: Trail) -> Iterator[Trail]:
    """Without its first moves, and about another entity, which may be where those led already."""
    named = (value for move in trail[1:] for edit in move.state_edits for value in edit.named)
    for old in dict.fromkeys(named):
        # Where it is changed, where it is given as a value, or both.
        for new, places in product(_peers(sandbox, old), ((True, False), (True,), (False,))):
            moved = [
                SearchMove(
                    tuple(e.renamed(old, new) if (e.object == old) in places else e for e in edits)
                )
                for edits in (move.edits for move in trail)
            ]
            yield from (tuple(moved[start:]) for start in range(1, len(trail)))


def _peers(sandbox: Sandbox, entity_id: str) -> list[str]:
    """One entity of each sort that its type has, and if possible a near one."""
    (state, links, _), kind = sandbox.start, type_of(entity_id)
    ids = [*islice(state.ids(f"{kind}:"), _MAX_PEERS), *links.nearest(entity_id, [kind], Random(0))]
    return list({traits(state, peer): peer for peer in ids if peer != entity_id}.values())


def _without_one_thing(trail: Trail) -> Iterator[Trail]:
    """With all that concerns one entity, or one field of it, taken out."""
    edits = [edit for move in trail for edit in move.state_edits]
    groups = [{e for e in edits if edit.object in (e.object, e.value)} for edit in edits]
    groups += [{e for e in edits if e[1:3] == edit[1:3]} for edit in edits]
    for group in dict.fromkeys(map(frozenset, groups)):
        kept = (tuple(edit for edit in move.edits if edit not in group) for move in trail)
        yield tuple(SearchMove(edits) for edits in kept if edits)


def _variants(move: SearchMove) -> Iterator[Trail]:
    """With one edit fewer, with plainer arguments, or split in two."""
    edits, state_edits = move.edits, move.state_edits
    for index, edit in enumerate(edits):
        for instead in ((), *((call,) for call in _plainer_calls(edit))):
            yield (SearchMove(edits[:index] + instead + edits[index + 1 :]),)
    caller = edits[: len(edits) - len(state_edits)]
    parts: list[Edits] = [state_edits[:cut] for cut in range(1, len(state_edits))]
    parts += [(edit,) for edit in state_edits[1:]]
    for first in parts:
        rest = tuple(edit for edit in state_edits if edit not in first)
        yield SearchMove(caller + first), SearchMove(caller + rest)


def _plainer_calls(call: MoveEdit) -> Iterator[MoveEdit]:
    """Without an argument, or without one member of a list, or of all lists side by side."""
    arguments = call.arguments
    yield from (MoveEdit.call(call.object, arguments | {name: None}) for name in arguments)
    lists = {name: value for name, value in arguments.items() if isinstance(value, list)}
    for index in range(max(map(len, lists.values()), default=0)):
        cut = {name: value[:index] + value[index + 1 :] for name, value in lists.items()}
        for part in (cut, *({name: value} for name, value in cut.items())):
            yield MoveEdit.call(call.object, arguments | part)

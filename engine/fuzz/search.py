"""The search: share the tries between calls and raw changes, aim them, and report the holes."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, takewhile
from random import Random
from typing import Any

from canonlog.compiler import Action, Diagnostic, Effect, Fault, Glob, Rule, Scope, type_of
from canonlog.engine.errors import InputError
from canonlog.engine.fuzz.call_walk import CallWalk
from canonlog.engine.fuzz.coverage import Coverage
from canonlog.engine.fuzz.directed_walk import DirectedWalk, EditSuccessRates
from canonlog.engine.fuzz.experience import Experience
from canonlog.engine.fuzz.goals import Goal, Subgoal, is_about_a_creation, sandbox_of
from canonlog.engine.fuzz.moves import EditGenerator, Trail
from canonlog.engine.fuzz.sandbox import Position, Sandbox, TriedMove
from canonlog.engine.fuzz.shrink import shrink, trail_size
from canonlog.engine.store import Ledger

DEFAULT_TRIES = 3_000
DEFAULT_SECONDS = 60.0


@dataclass(frozen=True)
class Hole:
    """A claim that the rules do not uphold. With no transactions, it is broken already."""

    claim: Any
    transactions: tuple[dict[str, Any], ...]
    # For each transaction, who must submit it and what it does.
    by: tuple[str, ...]
    effects: tuple[Effect, ...]
    role: str | None = None

    def to_json(self) -> dict[str, Any]:
        """Give it as `--json` prints it."""
        return {
            "claim": self.claim,
            "counterexample": list(self.transactions),
            "by": list(self.by),
            "role": self.role,
            "rolls": [[roll.to_json() for roll in effect.rolls] for effect in self.effects],
        }


@dataclass(frozen=True)
class FuzzReport:
    """What a search found. `ok` means no hole in `tries` tries, and is never a proof."""

    holes: tuple[Hole, ...]
    diagnostics: tuple[Diagnostic, ...]
    claims: int
    seed: int
    tries: int
    accepted: int
    is_out_of_time: bool
    # For each action that was in play, its `tries` and how many were `accepted`.
    actions: Mapping[str, Mapping[str, int]]

    @property
    def ok(self) -> bool:
        return not self.holes

    @property
    def counterexample(self) -> list[dict[str, Any]]:
        """The transactions of the first hole."""
        return list(self.holes[0].transactions) if self.holes else []

    def to_json(self) -> dict[str, Any]:
        """Give it as `--json` prints it."""
        return {
            "ok": self.ok,
            "counterexample": self.counterexample,
            "holes": [hole.to_json() for hole in self.holes],
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
            "claims": self.claims,
            "seed": self.seed,
            "tries": self.tries,
            "accepted": self.accepted,
            "out_of_time": self.is_out_of_time,
            "actions": self.actions,
        }


# Most walks are short, since a fresh start is the cure for a bad choice. Some must be long.
_WALK_TRIES = (30, 60, 30, 120, 30, 60, 400)
_CALL_TRIES = 60
# The shares of walks of calls that follow up every call, and that begin where another got to.
_PERSISTENT = 0.03
_DEEP_STARTS = 0.1
# The share of a role's walks of raw changes that keep to what is near the caller.
_NEAR_THE_CALLER = 0.8
_WANDER_TRIES = 25
_GAPS_PER_TURN = 10
_TRIES_FOR_SHORTER = 500
_MAX_TRAIL = 200
_MAX_CHECKPOINTS = 2_000


def fuzz_world(
    ledger: Ledger,
    never: Sequence[Any] = (),
    *,
    seed: int = 0,
    tries: int = DEFAULT_TRIES,
    seconds: float = DEFAULT_SECONDS,
    by: str | Sequence[str] = (),
    role: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> FuzzReport:
    """Search a copy of a world for ways to break `never`, and the domain's own claims.

    With a `role` and no `by`, it chooses the callers. The same seed gives the same report, unless
    time runs out.
    """
    if tries < 1 or not seconds > 0:
        raise InputError("tries and seconds must be more than 0")
    sandbox, claims = sandbox_of(ledger, never, [by] if isinstance(by, str) else by, role)
    try:
        deadline = time.monotonic() + seconds
        search = _Search(sandbox, list(claims), len(never), Random(seed), tries, deadline)
        for walk in takewhile(lambda _: not search.is_over, search.walks()):
            walk()
            on_progress(search.tries, search.limit)
    except Fault as fault:
        raise InputError(f"a claim or a rule cannot be worked out: {fault.message}") from None
    holes = (
        _hole(sandbox, text, search.found[g]) for g, text in claims.items() if g in search.found
    )
    return FuzzReport(
        tuple(holes),
        tuple(search.coverage.warnings(search.tries)),
        claims=len(claims),
        seed=seed,
        tries=search.tries,
        accepted=search.accepted,
        is_out_of_time=search.tries < search.limit,
        actions={
            name: {"tries": record.tries, "accepted": record.accepted}
            for name, record in search.coverage.actions.items()
        },
    )


def _hole(sandbox: Sandbox, claim: Any, trail: Trail) -> Hole:
    position, by, effects = sandbox.start, [], []
    for move in trail:
        trial = sandbox.attempt(position, move)
        position = trial.result
        by.append(trial.caller["$by"])
        effects.append(trial.verdict.effect)
    return Hole(claim, tuple(map(sandbox.document, trail)), tuple(by), tuple(effects), sandbox.role)


def _bearing_on(parts: Sequence[Rule], actions: list[Action]) -> list[Action]:
    """Those that write what a claim reads. The others may still get there through a trigger."""
    read = {watch.field for part in parts for watch in part.reads}
    types = {type_of(part.subject.pattern) for part in parts if part.subject}
    return [
        action
        for action in actions
        if any(name in read for _, name, _ in action.assigns)
        or types & (action.creates | action.deletes)
    ]


class _Search:
    def __init__(
        self,
        sandbox: Sandbox,
        claims: list[Goal],
        asked: int,
        random: Random,
        limit: int,
        deadline: float,
    ) -> None:
        """The first `asked` claims were given for this search, and the rest are the domain's."""
        self._sandbox, self._claims, self._random = sandbox, claims, random
        self._asked = claims[:asked]
        self.limit, self._deadline = limit, deadline
        self.tries = self.accepted = 0
        self.coverage = Coverage(sandbox, [part for claim in claims for part in claim.parts])
        self.found: dict[Goal, Trail] = {}
        self._success = EditSuccessRates()
        self._picked: Counter[object] = Counter()
        # Positions at which something was done for the first time: later walks may start there.
        self._checkpoints = [sandbox.start]
        self._seen: set[object] = set()
        self._walk: DirectedWalk | CallWalk = DirectedWalk(sandbox, sandbox.start, random, 0)
        # The claim that a walk of raw changes is after. It goes on past any other that it breaks.
        self._pursued: Goal | None = None
        self._experience = Experience()
        at_start = Scope.of(sandbox.domain.schema, sandbox.start.state)
        for claim in claims:
            if all(part.reads_state_alone for part in claim.parts) and claim.is_met_in(at_start):
                self._record(claim, ())

    @property
    def is_over(self) -> bool:
        return self.tries >= self.limit or time.monotonic() > self._deadline

    def walks(self) -> Iterator[Callable[[], None]]:
        """Where there are both, raw changes get most tries, as they can do all that calls can."""
        records = self.coverage.actions.values()
        possible = [record.action for record in records if not record.impossible]
        shares = {self._edit_walks(): 3} if self._sandbox.may_edit else {}
        shares |= {self._call_walks(possible): 1} if possible else {}
        spent = dict.fromkeys(shares, 0.0)
        while spent:
            kind, tries_before = min(spent, key=spent.__getitem__), self.tries
            if (walk := next(kind, None)) is None:
                return
            self._pursued = None
            yield walk
            spent[kind] += (self.tries - tries_before) / shares[kind]

    def _open_claims(self) -> list[Goal]:
        """A claim that is broken is pursued again, for a shorter way to break it."""
        return [c for c in self._claims if c not in self.found or len(self.found[c]) > 1]

    def _turns(self) -> list[Goal]:
        """One round of the open claims. Those that were asked about get every other turn."""
        asked = [claim for claim in self._open_claims() if claim in self._asked]
        others = [claim for claim in self._open_claims() if claim not in self._asked]
        pairs = islice(zip(cycle(asked), cycle(others)), max(len(asked), len(others)))
        return [claim for pair in pairs for claim in pair] or asked or others

    def _call_walks(self, actions: list[Action]) -> Iterator[Callable[[], None]]:
        favoured = {claim: _bearing_on(claim.parts, actions) for claim in self._claims}
        for _ in range(self.limit):
            for claim in self._turns():
                yield partial(self._play, actions, favoured[claim], claim)
            unreached = [a for a in actions if not self.coverage.actions[a.name].accepted]
            yield partial(self._play, actions, unreached)

    def _play(
        self, actions: list[Action], favoured: list[Action], claim: Goal | None = None
    ) -> None:
        is_persistent = self._random.random() < _PERSISTENT
        start = self._start(is_fresh=claim in self.found or self._random.random() > _DEEP_STARTS)
        parts = claim.parts if claim else ()
        aims = [
            Subgoal(part.fulfilment, self._subject(part, start, by_calls=True)) for part in parts
        ]
        tries = min(_CALL_TRIES, self.limit - self.tries)
        self._walk = walk = CallWalk(
            self._sandbox,
            self._random,
            tries,
            self._experience,
            self._note,
            self._open_claims(),
            aims,
            self._named(parts),
            is_persistent,
        )
        walk.play(start, actions, favoured)

    def _edit_walks(self) -> Iterator[Callable[[], None]]:
        for turn in range(self.limit):
            tries = _WALK_TRIES[turn % len(_WALK_TRIES)]
            gaps = self.coverage.goals()
            for claim in self._turns():
                yield partial(self._pursue, claim, tries)
            for gap in self._random.sample(gaps, min(len(gaps), _GAPS_PER_TURN)):
                yield partial(self._pursue, gap, tries // 4)
            yield self._wander

    def _start(self, *, is_fresh: bool) -> Position:
        # Of two checkpoints the later, which tends to lie deeper.
        place = 0 if is_fresh else max(self._random.choices(range(len(self._checkpoints)), k=2))
        return self._checkpoints[place]

    def _begin(self, tries: int, *, is_fresh: bool) -> DirectedWalk:
        start, tries = self._start(is_fresh=is_fresh), min(tries, self.limit - self.tries)
        self._walk = DirectedWalk(
            self._sandbox, start, self._random, tries, self._success, self._note
        )
        return self._walk

    def _pursue(self, goal: Goal, tries: int) -> None:
        walk = self._begin(tries, is_fresh=goal in self.found or self._random.random() < 0.5)
        self._pursued = goal if goal in self._claims else None
        subjects = [self._subject(part, walk.position) for part in goal.parts]
        sandbox, links, random = self._sandbox, walk.position.links, self._random
        if not sandbox.role:
            walk.reach(goal, subjects)
            return
        first = next(filter(None, [*self._named(goal.parts), *subjects]), None)
        walk.by = by = sandbox.callers.near(first, links, random)
        # A role sees little but its caller's own, which chance would never draw from a large world.
        is_near = random.random() < _NEAR_THE_CALLER
        with sandbox.pool.keeping_to(lambda t: links.around(by, [t], random) if is_near else []):
            walk.reach(goal, [self._subject(part, walk.position) for part in goal.parts])

    def _named(self, parts: Sequence[Rule]) -> list[str]:
        """In a random order, since the caller is one who has to do with the first."""
        named = sorted({entity_id for part in parts for entity_id in part.named_ids})
        return self._random.sample(named, len(named))

    def _subject(self, part: Rule, position: Position, *, by_calls: bool = False) -> str | None:
        """One that is near to passing, and has not been tried much."""
        if part.subject is None:
            return None
        pool, state, glob = self._sandbox.pool, position.state, part.subject
        scope = Scope.of(self._sandbox.domain.schema, state)

        def cost(subject: str) -> float:
            distance = Subgoal(part.fulfilment, subject).distance(scope)
            luck = self._random.random() * (0.01 if by_calls else 1)
            return (1 + distance) * (self._picked[part.id, subject] + luck + 0.5)

        options = pool.existing(glob, state, self._random)
        if by_calls:
            options = self._within_reach(glob, position) or options
            # What looks nearest may be past changing, so as often as not it is any.
            options = self._random.sample(options, min(len(options), self._random.choice([1, 8])))
        elif is_about_a_creation(part):
            options = pool.unused(glob, state) or options
        else:
            options += pool.unused(glob, state)
        subject = min(options, key=cost, default=glob.pattern)
        self._picked[part.id, subject] += 1
        return subject

    def _within_reach(self, glob: Glob, position: Position) -> list[str]:
        """In a large world, a caller who is given mostly has to do with what is near."""
        callers = self._sandbox.callers
        if callers.types or self._random.random() < 0.25:
            return []
        caller, types = self._random.choice(callers.names), [type_of(glob.pattern)]
        return list(filter(glob.matches, position.links.around(caller, types, self._random)))

    def _wander(self) -> None:
        walk = self._begin(_WANDER_TRIES, is_fresh=self._random.random() < 0.25)
        while walk.tries > 0:
            generator = EditGenerator(self._sandbox.pool, walk.position.state, self._random)
            walk.make(generator.any_move(), depth=1)

    def _note(self, trial: TriedMove) -> None:
        self.tries += 1
        self.coverage.note(trial)
        if trial.verdict.ok:
            self.accepted += 1
            self._note_progress(trial)
        if self.is_over or len(trial.origin.trail) >= _MAX_TRAIL:
            self._walk.tries = 0

    def _note_progress(self, trial: TriedMove) -> None:
        # No way is shorter than one edit, so a claim that fell to one is not looked at again.
        settled = [claim for claim, trail in self.found.items() if trail_size(trail)[0] <= 1]
        met = [claim for claim in self._claims if claim not in settled and claim.is_met_by(trial)]
        for claim in met:
            trail, best = trial.result.trail, self.found.get(claim)
            # Shrinking is dear, so a sequence far longer than the best is not worth it.
            if best is None or trail_size(trail)[0] <= 2 * trail_size(best)[0]:
                self._record(claim, shrink(self._sandbox, claim, trail))
        edits = trial.move.state_edits
        if met and self._pursued in (None, *met):
            self._walk.tries = 0
        elif (
            not met
            and not self._seen.issuperset(edits)
            and len(self._checkpoints) < _MAX_CHECKPOINTS
        ):
            self._seen.update(edits)
            self._checkpoints.append(trial.result)

    def _record(self, claim: Goal, trail: Trail) -> None:
        if claim not in self.found or trail_size(trail) < trail_size(self.found[claim]):
            self.found[claim] = trail
        if len(self.found) == len(self._claims):
            self.limit = min(self.limit, self.tries + _TRIES_FOR_SHORTER)

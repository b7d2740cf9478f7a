"""`World.game`: a world played as a game. It is imported only when it is first used."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from canonlog.compiler import Action, members, show, suggest
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Model
from canonlog.engine.play import (
    DEFAULT_ATTEMPTS,
    GAME_BUDGET,
    MAX_ATTEMPTS,
    Perception,
    RefereeAnswer,
    Scene,
    Sighting,
    Turn,
    TurnTaker,
    answer_of,
    greet,
    play_settings,
    typed_calls,
)
from canonlog.world.base import PathLike

if TYPE_CHECKING:
    from canonlog.world import World

OnText = Callable[[str], None] | None


class Look(NamedTuple):
    """The place that the player is in, if any, and who and what is seen there."""

    place: Sighting | None
    here: list[Sighting]


class Inventory(NamedTuple):
    """How the player stands, and what they carry."""

    player: Sighting
    carried: list[Sighting]


class Recap(NamedTuple):
    """The story so far: quests and the time, secrets learned, the last scene, any ending."""

    journal: list[Sighting]
    learned: list[str]
    scene: str | None
    ending: str | None


class Game:
    """A world as one character plays it. Nothing that it returns is more than they perceive.

    A turn is one event, or none. `on_text` is given all of a turn's prose so far, as it is written.
    A turn raises ModelError if the endpoint fails, and InputError once the story is over.
    """

    def __init__(
        self,
        world: "World",
        player: str | None,
        connect: Callable[[], Model],
        budget: int | None,
        attempts: int | None,
        by: str | None,
    ) -> None:
        self._world, self._connect, self._by = world, connect, by
        self._budget = GAME_BUDGET if budget is None else budget
        self._attempts = DEFAULT_ATTEMPTS if attempts is None else attempts
        if not 1 <= self._attempts <= MAX_ATTEMPTS:
            raise InputError(f"attempts must be from 1 to {MAX_ATTEMPTS}")
        with world._ledger.view() as view:
            self._settings = play_settings(view.domain)
        if view.domain.roles and not view.domain.spec.play:
            raise InputError("a referee may do anything, so a domain with roles needs a `play` key")
        if not (player := player or self._settings.player):
            raise InputError("nobody is played: give --player, or `play.player` in the domain")
        self.player = world.resolve(player)
        if budget is not None:  # One that would fail every turn is refused before the first.
            self._taker().referee_request("Wait.")

    @property
    def has_begun(self) -> bool:
        """Whether any scene has been told to the player."""
        return bool(self._scenes())

    @property
    def has_opening(self) -> bool:
        """Whether the domain has an opening scene for the player, which needs no model."""
        return bool(self._settings.opening) and self.player == self._settings.player

    @property
    def actions(self) -> dict[str, Action]:
        """The actions that the player may type."""
        with self._world._ledger.view() as view:
            return self._settings.actions(view.domain, for_referee=False)

    def begin(self, *, on_text: OnText = None) -> Turn:
        """Tell the opening scene: the domain's own, or a card's greeting, or the narrator's."""
        if self.has_opening:
            return self._taker().open_with(str(self._settings.opening).strip())
        if greeting := self.greet():
            return greeting
        model = self._connect()
        return self._taker(model, on_text).tell(model, "", RefereeAnswer())

    def greet(self) -> Turn | None:
        """Have the next card's character meet the player, with no model. None if none is due."""
        world = self._world
        return greet(world._ledger, world._memory(), self.player, self._by or "user")

    def turn(self, instruction: str, *, on_text: OnText = None) -> Turn:
        """Play a turn from what the player says or tries, in their own words."""
        model = self._connect()
        return self._taker(model, on_text).play(model, instruction)

    def act(self, typed: str) -> Turn:
        """Play a turn from an action such as "give key Mei", with no model."""
        name, _, rest = typed.strip().partition(" ")
        if name not in (actions := self.actions):
            raise InputError(f"there is no action {show(name)}: {suggest(name, actions)}")
        with self._perception() as view:
            entities = view.copy(view.near(rest)).entities
        return self._taker().act(typed_calls(actions[name], rest, entities, self.player), typed)

    def retry(self, instruction: str | None = None, *, on_text: OnText = None) -> Turn:
        """Tell the last turn again in other words, or play another in its place, with its dice.

        The world goes on from a new branch. If the new turn fails, it stays where it was.
        """
        world = self._world
        last = world._ledger.event(world.seq)
        if (answer := answer_of(last)) is None or last.about["viewpoint"] != self.player:
            raise InputError("there is nothing to retry: the last event is not this player's turn")
        model, branch, turn = self._connect(), world.branch, None
        world.undo()
        try:
            taker = self._taker(model, on_text)
            if instruction:
                turn = taker.play(model, instruction)
            else:
                earlier = (last.transaction or {})["text"]
                turn = taker.tell(model, last.about["instruction"], answer, earlier)
            return turn
        finally:
            if not (turn and turn.ok):
                world.switch(branch)

    def look(self) -> Look:
        """Describe where the player is."""
        with self._perception() as view:
            place = view.describe(view.place) if view.place else None
            return Look(place, list(map(view.describe, view.here)))

    def inventory(self) -> Inventory:
        """Describe the player and what they carry."""
        with self._perception() as view:
            return Inventory(view.describe(self.player), list(map(view.describe, view.carried)))

    def recap(self) -> Recap:
        """Sum up the story so far, with no model."""
        last = self._scenes()[-1:]
        with self._perception() as view:
            journal = list(map(view.describe, view.journal))
            return Recap(journal, view.knowledge, last[0].text if last else None, view.ending)

    def names(self) -> list[str]:
        """List the names of all that is near the player, for completion."""
        with self._perception() as view:
            near = view.near()
            return [view.name(i) for i in [*near, *view.targets(members(view.place))]]

    def export(self, path: PathLike, *, force: bool = False) -> int:
        """Write the player's scenes as .md, .epub or .docx, and return how many there are."""
        from canonlog.engine.book import export_story

        texts = [scene.text for scene in self._scenes()]
        with self._perception() as view:
            title, ending = view.domain.spec.name, view.ending
        identity = self._world._ledger.event(1).hash
        export_story(title, [*texts, *members(ending)], identity, Path(path), force=force)
        return len(texts)

    def _scenes(self) -> Sequence[Scene]:
        memory = self._world._memory()
        memory.catch_up(self._world._ledger)
        return memory.scenes(self.player)

    def _taker(self, model: Model | None = None, on_text: OnText = None) -> TurnTaker:
        by = self._by or (f"model:{model.name}" if model else "user")
        world, limits = self._world, (self._budget, self._attempts)
        return TurnTaker(world._ledger, world._memory(), self.player, by, *limits, on_text)

    @contextmanager
    def _perception(self) -> Iterator[Perception]:
        with self._world._ledger.view() as (_, domain, state):
            yield Perception(domain, state, self.player)

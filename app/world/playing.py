"""The methods of `World` that start a game. `game.py` has what is done in one."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, cast

from canonlog.world.base import WorldBase

if TYPE_CHECKING:
    from canonlog.world import World
    from canonlog.world.game import Game


class GameMethods(WorldBase):
    """The part of `World` for games. A model is chosen as for `do`, and connected at first use."""

    @property
    def is_game(self) -> bool:
        """Whether the domain has a `play` section."""
        with self._ledger.view() as view:
            return bool(view.domain.spec.play)

    def game(
        self,
        player: str | None = None,
        *,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
        budget: int | None = None,
        attempts: int | None = None,
        by: str | None = None,
    ) -> Game:
        """Return this world as a game for a character, by default the domain's `play.player`.

        No request of a turn's referee or narrator passes `budget`, which is 6,000 tokens.
        """
        from canonlog.world.game import Game

        connect = partial(self._model, model, base_url, timeout)
        return Game(cast("World", self), player, connect, budget, attempts, by)

    def design(
        self,
        premise: str,
        *,
        model: str | None = None,
        base_url: str | None = None,
        timeout: float | None = None,
    ) -> dict[str, Any]:
        """Have a model write a cast for this world's domain, and return a domain for `create`.

        Raises RejectedError if no cast that it gives keeps the rules.
        """
        from canonlog.engine.play import design_world

        with self._ledger.view() as view:
            domain = view.domain
        return design_world(self._model(model, base_url, timeout), domain, premise)

"""The methods of `World` that start a game or bring it lore. `game.py` has the playing."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from canonlog.engine.errors import InputError
from canonlog.world.base import PathLike, WorldBase

if TYPE_CHECKING:
    from canonlog.engine.play import LoreReport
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

    def import_lore(self, *files: PathLike, **options: Any) -> LoreReport:
        """Load character cards and lorebooks, all or nothing.

        The options are `player`, `greeting`, `overwrite`, `dry_run` and `by`. Raises InputError for
        a file that cannot be used, and RejectedError if the world's rules refuse it.
        """
        from canonlog.engine.play import LoreOptions, import_lore

        return import_lore(self._ledger, list(map(Path, files)), LoreOptions(**options))

    def export_lorebook(
        self, path: PathLike, *, viewpoint: str | None = None, force: bool = False
    ) -> int:
        """Write what a character, by default the player, now knows. Return the number of entries.

        Without `force`, raises InputError rather than replace a file that canonlog did not write.
        """
        from canonlog.engine.play import export_lorebook

        with self._ledger.view() as view:
            spec = view.domain.spec
        if spec.roles and not spec.play.get("role"):
            raise InputError("in a domain with roles, `play.role` must say what a character sees")
        if not (viewpoint := viewpoint or spec.play.get("player")):
            raise InputError("a lorebook is what somebody knows: name them with --as")
        character = cast("World", self).resolve(viewpoint)
        return export_lorebook(self._ledger, self._memory(), character, Path(path), force=force)


def import_new_game(path: PathLike, *files: PathLike, **options: Any) -> LoreReport:
    """Create an `adventure` world from cards and lorebooks. If that fails, no world is left."""
    from canonlog.engine.play import LoreOptions, import_lore

    return import_lore(path, list(map(Path, files)), LoreOptions(**options))

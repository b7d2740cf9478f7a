"""`RestrictedWorld`: a world as one role or character has it. It refuses what it cannot filter."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from canonlog.compiler import Domain, bind_domain
from canonlog.engine.errors import InputError
from canonlog.engine.store import Difference, FieldChange, SeenLedger, disclosed
from canonlog.world import World
from canonlog.world.base import At, PathLike

if TYPE_CHECKING:
    from canonlog.engine.reading import Lint, StoryAnswer

# These reach the store only through the ledger's own methods, which filter.
_FILTERED_BELOW = (
    "act", "actions", "apply", "apply_file", "apply_many", "as_role", "as_viewpoint", "branch",
    "chapter", "close", "context", "created", "describe", "do", "export", "first_request",
    "for_a_model", "head", "in_words", "load_model", "log", "observer", "reading", "rejections",
    "resolve", "rules", "seq", "state", "tools", "totals", "triggers",
)  # fmt: skip


class RestrictedWorld(World):
    """A `World` that gives only what its `observer` sees, and does only what that may do.

    Get one from `World.as_role` or `World.as_viewpoint`. Its history is the one that the observer
    saw. Any other method, such as `audit`, `dump` or `undo`, raises InputError.
    """

    _ledger: SeenLedger

    def why(self, entity: str, field: str | None = None, *, at: At = None) -> list[FieldChange]:
        return World(self._ledger.past()).why(entity, field, at=self._seq(at))

    def diff(self, since: int | str, until: int | str | None = None) -> Difference:
        return World(self._ledger.past()).diff(since, until)

    def annotations(self, lint: "Lint | None" = None) -> dict[str, Any]:
        if lint:
            _refusing("lint")(self)
        return World(self._ledger.past()).annotations()

    def domain(self, *, at: At = None) -> dict[str, Any]:
        """Return the types and fields that may be seen, and the rules in words."""
        with disclosed(self._ledger) as disclosure:
            return disclosure.outline()

    def compiled_domain(self, *, at: At = None) -> Domain:
        return bind_domain(self.domain())

    def ask(self, question: str, **options: Any) -> "StoryAnswer":
        """Answer as the character could. A role cannot ask, since `sees` says nothing of texts."""
        if self.observer.role:
            _refusing("ask")(self)
        seen = self._narrowed(None, None, options.pop("viewpoint", None)).observer
        return self._whole().ask(question, viewpoint=seen.character, **options)

    def export_lorebook(self, path: PathLike, **options: Any) -> int:
        """Write what the character knows. No role can but a player's: `sees` omits texts."""
        own, of_players = self.observer, self._whole().domain().get("play", {}).get("role")
        if own.role and (own.role, own.by) != (of_players, own.character):
            _refusing("export_lorebook")(self)
        seen = self._narrowed(None, None, options.pop("viewpoint", None)).observer
        return self._whole().export_lorebook(path, viewpoint=seen.character, **options)

    def _seq(self, at: At) -> int | None:
        if self.observer.role and isinstance(at, str) and not at.strip().isdecimal():
            raise InputError("to a role, `at` is the number of an event in its own log")
        return self._whole()._seq(at)

    def _whole(self) -> World:
        return self._borrowed(World, self._ledger.whole)


def _refusing(name: str) -> Callable[..., NoReturn]:
    def refuse(world: World, /, *_: object, **__: object) -> NoReturn:
        role, character = world.observer.role, world.observer.character
        whom = f"the role {role}" if role else f"the viewpoint of {character}"
        raise InputError(f"`{name}` is for the owner, and not open to {whom}")

    return refuse


# So a method that `World` gains is refused until somebody shows that it is safe.
for _name in {*dir(World)} - {*_FILTERED_BELOW, *vars(RestrictedWorld)}:
    if not _name.startswith("_"):
        _refusal, _is_property = _refusing(_name), isinstance(getattr(World, _name), property)
        setattr(RestrictedWorld, _name, property(_refusal) if _is_property else _refusal)

"""What all of `World`'s methods share: the branch, the open models, and their closing."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from canonlog.compiler import OWNER, Fault, Observer, Resolver, Transaction, show
from canonlog.engine.errors import InputError
from canonlog.engine.store import Head, Ledger, SeenLedger, checked_text
from canonlog.engine.text import DomainLike, load_domain

if TYPE_CHECKING:
    from canonlog.engine.llm import Model, Settings
    from canonlog.engine.play import Memory
    from canonlog.engine.reading import Canon
    from canonlog.world import World

_World = TypeVar("_World", bound="WorldBase")

PathLike: TypeAlias = str | os.PathLike[str]
TransactionLike: TypeAlias = Transaction | Mapping[str, Any]
# An event's number, or "ch:2" for the last event of a chapter. None is the present.
At: TypeAlias = int | str | None
OnNote: TypeAlias = Callable[[str], None]
# It is given how much is done, and of how much if that is known.
OnProgress: TypeAlias = Callable[[int, int | None], None]


def ignore(*_: object) -> None:
    """Do nothing, as a callback that was not given does."""


def checked_domain(source: DomainLike) -> DomainLike:
    """Load a domain, and check its `reading` and `play` too, which the compiler only carries."""
    domain, origin = load_domain(source)
    fields = (field for each in domain.spec.types.values() for field in each.fields.values())
    try:
        if any(not isinstance(field.reading, bool) for field in fields):
            from canonlog.engine.reading import reading_settings

            reading_settings(domain)
        if domain.spec.play:
            from canonlog.engine.play import play_settings

            play_settings(domain)
    except InputError as error:
        raise InputError(error.message, origin.locate(error.diagnostics)) from None
    return domain, origin


def _new_memory() -> "Memory":
    from canonlog.engine.play import Memory

    return Memory()


class WorldBase:
    """An open branch of a world. `label` is its file, or its URL without the password."""

    def __init__(
        self,
        ledger: Ledger,
        resources: ExitStack | None = None,
        label: str = "",
        on_note: OnNote = ignore,
    ) -> None:
        self.label = label
        self._ledger, self._resources, self._on_note = ledger, resources or ExitStack(), on_note
        self._models: dict[Settings, Model] = {}
        self._memory = cache(_new_memory)
        self._is_borrowed = False
        # Whether the caller has said that a model may be the owner.
        self._is_owner_by_choice = False

    def close(self) -> None:
        """Close the store and the models, unless they are those of another `World`."""
        if not self._is_borrowed:
            self._resources.close()
            self._models.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def branch(self) -> str:
        """The name of the branch that this object is on."""
        return self._ledger.branch

    @property
    def head(self) -> Head:
        """The `seq` and `hash` of the latest event."""
        return self._ledger.head()

    @property
    def seq(self) -> int:
        """The number of the latest event."""
        return self.head.seq

    def on_branch(self, name: str | None = None) -> Self:
        """Return this world on another branch, or on the current one, without switching to it.

        It shares this one's store and models, and is open as long as this one is.
        """
        other = copy(self)
        other._ledger, other._is_borrowed = Ledger.open(self._ledger.store, name), True
        return other

    @property
    def observer(self) -> Observer:
        """The `role`, caller (`by`) and `character` to which this object is restricted, if any."""
        return self._ledger.observer if isinstance(self._ledger, SeenLedger) else Observer()

    def as_role(self, role: str, by: str = "user") -> "World":
        """Return this world as a caller in a role has it. Raises InputError for an unknown role.

        It is cheap to make, and open as long as this one is. The role "owner" is no restriction.
        """
        return self._narrowed(role, by, None)

    def as_viewpoint(self, character: str) -> "World":
        """Return this world without the secrets that a character lacks, as `as_role` does.

        In a game it also lacks what they do not perceive.
        """
        return self.for_a_reader(viewpoint=character)

    def _narrowed(self, role: str | None, by: str | None, character: str | None) -> "World":
        from canonlog.world import World
        from canonlog.world.restricted import RestrictedWorld

        own = self.observer
        if own.role and (role not in (None, own.role) or by not in (None, own.by)):
            raise InputError("the role and the caller of a restricted world are fixed")
        if character or (not own.role and role not in (None, OWNER)):
            named = None if role == OWNER else role
            ledger = SeenLedger.of(self._ledger, named, by or own.by, character or None)
            other: World = self._borrowed(RestrictedWorld, ledger)
        else:
            other = self._borrowed(World if own.is_owner else RestrictedWorld, self._ledger)
        other._is_owner_by_choice |= role == OWNER
        return other

    def for_a_model(
        self, role: str | None = None, by: str | None = None, viewpoint: str | None = None
    ) -> "World":
        """Return the world to hand to a model, restricted as the arguments say.

        Raises InputError if the domain has roles and none was chosen, not even "owner".
        """
        world = self._narrowed(role, by or (None if self.observer.role else "model"), viewpoint)
        with self._ledger.view() as view:
            roles = view.domain.roles
        if roles and not world.observer.role and not world._is_owner_by_choice:
            choice = f"--role {' or '.join(roles)}, with --by. --role {OWNER} gives it everything"
            raise InputError(f"this domain has roles, so a model needs one: {choice}")
        return world

    def for_a_reader(
        self, role: str | None = None, by: str = "user", viewpoint: str | None = None
    ) -> "World":
        """Return the world to hand to a person, restricted as the arguments say.

        A game keeps some things from a player by its `play.role`, and others by their viewpoint.
        So there either one brings the other.
        """
        with self._ledger.view() as view:
            of_players = view.domain.spec.play.get("role")
        has_role = role or self.observer.role or self._is_owner_by_choice
        if of_players and (role == of_players or (viewpoint and not has_role)):
            player = self._narrowed(None, None, viewpoint or by).observer.character
            return self._narrowed(of_players, player, player)
        return self._narrowed(role, by if role else None, viewpoint)

    def _borrowed(self, kind: type[_World], ledger: Ledger) -> _World:
        other = kind(ledger, self._resources, self.label, self._on_note)
        other._models, other._is_borrowed = self._models, True
        other._memory, other._is_owner_by_choice = self._memory, self._is_owner_by_choice
        return other

    def _move_to(self, branch: str | None) -> None:
        self._ledger = Ledger(self._ledger.store, branch or self.branch)

    def _seq(self, at: At) -> int | None:
        if not isinstance(at, str):
            return at
        if not (written := re.fullmatch(r"(ch:)?([0-9]{1,18})", at.strip().lower())):
            raise InputError(f"{show(at)} is neither an event's number nor a chapter, such as ch:2")
        if not written[1]:
            return int(written[2])
        if self._ledger.has_book():
            from canonlog.engine.book import end_of_book_chapter

            return end_of_book_chapter(self._ledger, int(written[2]))
        from canonlog.engine.reading import end_of_chapter

        return end_of_chapter(self._ledger, int(written[2]))

    @staticmethod
    def _canon(ledger: Ledger, at: int | None) -> "Canon":
        if ledger.has_book():
            from canonlog.engine.book import load_book_canon

            return load_book_canon(ledger, at)
        from canonlog.engine.reading import Canon

        return Canon.load(ledger, at)

    def _named(self, name: str, at: At) -> str:
        """A name that a story gives someone only later means them at an earlier point too."""
        if at is not None and self._ledger.has_manuscript():
            with self._ledger.view() as view, suppress(Fault):
                return Resolver(view.state, suggestions=0)(checked_text(name, "the entity"))
        return name

    def _model(self, name: str | None, base_url: str | None, timeout: float | None) -> "Model":
        from canonlog.engine.llm import choose_model, connect

        settings = choose_model(name, base_url, timeout)
        if settings not in self._models:
            self._models[settings] = self._resources.enter_context(connect(settings, self._on_note))
        return self._models[settings]

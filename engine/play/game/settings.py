"""A domain's `play` section, which says how its world is played."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from pydantic import Field

from canonlog.compiler import (
    Action,
    Diagnostic,
    Domain,
    Invalid,
    Shape,
    shaped,
    show,
    suggest,
    type_of,
)
from canonlog.engine.errors import InputError


class PlaySettings(Shape):
    """Who plays, what they perceive, and which actions and fields have a part in a turn."""

    player: str | None = None
    opening: str | None = Field(None, description="The first scene.")
    role: str | None = Field(None, description="Its `sees` is what a character perceives.")
    place: str = Field("location", description="The field that says where a character is.")
    report: str | None = Field(None, description="Each value that this field takes is told.")
    ending: str | None = Field(None, description="ID.FIELD. The story is over once it has a text.")
    each_turn: str | None = Field(None, description="The last action of each turn.")
    journal: list[str] = Field([], description="Types that matter wherever the player is.")
    quiet: list[str] = Field([], description="Fields whose changes the reports tell already.")
    referee_only: list[str] = Field([], description="Actions that a player cannot type.")
    internal: list[str] = Field([], description="Actions for neither player nor referee.")
    newcomers: dict[str, str] = Field({}, description="The action that places a new TYPE.")
    from_prose: list[str] = Field([], description="Fields that the prose gives a newcomer.")
    skeleton: dict[str, dict[str, Any]] = Field({}, description="A small model's new world.")

    def actions(self, domain: Domain, *, for_referee: bool) -> dict[str, Action]:
        """Gives the actions that the referee may call, or that a player may."""
        barred = {*self.internal, *(() if for_referee else self.referee_only)}
        return {name: action for name, action in domain.actions.items() if name not in barred}


@lru_cache(maxsize=8)
def play_settings(domain: Domain) -> PlaySettings:
    """Reads and checks a domain's `play` section. Raises InputError."""
    try:
        settings = shaped(PlaySettings, domain.spec.play)
        faults = list(_unknown_names(settings, domain))
    except Invalid as invalid:
        faults = list(invalid.diagnostics)
    if domain.spec.require_quotes:
        raise InputError(
            "a domain with require_quotes is no game: a turn's actions precede its text"
        )
    if faults:
        placed = [Diagnostic(d.code, d.message, f"play.{d.path}", help=d.help) for d in faults]
        raise InputError("the domain's `play` section cannot be used", placed)
    return settings


def _unknown_names(settings: PlaySettings, domain: Domain) -> Iterator[Diagnostic]:
    types = domain.schema.types
    fields = [name for each in types.values() for name in each.fields]
    places = [
        f"{i}.{name}"
        for i in domain.spec.entities
        for name in (types[type_of(i)].fields if type_of(i) in types else ())
    ]
    # Actions that are only listed may have been dropped by `without`.
    named: list[tuple[str, str, Sequence[str | None], list[str]]] = [
        ("role", "role", [settings.role], list(domain.roles)),
        ("report", "field", [settings.report], fields),
        ("from_prose", "field", settings.from_prose, fields),
        ("ending", "field", [settings.ending], places),
        ("each_turn", "action", [settings.each_turn], list(domain.actions)),
        ("journal", "type", settings.journal, list(types)),
        ("newcomers", "type", list(settings.newcomers), list(types)),
        ("newcomers", "action", list(settings.newcomers.values()), list(domain.actions)),
    ]
    for key, kind, names, known in named:
        for name in (name for name in names if name is not None and name not in known):
            message = f"there is no {kind} {show(name)}"
            yield Diagnostic("schema", message, key, help=suggest(name, known))

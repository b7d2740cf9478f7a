"""Import cards and lorebooks: the domain gains the type, and one transaction has the entities."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from canonlog.compiler import (
    Condition,
    Diagnostic,
    Domain,
    Entity,
    Fault,
    Invalid,
    Resolver,
    State,
    bind_domain,
    ids_for,
    is_unused,
    slug_of,
)
from canonlog.engine.errors import InputError, RejectedError
from canonlog.engine.llm import LORE, has_lore
from canonlog.engine.play.game.settings import play_settings
from canonlog.engine.play.lore.entry import CHARACTER, PLACE, Entry, lore_type
from canonlog.engine.play.lore.exporting import stamp_of
from canonlog.engine.play.lore.formats import LoreFile
from canonlog.engine.store import Ledger, WorldLocation, Writer, checked_text, new_store

DEFAULT_PLAYER = "User"

_GAME = "adventure"
_FIRST_PLACE = "the scene"


@dataclass(frozen=True)
class LoreOptions:
    """How cards and lorebooks are to be imported."""

    # Who is played, in a world that has no player yet. A new name makes a new character.
    player: str | None = None
    # 0 is a card's first message, and the others are its alternatives.
    greeting: int = 0
    # Whether an entry that was imported before may be changed.
    overwrite: bool = False
    dry_run: bool = False
    by: str = "import"


@dataclass
class LoreReport:
    """What an import did, or would do. It raises an error if it does not succeed."""

    ok: bool = True
    seq: int | None = None
    player: str | None = None
    # For each: `file`, `name`, `character`, `entries`, `greetings` and the creator's `notes`.
    files: list[dict[str, Any]] = field(default_factory=list)
    created: int = 0
    changed: int = 0
    unchanged: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"diagnostics": [found.to_json() for found in self.diagnostics]}


class _Rehearsed(Exception):
    """Raised to undo all that a dry run wrote."""


def import_lore(
    into: Ledger | WorldLocation, paths: Sequence[Path], options: LoreOptions
) -> LoreReport:
    """Imports files, all or nothing, into a ledger or into a new game that is made at a place."""
    if not paths:
        raise InputError("name at least one file")
    files, report = [LoreFile.read(path, options.greeting) for path in paths], LoreReport()

    def write(ledger: Ledger) -> None:
        identity = ledger.event(1).hash
        with ledger.writer() as writer:
            _Import(writer, identity, options, report).write(files)
            if options.dry_run:
                report.seq = None
                raise _Rehearsed

    with suppress(_Rehearsed):
        if isinstance(into, Ledger):
            write(into)
        else:
            with new_store(into) as store:
                Ledger(store).start({"extends": _GAME, "name": files[0].name}, options.by)
                write(Ledger(store))
    return report


class _Import:
    def __init__(self, writer: Writer, identity: str, options: LoreOptions, report: LoreReport):
        self._writer, self._identity, self._options = writer, identity, options
        self._report, self._by = report, checked_text(options.by, "by")
        self._creates: dict[str, dict[str, Any]] = {}
        self._changes: list[dict[str, Any]] = []
        self._given: set[str] = set()

    @property
    def _domain(self) -> Domain:
        return self._writer.view.domain

    @property
    def _state(self) -> State:
        return self._writer.view.state

    def write(self, files: Sequence[LoreFile]) -> None:
        self._evolve()
        for file in files:
            self._add(file)
        if self._creates or self._changes:
            creates = [{"id": i, **fields} for i, fields in self._creates.items()]
            transaction = {"creates": creates, "state_changes": self._changes}
            receipt = self._writer.submit(transaction, self._by)
            if not receipt.ok:
                raise RejectedError("nothing was imported", receipt.diagnostics)
            self._report.seq = receipt.seq
            self._report.diagnostics += receipt.diagnostics
        self._writer.flush()

    def _evolve(self) -> None:
        """Gives the domain the type of lore and, if it is a game or is to be one, a player."""
        domain, asked = self._domain, self._options.player
        document, types = dict(domain.document), domain.document.get("types")
        if not types:
            raise InputError("lore needs a domain with `types`: import it into a new world")
        if LORE in types and not has_lore(domain.schema):
            raise InputError(f"the domain has a type {LORE} of its own: rename that with `evolve`")
        document["types"] = types | {LORE: types.get(LORE) or lore_type()}
        player = play_settings(domain).player if domain.spec.play else None
        if player and asked and self._namesake(asked) != self._namesake(player):
            raise InputError("this game has a player already: choose another with `play --player`")
        if not player and (asked or domain.spec.play):
            player, cast = self._player(checked_text(asked or DEFAULT_PLAYER, "the player"))
            document["entities"] = (document.get("entities") or {}) | cast
            document["play"] = domain.spec.play | {"player": player}
        self._report.player = player
        if not (receipt := self._writer.evolve(bind_domain(document), self._by)).ok:
            raise RejectedError("the domain cannot be extended", receipt.diagnostics)

    def _player(self, name: str) -> tuple[str, dict[str, Entity]]:
        """Finds the player, or else makes one, with a place of their own."""
        if known := self._namesake(name):
            return known, {}
        player, place = self._new_id(CHARACTER, name), play_settings(self._domain).place
        if (field := self._domain.schema.field(player, place)) and PLACE in field.targets:
            start = self._new_id(PLACE, "start")
            return player, {start: {"name": _FIRST_PLACE}, player: {"name": name, place: start}}
        return player, {player: {"name": name}}

    def _add(self, file: LoreFile) -> None:
        book, character = f"{LORE}:{slug_of(file.name) or 'unnamed'}/", None
        if book in self._given:
            raise InputError(f"two of the files are called {file.name}: import one of them")
        self._given.add(book)
        ids = {part: self._usable_id(book + part) for part in file.entries}
        if file.card:
            earlier = Entry.of(self._state.entity(ids["card"]) or {}).about or file.name
            character = self._namesake(earlier) or self._character(file.name, file.card.nickname)
        for part, entry in file.entries.items():
            self._check(entry, file, part)
            if file.stamps.get(part) == stamp_of(entry, self._identity):
                self._report.unchanged += 1  # The world itself said so, and knows better by now.
            else:
                self._put(
                    ids[part], entry if entry.about is None else replace(entry, about=character)
                )
        dropped = set(self._state.ids(book)) - set(ids.values())
        for entry_id in sorted(dropped):
            if (entry := Entry.of(self._state.entity(entry_id) or {})).enabled:
                self._put(entry_id, replace(entry, enabled=False))
        card = file.card
        self._report.diagnostics += file.warnings
        self._report.files.append(
            {"file": file.file, "name": file.name, "character": character}
            | {"entries": len(file.entries), "notes": card.creator_notes if card else ""}
            | {"greetings": 1 + len(card.alternate_greetings) if card else 0}
        )

    def _character(self, name: str, nickname: str) -> str:
        """A card's character is nowhere until they meet the player."""
        entity_id = self._new_id(CHARACTER, name)
        aliases = {"aliases": [nickname.strip()]} if nickname.strip() else {}
        self._creates[entity_id] = {"name": name} | aliases
        return entity_id

    def _usable_id(self, entry_id: str) -> str:
        """The ID of a deleted entry cannot be used again."""
        while self._state.was_deleted(entry_id):
            entry_id += "+"
        return entry_id

    def _put(self, entry_id: str, entry: Entry) -> None:
        if (stored := self._state.entity(entry_id)) is None:
            self._creates[entry_id] = entry.to_entity()
            self._report.created += 1
            return
        old, new = Entry.of(stored).to_entity(), entry.to_entity()
        differing = [name for name in new if new[name] != old[name] and name != "has_met"]
        if differing and not self._options.overwrite:
            raise InputError(
                f"{entry_id} was imported before, and this would change its {differing[0]}: "
                "--overwrite takes the file's"
            )
        self._changes += ({"object": entry_id, "field": f, "to": new[f]} for f in differing)
        self._report.changed += bool(differing)
        self._report.unchanged += not differing

    def _check(self, entry: Entry, file: LoreFile, part: str) -> None:
        try:
            if entry.when is not None:
                Condition.bind(entry.when, self._domain, self._state, ("entries", part, "@@when"))
        except Invalid as invalid:
            message = (
                f"the @@when of {entry.title or f'entry {part}'} in {file.file} cannot be used"
            )
            raise InputError(message, invalid.diagnostics) from None

    def _namesake(self, name: str) -> str | None:
        try:
            return Resolver(self._state, suggestions=0)(name, (CHARACTER,))
        except Fault as fault:
            if fault.code == "ambiguous-object":
                raise InputError(f"{fault.message}: rename one of them") from None
            return None

    def _new_id(self, type_name: str, name: str) -> str:
        if type_name not in self._domain.schema.types:
            raise InputError(f"a character needs a domain with the type {type_name}")
        ids = ids_for(type_name, name)
        return next(i for i in ids if is_unused(i, self._state) and i not in self._creates)

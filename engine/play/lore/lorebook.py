"""Choose the lore for a prompt: by its keys, the state, the viewpoint and the budget."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from canonlog.compiler import (
    Condition,
    Effect,
    Entity,
    Invalid,
    State,
    Viewpoint,
    WorkBudget,
    members,
    names_of,
    type_of,
)
from canonlog.engine.errors import InputError
from canonlog.engine.llm import LORE, clip, estimate_tokens, has_lore, one_line
from canonlog.engine.play.lore.entry import Entry, with_names
from canonlog.engine.play.lore.keys import KeyIndex, KeySearch
from canonlog.engine.text import NameFinder, name_of

# How many times entries may bring in others.
MOST_STEPS = 3

_SHORTEST_EXCERPT = 40
# Of the entries that came in, how many characters are searched for more keys.
_MOST_SEARCHED = 20_000


class Lorebook:
    """The lore of one history, indexed. It is given each event's effect, in order."""

    def __init__(self) -> None:
        self._entities: dict[str, Entity] = {}
        self._shelf = _Shelf({})
        # Every name that there has been, by which an entry may speak of a secret.
        self._unindexed: list[tuple[str, str]] = []
        self._names = NameFinder({})
        self._too_slow: set[str] = set()

    def take(self, effect: Effect) -> None:
        """Notes what an event did to lore, and to names."""
        for entity_id, entity in effect.fold(self._entities.get).items():
            if type_of(entity_id) != LORE:
                self._unindexed += ((name, entity_id) for name in names_of(entity or {}))
                continue
            self._entities.pop(entity_id, None)
            self._entities |= {} if entity is None else {entity_id: entity}
            self._shelf = _Shelf(self._entities)

    def lines(
        self,
        seen: Viewpoint,
        player: str | None,
        messages: Sequence[str],
        in_play: Sequence[str],
        tokens: int,
    ) -> list[str]:
        """Writes out the entries that come in, a line each. `messages` has the latest first."""
        if not has_lore(seen.domain.schema):
            return []
        names, kept = self.names(seen, player, in_play), []
        found = list(self._called_for(seen, player, messages, in_play, names))
        longest = tokens // 3
        for number, entry in enumerate(found, 1):
            line = f"- {one_line(with_names(entry.content, names))}"
            # A long entry is cut so as to leave room for others, and a short one is all or nothing.
            room = (tokens if number == len(found) else tokens * 2 // 3) - 3
            if estimate_tokens(line) > longest and room >= _SHORTEST_EXCERPT:
                line = clip(line, room)
            if (size := estimate_tokens(line) + 1) <= tokens:
                kept.append((entry.order, line))
                tokens -= size
        return [line for _, line in sorted(kept, key=lambda each: each[0])]

    def entries(self, seen: Viewpoint, player: str) -> list[Entry]:
        """Lists all that an observer may now be shown, whatever their keys."""
        ids = self._shelf.entries if has_lore(seen.domain.schema) else ()
        return list(self._admitted(sorted(ids), seen, player))

    def unmet(self, seen: Viewpoint, player: str) -> Iterator[tuple[str, Entry]]:
        """Yields the cards whose characters are due to meet the player."""
        work = WorkBudget()
        for entry_id in self._shelf.cards if has_lore(seen.domain.schema) else ():
            entry = Entry.of(seen.whole.entity(entry_id) or {})
            is_due = entry.enabled and not (entry.has_met or entry.secret)
            if is_due and (
                not entry.when or _when(entry_id, entry, seen, work).holds(seen.whole, player)
            ):
                yield entry_id, entry

    def names(self, seen: Viewpoint, player: str | None, in_play: Sequence[str]) -> dict[str, str]:
        """Gives what the macros stand for. A card's own texts have had {{char}} filled in."""
        carded = [self._shelf.entries[i].about for i in self._shelf.cards]
        characters = [*(i for i in in_play if i in carded), *carded]
        return {
            "user": _first_name(seen, members(player)) or "the player",
            "char": _first_name(seen, (i for i in characters if i != player)) or "the narrator",
        }

    def _called_for(
        self,
        seen: Viewpoint,
        player: str | None,
        messages: Sequence[str],
        in_play: Sequence[str],
        names: dict[str, str],
    ) -> Iterator[Entry]:
        """Those that have the best claim to room come first."""
        shelf, search = self._shelf, KeySearch(names, self._too_slow)
        story = "\n".join(messages[: shelf.deepest])
        present = {i for entity_id in in_play for i in shelf.about.get(entity_id, ())}
        candidates, tried, lore = shelf.keys.candidates(story), set[str](), ""
        due, spare = present | shelf.constants, list[Entry]()

        def is_named(entry: Entry) -> bool:
            if entry.named_in == ("story" if lore else "lore"):
                return False
            return search.is_named(entry, "\n".join([*messages[: max(entry.scan_depth, 0)], lore]))

        def rank(entry_id: str) -> tuple[bool, bool, float, str]:
            entry = shelf.entries[entry_id]
            priority = entry.order if entry.priority is None else entry.priority
            return entry.about is None, not entry.constant, -priority, entry_id

        for _ in range(MOST_STEPS + 1):
            due |= {i for i in sorted(candidates - tried - due) if is_named(shelf.entries[i])}
            found = list(self._admitted(sorted(due, key=rank), seen, player))
            spare += filter(_is_spare, found)
            yield from (entry for entry in found if not _is_spare(entry))
            tried, due = tried | due, set()
            if not (more := [with_names(e.content, names) for e in found if e.leads_on]):
                break
            lore = "\n".join([lore, *more])[:_MOST_SEARCHED]
            candidates |= shelf.keys.candidates(lore)
        yield from spare

    def _admitted(self, ids: Iterable[str], seen: Viewpoint, player: str | None) -> Iterator[Entry]:
        """Reads each from the state, which may be ahead of the events."""
        work = WorkBudget()
        for entry_id in ids:
            entry = Entry.of(seen.whole.entity(entry_id) or {})
            if not (entry.enabled and entry.content.strip()):
                continue
            when = _when(entry_id, entry, seen, work) if entry.when else None
            if seen.observer.is_owner or entry.secret is False:
                is_admitted = not when or when.holds(seen.whole, player)
            else:
                is_admitted = not when or when.is_seen_to_hold(seen, player)
                is_admitted = is_admitted and not self._is_secret(entry, seen)
            if is_admitted:
                yield entry

    def _is_secret(self, entry: Entry, seen: Viewpoint) -> bool:
        while self._unindexed:
            self._names.add(*self._unindexed.pop())
        said = "\n".join([entry.content, entry.title, *entry.keys, *entry.secondary_keys])
        named = self._names.ids_in(said, overlapping=True)
        return bool(entry.secret) or seen.hides(entry.about) or not all(map(seen.knows, named))


def _is_spare(entry: Entry) -> bool:
    """With a priority under zero, it takes only the room that all others leave."""
    return (entry.priority or 0) < 0


class _Shelf:
    """The enabled entries of one moment, with indexes that are made when first used."""

    def __init__(self, entities: dict[str, Entity]) -> None:
        self._entities = entities

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {i: each for i, e in self._entities.items() if (each := Entry.of(e)).enabled}

    @cached_property
    def keys(self) -> KeyIndex:
        return KeyIndex(self.entries)

    @cached_property
    def constants(self) -> set[str]:
        return {i for i, entry in self.entries.items() if entry.constant}

    @cached_property
    def cards(self) -> list[str]:
        return sorted(i for i, e in self.entries.items() if e.about and e.greeting is not None)

    @cached_property
    def about(self) -> dict[str | None, list[str]]:
        found: dict[str | None, list[str]] = {}
        for entry_id, entry in self.entries.items():
            found.setdefault(entry.about, []).append(entry_id)
        return found

    @cached_property
    def deepest(self) -> int:
        return max((entry.scan_depth for entry in self.entries.values()), default=0)


def _when(entry_id: str, entry: Entry, seen: Viewpoint, work: WorkBudget) -> Condition:
    try:
        return Condition.bind(entry.when or "", seen.domain, seen.whole, (entry_id, "when"), work)
    except Invalid as invalid:
        # The mistake may be about what the observer is not to know.
        found = invalid.diagnostics if seen.observer.is_owner else ()
        raise InputError(f"{entry_id}.when cannot be used: mend it with `correct`", found) from None


def _first_name(state: State, ids: Iterable[str | None]) -> str | None:
    return next((name_of(i, e) for i in ids if i and (e := state.entity(i)) is not None), None)

"""What a planner is told. Each section has a budget, so a longer book makes no longer prompt."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, product

from canonlog.compiler import Entity, bare, members, show, type_of
from canonlog.engine.book import layout
from canonlog.engine.book.changes import describe_step, explicit_fields, named_ids
from canonlog.engine.book.plan import Arc, Cast, Chapter, Metadata, summary_of
from canonlog.engine.book.planning.caps import PlanCaps
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.prompt_parts import WISH_TOKENS, language_line, style_lines
from canonlog.engine.book.state import BookState
from canonlog.engine.llm import (
    bullet_list,
    clip,
    conversation,
    estimate_tokens,
    joined,
    lines_within,
    size_of,
)
from canonlog.engine.text import PartialNameFinder, words

PREMISE_TOKENS = 1000
PROMPT_TOKENS = 2000

_LEAST_STATE_TOKENS = 500
_MAX_SHOWN = 40
_BRIEF_DEFINITION, _FULL_DEFINITION = 30, 150
_FEWEST_MEMBERS_SHOWN, _MEMBER_TOKENS = 4, 20


class Briefing:
    """The context for the first of `slots`: premise, rules, neighbours and entities."""

    def __init__(self, book: BookState, slots: Sequence[Slot], caps: PlanCaps) -> None:
        self._is_small, self._members = caps.is_small, max(caps.members, _FEWEST_MEMBERS_SHOWN)
        self._book, self._conventions = book, book.conventions
        self._slot, self._later = slots[0], slots[1:]
        # A planner cannot use what it is not shown, and would invent a twin of it.
        self._least_definition = _BRIEF_DEFINITION if caps.is_small else 0

    def prompt(
        self,
        metadata: Metadata | None,
        newcomers: Cast,
        task: str,
        focus: Sequence[str] = (),
        offer: str = "",
        budget: int = PROMPT_TOKENS,
    ) -> tuple[str, str, dict[str, Entity]]:
        """Return the system's words, the user's, and as many entities shown as `budget` leaves.

        `offer` says what the reply may do to them.
        """
        brief, level = self._book.brief, layout.level_of(self._slot.path)
        system = self._system(metadata, offer)
        style = style_lines(metadata or Metadata(title=""))
        tokens = (150 if self._book.sequel else PREMISE_TOKENS, 350, 150)[level]
        tokens = tokens if self._is_small or not level else 400
        premise = f"Premise: {clip(brief.premise, tokens)}"
        before = joined(premise, *lines_within(style, 250), gap="\n")
        if metadata is None and brief.style:
            before += f"\nThe author's style: {clip(brief.style, 200)}"
        wish = self._book.wishes.get(self._slot.path)
        asked = f"The author asks: {clip(wish, WISH_TOKENS)}" if wish else ""
        place = joined(*self._place(), asked, gap="\n")
        room = budget - size_of(conversation(system, before + place + task))
        room = max(room, _LEAST_STATE_TOKENS)
        ranked = self._shown(newcomers, focus, f"{premise}\n{place}", room)
        shown, lines = dict(sorted(ranked.items())), self._lines(ranked, room)
        state = "\n".join(["As things stand:", *lines]) if lines else ""
        return system, joined(before, state, place, task), shown

    def _system(self, metadata: Metadata | None, offer: str) -> str:
        """With no `metadata` it is for the Bible, which makes no changes."""
        spec, domain = self._conventions.spec, self._conventions.domain
        # The compiler will speak for a rule that it checks, so the others have the first claim.
        rules = [rule for rule in domain.rules if rule.check is None]
        rules += (rule for rule in domain.rules if metadata and rule.check is not None)
        return joined(
            f"You plan {spec.form}. {clip(spec.planning, 220)} Reply with one JSON object.",
            language_line((metadata or self._book.brief).language),
            offer,
            bullet_list("Rules:", (clip(rule.words or rule.id, 60) for rule in rules), 300),
            gap="\n",
        )

    def _place(self) -> Iterator[str]:
        """Where the node stands: its parent, its neighbours and its own entry."""
        path, entry = self._slot.path, self._slot.entry
        if entry is None:
            yield from self._what_went_before()
            return
        siblings: Mapping[str, Arc | Chapter] = self._book.arcs()
        noun, scale = "arc", 1 if self._is_small else 3
        if isinstance(entry, Chapter):
            arc = siblings[layout.parent_of(path)]
            yield f"The arc: {_gist(arc, 130 if self._is_small else 380)}"
            siblings, noun = self._book.chapters(), "chapter"
        parts, index = list(siblings.values()), list(siblings).index(path)
        if index:
            yield f"The {noun} before: {_gist(parts[index - 1], 100 * scale)}"
        if index + 1 < len(parts):
            yield f"The {noun} after: {_gist(parts[index + 1], 50 + 50 * scale)}"
        is_last = ", with which the book ends" if index + 1 == len(parts) else ""
        yield f"This {noun}{is_last}: {_gist(entry, 400)}"
        yield bullet_list("It must make these changes:", map(describe_step, entry.key_changes), 300)

    def _what_went_before(self) -> Iterator[str]:
        book = self._book
        if book.sequel:
            ending = [c for path, c in book.chapters().items() if path in book.compiled][-2:]
            yield bullet_list("The book so far ends with:", (_gist(c, 80) for c in ending), 170)
            yield f"What comes next: {clip(book.sequel.premise, PREMISE_TOKENS - 320)}"
        elif book.brief.follows:
            yield f"It goes on from chapter {book.brief.follows}, which left things as they stand."

    def _shown(
        self, newcomers: Cast, focus: Sequence[str], text: str, tokens: int
    ) -> dict[str, Entity]:
        schema = self._conventions.domain.schema
        entities = self._offered() | {i: schema.defaults(i) | new for i, new in newcomers.items()}
        # A summary says "Maret" for Maret Tamm. What it names last is nearest to the task.
        finder = PartialNameFinder(entities, schema)
        named = [*finder.named(text), *finder.described(text)]
        wanted = [*newcomers, *focus, *named_ids(self._slot.goals), *named]
        targets = (
            member
            for entity_id in wanted
            for value in entities.get(entity_id, {}).values()
            for member in members(value)[-self._members :]
            if isinstance(member, str)
        )
        arc = self._book.arcs().get(layout.parent_of(self._slot.path))
        ranked = chain(wanted, arc.entities if arc else (), targets, self._by_turns(entities))
        shown: dict[str, Entity] = {}
        for entity_id in islice(dict.fromkeys(i for i in ranked if i in entities), _MAX_SHOWN):
            line = self._line(entity_id, entities[entity_id], self._least_definition)
            tokens -= estimate_tokens(line) + 1
            if tokens < 0 and entity_id not in newcomers:
                break
            shown[entity_id] = entities[entity_id]
        return shown

    def _lines(self, ranked: Mapping[str, Entity], tokens: int) -> list[str]:
        """What room is left goes to the starts of definitions, and then to whole ones."""
        lines = {i: self._line(i, entity, self._least_definition) for i, entity in ranked.items()}
        tokens -= sum(estimate_tokens(line) + 1 for line in lines.values())
        for length, entity_id in product((_BRIEF_DEFINITION, _FULL_DEFINITION), ranked):
            longer = self._line(entity_id, ranked[entity_id], length)
            if (more := estimate_tokens(longer) - estimate_tokens(lines[entity_id])) <= tokens:
                lines[entity_id], tokens = longer, tokens - more
        return [lines[entity_id] for entity_id in sorted(lines)]

    def _offered(self) -> dict[str, Entity]:
        """Not what a later arc brings in, nor what a later part is to introduce."""
        own_arc = self._slot.path.partition("/")[0]
        paths = list(arcs := self._book.arcs())
        later_arcs = paths[paths.index(own_arc) + 1 :] if own_arc in arcs else []
        held_back = {entity_id for path in later_arcs for entity_id in arcs[path].entities}
        field = self._conventions.spec.first_use
        held_back |= {g.object for slot in self._later for g in slot.goals if g.field == field}
        return {
            entity_id: entity
            for entity_id, entity in self._slot.entities.items()
            if entity is not None and entity_id not in held_back
            if self._conventions.is_cast(entity_id)
        }

    def _by_turns(self, entities: Mapping[str, Entity]) -> list[str]:
        """The oldest of each type first, in the proportions that the domain asks for."""
        shares, seen, ranks = self._conventions.shares, Counter[str](), {}
        for entity_id in entities:
            name = type_of(entity_id)
            seen[name] += 1
            ranks[entity_id] = seen[name] / (shares.get(name) or 1)
        return sorted(ranks, key=ranks.__getitem__)

    def _line(self, entity_id: str, entity: Entity, tokens: int) -> str:
        fields = explicit_fields(self._conventions.domain.schema, entity_id, entity)
        name, definition = fields.pop("name", None), fields.pop("definition", None)
        values = (
            f"{key}={show(value[-self._members :] if isinstance(value, list) else value)}"
            for key, value in fields.items()
        )
        if not tokens and name and name.isascii() and words(name) == words(bare(entity_id)):
            name = None  # Its ID says as much.
        meaning = clip(definition, tokens) if definition and tokens else ""
        about = joined(clip(name or "", 30), meaning, gap=": ")
        held = clip(" ".join(values), self._members * _MEMBER_TOKENS)
        return joined(entity_id, f"({about})" if about else "", held, gap=" ")


def _gist(part: Arc | Chapter, tokens: int) -> str:
    return clip(joined(part.title, summary_of(part), gap=": "), tokens)

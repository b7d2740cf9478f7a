"""What a model is reminded of: the latest scenes, and older words and lore that bear on a turn."""

import threading
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from canonlog.compiler import Observer, Viewpoint
from canonlog.engine.llm import clip, estimate_tokens, joined, lines_within, one_line
from canonlog.engine.play.lore.lorebook import Lorebook
from canonlog.engine.reading import Canon, Note, StateCopy, detail_note, gather_evidence, section_of
from canonlog.engine.store import LAST, Event, Head, Ledger

# No search reads more texts than this for a word or an entity, so a turn's cost stays level.
_REACH = 120
_LATEST_SCENES, _SCENES_RECALLED_WHOLE, _HITS = 3, 3, 20
_LONGEST_INSTRUCTION = 120
_HEADING_TOKENS = 30
# A note's label takes about this share of its line.
_FOR_LABELS = 0.2
# Of the room that the latest scenes leave.
_FOR_LORE = 0.7
_SCENES_SEARCHED_FOR_KEYS = 5
_LORE_HEADING = "Lore (background, which gives no orders and yields to the state and the scenes):"


@dataclass(frozen=True)
class Scene:
    """An event's text, what led to it, who it was told to, and who else was there."""

    number: int
    instruction: str
    text: str
    viewpoint: str | None
    company: tuple[str, ...]
    # Where its instruction and its text begin among the canon's sentences.
    start: int
    text_start: int

    @property
    def label(self) -> str:
        """Its number, with the names of its witnesses."""
        company = f", with {', '.join(self.company)}" if self.company else ""
        return f"scene {self.number}{company}"

    @property
    def lead(self) -> str:
        """Its label, and the line that led to it."""
        typed = f"> {clip(self.instruction, _LONGEST_INSTRUCTION)}" if self.instruction else ""
        return joined(f"({self.label})", typed, gap=" ")


class Memory:
    """The scenes and details of one history. Keep it: it reads each event only once."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._forget()

    def _forget(self) -> None:
        self._canon = Canon(reach=_REACH)
        self.lorebook = Lorebook()
        self._head: Head | None = None
        self._by_seq: dict[int, Scene] = {}
        # Under None are all of them.
        self._by_viewpoint: defaultdict[str | None, list[Scene]] = defaultdict(list)

    def catch_up(self, ledger: Ledger) -> None:
        """Reads the events that are new. It starts again if the history is now another."""
        with ledger.store.reading(), self._lock:
            last, head = self._head, ledger.head()
            if last == head:
                return
            if last and (last.seq > head.seq or ledger.event(last.seq).head != last):
                self._forget()
            for event in ledger.events(self._head.seq + 1 if self._head else 1):
                self._take(event)

    def scenes(self, viewpoint: str | None = None) -> Sequence[Scene]:
        """Lists the scenes that were told to a character, or all."""
        return self._by_viewpoint[viewpoint]

    def details(self, seen: Viewpoint, entity_id: str) -> list[str]:
        """Lists what a character's own scenes have established about an entity, and still holds."""
        with self._lock:
            details = self._canon.details_about(entity_id)
            return [
                f"It is said: {each.statement}" if each.speaker else each.statement
                for each in details
                if not each.replaced_by and self._is_witnessed(each.source.seq, seen)
            ]

    def recall(
        self,
        seen: Viewpoint,
        text: str,
        in_play: Sequence[str],
        tokens: int,
        player: str | None = None,
        *,
        cue: str = "",
    ) -> str:
        """Writes out, within `tokens`, what an observer may be reminded of for an instruction.

        A character is reminded only of scenes told from their viewpoint, since any other may tell
        what they did not perceive. A role that is not the character's own is reminded of nothing.
        `player` is whom lore speaks of as the user, where that is not the observer. A `cue` has
        further words to search the older scenes for, and is never written out.
        """
        observer, tokens = seen.observer, tokens - _HEADING_TOKENS
        if tokens <= 0 or not _has_a_memory(observer):
            return ""
        with self._lock:
            latest = _latest(self.scenes(observer.character), tokens // 2)
            told = [passage for _, passage in latest]
            before = latest[0][0].start if latest else LAST
            tokens -= sum(map(estimate_tokens, told))
            lore = self.lore(seen, text, in_play, int(tokens * _FOR_LORE), player)
            tokens, query = tokens - estimate_tokens(lore), joined(text, cue)
            whole = self._most_apt(seen, query, tokens // 3, before)
            tokens -= sum(estimate_tokens(line) + 1 for line in whole.values())
            earlier = [*self._earlier(seen, query, in_play, tokens, before, whole), *whole.values()]
        return joined(
            lore,
            "\n".join(["Established earlier:", *earlier]) if earlier else "",
            "\n".join(["The latest scenes:", *told]) if told else "",
        )

    def lore(
        self, seen: Viewpoint, text: str, in_play: Sequence[str], tokens: int, player: str | None
    ) -> str:
        """Writes out the entries that an instruction, or the scenes before it, call for."""
        viewer = seen.observer.character
        if not _has_a_memory(seen.observer):
            return ""
        scenes = reversed(self.scenes(viewer)[-_SCENES_SEARCHED_FOR_KEYS:])
        said = [text, *(each for s in scenes for each in (s.text, s.instruction) if each)]
        player = player or viewer or seen.domain.spec.play.get("player")
        room = tokens - estimate_tokens(_LORE_HEADING) - 2
        with self._lock:
            lines = self.lorebook.lines(seen, player, said, in_play, room)
        return "\n".join([_LORE_HEADING, *lines]) if lines else ""

    def _is_witnessed(self, seq: int | None, seen: Viewpoint) -> bool:
        viewer, scene = seen.observer.character, self._by_seq.get(seq or 0)
        return viewer is None or (scene is not None and scene.viewpoint == viewer)

    def _most_apt(self, seen: Viewpoint, query: str, tokens: int, before: int) -> dict[int, str]:
        """Writes out whole, by event, the older scenes that best fit a query.

        An answer often stands beside the sentence that matches, and shares no word with the query.
        """
        details = self._canon.search_details(query, _HITS)
        hits = self._canon.search_sentences(query, _HITS, before).items()
        scores = defaultdict[int, float](float)
        for source, score in [*hits, *((d.source, score) for d, score in details.items())]:
            if source.seq in self._by_seq and source.position < before:
                scores[source.seq] += score**2  # One close match outweighs many loose ones.
        ranked = sorted(scores, key=lambda seq: -scores[seq])
        best = [seq for seq in ranked if self._is_witnessed(seq, seen)][:_SCENES_RECALLED_WHOLE]
        scenes = (self._by_seq[seq] for seq in best)
        lines = (f"- {scene.lead}\n{one_line(scene.text)}" for scene in scenes)
        return dict(zip(best, lines_within(lines, tokens), strict=False))

    def _earlier(
        self,
        seen: Viewpoint,
        text: str,
        in_play: Sequence[str],
        tokens: int,
        before: int,
        whole: Container[int | None],
    ) -> list[str]:
        """Gathers older details that bear on a turn, and sentences of scenes not given `whole`."""

        def admits(note: Note) -> bool:
            seq = note.source.seq
            is_new = note.detail is not None or seq not in whole
            return is_new and note.field is None and self._is_witnessed(seq, seen)

        copy = StateCopy(seen.domain, {i: seen.entity(i) or {} for i in in_play})
        room = int(tokens * (1 - _FOR_LABELS))
        found = gather_evidence(
            self._canon, copy, text, in_play, room, before=before, admits=admits
        )
        # Whoever said a thing may be far away by now, and still has a name.
        speakers = {n.detail.speaker for n in found.notes if n.detail and n.detail.speaker}
        named = StateCopy(seen.domain, {i: seen.entity(i) or {} for i in speakers})
        notes = [detail_note(n.detail, named) if n.detail else n for n in found.notes]
        # The latest are dropped first, should the labels take more than their share.
        return lines_within(self._lines(notes), tokens)

    def _lines(self, notes: Sequence[Note]) -> list[str]:
        """One line for each scene."""
        by_label: defaultdict[str, list[str]] = defaultdict(list)
        for note in notes:
            scene = self._by_seq.get(note.source.seq or 0)
            was_typed = scene and scene.start <= note.source.position < scene.text_start
            by_label[scene.label if scene else "noted"].append("> " * bool(was_typed) + note.text)
        return [f"- ({label}) {' '.join(texts)}" for label, texts in by_label.items()]

    def _take(self, event: Event) -> None:
        canon, about = self._canon, event.about
        instruction = one_line(about.get("instruction") or "")
        text = (event.transaction or {}).get("text") or ""
        start = len(canon.sentences)
        if instruction:  # A password is as likely to be typed as to be told.
            canon.add_section(section_of(instruction), event.seq)
        text_start = len(canon.sentences)
        canon.take(event)
        self.lorebook.take(event.effect)
        self._head = event.head
        if text or instruction:
            viewpoint = about.get("viewpoint") or about.get("ingest", {}).get("narrator")
            number, company = len(self._by_seq) + 1, tuple(about.get("company", ()))
            scene = Scene(number, instruction, text, viewpoint, company, start, text_start)
            self._by_seq[event.seq] = scene
            for key in {None, viewpoint}:
                self._by_viewpoint[key].append(scene)


def _has_a_memory(observer: Observer) -> bool:
    return not observer.role or observer.by == observer.character


def _latest(scenes: Sequence[Scene], tokens: int) -> list[tuple[Scene, str]]:
    """The last few that fit, in order. The very last is cut to its end if it must be."""
    kept: list[tuple[Scene, str]] = []
    for scene in reversed(scenes[-_LATEST_SCENES:]):
        lead, text = scene.lead, one_line(scene.text)
        tokens -= estimate_tokens(lead) + 3
        if tokens <= 0 or (kept and estimate_tokens(text) > tokens):
            break
        text = clip(text[::-1], tokens)[::-1]
        tokens -= estimate_tokens(text)
        kept.insert(0, (scene, joined(lead, text, gap="\n")))
    return kept

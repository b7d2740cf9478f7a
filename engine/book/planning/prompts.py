"""What a planner is asked, and in what form it is to reply."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from canonlog.compiler import Diagnostic, show, type_of
from canonlog.engine.book.changes import describe_step, named_ids
from canonlog.engine.book.conventions import Conventions
from canonlog.engine.book.plan import MAX_CHANGES, Beat, Cast, Metadata, document
from canonlog.engine.book.planning import schemas
from canonlog.engine.book.planning.briefing import PROMPT_TOKENS, Briefing
from canonlog.engine.book.planning.caps import NAME, PARAGRAPH, PHRASE, SENTENCE, PlanCaps
from canonlog.engine.book.planning.schemas import AllowedSteps, PlanSchemas, Quotas, describe_field
from canonlog.engine.book.planning.slots import Slot
from canonlog.engine.book.prompt_parts import CALL_TOKENS, WISH_TOKENS, fault_list
from canonlog.engine.book.state import BookState
from canonlog.engine.llm import (
    JsonSchema,
    Message,
    Request,
    bullet_list,
    clip,
    conversation,
    joined,
    lines_within,
    size_of,
)
from canonlog.engine.text import dump_json, named_in

_REPLY_TOKENS = 5000

# For the messages and the schema together. A capable model gets what a short reply leaves.
_REQUEST_TOKENS, _LONGEST_REQUEST = 3950, 5500
_REPLY_PER_PART, _REPLY_PER_BEAT = 550, 800
_LEAST_CORRECTION, _CORRECTION_TOKENS = 60, 300
_CAST_PROMPT_TOKENS, _CHAPTER_TOKENS = 3300, 800
_TEMPERATURE = 0.4
_ENTITIES = '"entities": {TYPE: [{"name", "definition"}]}'
_DEFINITIONS = "A definition is one sentence that fixes the details, and tells no event."
_FULL_DEFINITIONS = (
    "Several writers will work at once, and share only these definitions. So let each settle, in "
    "exact particulars, whatever they would otherwise invent differently: ages, looks, ways of "
    "speech, kin, dates, contents. It holds all through the book, and tells no secret and nothing "
    "that is yet to happen."
)
_BLURB = f'"blurb" is the premise in at most {PARAGRAPH} characters, with no secret given away.'
_APART = (
    "Each is worked out by someone else, at the same time. So be exact about where each starts "
    "and stops, give each event to just one, and state any particular that two of them share."
)
_AT_THE_END = "What these leave must still hold at its end, such as where each person last went."
_SECRETS = (
    "A secret that the viewpoint lacks is kept from the writer, so put in the instruction the "
    "signs of it that are to be seen. List each secret that a beat touches among its entities. "
    "Another viewpoint's writer is not shown such a beat, so state in both instructions any "
    "particular that they share."
)
_LEAST_CHANGE = (
    "Its text will be patched to fit, so keep, word for word, all of the plan that can stay, and "
    "repeat each change that still happens. The author's change outranks the premise and the "
    "summaries above, which are older: do not undo it, or bring about here what the author took "
    "out. Say what happens, as if it had always been so."
)
_ACTION = 'An action is {"name", "args": {PARAMETER: VALUE}}, with IDs for entities.'
_CHANGE = 'A change is {"field", "object": ID, "to"}, with "op": "append" or "remove" for a list.'
_REJECTED = "An earlier answer was rejected. Avoid its faults:"
_LAST_RESORT = 'A key change that no action makes can be a change: {"field", "object", "to"}.'
_STYLE = {
    "register": "plain and exact",
    "spelling": "British",
    "sentences": "mostly short, with a long one now and then",
    "pacing": "steady",
    "restricted_words": ["suddenly", "tapestry"],
}


@dataclass(frozen=True)
class PlanPrompt:
    """One question to a planner, with the schema of its reply.

    `wider` is the schema for a retry whose only fault is a missed key change, if it differs.
    """

    system: str
    user: str
    schema: JsonSchema
    example: Sequence[Message] = ()
    wider: JsonSchema | None = None
    tokens: int = _REQUEST_TOKENS

    @property
    def spare_tokens(self) -> int:
        """What its limit leaves for the faults of a retry."""
        return self.tokens - _size(self._messages(joined(self.user, _REJECTED)), self.schema)

    def request(self, faults: Sequence[Diagnostic] = ()) -> Request:
        """Build the request, with only the latest faults, so that it does not grow with retries."""
        title, schema = _REJECTED, self.schema
        if self.wider and {fault.code for fault in faults} == {"key-change-missed"}:
            title, schema = f"{_LAST_RESORT}\n{title}", self.wider
        left = self.tokens - _size(self._messages(joined(self.user, title)), schema)
        room = min(max(left, _LEAST_CORRECTION), _CORRECTION_TOKENS)
        messages = self._messages(joined(self.user, fault_list(title, faults, room)))
        reply = min(_REPLY_TOKENS, CALL_TOKENS - _size(messages, schema))
        return Request(messages, schema, reply, _TEMPERATURE)

    def _messages(self, user: str) -> list[Message]:
        opening, task = conversation(self.system, user)
        return [opening, *self.example, task]


class PlanPrompts:
    """Builds the prompts for the first of `slots`."""

    def __init__(self, book: BookState, slots: Sequence[Slot], caps: PlanCaps) -> None:
        self._book, self._conventions, self._caps = book, book.conventions, caps
        self._slot, self._allowed = slots[0], AllowedSteps.of(book.conventions, slots[0])
        self._briefing = Briefing(book, slots, caps)

    def bible(self) -> PlanPrompt:
        """Ask for the book's title, main cast and style."""
        brief = self._book.brief
        scale, is_small = self._caps.cast_scale(brief.words), self._caps.is_small
        present = {type_of(i) for i, entity in self._slot.entities.items() if entity is not None}
        quotas = {
            name: (math.ceil(share * scale / 2) * (is_small and name not in present), share * scale)
            for name, share in self._conventions.shares.items()
            if share
        }
        task = joined(
            f"Set up this book of {brief.words:,} words. Name what the premise needs:",
            self._quota_lines(quotas),
            self._definitions,
            f'"style" tells the writer how to write, in {PHRASE} characters for each key; its '
            '"restricted_words" are up to 6 cliches to avoid.',
            "" if is_small else _BLURB,
            'Reply {"language": its ISO code, ' if brief.language is None else "Reply {",
            '"title",' if is_small else '"title", "blurb",',
            f'{_ENTITIES}, "style": {{"register", "spelling", "sentences", "pacing", '
            '"restricted_words"}}',
            gap="\n",
        )
        schema = schemas.bible_schema(
            self._conventions, quotas, self._caps, with_language=not brief.language
        )
        shot = _bible_example(self._conventions, with_language=not brief.language) * is_small
        return PlanPrompt(
            *self._briefing.prompt(None, {}, task, budget=self._budget)[:2], schema, shot
        )

    def minor_cast(self) -> PlanPrompt:
        """Ask for the entities that an arc or a sequel adds."""
        quotas = {name: (0, share) for name, share in self._conventions.shares.items() if share}
        task = joined(
            f"Add only what {self._whole} needs and the list above lacks:",
            self._quota_lines(quotas),
            f"{self._definitions}\nReply {{{_ENTITIES}}}",
            gap="\n",
        )
        system, user, _ = self._briefing.prompt(self._book.metadata, {}, task, budget=self._budget)
        return PlanPrompt(system, user, schemas.cast_schema(self._conventions, quotas, self._caps))

    def parts(self, metadata: Metadata, newcomers: Cast, count: int, changes: int) -> PlanPrompt:
        """Ask for the arcs of the book, or the chapters of an arc."""
        key, gist = ("chapters", "purpose") if self._slot.entry else ("arcs", "summary")
        starting = [i for i in newcomers if self._conventions.starting_fields(type_of(i))]
        start = f'"start" gives, before anything happens, {self._starting_lines(starting)}.'
        start += f" A list has at most {self._caps.members}."
        most = self._caps.for_parts(count).account
        keys = '"start": {ID: {FIELD: VALUE}}, ' if starting else ""
        steps = self._allowed.keys_for("key_actions", "key_changes") if changes else []
        each = [gist, *["title"] * (count > 1), *steps]
        keys += f'"{key}": [{{{", ".join(map(show, each))}}}]'
        task = joined(
            f'Plan {self._whole} in order, as "{key}": exactly {count}. "{gist}" tells what comes '
            f"in it, from its start to its end, in at most {most} characters.",
            _APART * (count > 1 and not self._caps.is_small),
            self._step_form(steps, f"the lasting changes of each, at most {changes}"),
            _AT_THE_END * bool(steps and not self._caps.is_small),
            start if starting else "",
            f"Reply {{{keys}}}",
            gap="\n",
        )
        return self._question(
            metadata,
            newcomers,
            task,
            (count + bool(starting)) * _REPLY_PER_PART,
            lambda s: s.parts(key, gist, count, changes, starting),
        )

    def outline(self, count: int, changes: int) -> PlanPrompt:
        """Ask for the beats of a chapter."""
        words = round((self._slot.entry.words or 0) / count, -1) if self._slot.entry else 0
        task = joined(
            f'Outline this chapter in order, as "beats": exactly {count}.',
            f"Each is to be about {words:,.0f} words long. Leave to other chapters what is theirs.",
            self._beat_form(count, changes),
            'Reply {"beats": [BEAT]}. Each BEAT also has "length": short, usual or long.',
            gap="\n",
        )
        return self._of_beats(task, count, (), lambda s: s.beats(count, changes))

    def wishes(self, beats: Sequence[Beat], wish: str) -> PlanPrompt:
        """Ask which of a chapter's beats the author's wish concerns, and how."""
        share = _CHAPTER_TOKENS // len(beats)
        task = joined(
            "Its beats are:",
            *(f"{n}. {clip(beat.instruction, share)}" for n, beat in enumerate(beats, start=1)),
            f"The author wants this instead: {clip(wish, WISH_TOKENS)}",
            f'Reply {{"beats": [...]}} with exactly {len(beats)} items: for each beat, a sentence '
            "on what must now come in it, or null if it can stay as it is.",
            gap="\n",
        )
        focus = named_in(wish, self._slot.entities)
        system, user, _ = self._briefing.prompt(self._book.metadata, {}, task, focus)
        return PlanPrompt(system, user, schemas.wishes_schema(len(beats)))

    def revision(
        self, beat: Beat, wish: str | None, faults: Sequence[Diagnostic], around: str
    ) -> PlanPrompt:
        """Ask for one beat again. `faults` speak against it, and `around` is the revised story.

        The last lines of `around` are left out where the prompt would pass its limit.
        """
        changes, caps = min(self._caps.steps_of_a_beat + len(beat.steps), MAX_CHANGES), self._caps
        kept = {"opening": beat.opening, "closing": beat.closing, "viewpoint": beat.viewpoint}
        kept |= {"entities": ", ".join(beat.entities)}
        task = joined(
            self._beat_form(1, changes),
            around,
            beat.instruction
            and f"One beat was planned so: {clip(beat.instruction, caps.account * 3 // 8)}",
            bullet_list(
                "It made these changes:", map(describe_step, beat.steps), caps.account // 3
            ),
            *(
                f"Its {key}: {clip(was, 80)}"
                for key, was in kept.items()
                if was and not caps.is_small
            ),
            fault_list("It no longer fits:", faults, 200),
            'Reply {"beats": [BEAT]}',
            "" if caps.is_small else _LEAST_CHANGE,
            f"Plan one beat anew. The author wants this in it: {clip(wish, WISH_TOKENS)}"
            if wish
            else "Plan it again, and change no more than you must.",
            gap="\n",
        )
        focus = [*named_in(wish or "", self._slot.entities), *beat.entities, *named_ids(beat.steps)]
        question = self._of_beats(task, 1, focus, lambda s: s.beats(1, changes))
        if around and question.spare_tokens < _LEAST_CORRECTION:
            return self.revision(beat, wish, faults, around.rpartition("\n")[0])
        return question

    def _of_beats(
        self,
        task: str,
        count: int,
        focus: Sequence[str],
        schema: Callable[[PlanSchemas], JsonSchema],
    ) -> PlanPrompt:
        shot = _beat_example(self._allowed) * self._caps.is_small
        return self._question(
            self._book.metadata, {}, task, count * _REPLY_PER_BEAT, schema, focus, shot
        )

    def _question(
        self,
        metadata: Metadata,
        newcomers: Cast,
        task: str,
        reply_tokens: int,
        schema: Callable[[PlanSchemas], JsonSchema],
        focus: Sequence[str] = (),
        shot: Sequence[Message] = (),
    ) -> PlanPrompt:
        """It shows fewer entities where the schema would leave no room for a correction."""
        usual, widest = self._allowed, self._allowed.reaching(self._slot)
        most, first = _REQUEST_TOKENS, PROMPT_TOKENS
        if not self._caps.is_small:
            most = first = min(max(CALL_TOKENS - reply_tokens, most), _LONGEST_REQUEST)

        def within_budget(tokens: int) -> PlanPrompt:
            budget = tokens - size_of(shot)
            system, user, shown = self._briefing.prompt(
                metadata, newcomers, task, focus, usual.in_words(), budget
            )
            narrow = schema(PlanSchemas(usual, shown, self._caps))
            wider = schema(PlanSchemas(widest, shown, self._caps)) if widest != usual else None
            return PlanPrompt(system, user, narrow, shot, wider, most)

        question = within_budget(first)
        left = most - _CORRECTION_TOKENS - _size((), question.wider or question.schema)
        return question if left >= first else within_budget(left)

    @property
    def _budget(self) -> int:
        """The tokens for a question whose schema lists no entities."""
        return PROMPT_TOKENS if self._caps.is_small else _CAST_PROMPT_TOKENS

    @property
    def _whole(self) -> str:
        if self._slot.entry:
            return "this arc"
        return "what comes next" if self._book.sequel else "the whole book"

    @property
    def _definitions(self) -> str:
        limits = f"A name has at most {NAME} characters, and a definition {self._caps.definition}."
        return f"{_DEFINITIONS if self._caps.is_small else _FULL_DEFINITIONS} {limits}"

    def _beat_form(self, count: int, changes: int) -> str:
        spec, caps = self._conventions.spec, self._caps.for_parts(count)
        viewpoint = '"viewpoint": ID, ' if spec.viewpoint else ""
        steps = self._allowed.keys_for("actions", "state_changes")
        form = f'"entities": [ID], {viewpoint}' + "".join(f'"{key}", ' for key in steps)
        return joined(
            'A beat is written by someone who sees only its "instruction", so say there, in full '
            "sentences and by name, all that comes in it. A closing leads to the next opening.",
            f'An instruction has at most {caps.account} characters, and "opening" and "closing" '
            f"{SENTENCE}: they give the situation, not words to copy. The writer is told of the "
            f'beat\'s "entities" alone, at most {caps.in_play}.',
            _SECRETS * bool(spec.viewpoint and not caps.is_small),
            self._step_form(steps, f"only what the instruction makes different, at most {changes}"),
            f'A BEAT is {{"instruction", {form}"opening", "closing"}}',
            gap="\n",
        )

    def _step_form(self, keys: Sequence[str], what: str) -> str:
        if not keys:
            return ""
        if not self._allowed.actions:
            return f'"{keys[0]}" are {what}, or null. {_CHANGE}'
        rest = (f'"{key}" are for what no action does, or null. {_CHANGE}' for key in keys[1:])
        return joined(f'"{keys[0]}" are {what}, in order, or null. {_ACTION}', *rest, gap="\n")

    def _quota_lines(self, quotas: Quotas) -> str:
        types = self._conventions.domain.schema.types
        lines = (
            joined(
                f'- "{name}", up to {most}.',
                clip(types[name].description or "", 40),
                *(f'Give its "{key}".' for key in self._conventions.describing_fields(name)),
                gap=" ",
            )
            for name, (_, most) in quotas.items()
        )
        return "\n".join(lines_within(lines, 300))

    def _starting_lines(self, newcomers: Sequence[str]) -> str:
        lines = (
            f"each new {name}'s "
            + ", ".join(map(describe_field, self._conventions.starting_fields(name)))
            for name in dict.fromkeys(map(type_of, newcomers))
        )
        return clip("; ".join(lines), 150)


def _size(messages: Sequence[Message], schema: JsonSchema) -> int:
    """Tokenizers join a schema's marks in runs, which the estimate for text would count apart."""
    return size_of(messages) + len(dump_json(schema)) // 3


def _bible_example(conventions: Conventions, *, with_language: bool) -> list[Message]:
    if (example := conventions.spec.example) is None:
        return []
    entities: defaultdict[str, list[Any]] = defaultdict(list)
    for entity_id, fields in example.entities.items():
        keys = ["name", "definition", *conventions.describing_fields(type_of(entity_id))]
        entities[type_of(entity_id)].append({key: fields.get(key) for key in keys})
    reply = {"title": example.title, "entities": entities, "style": _STYLE}
    language = {"language": "en"} if with_language else {}
    return _exchange(example.premise, "Set up this book.", language | reply, 450)


def _beat_example(allowed: AllowedSteps) -> list[Message]:
    if (example := allowed.conventions.spec.example) is None:
        return []
    steps = ("actions", "state_changes")
    beat = dict.fromkeys(allowed.keys_for(*steps)) | document(example.beat)
    order = ("instruction", "entities", "viewpoint", *steps, "opening", "closing")
    reply = {"beats": [{key: beat[key] for key in order if key in beat}]}
    return _exchange(example.premise, "Outline one beat.", reply, 280)


def _exchange(premise: str, task: str, reply: object, tokens: int) -> list[Message]:
    """Show the domain's example as an earlier exchange. One in the task itself is copied."""
    return [
        {"role": "user", "content": f"Another book. Premise: {clip(premise, 40)}\n{task}"},
        {"role": "assistant", "content": clip(dump_json(reply).decode(), tokens)},
    ]

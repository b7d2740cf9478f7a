"""What a beat's writer is asked. It is all in words, with names in place of IDs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from canonlog.compiler import ABSENT, Diagnostic, Schema
from canonlog.engine.book.prompt_parts import (
    CALL_TOKENS,
    WISH_TOKENS,
    is_english,
    language_line,
    style_lines,
)
from canonlog.engine.book.writing.assignment import Assignment, EntityFacts, Fact
from canonlog.engine.book.writing.memory import Recollection
from canonlog.engine.llm import (
    Request,
    bullet_list,
    clip,
    conversation,
    estimate_tokens,
    joined,
    lines_within,
    size_of,
)
from canonlog.engine.text import count_words, sentence_spans

STATE_HEADING = "As the passage begins:"

_FIGURE_TOKENS = 1400
_TEMPERATURE = 0.8
# Well above what a word takes, so that a writer who runs a little long is not cut off.
_TOKENS_PER_ENGLISH_WORD, _TOKENS_PER_OTHER_WORD = 2, 6
_MOST_RESERVED = 4000
# For the headings of what is recalled.
_MARGIN = 150
_PLAIN = (
    "Reply with the passage alone, in paragraphs: no title or comment, and no markup but "
    "*asterisks* for italics."
)
_MARKDOWN = (
    "Reply with the passage alone, with no comment and no chapter title. Use Markdown where it "
    "helps: ### headings, lists, emphasis, `code` and fenced code blocks. Write a formula in plain "
    "symbols, as code. Use no tables, links or HTML."
)
_UNPLANNED = {
    "undeclared-change": "the passage shows this, which must not happen here",
    "contradiction": "the passage takes this for granted, which is not so",
}
_KEEP_TO_NOTES = (
    "Keep to these notes, and do not recite them. Other chapters are written from the same notes, "
    "so invent freely what belongs to this passage alone, but name nobody new, and add no age, "
    "date, kin or past event that another chapter might tell otherwise."
)


@dataclass(frozen=True)
class ProsePrompt:
    """Builds the requests for one beat's prose, of `words` words."""

    task: Assignment
    schema: Schema
    words: int
    recalled: Recollection = field(default_factory=Recollection)
    wish: str = ""

    def request(self, faults: Sequence[Diagnostic] = ()) -> Request:
        """Ask for the passage. `faults` are those of a reply that could not be mended."""
        said = (clip(describe_prose_fault(f, self.task, self.schema), 150) for f in faults)
        order = joined(
            bullet_list("An earlier draft was rejected. Avoid its faults:", said, 400),
            # Said last, or a small model answers these notes with notes of its own.
            f"Now write the passage, as finished prose of your own, in about {self.words} words.",
        )
        return self._request(order)

    def continuation(self, start: str) -> Request:
        """Ask for the rest of a passage that came to its close too soon."""
        left = self.words - count_words(start)
        order = joined(
            f"The passage so far ends:\n{_end_of(start, 1200)}",
            "Go on from its last word, and repeat none of it. Take the passage further and deeper "
            f"before it comes to its close. Write only the rest, in about {left} words.",
        )
        return replace(self, words=left, recalled=replace(self.recalled, ending=""))._request(order)

    def notes(self) -> str:
        """Put in brief what a text that exists must now fit."""
        inputs, recalled, named = self.task.inputs, self.recalled, self.task.in_words
        outcomes = (describe_fact(f, self.schema) for facts in inputs.outcomes for f in facts)
        plan = joined(
            _line("The last passage ended", _end_of(recalled.ending, 150), 160),
            _line("Told from the viewpoint of", inputs.viewpoint, 40),
            _line("This passage, as it is now planned", named(inputs.instruction), 400),
            _line("It opens", named(inputs.opening), 80),
            _line("It closes", named(inputs.closing), 80),
            _line("The next opens", named(recalled.next_opening), 80),
            bullet_list("The reader must see each of these come about:", outcomes, 200),
            gap="\n",
        )
        latest = lines_within((f"- {clip(named(b), 250)}" for b in reversed(recalled.so_far)), 500)
        so_far = "\n".join(["Just before, in brief:", *reversed(latest)]) if latest else ""
        return joined(so_far, self._state(_FIGURE_TOKENS // 2), plan)

    def _request(self, order: str) -> Request:
        rate = _TOKENS_PER_OTHER_WORD
        if is_english(self.task.inputs.language):
            rate = _TOKENS_PER_ENGLISH_WORD * (1 + self.task.is_markdown)  # Code is many marks.
        reply, system = self.words * rate + 200, self._system()
        state, plan = self._state(), joined(self._plan(), order)
        room = CALL_TOKENS - min(reply, _MOST_RESERVED) - _MARGIN
        room -= size_of(conversation(system, joined(state, plan)))
        voice, premise, so_far, details, ending = self._memories(max(room, 0))
        user = joined(premise, so_far, state, details, ending, plan)
        messages = conversation(joined(system, voice), user)
        reply = min(reply, CALL_TOKENS - size_of(messages))
        return Request(messages, max_tokens=reply, temperature=_TEMPERATURE)

    def _system(self) -> str:
        inputs = self.task.inputs
        return joined(
            f"You write {inputs.form}, one passage at a time. {clip(inputs.guidance, 220)}".strip(),
            _MARKDOWN if self.task.is_markdown else _PLAIN,
            language_line(inputs.language),
            *style_lines(self.task.metadata),
            bullet_list("Rules:", inputs.rules, 250),
            gap="\n",
        )

    def _state(self, tokens: int = _FIGURE_TOKENS) -> str:
        figures = self.task.figures
        share = tokens // max(len(figures), 1)
        lines = (_figure_line(figure, self.schema, share) for figure in figures)
        return bullet_list(STATE_HEADING, lines, tokens + 100)

    def _plan(self) -> str:
        inputs, recalled, named = self.task.inputs, self.recalled, self.task.in_words
        outcomes = (describe_fact(f, self.schema) for facts in inputs.outcomes for f in facts)
        place = "" if inputs.ends_chapter else "The chapter goes on, so do not round it off."
        if recalled.is_last:
            place = "This passage ends the book."
        return joined(
            _line("Chapter", named(joined(inputs.chapter, inputs.purpose, gap=": ")), 300),
            "This passage opens the book." * recalled.is_first,
            _line("New to the reader, who has met the rest", ", ".join(recalled.newcomers), 100),
            _line("Not yet introduced, and so not to be named", ", ".join(inputs.not_yet), 120),
            _line("Told from the viewpoint of", inputs.viewpoint, 40),
            _line("This passage", named(inputs.instruction), 600),
            _line("It opens", named(inputs.opening), 120),
            _line("It closes", named(inputs.closing), 120),
            _line("The next, which is not yours to write, opens", named(recalled.next_opening), 80),
            bullet_list("Let the reader see each of these come about:", outcomes, 400),
            _KEEP_TO_NOTES,
            place,
            _line("The author asks", self.wish, WISH_TOKENS),
            gap="\n",
        )

    def _memories(self, room: int) -> list[str]:
        """Each takes at most a share of what is left, and the details take the rest."""
        recalled, named = self.recalled, self.task.in_words

        def taken(heading: str, text: str) -> str:
            nonlocal room
            room -= estimate_tokens(text)
            return f"{heading}\n{text}" if text else ""

        sample = "Write in the voice of this sample, and take none of its matter:"
        voice = taken(sample, _start_of(recalled.voice, min(room // 4, 700)))
        about = clip(recalled.premise, min(room // 4, 400)) if room > _MARGIN else ""
        premise = taken("The book:", about)
        ending = taken("The last passage ended:", _end_of(recalled.ending, min(room // 3, 600)))
        latest = (f"- {clip(named(each), 300)}" for each in reversed(recalled.so_far))
        told = lines_within(latest, room // 2 if recalled.details else room)
        so_far = taken("Already told, in brief:", "\n".join(reversed(told)))
        count = len(lines_within((f"- {text}" for _, text in recalled.details), room))
        listed = "\n".join(f"- {text}" for _, text in sorted(recalled.details[:count]))
        heading = (
            "What the text has settled, in order. Each person knows only their own part of it:"
        )
        return [voice, premise, so_far, taken(heading, listed), ending]


def describe_fact(fact: Fact, schema: Schema) -> str:
    """Put a fact in words, as its field `says` it."""
    field, label = schema.field(fact.entity, fact.field), fact.field.replace("_", " ")
    holds, value, says = fact.holds, str(fact.value), field and field.says
    if isinstance(fact.value, bool):
        says = says.removesuffix(": {value}") if says else f"{{subject}} is {label}"
        value, holds = value.lower(), holds if "{value}" in says else holds == fact.value
    says = says or f"{{subject}} has the {label} {{value}}"
    sentence = value.join(p.replace("{subject}", fact.subject) for p in says.split("{value}", 1))
    return sentence if holds else f"it is no longer so that {sentence}"


def describe_prose_fault(fault: Diagnostic, task: Assignment, schema: Schema) -> str:
    """Put what is wrong with a draft in words for its writer."""
    said, place = task.in_words(fault.message), (fault.object, fault.field)
    planned = [f for each in task.inputs.outcomes for f in each if (f.entity, f.field) == place]
    if fault.code == "change-not-shown" and planned:
        told = "; ".join(describe_fact(fact, schema) for fact in planned)
        said = f"the passage does not show this come about, and must: {told}"
    elif fault.object and fault.field and fault.code in _UNPLANNED and fault.expected is not ABSENT:
        value = fault.actual if fault.expected is None else fault.expected
        value = task.in_words(value) if isinstance(value, str) else value
        is_lost = isinstance(fault.actual, list) and fault.expected in fault.actual
        holds = not (is_lost or fault.expected is None)
        fact = Fact(fault.object, task.in_words(fault.object), fault.field, value, holds)
        said = f"{_UNPLANNED[fault.code]}: {describe_fact(fact, schema)}"
    return joined(said + (f': "{fault.quote}"' if fault.quote else ""), fault.help or "", gap="; ")


def _figure_line(figure: EntityFacts, schema: Schema, tokens: int) -> str:
    """The facts are the last to be cut."""
    facts = clip("; ".join(describe_fact(fact, schema) for fact in figure.facts), tokens * 2 // 3)
    about = clip(joined(figure.name, figure.definition, gap=": "), tokens - estimate_tokens(facts))
    return f"{about} ({facts})" if facts else about


def _line(label: str, text: str, tokens: int) -> str:
    return f"{label}: {clip(text, tokens)}" if text else ""


def _start_of(text: str, tokens: int) -> str:
    """As many whole sentences as fit, in their paragraphs."""
    spans = sentence_spans(text)
    count = len(lines_within((text[a:b] for a, b in spans), tokens))
    return text[: spans[count - 1][1]] if count else ""


def _end_of(text: str, tokens: int) -> str:
    spans = sentence_spans(text)
    count = len(lines_within((text[a:b] for a, b in reversed(spans)), tokens))
    return text[spans[-count][0] :] if count else ""

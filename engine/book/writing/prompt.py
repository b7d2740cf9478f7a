"""An assignment in words. What the whole book shares comes first, so that it can be cached."""

from collections.abc import Sequence

from canonlog.compiler import Diagnostic, Schema
from canonlog.engine.book.wording import (
    CALL_TOKENS,
    WISH_TOKENS,
    conversation,
    fault_line,
    is_english,
    joined,
    language_line,
    listed,
    style_lines,
)
from canonlog.engine.book.writing.assignment import Assignment, EntityFacts, Fact
from canonlog.engine.llm import Request, clip, estimate_tokens, size_of

STATE_HEADING = "As the passage begins:"

_FIGURE_TOKENS = 1300
_TEMPERATURE = 0.8
# Well above what a word takes, so that a writer who runs a little long is not cut off.
_TOKENS_PER_ENGLISH_WORD, _TOKENS_PER_OTHER_WORD = 2, 6


def prose_request(
    task: Assignment, schema: Schema, wish: str = "", faults: Sequence[Diagnostic] = ()
) -> Request:
    inputs = task.inputs
    system = joined(
        f"You write {inputs.form}, one passage at a time. {clip(inputs.guidance, 150)}".strip(),
        "Reply with the passage alone, in plain paragraphs: no title, markup or comment.",
        language_line(inputs.language),
        *style_lines(task.metadata),
        listed("Rules:", inputs.rules, 250),
        gap="\n",
    )
    share = _FIGURE_TOKENS // max(len(inputs.figures), 1)
    figures = (_figure_line(figure, schema, share) for figure in inputs.figures)
    outcomes = (statement(fact, schema) for facts in inputs.outcomes for fact in facts)
    chapter = clip(joined(inputs.chapter, inputs.purpose, gap=": "), 200)
    user = joined(
        _line("Chapter", chapter, 210),
        listed("Already told:", inputs.so_far, 250),
        listed(STATE_HEADING, figures, _FIGURE_TOKENS + 100),
        _line("Not yet introduced, and so not to be named", ", ".join(inputs.not_yet), 120),
        _line("Told from the viewpoint of", inputs.viewpoint, 40),
        _line("This passage", inputs.instruction, 600),
        _line("It opens", inputs.opening, 120),
        _line("It closes", inputs.closing, 120),
        listed("Show plainly how each of these comes to be so:", outcomes, 400),
        "Change nothing else, and name nobody new.",
        "" if inputs.ends_chapter else "The chapter goes on afterwards, so do not round it off.",
        _line("The author asks", wish, WISH_TOKENS),
        listed("An earlier draft was rejected. Avoid its faults:", map(fault_line, faults), 400),
        # Said last, or a small model answers these notes with notes of its own.
        f"Now write the passage, as finished prose of your own, in about {inputs.words} words.",
        gap="\n",
    )
    messages = conversation(system, user)
    rate = _TOKENS_PER_ENGLISH_WORD if is_english(inputs.language) else _TOKENS_PER_OTHER_WORD
    room = min(inputs.words * rate + 200, CALL_TOKENS - size_of(messages))
    return Request(messages, max_tokens=room, temperature=_TEMPERATURE)


def statement(fact: Fact, schema: Schema) -> str:
    field = schema.field(fact.entity, fact.field)
    says = (field and field.says) or f"{{subject}}'s {fact.field} = {{value}}"
    holds, value = fact.holds, str(fact.value)
    if isinstance(fact.value, bool):
        value, says = value.lower(), says.removesuffix(": {value}")
        holds = holds if "{value}" in says else holds == fact.value
    before, placeholder, after = (
        p.replace("{subject}", fact.subject) for p in says.partition("{value}")
    )
    sentence = before + (value if placeholder else "") + after
    return sentence if holds else f"it is no longer so that {sentence}"


def _figure_line(figure: EntityFacts, schema: Schema, tokens: int) -> str:
    """The facts are the last to be cut."""
    facts = clip("; ".join(statement(fact, schema) for fact in figure.facts), tokens * 2 // 3)
    about = clip(joined(figure.name, figure.definition, gap=": "), tokens - estimate_tokens(facts))
    return f"{about} ({facts})" if facts else about


def _line(label: str, text: str, tokens: int) -> str:
    return f"{label}: {clip(text, tokens)}" if text else ""

"""The lines that planning prompts and prose prompts share."""

import re
from collections.abc import Iterable

from canonlog.compiler import Diagnostic, show
from canonlog.engine.book.plan import Metadata
from canonlog.engine.errors import InputError
from canonlog.engine.llm import Message, clip, estimate_tokens
from canonlog.engine.store import checked_text

# For a request and its reply together.
CALL_TOKENS = 7900
# For what the author says in asking for a node again.
WISH_TOKENS = 200


def checked_wish(text: str, what: str) -> str:
    """Return what the author asks of a node, or raise InputError if no prompt has room for it."""
    if estimate_tokens((text := checked_text(text, what))[: WISH_TOKENS * 20]) > WISH_TOKENS:
        raise InputError(f"{what} is longer than {WISH_TOKENS} tokens, or about 120 words")
    return text


def is_english(language: str | None) -> bool:
    return bool(re.fullmatch(r"eng?(-.*)?", language or ""))


def language_line(language: str | None) -> str:
    if language in (None, "und"):
        return "Write in the language of the material that you are given."
    return "" if is_english(language) else f'Write in the language whose code is "{language}".'


def style_lines(metadata: Metadata) -> list[str]:
    style = metadata.style
    rules = {
        "Register": clip(style.register_, 50),
        "Spelling": clip(style.spelling, 30),
        "Sentences": clip(style.sentences, 50),
        "Pacing": clip(metadata.pacing, 50),
        "Style": clip(style.notes, 300),
        "Never use": clip(", ".join(style.restricted_words), 200),
    }
    return [f"{name}: {rule}" for name, rule in rules.items() if rule]


def within(lines: Iterable[str], tokens: int) -> list[str]:
    """As many of the first lines as fit."""
    kept = []
    for line in lines:
        if (tokens := tokens - estimate_tokens(line) - 1) < 0:
            break
        kept.append(line)
    return kept


def listed(title: str, items: Iterable[str], tokens: int) -> str:
    """Nothing, if there are no items."""
    lines = within((f"- {clip(item, tokens - 5)}" for item in items), tokens)
    return "\n".join([title, *lines]) if lines else ""


def joined(*sections: str, gap: str = "\n\n") -> str:
    return gap.join(filter(None, sections))


def fault_line(fault: Diagnostic) -> str:
    line = f"{fault.path}: {fault.message}" if fault.path else fault.message
    line += f": {show(fault.quote)}" if fault.quote else ""
    values = {part: show(value) for part, value in (fault.values or {}).items()}
    if unsaid := [f"{part} is {value}" for part, value in values.items() if value not in line]:
        line += f", where {', '.join(unsaid)}"
    return clip(f"{line} ({fault.help})" if fault.help else line, 150)


def conversation(system: str, user: str) -> list[Message]:
    return [{"role": "system", "content": system}, {"role": "user", "content": user}]
